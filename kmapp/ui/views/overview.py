"""The result at a glance: the verdict, the map and the segments' sizes."""

import html
from collections.abc import Callable, Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp.analysis import Analysis
from kmapp.figures.cards import badge, bar, style_sheet
from kmapp.io.cells import quoted
from kmapp.phrases import count, listed
from kmapp.segments.naming.wording import item
from kmapp.ui.assets import asset
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.in_use import hint, view_in_use
from kmapp.ui.views.kinds import kind_title, kind_view
from kmapp.ui.views.maps import projection_figure, sample_note
from kmapp.ui.widgets import chart, notices

MOST_LISTED = 10
MOST_DRAWN = 2000  # few enough to draw without WebGL, which is slow to start


def styles() -> None:
    st.html(f"<style>{style_sheet()}{asset('segments.css')}</style>")


def verdict_line(analysis: Analysis) -> str:
    return f"{analysis.fit.verdict.headline}."


def first_look(workspace: Workspace) -> Callable[[], object]:
    """The verdict takes longest, so it is left to the function that comes back."""
    styles()
    analysis = workspace.analysis
    offers = st.container()
    left, right = st.columns([2, 1] if kind_title(analysis) else [3, 2], gap="large")
    with right:
        headline = st.markdown(f"**{count(analysis.k, 'segment')}**")
        links = _segment_list(analysis)
    with left:
        if kind_title(analysis):
            kind_view(workspace, brief=True)
        else:
            projection = analysis.fit.projection("pca", MOST_DRAWN)
            chart(projection_figure(analysis, projection, height=400, legend=False), key="first_look")
            st.caption(f"{projection.faithfulness} {sample_note(analysis, projection.shown)}")
    notices(notice for notice in analysis.features.notices if notice.warning and not notice.answers)

    def finish() -> None:
        headline.markdown(f"**{verdict_line(analysis)}**")
        with offers:
            view_in_use(workspace)
        with links:
            hint(workspace)

    return finish


def _brief(column: str) -> str:
    return quoted(item(column), 32)[1:-1]


def segment_lines(analysis: Analysis, clusters: Iterable[int]) -> None:
    profiles = analysis.fit.profiles
    lines = (
        f'<div class="segment-line">{badge(at, profiles.colors)}<span>{html.escape(analysis.names[at])}</span>'
        f"<small>{profiles.size_text(at)}</small>{bar(at, profiles.shares[at], profiles.colors)}</div>"
        for at in clusters
    )
    st.html("".join(lines))


def _segment_list(analysis: Analysis) -> DeltaGenerator:
    """Returns the row of links under it."""
    shown = analysis.description.cards if analysis.k <= MOST_LISTED + 1 else analysis.description.cards[:MOST_LISTED]
    profiles = analysis.fit.profiles
    segment_lines(analysis, range(len(shown)))
    features, total = analysis.features, len(analysis.segments)
    told = [f"Built on {listed(map(_brief, features.fitted), quote='')}."]
    if unused := [name for name in features.plan if name not in features.fitted and name != features.label_column]:
        told.append(f"Not on {listed(map(_brief, unused), quote='', last='or')}.")
    if unplaced := total - int(analysis.fit.clustering.sizes.sum()):
        told.append(f"In no segment: {count(unplaced, 'row')}. The download says why.")
    if profiles.weighting_note:
        told.append(profiles.weighting_note)
    more = f"And {analysis.k - MOST_LISTED:,} more segments. " if analysis.k > len(shown) else ""
    st.caption(plain(more + " ".join(told)))
    links = st.container(horizontal=True, gap="xsmall", key="onwards")
    links.page_link("pages/profiles.py", label="See who is in each segment", icon=":material/arrow_forward:")
    links.page_link("pages/prepare.py", label="Choose columns", icon=":material/tune:")
    return links
