"""Charts of the segments at work: the typing tool, new rows, and later periods."""

from typing import Any

import plotly.graph_objects as go

from kmapp.analysis.description import Description
from kmapp.analysis.saving import model_of
from kmapp.analysis.surveys import typing_tool
from kmapp.figures.curves import accuracy_curve
from kmapp.figures.moves import moves_figure
from kmapp.figures.profiles import drift_figure, share_bars
from kmapp.phrases import percent


def typing_accuracy(described: Description, questions: int | None = None) -> go.Figure:
    tool = typing_tool(described, questions)
    return accuracy_curve(tool.curve, len(tool.columns))


def typing_segments(described: Description, questions: int | None = None) -> go.Figure:
    shares = typing_tool(described, questions).by_segment["accuracy"].tolist()
    texts, colors = list(map(percent, shares)), described.fit.profiles.colors
    return share_bars(described.titles, shares, texts, "Typed rightly, by segment", colors)


def drift(described: Description, rows: Any) -> go.Figure:
    return drift_figure(model_of(described).score(rows))


def movement(described: Description, later: Any = None, of: str = "rows", **options: Any) -> go.Figure:
    """From the analysis's own table to a later one, or within it."""
    table = described.fit.prepared.table
    return moves_figure(model_of(described).moves(table.origin or table, later, **options), of)
