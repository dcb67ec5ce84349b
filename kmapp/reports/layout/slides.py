"""Where everything on a slide goes, and how large. The formats only draw the marks that are made here."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, cast

from kmapp.figures.style import Colors, color
from kmapp.reports.layout import charts
from kmapp.reports.layout.charts import HEADING, badge, heading, text
from kmapp.reports.layout.flows import flows
from kmapp.reports.layout.marks import ACCENT, HEIGHT, INK, PALE, PANEL, SOFT, WHITE, WIDTH, Box, Mark, Patch, Text
from kmapp.reports.layout.typeset import LEADING, clean, cut, fit, lines
from kmapp.reports.options import SECTIONS, Section
from kmapp.reports.report import (
    BarList,
    Contrasts,
    Curves,
    Figures,
    Flows,
    Map,
    Points,
    Positions,
    Report,
    Slide,
    Swatch,
    Tabulation,
)

MARGIN, _GUTTER = 48, 28
_BETWEEN = 0.4  # the least space between points, in ems
_MAIN_COLUMN = 500
_INNER = WIDTH - 2 * MARGIN
TITLE, BODY = Box(MARGIN, 42, _INNER, 66), Box(MARGIN, 124, _INNER, 374)
COVER_TITLE, COVER_LEAD = Box(72, 110, WIDTH - 144, 170), Box(72, 296, WIDTH - 144, 60)
FOOTER, NUMBER = Box(MARGIN, HEIGHT - 30, 700, 16), Box(WIDTH - MARGIN - 60, HEIGHT - 30, 60, 16)


def lay_out(report: Report) -> list[list[Mark]]:
    return [
        list(_slide(report, slide, number) if slide.section else _cover(report, slide))
        for number, slide in enumerate(report.slides, 1)
    ]


def _cover(report: Report, slide: Slide) -> Iterator[Mark]:
    yield text(COVER_TITLE, slide.title, range(26, 49), color=WHITE, bold=True, anchor="bottom", role="title")
    yield text(COVER_LEAD, slide.lead, range(16, 23), color=PALE, role="subtitle")
    starts = accumulate(report.shares, initial=0.0)
    for cluster, (start, share) in enumerate(zip(starts, report.shares, strict=False)):
        if (span := share * COVER_TITLE.w) >= 1:
            place = Box(COVER_TITLE.x + start * COVER_TITLE.w, 400, max(span - 3, span / 2), 22)
            yield Patch(place, color(cluster, report.colors))
    yield text(Box(COVER_TITLE.x, 440, COVER_TITLE.w, 20), report.footer, range(14, 15), color=PALE)


def _slide(report: Report, slide: Slide, number: int) -> Iterator[Mark]:
    title = TITLE if slide.cluster is None else TITLE.inset(left=58)
    yield _title(title, slide.title)
    section = SECTIONS.get(cast(Section, slide.section), slide.section)
    if slide.cluster is not None:
        section = f"Segment {slide.cluster + 1} of {len(report.shares):,}"
        yield badge(slide.cluster, report.colors, TITLE.x + 22, TITLE.y + TITLE.h / 2, 44)
    yield Text(Box(MARGIN, 24, 400, 16), section.upper(), 12, ACCENT, bold=True)
    body = BODY
    if slide.lead:
        yield text(Box(MARGIN, BODY.y - 12, _INNER, 30), slide.lead, range(12, 17), color=SOFT)
        body = BODY.inset(top=22)
    x, room = body.x, body.w - _GUTTER * (len(slide.columns) - 1)
    for column in slide.columns:
        box = body._replace(x=x, w=room * column.width / sum(column.width for column in slide.columns))
        x += box.w + _GUTTER
        if isinstance(block := column.blocks[0], Points):
            largest = _largest_size(slide, box)
            yield from _points(cast(tuple[Points, ...], column.blocks), box, largest, report.colors)
        else:
            yield from _DRAW[type(block)](block, box, report.colors)
    yield text(FOOTER, report.footer, range(10, 11), color=SOFT, role="footer")
    yield Text(NUMBER, str(number), 10, SOFT, align="right", role="number")


def _largest_size(slide: Slide, box: Box) -> int:
    """Of a list's text: small in a map's key, and large where the list is the slide's message."""
    if slide.section == "map" or isinstance(slide.columns[0].blocks[0], Positions):
        return 16
    return 22 if box.w > _MAIN_COLUMN and slide.section != "appendix" else 18


