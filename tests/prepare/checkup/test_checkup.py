import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.prepare.checkup.findings import check_up
from kmapp.prepare.checkup.review import before_and_after, rows_clipped
from kmapp.settings import Preparation

R = np.random.default_rng(3)
A, B, C = R.normal(size=(3, 1000))
COUNTS = R.poisson(0.1, (300, 30))

CASES = {
    "spread": ({"a": A * 50, "b": B}, {"scale": "none"}, "'a' makes up over 99.9%"),
    "skew": ({"a": np.exp(A * 1.5), "b": B}, {"transform": "none"}, "'a' is still strongly skewed"),
    "near duplicates": ({"a": A, "b": B, "c": 1 - 3 * A + C / 50}, {}, "'c' nearly repeats 'a'"),
    "condition": ({"a": A, "b": B, "c": C, "total": A + B + C}, {"outliers": "keep"}, "condition number"),
    "sparse": (COUNTS, {}, f"{np.mean(COUNTS == 0):.0%} of the fitted values are zero"),
    "wide": (R.normal(size=(20, 30)), {}, "more dimensions (30) than rows (20)"),
    "duplicate rows": ({"a": [*A, *A[:7]], "b": [*B, *B[:5], 0.1, 0.2]}, {}, "5 rows repeat"),
    "distant group": ({"a": A + 30 * (np.arange(1000) < 6), "b": B}, {}, "6 of the clipped rows"),
    "collapsed": ({"a": [*(2 + A[1:] / 1000), -1 + 1e-15], "b": B + 9}, {"transform": "log1p"}, "values of 'a'"),
}


@pytest.mark.parametrize("topic", CASES)
def test_each_problem_is_named_and_its_fix_mends_it(prepared, topic):
    table, options, words = CASES[topic]

    def findings(options):
        return {found.topic: found for found in check_up(prepared(table, **options), Preparation(**options)).findings}

    finding = findings(options)[topic]
    assert words in finding.sentence
    assert topic not in findings(options | finding.fix)


def test_a_sound_table_has_no_findings_and_shares_follow_the_squared_weights(prepared):
    table, options = {"a": A, "b": B, "c": C}, {"column_weights": {"b": 2}}
    checked = check_up(prepared(table, **options), Preparation(**options))
    assert checked.findings == ()
    assert checked.shares == pytest.approx({"a": 1 / 6, "b": 4 / 6, "c": 1 / 6})


def test_repeats_are_set_aside_with_their_reason(prepared):
    features = prepared({"x": [1.5, 2.5, 1.5, 1.5], "who": list("abac")}, drop_duplicates=True)
    assert features.excluded["repeats an earlier row"].tolist() == [2]


def test_small_whole_numbers_get_a_bar_each(prepared):
    change = before_and_after(prepared({"visits": [0, 1, 1, 3, 3, 3]}), "visits")
    assert change.before.counts.tolist() == change.after.counts.tolist() == [1, 2, 0, 3]
    assert change.steps == ("scaled",)


def test_clipped_rows_are_listed_with_their_original_values(prepared):
    frame = pd.DataFrame({"a": [*A[:99] / 9, 70.5] * 2, "b": B[:200] / 9}).iloc[:199]
    listing = rows_clipped(prepared(frame, transform="none"), frame)
    assert listing["a"].to_dict() == {(100, "a"): 70.5}


def test_histograms_are_weighted():
    frame = pd.DataFrame({"x": [1, 2, 2, 3], "households": [5, 1, 1, 1]})
    analysis = kmapp.analyze(frame, k=2, columns=["x"], roles={"households": "weight"}, treat_as={"x": "number"})
    assert analysis.prepared.before_and_after("x").before.counts.tolist() == [2.5, 1, 0.5]
