import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import LocalOutlierFactor


def test_clipping_is_at_four_winsorised_standard_deviations(prepared, rng):
    x = np.append(rng.normal(size=500), [40, -60.5])
    inner = x.clip(*np.quantile(x, [0.01, 0.99]))
    features = prepared({"x": x}, transform="none", scale="none")
    assert_allclose(features.X[:, 0], x.clip(inner.mean() - 4 * inner.std(), inner.mean() + 4 * inner.std()))
    assert features.clipped_rows.tolist() == [500, 501]
    assert_array_equal(features.encoder.apply(features.values, clip=False)[:, 0], x)


def test_clipping_spares_a_column_with_no_winsorised_spread(prepared):
    features = prepared({"x": [0.0] * 998 + [5.5, 7.5]}, transform="none", scale="none")
    assert features.X.max() == 7.5 and not features.clipped


@pytest.mark.parametrize(("rows", "size", "offset"), [(2000, 8, 30), (20_000, 100, 12), (3000, 12, 400)])
def test_a_tight_distant_group_is_reported(prepared, rng, rows, size, offset):
    X = rng.normal(size=(rows, 5))
    X[:size, :2] += offset
    features = prepared(X)
    assert features.distant_group.tolist() == list(range(size))
    assert any(notice.warning and f"{size} of the clipped rows" in notice for notice in features.notices)


@pytest.mark.parametrize("seed", range(10))
def test_heavy_tails_are_no_group(prepared, seed):
    features = prepared(np.random.default_rng(seed).standard_t(2.5, (3000, 6)))
    assert len(features.clipped_rows) > 50 and not len(features.distant_group)


def test_three_sigma_sets_rows_aside_and_scales_without_them(prepared, measured):
    frame = pd.DataFrame(measured(1000))
    far = ((frame - frame.mean()).abs() > 3 * frame.std(ddof=0)).any(axis=1)
    features = prepared(frame, outliers="sigma")
    (rows,) = features.excluded.values()
    assert_array_equal(rows, np.flatnonzero(far))
    assert_allclose(features.X.std(axis=0), 1)


@pytest.mark.parametrize("detector", ["isolation-forest", "lof"])
@pytest.mark.parametrize("rows", [2000, 25_000])
def test_detectors_set_aside_their_share_with_the_planted_rows_in_it(prepared, rng, detector, rows):
    X = rng.normal(size=(rows, 3))
    X[[5, 1500]] = [[9, 9, -9], [-9, 9, 9]]
    (aside,) = prepared(X, outliers=detector, transform="none").excluded.values()
    assert len(aside) == rows // 1000 and {5, 1500} <= set(aside)


def test_lof_matches_scikit_learn(prepared, rng):
    X = rng.normal(size=(500, 3))
    (aside,) = prepared(X, outliers="lof", outlier_share=0.02, scale="none").excluded.values()
    assert_array_equal(aside, np.flatnonzero(LocalOutlierFactor(contamination=0.02).fit_predict(X) < 0))
