"""Which segment do new rows belong to?"""

from functools import partial

import streamlit as st

from kmapp.analysis.saving import cannot_score
from kmapp.ui.shell.page import page
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.views.model import choose_model, tabs_for
from kmapp.ui.views.reproduce import reproduce_analysis, reproduce_model
from kmapp.ui.views.typing_tool import typing_tab

with page("Score", "Which segment do new rows belong to?", needs_table=False) as workspace:
    if model := choose_model(workspace):
        is_own = workspace.has_table and "model" not in workspace.view
        reproduce = reproduce_analysis if is_own else partial(reproduce_model, model)
        typing = typing_tab(workspace.analysis) if is_own else {}
        lazy_tabs(workspace, "score", {**tabs_for(model), **typing, "Reproduce": reproduce})
    elif workspace.has_table:
        st.info(cannot_score(workspace.analysis.settings))
        lazy_tabs(workspace, "score", {**typing_tab(workspace.analysis), "Reproduce": reproduce_analysis})
    else:
        st.page_link("pages/data.py", label="Or open a table to find its segments first", icon=":material/upload_file:")
