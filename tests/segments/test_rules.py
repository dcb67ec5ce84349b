import re

import numpy as np
import pandas as pd

import kmapp
from kmapp.reports.content import sheets
from kmapp.segments.rules import segment_rules


def test_rules_are_short_and_pick_the_rows_they_claim(shoppers):
    analysis = kmapp.analyze(shoppers)
    for cluster, rule in enumerate(
        segment_rules(analysis.features, analysis.fit.profiles, analysis.fit.clustering.labels)
    ):
        column, side, value = re.fullmatch(r"(\w+) is (over|at most) (\d+)", rule.text).groups()
        assert ((shoppers[column] > int(value)) == (side == "over")).tolist() == (analysis.segments == cluster).tolist()
        assert (rule.precision, rule.coverage) == (1, 1)


def test_rules_are_scored_on_rows_they_did_not_see():
    rng = np.random.default_rng(0)
    analysis = kmapp.analyze(pd.DataFrame(rng.normal(size=(120, 30))).add_prefix("x"), k=2)
    unrelated = segment_rules(analysis.features, analysis.fit.profiles, rng.integers(2, size=120))
    assert max(rule.precision for rule in unrelated) < 0.65  # on its own rows such a tree is right three times in four


def test_a_segment_with_no_rows_has_no_rule(customers):
    labels = np.where(customers.fit.clustering.labels == 1, 0, customers.fit.clustering.labels)
    rule = segment_rules(customers.features, customers.fit.profiles, labels)[1]
    assert not rule.clauses and np.isnan(rule.coverage)


def test_a_deck_learns_only_the_rules_that_it_shows_and_a_workbook_has_them_all(shoppers, monkeypatch):
    monkeypatch.setattr("kmapp.analysis.reporting.MOST_SEGMENTS", 2)
    findings = kmapp.analyze(shoppers, k=3).findings
    assert len(findings.rules) == 2
    listed = sheets._rules(findings)[0].frame["Rule"].tolist()
    assert len(listed) == 3 and listed[:2] == [rule.text for rule in findings.rules]
