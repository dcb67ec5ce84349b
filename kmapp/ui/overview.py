"""The result at a glance: the verdict, the map and the segments' sizes."""

import html

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.figures.style import color
from kmapp.phrases import count, percent
from kmapp.ui.assets import asset
from kmapp.ui.kind_view import kind_title, kind_view
from kmapp.ui.map_view import projection_figure, sample_note
from kmapp.ui.widgets import chart, notices
from kmapp.ui.workspace import Workspace


def styles() -> None:
    st.html(f"<style>{asset('segments.css')}</style>")


def badge(cluster: int) -> str:
    return f'<span class="segment-badge" style="border-color:{color(cluster)}">{cluster + 1}</span>'


def bar(cluster: int, share: float) -> str:
    return f'<div class="segment-bar"><div style="width:{share:.1%};background:{color(cluster)}"></div></div>'


def verdict_line(analysis: Analysis) -> str:
    verdict = analysis.verdict
    chosen = f" You are looking at {count(analysis.k, 'segment')}." if analysis.k != verdict.suggestion.k else ""
    return f"{verdict.headline}.{chosen}"


def first_look(workspace: Workspace) -> None:
    styles()
    analysis = workspace.analysis
    left, right = st.columns([2, 1] if kind_title(analysis) else [3, 2], gap="large")
    with right.container(height=380 if analysis.k > 6 else "content", border=False):
        headline = st.empty()  # the verdict takes longest, so it comes last
        lines = (
            f'<div class="segment-line">{badge(card.cluster)}<span>{html.escape(card.name)}</span>'
            f"<small>{count(card.size, 'row')} · {percent(card.share)}</small>{bar(card.cluster, card.share)}</div>"
            for card in analysis.cards
        )
        st.html("".join(lines))
    if unplaced := len(analysis.segments) - int(analysis.clustering.sizes.sum()):
        right.caption(f"In no segment: {count(unplaced, 'row')}. The download says why for each.")
    right.page_link("pages/profiles.py", label="See who is in each segment", icon=":material/arrow_forward:")
    with left:
        if kind_title(analysis):
            kind_view(workspace, brief=True)
        else:
            projection = analysis.projection("pca")
            chart(projection_figure(analysis, projection, height=400, legend=False), key="first_look")
            st.caption(f"{projection.faithfulness} {sample_note(analysis, projection.shown)}")
    headline.markdown(f"**{verdict_line(analysis)}**")
    notices(notice for notice in analysis.features.notices if notice.warning)
