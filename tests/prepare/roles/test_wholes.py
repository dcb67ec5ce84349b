import numpy as np
import pandas as pd
import pytest

PARTS = ["silica", "lead", "lime", "soda", "tin"]


def composition(rng, rows=120):
    """Lead and tin are absent from many rows."""
    amounts = rng.gamma([20, 10, 4, 6, 2], size=(rows, 5)) * (rng.random((rows, 5)) < [1, 0.6, 1, 1, 0.4])
    return pd.DataFrame(amounts / amounts.sum(axis=1, keepdims=True), columns=PARTS)


@pytest.mark.parametrize("whole", ["100%", "1", "measured", "a total"])
def test_a_blank_part_is_zero_when_fitting_profiling_and_scoring(prepared, rng, whole):
    sizes = {"100%": 100, "1": 1, "measured": rng.uniform(96, 101, 120), "a total": rng.lognormal(6, 1, 120)}[whole]
    true = composition(rng).mul(sizes, axis=0).round(3)
    true = true.assign(depth=rng.uniform(1, 60, 120), **({"spent": true.sum(axis=1)} if whole == "a total" else {}))
    blank = true.replace(0, np.nan)
    features, expected = prepared(blank), prepared(true)
    np.testing.assert_array_equal(features.X, expected.X)
    pd.testing.assert_frame_equal(features.values, expected.values)
    np.testing.assert_array_equal(features.encoder.apply(blank[:1]), expected.X[:1])
    assert prepared(blank, missing_codes={"lead": []}).values["lead"].isna().any()


def test_a_part_that_the_row_needs_is_missing(prepared, rng):
    frame = (100 * composition(rng)).replace(0, np.nan)
    frame.loc[:9, "silica"] = np.nan
    plan = prepared(frame).plan
    assert [name for name in PARTS if plan[name].blank_is_zero] == ["lead", "tin"]


def test_a_row_that_was_not_measured_is_not_a_row_of_zeros(prepared, rng):
    frame = (100 * composition(rng)).replace(0, np.nan).assign(a=rng.normal(size=120), b=rng.normal(size=120))
    frame.loc[7, PARTS] = np.nan
    assert prepared(frame).excluded == {"every part of the whole is blank": [7]}


def test_columns_that_come_near_100_by_chance_are_no_parts(prepared, rng):
    frame = pd.DataFrame(rng.normal([60, 38, 2], [1, 1, 0.3], (200, 3)), columns=list("abc"))
    frame.loc[:30, "c"] = np.nan
    assert prepared(frame).values["c"].isna().sum() == 31
