import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from kmapp.errors import InputError
from kmapp.prepare import Encoder
from kmapp.prepare.checkup.findings import check_up
from kmapp.prepare.checkup.review import before_and_after, numeric_columns, rows_clipped, rows_set_aside
from kmapp.settings import Preparation

CHOICES = {
    "transform": ["auto", "none", "log1p", "yeo-johnson"],
    "scale": ["standard", "minmax", "robust", "none"],
    "missing": ["median", "drop", "knn"],
    "outliers": ["clip", "clip", "keep", "sigma", "lof"],
    "reduce": ["none", "none", "pca", "svd"],
}


def mixed(rng, rows):
    frame = pd.DataFrame(
        {
            "spend": rng.lognormal(3, 1.5, rows),
            "visits": rng.poisson(2, rows),
            "city": rng.choice(["Oslo", "Lima", "北京"], rows),
            "region": rng.integers(1, 4, rows),
            "member": rng.choice(["yes", "no"], rows),
            "service": rng.choice(["poor", "fair", "good"], rows),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "fee": 2.5,
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_settings_give_an_encoder_that_repeats_the_fit_after_json(prepared, seed):
    rng = np.random.default_rng(seed)
    frame = mixed(rng, rng.choice([3, 8, 40, 300]))
    options = {name: str(rng.choice(choices)) for name, choices in CHOICES.items()}
    options["columns"] = list(rng.choice(frame.columns, rng.integers(1, 9), replace=False))
    features = prepared(frame, **options)
    assert np.isfinite(features.X).all()
    assert sorted(np.concatenate([features.rows, *features.excluded.values()])) == list(range(len(frame)))
    encoder = Encoder.model_validate_json(features.encoder.model_dump_json())
    assert encoder == features.encoder and len(encoder.names) == features.X.shape[1]
    if options["missing"] != "knn":
        assert_allclose(encoder.apply(frame.iloc[features.rows, ::-1]), features.X, atol=1e-9)
    assert list(check_up(features, Preparation(**options)).shares) == list(features.fitted)
    assert all(before_and_after(features, n).after.counts.sum() == len(features.X) for n in numeric_columns(features))
    assert len(rows_set_aside(features, frame)) == len(frame) - len(features.X)
    assert len(rows_clipped(features, frame)) == len(features.clipped_rows)


def test_many_blocks_on_threads_give_the_plain_answer(prepared, rng):
    X = rng.normal(size=(70_001, 12))
    assert_allclose(prepared(X, outliers="keep").X, (X - X.mean(axis=0)) / X.std(axis=0), atol=1e-12)


def test_rare_levels_are_pooled_and_unseen_ones_join_them(prepared):
    features = prepared({"plan": ["basic"] * 200 + ["gold"] * 97 + ["trial", "staff", None]})
    encoder, new = features.encoder, pd.DataFrame({"plan": ["gold", "staff", "student", None]})
    assert encoder.names == ("plan: basic", "plan: gold", "plan: (other)")
    assert encoder.apply(new).tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]]
    assert encoder.columns[0].unseen(new["plan"]).tolist() == [False, False, True, False]
    assert encoder.too_empty(encoder.missing_counts(encoder.read(new))).tolist() == [False, False, False, True]


def test_a_difference_in_category_counts_as_an_average_difference_in_a_number(prepared, rng):
    X = prepared({"x": rng.normal(size=300), "c": list("abc") * 100}, columns=["x", "c"]).X
    assert np.square(X[0, 1:] - X[1, 1:]).sum() == pytest.approx(np.square(X[:, :1] - X[:, 0]).mean())


def test_numbered_levels_match_whether_read_as_integers_floats_or_text(prepared):
    encoder = prepared({"region": [1, 2, 3] * 10}).encoder
    for cells in ([3, 1], [3.0, 1.0], ["3", "1"]):
        assert encoder.apply(pd.DataFrame({"region": cells})).tolist() == [[0, 0, 1], [1, 0, 0]]
    assert prepared({"region": [1, 2, 3] * 10}, treat_as={"region": "number"}).X.shape == (30, 1)


def test_one_hot_width_is_limited(prepared, rng):
    assert prepared({"town": [f"t{at % 80}" for at in range(800)]}, columns=["town"]).X.shape == (800, 30)
    wide = {f"c{at}": [f"v{row % 25}" for row in range(100)] for at in range(81)}
    with pytest.raises(InputError, match=r"2,025 one-hot columns.* is 2,000"):
        prepared(wide)


def test_a_promoted_date_counts_days(prepared):
    days = pd.to_datetime(["1970-01-02 00:00", "1970-01-11 12:00", "1969-12-31 00:00"])
    assert prepared({"joined": days}, scale="none").X[:, 0].tolist() == [1, 10.5, -1]


def test_scoring_fills_unreadable_cells_and_names_absent_columns(prepared):
    encoder = prepared({"x": [1.5, 2.5, 4.5], "y": [1.5, 0.5, 9.5]}, scale="none", transforms={"y": "log1p"}).encoder
    X = encoder.apply(pd.DataFrame({"x": ["3", "oops"], "y": [0, -7]}), clip=False)
    assert_array_equal(X[:, 0], [3, 2.5])
    assert X[0, 1] == 0 and -30 < X[1, 1] < -10
    with pytest.raises(InputError, match="lacks 'y'"):
        encoder.apply(pd.DataFrame({"x": [1]}))
