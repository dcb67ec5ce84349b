"""Users' text fitted to a figure."""

import textwrap
from collections.abc import Sequence
from typing import Any

from kmapp.figures.style import Colors, color, safe

SEGMENT_LEGEND = {
    "orientation": "h",
    "yref": "container",
    "y": 0,
    "yanchor": "bottom",
    "x": 0,
    "itemsizing": "constant",
}


def short(text: str, width: int = 40) -> str:
    return safe(text if len(text) <= width else f"{text[: width - 1]}…")


def wrapped(text: str, width: int, lines: int = 3) -> str:
    return "<br>".join(map(safe, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))


def named_axis(texts: Sequence[str], **more: Any) -> dict[str, Any]:
    """An axis of positions 0, 1, 2... so that a label which looks like a number or a date stays a label."""
    ticks = {"tickmode": "array", "tickvals": list(range(len(texts))), "ticktext": list(texts)}
    return {**ticks, "showgrid": False, "zeroline": False, **more}


def segment_heads(titles: Sequence[str], colors: Colors) -> list[str]:
    """For the top of a grid: the segment's colour, then as much of its title as there is room for."""
    width = max(6, 110 // len(titles))
    return [f"{dot(cluster, colors)} {wrapped(title, width)}" for cluster, title in enumerate(titles)]


def dot(cluster: int, colors: Colors = ()) -> str:
    return f'<span style="color:{color(cluster, colors)}">●</span>'
