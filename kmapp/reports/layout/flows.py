"""A flow chart, laid out in a box."""

from collections.abc import Iterator

import numpy as np

from kmapp.figures.moves import OPACITY, flow_layout
from kmapp.figures.style import Colors, color
from kmapp.reports.layout.charts import HEADING, text
from kmapp.reports.layout.marks import ACCENT, SOFT, Band, Box, Mark, Patch, Text
from kmapp.reports.layout.typeset import fit
from kmapp.reports.report import Flows

_NAME, _TOTAL, _NODE, _SPACE = 190, 52, 14, 8  # widths, from the slide's edge inwards
_TALLEST_LABEL = 36  # two lines


def flows(block: Flows, box: Box, colors: Colors) -> Iterator[Mark]:
    margin = _NAME + _TOTAL + _SPACE + _NODE
    plot = box.inset(margin, HEADING, margin)
    tall = min(_TALLEST_LABEL, 0.7 * plot.h / max(len(block.sources), len(block.targets)))
    left, right, bands = flow_layout(np.array(block.amounts), tall / plot.h)
    fills = [[color(-1 if at is None else at, colors) for _, at in side] for side in (block.sources, block.targets)]
    for source, _, outline in bands:
        yield Band(plot, outline, fills[0][source], OPACITY)
    size, names = fit([line.text for line in (*block.sources, *block.targets)], _NAME, tall, range(10, 16))
    for nodes, is_left in ((left, True), (right, False)):
        side = 0 if is_left else 1
        align = "right" if is_left else "left"

        def place(offset: float, width: float, y: float, height: float, is_left: bool = is_left) -> Box:
            """Measured outwards from the bands."""
            return Box(plot.x - offset - width if is_left else plot.x + plot.w + offset, y, width, height)

        title = place(0, margin, box.y, HEADING - 4)
        yield text(title, block.periods[side], range(11, 15), color=ACCENT, bold=True, align=align)
        for at, top, height in nodes:
            middle = plot.y + (top + height / 2) * plot.h - tall / 2
            name = names[at if is_left else len(block.sources) + at]
            yield Patch(place(0, _NODE, plot.y + top * plot.h, max(height * plot.h, 1)), fills[side][at])
            total = place(_NODE + _SPACE / 2, _TOTAL, middle, tall)
            yield text(
                total, block.totals[side][at], range(8, int(size) + 1), color=SOFT, align="center", anchor="middle"
            )
            label = place(margin - _NAME, _NAME, middle, tall)
            yield Text(label, name, size, align="right" if is_left else "left", anchor="middle")
