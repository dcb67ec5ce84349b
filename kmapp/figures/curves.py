"""Figures for choosing k."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.figures.style import ACCENT, MUTED, Colors, color, figure

_SPACE, _THINNEST_BAND = 0.015, 0.002  # as shares of all rows


def curve(
    values: pd.Series, title: str, chosen: int, marked: int | None, mark: str, errors: pd.Series | None = None
) -> go.Figure:
    """A score against k. The whole height above each k can be clicked, and gives that k as its x."""
    values = values.dropna()
    ks, spread = values.index.tolist(), None
    if errors is not None and errors.any():
        spread = {"array": errors.loc[ks].tolist(), "thickness": 1, "width": 3}
    still = {"selected": {"marker": {"opacity": 1}}, "unselected": {"marker": {"opacity": 1}}}
    line = go.Scatter(
        x=ks,
        y=values.tolist(),
        mode="lines+markers",
        line={"color": ACCENT, "width": 2.5},
        marker={"size": [14 if k == chosen else 8 for k in ks]},
        error_y=spread,
        hoverinfo="skip",
        **still,
    )
    targets = go.Bar(
        x=ks,
        y=[1] * len(ks),
        yaxis="y2",
        width=0.9,
        marker_color=["rgba(47,118,196,0.14)" if k == chosen else "rgba(0,0,0,0)" for k in ks],
        marker_line_width=0,
        customdata=values.tolist(),
        hovertemplate="k = %{x}: %{customdata:,.4~r}<br>Click to use it<extra></extra>",
        **still,
    )
    drawn = figure(
        line,
        targets,
        title=title,
        height=340,
        showlegend=False,
        xaxis={"title": "Number of segments, k", "dtick": 1 + len(ks) // 21, "fixedrange": True},
        yaxis={"fixedrange": True},
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
    )
    if marked is not None and marked in ks:
        low = values[marked] - values.min() < 0.75 * (values.max() - values.min())
        arrow = {
            "arrowcolor": MUTED,
            "arrowwidth": 1.5,
            "standoff": 9,
            "ax": 30 if low else 0,
            "ay": -38 if low else 48,
        }
        drawn.add_annotation(x=marked, y=values[marked], text=f"<b>{mark}</b>", **arrow)
    return drawn


class _Stack(NamedTuple):
    """The segments of one k."""

    k: int
    tops: np.ndarray
    shares: np.ndarray
    hues: list[int]


def split_flow(splits: dict[int, np.ndarray], chosen: int, colors: Colors = ()) -> go.Figure:
    """A stack of segments per k, and bands for the rows that they share. A segment keeps its parent's colour.

    `splits` has, for each k after the first, the weight that goes from each segment of the k before to each of its own.
    """
    flows = {k: weights / weights.sum() for k, weights in splits.items()}
    stacks = _stacks(flows)
    in_use = next((stack for stack in stacks if stack.k == chosen), None)
    own = [in_use.hues[at] for at in np.argsort(-in_use.shares, kind="stable")] if in_use else []
    order = list(dict.fromkeys([*own, *range(2 * stacks[-1].k)]))  # those in use get the segments' own colours
    fills = {stack.k: [color(order.index(hue), colors) for hue in stack.hues] for stack in stacks}
    traces = []
    for left, right in pairwise(stacks):
        traces += _bands(right.k, flows[right.k], left.tops, right.tops, fills[left.k])
    for k, tops, shares, _ in stacks:
        hover = {"customdata": shares, "hovertemplate": f"k = {k}: %{{customdata:.1%}}<extra></extra>"}
        traces.append(go.Bar(x=[k] * len(shares), y=shares, base=tops, width=0.16, marker_color=fills[k], **hover))
    ks = [stack.k for stack in stacks]
    ticks = [f"<b>{k} (in use)</b>" if k == chosen else str(k) for k in ks]
    return figure(
        *traces,
        height=340,
        showlegend=False,
        barmode="overlay",
        xaxis={"title": "Number of segments, k", "tickvals": ks, "ticktext": ticks, "fixedrange": True},
        yaxis={"visible": False, "autorange": "reversed", "fixedrange": True},
    )


def _stacks(flows: dict[int, np.ndarray]) -> list[_Stack]:
    """Each segment sits level with where its rows come from, and the largest heir of a segment takes its hue."""
    first_k, first = next(iter(flows.items()))
    shares = first.sum(axis=1)
    stacks = [_Stack(first_k - 1, _tops(shares, np.arange(len(shares))), shares, list(range(len(shares))))]
    for k, flow in flows.items():
        before, shares = stacks[-1], flow.sum(axis=0)
        places = (before.tops + before.shares / 2) @ flow / np.where(shares > 0, shares, 1)
        heirs = {int(row.argmax()): hue for row, hue in zip(flow, before.hues, strict=True)}
        spare = (hue for hue in range(2 * k) if hue not in heirs.values())
        hues = [heirs[at] if at in heirs else next(spare) for at in range(len(shares))]
        stacks.append(_Stack(k, _tops(shares, places), shares, hues))
    return stacks


def _tops(shares: np.ndarray, places: np.ndarray) -> np.ndarray:
    order, tops = np.argsort(places), np.empty(len(shares))
    heights = shares[order] + _SPACE
    tops[order] = np.cumsum(heights) - heights - _SPACE * len(shares) / 2
    return tops


def _bands(k: int, shares: np.ndarray, left: np.ndarray, right: np.ndarray, fills: list[str]) -> list[Any]:
    along = np.linspace(0, 1, 16)
    x, ease = k - 0.92 + 0.84 * along, along**2 * (3 - 2 * along)
    arriving, traces = right.copy(), []
    for source in np.argsort(left):
        leaving, xs, ys = left[source], [], []
        for target in np.argsort(right):
            if (share := shares[source, target]) >= _THINNEST_BAND:
                top = leaving + (arriving[target] - leaving) * ease
                xs += [*x, *x[::-1], None]
                ys += [*top, *(top + share)[::-1], None]
            leaving, arriving[target] = leaving + share, arriving[target] + share
        fill = {"fill": "toself", "fillcolor": fills[source], "opacity": 0.35}
        traces.append(go.Scatter(x=xs, y=ys, mode="none", hoverinfo="skip", **fill))
    return traces


def accuracy_curve(accuracy: pd.Series, chosen: int) -> go.Figure:
    """Of a typing tool, against the number of its questions."""
    line = go.Scatter(
        x=accuracy.index.tolist(),
        y=accuracy.tolist(),
        mode="lines+markers",
        line={"color": ACCENT, "width": 2.5},
        marker={"size": [15 if questions == chosen else 7 for questions in accuracy.index], "opacity": 1},
        hovertemplate="%{x}: %{y:.0%}<extra></extra>",
    )
    return figure(
        line,
        title="Typed rightly, by number of questions",
        height=320,
        xaxis={"title": "Questions", "dtick": 1, "fixedrange": True},
        yaxis={"tickformat": ".0%", "range": [0, 1.04], "fixedrange": True},
    )
