import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from pptx.enum.chart import XL_CHART_TYPE

import kmapp
from kmapp.figures.style import color
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.content.curves import MOST_POINTS
from kmapp.reports.content.findings import findings_of
from kmapp.reports.layout.marks import BarChart, DotChart, Patch
from kmapp.reports.layout.slides import lay_out
from kmapp.samples import load_sample


@pytest.fixture(scope="module")
def series():
    """Forty that rise, twenty that fall and three that peak, at any level."""
    rng, ramp = np.random.default_rng(0), np.linspace(0, 1, 24)
    shapes = np.repeat([ramp, 1 - ramp, np.sin(np.pi * ramp)], [40, 20, 3], axis=0)
    values = shapes * rng.uniform(10, 50, (63, 1)) + rng.normal(100, 0.1, (63, 24))
    return findings_of(kmapp.analyze(pd.DataFrame(values).add_prefix("Week "), kind="series", k=3))


def curves(report):
    return [mark for marks in lay_out(report) for mark in marks if isinstance(mark, DotChart) and mark.joined]


def test_each_segment_has_its_curve_and_one_slide_has_them_all(series):
    rising, falling, together = curves(build_report(series))
    assert together.series == (*rising.series, *falling.series)
    for cluster, (line, slope) in enumerate(zip(together.series, (1, -1), strict=True)):
        assert line.color == color(cluster)
        assert np.corrcoef(np.transpose(line.at))[0, 1] == pytest.approx(slope, abs=0.001)
        assert np.min(line.at) >= 0 and np.max(line.at) <= 1


def test_the_curve_of_a_handful_shows_only_when_rows_may(series):
    assert "Segment 3" not in repr(curves(build_report(series)))
    assert "Segment 3" in repr(curves(build_report(series, ReportOptions(show_rows=True))))


def test_curves_are_lines_in_both_formats(series):
    report = build_report(series, ReportOptions(leave_out=("map",)))
    deck = Presentation(io.BytesIO(render(report, "pptx")))
    kinds = [shape.chart.chart_type for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    assert kinds.count(XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS) == 3
    paths = re.findall(r'<path [^>]* d="([^"]*)"', render(report, "html").decode())
    assert [(path.count("M"), path.count("L")) for path in paths] == [(1, 23)] * 4


def test_a_long_curve_does_not_grow_the_deck(series):
    long = replace(series, curves=pd.DataFrame(np.random.default_rng(0).normal(size=(3, 5000))))
    assert {len(line.at) for chart in curves(build_report(long)) for line in chart.series} == {MOST_POINTS}


def test_a_segment_of_pixels_shows_its_mean_colour():
    analysis = kmapp.analyze(load_sample("image"), kind="image", k=3)
    means = analysis.labelled().groupby("segment")[["Red", "Green", "Blue"]].mean().round().astype(int)
    report = build_report(analysis)
    slides = [marks for slide, marks in zip(report.slides, lay_out(report), strict=True) if slide.section == "segments"]
    for marks, mean in zip(slides, means.to_numpy().tolist(), strict=True):
        assert f"#{bytes(mean).hex().upper()}" in {mark.fill for mark in marks if isinstance(mark, Patch)}
    own = [f"#{bytes(mean).hex().upper()}" for mean in means.to_numpy().tolist()]
    drawn = repr(lay_out(report))
    assert not any(color(cluster) in drawn for cluster in range(3))
    assert [list(mark.colors) for mark in lay_out(report)[2] if isinstance(mark, BarChart)] == [own]
