"""Other ways to cut the table, a card for each."""

import html

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.alternatives import described
from kmapp.figures.cards import badge
from kmapp.figures.methods import small_map
from kmapp.phrases import count, percent
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.overview import styles
from kmapp.ui.widgets import attempt, fitted_chart, single_click_key

MOST_POINTS, MOST_NAMES = 1200, 6


def show_alternatives(workspace: Workspace) -> None:
    analysis = workspace.analysis
    if not (others := analysis.alternatives):
        st.info("No other view cuts this table in a way that truly differs.")
        return
    styles()
    for column, other in zip(st.columns(3), others, strict=False):
        with column.container(border=True, height="stretch", gap="xsmall"):
            _card(workspace, other)
    st.caption("Each map shows its own view, so the same row lies elsewhere on each.")


def _card(workspace: Workspace, other: Analysis) -> None:
    about, projection = described(other.fit, workspace.analysis.fit), other.fit.projection("pca", MOST_POINTS)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{about.title}**", width="stretch")
        adopt = attempt(workspace.change, **other.settings.options())
        st.button("Use this", key=single_click_key("alternative", other.settings), on_click=adopt)
    colors = other.fit.profiles.colors
    drawn = small_map(projection.points, other.fit.clustering.labels[projection.shown], colors)
    fitted_chart(
        drawn,
        f"rival-{other.features.view}-{other.settings.fitting.method}",
        key=f"other:{about.title}",
        config={"staticPlot": True},
    )
    st.caption(plain(about.built_on))
    cards = other.description.cards
    lines = (
        f'<div class="segment-line">{badge(card.cluster, colors)}<span>{html.escape(card.name)}</span>'
        f"<small>{percent(card.share)}</small></div>"
        for card in cards[:MOST_NAMES]
    )
    st.html("".join(lines))
    more = f"And {count(len(cards) - MOST_NAMES, 'smaller segment')}. " if len(cards) > MOST_NAMES else ""
    st.caption(plain(more + about.evidence))
