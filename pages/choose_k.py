"""How many segments, and are they real?"""

import streamlit as st

from kmapp.analysis.charts import fitting
from kmapp.analysis.explaining import score_by_k, splits_by_k
from kmapp.errors import InputError
from kmapp.figures.curves import split_flow
from kmapp.methods import METHODS
from kmapp.selection.scores import SCORES
from kmapp.selection.stability import MOST_ROWS
from kmapp.selection.verdict import SILHOUETTE_SCALE, Verdict
from kmapp.ui.editors.method import bic_view, k_curve, k_field
from kmapp.ui.editors.sizes import size_limits
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.widgets import attempt, chart, fitted_chart, setting, view


def main_curves(workspace: Workspace) -> None:
    curves, suggested = workspace.analysis.fit.curves, workspace.analysis.choice.suggestion.k
    left, right = st.columns(2, gap="large")
    with left:
        k_curve(workspace, curves["inertia"], "Elbow: spread left inside the segments", suggested, "Suggested")
        st.caption("Inertia always falls as k grows. Look for the bend, after which it falls slowly.")
    with right:
        errors = curves["silhouette_error"]
        k_curve(workspace, curves["silhouette"], "Silhouette: how compact they are", suggested, "Suggested", errors)
        sampled = " Measured on a sample; the whiskers are standard errors." if errors.any() else ""
        st.caption(f"{SILHOUETTE_SCALE}{sampled}")


def more_scores(workspace: Workspace) -> None:
    analysis = workspace.analysis
    several = {"options": SCORES, "selection_mode": "multi", "label_visibility": "collapsed"}
    names = view(workspace, st.pills, "scores", list(SCORES)[:2], "Scores", **several)
    for first in range(0, len(names), 2):
        for column, name in zip(st.columns(2, gap="large"), names[first : first + 2], strict=False):
            score = score_by_k(analysis.fit, analysis.choice, name)
            with column:
                k_curve(workspace, score.values, score.title, score.best, "Best", score.errors)
                st.caption(score.reading)


def flow(workspace: Workspace) -> None:
    analysis = workspace.analysis
    found = splits_by_k(analysis.fit, analysis.choice)
    st.caption(
        "A real group stays in one piece as k grows. Where bands cross and reshuffle, the extra cuts are arbitrary."
    )
    clustering = analysis.fit.clustering
    colors = () if clustering.unshaped else analysis.fit.profiles.colors
    fitted_chart(split_flow(found, clustering.original.k, colors), "curve-flow")


def stability(workspace: Workspace) -> None:
    st.caption(
        f"The rows (a sample of at most {MOST_ROWS:,}) were redrawn many times and clustered again. The score is how "
        "well each segment came back: 1 is always the same rows, 0.75 is stable, and under 0.6 is not to be trusted."
    )
    chart(fitting.stability(workspace.analysis.description))


def verdict_shown(workspace: Workspace) -> Verdict:
    """On the segments in use. If their fit is refused, the suggestion must still be there to mend it."""
    try:
        return workspace.analysis.fit.verdict
    except InputError:
        return workspace.analysis.choice.verdict


with page("Choose k", "How many segments, and are they real?") as workspace:
    verdict = verdict_shown(workspace)
    suggested = verdict.suggestion.k
    with st.container(border=True):
        st.subheader(verdict.headline, anchor=False, help=verdict.evidence)
        is_shown = verdict.k == suggested and not verdict.method
        question = f"Why {suggested}?" if is_shown else f"For k-means, {suggested} segments are suggested."
        st.markdown(f"{verdict.meaning}\n\n**{question}** {verdict.suggestion.reason} {verdict.alternatives}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = METHODS[workspace.analysis.settings.fitting.method]
        if method.k != "found":
            k_field(workspace, st)
        size_limits(workspace, st.container(width="content"))
        widest = int(workspace.analysis.choice.sweep.index[-1])
        setting(
            workspace,
            st.number_input,
            "max_k",
            "Compare up to",
            shown=max(2, widest),
            min_value=2,
            max_value=100,
            width=170,
        )
        if workspace.analysis.choice.wanted_k != suggested and method.k != "found":
            is_automatic = method.k == "given" and workspace.analysis.choice.default_k() == suggested
            st.button(
                f"Use the suggested {suggested}",
                on_click=attempt(workspace.change, k=None if is_automatic else suggested),
            )
        st.caption("Or click a k in any chart.")
    if not method.minimises_inertia:
        own = f" {method.title} finds its own number of segments." if method.k == "found" else ""
        st.caption(f"The curves come from k-means, which looks for compact groups.{own}")
    elif workspace.analysis.settings.fitting.limits_sizes:
        st.caption("The curves and the suggested k leave the size limits out. Stability is measured within them.")
    if verdict.by_hand:
        st.caption(
            "k and the curves are of the fit before your merges and splits; the verdict and stability are of the "
            "segments after them. Under another k, a step that no longer finds its segments is set aside until it does."
        )
    tabs = {"Elbow and silhouette": main_curves, "More scores": more_scores, "How segments split": flow}
    if method.has_bic:
        tabs = {f"BIC: {method.title}": bic_view, **tabs}
    if widest > 1:  # otherwise every row is the same, as the verdict says
        lazy_tabs(workspace, "choose_k", {**tabs, "Stability": stability})
