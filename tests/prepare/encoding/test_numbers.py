import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import MinMaxScaler, PowerTransformer, RobustScaler, StandardScaler

from kmapp.errors import InputError

PLAIN = {"transform": "none", "outliers": "keep"}


@pytest.fixture
def frame(rng):
    return pd.DataFrame({"a": rng.lognormal(3, 1, 301), "b": rng.normal(-5, 2, 301), "c": -rng.gamma(2, 9, 301)})


@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)]
)
def test_median_and_scaling_match_scikit_learn(prepared, frame, scale, scaler):
    frame.iloc[::7, 0] = np.nan
    X = prepared(frame, scale=scale, **PLAIN).X
    assert_allclose(X, scaler().fit_transform(SimpleImputer(strategy="median").fit_transform(frame)), atol=1e-12)
    assert X.flags.c_contiguous and X.dtype == np.float64


def test_with_everything_off_the_values_are_untouched(prepared, frame):
    assert_array_equal(prepared(frame, scale="none", **PLAIN).X, frame)


@pytest.mark.parametrize(("rows", "tolerance"), [(301, 1e-5), (60_000, 1e-3)])
def test_yeo_johnson_matches_scikit_learn_on_z_scores(prepared, rng, rows, tolerance):
    frame = pd.DataFrame({"a": rng.lognormal(3, 1, rows), "b": rng.normal(size=rows), "c": -rng.gamma(2, 9, rows)})
    expected = PowerTransformer().fit_transform(StandardScaler().fit_transform(frame))
    assert_allclose(prepared(frame, transform="yeo-johnson", outliers="keep").X, expected, atol=tolerance)


def test_yeo_johnson_keeps_a_column_of_years_apart(prepared):
    years = [2001, 2001, 2002, 2003, 2003, 2004, 2007, 2012, 2024]
    x = prepared({"since": years}, transform="yeo-johnson").X[:, 0]
    assert x.std() == pytest.approx(1)
    assert_array_equal(np.diff(x) > 0.05, np.diff(years) > 0)


def test_log1p_per_column_and_its_refusal(prepared, frame):
    X = prepared(frame, transforms={"a": "log1p"}, scale="none", **PLAIN).X
    assert_allclose(X, frame.assign(a=np.log1p(frame["a"])))
    with pytest.raises(InputError, match="above -1, and 'b' goes down to"):
        prepared(frame, transform="log1p")
    with pytest.raises(InputError, match="'x' goes down to -1"):
        prepared({"x": [-1, 0.5, 3]}, transform="log1p")


def test_auto_takes_logs_of_skew_in_any_unit_and_spares_two_modes(prepared, frame, rng):
    frame["modes"] = np.where(np.arange(301) < 30, 50, 10) + rng.normal(size=301)
    X = prepared(frame, scale="none", outliers="keep").X
    assert_allclose(X[:, 0], np.log1p(frame["a"] / (frame["a"].median() / 4)))
    assert_array_equal(X[:, [1, 3]], frame[["b", "modes"]])
    assert_allclose(prepared(frame * 1e-6).X, prepared(frame).X, atol=1e-9)


def test_auto_leaves_a_few_far_rows_to_clipping(prepared, rng):
    features = prepared({"x": np.append(rng.uniform(-2, 2, 1000), [80.5, 90.5])})
    assert features.encoder.columns[0].curve is None and features.clipped_rows.tolist() == [1000, 1001]


