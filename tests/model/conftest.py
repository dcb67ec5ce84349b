import os

import numpy as np
import pandas as pd
import pytest

import kmapp
from tests.model import databases

HOSTILE = "x\"); DROP TABLE t; -- 'é"


@pytest.fixture(scope="session")
def frame():
    """Every kind of fitted column, with gaps, a missing-value code, outliers and a hostile name."""
    rng, rows = np.random.default_rng(0), 600
    group = rng.integers(3, size=rows)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{row:04}" for row in range(rows)],
            "spend": (rng.lognormal(3 + group, 0.7)).round(2),
            HOSTILE: (rng.standard_t(3, rows) + 3 * group).round(3),
            "age": np.where(rng.random(rows) < 0.05, -999, rng.integers(20, 40, rows) + 15 * group),
            "tier": np.array(["Gold", "O'Neil", "basic"])[np.where(rng.random(rows) < 0.2, 0, group)],
            "store": rng.integers(1, 4, rows),
            "member": rng.random(rows) < 0.3 + 0.2 * group,
            "happy": rng.choice(["Yes", "No"], rows),
        }
    )
    frame.loc[::23, "spend"], frame.loc[::31, "tier"] = np.nan, None
    return frame


@pytest.fixture(scope="session")
def fit(frame):
    every = {"columns": list(frame)[1:], "treat_as": {"store": "category"}}
    return lambda **options: kmapp.analyze(frame, **{"k": 4, **every, **options})


@pytest.fixture(scope="session")
def line():
    """Centres at 1 and 11, in original units."""
    frame = pd.DataFrame({"id": list("abcdefg"), "x": [0.0, 1, 1, 2, 10, 11, 12], "y": [0.5, -0.5] * 3 + [0]})
    analysis = kmapp.analyze(frame, k=2, columns=["x"], roles={"id": "label"}, scale="none", transform="none")
    return analysis.with_edits(1, name="Low").with_edits(2, name="High", note="Few")


@pytest.fixture(scope="session", params=databases.NAMES)
def database(request):
    if request.param == "postgres" and not databases.postgres_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with databases.opened(request.param) as opened:
        yield opened
