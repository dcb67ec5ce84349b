"""A table with whole-number weights gives the same figures as the table with its rows repeated."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.analysis.explaining import distribution_of, drivers_of, rules_of
from kmapp.analysis.text import readable_summary
from kmapp.reports import ReportOptions, build_report
from kmapp.reports.report import BarList, Contrasts, Tabulation
from kmapp.segments import weighting
from kmapp.segments.profiles import profile
from kmapp.segments.rules import segment_rules


def both(frame, weights, **options):
    weighted = kmapp.analyze(frame.assign(w=weights), roles={"w": "weight"}, **options)
    return weighted, kmapp.analyze(frame.loc[frame.index.repeat(weights)].reset_index(drop=True), **options)


@pytest.fixture(scope="module")
def pair(shoppers):
    """The weights reverse the order of the three groups, and go with spend within each."""
    rng, frame = np.random.default_rng(2), shoppers.drop(columns="name")
    weights = np.repeat([1, 3, 9], [150, 100, 50]) + rng.integers(2, size=300) + 2 * (frame["spend"] % 100 < 50)
    frame["shop"] = [f"Shop {at}" for at in np.minimum(rng.geometric(0.15, 300), 15)]
    frame["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=300), "D")
    frame.loc[::13, "tier"] = None
    return both(frame, weights.to_numpy(), k=3, columns=["spend", "visits"], transform="none", outliers="keep")


@pytest.mark.parametrize("seed", range(20))
def test_quantiles_are_those_of_repeated_rows_at_any_scale(seed):
    rng, shares = np.random.default_rng(seed), [0.05, 0.25, 0.5, 0.75, 1]
    values, weights = rng.integers(9, size=1 + seed).astype(float), rng.integers(1, 4, 1 + seed)
    expected = np.quantile(values.repeat(weights), shares, method="averaged_inverted_cdf").tolist()
    assert weighting.quantiles(values.repeat(weights), None, shares).tolist() == expected
    assert weighting.quantiles(np.append(values, np.nan), np.append(weights, 5) / 7, shares).tolist() == expected


def test_profiles_cards_and_numbering(pair):
    weighted, repeated = pair
    assert weighted.fit.profiles.sizes.tolist() == [50, 100, 150] and weighted.names == repeated.names
    assert weighted.fit.profiles.separation == pytest.approx(repeated.fit.profiles.separation)
    for ours, theirs in zip(weighted.fit.profiles.measures(), repeated.fit.profiles.measures(), strict=True):
        assert ours.title == theirs.title
        for figure in ("mean", "typical", "effect_size", "contrast", "weights"):
            assert getattr(ours, figure) == pytest.approx(getattr(theirs, figure))
        assert np.array_equal(ours.quantiles, theirs.quantiles)
    for ours, theirs in zip(weighted.description.cards, repeated.description.cards, strict=True):
        assert (ours.weight, ours.share, ours.value_share) == pytest.approx(
            (theirs.size, theirs.share, theirs.value_share)
        )
        assert ours.traits == theirs.traits and ours.outcomes[:2] == theirs.outcomes[:2]


def test_rules_drivers_and_distributions(pair):
    weighted, repeated = (analysis.fit for analysis in pair)
    assert rules_of(weighted) == rules_of(repeated)
    assert drivers_of(weighted).to_numpy() == pytest.approx(drivers_of(repeated).to_numpy())
    for column in weighted.profiles.by_column:
        ours, theirs = distribution_of(weighted, column), distribution_of(repeated, column)
        assert ours.labels == theirs.labels and ours.shares == pytest.approx(theirs.shares)


def test_a_rule_follows_the_weight_and_not_the_rows():
    frame = pd.DataFrame(
        {"x": np.repeat([1.5, 2.5, 2.5, 3.5], [50, 40, 10, 50]), "w": np.repeat([1, 20, 1], [90, 10, 50])}
    )
    features, labels = (
        kmapp.analyze(frame, k=1, roles={"w": "weight", "x": "fit"}).features,
        np.repeat([0, 1], [90, 60]),
    )
    rule = segment_rules(features, profile(features, labels, 2, {}), labels)[1]
    assert (rule.text, rule.precision, rule.coverage) == ("x is over 2", pytest.approx(250 / 290), 1)


def test_the_slides_and_the_workbook(pair):
    def figures(report):
        blocks = [block for slide in report.slides for column in slide.columns for block in column.blocks]
        charts = [series.values for one in blocks if isinstance(one, BarList | Contrasts) for series in one.series]
        cells = [cell.text for one in blocks if isinstance(one, Tabulation) for row in one.cells for cell in row]
        return np.concatenate(charts), cells, [slide.title for slide in report.slides[1:]]

    options = ReportOptions(leave_out=("trust", "appendix"))
    weighted, repeated = (build_report(analysis, options) for analysis in pair)
    assert figures(weighted)[0] == pytest.approx(figures(repeated)[0])
    assert figures(weighted)[1:] == figures(repeated)[1:]
    for ours, theirs in zip(weighted.sheets()["Profiles"], repeated.sheets()["Profiles"], strict=True):
        ours, theirs = (part.frame[part.frame["Role"] != ""].iloc[:, 2:].to_numpy().ravel() for part in (ours, theirs))
        assert ours.tolist() == pytest.approx(theirs.tolist())


def test_n_and_the_effective_n_are_stated_and_counts_stay_counts(pair):
    weighted, weights = pair[0], pair[0].table.frame["w"]
    effective, summary, report = weights.sum() ** 2 / (weights**2).sum(), weighted.summary(), build_report(weighted)
    assert summary["effective_rows"] == pytest.approx(effective) and summary["weight"] == "w"
    assert [segment["size"] for segment in summary["segments"]] == [50, 100, 150]
    for text in (
        report.footer,
        readable_summary(weighted, summary, ()),
        report.sheets()["Summary"][0].frame.iloc[-1, 0],
    ):
        assert f"n = 300, effective n = {effective:.0f}" in text
    assert re.search(r"\d+% \(n = 50\)", repr([slide for slide in report.slides if slide.key == "sizes"]))
    assert "effective" not in repr(build_report(pair[1])).lower()


@pytest.mark.parametrize("kind", ["text", "geo", "series"])
def test_other_kinds_of_data(kind):
    frame = kmapp.load_sample(kind).frame.iloc[:90]
    weights, segments = np.random.default_rng(0).integers(1, 4, 90), np.arange(90) % 3
    features = kmapp.analyze(frame, kind=kind, k=1).features
    assert len(features.rows) == 90
    again = np.arange(90).repeat(weights)
    mentions = features.mentions and replace(features.mentions, counts=features.mentions.counts[again])
    repeated = replace(features, values=features.values.iloc[again], rows=np.arange(len(again)), mentions=mentions)
    ours = profile(replace(features, weights=weights / 3), segments, 3, {})
    assert ours.portraits == profile(repeated, segments[again], 3, {}).portraits
    assert ours.portraits != profile(features, segments, 3, {}).portraits