@pytest.mark.parametrize("transform", ["auto", "yeo-johnson"])
@pytest.mark.parametrize(("factor", "offset"), [(1e-20, 0), (1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_size_and_offset_cost_no_digits(prepared, rng, transform, factor, offset):
    x = rng.integers(0, 50, 100) + 0.5
    expected = prepared({"x": x}, transform=transform).X
    assert_allclose(prepared({"x": x * factor + offset}, transform=transform).X, expected, atol=1e-5)


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_rounding_noise_in_a_named_constant_is_not_blown_up(prepared, scale):
    X = prepared({"fee": [0.3, 0.1 + 0.2] * 500, "x": np.arange(1000) / 7}, columns=["fee", "x"], scale=scale).X
    assert np.abs(X[:, 0]).max() < 1e-15


def test_robust_scaling_copes_with_a_mostly_zero_column(prepared, rng):
    spend = np.where(np.arange(200) < 30, rng.uniform(1e4, 1e5, 200), 0)
    assert prepared({"spend": spend}, scale="robust", **PLAIN).X.std() == pytest.approx(1 / 1.349)


def test_a_column_weight_multiplies_its_dimension(prepared, frame):
    assert_allclose(prepared(frame, column_weights={"b": 3}).X, prepared(frame).X * [1, 3, 1])


def test_row_weights_scale_as_repeated_rows_do(prepared, frame, rng):
    times = rng.integers(0, 4, 301)
    features = prepared(frame.assign(times=times), roles={"times": "weight"}, **PLAIN)
    repeated = prepared(frame.loc[frame.index.repeat(times)], **PLAIN)
    assert_allclose(features.X.repeat(features.weights.astype(int), axis=0), repeated.X, atol=1e-12)
    assert_array_equal(features.excluded["the weight is zero or missing"], np.flatnonzero(times == 0))


def test_rows_keep_their_positions_whatever_the_index(prepared):
    gappy = pd.DataFrame({"x": [1.5, np.nan, 3.5, np.inf, 9.5], "y": [1.5, np.nan, 2.5, 4.5, 8.5]}, [4, 4, 0, 9, 1])
    assert prepared(gappy).rows.tolist() == [0, 2, 3, 4]
    assert prepared(gappy, missing="drop").rows.tolist() == [0, 2, 4]
    with pytest.raises(InputError, match="No row is left"):
        prepared({"x": [1.5, 2.5, np.nan, np.nan], "y": [np.nan, np.nan, 1.5, 2.5]}, missing="drop")


def test_knn_matches_scikit_learn(prepared, frame, rng):
    frame["d"] = rng.normal(size=301)
    frame.iloc[::5, 0] = frame.iloc[::9, 2] = np.nan
    X = prepared(frame, missing="knn", scale="none", **PLAIN).X
    assert_allclose(X, KNNImputer().fit_transform(frame))


def test_knn_on_a_long_table_fills_from_the_right_group(prepared, rng):
    group = rng.integers(0, 2, 30_000) * 10
    frame = pd.DataFrame(group[:, None] + rng.normal(size=(30_000, 3)), columns=list("abc"))
    frame.iloc[::4, 0] = np.nan
    X = prepared(frame, missing="knn", scale="none", **PLAIN).X
    assert np.abs(X[::4, 0] - group[::4]).max() < 3


def test_pca_keeps_the_share_asked_for(prepared, rng):
    frame = pd.DataFrame(rng.normal(size=(300, 3)) @ rng.normal(size=(3, 9)) + rng.normal(size=(300, 9)) / 9)
    features = prepared(frame + 1e8, reduce="pca", variance=0.9, scale="none", **PLAIN)
    assert_allclose(features.X, PCA(0.9, svd_solver="full").fit_transform(frame), atol=1e-5)
    assert len(features.encoder.names) == features.X.shape[1] < len(features.encoder.sources) == 9


def test_svd_matches_scikit_learn_and_asks_for_no_more_than_there_is(prepared, frame):
    X = prepared(frame, reduce="svd", components=2, scale="none", **PLAIN).X
    assert_allclose(X, TruncatedSVD(2, random_state=0).fit_transform(frame), atol=1e-9)
    assert prepared(frame, reduce="svd").X.shape == (301, 3)


def test_the_default_path_loads_no_heavy_library():
    script = (
        "import sys; from kmapp.io import read_table; from kmapp.prepare import prepare; import pandas as pd;"
        "prepare(read_table(pd.DataFrame({'x': [1.5, 2, 90], 'y': [3.5, None, 1]})));"
        "sys.exit(bool({'sklearn', 'scipy.stats'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
