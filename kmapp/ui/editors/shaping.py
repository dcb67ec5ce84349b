"""The menu on a segment's card: merge it, split it, or look inside."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.inside import Evidence, evidence_inside
from kmapp.errors import InputError
from kmapp.figures.methods import small_map
from kmapp.phrases import count
from kmapp.segments.cards import Card
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.views.overview import segment_lines
from kmapp.ui.widgets import attempt, chart, single_click_key

MERGE, SPLIT, INSIDE = "Merge with…", "Split…", "Look inside"
MOST_PARTS = 12
_FEWEST_FOR_EVIDENCE = 20  # rows


def shaping_menu(workspace: Workspace, card: Card) -> None:
    analysis, key = workspace.analysis, f"shape:{card.cluster}"
    applies = {MERGE: analysis.k > 1, SPLIT: card.size > 1, INSIDE: card.size > 1 and not analysis.table.picture}
    if not any(applies.values()):
        return

    def look_inside() -> None:
        if st.session_state[key] == INSIDE:
            workspace.look_inside(card.cluster + 1)

    chosen = st.menu_button(
        f"Shape segment {card.cluster + 1}",
        [action for action, offered in applies.items() if offered],
        key=key,
        help="Merge, split or look inside",
        icon=":material/more_vert:",
        type="tertiary",
        on_click=attempt(look_inside),
    )
    if chosen == MERGE:
        _merge(workspace, analysis, card.cluster)
    elif chosen == SPLIT:
        _split(workspace, analysis, card.cluster)


@st.dialog("Merge segments")
def _merge(workspace: Workspace, analysis: Analysis, cluster: int) -> None:
    others, profiles = _closest_first(analysis, cluster), analysis.fit.profiles
    other = st.selectbox(
        f"Merge **{plain(analysis.titles[cluster])}** with",
        others,
        format_func=lambda at: f"{analysis.titles[at]} ({profiles.size_text(at)})",
        key=f"merge-with:{cluster}",
    )
    st.caption("The closest is listed first. No other row moves, and the other segments keep their names and colours.")
    _confirm(workspace, analysis, "Merge", lambda: analysis.merge(cluster + 1, other + 1))


def _closest_first(analysis: Analysis, cluster: int) -> list[int]:
    """The other segments, by how many of this one's rows have them as their runner-up, and then by distance."""
    placement, clustering = analysis.fit.placement, analysis.fit.clustering
    votes = np.bincount(placement.runner_up[placement.labels == cluster] + 1, minlength=analysis.k + 1)[1:]
    [apart] = clustering.geometry.between(clustering.centers[[cluster]], clustering.centers)
    return [at for at in np.lexsort((apart, -votes)).tolist() if at != cluster]


@st.dialog("Split a segment", width="medium")
def _split(workspace: Workspace, analysis: Analysis, cluster: int) -> None:
    try:
        with st.spinner("Looking for groups inside"):
            evidence = evidence_inside(analysis.fit, cluster)
        st.markdown(f"**{plain(analysis.titles[cluster])}**  \n{_finding(evidence)}", help=evidence.verdict.evidence)
        left, right = st.columns(2, gap="medium")
        has_groups = evidence.verdict.structure.level != "none"
        suggested = int(np.clip(evidence.verdict.k, 2, MOST_PARTS)) if has_groups else 2
        into = right.number_input("Parts", 2, MOST_PARTS, suggested, key=f"split-into:{cluster}:{suggested}", width=150)
        after = analysis.split(cluster + 1, into)
    except InputError as error:
        st.error(told(str(error)))
        return
    projection, profiles = evidence.projection, after.fit.profiles
    with left:
        drawn = small_map(projection.points, after.fit.clustering.labels[projection.shown], profiles.colors)
        chart(drawn, key="split-map", config={"staticPlot": True})
        st.caption(projection.faithfulness)
    with right:
        segment_lines(after, [cluster, *range(analysis.k, after.k)])
    _confirm(workspace, analysis, "Split", lambda: after)


def _finding(evidence: Evidence) -> str:
    structure, k = evidence.verdict.structure, evidence.verdict.k
    if structure.level == "clear":
        return f"There are **{k} clear groups** inside it."
    if structure.level == "weak":
        return f"Its rows **bunch together a little**: {count(k, 'part')} are a fair summary, but their edges are soft."
    if structure.rows < _FEWEST_FOR_EVIDENCE:
        return "It has **too few rows to tell** whether there are groups inside."
    return "There are **no natural groups** inside it. A split gives slices, whose borders are a choice."


def _confirm(workspace: Workspace, analysis: Analysis, label: str, shaped: Callable[[], Analysis]) -> None:
    """Only while `analysis` is still the one in use, so a second click takes no second step."""
    row = st.container(horizontal=True)
    if row.button(label, key=single_click_key("shape", label), type="primary"):
        try:
            if workspace.analysis is analysis:
                workspace.change(steps=shaped().settings.fitting.steps)
        except InputError as error:
            st.error(told(str(error)))
            return
        st.rerun()
    if row.button("Cancel", key="shape:cancel"):
        st.rerun()
