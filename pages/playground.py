import streamlit as st

from kmapp.errors import InputError
from kmapp.insight.teaching.links import PARAMETERS, linked_scene
from kmapp.insight.teaching.playground import Playground
from kmapp.ui.page import page
from kmapp.ui.playground_view import canvas
from kmapp.ui.text import plain

with page("Playground", "What happens if I put the centres here?", needs_table=False) as workspace:
    playground = workspace.view.setdefault("playground", Playground())
    notice = st.container(key="link")
    if link := {name: st.query_params[name] for name in PARAMETERS if name in st.query_params}:
        st.query_params.clear()  # or a refresh would open the link again, over what was done since
        try:
            playground.open(linked_scene(link))
        except InputError as error:
            notice.error(plain(str(error)), icon=":material/link_off:")
    canvas(playground)
