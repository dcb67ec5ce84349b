"""The map of the segments, its alternatives, and the rows inside a lasso."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.figures.maps import loadings_bars, segment_map
from kmapp.maps.projection import MOST_SHOWN, Projection, plain_axes, telling_pair
from kmapp.phrases import count
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.views.rows import show_rows
from kmapp.ui.widgets import chart, fitted_chart, view

KINDS = {"pca": "PCA", "pca3": "PCA in 3-D", "umap": "UMAP", "tsne": "t-SNE", "columns": "Two columns"}


def sample_note(analysis: Analysis, shown: np.ndarray) -> str:
    total = len(analysis.features.X)
    sampled = f"It draws a sample of {len(shown):,} of the {total:,} rows, in which small segments stay visible."
    return sampled if len(shown) < total else ""


def projection_figure(analysis: Analysis, projection: Projection, height: int = 480, legend: bool = True) -> go.Figure:
    clustering, shown = analysis.fit.clustering, projection.shown
    middles = projection.middles(clustering.labels, clustering.centers)
    points, labels, names = list(projection.points.T), clustering.labels[shown], analysis.prepared.row_names(shown)
    return segment_map(points, projection.axes, labels, analysis.titles, names, middles.T.tolist(), height, legend)


def map_view(workspace: Workspace) -> None:
    analysis, bar = workspace.analysis, st.container(horizontal=True, vertical_alignment="bottom")
    kinds = {"options": KINDS, "format_func": KINDS.get, "label_visibility": "collapsed", "required": True}
    kind = view(workspace, bar.segmented_control, "map", "pca", "Map", **kinds)
    if kind == "columns":
        features, shown = analysis.features, analysis.fit.shown(MOST_SHOWN["pca"])
        offered, ranked = [*features.fitted, *features.described], telling_pair(analysis.fit.profiles)
        axes = [
            view(workspace, bar.selectbox, f"map_{to}", ranked[at], to, options=offered)
            for at, to in enumerate(("Across", "Up"))
        ]
        points, middles = plain_axes(features, analysis.fit.profiles, shown, axes)
        labels, names = analysis.fit.clustering.labels[shown], analysis.prepared.row_names(shown)
        caption = f"Original values; the numbers mark each segment's medians. {sample_note(analysis, shown)}"
        drawn = segment_map(points, axes, labels, analysis.titles, names, middles)
        _selectable(analysis, drawn, shown, f"{axes}", caption)
        return
    projection = analysis.fit.projection(kind)
    left, right = st.columns([5, 2]) if projection.loadings is not None else (st.container(), None)
    with left:
        marks = "The numbers mark the centres." if right else "The numbers mark the middle of each segment."
        caption = f"{projection.faithfulness} {marks} {sample_note(analysis, projection.shown)}"
        _selectable(analysis, projection_figure(analysis, projection), projection.shown, kind, caption)
    if right and projection.loadings is not None:
        with right:
            chart(loadings_bars(projection.loadings), config={"displayModeBar": False})


def _selectable(analysis: Analysis, drawn: go.Figure, shown: np.ndarray, name: str, caption: str) -> None:
    if name == "pca3":
        fitted_chart(drawn, "map")
        st.caption(caption)
        return
    key = f"map:{hash((name, analysis.table.digest, analysis.settings.model_dump_json()))}"
    lasso = {"key": key, "on_select": "rerun", "selection_mode": ("lasso", "box")}
    event = fitted_chart(drawn.update_layout(dragmode="lasso"), "map", **lasso)
    st.caption(f"Draw around points to see their rows. {caption}")
    if picked := [point["customdata"] for point in event.selection.points if "customdata" in point]:
        positions = shown[np.unique(np.ravel(picked).astype(int))]
        st.markdown(f"**{count(len(positions), 'row')} selected**")
        show_rows(analysis, analysis.features.rows[positions])
