import io
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import kmapp
from kmapp.analysis.explaining import distribution_of
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.layout.marks import BarChart
from kmapp.reports.layout.slides import lay_out
from kmapp.reports.options import SECTIONS

NAMES = ["=1+1", '<img src="x" onerror="alert(1)">', "{{ 7*7 }} </script>\x07"]


@pytest.fixture(scope="module")
def awkward(blobs):
    table = blobs(90, 3, ("=SUM(A1)", "<b>width</b>\x01", "spend")).assign(balance=lambda t: -t["spend"])
    table["kind"] = (["@cmd", "<r>x</r>", "+1"] * 30)[:90]
    analysis = kmapp.analyze(table, k=3)
    for segment, name in enumerate(NAMES, 1):
        analysis = analysis.with_edits(segment=segment, name=name, note=f"<r>{name}</r>")
    return build_report(analysis, ReportOptions(title="=2+2 </title><script>\x00", show_rows=True))


def test_powerpoint_has_real_titles_charts_and_notes(findings):
    report = build_report(findings)
    deck = Presentation(io.BytesIO(render(report, "pptx")))
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert [" ".join(slide.shapes.title.text.split()) for slide in deck.slides] == [s.title for s in report.slides]
    for slide, told, marks in zip(deck.slides, report.slides, lay_out(report), strict=True):
        assert slide.notes_slide.notes_text_frame.text.splitlines() == list(told.notes)
        assert all(shape.text_frame.text for shape in slide.placeholders)
        charts = [shape.chart for shape in slide.shapes if shape.has_chart]
        bars = [mark for mark in marks if isinstance(mark, BarChart)]
        assert len(charts) == len(bars) + (told.section == "map")
        for chart, mark in zip(charts, bars, strict=False):
            assert chart.plots[0].series[0].values == pytest.approx(mark.values)
            book = pd.read_excel(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob), "Sheet1", engine="openpyxl")
            assert book.iloc[:, 0].tolist() == list(mark.categories)
            assert book[mark.name].tolist() == pytest.approx(mark.values)


def test_no_formula_in_a_deck_or_a_workbook(awkward, unpacked):
    cards = "".join(unpacked(render(awkward, "pptx")).values())
    assert "=1+1" in cards and "&lt;img" in cards and "<img" not in cards
    # A chart whose very name and categories would run.
    (slide,) = [slide for slide in awkward.slides if slide.section == "sizes"]
    bars = slide.columns[0].blocks[0]
    bars = replace(
        bars,
        lines=tuple(line._replace(cluster=None) for line in bars.lines),
        series=(bars.series[0]._replace(name="=3+3", values=(0.5, float("nan"), 0.1)),),
    )
    awkward = replace(awkward, slides=(replace(slide, columns=(slide.columns[0]._replace(blocks=(bars,)),)),))
    for format in ("pptx", "xlsx"):
        parts = unpacked(render(awkward, format))
        sheets = [text for name, text in parts.items() if "worksheets/sheet" in name]
        assert sheets and not any("<f>" in text for text in sheets)
        assert any(">=1+1<" in text for text in sheets)


def test_html_holds_no_markup_of_the_users(awkward):
    tags, words = [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            assert not {name for name, _ in attributes} & {"src", "href", "onerror"}

        def handle_data(self, data):
            words.append(data)

    page = render(awkward, "html").decode()
    Reader().feed(page)
    assert tags.count("script") == 1 and not {"img", "r"} & set(tags)
    assert {NAMES[1], "{{ 7*7 }} </script>", "=2+2 </title><script>"} <= set(words)
    assert "default-src 'none'" in page and not re.search(r"https?:|url\((?!data:font/)", page)


def test_the_workbook_equals_a_group_by_of_its_own_rows(customers, findings):
    data = io.BytesIO(render(build_report(findings), "xlsx"))
    book, rows = openpyxl.load_workbook(data), pd.read_excel(data, "Rows", engine="openpyxl")
    assert book.sheetnames == ["Summary", "Profiles", "Crosstab", "Rules", "Rows", "Method"]
    assert rows["segment"].tolist() == customers.labelled()["segment"].tolist()
    groups = rows.groupby("segment")
    summary = [row for row in book["Summary"].values if isinstance(row[0], int)]
    assert [row[:3] for row in summary] == [(at, one["segment_name"].iloc[0], len(one)) for at, one in groups]
    lines = [row[0] or row[1] for row in book["Summary"].values]
    assert lines[lines.index(customers.titles[0]) + 1] == "Keep the loyalty offer."
    means, medians = (row[2:] for row in book["Profiles"].values if row[0] == "Age")
    assert means == pytest.approx([*groups["Age"].mean(), rows["Age"].mean()])
    assert medians == pytest.approx([*groups["Age"].median(), rows["Age"].median()])
    assert [row[2] for row in book["Rules"].values if isinstance(row[0], int)] == [r.text for r in findings.rules]
    assert set(customers.notices) <= {row[0] for row in book["Method"].values}


def test_negative_numbers_stay_numbers_and_markup_stays_text(awkward):
    book = openpyxl.load_workbook(io.BytesIO(render(awkward, "xlsx")))
    assert all(value < 0 for row in book["Profiles"].values if row[0] == "balance" for value in row[2:])
    assert "<r>=1+1</r>" in {value.strip() for row in book["Summary"].values for value in row if isinstance(value, str)}


def test_past_the_row_limit_the_workbook_says_so(findings):
    report = build_report(replace(findings, rows=2_000_000, labelled=lambda: pytest.fail("the rows were gathered")))
    book = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))
    told = " ".join(str(row[0]) for row in book["Rows"].values)
    assert "1,048,575 rows" in told and "2,000,000" in told and "CSV" in told


def test_the_notes_master_is_listed(findings, unpacked):
    parts = unpacked(render(build_report(findings, ReportOptions(leave_out=tuple(SECTIONS))), "pptx"))
    listed = re.search(
        r'</p:sldMasterIdLst><p:notesMasterIdLst><p:notesMasterId r:id="(\w+)"', parts["ppt/presentation.xml"]
    )
    assert re.search(f'Id="{listed[1]}" Type="[^"]*/notesMaster"', parts["ppt/_rels/presentation.xml.rels"])


@pytest.mark.parametrize("lines", [2, 40])
def test_a_note_keeps_its_lines(customers, lines):
    written = [f"Step {at}: call them" for at in range(lines)]
    report = build_report(customers.with_edits(segment=2, note="\r\n".join(written)))
    deck = Presentation(io.BytesIO(render(report, "pptx")))
    shown = [shape.text_frame.text for slide in deck.slides for shape in slide.shapes if shape.has_text_frame]
    assert [text for text in shown if text.startswith("Step")] == written
    summary = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))["Summary"]
    (cell,) = [cell for cell in summary["B"] if cell.value == "\n".join(written)]
    assert cell.alignment.wrap_text and summary.column_dimensions["B"].width > 60
    assert summary.row_dimensions[cell.row].height == min(15 * lines, 409)


def test_a_date_that_stands_for_never_breaks_nothing(blobs):
    table = blobs(90, 3)
    table["Ends"] = ["9999-12-31" if at % 3 == 0 else f"202{at % 3}-03-{1 + at // 4:02}" for at in range(90)]
    analysis = kmapp.analyze(table, k=3, roles={"Ends": "describe"}, missing_codes={"Ends": ()})
    report = build_report(analysis)
    assert "9999-12-31" in repr(report.slides) and all(render(report, format) for format in ("html", "pptx", "xlsx"))
    assert np.count_nonzero(distribution_of(analysis.fit, "Ends").shares[-1]) >= 3
