import numpy as np
import pandas as pd
import pytest

from kmapp.prepare.roles.missing_codes import find_codes

R = np.random.default_rng(2)

CASES = {
    "-200 among positive readings": (R.gamma(2, 200, 900).round() + 2, [-200] * 40, (-200,)),
    "-200 among temperatures": (R.normal(15, 9, 900).round(1), [-200] * 40, (-200,)),
    "-1 for an age": (R.integers(18, 80, 300), [-1] * 4, (-1,)),
    "-1 for never contacted": (R.integers(0, 400, 300), [-1] * 900, (-1,)),
    "-1 beside a count": (R.geometric(0.3, 900) - 1, [-1] * 20, (-1,)),
    "one -999": (R.normal(size=50), [-999], (-999,)),
    "-999.9": (R.normal(size=50), [-999.9] * 2, (-999.9,)),
    "9999": (R.normal(70, 9, 300), [9999] * 3, (9999,)),
    "98 and 99 in a rating": (R.integers(1, 6, 300), [98] * 3 + [99] * 5, (98, 99)),
    "-9 and -8 in a rating": (R.integers(1, 6, 300), [-9] * 3 + [-8] * 5, (-9, -8)),
    "both ends": (R.normal(size=300), [-99] * 3 + [9999] * 3, (-99, 9999)),
    "an arbitrary filler": (R.integers(-9000, 0, 300), [365_243] * 50, (365_243,)),
    "several long ones": (R.integers(18, 80, 300), [888_888, 988_888, 999_999] * 6, (888_888, 988_888, 999_999)),
    "-1 in a flag": ([0] * 280 + [1] * 108, [-1] * 12, (-1,)),
    "8 and 9 in a flag": ([1] * 200 + [2] * 150, [8] * 6 + [9] * 9, (8, 9)),
    "codes from 1 to 9 with no 6": ([1, 2, 3, 4, 5] * 60, [7, 8, 9] * 30, ()),
    "9 in a rating": ([1, 2, 3, 4, 5] * 60, [9] * 12, (9,)),
    "8 in the tail of a count": (np.repeat(range(6), [891, 319, 42, 20, 22, 6]), [8] * 9, ()),
    "-1 among other negatives": (R.integers(-1, 30, 300), [-1] * 60 + [-2, -4], ()),
    "-1 as the coldest day": (R.normal(8, 3.5, 2000).round().clip(-1), [], ()),
    "-1 on a scale": (R.integers(-1, 2, 300), [], ()),
    "-3 on a scale": (R.integers(-3, 6, 300), [], ()),
    "99 as a mark": (R.integers(30, 96, 300), [99] * 9, ()),
    "999 in a price list": (R.choice([49, 99, 149, 199, 299], 300), [999] * 9, ()),
    "zeros": (R.normal(5000, 10, 300), [0] * 50, ()),
    "a cap": (R.integers(500, 4000, 300), [10_000] * 30, ()),
    "one refund": (R.gamma(2, 50, 300), [-200], ()),
    "a second group in a small table": ([1, 2, 3, 2, 1], [-50] * 3, ()),
}


@pytest.mark.parametrize(("ordinary", "extra", "codes"), CASES.values(), ids=CASES)
def test_codes_are_told_from_readings(ordinary, extra, codes):
    assert find_codes(*np.unique(np.concatenate([ordinary, extra]).astype(float), return_counts=True)) == codes


def test_a_code_is_a_gap_when_fitting_and_scoring_until_undone(prepared, measured, rng):
    readings = rng.normal(20, 2, 200)
    table = {"T": np.where(np.arange(200) < 9, -200, readings), **measured()}
    raw = {"scale": "none", "outliers": "keep", "transform": "none"}
    features = prepared(table, **raw)
    assert features.values["T"].isna().sum() == 9
    assert features.X[0, 0] == pytest.approx(np.median(readings[9:]))
    assert features.encoder.apply(features.values.assign(T=-200))[0, 0] == features.X[0, 0]
    assert any(notice.warning and "-200" in notice for notice in features.notices)
    assert prepared(table, **raw, missing_codes={"T": []}).X[0, 0] == -200
    assert prepared(table, **raw, find_codes=False).X[0, 0] == -200


def test_a_code_can_be_given(prepared):
    features = prepared({"glucose": [0, 90, 100, 140]}, missing_codes={"glucose": [0]})
    assert (features.rows.tolist(), features.values["glucose"].mean()) == ([1, 2, 3], 110)


@pytest.mark.parametrize("never", ["9999-12-31", "2099-12-31", "1900-01-01", "1970-01-01"])
def test_a_date_that_means_never_is_missing(prepared, measured, never):
    days = pd.date_range("2021-03-02", periods=200, freq="3D").strftime("%Y-%m-%d").to_numpy()
    features = prepared({"until": np.where(np.arange(200) < 60, never, days), **measured()}, roles={"until": "fit"})
    assert features.values["until"].isna().sum() == 60 and np.ptp(features.X[:60, 0]) == 0
    assert abs(features.X[0, 0]) < 0.01 and any(never in notice for notice in features.notices)
    np.testing.assert_array_equal(features.encoder.apply(features.values.assign(until=never))[:60], features.X[:60])


def test_the_first_of_january_among_birthdays_is_a_birthday(prepared, measured):
    born = pd.date_range("1950-01-01", periods=200, freq="97D")
    assert prepared({"born": born, **measured()}).plan["born"].codes == ()


def test_a_zero_far_below_the_rest_is_a_question(prepared, measured, rng):
    zeroed = np.arange(200) < 9
    table = {
        "pressure": np.where(zeroed, 0, rng.normal(72, 11, 200)),
        "spend": np.where(zeroed, 0, rng.gamma(2, 9, 200)),
    }
    (question,) = [notice for notice in prepared(table).notices if notice.answers]
    kept, blanked = (prepared(table, **answer.options) for answer in question.answers)
    assert (kept.values.isna().sum().tolist(), blanked.values.isna().sum().tolist()) == ([0, 0], [9, 0])
    assert not any(notice.answers for notice in (*kept.notices, *blanked.notices))
