"""Every number that is shown must equal a plain group-by of the export."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kmapp
from kmapp.figures import profiles as figures
from kmapp.phrases import number, percent
from kmapp.segments.distributions import distribution
from kmapp.segments.profiles import profile_table


@pytest.fixture(scope="module")
def messy(shoppers):
    """With gaps, a missing-value code, a far outlier, a skewed column, dates, and a row too empty to cluster."""
    rng, frame = np.random.default_rng(1), shoppers.copy()
    frame["basket"] = rng.lognormal(3, 1.5, 300).round(2)
    frame["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=300), "D")
    frame.loc[::17, "basket"], frame.loc[3::11, "visits"], frame.loc[5, "spend"] = np.nan, -999, 9000.5
    frame.loc[8, ["spend", "visits", "basket"]] = np.nan
    frame.loc[::13, "tier"] = None
    analysis = kmapp.analyze(frame, k=3)
    exported = analysis.labelled().dropna(subset="segment")
    assert len(exported) < 300 and (exported["visits"] == -999).any()
    return analysis, exported.assign(visits=exported["visits"].replace(-999, np.nan))


def by_segment(exported, measure, statistic):
    values = exported[measure.column]
    if measure.level is not None:
        values, statistic = values.eq(measure.level).astype(float).where(values.notna()), "mean"
    if measure.is_date:
        values = (values - pd.Timestamp(0)).dt.total_seconds()
    return [*values.groupby(exported["segment"]).agg(statistic), values.agg(statistic)]


def test_measures_table_and_heatmap(messy):
    analysis, exported = messy
    measures = analysis.fit.profiles.measures()
    assert {measure.column for measure in measures} == {"spend", "visits", "basket", "churned", "tier", "joined"}
    heatmap = figures.heatmap(measures, analysis.titles).data[0]
    for at, measure in enumerate(measures):
        for statistic, found in (("median", measure.typical), ("mean", measure.mean)):
            expected = by_segment(exported, measure, statistic)
            assert found == pytest.approx(expected)
            shown = profile_table(analysis.fit.profiles, analysis.titles, statistic).loc[measure.heading]
            assert shown.tolist() == [measure.text(value) for value in expected]
        assert list(heatmap.text[at]) == [measure.text(value) for value in by_segment(exported, measure, "median")]


def test_effect_size_and_separation_are_rank_statistics(messy):
    analysis, exported = messy
    known = exported.dropna(subset="basket")
    groups = [group.to_numpy() for _, group in known.groupby("segment")["basket"]]
    effect_sizes = [np.sign(group[:, None] - known["basket"].to_numpy()).mean() for group in groups]
    assert analysis.fit.profiles.by_column["basket"][0].effect_size == pytest.approx(effect_sizes)
    assert analysis.fit.profiles.separation["basket"] == pytest.approx(
        stats.kruskal(*groups).statistic / (len(known) - 1)
    )


def test_summary_and_cards(messy):
    analysis, exported = messy
    grouped = exported.groupby("segment")
    for segment, card in zip(analysis.summary()["segments"], analysis.description.cards, strict=True):
        own = grouped.get_group(segment["id"])
        assert segment["means"] == pytest.approx(own[["spend", "visits", "basket"]].mean().to_dict())
        assert (segment["size"], card.size, card.share) == (len(own), len(own), len(own) / len(exported))
        assert card.value_share == pytest.approx(own["spend"].sum() / exported["spend"].sum())
        assert card.traits
        for trait in card.traits + card.outcomes:
            mine, everyone = own[trait.column].dropna(), exported[trait.column].dropna()
            if mine.dtype.kind == "f":
                expected = [number(mine.median()), number(everyone.median())]
            else:
                level = "Yes" if trait.column == "churned" else re.search("“(.*)”", trait.sentence)[1]
                expected = [percent(mine.eq(level).mean()), percent(everyone.eq(level).mean())]
            assert re.findall(r"\d[\d.]*\d%?|\d%?", trait.sentence) == expected


@pytest.mark.parametrize("column", ["basket", "visits", "tier"])
def test_distributions(messy, column):
    analysis, exported = messy
    spread = distribution(analysis.features, analysis.fit.profiles, analysis.segments, column)
    bins = exported[column]
    if spread.ordered:
        edges = [float(label.split()[0].replace(",", "")) for label in spread.labels[1:]]
        bins = pd.cut(bins, [-np.inf, *edges, np.inf], right=False, labels=spread.labels)
    expected = pd.crosstab(exported["segment"], bins, normalize="index").reindex(columns=spread.labels, fill_value=0)
    bars = [trace.y for trace in figures.distribution_panels(spread, analysis.titles).data if trace.type == "bar"]
    assert np.array(bars) == pytest.approx(expected.to_numpy())


def test_a_worded_scale_keeps_its_order_and_its_words():
    steps = np.array(["Stimme gar nicht zu", "Stimme nicht zu", "Neutral", "Stimme zu", "Stimme voll zu"])
    rng, keen = np.random.default_rng(0), np.arange(200) % 2
    questions = ["Ich spare gern", "Ich plane lange", "Ich lese Tests"]
    scores = {name: np.where(keen, 2, 0) + rng.choice(3, 200, p=[0.25, 0.45, 0.3]) for name in questions}
    frame = pd.DataFrame({name: steps[score] for name, score in scores.items()})
    analysis = kmapp.analyze(frame, k=2, scales=dict.fromkeys(questions, tuple(steps)))
    agreeing = analysis.segments[1]
    # No one answer is given by most of a segment, and yet it has a typical one.
    assert analysis.names[agreeing].endswith(": Stimme zu") and analysis.names[1 - agreeing].endswith(
        ": Stimme nicht zu"
    )
    trait = analysis.description.cards[agreeing].traits[0]
    top = scores[trait.column] >= 3
    own = top[analysis.segments == agreeing].mean()
    assert f"{own:.0%} “Stimme zu” or “Stimme voll zu”, against {top.mean():.0%} overall" in trait.sentence
    spread = distribution(analysis.features, analysis.fit.profiles, analysis.segments, questions[0])
    assert spread.labels == [f"“{step}”" for step in steps]
    assert spread.shares[-1] == pytest.approx(np.bincount(scores[questions[0]]) / 200)
    assert re.search("is (from “Neutral” to|“Stimme zu” or) “Stimme voll zu”", analysis.findings.rules[agreeing].text)
