import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import kmapp
from kmapp.analysis.explaining import examples_of
from kmapp.compare.agreement import agreement, moves
from kmapp.compare.review import ANSWER, ROW, read_review, review_sheet, review_workbook, score_review
from kmapp.segments import examples
from kmapp.segments.drivers import contributions, drivers
from kmapp.segments.rules import segment_rules


@pytest.mark.parametrize("reduce", ["none", "pca"])
def test_contributions_are_the_shapley_values_by_brute_force(shoppers, reduce):
    columns = ["spend", "visits", "churned", "tier"]
    analysis = kmapp.analyze(shoppers, k=4, columns=columns, reduce=reduce, variance=0.9)
    features, placement, centers = analysis.features, analysis.fit.placement, analysis.fit.clustering.centers
    sources, projection = np.array(features.encoder.sources), features.encoder.projection
    mean, axes = (
        (np.array(projection.mean), np.array(projection.components)) if projection else (0, np.eye(len(sources)))
    )
    for row in (0, 170, 299):
        own, rival = centers[placement.labels[row]], centers[placement.runner_up[row]]
        x, fence = features.encoder.apply(shoppers.iloc[[row]], reduce=False)[0], mean + (own + rival) / 2 @ axes

        def margin(known, x=x, fence=fence, own=own, rival=rival):
            point = (np.where(np.isin(sources, known), x, fence) - mean) @ axes.T
            return np.square(point - rival).sum() - np.square(point - own).sum()

        expected = dict.fromkeys(columns, 0.0)
        for order in itertools.permutations(columns):
            for at, column in enumerate(order):
                expected[column] += (margin(order[: at + 1]) - margin(order[:at])) / math.factorial(4)
        assert contributions(features, centers, placement, np.array([row])).iloc[0].to_dict() == pytest.approx(expected)
    assert drivers(features, centers, placement).sum(axis=1).tolist() == pytest.approx([1] * 4)


def test_rules_are_short_and_pick_the_rows_they_claim(shoppers):
    analysis = kmapp.analyze(shoppers)
    for cluster, rule in enumerate(
        segment_rules(analysis.features, analysis.fit.profiles, analysis.fit.clustering.labels)
    ):
        (condition,) = rule.conditions
        column, side, value = re.fullmatch(r"(\w+) is (over|at most) (\d+)", condition).groups()
        assert ((shoppers[column] > int(value)) == (side == "over")).tolist() == (analysis.segments == cluster).tolist()
        assert (rule.precision, rule.coverage) == (1, 1)


def test_rules_are_scored_on_rows_they_did_not_see():
    rng = np.random.default_rng(0)
    analysis = kmapp.analyze(pd.DataFrame(rng.normal(size=(120, 30))).add_prefix("x"), k=2)
    unrelated = segment_rules(analysis.features, analysis.fit.profiles, rng.integers(2, size=120))
    assert max(rule.precision for rule in unrelated) < 0.65  # on its own rows such a tree is right three times in four


def test_unusual_rows_are_judged_before_clipping(shoppers):
    frame = shoppers.copy()
    frame.loc[[7, 9], "visits"] = [400.5, 900.5]
    analysis = kmapp.analyze(frame, k=3, transform="none")
    distances = examples.unclipped_distances(analysis.features, analysis.fit.clustering, analysis.fit.placement)
    assert examples.smallest(-distances, 2).tolist() == [9, 7] and distances[9] > 2 * distances[7]


def test_typical_and_borderline_rows_and_finding_one(shoppers):
    analysis = kmapp.analyze(shoppers)
    second = analysis.labelled().query("segment == 2")
    expected = [second.nsmallest(5, column).index.tolist() for column in ("distance", "margin")]
    assert [rows.tolist() for rows in examples_of(analysis.fit)[1]] == expected
    found = [examples.find_rows(analysis.features, query).tolist() for query in ("shopper 12", "12", "er 29", "nobody")]
    assert found == [[12], [11], [29, *range(290, 300)], []]


def test_agreement_with_known_classes(shoppers):
    labels = kmapp.analyze(shoppers, k=2).segments
    found = agreement(labels, shoppers["tier"].mask(shoppers.index < 10))
    known = shoppers["tier"][10:]
    assert found.counts.to_numpy().tolist() == pd.crosstab(labels[10:], known).to_numpy().tolist()
    assert found.ari == pytest.approx(metrics.adjusted_rand_score(known, labels[10:]))


def test_who_moved_ignores_renumbering():
    found = moves(np.array([0, 0, 0, 1, 1, -1, -1]), np.array([1, 1, 0, 0, 0, -1, 1]))
    assert (found.successors, found.moved.tolist()) == ({0: 1, 1: 0}, [2, 6])


def test_a_review_sheet_is_blind_and_comes_back_as_kappa(shoppers):
    analysis = kmapp.analyze(shoppers)
    sheet = review_sheet(shoppers, analysis.segments)
    truth = analysis.segments[sheet[ROW] - 1]
    assert np.bincount(truth).tolist() == [100, 100, 50] and list(sheet) == [ROW, ANSWER, *shoppers]
    assert np.count_nonzero(np.diff(truth)) > 100

    def scored(answers, sheet=sheet):
        returned = read_review(
            review_workbook(sheet.assign(**{ANSWER: answers}), analysis.description.cards), "review.xlsx"
        )
        return score_review(returned, shoppers, analysis.segments, analysis.names)

    assert scored([analysis.names[at].upper() for at in truth]).kappa == 1
    muddled = scored(
        np.where(truth == 2, np.nan, np.where(pd.Series(truth).groupby(truth).cumcount() < 30, 2 - truth, truth + 1))
    )
    assert (muddled.kappa, muddled.answered, muddled.blank) == (pytest.approx(0.4), 200, 50)  # (0.7 - 0.5) / (1 - 0.5)
    assert "do not match" in muddled.sentence
    with pytest.raises(kmapp.InputError, match="holds 'gold'"):
        scored("gold")
    with pytest.raises(kmapp.InputError, match="not those of the open table"):
        scored(1, sheet.assign(spend=sheet["spend"] * 2))


def test_a_segment_with_no_rows_has_no_rule(customers):
    labels = np.where(customers.fit.clustering.labels == 1, 0, customers.fit.clustering.labels)
    rule = segment_rules(customers.features, customers.fit.profiles, labels)[1]
    assert not rule.conditions and np.isnan(rule.coverage)
