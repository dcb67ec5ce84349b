"""The model as a query to take to a database."""

from datetime import date
from typing import Any

import streamlit as st

from kmapp.errors import InputError
from kmapp.model import Model
from kmapp.model.sql import DIALECTS
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import view

_EARLIEST = date(1970, 1, 1)
_MOST_SHOWN = 60_000  # characters; a browser takes seconds to colour more


def sql_view(model: Model, workspace: Workspace) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    titles = {name or "": dialect.title for name, dialect in DIALECTS.items()}
    name = view(
        workspace, row.selectbox, "sql_dialect", "", "Database", options=titles, format_func=titles.get, width=280
    )
    schema = view(workspace, row.text_input, "sql_schema", "", "Schema", placeholder="Optional", width=160)
    table = view(workspace, row.text_input, "sql_table", "customers", "Table", width=200)
    with row.popover("Column names"):
        columns = _column_names(model, workspace)
    rolled_up, as_of = _roll_up(workspace) if model.rollup and model.rollup.parts else (False, None)
    try:
        query = model.sql(table, schema, name or None, columns=columns, rolled_up=rolled_up, as_of=as_of)
    except InputError as error:
        st.info(plain(str(error)))
        return
    row.download_button(
        "Download the query", query, "segments.sql", "text/plain", icon=":material/download:", on_click="ignore"
    )
    if not DIALECTS[name or None].tested:
        st.warning(
            f"This dialect is only generated: kmapp's tests do not run it on {titles[name]}. "
            "Check its segments against a few rows scored here.",
            icon=":material/warning:",
        )
    st.code(query, "sql" if len(query) <= _MOST_SHOWN else None, height=420)


def _roll_up(workspace: Workspace) -> tuple[bool, date | None]:
    """Whether the table is rolled up already, and if not, the last day that counts."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if view(workspace, st.toggle, "sql_rolled_up", False, "My table has a row per customer already"):
            return True, None
        hint = "The last day that counts. If it is empty, the table's last date whenever the query runs."
        row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        row.markdown("As of", help=hint, width="content")
        limits: dict[str, Any] = {"value": None, "min_value": _EARLIEST}
        look: dict[str, Any] = {"format": "YYYY-MM-DD", "label_visibility": "collapsed", "width": 170}
        return False, view(workspace, row.date_input, "sql_as_of", None, "As of", **limits, **look)


def _column_names(model: Model, workspace: Workspace) -> dict[str, str]:
    """What the user's table calls the model's columns, where that is not what the file called them."""
    given = workspace.view.setdefault("sql_columns", {})
    known = list(model.table_schema.by_name)
    st.caption("The query uses the file's headers. If your table has another name for one, give it here.")
    chosen = view(workspace, st.selectbox, "sql_column", known[0], "Column", options=known)
    key = f"sql_name:{chosen}"

    def renamed() -> None:
        given[chosen] = st.session_state[key]

    st.text_input("Its name in the table", given.get(chosen, ""), key=key, on_change=renamed)
    return {name: header for name, header in given.items() if header and name in known}
