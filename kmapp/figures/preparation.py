"""Columns before and after preparation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kmapp.figures.labels import named_axis, short
from kmapp.figures.style import ACCENT, MUTED, figure
from kmapp.phrases import number, percent
from kmapp.prepare.checkup.review import Change, Histogram
from kmapp.segments.naming.wording import item

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

MILLISECONDS_A_DAY = 86_400_000
LONGEST_TITLE = 28
SPACING = 0.04
BANDS = ((0.6, 1.0), (0.0, 0.4))


def carrying_bars(shares: "pd.Series", noise_under: float) -> "go.Figure":
    """A bar per column for the share of its variance that lies between the segments; grey if it is only noise."""
    bars = {
        "type": "bar",
        "x": shares.tolist(),
        "orientation": "h",
        "marker": {"color": [MUTED if share < noise_under else ACCENT for share in shares]},
        "text": [percent(share) if share >= 0.005 else "0%" for share in shares],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    names = [short(str(name), 2 * LONGEST_TITLE) for name in shares.index]
    return figure(
        bars,
        height=40 + 26 * len(shares),
        margin={"t": 10, "b": 10},
        xaxis={"visible": False, "range": [0, 1.1], "fixedrange": True},
        yaxis=named_axis(names, autorange="reversed", fixedrange=True),
    )


def histograms(changes: Sequence[Change]) -> "go.Figure":
    """A pair of histograms per column: in the user's units above, and as clustered below."""
    traces, titles = [], []
    axes: dict[str, Any] = {}
    width = (1 - SPACING * (len(changes) - 1)) / max(len(changes), 1)
    for at, change in enumerate(changes):
        left = at * (width + SPACING)
        captions = f"<b>{short(item(change.column), LONGEST_TITLE)}</b>", ", ".join(change.steps) or "unchanged"
        for after, histogram in enumerate((change.before, change.after)):
            position = 2 * at + after
            axis = str(position + 1) if position else ""  # Plotly's axes are x, x2, x3...
            dates = change.date and not after
            traces.append(
                _bars(histogram, ACCENT if after else MUTED, dates) | {"xaxis": f"x{axis}", "yaxis": f"y{axis}"}
            )
            axes[f"xaxis{axis}"] = {"domain": (left, min(left + width, 1)), "anchor": f"y{axis}", "nticks": 6}
            axes[f"xaxis{axis}"] |= {"type": "date" if dates else "linear", "tickangle": 0, "fixedrange": True}
            axes[f"yaxis{axis}"] = {"domain": BANDS[after], "anchor": f"x{axis}", "fixedrange": True}
            axes[f"yaxis{axis}"] |= {"showticklabels": False, "showgrid": False}
            if not at:
                axes[f"yaxis{axis}"]["title"] = {"text": "After" if after else "Before"}
            titles.append(_title(captions[after], left + width / 2, BANDS[after][1]))
    return figure(*traces, **axes, annotations=titles, showlegend=False, height=380)


def _bars(histogram: Histogram, color: str, dates: bool) -> dict[str, Any]:
    edges = histogram.edges * (MILLISECONDS_A_DAY if dates else 1)
    if dates:
        ends = [str(day) for day in histogram.edges.astype(int).astype("datetime64[D]")]
    else:
        ends = [number(edge) for edge in edges]
    return {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": histogram.counts,
        "width": np.diff(edges) * 0.92,
        "marker": {"color": color, "line": {"width": 0}},
        "customdata": np.column_stack([ends[:-1], ends[1:]]),
        "hovertemplate": "%{customdata[0]} to %{customdata[1]}<br>Rows: %{y:,.0f}<extra></extra>",
    }


def _title(text: str, x: float, y: float) -> dict[str, Any]:
    placed = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom", "showarrow": False}
    return {"text": text, "x": x, "y": y, **placed}
