"""Opening a file or pasted cells, and the overrides for how they are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from kmapp.errors import InputError
from kmapp.io import Decisions, read_table
from kmapp.settings import Reading
from kmapp.settings.reading import SEPARATORS
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.widgets import attempt, chart

PASTED = "Pasted cells"
_WAITING = "waiting_file"
_DECIMALS = {".": "point (1,234.5)", ",": "comma (1.234,5)"}
_SCRIPTS = {"cp1252": "Western", "cp1250": "Central European", "cp1254": "Turkish", "cp1253": "Greek"}
_SCRIPTS |= {"cp1251": "Cyrillic", "gb18030": "Chinese", "cp932": "Japanese", "cp949": "Korean"}
_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16"} | {name: f"{name} ({told})" for name, told in _SCRIPTS.items()}
_DATE_ORDERS = {"day-first": "day first (31/12)", "month-first": "month first (12/31)"}


@dataclass(frozen=True)
class WaitingFile:
    """A file that has arrived and is not open: it is about to be read, or was refused."""

    name: str
    data: bytes
    reading: Reading
    refusal: str = ""


def offer_upload(workspace: Workspace) -> None:
    # A new key after each file empties the uploader, so the same file can be chosen again.
    key = f"upload:{st.session_state.setdefault('uploads', 0)}"

    def arrived() -> None:
        if file := st.session_state[key]:
            workspace.view[_WAITING] = WaitingFile(file.name, file.getvalue(), Reading())
            st.session_state.uploads += 1

    st.file_uploader("A CSV, Excel, OpenDocument, Parquet or text file, or an image", key=key, on_change=arrived)


def load_ahead() -> None:
    """The browser takes a second to load its code for charts and tables. It can do so while a file is chosen."""
    with st.container(key="ahead"):
        chart({"data": [{"type": "scatter", "mode": "markers", "y": [0, 1]}]}, height=200)
        st.dataframe([[0]], height=1)


def offer_paste(workspace: Workspace) -> None:
    def arrived() -> None:
        data = st.session_state.pasted.encode(errors="replace")
        workspace.view[_WAITING] = WaitingFile(PASTED, data, Reading(encoding="utf-8"))

    with st.form("paste", clear_on_submit=True, border=False):
        hint = "Copy them from a spreadsheet or a web page, with the column names."
        st.text_area("Or paste cells", key="pasted", placeholder=hint, height=68)
        st.form_submit_button("Read the cells", key="read_pasted", on_click=arrived)


def has_arrived(workspace: Workspace) -> bool:
    return _WAITING in workspace.view and not workspace.view[_WAITING].refusal


def open_waiting_file(workspace: Workspace) -> None:
    """Open what has arrived. If it is refused, say why and offer the overrides; the open table stays."""
    waiting: WaitingFile | None = workspace.view.get(_WAITING)
    if waiting is None:
        return
    if not waiting.refusal:
        try:
            table = read_table(waiting.data, waiting.reading, name=waiting.name)
        except InputError as error:
            waiting = workspace.view[_WAITING] = replace(waiting, refusal=str(error))
        else:
            del workspace.view[_WAITING]
            workspace.open(table, waiting.data, **dict(waiting.reading))
            st.rerun()

    def change(**options: Any) -> None:
        workspace.view[_WAITING] = WaitingFile(waiting.name, waiting.data, waiting.reading.changed(**options))

    with st.container(border=True):
        kept = " The table below is still open." if workspace.has_table else ""
        st.error(f"**{plain(waiting.name)} was not opened.** {told(waiting.refusal)}{kept}", icon=":material/block:")
        with st.expander("Change how this file is read", expanded="(--" in waiting.refusal):
            overrides("waiting", waiting.reading, change)
        st.button("Discard this file", key="discard", on_click=lambda: workspace.view.pop(_WAITING, None))


def overrides(
    scope: str,
    reading: Reading,
    change: Callable[..., None],
    found: Decisions | None = None,
    columns: Sequence[str] = (),
) -> None:
    """A field for each reading option that applies. An empty field is automatic, and shows what was found."""

    def field(
        widget: Callable[..., Any], name: str, label: str, words: dict[str, str] | None = None, **kwargs: Any
    ) -> None:
        key, value, answer = f"{scope}:{name}", getattr(reading, name), getattr(found, name, None)
        st.session_state[key] = list(value) if isinstance(value, tuple) else value
        if words is not None:
            options = [*words, *([value] if value is not None and value not in words else [])]
            kwargs |= {"options": options, "index": None, "format_func": lambda option: words.get(option, option)}
            answer = words.get(answer or "", answer)
        automatic = "Automatic" if answer is None else f"Automatic: {answer}"
        store = attempt(lambda: change(**{name: st.session_state[key]}))
        widget(
            label,
            key=key,
            on_change=store,
            placeholder=automatic,
            help=Reading.model_fields[name].description,
            **kwargs,
        )

    format = found.format if found else None
    first, second, third = st.columns(3)
    with first:
        field(st.selectbox, "decimal", "Decimal mark", _DECIMALS)
        field(st.selectbox, "date_order", "Date order", _DATE_ORDERS)
        if format in ("workbook", None):
            sheets = {name: name for name in found.sheets} if found else {}
            field(st.selectbox, "sheet", "Sheet", sheets, accept_new_options=not found)
    if format != "Parquet":
        with second:
            field(st.number_input, "header_row", "Header row", min_value=0, value=None)
            field(st.number_input, "header_height", "Header height", min_value=1, max_value=10, value=None)
            field(st.number_input, "footer_rows", "Footer rows", min_value=0, value=None)
    if format in ("text", None):
        with third:
            field(st.selectbox, "separator", "Separator", SEPARATORS, accept_new_options=True)
            field(st.selectbox, "encoding", "Encoding", _ENCODINGS, accept_new_options=True)
    for place, name in zip(st.columns(2), ("number_columns", "text_columns"), strict=True) if columns else ():
        with place:
            options = list(dict.fromkeys([*columns, *getattr(reading, name)]))
            field(st.multiselect, name, name.replace("_", " ").capitalize(), options=options)
