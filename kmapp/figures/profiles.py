"""Figures that describe segments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.figures.labels import SEGMENT_LEGEND, named_axis, segment_heads, short, wrapped
from kmapp.figures.moves import model_colors
from kmapp.figures.style import ABOVE, BELOW, MUTED, Colors, color, figure, safe, symbol
from kmapp.model import Scores
from kmapp.phrases import percent
from kmapp.segments.distributions import Distribution
from kmapp.segments.measures import Measure
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.outcomes import Outcome
from kmapp.segments.stakes import Stake

_LOW_TO_HIGH = [[0, BELOW], [0.5, "#F8F8F6"], [1, ABOVE]]
_NONE_TO_ALL = [[0, "#F8F8F6"], [1, ABOVE]]
_MOST_DRIVERS = 15


def share_bars(
    titles: Sequence[str], shares: Sequence[float], texts: Sequence[str], title: str, colors: Colors = ()
) -> go.Figure:
    """A bar per segment, in its colour."""
    bars = go.Bar(
        x=list(shares),
        orientation="h",
        marker_color=[color(cluster, colors) for cluster in range(len(titles))],
        text=[safe(text) for text in texts],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure(
        bars,
        title=safe(title),
        height=80 + 38 * len(titles),
        xaxis={"visible": False, "range": [0, 1.3 * max(*shares, 1e-9)], "fixedrange": True},
        yaxis=named_axis([short(text, 44) for text in titles], autorange="reversed", fixedrange=True),
    )


def _grid(values: np.ndarray, texts: list[list[str]], rows: list[str], columns: list[str], **heat: object) -> go.Figure:
    cells = go.Heatmap(
        z=values,
        text=[[safe(text) for text in line] for line in texts],
        texttemplate="%{text}",
        textfont={"color": "#1A1D23", "size": 13},
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="text",
        **heat,
    )
    return figure(
        cells,
        height=110 + 30 * len(rows),
        xaxis=named_axis(columns, side="top", tickangle=0, fixedrange=True),
        yaxis=named_axis(rows, autorange="reversed", fixedrange=True),
    )


def heatmap(measures: Sequence[Measure], titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    """Each cell shows the median or share, and is coloured by how the segment ranks against all rows."""
    effect_sizes = np.array([[*measure.effect_size, 0] for measure in measures])
    texts = [[measure.figure(at) for at in range(len(titles) + 1)] for measure in measures]
    rows, columns = [short(measure.figure_heading) for measure in measures], [*segment_heads(titles, colors), "Overall"]
    return _grid(effect_sizes, texts, rows, columns, colorscale=_LOW_TO_HIGH, zmin=-0.8, zmax=0.8)


def driver_grid(shares: pd.DataFrame, titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    """`shares` has a line per segment, and the spoken names of the columns."""
    top = shares[shares.max().nlargest(_MOST_DRIVERS).index].T
    texts = [[f"{share:.0%}" if round(share, 2) else "" for share in line] for line in top.to_numpy()]
    rows = [short(name) for name in top.index]
    return _grid(top.to_numpy(), texts, rows, segment_heads(titles, colors), colorscale=_NONE_TO_ALL, zmin=0)


def cross_table(counts: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> go.Figure:
    """Counts, shaded by their share of the line."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = [[f"{cell:,}" if cell else "" for cell in line] for line in counts.tolist()]
    heads = [wrapped(name, max(6, 100 // len(columns))) for name in columns]
    return _grid(shares, texts, [short(name) for name in rows], heads, colorscale=_NONE_TO_ALL, zmin=0, zmax=1)


def profile_lines(measures: Sequence[Measure], titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    lines = [
        go.Scatter(
            x=[measure.effect_size[cluster] for measure in measures],
            mode="lines+markers",
            name=short(title, 48),
            marker={"color": color(cluster, colors), "symbol": symbol(cluster), "size": 10},
            text=[safe(f"{measure.figure_heading}: {measure.figure(cluster)}") for measure in measures],
            hoverinfo="text+name",
        )
        for cluster, title in enumerate(titles)
    ]
    ticks = {
        "tickvals": [-0.8, -0.4, 0, 0.4, 0.8],
        "ticktext": ["Far lower", "Lower", "Overall", "Higher", "Far higher"],
    }
    return figure(
        *lines,
        height=170 + 30 * len(measures),
        legend=SEGMENT_LEGEND,
        xaxis={**ticks, "range": [-1, 1], "side": "top", "showgrid": True, "zeroline": True, "zerolinecolor": MUTED},
        yaxis=named_axis([short(measure.heading) for measure in measures], autorange="reversed"),
    )


def column_bars(values: pd.Series, texts: Sequence[str], axis_title: str, hues: Sequence[str]) -> go.Figure:
    """A bar per column of the table; the index has their spoken names."""
    bars = go.Bar(
        x=values.to_numpy(),
        orientation="h",
        marker_color=list(hues),
        text=[safe(text) for text in texts],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    room = 0.3 * max(values.max() - min(values.min(), 0), -values.min(), 1e-12)
    return figure(
        bars,
        height=90 + 28 * len(values),
        xaxis={
            "title": safe(axis_title),
            "showticklabels": False,
            "zeroline": True,
            "range": [values.min() - room if values.min() < 0 else 0, max(values.max(), 0) + room],
        },
        yaxis=named_axis([short(str(name)) for name in values.index], autorange="reversed"),
    )


def distribution_panels(spread: Distribution, titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    """A strip per segment on one scale, with the overall drawn over each."""
    k, positions, labels = len(titles), list(range(len(spread.labels))), [safe(label) for label in spread.labels]
    overall = {"mode": "lines", "line": {"color": MUTED, "shape": "hvh", "width": 1.5}}
    if not spread.ordered:
        overall = {"mode": "markers", "marker": {"symbol": "line-ew", "size": 26, "line": {"color": MUTED, "width": 2}}}
    drawn = figure(height=130 + 90 * k, showlegend=False, bargap=0.06 if spread.ordered else 0.4)
    for cluster, title in enumerate(titles):
        axis, top = f"y{cluster + 1}" if cluster else "y", 1 - cluster / k
        told = [f"{label}: {percent(share)}" for label, share in zip(labels, spread.shares[cluster], strict=True)]
        drawn.add_bar(
            x=positions, y=spread.shares[cluster], yaxis=axis, marker_color=color(cluster, colors), hovertext=told
        )
        drawn.add_scatter(x=positions, y=spread.shares[-1], yaxis=axis, hoverinfo="skip", **overall)
        scale = {"range": [0, 1.05 * spread.shares.max()], "tickformat": ".0%", "nticks": 3, "fixedrange": True}
        drawn.update_layout({f"yaxis{axis[1:]}": {"domain": [max(0, top - 1 / k), top - 0.24 / k], **scale}})
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top - 0.24 / k, "xanchor": "left", "yanchor": "bottom"}
        drawn.add_annotation(text=f"<b>{short(title, 70)}</b>", showarrow=False, **place)
    ticks = named_axis([short(label, 24) for label in spread.labels], title=short(spread.heading, 70), anchor=axis)
    return drawn.update_traces(hoverinfo="text", selector={"type": "bar"}).update_layout(xaxis=ticks)


def drift_figure(scores: Scores) -> go.Figure:
    """Each segment's share of the new rows, with a mark at its share when the model was fitted, as a Plotly figure.

    Parameters
    ----------
    scores : Scores
        From `Model.score`.

    Examples
    --------
    >>> import kmapp
    >>> iris = kmapp.load_sample("iris")
    >>> scores = kmapp.analyze(iris, k=2).model.score(iris.frame.head(50))
    >>> list(kmapp.drift_figure(scores).data[0].x)
    [0.0, 1.0]
    """
    drift = scores.drift()
    titles = [f"{number} · {name}" for number, name in drift["name"].items()]
    texts = [f"{percent(now)} (was {percent(then)})" for then, now in zip(drift["then"], drift["now"], strict=True)]
    widest = drift[["then", "now"]].to_numpy().max(axis=1)
    colors = model_colors(scores.overview.model)
    drawn = share_bars(titles, drift["now"].tolist(), [""] * len(drift), "Share of the new rows", colors)
    mark = {"symbol": "line-ns", "size": 24, "line": {"color": MUTED, "width": 3}}
    drawn.add_scatter(x=drift["then"], mode="markers", marker=mark, hoverinfo="skip")
    drawn.add_scatter(
        x=widest + 0.02 * widest.max(), mode="text", text=texts, textposition="middle right", hoverinfo="skip"
    )
    return drawn.update_layout(showlegend=False, xaxis_range=[0, 1.35 * widest.max()])


def outcome_bars(outcome: Outcome, titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    """A bar per segment with its 95% interval, and a line at the overall."""
    values, low, high = outcome.values[:-1], outcome.low[:-1], outcome.high[:-1]
    lifts = (lift and f" · lift {lift}" for lift in map(outcome.lift, range(len(titles))))
    texts = [outcome.text(value) + lift for value, lift in zip(values, lifts, strict=True)]
    drawn = share_bars(
        titles, values.tolist(), [""] * len(titles), f"{capitalised(outcome.name)}, with 95% intervals", colors
    )
    drawn.update_traces(error_x={"array": high - values, "arrayminus": values - low, "color": MUTED})
    ends, start = np.fmax(high, values).clip(max(0, outcome.values[-1])), min(0, np.nanmin(np.fmin(low, values)))
    span = np.nanmax(ends) - start
    labels = {"mode": "text", "text": list(map(safe, texts)), "textposition": "middle right", "hoverinfo": "skip"}
    drawn.add_scatter(x=ends + 0.02 * span, **labels)
    drawn.add_vline(outcome.values[-1], line={"color": MUTED, "dash": "dot"})
    return drawn.update_layout(showlegend=False, xaxis_range=[start, start + 1.35 * span])


def positions(stake: Stake, shares: np.ndarray, titles: Sequence[str], colors: Colors = ()) -> go.Figure:
    """Size across, and the outcome or the value upwards."""
    points = [
        go.Scatter(
            x=[shares[cluster]],
            y=[stake.values[cluster]],
            mode="markers+text",
            name=short(title, 48),
            text=[f"<b>{cluster + 1}</b>"],
            marker={"color": "white", "size": 28, "line": {"color": color(cluster, colors), "width": 5}},
            textfont={"color": "#111"},
            hovertext=safe(f"{percent(shares[cluster])}; {stake.name} {stake.text(stake.values[cluster])}"),
            hoverinfo="text+name",
        )
        for cluster, title in enumerate(titles)
    ]
    drawn = figure(
        *points,
        height=420,
        legend=SEGMENT_LEGEND,
        xaxis={"title": "Share of rows", "tickformat": ".0%", "range": [0, 1.12 * shares.max()]},
        yaxis={
            "title": short(capitalised(stake.name), 50),
            "tickformat": ".0%" if stake.text(1) == percent(1) else None,
        },
    )
    return drawn.add_hline(stake.values[-1], line={"color": MUTED, "dash": "dot"}, annotation_text="Overall")
