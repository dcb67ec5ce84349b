"""Charts and tables, laid out in a box."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kmapp.figures.style import ABOVE, BELOW, Colors, color
from kmapp.phrases import percent
from kmapp.reports.layout.marks import (
    ACCENT,
    GREY,
    PADDING,
    PANEL,
    RULE,
    SOFT,
    WHITE,
    BarChart,
    Box,
    DotChart,
    DotSeries,
    Mark,
    Patch,
    TableCell,
    TableMark,
    Text,
    tint,
)
from kmapp.reports.layout.typeset import LEADING, clean, fit, lines, width
from kmapp.reports.report import BarList, Cell, Contrasts, Curves, Dots, Map, Positions, Swatch, Tabulation

HEADING = 24
WIDE = 600  # a box that is most of the slide
_BADGE = 24
_MANY_LINES = 8  # in a table
_LEAST_SHADED = 0.1  # effect size
_GOLDEN_ANGLE = 2.4


def text(box: Box, words: str, sizes: range, **look: Any) -> Text:
    size, (fitted,) = fit([words], box.w, box.h, sizes, look.get("bold", False))
    return Text(box, fitted, size, **look)


def heading(box: Box, words: str) -> Text:
    return text(box._replace(h=HEADING - 4), words, range(12, 15), color=ACCENT, bold=True)


def badge(cluster: int, colors: Colors, x: float, y: float, diameter: float) -> Patch:
    place = Box(x - diameter / 2, y - diameter / 2, diameter, diameter)
    return Patch(place, color(cluster, colors), str(cluster + 1))


def _full(most: float, labels: list[str], size: float, room: float) -> float:
    """The value at the right edge that leaves room for a label after the longest bar."""
    return (most or 1) / max(0.25, 1 - (max(map(width, labels)) * size + 18) / room)


def _share_for_names(chart_width: float, row_height: float) -> float:
    """Low rows have no room for a second line, so their names need more of the width."""
    if chart_width <= WIDE:
        return 0.66
    return next(share for height, share in ((70, 0.34), (44, 0.42), (0, 0.52)) if row_height > height)


def bars(block: BarList, box: Box, colors: Colors) -> Iterator[Mark]:
    body, count = box.inset(top=HEADING), len(block.series)
    each = min(body.h / len(block.lines), 100)
    names = [clean(line.text) for line in block.lines]
    names_width = min(max(map(width, names)) * 18 + 52, box.w * _share_for_names(box.w, each))
    size, fitted = fit(names, names_width - 48, each, range(12, 19))
    for at, (line, name) in enumerate(zip(block.lines, fitted, strict=True)):
        row = Box(box.x + 36, body.y + at * each, names_width - 48, each)
        yield Text(row, name, size, bold=line.cluster is None, anchor="middle")
        if line.cluster is not None:
            yield badge(line.cluster, colors, box.x + 14, row.y + each / 2, min(28, each - 5))
    room, size = (box.w - names_width) / count, 16 if each > 34 else 14
    full = _full(block.most, [label for series in block.series for label in series.labels], size, room)
    categories = tuple(n if at is None else f"{at + 1} · {n}" for n, (_, at) in zip(names, block.lines, strict=True))
    fills = tuple(GREY if line.cluster is None else color(line.cluster, colors) for line in block.lines)
    for at, (name, values, labels) in enumerate(block.series):
        place = Box(box.x + names_width + at * room, body.y, room, each * len(names))
        yield heading(place._replace(y=box.y).inset(right=8), name)
        yield BarChart(place, clean(name), categories, values, labels, fills, full, min(0.7, 46 / each), size)


def contrasts(block: Contrasts, box: Box, colors: Colors) -> Iterator[Mark]:
    yield heading(box, block.heading)
    each = min((box.h - HEADING + 8) / len(block.series), 116)
    size, names = fit([series.name for series in block.series], box.w, 30, range(12, 18))
    every_label = [clean(label) for series in block.series for label in series.labels]  # so that scales stay equal
    for at, (name, series) in enumerate(zip(names, block.series, strict=True)):
        tall = lines(name, size, box.w) * size * LEADING
        label = Box(box.x, box.y + HEADING + at * each + 2, box.w, tall)
        place = Box(box.x, label.y + tall + 2, box.w, min(each - 40, 60))
        yield Text(label, name, size)
        labels = tuple(map(clean, series.labels))
        if series.values:
            full, fills = _full(series.most, every_label, 14, box.w), (color(block.cluster, colors), GREY)
            categories = f"Segment {block.cluster + 1}", "Overall"
            yield BarChart(place, clean(series.name), categories, series.values, labels, fills, full, 0.76, 14)
        else:
            yield text(place._replace(h=26), labels[0], range(14, 21), bold=True)
            yield text(place._replace(y=place.y + 26, h=18), labels[1], range(12, 15), color=SOFT)


def tabulation(block: Tabulation, box: Box, colors: Colors) -> Iterator[Mark]:
    others, indent = len(block.header) - 1, 30 if any(line.cluster is not None for line in block.lines) else 0
    if block.numeric:
        longest = max(width(line.text) for line in block.lines) * (12 if len(block.lines) > _MANY_LINES else 9) + 50
        first = min(max(longest, box.w * 0.3), box.w - 92 * others)
        widths = (first, *[(box.w - first) / others] * others)
    else:
        widths = (0.42 * box.w, 0.58 * box.w)
    rooms = [room - 2 * PADDING for room in widths]
    size, header = fit(
        list(block.header[1:]), min(rooms[1:]), 44 if len(block.lines) > _MANY_LINES else 54, range(11, 15), True
    )
    top = max(lines(words, size, min(rooms[1:]), True) for words in header) * size * LEADING + 8
    each = min((box.h - top) / len(block.lines), 72 if block.numeric else 38)
    side: Any = "center" if block.numeric else "left"
    rows = [[TableCell(block.header[0], size, SOFT, bold=True)]]
    rows[0] += [TableCell(words, size, SOFT, bold=True, align=side) for words in header]
    sizes = range(11, 19 if block.numeric else 15)
    size, names = fit([line.text for line in block.lines], rooms[0] - indent, each - 1, sizes, not block.numeric)
    plain = [line.cluster is None for line in block.lines]
    rows += [[TableCell(name, size, bold=bold, indent=indent)] for name, bold in zip(names, plain, strict=True)]
    columns = [[cells[at].text for cells in block.cells] for at in range(others)]
    size = min(size + 3, *(fit(one, room, each - 1, sizes)[0] for one, room in zip(columns, rooms[1:], strict=True)))
    for row, cells, bold in zip(rows[1:], block.cells, plain, strict=True):
        for cell, room in zip(cells, rooms[1:], strict=True):
            (words,) = fit([cell.text], room, each - 1, range(size, size + 1))[1]
            row.append(TableCell(words, size, fill=_shade(cell), bold=bold and block.numeric, align=side))
    heights = (top, *[each] * len(block.lines))
    yield TableMark(box._replace(h=sum(heights)), widths, heights, tuple(map(tuple, rows)))
    for at, line in enumerate(block.lines):
        if line.cluster is not None:
            yield badge(line.cluster, colors, box.x + 16, box.y + top + (at + 0.5) * each, min(26, each - 4))


def _shade(cell: Cell) -> str:
    if abs(cell.effect_size) < _LEAST_SHADED:
        return WHITE
    return tint(ABOVE if cell.effect_size > 0 else BELOW, 0.85 * min(1, abs(cell.effect_size)))


def dot_map(block: Map, box: Box, colors: Colors) -> Iterator[Mark]:
    plot = box.inset(top=20, bottom=20)
    yield Patch(plot, PANEL)
    yield DotChart(plot, _series(block.dots, colors), "A map of the segments, each in its colour")
    if block.upwards:
        yield text(box._replace(h=17), f"↑ Towards {block.upwards}", range(11, 14), color=SOFT)
    if block.across:
        below = box._replace(y=plot.y + plot.h + 4, h=17)
        yield text(below, f"→ Towards {block.across}", range(11, 14), color=SOFT, align="right")
    placed: list[tuple[float, float]] = []
    for cluster, (x, y) in block.middles.items():
        placed.append(spot := _free_spot(plot.x + x * plot.w, plot.y + (1 - y) * plot.h, plot, placed))
        yield badge(cluster, colors, *spot, _BADGE + 4)._replace(ringed=True)


def positions(block: Positions, box: Box, colors: Colors) -> Iterator[Mark]:
    plot = box.inset(left=76, top=HEADING, bottom=40)
    inner = plot.inset(top=22, right=30, bottom=22)
    values = [point.value for point in block.points]
    low, high = min(*values, block.overall), max(*values, block.overall)
    widest = max(point.share for point in block.points)

    def across(share: float) -> float:
        return inner.x + inner.w * share / widest

    def upwards(value: float) -> float:
        return inner.y + inner.h * ((high - value) / (high - low) if high > low else 0.5)

    yield heading(box, block.upwards)
    yield Patch(plot, PANEL)
    level, small = upwards(block.overall), range(10, 14)
    yield Patch(Box(plot.x, level - 0.75, plot.w, 1.5), GREY)
    yield text(Box(plot.x + 6, level - 18, 80, 16), "Overall", small, color=SOFT)
    for value in (block.overall, *(end for end in (low, high) if abs(upwards(end) - level) > 16)):
        yield text(Box(box.x, upwards(value) - 8, 70, 16), block.text(value), small, color=SOFT, align="right")
    below = plot.y + plot.h + 3
    for share in (0, widest / 2, widest):
        yield text(Box(across(share) - 28, below, 56, 16), percent(share), small, color=SOFT, align="center")
    yield text(Box(plot.x, below + 19, plot.w, 17), block.across, small, color=SOFT, align="center")
    placed: list[tuple[float, float]] = []
    for cluster, share, value in block.points:
        placed.append(spot := _free_spot(across(share), upwards(value), plot, placed))
        yield badge(cluster, colors, *spot, _BADGE + 4)._replace(ringed=True)


def curves(block: Curves, box: Box, colors: Colors) -> Iterator[Mark]:
    plot = box.inset(top=HEADING if block.heading else 0, bottom=22)
    if block.heading:
        yield heading(box, block.heading)
    yield Patch(plot, PANEL)
    description = f"Typical curves, from {clean(block.first)} to {clean(block.last)}"
    yield DotChart(plot, _series(block.lines, colors), description, joined=True)
    below = Box(box.x, plot.y + plot.h + 4, box.w / 2, 17)
    yield text(below, block.first, range(11, 14), color=SOFT)
    yield text(below._replace(x=box.x + below.w), block.last, range(11, 14), color=SOFT, align="right")


def swatch(block: Swatch, box: Box, colors: Colors) -> Iterator[Mark]:
    yield heading(box, block.heading)
    yield Patch(box.inset(top=HEADING), RULE)  # an edge, for a colour close to white
    yield Patch(box.inset(1, HEADING + 1, 1, 1), block.color)


def _series(every: tuple[Dots, ...], colors: Colors) -> tuple[DotSeries, ...]:
    """Longest first, or LibreOffice loses those before it."""
    return tuple(
        DotSeries(f"Segment {at + 1}" if at >= 0 else "No segment", color(at, colors), round(10 * size), points)
        for at, size, points in sorted(every, key=lambda dots: -len(dots.at))
    )


def _free_spot(x: float, y: float, plot: Box, taken: list[tuple[float, float]]) -> tuple[float, float]:
    """The first place on a spiral around a point at which a badge covers no other."""
    from scipy.spatial import KDTree

    steps = np.arange(400)
    spots = (x, y) + 5 * np.sqrt(steps)[:, None] * np.c_[np.cos(_GOLDEN_ANGLE * steps), np.sin(_GOLDEN_ANGLE * steps)]
    within = spots - (plot.x, plot.y)
    free = ((within >= 14) & (within <= (plot.w - 14, plot.h - 14))).all(axis=1)
    if taken:
        free &= KDTree(taken).query(spots)[0] >= _BADGE + 4
    return tuple(spots[free.argmax()].tolist())  # with none free, the first: the point itself
