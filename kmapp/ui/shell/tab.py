"""Which workspace belongs to this browser tab, and the exchange with the browser's storage."""

import re

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmapp.ui.assets import asset
from kmapp.ui.shell.store import STORE
from kmapp.ui.shell.workspace import Workspace


def find_workspace() -> Workspace:
    """A new connection first asks the tab for its token; the script stops here and runs again with the answer."""
    state = st.session_state
    if "token" not in state:
        _mount(known=False)
        st.stop()
    workspace, new = STORE.get(state.token)
    if new:
        _claim(state.token)
    if new and state.get("had_table"):
        state.expired = True
    elif workspace.has_table:
        state.expired = False
    state.had_table = workspace.has_table
    _mount(known=True, token=state.token, hasTable=workspace.has_table)
    if workspace.has_table:
        _keep_work(workspace)
    return workspace


def _keep_work(workspace: Workspace) -> None:
    """Before the page's own work, which may be long or fail. A new table waits for its kept settings."""

    def hear() -> None:
        if workspace.has_table and (reply := st.session_state.keep.reply):
            workspace.hear_browser(reply)

    must_wait = workspace.awaits_browser and "greeted" in st.session_state
    if not must_wait:
        workspace.keep()
    component = st.components.v2.component("keep", js=asset("keep.js"))
    component(key="keep", data=workspace.request_to_browser(), on_reply_change=hear)
    if must_wait:
        st.stop()


def _mount(**data: bool | str) -> None:
    component = st.components.v2.component("tab", js=asset("page.js", "tab.js"))
    component(key="tab", data=data, on_hello_change=_greet, on_rerun_change=lambda: None)


def _greet() -> None:
    hello = st.session_state.tab.hello
    if hello and re.fullmatch(r"[0-9a-f]{48}", str(hello["token"])):
        st.session_state.update(token=_claim(hello["token"]), had_table=bool(hello["hadTable"]), greeted=True)


def _claim(token: str) -> str:
    context = get_script_run_ctx()
    assert context
    return STORE.claim(token, context.session_id, lambda session: runtime.get_instance().is_active_session(session))