def _title(box: Box, words: str) -> Text:
    """On one line if that keeps it large, or else broken after its colon if it has one."""
    head, colon, tail = clean(words).rpartition(": ")
    attempts = [([clean(words)], range(22, 28))]
    if colon:
        attempts.append(([f"{head}:", tail], range(22, 26)))
    for parts, sizes in attempts:
        size, fitted = fit(parts, box.w, 0, sizes, bold=True)
        if fitted == parts:
            return Text(box, "\n".join(parts), size, bold=True, anchor="middle", role="title")
    return text(box, words, range(18, 26), bold=True, anchor="middle", role="title")


def _figures(block: Figures, box: Box, colors: Colors) -> Iterator[Mark]:
    yield Patch(box, PANEL)
    inner = box.inset(18, 22, 12, 14)
    large, values = fit([figure.value for figure in block.figures], inner.w, 0, range(19, 35), bold=True)
    small, captions = fit([figure.caption for figure in block.figures], inner.w, 62, range(12, 16))
    heights = [lines(caption, small, inner.w) * small * LEADING for caption in captions]
    y, space = inner.y, min(44, (inner.h - sum(heights)) / len(heights) - large * LEADING)
    for value, caption, tall in zip(values, captions, heights, strict=True):
        yield Text(inner._replace(y=y, h=large * LEADING), value, large, bold=True)
        yield Text(inner._replace(y=y + large * LEADING + 2, h=tall), caption, small, SOFT)
        y += large * LEADING + tall + space


def _points(blocks: tuple[Points, ...], box: Box, largest: int, colors: Colors) -> Iterator[Mark]:
    """At the largest size that fits; at the smallest, the longest lines are cut."""
    every = [line for block in blocks for line in block.lines]
    listing, badged = not blocks[0].heading, any(line.cluster is not None for line in every)

    def indent(size: int) -> float:
        if not listing:
            return 0
        return size * (2.1 if badged else 1.1)

    def wrapped(words: str, size: int, most: int) -> int:
        return min(most, lines(clean(words), size, box.w - indent(size)))

    def height(size: int, most: int) -> float:
        tall = sum(wrapped(line.text, size, most) * size * LEADING + size * _BETWEEN for line in every)
        return tall + (0 if listing else len(blocks) * (HEADING + 10) - 10)

    tries = [(size, 99) for size in range(largest, 11, -1)] + [(12, most) for most in range(24, 0, -1)]
    size, most = next((attempt for attempt in tries if height(*attempt) <= box.h), tries[-1])
    spare = min((box.h - height(size, most)) / max(len(every), 1), size * (0.9 if listing else 0.3))
    y = box.y + (size * 0.5 if listing and spare > size * 0.5 else 0)
    for block in blocks:
        if block.heading:
            yield heading(box._replace(y=y), block.heading)
            y += HEADING
        for words, cluster in block.lines:
            place = box._replace(y=y, h=wrapped(words, size, most) * size * LEADING).inset(left=indent(size))
            middle = y + size * LEADING / 2
            if cluster is not None:
                yield badge(cluster, colors, box.x + size * 0.75, middle, size * 1.5)
            elif listing:
                yield Patch(Box(box.x + (size * 0.75 if badged else 3) - 3, middle - 3, 6, 6), ACCENT)
            yield Text(place, cut(words, size, place.w, most), size, INK)
            y += place.h + size * _BETWEEN + spare
        y += 10


_DRAW: dict[type, Any] = {
    Figures: _figures,
    Flows: flows,
    BarList: charts.bars,
    Contrasts: charts.contrasts,
    Tabulation: charts.tabulation,
    Map: charts.dot_map,
    Curves: charts.curves,
    Positions: charts.positions,
    Swatch: charts.swatch,
}
