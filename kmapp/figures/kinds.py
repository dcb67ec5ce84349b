"""Figures for other kinds of data: places, typical curves, top terms and a palette."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmapp.figures.labels import dot, named_axis, short
from kmapp.figures.maps import segment_map
from kmapp.figures.style import MUTED, Colors, color, figure, safe
from kmapp.phrases import percent
from kmapp.prepare.kinds.geometry import unwrapped
from kmapp.segments.naming.colours import Palette
from kmapp.segments.naming.places import Places
from kmapp.segments.naming.topics import MOST_TERMS, Topics

MOST_PANELS = 24
_MOST_RINGS = 100
_LUMA, _LIGHT = [0.3, 0.59, 0.11], 135  # on a colour this light, dark text reads better


def place_map(
    places: Places,
    degrees: np.ndarray,
    labels: np.ndarray,
    titles: Sequence[str],
    row_names: Sequence[str],
    height: int,
    legend: bool,
    colors: Colors = (),
) -> go.Figure:
    """Plain axes, true to scale at the middle latitude, and cut where there are no rows rather than at 180°."""
    north, east = degrees[0], unwrapped(degrees[1], places.meridian)
    middles = [unwrapped(places.centers[1], places.meridian), places.centers[0]]
    drawn = segment_map([east, north], places.columns[::-1], labels, titles, row_names, middles, height, legend, colors)
    for trace in drawn.data:  # the true longitude, in place of the unwrapped one
        trace.hovertext = [f"{value:.4f}" for value in unwrapped(np.asarray(trace.x), 0)]
        trace.hovertemplate = trace.hovertemplate.replace("%{x}", "%{hovertext}").replace("%{y}", "%{y:.4f}")
    for cluster in np.flatnonzero(np.isfinite(places.radii[1]))[:_MOST_RINGS].tolist():
        up, across = places.ring(cluster)
        across = unwrapped(across, middles[0][cluster])
        across[1:][np.abs(np.diff(across)) > 180] = np.nan  # a ring around a pole leaves by the side
        line = {"color": MUTED, "width": 1.5}
        drawn.add_scatter(x=across, y=up, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    stretch = 1 / max(np.cos(np.radians((north.min() + north.max()) / 2)), 0.2)
    drawn.update_xaxes(showgrid=True, **_ticks(east, max(np.ptp(east), 1.5 * stretch * np.ptp(north)), "EW"))
    return drawn.update_yaxes(
        scaleanchor="x", scaleratio=stretch, **_ticks(north, max(np.ptp(north), np.ptp(east) / 2 / stretch), "NS")
    )


def _ticks(degrees: np.ndarray, span: float, signs: str) -> dict[str, Any]:
    steps = [*(digit * 10.0**power for power in range(-5, 1) for digit in (1, 2, 5)), 10, 20, 30, 60]
    step = next((step for step in steps if span / step <= 8), 60)
    values = step * (np.round((degrees.min() + degrees.max()) / 2 / step) + np.arange(-20, 21))
    values = values[np.abs(values) <= 90] if signs == "NS" else values
    true = unwrapped(values, 0).round(6)
    return {"tickvals": values, "ticktext": [_tick_text(value, *signs) for value in true]}


def _tick_text(degrees: float, positive: str, negative: str) -> str:
    if degrees % 180 == 0:
        return f"{abs(degrees):.9g}°"
    return f"{abs(degrees):.9g}°{positive if degrees > 0 else negative}"


def _panels(
    titles: Sequence[str], across: int, each: int, colors: Colors, **spacing: Any
) -> tuple[go.Figure, list[dict[str, int]]]:
    """A panel per segment, `each` pixels high, and where each one is."""
    titles = titles[:MOST_PANELS]
    down = math.ceil(len(titles) / across)
    across = math.ceil(len(titles) / down)
    heads = [f"{dot(at, colors)} {short(title, 32)}" for at, title in enumerate(titles)]
    drawn = figure(height=each * down + 30, showlegend=False, margin_t=34)
    drawn.set_subplots(down, across, subplot_titles=heads, vertical_spacing=62 / (each * down), **spacing)
    drawn.update_annotations(font_size=13)
    return drawn, [{"row": at // across + 1, "col": at % across + 1} for at in range(len(titles))]


def typical_curves(
    centers: np.ndarray,
    examples: Sequence[np.ndarray],
    steps: Sequence[str],
    titles: Sequence[str],
    across: int,
    colors: Colors = (),
) -> go.Figure:
    """Each segment's centre over some of its series, which are rows x steps."""
    drawn, panels = _panels(titles, across, 210, colors, shared_yaxes="all", horizontal_spacing=0.03)
    names = [safe(step) for step in steps]
    for cluster, panel in enumerate(panels):
        parted = np.pad(examples[cluster], ((0, 0), (0, 1)), constant_values=np.nan)
        x, faint = np.tile(np.arange(len(steps) + 1), len(parted)), {"color": color(cluster, colors), "width": 1}
        drawn.add_scatter(
            x=x, y=parted.ravel().round(3), mode="lines", line=faint, opacity=0.25, hoverinfo="skip", **panel
        )
        hover = {"text": names, "hovertemplate": "%{text}: %{y:.2f}<extra></extra>"}
        drawn.add_scatter(y=centers[cluster], mode="lines", line=faint | {"width": 3.5}, **hover, **panel)
    ticks = np.unique(np.array([0.12, 0.5, 0.88]) * len(steps) // 1).astype(int).tolist()
    drawn.update_xaxes(
        tickvals=ticks,
        ticktext=[short(steps[at], 11) for at in ticks],
        tickangle=0,
        showgrid=False,
        zeroline=False,
        range=[0, len(steps) - 1],
    )
    return drawn.update_yaxes(zeroline=False)


def term_bars(
    topics: Topics, titles: Sequence[str], across: int, most: int = MOST_TERMS, colors: Colors = ()
) -> go.Figure:
    """The share of each segment's texts that use its top terms, with a mark at the share of all texts."""
    drawn, panels = _panels(titles, across, 70 + 24 * most, colors, horizontal_spacing=0.11)
    widest = max((topics.shares[at, top].max() for at, top in enumerate(topics.top) if top), default=1)
    for cluster, panel in enumerate(panels):
        top = topics.top[cluster][:most]
        own, lines = topics.shares[cluster, top], list(range(len(top)))
        texts = {"text": [percent(share) for share in own], "textposition": "outside", "cliponaxis": False}
        drawn.add_bar(
            x=own, y=lines, orientation="h", marker_color=color(cluster, colors), hoverinfo="skip", **texts, **panel
        )
        mark = {"symbol": "diamond", "size": 7, "color": "white", "line": {"color": MUTED, "width": 1}}
        hover = "%{x:.0%} of all texts<extra></extra>"
        drawn.add_scatter(x=topics.shares[-1, top], y=lines, mode="markers", marker=mark, hovertemplate=hover, **panel)
        words = [short(topics.terms[at], 14) for at in top]
        drawn.update_yaxes(named_axis(words, range=[most - 0.5, -0.5], fixedrange=True), **panel)
    return drawn.update_xaxes(visible=False, range=[0, 1.25 * widest], fixedrange=True)


def palette_strip(palette: Palette, shares: np.ndarray, titles: Sequence[str]) -> go.Figure:
    """Each segment's colour, as wide as its share of the pixels."""
    codes = [palette.code(cluster) for cluster in range(len(titles))]
    bars = go.Bar(
        x=shares,
        y=np.zeros(len(shares)),
        base=np.cumsum(shares) - shares,
        orientation="h",
        marker={"color": codes, "line": {"color": MUTED, "width": 1}},
        text=[f"<b>{at}</b><br>{code}" for at, code in enumerate(codes, 1)],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"color": ["#111" if colour @ _LUMA > _LIGHT else "#FFF" for colour in palette.colours]},
        hovertext=[
            f"{safe(title)}<br>{code}, {percent(share)}"
            for title, code, share in zip(titles, codes, shares, strict=True)
        ],
        hoverinfo="text",
    )
    hidden, margin = {"visible": False, "fixedrange": True}, dict.fromkeys("lrtb", 1)
    return figure(
        bars, height=64, bargap=0, barmode="overlay", margin=margin, xaxis=hidden | {"range": [0, 1]}, yaxis=hidden
    )
