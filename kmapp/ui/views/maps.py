"""The map of the segments, its alternatives, and the rows inside a lasso."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp.analysis import Analysis
from kmapp.analysis.charts.segments import projection_map, two_columns
from kmapp.figures.maps import loadings_bars
from kmapp.maps.lasso import box_outline, inside
from kmapp.maps.projection import MOST_SHOWN, MapKind, Projection, plain_axes, telling_pair
from kmapp.phrases import count
from kmapp.ui.editors.tailoring import lasso_buttons
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.views.downloads import rows_download
from kmapp.ui.views.rows import show_rows
from kmapp.ui.widgets import chart, fitted_chart, view

KINDS = {"pca": "PCA", "pca3": "PCA in 3-D", "umap": "UMAP", "tsne": "t-SNE", "columns": "Two columns"}


def sample_note(analysis: Analysis, shown: np.ndarray) -> str:
    total = len(analysis.features.X)
    sampled = f"It draws a sample of {len(shown):,} of the {total:,} rows, in which small segments stay visible."
    return sampled if len(shown) < total else ""


def projection_figure(analysis: Analysis, projection: Projection, height: int = 480, legend: bool = True) -> go.Figure:
    return projection_map(analysis.description, projection, height, legend)


def map_view(workspace: Workspace) -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    kinds = {"options": KINDS, "format_func": KINDS.get, "label_visibility": "collapsed", "required": True}
    kind = view(workspace, bar.segmented_control, "map", "pca", "Map", **kinds)
    if kind == "columns":
        _column_map(workspace, bar)
    else:
        _projected_map(workspace, kind)


def _column_map(workspace: Workspace, bar: DeltaGenerator) -> None:
    analysis = workspace.analysis
    features, profiles, shown = analysis.features, analysis.fit.profiles, analysis.fit.shown(MOST_SHOWN["pca"])
    offered = [*features.fitted, *features.described]
    axes = [
        view(workspace, bar.selectbox, f"map_{direction}", column, direction, options=offered)
        for direction, column in zip(("Across", "Up"), telling_pair(profiles), strict=True)
    ]
    caption = f"Original values; the numbers mark each segment's medians. {sample_note(analysis, shown)}"
    drawn = two_columns(analysis.description, axes)
    selection = _selectable(analysis, drawn, axes, caption)
    if selection.points:
        every = plain_axes(features, profiles, np.arange(len(features.X)), axes)[0]
        _show_selected(workspace, selection, shown, every if all(axis.dtype.kind in "if" for axis in every) else None)


def _projected_map(workspace: Workspace, kind: MapKind) -> None:
    analysis = workspace.analysis
    projection = analysis.fit.projection(kind)
    drawn, is_linear = projection_figure(analysis, projection), projection.loadings is not None
    marks = "The numbers mark the centres." if is_linear else "The numbers mark the middle of each segment."
    caption = f"{projection.faithfulness} {marks} {sample_note(analysis, projection.shown)}"
    left = st.container()
    if projection.loadings is not None:
        left, right = left.columns([5, 2])
        with right:
            labels = {column: name.headed for column, name in analysis.fit.profiles.names.items()}
            chart(loadings_bars(projection.loadings.rename(labels)), config={"displayModeBar": False})
    with left:
        if kind == "pca3":
            fitted_chart(drawn, "map")
            st.caption(caption)
            return
        selection = _selectable(analysis, drawn, [kind], caption)
    if selection.points:
        every = list(projection.place(analysis.features.X).T) if is_linear else None
        _show_selected(workspace, selection, projection.shown, every)


def _selectable(analysis: Analysis, drawn: go.Figure, axes: list[str], caption: str) -> Any:
    key = f"map:{hash((*axes, analysis.fit.key))}"  # a new key clears the selection
    lasso = {"key": key, "on_select": "rerun", "selection_mode": ("lasso", "box")}
    event = fitted_chart(drawn.update_layout(dragmode="lasso"), "map", **lasso)
    st.caption(f"Draw around points to see their rows. {caption}")
    return event.selection


def _show_selected(workspace: Workspace, selection: Any, shown: np.ndarray, every: list[np.ndarray] | None) -> None:
    """`every` holds all rows' places, axis by axis, if the map can place rows that it does not draw."""
    analysis = workspace.analysis
    picked = [point["customdata"] for point in selection.points if "customdata" in point]
    positions, labels = shown[np.unique(np.ravel(picked).astype(int))], analysis.fit.clustering.labels
    is_sample, remark = len(shown) < len(labels), ""
    if is_sample and every:
        outlines = [(one["x"], one["y"]) for one in selection.lasso]
        outlines += [box_outline(one["x"], one["y"]) for one in selection.box]
        undrawn = np.any([inside(every[0], every[1], outline) for outline in outlines], axis=0)
        undrawn &= np.isin(labels, labels[positions])  # a segment may be switched off in the legend
        undrawn[shown] = False
        positions, remark = np.union1d(positions, np.flatnonzero(undrawn)), ", drawn or not"
    elif is_sample:
        remark = f", of the {len(shown):,} that this map draws"
    rows = analysis.features.rows[positions]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{count(len(rows), 'row')} selected**{remark}", width="stretch")
        if every or not is_sample:  # or the rows that are not drawn would be missed
            lasso_buttons(workspace, rows)
        rows_download(analysis, rows, "selected")
    show_rows(analysis, rows)
