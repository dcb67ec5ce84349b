"""Movement between periods: a flow chart, and each segment's size over time."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from kmapp.figures.style import Colors, color, colors_at, figure, safe, symbol
from kmapp.model.moves import Moves
from kmapp.model.saved import SavedModel
from kmapp.phrases import number

OPACITY = 0.4  # of a band, so that those behind it show
_GAPS = 0.16  # of the height, between all the nodes of a side
_STEPS = 24  # along a band's edge
_NODE = 0.03  # its width, where the bands span 1
_LINE = 20  # pixels, for a node's label

Outline = tuple[tuple[float, float], ...]


class Node(NamedTuple):
    at: int  # its row or column of the table
    top: float  # from 0 to 1, downwards
    height: float


class Flow(NamedTuple):
    source: int
    target: int
    outline: Outline  # from 0 to 1, rightwards and downwards


def colors_of(moves: Moves) -> Colors:
    return model_colors(moves.model)


def model_colors(model: SavedModel) -> Colors:
    """Segments that were merged or split keep the colours that the other pages give them."""
    shaped = model.geometry.shaped
    return colors_at(shaped.hues) if shaped else ()


def flow_layout(amounts: np.ndarray, least: float) -> tuple[list[Node], list[Node], list[Flow]]:
    """The nodes on the left, those on the right, and the bands. Each node has `least` of the height for its label."""
    amounts = amounts.clip(0) / (amounts.clip(0).sum() or 1)
    sides = [amounts.sum(axis=1), amounts.sum(axis=0)]
    gap = _GAPS / max(amounts.shape)

    def rooms(shares: np.ndarray, scale: float) -> np.ndarray:
        return np.where(shares > 0, np.maximum(shares * scale + gap, least), 0)

    fitting = (scale for scale in np.linspace(1, 0, 101) if all(rooms(side, scale).sum() <= 1 for side in sides))
    scale = next(fitting, 0.0)
    tops = []
    for shares in sides:
        room = rooms(shares, scale)
        tops.append((1 - room.sum()) / 2 + room.cumsum() - room / 2 - shares * scale / 2)
    left, right = (
        [Node(at, top[at], share * scale) for at, share in enumerate(shares) if share > 0]
        for shares, top in zip(sides, tops, strict=True)
    )
    heights = amounts * scale
    starts = tops[0][:, None] + heights.cumsum(axis=1) - heights
    ends = tops[1] + heights.cumsum(axis=0) - heights
    flows = [
        Flow(source, target, _outline(starts[source, target], ends[source, target], heights[source, target]))
        for source, target in np.argwhere(amounts > 0).tolist()
    ]
    return left, right, flows


def _outline(start: float, end: float, height: float) -> Outline:
    across = np.linspace(0, 1, _STEPS + 1)
    upper = start + (end - start) * across**2 * (3 - 2 * across)
    x, y = np.r_[across, across[::-1]], np.r_[upper, upper[::-1] + height]
    return tuple(zip(x.tolist(), y.tolist(), strict=True))


def moves_figure(moves: Moves, of: str = "rows") -> go.Figure:
    """A flow chart of who stayed, moved, arrived and left, as a Plotly figure.

    Parameters
    ----------
    moves : Moves
        From `Model.moves`.
    of : {"rows", "value_before", "value_after", "sizes"}
        What a band's width shows. Rows are weighted if they have weights. "sizes" draws each segment over all periods.

    Examples
    --------
    >>> import kmapp
    >>> lines = kmapp.load_sample("transactions")
    >>> moves = kmapp.analyze(lines, kind="transactions", k=3).model.moves(lines)
    >>> type(kmapp.moves_figure(moves)).__name__
    'Figure'
    """
    if of == "sizes":
        return sizes_figure(moves)
    table, unit = moves.amounts(of), "" if of == "rows" else moves.unit
    height = max(350, 2 * _LINE * max(table.shape))
    left, right, flows = flow_layout(table.to_numpy(), _LINE / height)
    k = len(moves.model.segments)

    def hue(at: int) -> str:
        return color(at if at < k else -1, colors_of(moves))

    def shape(outline: Outline, fill: str, told: str, opacity: float = 1) -> go.Scatter:
        x, y = zip(*outline, strict=True)
        look = {"mode": "none", "fill": "toself", "fillcolor": fill, "opacity": opacity}
        return go.Scatter(x=x, y=y, text=told, hoveron="fills", hoverinfo="text", **look)

    traces, axes = [], {}
    for source, target, outline in flows:
        amount = number(table.to_numpy()[source, target], unit)
        told = safe(f"{table.index[source]} → {table.columns[target]}: {amount}")
        traces.append(shape(outline, hue(source), told, OPACITY))
    for axis, x, nodes, totals in (("yaxis", -_NODE, left, table.sum(axis=1)), ("yaxis2", 1, right, table.sum())):
        labels = [safe(f"{totals.index[node.at]} · {number(totals.iloc[node.at], unit)}") for node in nodes]
        for (at, top, tall), label in zip(nodes, labels, strict=True):
            corners = (x, top), (x + _NODE, top), (x + _NODE, top + tall), (x, top + tall)
            traces.append(shape(corners, hue(at), label).update(yaxis=axis.replace("axis", "")))
        ticks = {"tickvals": [node.top + node.height / 2 for node in nodes], "ticktext": labels, "tickfont_size": 13}
        axes[axis] = {"range": [1, 0], "showgrid": False, "zeroline": False, "fixedrange": True, **ticks}
    axes["yaxis2"] |= {"overlaying": "y", "side": "right", "automargin": True}
    ends = {"tickvals": [0, 1], "ticktext": [f"<b>{safe(name)}</b>" for name in moves.between], "side": "top"}
    across = {"range": [-_NODE, 1 + _NODE], "showgrid": False, "zeroline": False, "fixedrange": True, **ends}
    return figure(*traces, height=height, showlegend=False, xaxis=across, **axes)


def sizes_figure(moves: Moves) -> go.Figure:
    """Each segment's rows in every period, or its share if rows are weighted."""
    sizes = moves.shares if moves.weight_column else moves.sizes
    periods = list(map(safe, moves.periods))
    lines = [
        go.Scatter(x=periods, y=row, name=safe(name), line_color=color(at, colors_of(moves)), marker_symbol=symbol(at))
        for at, (name, row) in enumerate(sizes.iterrows())
    ]
    upwards = {"title": "Weighted share", "tickformat": ".0%"} if moves.weight_column else {"title": "Rows"}
    return figure(*lines, height=340, xaxis_type="category", yaxis={"rangemode": "tozero", **upwards})
