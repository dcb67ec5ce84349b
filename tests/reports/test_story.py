import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.errors import Notice
from kmapp.figures.style import color
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.content.findings import findings_of
from kmapp.reports.content.trust import judgement
from kmapp.reports.layout.marks import BarChart, Patch
from kmapp.reports.layout.slides import lay_out
from kmapp.reports.options import SECTIONS
from kmapp.reports.report import BarList, Contrasts, Map, Tabulation
from kmapp.samples import load_sample
from kmapp.segments.naming.wording import spoken
from kmapp.selection.structure import judge_other


def blocks(report, section, kind):
    slides = [slide for slide in report.slides if slide.section == section]
    return [block for slide in slides for column in slide.columns for block in column.blocks if isinstance(block, kind)]


def test_the_story_runs_in_order_and_sections_can_be_left_out(findings):
    report = build_report(findings)
    assert list(dict.fromkeys(slide.section for slide in report.slides)) == ["", *SECTIONS]
    assert all(slide.notes for slide in report.slides)
    assert report.title == "2,000 customers in 5 segments"
    short = build_report(findings, ReportOptions(title="Spring review", leave_out=("map", "segments"), rows_are="fans"))
    assert {slide.section for slide in short.slides} == {"", *SECTIONS} - {"map", "segments"}
    assert short.slides[0].title == "Spring review"
    assert "of fans" in short.slides[1].title


def test_sizes_value_and_outcomes_equal_a_group_by_of_the_export(customers, findings):
    export, report = customers.labelled(), build_report(findings)
    groups = export.groupby("segment")
    sizes, value = groups.size() / len(export), groups["Yearly spend"].sum() / export["Yearly spend"].sum()
    (bars,) = blocks(report, "sizes", BarList)
    assert bars.series[0].values == pytest.approx(sizes.tolist())
    assert bars.series[1].values == pytest.approx(value.tolist())
    assert bars.series[0].labels == tuple(f"{rows / len(export):.0%} ({rows})" for rows in groups.size())
    best = (value - sizes).idxmax()
    headline = f"One segment, with {sizes[best]:.0%} of customers, accounts for {value[best]:.0%} of yearly spend"
    assert report.slides[1].title == headline
    churned = export["Churned"].astype(str).str.lower().isin(["yes", "true", "1"])
    churn = churned.groupby(export["segment"]).mean().sort_values(ascending=False)
    (bars,) = blocks(report, "outcomes", BarList)
    assert [line.cluster + 1 for line in bars.lines[:-1]] == churn.index.tolist()
    assert bars.series[0].values == pytest.approx([*churn, churned.mean()])


def test_profiles_equal_a_group_by_of_the_export(customers, findings):
    export, report = customers.labelled(), build_report(findings)
    columns = {spoken(name): name for name in customers.features.fitted}
    contrasts = blocks(report, "segments", Contrasts)
    assert [block.cluster for block in contrasts] == [0, 1, 2, 3, 4]
    for block in contrasts:
        for series in block.series:
            manner, said = series.name.split(" ", 1)
            values, statistic = export[columns[said]], {"Typical": "median", "Average": "mean"}[manner]
            own = values[export["segment"] == block.cluster + 1]
            assert series.values == pytest.approx((own.agg(statistic), values.agg(statistic)))
    grid = blocks(report, "comparison", Tabulation)[0]
    for at, heading in enumerate(grid.header[1:]):
        values = export[columns[heading.lower()]]
        shown = [float(re.sub("[$,%]", "", cells[at].text)) for cells in grid.cells]
        assert shown == pytest.approx([*values.groupby(export["segment"]).median(), values.median()], rel=0.005)


def test_jargon_stays_in_the_appendix(findings):
    jargon = re.compile(
        r"silhouette|inertia|z-score|standard deviation|k-means|jaccard|bootstrap|centroid|\bPCA\b", re.I
    )
    told = {slide.section for slide in build_report(findings).slides if jargon.search(repr(slide))}
    assert told == {"appendix"}


def test_the_appendix_has_every_decision_and_changed_setting(findings):
    notices = tuple(Notice(f"Decision {number} was made. " * (1 + number % 5)) for number in range(40))
    settings = findings.settings.with_options(restarts=7)
    page = render(build_report(replace(findings, notices=notices, settings=settings)), "html").decode()
    visible = re.sub("<aside.*?</aside>", "", page, flags=re.DOTALL)
    assert all(f">{notice.strip()}<" in visible for notice in notices)
    assert re.search(r">restarts</td><td[^>]*>7<", visible)


def test_a_segment_keeps_its_number_and_colour(findings):
    marks = [mark for slide in lay_out(build_report(findings)) for mark in slide]
    badges = {(mark.label, mark.fill) for mark in marks if isinstance(mark, Patch) and mark.label}
    assert badges == {(str(at + 1), color(at)) for at in range(5)}
    bars = [pair for m in marks if isinstance(m, BarChart) for pair in zip(m.categories, m.colors, strict=True)]
    numbered = {(found[1], hue) for name, hue in bars if (found := re.match(r"(?:Segment )?(\d)", name))}
    assert numbered == badges


