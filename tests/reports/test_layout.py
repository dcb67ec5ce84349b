from itertools import combinations

import pytest

import kmapp
from kmapp.reports import ReportOptions, build_report
from kmapp.reports.layout.marks import HEIGHT, WIDTH, DotChart, Patch, TableMark, Text
from kmapp.reports.layout.slides import lay_out
from kmapp.reports.layout.typeset import clean, cut, fit, lines

LONG = (
    "Gross tertiary education enrollment among adults of working age (%) " * 2,
    "每百户城镇居民家庭拥有的汽车数量" * 3,
    "spend",
)


def overlap(a, b):
    return min(a.x + a.w, b.x + b.w) - max(a.x, b.x) > 1 and min(a.y + a.h, b.y + b.h) - max(a.y, b.y) > 1


@pytest.mark.parametrize("k", [2, 12, 40])
def test_nothing_overlaps_or_leaves_the_slide(blobs, k):
    table = blobs(400, k, LONG).assign(churned=lambda table: table["spend"] > table["spend"].median())
    analysis = kmapp.analyze(table, k=k, max_k=3, restarts=1)
    analysis = analysis.with_edits(1, "W" * 80, "A long note. " * 76).with_edits(2, "高" * 80, "备注" * 30)
    report = build_report(analysis, ReportOptions(title="Title " * 25, show_rows=k == 12))
    assert {slide.cluster for slide in report.slides} == {None, *range(k)}
    for marks in lay_out(report):
        for x, y, w, h in (mark.box for mark in marks):
            assert 0 <= x < x + w <= WIDTH and 0 <= y < y + h <= HEIGHT
        assert min(mark.size for mark in marks if isinstance(mark, Text)) >= 10
        solid = [mark for mark in marks if not isinstance(mark, Patch)]
        badges = [mark for mark in marks if isinstance(mark, Patch) and mark.label and not mark.ringed]
        for a, b in combinations(solid, 2):
            assert not overlap(a.box, b.box), (a, b)
        for a, b in combinations([*badges, *(m for m in solid if not isinstance(m, TableMark | DotChart))], 2):
            assert not overlap(a.box, b.box), (a, b)


def test_text_wraps_at_spaces_between_chinese_characters_and_inside_long_words():
    assert lines("000 000 000", 10, 45) == 2  # digits are 5.6 points wide at this size
    assert lines("汽车数量汽车数量", 10, 45) == 2
    assert lines("0" * 21, 10, 45) == 3


def test_text_shrinks_before_it_is_cut():
    assert fit(["0000", "00"], 47, 20, range(10, 30)) == (20, ["0000", "00"])
    assert fit(["0" * 20], 47, 12, range(10, 30)) == (10, ["000000…"])
    assert cut("short", 10, 100, 1) == "short"


def test_characters_that_office_cannot_hold_are_dropped():
    assert clean("a\x00b\n\tc\x0b\ud800\uffff d") == "ab c d"
