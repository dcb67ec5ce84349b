"""On ratings, many rows are exactly as near to two centres, and rounding must not decide where they go."""

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.methods import METHODS

SCORING = [(name, metric) for name, method in METHODS.items() if method.scores for metric in method.metrics]


@pytest.mark.parametrize(("method", "metric"), SCORING)
def test_a_row_scores_as_it_was_fitted_alone_and_in_any_batch(method, metric):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.integers(1, 4, (150, 4)) * 0.1).add_prefix("q")
    options = {"columns": list(frame), "scale": "minmax", "transform": "none", "refine": False, "restarts": 1}
    analysis = kmapp.analyze(frame, method=method, metric=metric, k=5, **options)
    model, fitted = kmapp.load_model(analysis.model.to_json().encode()), analysis.labelled()
    assert np.array_equal(fitted["segment"], analysis.segments + 1) and fitted["margin"].min() >= 0
    closest = np.argsort(fitted["margin"].to_numpy())[:3]
    for rows in (np.arange(150), rng.permutation(150)[:67], *closest[:, None]):
        assert np.array_equal(model.score(frame.iloc[rows]).placement.labels, analysis.segments[rows])


def test_a_tied_row_stays_with_the_centre_that_was_first_before_renumbering():
    frame = pd.DataFrame({"x": [0, 0, 3, 5, 5, 5, 5]})
    typed = {"scale": "none", "transform": "none", "outliers": "keep", "columns": ["x"]}
    analysis = kmapp.analyze(frame, k=2, init="rules", rules=["x < 4", "x > 4"], **typed)
    scores = analysis.model.score(frame).placement
    assert scores.labels.tolist() == analysis.segments.tolist() == [1, 1, 1, 0, 0, 0, 0] and scores.margin[2] == 0
