"""What happens if I put the centres here?"""

import streamlit as st

from kmapp.teaching.playground.links import PARAMETERS
from kmapp.teaching.playground.state import Playground
from kmapp.ui.assets import asset
from kmapp.ui.shell.page import page
from kmapp.ui.teaching.exercises import homework
from kmapp.ui.teaching.playground import canvas, open_link

with page("Playground", "What happens if I put the centres here?", needs_table=False) as workspace:
    st.html(f"<style>{asset('teaching/pages.css')}</style>")
    playground = workspace.view.setdefault("playground", Playground())
    if link := {name: st.query_params[name] for name in PARAMETERS if name in st.query_params}:
        st.query_params.clear()  # or a refresh would open the link again, over what was done since
        open_link(playground, link)
    if "exercise" in st.query_params or "sheet" in st.query_params:
        homework(workspace.view.setdefault("homework", {}))
    else:
        canvas(playground, workspace.analysis.table.frame if workspace.has_table else None)
