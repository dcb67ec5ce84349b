"""Tabs whose bodies run only when open, and that reopen where the user left them."""

from collections.abc import Callable, Mapping

import streamlit as st

from kmapp.ui.shell.workspace import Workspace


def lazy_tabs(workspace: Workspace, name: str, bodies: Mapping[str, Callable[[Workspace], None]]) -> None:
    key = f"tabs:{name}"
    st.session_state[key] = workspace.view[key] if workspace.view.get(key) in bodies else next(iter(bodies))
    tabs = st.tabs(list(bodies), key=key, on_change=lambda: workspace.view.update({key: st.session_state[key]}))
    for tab, body in zip(tabs, bodies.values(), strict=True):
        if tab.open:
            with tab:
                body(workspace)


def open_tab(workspace: Workspace, name: str, title: str) -> None:
    """Have those tabs open on this one when they are next shown."""
    workspace.view[f"tabs:{name}"] = title
