"""Whether texts are compared by their words or by their meaning."""

import streamlit as st

from kmapp.prepare.kinds import embedding
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import setting


def text_model_field(workspace: Workspace) -> None:
    """Another model is offered only if the settings name it, since a page must not read any folder that it is told."""
    chosen = workspace.analysis.settings.preparation.text_model
    titles = {"words": "Words", "sentences": "Meaning"}
    if not embedding.is_installed():
        told = f"To compare them by meaning, install the extra: `{embedding.INSTALL}`."
    elif embedding.on_this_machine(embedding.DEFAULT):
        told = f"Meaning uses a model of English ({embedding.DEFAULT_MEGABYTES} MB). No text leaves this machine."
    else:
        titles["sentences"] += f" (download {embedding.DEFAULT_MEGABYTES} MB)"
        told = "Meaning downloads a model of English from Hugging Face, once. No text leaves this machine."
    titles.setdefault(chosen, "Your model")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        look = {"options": list(titles), "format_func": titles.get, "required": True}
        look["disabled"] = not embedding.is_installed() and chosen == "words"
        setting(workspace, st.segmented_control, "text_model", "Compare texts by", **look)
        st.caption(told, width="stretch")
