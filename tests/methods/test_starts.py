import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.settings.fitting import Rule

FRAME = pd.DataFrame(
    {
        "spend": [10.5, 11, 12, 13, 50, 51, 52, 90, 91],
        "food and drink": [1.5, 2, 1, 2, 5, 6, 5, 1, 2],
        "region": ["North"] * 4 + ["South"] * 5,
    }
)


def parts(text):
    rule = Rule.model_validate(text)
    return rule.name, [(one.column, one.comparison, one.value) for one in rule.conditions]


def test_rule_text_is_split_never_run():
    assert parts("Big: spend >= 5 and region == North") == ("Big", [("spend", ">=", "5"), ("region", "=", "North")])
    assert parts('food and drink<3 and "a=b" != "x and y"') == (
        "",
        [("food and drink", "<", "3"), ("a=b", "!=", "x and y")],
    )
    with pytest.raises(kmapp.InputError, match="holds numbers"):
        kmapp.analyze(FRAME, k=2, rules=["spend > __import__('os').getpid()"])


def test_segments_keep_their_rules_names_and_are_not_refined():
    analysis = kmapp.analyze(FRAME, k=3, rules=["Top: spend > $80", "Locals: region = North and spend < 12"])
    assert (analysis.names[0], analysis.names[2]) == ("Locals", "Top")
    assert {step.kind for step in analysis.fit.clustering.trace.steps} == {"assign", "move"}


def test_a_name_is_dropped_when_its_seed_rows_left():
    rules = ["Low: spend < 11", "Odd: spend > 10.7 and spend < 51"]
    analysis = kmapp.analyze(FRAME, k=2, columns=["spend"], rules=rules)
    assert "Low" in analysis.names and "Odd" not in analysis.names


def test_centres_by_hand_are_in_original_units_and_set_k():
    analysis = kmapp.analyze(FRAME, transform="none", centers=["spend=12, food and drink=2", {"spend": 70}])
    trace, fitted = analysis.fit.clustering.trace, FRAME.iloc[:, :2]
    expected = (np.array([[12, 2], [70, 2]]) - fitted.mean().to_numpy()) / fitted.std(ddof=0).to_numpy()
    assert trace.start[list(trace.seeding_order)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"init": "rules"}, "needs a rule"),
        ({"init": "manual"}, "needs centres"),
        ({"rules": ["spend is big"]}, "Write a rule like"),
        ({"rules": ["spent > 5"]}, "Did you mean 'spend'"),
        ({"rules": ["region > North"]}, "only with = or !="),
        ({"rules": ["spend > 90.5"]}, "matches 1 row but needs at least 2"),
        ({"rules": ["Top: spend > 80", "Rich: spend > 999"]}, "The rule 'Rich' matches 0 rows"),
        ({"rules": ["spend > 80", "spend > 85"]}, "same rows"),
        ({"centers": ["region=North"]}, "not fitted"),
        ({"centers": ["spend=1", "spend=1"]}, "the same once prepared"),
        ({"centers": ["spend=11", "spend=12", "spend=13"]}, "3 centres were given, but k is 2"),
    ],
)
def test_a_start_that_cannot_work_says_why(options, cause):
    with pytest.raises(kmapp.InputError, match=cause):
        kmapp.analyze(FRAME, k=2, **options)


def test_a_rule_on_a_flag_takes_yes_or_no_and_refuses_other_words():
    frame = FRAME.assign(member=FRAME["spend"] > 40)
    for word in ("yes", "TRUE", "1"):
        named = kmapp.analyze(frame, k=2, rules=[f"In: member = {word}", "Out: member = no"]).labelled()
        assert (named["segment_name"][frame["spend"] > 80] == "In").all()
    with pytest.raises(kmapp.InputError, match="'member' holds true or false, and 'maybe' is not one"):
        kmapp.analyze(frame, k=2, rules=["member = maybe"])


def test_typed_centres_keep_their_numbers_and_run_until_no_row_moves_despite_a_far_row():
    frame = pd.DataFrame({"x": [0, 2, 3, 10, 1000]})
    typed = {"scale": "none", "transform": "none", "outliers": "keep", "columns": ["x"], "init": "manual"}
    fit = kmapp.analyze(frame, centers=["x=1000", "x=0", "x=3"], **typed).fit.clustering
    assert (fit.inertia, fit.trace.stop, fit.labels.tolist()) == (pytest.approx(14 / 3), "stable", [1, 1, 1, 2, 0])
