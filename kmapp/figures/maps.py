"""Rows as points, coloured and shaped by segment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.figures.labels import SEGMENT_LEGEND, named_axis, short, wrapped
from kmapp.figures.style import MUTED, PALETTE, Colors, color, figure, safe, symbol
from kmapp.segments.naming.wording import item

_SVG_POINTS = 3000  # beyond this, WebGL is much faster
_GREYS = ("#5D6B80", "#B9C0CC", "#8C7B6B")  # no segment has these
_CAMERA = {"eye": {"x": 1.5, "y": 1.5, "z": 0.9}, "center": {"z": -0.2}}  # keeps the axis titles in view
_SYMBOLS_3D = ("circle", "square", "diamond")  # the crosses are too thin to see at this size


def segment_map(
    points: Sequence[Any],
    axes: Sequence[str],
    labels: np.ndarray,
    titles: Sequence[str],
    row_names: Sequence[str],
    middles: Sequence[Any],
    height: int = 480,
    legend: bool = True,
    colors: Colors = (),
) -> go.Figure:
    """`points` and `middles` hold an array per axis. A point's custom data is its position among those drawn."""
    names, size = np.array([short(name, 60) for name in row_names]), float(np.clip(60 / len(labels) ** 0.3, 4, 10))
    points = [np.array([text and short(text) for text in axis]) if axis.dtype == object else axis for axis in points]
    solid, traces = len(axes) == 3, []
    planar = go.Scatter if len(labels) <= _SVG_POINTS else go.Scattergl
    for cluster in np.unique(labels).tolist():
        own, title = np.flatnonzero(labels == cluster), "Noise" if cluster < 0 else titles[cluster]
        shape = _SYMBOLS_3D[cluster % len(_SYMBOLS_3D)] if solid else symbol(cluster)
        trace = (go.Scatter3d if solid else planar)(
            **{axis: values[own] for axis, values in zip("xyz", points, strict=False)},
            mode="markers",
            name=short(title, 48),
            marker={
                "color": color(cluster, colors),
                "symbol": shape,
                "size": size / 2 if solid else size,
                "opacity": 0.75,
            },
            text=names[own],
            customdata=own.tolist(),
            hovertemplate=f"<b>%{{text}}</b><br>{safe(title)}<br>{short(axes[0])}: %{{x}}<br>{short(axes[1])}: %{{y}}"
            "<extra></extra>",
        )
        traces.append(trace)
    badges = [
        _badge(cluster, colors, dict(zip("xyz", place, strict=False)))
        for cluster, place in enumerate(zip(*middles, strict=True))
        if not any(map(pd.isna, place))
    ]
    frame = {
        f"{axis}axis": {"title": short(title, 60), "zeroline": False} for axis, title in zip("xyz", axes, strict=False)
    }
    for axis, values in zip(frame.values(), points, strict=True):
        if values.dtype.kind == "f":
            axis["hoverformat"] = ",.4~r"
    marked = {**frame, "annotations": badges}
    layout = {"scene": {**marked, "camera": _CAMERA}} if solid else marked
    return figure(
        *traces,
        height=height,
        showlegend=legend,
        legend=SEGMENT_LEGEND | {"y": 1, "yanchor": "top"},
        modebar_orientation="v",
        **layout,
    )


def _badge(cluster: int, colors: Colors, place: dict[str, Any]) -> dict[str, Any]:
    """An annotation, because WebGL points would hide a marker."""
    look = {"bgcolor": "white", "bordercolor": color(cluster, colors), "borderwidth": 3, "borderpad": 3}
    return {**place, **look, "text": f"<b>{cluster + 1}</b>", "showarrow": False, "font": {"color": "#111", "size": 14}}


def loadings_bars(loadings: pd.DataFrame, most: int = 10) -> go.Figure:
    """What the map's axes are made of, for the columns that weigh most in them."""
    top = loadings.iloc[np.argsort(-np.square(loadings.to_numpy()).sum(axis=1), kind="stable")[:most]]
    bars = [
        go.Bar(
            x=values.to_numpy(),
            orientation="h",
            name=safe(axis),
            marker_color=hue,
            text=[safe(name) for name in top.index],
            textposition="none",
            hovertemplate="%{text}: %{x:.2f}<extra></extra>",
        )
        for (axis, values), hue in zip(top.items(), _GREYS, strict=False)
    ]
    return figure(
        *bars,
        title="What the axes are made of",
        height=min(480, 190 + 40 * len(top)),
        legend=SEGMENT_LEGEND,
        xaxis={"title": "Weight", "zeroline": True},
        yaxis=named_axis([wrapped(item(name), 22, 2) for name in top.index], autorange="reversed"),
    )


def start_map(
    points: np.ndarray, axes: Sequence[str], starts: np.ndarray, best: np.ndarray, worst: np.ndarray
) -> go.Figure:
    """Where an initializer put its centres, over all its runs."""

    def dots(places: np.ndarray, name: str, **marker: Any) -> go.Scatter:
        return go.Scatter(x=places[:, 0], y=places[:, 1], mode="markers", name=name, marker=marker, hoverinfo="name")

    edge = {"color": "white", "width": 1.5}
    return figure(
        dots(points, "Rows", color=MUTED, size=6, opacity=0.45),
        dots(
            starts,
            "Starting centres of every run",
            color=PALETTE[5],
            size=10,
            opacity=0.85,
            line={"color": PALETTE[9], "width": 1},
        ),
        dots(best, "Best run's start", color=PALETTE[2], size=22, symbol="star", line=edge),
        dots(worst, "Worst run's start", color=PALETTE[3], size=19, symbol="x", line=edge),
        height=480,
        font_size=15,
        legend=SEGMENT_LEGEND,
        xaxis={"title": axes[0], "zeroline": False},
        yaxis={"title": axes[1], "zeroline": False},
    )
