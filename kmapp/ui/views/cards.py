"""A card per segment, with its name and note open to editing."""

import html

import streamlit as st

from kmapp.analysis import LONGEST_NAME, Analysis
from kmapp.analysis.explaining import examples_of
from kmapp.phrases import percent
from kmapp.segments.cards import Card, firmness
from kmapp.segments.naming.wording import spoken
from kmapp.segments.traits import Trait
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.overview import badge, bar, styles
from kmapp.ui.widgets import attempt, view

PER_PAGE = 24
EDIT = "Rename or add a note"


def card_view(workspace: Workspace) -> None:
    analysis, cards = workspace.analysis, workspace.analysis.description.cards
    styles()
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
                    _editor(workspace, card)


def _card(analysis: Analysis, card: Card) -> str:
    whole = "rows" if analysis.fit.clustering.sizes.sum() > 0.99 * len(analysis.segments) else "clustered rows"
    parts = [
        f'<div class="head">{badge(card.cluster)}{html.escape(card.name)}</div>',
        f'<div class="share"><b>{percent(card.share)}</b> of {whole} ({card.size:,})</div>',
        bar(card.cluster, card.share),
    ]
    if card.value_share is not None:
        told = f"<b>{percent(card.value_share)}</b> of {html.escape(spoken(analysis.description.value_column))}"
        parts.append(f'<div class="share">{told}</div>{bar(card.cluster, card.value_share)}')
    if card.note:
        parts.append(f'<p class="note">{html.escape(card.note)}</p>')
    parts.append(_traits(card.traits) or "<ul><li>Close to the overall picture.</li></ul>")
    if card.outcomes:
        parts.append(
            f'<div class="also">Also, from columns that did not shape the segments</div>{_traits(card.outcomes)}'
        )
    word, fate = firmness(stability := analysis.fit.stability[card.cluster])
    foot = [f"{word} ({percent(stability)}): it {fate} when the analysis is repeated"]
    for title, rows in zip(("Typical", "Borderline"), examples_of(analysis.fit)[card.cluster], strict=True):
        if len(rows):
            foot.append(f"{title}: {' · '.join(name[:40] for name in analysis.prepared.row_names(rows[:3]))}")
    parts.append(f'<div class="foot">{"<br>".join(map(html.escape, foot))}</div>')
    return f'<div class="segment-card">{"".join(parts)}</div>'


def _traits(traits: tuple[Trait, ...]) -> str:
    marks = {True: '<i title="Higher">▲</i>', False: '<i title="Lower">▼</i>'}
    lines = "".join(f"<li>{marks[trait.higher]}<span>{html.escape(trait.sentence)}</span></li>" for trait in traits)
    return lines and f"<ul>{lines}</ul>"


@st.dialog("Name and note", dismissible=False)  # so that a stray click cannot discard what was typed
def _editor(workspace: Workspace, card: Card) -> None:
    def save() -> None:
        name, note = st.session_state.segment_name, st.session_state.segment_note
        workspace.edit(segment=card.cluster + 1, name=None if name == card.name else name, note=note)

    with st.form("segment", border=False):
        st.text_input("Name", card.name, LONGEST_NAME, "segment_name", help="Clear it to get the suggestion back.")
        st.text_area("Note", card.note, max_chars=1000, key="segment_note")
        row = st.container(horizontal=True)
        pressed = (
            row.form_submit_button("Save", type="primary", on_click=attempt(save)),
            row.form_submit_button("Cancel"),
        )
    if refusal := st.session_state.pop("refusal", None):
        st.error(plain(refusal))
    elif any(pressed):
        st.rerun()
