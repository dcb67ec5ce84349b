"""Outcomes, value, actions, and the presenter's own arrangement."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kmapp
from kmapp.reports import ReportOptions, build_report
from kmapp.reports.report import Positions


@pytest.fixture(scope="module")
def frame():
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 200, 100])
    frame = pd.DataFrame(rng.normal(np.array([[10, 10], [30, 10], [20, 40]])[group], 1), columns=["wine", "meat"])
    return frame.assign(
        y=rng.random(600) < np.array([0.05, 0.1, 0.5])[group],
        score=rng.normal(50 + 5 * group, 8),
        noise=rng.normal(50, 8, 600),
        w=rng.uniform(0.2, 3, 600),
    )


def analysed(frame, **roles):
    return kmapp.analyze(frame, k=3, columns=["wine", "meat"], roles=roles)


def test_a_marked_outcome_leads_with_its_lift_and_wilsons_interval(frame):
    result = analysed(frame, y="outcome")
    (outcome,), theirs = result.description.outcomes, frame["y"][500:]
    interval = stats.binomtest(int(theirs.sum()), 100).proportion_ci(method="wilson")
    assert (outcome.low[2], outcome.high[2]) == pytest.approx(tuple(interval))
    slides = build_report(result).slides
    assert f"{theirs.mean():.0%}" in slides[1].title and f"{theirs.mean() / frame['y'].mean():.1f}×" in slides[1].title
    assert slides[2].section == "outcomes"


def test_an_event_in_words_is_offered_and_a_fitted_copy_of_it_is_flagged(frame):
    worded = frame[["wine", "meat"]].assign(Attrition_Flag=np.where(frame["y"], "Attrited", "Existing"))
    result = kmapp.analyze(worded, k=3, max_k=4)
    (outcome,) = result.description.outcomes
    assert (outcome.name, outcome.copies) == ("attrition rate", ()) and outcome.values[-1] == frame["y"].mean()
    leaky = kmapp.analyze(worded.assign(guess=frame["y"] + frame["noise"] / 500), k=3, max_k=4, view="plain")
    assert [notice.columns for notice in leaky.notices if notice.code == "outcome-copied"] == [("guess",)]
    assert "built in" in next(slide.lead for slide in build_report(leaky).slides if slide.section == "outcomes")


def test_an_average_has_students_interval_and_never_enters_the_fit(frame):
    result = kmapp.analyze(frame[["wine", "meat", "score"]], k=3, roles={"score": "outcome"})
    assert all("score" not in one.features.fitted for one in (result, *result.alternatives))
    (outcome,), theirs = result.description.outcomes, frame["score"][result.segments == 0]
    assert (outcome.low[0], outcome.high[0]) == pytest.approx(tuple(stats.ttest_1samp(theirs, 0).confidence_interval()))


def test_weights_widen_the_interval_to_the_effective_n(frame):
    result = analysed(frame, y="outcome", w="weight")
    (outcome,), theirs = result.description.outcomes, frame[result.segments == 2]
    rate, n = np.average(theirs["y"], weights=theirs["w"]), theirs["w"].sum() ** 2 / (theirs["w"] ** 2).sum()
    assert outcome.values[2] == pytest.approx(rate)
    for end in (outcome.low[2], outcome.high[2]):  # Wilson's ends are where the score test just rejects
        assert abs(rate - end) / np.sqrt(end * (1 - end) / n) == pytest.approx(1.959964)


def test_an_outcome_that_does_not_differ_is_not_sold_as_a_finding(frame):
    assert "chance alone" in build_report(analysed(frame, noise="outcome")).slides[1].title


def test_a_column_called_y_is_a_likely_outcome(frame):
    assert [(one.measure.column, one.marked) for one in analysed(frame).description.outcomes] == [("y", False)]


def test_value_is_a_sum_of_columns_in_their_currency(frame):
    priced = frame.assign(**{name: frame[name].map("${:.2f}".format) for name in ("wine", "meat")})
    result = analysed(priced).with_edits(value_column=["wine", "meat"])
    totals = (frame["wine"].round(2) + frame["meat"].round(2)).groupby(result.segments).sum()
    assert [card.value_share for card in result.findings.cards] == pytest.approx((totals / totals.sum()).tolist())
    slides = {slide.key: slide for slide in build_report(result).slides}
    assert f"${totals[0]:,.0f}" in slides["sizes"].columns[0].blocks[0].series[1].labels[0]
    chart = slides["actions"].columns[0].blocks[0]
    assert isinstance(chart, Positions)
    assert [point.value for point in sorted(chart.points)] == pytest.approx((totals / [300, 200, 100]).tolist())


def test_actions_are_saved_and_close_the_deck(frame):
    result = analysed(frame).with_edits(3, action="Call them").with_edits(3, name="Keen")
    restored = kmapp.restore(result.model, frame)
    last = build_report(restored, ReportOptions(leave_out=("appendix",))).slides[-1]
    assert [tuple(line) for line in last.columns[0].blocks[0].lines] == [("Keen: Call them", 2)]


def test_slides_are_moved_hidden_retitled_and_compare_the_chosen_columns(frame):
    result = analysed(frame)
    automatic = {slide.key: slide.title for slide in build_report(result).slides}
    headlines = {"map": "Three islands", automatic["sizes"]: "Mind the small one", "An older headline": "Stale"}
    options = ReportOptions(order=("map", "sizes"), hide=("segment-2",), headlines=headlines, compare=("score", "meat"))
    slides = build_report(result, options).slides
    assert [slide.title for slide in slides[1:3]] == ["Three islands", "Mind the small one"]
    assert {slide.key for slide in slides} >= {"segment-1", "segment-3"} and "segment-2" not in [s.key for s in slides]
    (table,) = (slide.columns[0].blocks[0] for slide in slides if slide.section == "comparison")
    assert table.header == ("Segment", "Score", "Meat")
    with pytest.raises(kmapp.InputError, match="cannot compare 'scor'"):
        build_report(result, ReportOptions(compare=("scor",)))
    with pytest.raises(kmapp.InputError, match="Call a slide"):
        ReportOptions.of(hide=["mapp"])
