"""Figures for choosing k."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.figures.style import ACCENT, MUTED, color, figure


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


def split_flow(splits: dict[int, np.ndarray], chosen: int) -> go.Figure:
    """A column of segments per k, and bands for the rows that they share. A segment keeps its parent's colour."""
    ks, first = list(splits), next(iter(splits.values()))
    columns, total = [ks[0] - 1, *ks], first.sum()
    sizes, places, hues = first.sum(axis=1), np.arange(len(first), dtype=float), list(range(len(first)))
    tops = _stacked(sizes, places, total)
    nodes = [(columns[0], tops, sizes, hues)]
    for k, counts in splits.items():
        sizes = counts.sum(axis=0)
        places = (tops + counts.sum(axis=1) / total / 2) @ counts / np.maximum(sizes, 1)
        new_tops = _stacked(sizes, places, total)
        heirs = {int(row.argmax()): hue for row, hue in zip(counts, hues, strict=True)}
        spare = (hue for hue in range(2 * k) if hue not in heirs.values())
        tops, hues = new_tops, [heirs[at] if at in heirs else next(spare) for at in range(len(sizes))]
        nodes.append((k, tops, sizes, hues))
    in_use = next((hues for k, _, _, hues in nodes if k == chosen), [])  # these get the segments' own colours
    order = list(dict.fromkeys([*in_use, *range(2 * ks[-1])]))
    nodes = [(k, tops, sizes, [order.index(hue) for hue in hues]) for k, tops, sizes, hues in nodes]
    traces = []
    for (_, left, _, hues), (k, right, _, _) in pairwise(nodes):
        traces += _bands(k, splits[k] / total, left, right, hues)
    for k, tops, sizes, hues in nodes:
        told = f"k = {k}: %{{customdata:,}} rows<extra></extra>"
        bar = {"x": [k] * len(sizes), "y": sizes / total, "base": tops, "width": 0.16, "customdata": sizes}
        traces.append(go.Bar(**bar, marker_color=[color(hue) for hue in hues], hovertemplate=told))
    ticks = [f"<b>{k} (in use)</b>" if k == chosen else str(k) for k in columns]
    return figure(
        *traces,
        height=340,
        showlegend=False,
        barmode="overlay",
        xaxis={"title": "Number of segments, k", "tickvals": columns, "ticktext": ticks, "fixedrange": True},
        yaxis={"visible": False, "autorange": "reversed", "fixedrange": True},
    )


def _stacked(sizes: np.ndarray, places: np.ndarray, total: float) -> np.ndarray:
    order, tops, gap = np.argsort(places), np.empty(len(sizes)), 0.015
    heights = sizes[order] / total + gap
    tops[order] = np.cumsum(heights) - heights - gap * len(sizes) / 2
    return tops


def _bands(k: int, shares: np.ndarray, left: np.ndarray, right: np.ndarray, hues: list[int]) -> list[Any]:
    along = np.linspace(0, 1, 16)
    x, ease = k - 0.92 + 0.84 * along, along**2 * (3 - 2 * along)
    arriving, traces = right.copy(), []
    for source in np.argsort(left):
        leaving, xs, ys = left[source], [], []
        for target in np.argsort(right):
            if (share := shares[source, target]) >= 0.002:
                top = leaving + (arriving[target] - leaving) * ease
                xs += [*x, *x[::-1], None]
                ys += [*top, *(top + share)[::-1], None]
            leaving, arriving[target] = leaving + share, arriving[target] + share
        fill = {"fill": "toself", "fillcolor": color(hues[source]), "opacity": 0.35}
        traces.append(go.Scatter(x=xs, y=ys, mode="none", hoverinfo="skip", **fill))
    return traces
