"""Choosing the method, its distance and its own settings, and showing what it based its result on."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from kmapp.analysis.charts.fitting import STEP_FIGURES, dendrogram, k_distances
from kmapp.analysis.comparing import switching_to
from kmapp.engine.trace import Trace
from kmapp.errors import InputError
from kmapp.figures.curves import curve
from kmapp.figures.fit import convergence_plot
from kmapp.methods import METHODS, METRICS, metric_of
from kmapp.phrases import count
from kmapp.selection.verdict import convergence
from kmapp.settings.fitting import MAX_K, NO_LIMITS
from kmapp.ui.editors.sizes import size_limits
from kmapp.ui.editors.start import start_chooser
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import attempt, chart, fitted_chart, setting

EVIDENCE_TITLES = {"tree": "Dendrogram", "radii": "k-distances", "bic": "BIC"}
AUTOMATIC = {"placeholder": "Automatic"}
OWN_SETTINGS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "minibatch": [("batch_size", "Rows per batch", {"min_value": 1, "step": 256})],
    "fuzzy": [("fuzziness", "Fuzziness, m", {"min_value": 1.01, "max_value": 10.0, "step": 0.1, **AUTOMATIC})],
    "latent": [
        ("restarts", "Starts", {"min_value": 1, "max_value": 1000, **AUTOMATIC}),
        ("max_iter", "Most iterations", {"min_value": 1, **AUTOMATIC}),
    ],
    "birch": [("threshold", "Subcluster radius", {"min_value": 1e-6, "step": 0.1, "format": "%g", **AUTOMATIC})],
    "spectral": [("neighbors", "Neighbours per row", {"min_value": 2, "max_value": 200})],
    "dbscan": [
        ("eps", "Radius, eps", {"min_value": 1e-9, "step": 0.05, "format": "%g", **AUTOMATIC}),
        ("min_samples", "Rows within it", {"min_value": 2, "max_value": 1000, **AUTOMATIC}),
    ],
    "hdbscan": [
        ("min_cluster_size", "Smallest group", {"min_value": 2, **AUTOMATIC}),
        ("min_samples", "Rows that make a place dense", {"min_value": 2, "max_value": 1000, **AUTOMATIC}),
    ],
}


def k_field(workspace: Workspace, where: Any) -> None:
    bounds = {"min_value": 1, "max_value": MAX_K, "width": 136, **AUTOMATIC, "placeholder": "Auto"}
    setting(workspace, where.number_input, "k", "Segments, k", shown=_wanted_k(workspace), **bounds)


def _wanted_k(workspace: Workspace) -> int | None:
    """Size limits may be refused before a k is chosen, and the control that mends them must still be drawn."""
    try:
        return workspace.analysis.choice.wanted_k
    except InputError as error:
        if error.option not in NO_LIMITS:
            raise
        return None


def fit_controls(workspace: Workspace, bar: st.delta_generator.DeltaGenerator) -> None:
    analysis, fitting = workspace.analysis, workspace.analysis.settings.fitting
    method = METHODS[fitting.method]
    if method.k != "found":
        k_field(workspace, bar)
    size_limits(workspace, bar)
    st.session_state["setting:method"] = fitting.method
    choose = attempt(lambda: workspace.change(**switching_to(analysis.settings, st.session_state["setting:method"])))
    titles = {name: one.title for name, one in METHODS.items()}
    told = f"{method.title} suits {method.suits}."
    bar.selectbox(
        "Method", titles, format_func=titles.__getitem__, key="setting:method", on_change=choose, width=190, help=told
    )
    if method.starts:
        start_chooser(workspace, bar)
    with bar.popover("More settings", icon=":material/settings:"):
        _more_settings(workspace)


def _more_settings(workspace: Workspace) -> None:
    fitting = workspace.analysis.settings.fitting
    method = METHODS[fitting.method]
    natural = metric_of(workspace.analysis.prepared.plain_features, fitting.changed(metric="auto"))
    titles = {"auto": f"Automatic ({METRICS[natural]})", **{name: METRICS[name] for name in method.metrics}}
    told = "Only distances that this method's centres minimise are offered; k-medoids takes any."
    setting(workspace, st.selectbox, "metric", "Distance", options=list(titles), format_func=titles.get, help=told)
    if fitting.metric == "minkowski":
        setting(workspace, st.number_input, "p", "Power, p", min_value=1.0, max_value=20.0, step=0.5)
    if fitting.method == "agglomerative":
        linkages = {"options": ["ward", "average", "complete", "single"], "index": None, **AUTOMATIC}
        setting(workspace, st.selectbox, "linkage", "Linkage", **linkages)
    for name, label, bounds in OWN_SETTINGS.get(fitting.method, []):
        setting(workspace, st.number_input, name, label, **bounds)
    intended = fitting.init in ("rules", "manual", "stream")
    if method.refines:
        swaps = "Moves centres to badly served places while that helps. Off shows plain Lloyd."
        kept = "This start is your own, so it runs once and is not refined."
        setting(
            workspace, st.toggle, "refine", "Refine the result", disabled=intended, help=kept if intended else swaps
        )
    left, right = st.columns(2)
    if method.starts:
        setting(
            workspace,
            left.number_input,
            "restarts",
            "Restarts",
            min_value=1,
            max_value=1000,
            disabled=intended,
            **AUTOMATIC,
        )
        setting(workspace, right.number_input, "max_iter", "Most iterations", min_value=1, **AUTOMATIC)
        setting(workspace, right.number_input, "tol", "Tolerance", min_value=0.0, step=1e-4, format="%g")
    setting(workspace, left.number_input, "seed", "Seed", min_value=0)


def evidence_tab(workspace: Workspace) -> str | None:
    fit = workspace.analysis.fit.clustering.original
    if fit.trace:
        return "Convergence"
    return next((title for key, title in EVIDENCE_TITLES.items() if key in fit.evidence), None)


def evidence_view(workspace: Workspace) -> None:
    fit, described = workspace.analysis.fit.clustering, workspace.analysis.description
    if fit.unshaped:
        st.caption("This is of the fit before your merges and splits.")
        fit = fit.unshaped
    if "tree" in fit.evidence:
        chart(dendrogram(described))
        st.caption("The last joins of the tree. Long upright lines through the cut mean well-separated segments.")
    elif "radii" in fit.evidence:
        chart(k_distances(described))
        st.caption("Rows under the line are dense. The suggested radius is where the curve bends upwards.")
    elif "bic" in fit.evidence:
        bic_view(workspace)
    elif fit.trace:
        _convergence_view(fit.trace, fit.inertia)


def k_curve(
    workspace: Workspace, values: pd.Series, title: str, marked: int | None, mark: str, errors: pd.Series | None = None
) -> None:
    """A score against k. A click on the curve takes that k."""
    k = workspace.analysis.fit.clustering.original.k
    key = f"curve:{title}:{k}"  # a new key clears the selection

    def adopt() -> None:
        for point in st.session_state[key].selection.points[:1]:
            workspace.change(k=round(point["x"]))

    clicks = {"on_select": attempt(adopt), "selection_mode": "points", "config": {"displayModeBar": False}}
    fitted_chart(curve(values, title, k, marked, mark, errors), f"curve-{title}", key=key, **clicks)


def bic_view(workspace: Workspace) -> None:
    """How a mixture would choose k, even where the user has."""
    refitted = replace(workspace.analysis.with_options(k=None, steps=()), given=None)  # a saved model has no curve
    free = refitted.fit.clustering
    k_curve(workspace, pd.Series(free.evidence["bic"]), "BIC: lower is better", free.k, "Best")
    st.caption(
        f"How badly each k fits {count(free.evidence['bic_rows'], 'row')}, with a penalty for every parameter. "
        "Where the curve flattens before its lowest point, the further segments add little."
    )


def _convergence_view(trace: Trace, inertia: float) -> None:
    st.markdown(convergence(trace, inertia))
    for column, (name, title) in zip(st.columns(3), STEP_FIGURES.items(), strict=True):
        with column:
            chart(convergence_plot(trace.steps, name, title), config={"displayModeBar": False})
    notes = []
    if any(step.kind in ("swap", "transfer") for step in trace.steps):
        notes.append("Orange diamonds are refinement's steps.")
    if trace.sample_rows:
        notes.append("The early figures come from the sample; the last iterations cover every row.")
    st.caption(" ".join(notes))
    st.page_link("pages/steps.py", label="Watch this fit step by step", icon=":material/play_circle:")
