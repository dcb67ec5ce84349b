"""Taking a table as another kind of data, and going back."""

from datetime import date
from typing import Any

import streamlit as st

from kmapp.prepare.kinds.recognition import Offer
from kmapp.reshape.parts import PARTS, find_parts
from kmapp.settings import Shaping
from kmapp.settings.shaping import LONGEST_PERIOD, DataKind, as_day
from kmapp.ui.editors.text import text_model_field
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, setting

KINDS = {
    "table": "A plain table",
    "transactions": "Transactions",
    "text": "Free text",
    "geo": "Places",
    "series": "Time series",
}
TAKEN = {
    "transactions": "The transactions are rolled up to **one row per customer**: how recently, how often and how much.",
    "text": "The rows are clustered by **the topic of their text**.",
    "geo": "The rows are clustered by **location on the globe**.",
    "series": "Each row is a time series, clustered by **its shape**.",
}
_PARTS_OF = {"transactions": PARTS, "geo": ("latitude", "longitude")}


def recognised(workspace: Workspace) -> tuple[DataKind, tuple[Offer, ...]]:
    """From the columns' roles alone, so that the choice is there when the table cannot be prepared."""
    return workspace.analysis.prepared.recognised()


def _take_as(workspace: Workspace, kind: str, **columns: str | None) -> None:
    shaping = workspace.analysis.settings.shaping
    period = {"as_of": shaping.as_of, "period_days": shaping.period_days} if kind == "transactions" else {}
    workspace.change(**dict(Shaping()) | period | {"kind": kind, **columns})


def kind_offers(workspace: Workspace) -> None:
    """What the table is being taken for, with the way back; or else what it could be taken for."""
    kind, offers = recognised(workspace)
    line: dict[str, Any] = {"border": True, "horizontal": True, "vertical_alignment": "center"}
    if kind == "image":
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            k = workspace.analysis.choice.wanted_k
            setting(workspace, st.number_input, "k", "Colours", shown=k, min_value=1, max_value=256, width=150)
            hint = "At 0 only colour counts. Higher values make each segment a compact region of the image."
            weights = sorted({0, 0.25, 0.5, 1, 2, 4, workspace.analysis.settings.shaping.position})
            look = {"options": weights, "format_func": "{:g}".format, "help": hint, "width": 260}
            setting(workspace, st.select_slider, "position", "How much position counts", **look)
    elif kind in TAKEN:
        with st.container(**line):
            st.markdown(TAKEN[kind], width="stretch")
            if kind == "transactions" and workspace.analysis.table.rollup:
                _period(workspace)
            back = attempt(_take_as, workspace, "table")
            st.button("Use as a plain table", key="kind:table", icon=":material/undo:", on_click=back)
        if kind == "text":
            text_model_field(workspace)
    for offer in offers if kind == "table" else ():
        with st.container(**line):
            st.markdown(f":blue[:material/lightbulb:] {plain(offer.sentence)}", width="stretch")
            st.button(offer.action, key=f"kind:{offer.kind}", on_click=attempt(_take_as, workspace, offer.kind))


def _period(workspace: Workspace) -> None:
    shaping = workspace.analysis.settings.shaping
    with st.popover("Period", icon=":material/date_range:"):
        as_of = as_day(shaping.as_of) if shaping.as_of else None
        st.session_state.as_of = as_of
        st.date_input(
            "The last day that counts",
            None,
            min_value=date.min,
            max_value=date.max,
            key="as_of",
            format="YYYY-MM-DD",
            help="By default, the last in the file.",
            on_change=attempt(lambda: workspace.change(as_of=st.session_state.as_of)),
        )
        limits = {"min_value": 1, "max_value": LONGEST_PERIOD, "placeholder": "All of them"}
        setting(workspace, st.number_input, "period_days", "Days that count, up to that one", **limits)


def kind_form(workspace: Workspace) -> None:
    """For a table that was not recognised, or whose columns were mistaken. Nothing changes until it is applied."""
    analysis, scope = workspace.analysis, f"as:{workspace.analysis.table.digest}"
    frame, shaping = (analysis.table.origin or analysis.table).frame, analysis.settings.shaping
    at = list(KINDS).index(recognised(workspace)[0])
    kind = st.radio("The rows are", list(KINDS), at, format_func=KINDS.__getitem__, horizontal=True, key=scope)
    parts, named = _PARTS_OF.get(kind, ()), {}
    found = find_parts(frame, Shaping()) if kind == "transactions" else {}
    for place, part in zip(st.columns(3) * 2, parts, strict=False):
        option, columns = f"{part}_column", list(frame.columns)
        named[option] = place.selectbox(
            part.capitalize(),
            columns,
            columns.index(own) if (own := getattr(shaping, option)) else None,
            key=f"{scope}:{part}",
            placeholder=f"Automatic: {found[part]}" if part in found else "Automatic",
            help=Shaping.model_fields[option].description,
        )
    if kind in ("text", "series"):
        st.caption("The columns are found for you, and can be changed on the Prepare page.")
    st.button("Apply", key="apply_kind", on_click=attempt(_take_as, workspace, kind, **named))
