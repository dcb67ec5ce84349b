"""What did it find?"""

import math

import streamlit as st

from kmapp.figures.fit import convergence_plot, silhouette_plot
from kmapp.insight.verdict import convergence, silhouette_band
from kmapp.phrases import number
from kmapp.settings.fitting import MAX_K
from kmapp.ui.map_view import map_view
from kmapp.ui.page import page
from kmapp.ui.row_views import moves_view
from kmapp.ui.start_editor import start_chooser, start_options
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.widgets import chart, notices, setting
from kmapp.ui.workspace import Workspace

METHODS = {"kmeans": "k-means", "minibatch": "Mini-batch k-means"}


def more_settings(workspace: Workspace) -> None:
    fitting = workspace.analysis.settings.fitting
    intended = fitting.init in ("rules", "manual", "stream")
    setting(workspace, st.selectbox, "method", "Method", options=list(METHODS), format_func=METHODS.get)
    if fitting.method == "minibatch":
        setting(workspace, st.number_input, "batch_size", "Rows per batch", min_value=1, step=256)
    swaps = "Moves centres to badly served places while that helps. Off shows plain Lloyd."
    kept = "This start is your own, so it runs once and is not refined."
    setting(workspace, st.toggle, "refine", "Refine the result", disabled=intended, help=kept if intended else swaps)
    left, right = st.columns(2)
    automatic = {"min_value": 1, "placeholder": "Automatic"}
    setting(workspace, left.number_input, "restarts", "Restarts", max_value=1000, disabled=intended, **automatic)
    setting(workspace, right.number_input, "max_iter", "Most iterations", **automatic)
    setting(workspace, left.number_input, "tol", "Tolerance", min_value=0.0, step=1e-4, format="%g")
    setting(workspace, right.number_input, "seed", "Seed", min_value=0)


def silhouettes(workspace: Workspace) -> None:
    analysis, measured = workspace.analysis, workspace.analysis.silhouette
    if math.isnan(measured.mean):
        st.info("A silhouette compares segments, so it needs at least two.")
        return
    chart(silhouette_plot(measured, analysis.clustering.labels, analysis.titles))
    sampled = (
        f" Measured on a sample of {len(measured.rows):,} rows: the mean's standard error is {measured.error:.3f}."
    )
    st.caption(
        "Near 1, a row sits well inside its segment; near 0, on a border; below 0, nearer to the rows of another."
        + sampled * measured.sampled
    )


def diagnostics(workspace: Workspace) -> None:
    clustering = workspace.analysis.clustering
    if not (trace := clustering.trace):
        st.info("This method does not move centres step by step, so there is no convergence to show.")
        return
    st.markdown(convergence(trace, clustering.inertia))
    titles = {"inertia": "Inertia", "moved": "Rows that changed cluster", "shift": "How far the centres moved"}
    for column, (name, title) in zip(st.columns(3), titles.items(), strict=True):
        with column:
            chart(convergence_plot(trace.steps, name, title), config={"displayModeBar": False})
    sampled = " The early figures come from the sample; the last iterations cover every row." * bool(trace.sample_rows)
    st.caption(f"Orange diamonds are refinement's steps.{sampled}")
    st.page_link("pages/steps.py", label="Watch this fit step by step", icon=":material/play_circle:")


with page("Clusters", "What did it find?") as workspace:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    k = workspace.analysis.wanted_k
    setting(workspace, bar.number_input, "k", "Segments, k", shown=k, min_value=1, max_value=MAX_K, width=150)
    start_chooser(workspace, bar)
    with bar.popover("More settings", icon=":material/settings:"):
        more_settings(workspace)
    start_options(workspace)

    analysis = workspace.analysis
    clustering, score = analysis.clustering, analysis.silhouette.mean
    figures = [f"Inertia **{number(clustering.inertia)}**"]
    if clustering.trace and number(clustering.trace.plain_inertia) != number(clustering.inertia):
        figures[0] += f" ({number(clustering.trace.plain_inertia)} before refinement)"
    if not math.isnan(score):
        figures.append(f"Silhouette **{score:.2f}** ({silhouette_band(score)})")
    bar.markdown(" · ".join(figures), text_alignment="right")
    notices(analysis.fit_notices)
    tabs = {"Map": map_view, "Silhouettes": silhouettes, "Convergence": diagnostics, "Who moved": moves_view}
    lazy_tabs(workspace, "clusters", tabs)
