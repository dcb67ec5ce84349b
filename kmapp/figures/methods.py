"""What a method other than k-means based its result on, and small maps to compare results by."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmapp.figures.style import ACCENT, MUTED, Colors, color, figure, symbol
from kmapp.phrases import number


def small_map(points: np.ndarray, hues: np.ndarray, colors: Colors = ()) -> go.Figure:
    """SVG, since a page may hold only a few WebGL drawings."""
    size = float(np.clip(45 / len(points) ** 0.3, 4, 9))
    traces = [
        go.Scatter(
            x=points[hues == hue, 0],
            y=points[hues == hue, 1],
            mode="markers",
            marker={"color": color(hue, colors), "symbol": symbol(hue), "size": size, "opacity": 0.8},
            hoverinfo="skip",
        )
        for hue in np.unique(hues).tolist()
    ]
    hidden, margin = {"visible": False, "fixedrange": True}, dict.fromkeys("lrtb", 0)
    return figure(*traces, height=210, showlegend=False, xaxis=hidden, yaxis=hidden, margin=margin)


def dendrogram(branches: dict[str, Any], cut: float, colors: Colors = ()) -> go.Figure:
    """`branches` is `maps.tree.top_of_tree`'s."""
    lines = [
        go.Scatter(x=x, y=y, mode="lines", line={"color": color(cluster, colors), "width": 2}, hoverinfo="skip")
        for x, y, cluster in zip(branches["x"], branches["y"], branches["clusters"], strict=True)
    ]
    leaves = {"tickvals": branches["leaf_x"], "ticktext": [f"{size:,}" for size in branches["sizes"]]}
    drawn = figure(
        *lines,
        height=440,
        showlegend=False,
        xaxis={**leaves, "title": "Rows in each branch", "showgrid": False, "zeroline": False},
        yaxis={"title": "Distance at which branches join", "rangemode": "tozero"},
    )
    return drawn.add_hline(cut, line={"color": MUTED, "dash": "dash"}, annotation_text="The cut")


def k_distance_plot(radii: np.ndarray, eps: float, least: int) -> go.Figure:
    drawn_rows = np.linspace(0, len(radii) - 1, min(len(radii), 600)).astype(int)
    line = go.Scatter(
        x=(drawn_rows + 1) / len(radii), y=radii[drawn_rows], mode="lines", line={"color": ACCENT, "width": 2.5}
    )
    axes = {
        "xaxis": {"title": "Rows, densest first", "tickformat": ".0%"},
        "yaxis": {"title": f"Radius that holds {least} rows"},
    }
    mark = {"annotation_text": f"eps = {number(eps)}", "annotation_position": "top left"}
    return figure(line, height=400, **axes).add_hline(eps, line={"color": MUTED, "dash": "dash"}, **mark)
