"""What must not change the preparation: the order of rows and columns, and writing a weight as repeated rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA


def mixed(rng, rows):
    felt = rng.normal(size=(rows, 1)) + 0.6 * rng.normal(size=(rows, 3))
    words = np.array(["Not at all", "Not much", "A fair amount", "A great deal"])
    columns = {
        "serial": np.cumsum(rng.integers(1, 900, rows)) + 10**6,
        "person": [f"Person {at}" for at in range(rows)],
        "town": [f"Town {at}" for at in range(rows)],
        "spend": np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(3, 1.2, rows)),
        "size": rng.standard_t(2, rows),
        "depth": rng.normal(size=rows),
        "time": np.arange(rows) * 0.5,
        "plan": rng.choice(list("abc"), rows),
        "batch": np.arange(rows) * 7 // rows + 1,
    }
    return pd.DataFrame(columns | {f"Q{at}": words[np.digitize(felt[:, at], [-1, 0, 1])] for at in range(3)})


OPTIONS = [{}, {"scale": "robust", "roles": {"plan": "fit"}}, {"missing": "knn"}, {"outliers": "isolation-forest"}]


@pytest.mark.parametrize("rows", [280, 2800])
@pytest.mark.parametrize("options", [*OPTIONS, {"reduce": "pca"}, {"reduce": "svd", "components": 2}], ids=str)
def test_the_order_of_rows_and_columns_changes_nothing(prepared, rng, rows, options):
    frame = mixed(rng, rows)
    shuffled = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    first, again = prepared(frame, **options), prepared(shuffled, **options)
    assert again.plan == first.plan
    assert set(shuffled.index[again.rows]) == set(first.rows)
    if "missing" not in options:
        assert set(map(repr, again.encoder.columns)) == set(map(repr, first.encoder.columns))
    X = pd.DataFrame(again.X, shuffled.index[again.rows], again.encoder.names)
    np.testing.assert_allclose(X.loc[first.rows, list(first.encoder.names)], first.X, atol=1e-8)


@pytest.mark.parametrize("scale", ["standard", "robust"])
def test_a_weight_counts_as_that_many_rows(prepared, rng, scale):
    frame = pd.DataFrame({"spend": rng.lognormal(3, 1.2, 600), "depth": rng.normal(size=600)})
    frame["plan"] = np.where(frame["depth"] > 0.8, "gold", rng.choice(["free", "basic"], 600))
    copies = np.where(frame["depth"] > 0.8, 6, 1)
    frame.loc[::9, "depth"] = np.nan
    weighted = prepared(frame.assign(n=copies), roles={"n": "weight", "plan": "fit"}, scale=scale).encoder
    repeated = prepared(frame.loc[frame.index.repeat(copies)], roles={"plan": "fit"}, scale=scale).encoder
    assert weighted.columns[2].levels == repeated.columns[2].levels and weighted.columns[2].levels[0] == "gold"
    assert weighted.columns[0].curve == repeated.columns[0].curve
    for own, expected in zip(weighted.columns[:2], repeated.columns[:2], strict=True):
        assert own.fill == expected.fill
        # A quantile between two rows is interpolated without weights, and is one row's value with them.
        assert [*own.bounds, own.center, own.scale] == pytest.approx(
            [*expected.bounds, expected.center, expected.scale], rel=5e-3
        )


def test_weighted_pca_is_pca_of_the_repeated_rows(prepared, rng):
    X, copies = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4)), rng.integers(1, 9, 200)
    raw = {"scale": "none", "transform": "none", "outliers": "keep", "reduce": "pca", "variance": 1}
    features = prepared(pd.DataFrame(X).add_prefix("m").assign(n=copies), roles={"n": "weight"}, **raw)
    np.testing.assert_allclose(features.X, PCA().fit(X.repeat(copies, axis=0)).transform(X), atol=1e-9)
