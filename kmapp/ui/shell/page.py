"""The frame around every page: its workspace, title, empty state, progress and errors."""

import html
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp import progress
from kmapp.errors import InputError
from kmapp.phrases import count
from kmapp.ui.assets import asset
from kmapp.ui.editors.opening import has_arrived, offer_upload
from kmapp.ui.shell.server import WARMING
from kmapp.ui.shell.store import STORE
from kmapp.ui.shell.tab import find_workspace
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.views.downloads import take_download_refusal
from kmapp.ui.views.kept import kept_work_line, kept_work_menu
from kmapp.ui.widgets import attempt, samples, single_click_key

EXPIRED = (
    "This tab's table has expired: it was idle for long, the server needed the memory, or the app was restarted. "
    "Open it again, and the names, notes and settings that this browser has kept come back."
)
UNEXPECTED = (
    "kmapp ran into a fault of its own on this page. Your table and settings are kept; the details are in its log."
)
STARTING = "Starting the engine. The first time after installing, it compiles for some 15 seconds."
REDRAW_SECONDS = 0.1


@contextmanager
def page(title: str, question: str, *, needs_table: bool = True) -> Iterator[Workspace]:
    st.set_page_config(f"{title} · kmapp")
    st.html(f"<style>{asset('shell.css')}</style>")
    with st.container(key="shell"):
        workspace = find_workspace()
        working = st.empty()
    token = st.session_state.token
    with st.container(key="heading", horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(question, width="content")
    card, alerts = st.sidebar.empty(), st.container(key="alerts")
    _show_table(card, workspace)
    undoing = st.sidebar.empty()
    if st.session_state.get("expired"):
        alerts.info(EXPIRED, icon=":material/hourglass_bottom:")
    if refusal := st.session_state.pop("refusal", None) or take_download_refusal():
        alerts.container(key="refusal").error(told(refusal), icon=":material/block:")
    if needs_table and not workspace.has_table:
        _offer_tables(workspace)
        st.stop()
    if workspace.has_table:
        kept_work_line(alerts, workspace)
        kept_work_menu(st.sidebar, workspace)
        _offer_way_out(alerts, workspace)
    try:
        with progress.listening(_progress_bar(working)):
            yield workspace
        workspace.release_earlier_table()
        if workspace.can_undo:
            undoing.button(
                plain(workspace.undo_label), "back", on_click=workspace.undo, type="tertiary", icon=":material/undo:"
            )
    except InputError as error:
        _offer_way_back(alerts, workspace, str(error))
    except Exception:
        logging.getLogger("kmapp").exception("The %s page failed", title)
        _offer_way_back(alerts, workspace, UNEXPECTED, key="fault")
    finally:
        STORE.weigh(token)
    working.empty()
    _show_table(card, workspace)


def _progress_bar(slot: DeltaGenerator) -> progress.Listener:
    """Drawn from the first report, since the next may be far off; the style sheet hides it for half a second."""
    script_thread, drawn_at, drawn = threading.current_thread(), 0.0, ""

    def listen(doing: str, done: float | None) -> None:
        nonlocal drawn_at, drawn
        if threading.current_thread() is not script_thread:
            return
        doing = STARTING if WARMING.is_set() else doing
        if doing != drawn or time.monotonic() - drawn_at > REDRAW_SECONDS:
            drawn_at, drawn = time.monotonic(), doing
            share = "" if done is None else f' value="{done:.3f}"'
            # Drawing is also where Streamlit raises if a setting has changed since, which abandons the work.
            slot.html(f'<label class="working" role="status">{html.escape(doing)}<progress{share}></progress></label>')

    return listen


def _show_table(slot: DeltaGenerator, workspace: Workspace) -> None:
    name, size = "No table is open", ""
    if workspace.has_table:
        table = workspace.analysis.table
        name, size = table.name, f"{count(len(table.frame), 'row')} · {count(table.frame.shape[1], 'column')}"
    slot.html(f'<div class="open-table"><b>{html.escape(name)}</b><span>{size}</span></div>')


def _offer_tables(workspace: Workspace) -> None:
    if has_arrived(workspace):
        st.switch_page("pages/data.py")  # which reads it, and shows how
    st.subheader("Open a table first", anchor=False)
    offer_upload(workspace)
    st.subheader("Or try a sample", anchor=False)
    samples(workspace)


def _offer_way_out(alerts: DeltaGenerator, workspace: Workspace) -> None:
    if (outer := workspace.outer) and (part := workspace.analysis.table.part):
        row = alerts.container(key="inside", horizontal=True, vertical_alignment="center")
        key = single_click_key("outside", outer.table.digest)
        row.button("Back to all segments", key=key, icon=":material/arrow_back:", on_click=workspace.look_outside)
        rows = f"{len(part.rows):,} of {count(len(outer.table.frame), 'row')}"
        row.markdown(f"Inside **{plain(part.segment)}**: {rows}. What you do here leaves the whole table as it is.")


def _offer_way_back(alerts: DeltaGenerator, workspace: Workspace, message: str, key: str = "refused") -> None:
    box = alerts.container(key=key)
    box.error(told(message), icon=":material/error:")
    row = box.container(horizontal=True)
    if workspace.can_undo:
        row.button("Undo the last change", key="undo", icon=":material/undo:", on_click=workspace.undo)
    if workspace.has_table and not workspace.is_default:
        row.button("Reset all settings", key="reset", icon=":material/restart_alt:", on_click=attempt(workspace.reset))
