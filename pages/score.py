"""Which segment do new rows belong to?"""

import streamlit as st

from kmapp.analysis.saving import cannot_score
from kmapp.ui.shell.page import page
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.views.model import choose_model, tabs_for

with page("Score", "Which segment do new rows belong to?", needs_table=False) as workspace:
    if model := choose_model(workspace):
        lazy_tabs(workspace, "score", tabs_for(model))
    elif workspace.has_table:
        st.info(cannot_score(workspace.analysis.settings))
    else:
        st.page_link("pages/data.py", label="Or open a table to find its segments first", icon=":material/upload_file:")
