import re

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.teaching.replay.frames import replay

PLAIN = {"columns": ["x", "y"], "scale": "none", "transform": "none", "outliers": "keep"}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    places = rng.normal(size=(600, 2)) + np.repeat([[0, 0], [6, 0], [0, 6]], [400, 150, 50], axis=0)
    revenue, weight = rng.lognormal(3, 1, 600).round(2), rng.uniform(0.2, 3, 600)
    return pd.DataFrame(places, columns=["x", "y"]).assign(revenue=revenue, w=weight)


def fit(frame, **options):
    return kmapp.analyze(frame, **{"k": 3, **PLAIN, **options})


def sizes(result):
    return [segment["size"] for segment in result.summary()["segments"]]


def test_by_hand():
    """Without limits 0, 1, 2 and 3 stay together (inertia 5); in pairs and threes the cut falls after 2."""
    model = kmapp.KMeans(2, min_size=2).fit([[0], [1], [2], [3], [13]])
    assert sorted(model.cluster_centers_.ravel()) == [1, 8] and model.inertia_ == 52
    assert (model.predict([[0], [1], [2], [3], [13]]) == model.labels_).all()
    result = kmapp.analyze(pd.DataFrame({"x": [0, 1, 2, 3, 13.0]}), k=2, min_size=2, **PLAIN | {"columns": "x"})
    assert "by 940%, from 5, and keep 1 row from the nearest centre" in " ".join(result.notices)


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ({"min_size": 120}, 120, 600),
        ({"max_size": 0.4}, 1, 240),
        ({"equal_sizes": True, "k": 7}, 85, 86),
        ({"min_size": 0.3, "max_size": 210, "method": "minibatch"}, 180, 210),
        ({"min_size": 190, "metric": "cosine"}, 190, 600),
        ({"min_size": 150, "roles": {"w": "weight"}}, 150, 600),
        ({"min_size": 150, "rules": ["Right: x > 4", "Top: y > 4"]}, 150, 600),
    ],
)
def test_limits_hold_in_the_fit_and_its_model(frame, options, least, most):
    result = fit(frame, **options)
    assert least <= min(sizes(result)) and max(sizes(result)) <= most and result.model.geometry.prices
    model = kmapp.load_model(result.model.to_json().encode())
    assert not model.caveats and (model.score(frame).placement.labels == result.segments).all()
    restored = kmapp.restore(model, frame)
    assert (restored.segments == result.segments).all() and restored.fit.clustering.trace


@pytest.mark.parametrize(("column", "roles"), [("revenue", {}), ("w", {"w": "weight"})])
def test_sizes_in_a_columns_total(frame, column, roles):
    def shares(**limits):
        result = fit(frame, size_by=column, roles=roles, **limits)
        assert (result.model.score(frame).placement.labels == result.segments).all()
        return frame[column].groupby(result.segments).sum() / frame[column].sum()

    assert shares(min_size=0.3, max_size=0.36).between(0.3, 0.36).all()
    assert np.abs(shares(equal_sizes=True) - 1 / 3).max() <= frame[column].max() / frame[column].sum()


def test_limits_that_do_not_bind_change_nothing(frame):
    result, free = fit(frame, min_size=40), fit(frame)
    assert np.array_equal(result.model.centers, free.model.centers) and not result.model.geometry.prices
    assert "the size limits change nothing" in " ".join(result.notices)


def test_identical_rows_that_were_parted_are_stated():
    frame = pd.DataFrame({"x": [0.5] * 30 + [4.5] * 6 + [5.5] * 4, "y": 1.0})
    result = kmapp.analyze(frame, k=2, equal_sizes=True, columns="x")
    differing = np.count_nonzero(result.model.score(frame).placement.labels != result.segments)
    assert sizes(result) == [20, 20] == result.labelled()["segment"].value_counts().tolist()
    assert differing in (10, 20) and f"{differing} rows" in result.model.caveats[0]
    assert "rows-parted" in [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"min_size": 250}, "a least size of 200 rows, or k = 2"),
        ({"max_size": 0.1, "k": 7}, "a greatest size of 86 rows, or k = 10"),
        ({"min_size": 300, "max_size": 100}, "No size is at least 300 rows and at most 100 rows"),
        ({"min_size": 10, "equal_sizes": True}, "Give one or the other"),
        ({"min_size": 10, "size_by": "revenu"}, "Did you mean 'revenue'"),
    ],
)
def test_refusals(frame, options, told):
    with pytest.raises(kmapp.InputError, match=told):
        fit(frame, **options)


def test_the_nearest_total_that_is_offered_can_be_met(frame):
    whale = frame.assign(revenue=frame["revenue"].mask(frame.index == 0, 20_000))
    with pytest.raises(kmapp.InputError) as refused:
        fit(whale, size_by="revenue", max_size=15_000)
    nearest = float(re.search(r"a greatest size of ([\d,]+)", str(refused.value))[1].replace(",", ""))
    result = fit(whale, size_by="revenue", max_size=nearest)
    assert 20_000 <= whale["revenue"].groupby(result.segments).sum().max() <= nearest < 25_000


def test_an_automatic_k_is_one_that_the_limits_allow(frame):
    result = fit(frame, k=None, max_size=100)
    assert result.k == 6 and "rule out the suggested 3 segments" in " ".join(result.notices)


def test_another_method_says_that_it_cannot(frame):
    result = fit(frame, method="gmm", min_size=150)
    assert [notice.warning for notice in result.notices if notice.code == "limits-unused"] == [True]


def test_stability_and_the_verdict_are_of_the_limited_segments(frame):

    free, limited = fit(frame), fit(frame, equal_sizes=True)
    assert free.fit.verdict.structure.level == "clear" != limited.fit.verdict.structure.level
    assert 0.6 < limited.fit.stability.min() < free.fit.stability.min()
    pd.testing.assert_series_equal(limited.fit.curves["inertia"], limited.choice.sweep["inertia"])


def test_the_replay_applies_the_limits_and_ends_on_the_result(frame):
    fitted = fit(frame, equal_sizes=True).fit
    frames = replay(fitted.features.X, None, fitted.clustering, np.arange(600), "k-means++", fitted.job.limits)
    limited = [frame for frame in frames if frame.prices is not None]
    assert limited and all(frame.sizes.tolist() == [200] * 3 for frame in limited)
    assert (frames[-2].labels == fitted.clustering.labels).all() and max(frames[-len(limited) - 1].sizes) > 350
