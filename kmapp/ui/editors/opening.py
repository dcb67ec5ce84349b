"""Opening a file or pasted cells."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.settings import Reading
from kmapp.ui.editors.reading import encoding_picker, overrides
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.uploads import file_drop
from kmapp.ui.widgets import chart

PASTED = "Pasted cells"
_WAITING = "waiting_file"


@dataclass(frozen=True)
class WaitingFile:
    """A file that has arrived and is not open: it is about to be read, or was refused."""

    name: str
    data: bytes
    reading: Reading
    refusal: str = ""
    option: str | None = None  # the setting that would mend it


def offer_upload(workspace: Workspace) -> None:
    def arrived(name: str, data: bytes) -> None:
        workspace.view[_WAITING] = WaitingFile(name, data, Reading())

    file_drop("A table as CSV, Excel, Parquet, SPSS, JSON or another usual format, or an image", "upload", arrived)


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
            waiting = workspace.view[_WAITING] = replace(waiting, refusal=str(error), option=error.option)
        else:
            del workspace.view[_WAITING]
            workspace.open(table, waiting.data, **dict(waiting.reading))
            st.rerun()

    def change(**options: Any) -> None:
        workspace.view[_WAITING] = WaitingFile(waiting.name, waiting.data, waiting.reading.changed(**options))

    with st.container(border=True):
        kept = " The table below is still open." if workspace.has_table else ""
        st.error(f"**{plain(waiting.name)} was not opened.** {told(waiting.refusal)}{kept}", icon=":material/block:")
        if waiting.option == "encoding":
            encoding_picker("waiting", waiting.data, None, change)
        with st.expander("Change how this file is read", expanded=waiting.option in Reading.model_fields):
            overrides("waiting", waiting.reading, change)
        st.button("Discard this file", key="discard", on_click=lambda: workspace.view.pop(_WAITING, None))
