"""Figures about the quality of a fit, and of its start."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from kmapp.engine.silhouette import Silhouette
from kmapp.engine.trace import Step
from kmapp.figures.labels import named_axis, short
from kmapp.figures.style import ACCENT, MUTED, PALETTE, Colors, color, figure
from kmapp.segments import weighting

_BARS, _FEWEST_BARS = 1200, 20  # more could not be told apart


def silhouette_plot(
    measured: Silhouette, labels: np.ndarray, titles: Sequence[str], weights: np.ndarray | None, colors: Colors = ()
) -> go.Figure:
    """A blade per segment, as thick as the segment is large, with a line per row from best placed to worst."""
    sizes, own_labels = np.bincount(labels + 1, weights)[1:], labels[measured.rows]
    traces, middles, top = [], [], 0.0
    for cluster in np.unique(own_labels).tolist():
        own, height = own_labels == cluster, sizes[cluster] / sizes.sum()
        bars = max(_FEWEST_BARS, int(_BARS * height))
        own_weights = None if weights is None else weights[measured.rows[own]]
        drawn = weighting.quantiles(measured.values[own], own_weights, np.linspace(1, 0, bars).tolist())
        edges = top + np.linspace(0, height, len(drawn) + 1)
        told = f"{short(titles[cluster])}<br>Mean {measured.cluster_means[cluster]:.2f}"
        outline = {"x": [0, *np.repeat(drawn, 2), 0], "y": np.repeat(edges, 2), "fill": "toself", "mode": "none"}
        traces.append(
            go.Scatter(**outline, fillcolor=color(cluster, colors), text=told, hoverinfo="text", hoveron="fills")
        )
        middles.append(
            (top + height / 2, f"{short(titles[cluster], 44)}  <b>{measured.cluster_means[cluster]:.2f}</b>")
        )
        top += height + 0.03
    places, texts = zip(*middles, strict=True)
    drawn = figure(
        *traces,
        height=max(460, 32 * len(traces)),
        showlegend=False,
        xaxis={"title": "Silhouette of each row", "showgrid": True},
        yaxis={"tickvals": places, "ticktext": texts, "autorange": "reversed", "showgrid": False, "zeroline": False},
    )
    mean = {"annotation_text": f"Mean {measured.mean:.2f}", "annotation_position": "top"}
    return drawn.add_vline(measured.mean, line={"color": MUTED, "dash": "dash"}, **mean)


def convergence_plot(steps: Sequence[Step], figure_of: str, title: str) -> go.Figure:
    """`figure_of` is "inertia", "moved" or "shift". Refinement's steps are marked."""
    skipped = {"inertia": ("move",), "moved": ("move", "batch"), "shift": ("assign",)}[figure_of]
    if figure_of == "moved":  # in the first step every row arrives, and none moves
        steps = steps[1:]
    kept, first = [step for step in steps if step.kind not in skipped], 0 if figure_of == "inertia" else 1
    refining = [step.kind in ("swap", "transfer") for step in kept]
    line = go.Scatter(
        x=list(range(first, first + len(kept))),
        y=[getattr(step, figure_of) for step in kept],
        mode="lines+markers",
        line_color=ACCENT,
        marker={
            "color": [PALETTE[1] if marked else ACCENT for marked in refining],
            "symbol": ["diamond" if marked else "circle" for marked in refining],
            "size": [11 if marked else 6 for marked in refining],
        },
        text=[step.kind for step in kept],
        hovertemplate="%{text}: %{y:,.5~r}<extra></extra>",
    )
    rangemode = "normal" if figure_of == "inertia" else "tozero"
    along = {"title": "Iteration", "dtick": 1 if len(kept) < 8 else None}
    return figure(line, title=title, height=320, xaxis=along, yaxis={"rangemode": rangemode})


def race_plot(excesses: dict[str, np.ndarray], highlighted: str) -> go.Figure:
    """A dot per run: how far above the best inertia it ended."""
    traces = [
        go.Box(
            x=excess,
            y0=row,
            orientation="h",
            boxpoints="all",
            pointpos=0,
            jitter=0.7,
            hoveron="points",
            fillcolor="rgba(0,0,0,0)",
            line={"width": 0},
            marker={"color": PALETTE[2] if name == highlighted else ACCENT, "size": 12, "opacity": 0.65},
            hovertemplate="%{x:.2%} above the best<extra></extra>",
        )
        for row, (name, excess) in enumerate(excesses.items())
    ]
    widest = max(0.01, *(excess.max() for excess in excesses.values()))
    return figure(
        *traces,
        height=110 + 42 * len(traces),
        showlegend=False,
        xaxis={
            "title": "Final inertia above the best found (further left is better)",
            "tickformat": ".1~%",
            "tickfont": {"size": 15},
            "range": [-0.03 * widest, 1.05 * widest],
            "showgrid": True,
        },
        yaxis=named_axis(list(excesses), autorange="reversed", tickfont={"size": 16}),
    )
