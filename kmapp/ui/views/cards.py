"""A card per segment, with its name and note open to editing."""

from collections.abc import Iterator

import streamlit as st

from kmapp.analysis import LONGEST_NAME, Analysis
from kmapp.analysis.explaining import examples_of
from kmapp.figures.cards import KEY, card_html, strips
from kmapp.segments.cards import Card, firmness, stability_text
from kmapp.segments.naming.names import other_names
from kmapp.ui.editors.shaping import shaping_menu
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.overview import styles
from kmapp.ui.widgets import attempt, view

PER_PAGE = 24
EDIT = "Rename or add a note"
_NEARLY_ALL = 0.99
_LONGEST_ACTION = 200
_EXAMPLES, _LONGEST_LABEL = 3, 40


def card_view(workspace: Workspace) -> None:
    analysis, cards = workspace.analysis, workspace.analysis.description.cards
    styles()
    st.html(strips(cards, analysis.fit.profiles, analysis.description.value))
    if len(cards) > PER_PAGE:
        firsts = {"options": range(0, len(cards), PER_PAGE), "width": 240}
        first = view(workspace, st.selectbox, "cards", 0, "Segments", format_func=lambda at: f"From {at + 1}", **firsts)
        cards = cards[first : first + PER_PAGE]
    across = 2 if len(cards) in (1, 2, 4) else 3
    for first in range(0, len(cards), across):
        for column, card in zip(st.columns(across), cards[first : first + across], strict=False):
            with column.container(border=True, height="stretch", key=f"card-{card.cluster}"):
                st.html(_card(analysis, card))
                if st.button(EDIT, f"edit:{card.cluster}", EDIT, icon=":material/edit:", type="tertiary"):
                    st.session_state.segment_name, st.session_state.offered_name = card.name, None
                    _editor(workspace, card)
                shaping_menu(workspace, card)
    st.caption(KEY)


def _card(analysis: Analysis, card: Card) -> str:
    profiles = analysis.fit.profiles
    whole = "rows" if profiles.sizes.sum() > _NEARLY_ALL * len(analysis.segments) else "clustered rows"
    described, foot = analysis.description, list(_foot(analysis, card.cluster))
    return card_html(card, profiles, described.value, described.outcomes, whole, foot)


def _foot(analysis: Analysis, cluster: int) -> Iterator[str]:
    stability = analysis.fit.stability[cluster]
    yield f"{firmness(stability)[0]}: {stability_text(stability)} match when the analysis is repeated"
    for title, rows in zip(("Typical", "Borderline"), examples_of(analysis.fit)[cluster], strict=True):
        if len(rows):
            labels = analysis.prepared.row_names(rows[:_EXAMPLES])
            yield f"{title}: {' · '.join(label[:_LONGEST_LABEL] for label in labels)}"


@st.dialog("Name, note and action", dismissible=False)  # so that a stray click cannot discard what was typed
def _editor(workspace: Workspace, card: Card) -> None:
    def save() -> None:
        name, note = st.session_state.segment_name, st.session_state.segment_note
        action = st.session_state.segment_action
        workspace.edit(segment=card.cluster + 1, name=None if name == card.name else name, note=note, action=action)

    def take_offered() -> None:
        st.session_state.segment_name = st.session_state.offered_name or card.name

    if offered := other_names(workspace.analysis.fit.profiles, card.cluster, workspace.analysis.names):
        st.pills("Other ways to say it", offered, format_func=plain, key="offered_name", on_change=take_offered)
    with st.form("segment", border=False):
        st.text_input("Name", max_chars=LONGEST_NAME, key="segment_name", help="Clear it to get the suggestion back.")
        st.text_area("Note", card.note, max_chars=max(1000, len(card.note)), key="segment_note")
        hint = "What the business should do about them. Actions are gathered on the closing slide."
        st.text_input("Action", card.action, max(_LONGEST_ACTION, len(card.action)), "segment_action", help=hint)
        row = st.container(horizontal=True)
        pressed = (
            row.form_submit_button("Save", type="primary", on_click=attempt(save)),
            row.form_submit_button("Cancel"),
        )
    if refusal := st.session_state.pop("refusal", None):
        st.error(plain(refusal))
    elif any(pressed):
        st.rerun()