def test_trust_is_claimed_only_where_it_was_earned(findings):
    def at(level, k):
        structure, suggestion = findings.verdict.structure, findings.verdict.suggestion
        structure = replace(structure, level=level)
        structure = structure if k == findings.k else judge_other(structure)
        verdict = replace(findings.verdict, structure=structure, suggestion=replace(suggestion, k=k))
        return replace(findings, verdict=verdict)

    assert judgement(at("clear", 5)) == at("clear", 5).verdict.headline
    assert "suggests 3 clear groups" in judgement(at("clear", 3))
    assert judgement(at("none", 5)) == at("none", 5).verdict.headline
    assert "no natural groups; using 5 segments" in judgement(at("none", 3))
    shaky = replace(at("clear", 5), stability=np.array([0.9, 0.4, 0.9, 0.9, 0.9]))
    assert "edges are soft" in judgement(shaky)
    assert "Treat segment 2 with care" in repr(build_report(shaky).slides)


def test_one_segment_has_nothing_to_compare(blobs):
    report = build_report(kmapp.analyze(blobs(60, 2), k=1))
    assert {slide.section for slide in report.slides} == {"", "headline", "segments", "trust", "appendix"}
    assert all(render(report, format) for format in ("html", "pptx", "xlsx"))


def test_noise_is_counted_and_drawn_in_no_segment(blobs):
    table = blobs(300, 3)
    table.iloc[:40] = np.random.default_rng(1).uniform(0, 220, (40, 2))
    analysis = kmapp.analyze(table, method="dbscan")
    noise = int(analysis.labelled()["segment"].isna().sum())
    report = build_report(analysis, ReportOptions(show_rows=True))
    assert noise >= 20
    assert f"{noise} of the 300 records are in no segment." in repr(report.slides)
    assert f"leave out the {noise / 300:.0%} of records" in repr(report.slides[1])
    assert sum(len(dots.at) for dots in blocks(report, "map", Map)[0].dots if dots.cluster == -1) == noise
    assert sum(blocks(report, "sizes", BarList)[0].series[0].values) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["text", "geo"])
def test_other_kinds_of_data_are_told_in_their_own_words(kind):
    findings = findings_of(kmapp.analyze(load_sample(kind), kind=kind, k=3, max_k=3))
    slide = next(slide for slide in build_report(findings).slides if slide.cluster == 0)
    block, traits = slide.columns[1].blocks[0], findings.cards[0].traits
    if kind == "text":
        assert [series.name for series in block.series] == [f"Mentions {t.sentence.split(' is in')[0]}" for t in traits]
    else:
        assert block.lines[0].text == traits[0].sentence
        (figure,) = blocks(build_report(findings), "map", Map)
        latitudes = findings.profiles.by_column["Latitude"][0].typical[:-1]
        assert np.argsort([y for _, y in figure.middles.values()]).tolist() == np.argsort(latitudes).tolist()


def test_bad_choices_are_refused_by_name(findings):
    with pytest.raises(kmapp.InputError, match="leave_out"):
        ReportOptions.of(leave_out=("charts",))
    with pytest.raises(kmapp.InputError, match=r"\.pptx"):
        render(build_report(findings), "pdf")


def test_the_options_load_nothing_heavy():
    code = "import sys, kmapp.reports; print({'pptx', 'jinja2', 'pandas', 'scipy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_appendix_gives_each_role_once_and_counts_the_columns_it_cannot_list(blobs):
    table = blobs(90, 3, [f"Answer to question {at}" for at in range(120)]).assign(Same=1)
    slide = next(slide for slide in build_report(kmapp.analyze(table, k=3)).slides if slide.section == "appendix")
    formed, left_out = (block for column in slide.columns for block in column.blocks)
    assert (formed.heading, left_out.heading) == ("Formed the segments", "Left out")
    told = " ".join(line.text for line in formed.lines)
    assert told.count("Answer to") + sum(map(int, re.findall(r"(\d+) more", told))) == 120


def test_percentages_on_a_slide_share_one_scale():
    group, at = np.repeat([0, 1], [100, 400]), np.arange(500)
    shares = {"Owns": (1, 0.2), "Rents": (0.43, 0.05), "Drives": (0.03, 0.63)}
    table = pd.DataFrame(
        {name: np.where(at % 100 < 100 * np.take(two, group), "Yes", "No") for name, two in shares.items()}
    )
    table["Discount"] = [f"{value}%" for value in np.where(group, 1, 30) + at % 7]
    analysis = kmapp.analyze(table, k=2, columns=list(table))
    report = build_report(analysis)
    for slide, marks in zip(report.slides, lay_out(report), strict=True):
        if slide.section == "segments":
            charts = [mark for mark in marks if isinstance(mark, BarChart)]
            shown = [float(chart.labels[1].split("%")[0]) for chart in charts]
            per_point = [chart.values[1] / chart.full / figure for chart, figure in zip(charts, shown, strict=True)]
            assert len(charts) >= 3 and per_point == pytest.approx([per_point[0]] * len(charts), rel=0.05)


def test_the_appendix_drops_advice_to_the_analyst(findings):
    notice = Notice("These look like places.", advice="Use --kind geo.")
    report = build_report(replace(findings, notices=(notice,)))
    assert "These look like places." in repr(report.slides) and "--kind" not in repr(report.slides)
    assert notice in report.sheets()["Method"][2].frame.iloc[:, 0].tolist()


def test_rings_are_not_said_to_differ_in_a_column():
    turns = np.exp(2j * np.pi * np.arange(300) / 300) * np.tile([1, 3], 150)
    report = build_report(kmapp.analyze(pd.DataFrame({"x": turns.real, "y": turns.imag}), method="dbscan", eps=0.3))
    assert report.slides[1].title == "“Far from the centre” and “Near the centre” each hold 50% of records"
    assert "is the largest" not in repr(report.slides)
    assert not blocks(report, "comparison", Tabulation)
