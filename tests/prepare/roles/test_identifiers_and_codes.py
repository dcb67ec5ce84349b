"""Numbers that name something, under names that no list has."""

import numpy as np
import pandas as pd
import pytest

ROWS = 400
SEEDS = range(3)


def grouped(rng):
    group = np.arange(ROWS) % 3
    values = np.array([[20.0, 300, 5], [45, 120, 9], [70, 500, 2]])[group] + rng.normal(size=(ROWS, 3)) * [2, 15, 0.3]
    return group, pd.DataFrame(values, columns=["a", "b", "c"])


NAMING = {
    "a serial with skips": lambda rng: 100_000 + np.cumsum(rng.integers(1, 2500, ROWS)),
    "a sample of row numbers": lambda rng: rng.choice(90_000, ROWS, replace=False),
    "a long respondent number": lambda rng: 2 * 10**11 + rng.choice(10**7, ROWS, replace=False),
    "tax numbers, each twice": lambda rng: rng.integers(2 * 10**10, 3 * 10**10, ROWS // 2).repeat(2),
    "postcodes": lambda rng: rng.choice(rng.integers(10_000, 99_999, 40), ROWS),
    "postcodes that lost a zero": lambda rng: rng.choice(rng.integers(1_000, 99_999, 40), ROWS),
    "occupations": lambda rng: rng.choice([1120, 2141, 2211, 2512, 3322, 4110, 5223, 7231, 8332, 9112], ROWS),
    "districts within provinces": lambda rng: 10_000 * rng.integers(8, 14, ROWS) + rng.integers(1, 12, ROWS),
    "regions": lambda rng: rng.choice([11, 24, 27, 28, 32, 44, 52, 53, 75, 76, 84, 93, 94], ROWS),
    "branches of uneven size": lambda rng: rng.choice(np.arange(1, 13), ROWS, p=np.tile([15, 1, 8, 1], 3) / 75),
    "Unix times": lambda rng: 1_700_000_000 + rng.integers(0, 10**6, ROWS),
    "written days": lambda rng: 20_240_000 + 100 * rng.integers(1, 13, ROWS) + rng.integers(1, 29, ROWS),
}
MEASURING = {
    "incomes": lambda rng: rng.lognormal(10.8, 0.25, ROWS).round(),
    "round salaries": lambda rng: rng.choice(np.arange(30_000, 90_000, 2500), ROWS),
    "a price list": lambda rng: rng.choice([1299, 1499, 1999, 2499, 3299], ROWS),
    "ages": lambda rng: rng.integers(18, 80, ROWS),
    "ages heaped on fives": lambda rng: np.where(
        rng.random(ROWS) < 0.5, 5 * rng.integers(4, 14, ROWS), rng.integers(20, 70, ROWS)
    ),
    "children": lambda rng: rng.binomial(4, 0.25, ROWS),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [*NAMING, *MEASURING])
def test_the_values_decide_under_a_name_that_says_nothing(prepared, kind, seed):
    rng = np.random.default_rng(seed)
    frame = grouped(rng)[1].assign(qzx=(NAMING | MEASURING)[kind](rng))
    assert ("qzx" in prepared(frame).fitted) == (kind in MEASURING)


def test_classes_are_told_by_having_no_order(prepared, rng):
    label = rng.integers(0, 10, 1000)
    frame = pd.DataFrame(rng.normal(size=(10, 4))[label] + 0.3 * rng.normal(size=(1000, 4))).add_prefix("m")
    assert "qzx" not in prepared(frame.assign(qzx=label)).fitted
    assert "qzx" in prepared(frame.assign(qzx=label, dose=label + rng.normal(size=1000))).fitted


def test_long_numbers_that_follow_a_measurement_must_be_very_even_to_be_a_serial(prepared, rng):
    frame = grouped(rng)[1].sort_values("a")
    serial = 100_000 + np.cumsum(rng.integers(1, 2500, ROWS))
    counted = (200_000 + 60_000 * np.linspace(0, 1, ROWS) ** 1.22).round()
    assert "qzx" not in prepared(frame.assign(qzx=serial)).fitted
    assert "qzx" in prepared(frame.assign(qzx=counted)).fitted


def test_a_few_steps_that_rise_with_a_measurement_are_a_count(prepared, rng):
    area = rng.uniform(20, 90, ROWS)
    assert prepared({"qzx": np.digitize(area + rng.normal(0, 4, ROWS), [30, 50, 75]) + 1, "a": area}).fitted == (
        "qzx",
        "a",
    )


def test_points_that_are_all_evenly_spread_are_measurements(prepared, rng):
    frame = pd.DataFrame(rng.choice(10**6, (ROWS, 3), replace=False), columns=list("pqr"))
    assert prepared(frame).fitted == ("p", "q", "r")


def test_a_target_is_an_outcome_only_if_it_is_a_class(prepared, rng):
    group, frame = grouped(rng)
    columns = {"Hit target": 85 + 5 * group + rng.integers(0, 4, ROWS), "target": rng.normal(size=ROWS)}
    assert set(columns) <= set(prepared(frame.assign(**columns)).fitted)
    plan = prepared(frame.assign(target=group, Churn=group % 2, Plan=np.array(list("xyz"))[group])).plan
    assert [(plan[name].role, plan[name].spare) for name in ("target", "Churn", "Plan")] == [
        ("describe", False),
        ("describe", False),
        ("describe", True),
    ]


def test_a_postcode_that_the_user_fits_is_a_category(prepared, rng):
    frame = grouped(rng)[1].assign(qzx=NAMING["postcodes"](rng))
    assert prepared(frame, roles={"qzx": "fit"}).encoder.columns[-1].type == "category"


@pytest.mark.parametrize("kind", ["a serial with skips", "postcodes"])
def test_a_guess_is_a_question_that_either_answer_settles(prepared, rng, kind):
    frame = grouped(rng)[1].assign(qzx=NAMING[kind](rng))
    (question,) = [notice for notice in prepared(frame).notices if notice.answers]
    kept, changed = (prepared(frame, **answer.options) for answer in question.answers)
    assert (kept.fitted, changed.encoder.names) == (("a", "b", "c"), ("a", "b", "c", "qzx"))
    assert not any(notice.answers for notice in (*kept.notices, *changed.notices))
