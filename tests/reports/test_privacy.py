"""Slides get forwarded: they hold no individual row unless asked, and no more for a larger table."""

import numpy as np
import pytest

import kmapp
from kmapp.io import read_table
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.content.density import GRID, _density, _dots
from kmapp.reports.content.findings import findings_of

SECRETS = ["Zelda", "ask O'Neil", "Ms Secret", "7,642"]


@pytest.fixture(scope="module")
def confidential(blobs):
    """With names, a title line, an unreadable cell, and one row so far out that it is a segment."""
    table = blobs(90, 2, ("height", "spend")).astype(object)
    table.insert(0, "Name", [f"Zelda {chr(65 + at % 26)}{chr(97 + at // 26)}" for at in range(90)])
    table.loc[3, "height"], table.loc[7, ["height", "spend"]] = "ask O'Neil", [7642, 7642]
    source = read_table(f"Made for Ms Secret\n{table.to_csv(index=False)}".encode(), name="people.csv")
    findings = findings_of(kmapp.analyze(source, k=3, outliers="keep", transform="none"))
    assert findings.cards[-1].size == 1
    return findings


@pytest.mark.parametrize("format", ["html", "pptx"])
def test_rows_appear_only_if_asked(confidential, unpacked, format):
    def found(show_rows):
        data = render(build_report(confidential, ReportOptions(show_rows=show_rows)), format)
        text = data.decode().replace("&#39;", "'") if format == "html" else "".join(unpacked(data).values())
        text = text.replace(">7642.0<", "7,642").replace(">7642<", "7,642")  # as a chart holds it
        return [secret for secret in SECRETS if secret in text]

    assert found(False) == []
    assert found(True) == SECRETS


def test_a_notice_keeps_its_column_and_loses_its_cell(confidential):
    assert "1 cell in 'height' could not be read: [not shown] on line 6." in repr(build_report(confidential).slides)
    doubtful = read_table(b"a;b\n1,234;1\n2,345;2\n3,456;4\n4,567;9\n5,678;3\n6,789;7\n", name="t.csv")
    assert any("1234" in notice for notice in doubtful.notices)
    told = [note for slide in build_report(kmapp.analyze(doubtful, k=1)).slides for note in slide.notes]
    assert any("[not shown]" in note for note in told)
    assert not any("234" in note for note in told)


def test_the_map_is_a_grid_unless_rows_are_asked_for(findings):
    def cells(show_rows):
        slide = next(s for s in build_report(findings, ReportOptions(show_rows=show_rows)).slides if s.section == "map")
        return np.concatenate([dots.at for dots in slide.columns[0].blocks[0].dots]) * GRID

    assert np.allclose(cells(False) % 1, 0.5, atol=0.01)
    assert np.isclose(cells(True) % 1, 0.5, atol=0.01).mean() < 0.1


def test_a_lone_row_leaves_no_trace_on_the_map_however_heavy():
    points = np.vstack([np.random.default_rng(0).normal(0.25, 0.02, (6, 2)), [0.85, 0.85]])
    dots = np.concatenate(
        [dots.at for dots in _dots({0: _density(points, np.array([1, 1, 1, 1, 1, 1, 50]))}, np.zeros(GRID, int))]
    )
    assert dots.max() < 0.65


def test_size_does_not_grow_with_the_table(blobs):
    small, large = (findings_of(kmapp.analyze(blobs(rows, 3), k=3, max_k=3)) for rows in (2000, 40_000))
    for format in ("html", "pptx"):
        for options in (ReportOptions(), ReportOptions(show_rows=True)):
            assert len(render(build_report(large, options), format)) < 1.1 * len(
                render(build_report(small, options), format)
            )


def test_a_lone_rows_share_of_value_is_not_told(confidential):
    share = f"{confidential.cards[-1].value_share:.0%}"
    assert share not in repr(build_report(confidential).slides)
    assert share in repr(build_report(confidential, ReportOptions(show_rows=True)).slides)
