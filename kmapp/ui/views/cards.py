"""A card per segment, with its name and note open to editing."""

import html
from collections.abc import Iterator

import streamlit as st

from kmapp.analysis import LONGEST_NAME, Analysis
from kmapp.analysis.explaining import examples_of, quotations_of
from kmapp.phrases import count, percent
from kmapp.segments.cards import Card, firmness, stability_text
from kmapp.segments.naming.portraits import Trait
from kmapp.ui.editors.shaping import shaping_menu
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.overview import badge, bar, styles
from kmapp.ui.widgets import attempt, view

PER_PAGE = 24
EDIT = "Rename or add a note"
_NEARLY_ALL = 0.99
_EXAMPLES, _LONGEST_LABEL = 3, 40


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
                shaping_menu(workspace, card)


def _card(analysis: Analysis, card: Card) -> str:
    profiles = analysis.fit.profiles
    whole = "rows" if profiles.sizes.sum() > _NEARLY_ALL * len(analysis.segments) else "clustered rows"
    size = f"weighted ({count(card.size, 'row')})" if profiles.weight_column else f"of {whole} ({card.size:,})"
    parts = [
        f'<div class="head">{badge(card.cluster, profiles.colors)}{html.escape(card.name)}</div>',
        f'<div class="share"><b>{percent(card.share)}</b> {size}</div>',
        bar(card.cluster, card.share, profiles.colors),
    ]
    if card.value_share is not None and analysis.description.value:
        value = html.escape(analysis.description.value.name)
        parts.append(f'<div class="share"><b>{percent(card.value_share)}</b> of {value}</div>')
        parts.append(bar(card.cluster, card.value_share, profiles.colors))
    if card.note:
        parts.append(f'<p class="note">{html.escape(card.note)}</p>')
    parts.append(_traits(card.traits) or "<ul><li>Close to the overall picture.</li></ul>")
    parts += [f'<p class="note">{html.escape(text)}</p>' for text in quotations_of(analysis.fit)[card.cluster]]
    if card.outcomes:
        parts += ['<div class="also">Also, from columns that did not shape the segments</div>', _traits(card.outcomes)]
    parts.append(f'<div class="foot">{"<br>".join(map(html.escape, _foot(analysis, card.cluster)))}</div>')
    return f'<div class="segment-card">{"".join(parts)}</div>'


def _foot(analysis: Analysis, cluster: int) -> Iterator[str]:
    stability = analysis.fit.stability[cluster]
    word, fate = firmness(stability)
    yield f"{word}: it {fate} when the analysis is repeated (match: {stability_text(stability)})"
    for title, rows in zip(("Typical", "Borderline"), examples_of(analysis.fit)[cluster], strict=True):
        if len(rows):
            labels = analysis.prepared.row_names(rows[:_EXAMPLES])
            yield f"{title}: {' · '.join(label[:_LONGEST_LABEL] for label in labels)}"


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
        st.text_area("Note", card.note, max_chars=max(1000, len(card.note)), key="segment_note")
        row = st.container(horizontal=True)
        pressed = (
            row.form_submit_button("Save", type="primary", on_click=attempt(save)),
            row.form_submit_button("Cancel"),
        )
    if refusal := st.session_state.pop("refusal", None):
        st.error(plain(refusal))
    elif any(pressed):
        st.rerun()
