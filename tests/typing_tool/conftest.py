import numpy as np
import pandas as pd
import pytest

import kmapp

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


@pytest.fixture(scope="session")
def mixed():
    """Segments on every kind of column that a tool can ask, each of which tells a little."""
    rng, rows = np.random.default_rng(0), 400
    group = rng.choice(3, rows, p=[0.5, 0.3, 0.2])

    def rating(*means):
        return np.rint(rng.normal(np.array(means)[group], 0.9)).clip(1, 5).astype(int)

    frame = pd.DataFrame(
        {
            "=1+1": np.where(rng.random(rows) < 0.05, 99, rating(2, 4, 3)),
            "Likes it": AGREEMENT[rating(4, 2, 3) - 1],
            "Spend": rng.lognormal(np.array([3, 4, 5])[group], 0.8).round(2),
            "Balance": rng.normal(np.array([-9, 5, 0])[group], 9).round(2),
            "Margin": [f"{share:.1f}%" for share in rng.normal(np.array([30, 30, 50])[group], 9)],
            "Plan": np.array(["a*", "=SUM(A1)", "1-2", "a?"])[(group + (rng.random(rows) < 0.4)) % 4],
            "w": np.array([0.5, 1.2, 2])[group] * rng.uniform(0.5, 1.5, rows),
        }
    )
    options = {"missing_codes": {"=1+1": [99]}, "transforms": {"Balance": "yeo-johnson"}, "roles": {"w": "weight"}}
    result = kmapp.analyze(frame, k=3, columns=list(frame)[:-1], view="plain", **options)
    return frame, result.with_edits(1, name='=HYPERLINK("x")').with_edits(2, name="<r>R & D</r>")
