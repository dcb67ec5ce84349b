import shlex

import numpy as np
import pandas as pd
import pytest

from kmapp.cli.options import chosen
from kmapp.io import Table
from kmapp.prepare import Encoder, prepare
from kmapp.settings import Preparation, Settings
from kmapp.settings.spelling import command_line

ROWS = 400
QUESTIONS = [f"Q{number}" for number in range(1, 7)]


def answers(rng, steps=5):
    """Two attitudes of three questions each, some of them worded the other way round."""
    attitudes = np.repeat(rng.normal(size=(ROWS, 2)), 3, axis=1) * [1, 1, -1, 1, -1, 1]
    felt = 0.85 * attitudes + 0.5 * rng.normal(size=attitudes.shape) + rng.normal(0, 0.3, 6)
    return np.rint((steps + 1) / 2 + felt * steps / 4).clip(1, steps).astype(int)


def battery(steps):
    return pd.DataFrame(steps, columns=QUESTIONS)


def test_bookkeeping_and_demographics_stay_out_under_any_name(prepared, rng):
    beside = {
        "Duration (in seconds)": rng.lognormal(5.8, 0.7, ROWS).round(),
        "Varighed": rng.lognormal(5.8, 0.7, ROWS).round(),
        "Fremdrift": np.where(rng.random(ROWS) < 0.6, 100, rng.integers(10, 100, ROWS)),
        "Sendt": 1.7e9 + rng.integers(0, 10**6, ROWS),
        "LocationLatitude": rng.uniform(50, 55, ROWS),
        "LocationLongitude": rng.uniform(5, 12, ROWS),
        "Age": rng.integers(18, 80, ROWS),
        "Education": rng.integers(1, 6, ROWS),
        "Town": rng.choice(["Ribe", "Aarhus", "Odense"], ROWS),
    }
    features = prepared(battery(answers(rng)).assign(**beside))
    assert list(features.fitted) == QUESTIONS
    assert not any(column.spare for column in features.plan.values())
    assert not any(notice.code == "offer" for notice in features.notices)


def test_a_duration_is_a_measurement_anywhere_else(prepared, measured, rng):
    assert "Duration" in prepared(measured() | {"Duration": rng.lognormal(5, 1, 200)}).fitted


@pytest.mark.parametrize("name, applied", [("weight", True), ("WEIGHT_W26", True), ("Poids", True), ("qzx", False)])
@pytest.mark.parametrize("survey", [True, False])
def test_a_weight_with_a_mean_of_one_is_never_fitted(prepared, measured, rng, name, applied, survey):
    weight = rng.lognormal(0, 0.5, ROWS)
    frame = battery(answers(rng)) if survey else pd.DataFrame(measured(ROWS))
    features = prepared(frame.assign(**{name: (weight / weight.mean()).round(4)}))
    assert features.fitted == tuple(frame) and features.weight_column == (name if applied else None)
    if not applied:
        (question,) = [notice for notice in features.notices if notice.answers]
        assert prepared(features.values, **question.answers[1].options).weight_column == name


def test_no_positive_weight_is_taken_for_a_code(prepared, measured):
    features = prepared(measured(300) | {"n": np.repeat([1, 2, 8], [150, 100, 50])}, roles={"n": "weight"})
    assert features.weights.sum() == 750


def test_a_weight_for_one_wave_would_drop_rows_and_is_only_offered(prepared, rng):
    weight = np.where(np.arange(ROWS) < 300, np.tile([0.5, 0.9, 1.6], ROWS)[:ROWS], np.nan)
    features = prepared(battery(answers(rng)).assign(wt2=weight))
    assert (list(features.fitted), len(features.rows), features.weights) == (QUESTIONS, ROWS, None)


