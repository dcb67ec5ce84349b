"""The model as a query to take to a database."""

import streamlit as st

from kmapp.errors import InputError
from kmapp.model import Model
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import view


def sql_view(model: Model, workspace: Workspace) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    schema = view(workspace, row.text_input, "sql_schema", "", "Schema", placeholder="Optional", width=200)
    table = view(workspace, row.text_input, "sql_table", "customers", "Table", width=260)
    try:
        query = model.sql(table, schema)
    except InputError as error:
        st.info(plain(str(error)))
        return
    row.download_button(
        "Download the query", query, "segments.sql", "text/plain", icon=":material/download:", on_click="ignore"
    )
    st.code(query, "sql", height=420)
