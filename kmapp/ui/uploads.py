"""Taking a file from the browser."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kmapp.ui.widgets import attempt


def file_drop(label: str, key: str, on_arrival: Callable[[str, bytes], object], **kwargs: Any) -> None:
    """An uploader that hands over a file's name and bytes, then empties itself.

    So the workspace holds the only copy, within its budget, and the same file can be chosen again.
    """
    arrivals = st.session_state.setdefault("arrivals", {})
    widget_key = f"{key}:{arrivals.get(key, 0)}"

    def arrived() -> None:
        # A request that repeats the upload finds the file gone, and holds Streamlit's marker in its place.
        if isinstance(file := st.session_state[widget_key], UploadedFile):
            arrivals[key] = arrivals.get(key, 0) + 1
            context = get_script_run_ctx()
            assert context
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            on_arrival(file.name, file.getvalue())

    st.container(key=key).file_uploader(label, key=widget_key, on_change=attempt(arrived), **kwargs)