@pytest.mark.parametrize("steps, codes", [(5, (9,)), (5, (8, 9)), (7, (9,)), (4, (-9, -1, 7)), (10, (77, 88, 99))])
def test_a_battery_shares_its_missing_codes(prepared, rng, steps, codes):
    given = answers(rng, steps)
    given[:, 1:] = np.where(rng.random((ROWS, 5)) < 0.05, rng.choice(codes, (ROWS, 5)), given[:, 1:])
    given[0, 0] = codes[-1]  # once: too little to go by in this column alone
    features = prepared(battery(given))
    assert {column.codes for column in features.encoder.columns} == {codes}
    assert list(features.fitted) == QUESTIONS and features.values.max().max() == steps


SCALES = {
    "English": ["Not at all", "Not much", "A fair amount", "A great deal"],
    "Polish": ["Zdecydowanie nie", "Raczej nie", "Ani tak, ani nie", "Raczej tak", "Zdecydowanie tak"],
    "Japanese": ["全くそう思わない", "あまりそう思わない", "どちらでもない", "ややそう思う", "とてもそう思う"],
}


@pytest.mark.parametrize("words", SCALES.values(), ids=SCALES)
@pytest.mark.parametrize("seed", range(3))
def test_a_scale_that_is_in_no_list_gets_its_order_and_direction(prepared, words, seed):
    steps = answers(np.random.default_rng(seed), len(words))
    np.testing.assert_array_equal(prepared(battery(np.array(words)[steps - 1]), scale="none").X, steps)


@pytest.mark.parametrize("seed", range(3))
def test_in_an_unknown_language_the_order_is_found_and_the_direction_asked(prepared, seed):
    words = np.array(["kamwe", "mara chache", "wakati mwingine", "mara nyingi", "daima"])
    steps = answers(np.random.default_rng(seed))
    frame = battery(words[steps - 1])
    (question,) = [notice for notice in prepared(frame).notices if notice.answers]
    one_way, other_way, neither = (prepared(frame, scale="none", **answer.options) for answer in question.answers)
    assert {one_way.X.tobytes(), other_way.X.tobytes()} == {(1.0 * steps).tobytes(), (6.0 - steps).tobytes()}
    assert neither.encoder.columns[0].type == "category" and not any(notice.answers for notice in one_way.notices)


def test_an_order_of_answers_survives_the_command_line():
    scales = {"Q1": ("never, and not open to it", "never, but open to it", "often"), "Q2": ()}
    words = shlex.split(command_line(Settings().with_options(scales=scales), "survey.csv"))
    given = [word.removeprefix("--answer-order=") for word in words if word.startswith("--answer-order=")]
    assert chosen({"scales": given}) == {"scales": scales}


@pytest.mark.parametrize("camps", [2, 3, 4])
@pytest.mark.parametrize("same_favourite", [True, False])
def test_brands_have_no_order(prepared, measured, rng, camps, same_favourite):
    brands, camp = np.array(["Arla", "Bega", "Comet", "Dove", "Elle"]), rng.integers(camps, size=1000)
    frame = pd.DataFrame(measured(1000))
    for name in QUESTIONS:
        favourite = camp if same_favourite else rng.permutation(5)[camp]
        frame[name] = brands[np.where(rng.random(1000) < 0.65, favourite, rng.integers(5, size=1000))]
    assert prepared(frame).fitted == ("alpha", "beta")


@pytest.mark.parametrize(
    "labels", [{1: "Strongly disagree", 7: "Strongly agree"}, {1: "vibaya", 4: "wastani", 7: "bora"}], ids=str
)
def test_labelled_ends_are_numbers_in_the_fit_the_profiles_and_the_encoder(labels, rng):
    steps = answers(rng, 7)
    frame = battery(steps).astype(str).replace({str(step): word for step, word in labels.items()})
    frame.iloc[0, 0] = "Don't know"
    features = prepare(Table("survey", frame, ""), Preparation(scale="none"))
    np.testing.assert_array_equal(features.X[1:], steps[1:])
    np.testing.assert_array_equal(features.values[1:], steps[1:])
    assert np.isnan(features.values.iloc[0, 0])
    saved = Encoder.model_validate_json(features.encoder.model_dump_json())
    np.testing.assert_array_equal(saved.apply(frame), features.X)
