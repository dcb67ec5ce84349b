"""What did it find?"""

import math
from collections.abc import Callable

import streamlit as st

from kmapp.figures.fit import silhouette_plot
from kmapp.phrases import number
from kmapp.selection.verdict import silhouette_band
from kmapp.ui.editors.method import evidence_tab, evidence_view, fit_controls
from kmapp.ui.editors.start import start_options
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.views.history import history_and_notices
from kmapp.ui.views.kinds import kind_title, kind_view
from kmapp.ui.views.maps import map_view
from kmapp.ui.views.rows import moves_view
from kmapp.ui.widgets import chart

FIGURES = (
    "Inertia is the spread left inside the segments: lower is better at the same k. "
    "The silhouette is how far apart they stand, up to 1."
)


def silhouettes(workspace: Workspace) -> None:
    analysis, measured = workspace.analysis, workspace.analysis.fit.silhouette
    if math.isnan(measured.mean):
        st.info("A silhouette compares segments, so it needs at least two.")
        return
    labels, colors = analysis.fit.clustering.labels, analysis.fit.profiles.colors
    chart(silhouette_plot(measured, labels, analysis.titles, analysis.features.weights, colors))
    told = "Near 1, a row sits well inside its segment; near 0, on a border; below 0, nearer to the rows of another."
    if measured.sampled:
        told += (
            f" Measured on a sample of {len(measured.rows):,} rows: the mean's standard error is {measured.error:.3f}."
        )
    st.caption(told)


with page("Clusters", "What did it find?") as workspace:
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    fit_controls(workspace, bar)
    start_options(workspace)

    analysis = workspace.analysis
    clustering, score = analysis.fit.clustering, analysis.fit.silhouette.mean
    figures = [f"Inertia **{number(clustering.inertia)}**"]
    if clustering.trace and number(clustering.trace.plain_inertia) != number(clustering.inertia):
        figures[0] += f" ({number(clustering.trace.plain_inertia)} before refinement)"
    if not math.isnan(score):
        figures.append(f"Silhouette **{score:.2f}** ({silhouette_band(score)})")
    bar.markdown("  \n".join(figures), help=FIGURES)
    history_and_notices(workspace)
    tabs: dict[str | None, Callable[[Workspace], None]] = {kind_title(analysis): kind_view, "Map": map_view}
    tabs |= {"Silhouettes": silhouettes, evidence_tab(workspace): evidence_view, "Who moved": moves_view}
    lazy_tabs(workspace, "clusters", {title: body for title, body in tabs.items() if title})
