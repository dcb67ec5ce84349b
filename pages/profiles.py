"""Who is in each segment?"""

from functools import partial
from pathlib import PurePath

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.data.export import FORMATS, to_bytes
from kmapp.insight.cards import summable
from kmapp.ui.card_view import card_view
from kmapp.ui.overview import verdict_line
from kmapp.ui.page import page
from kmapp.ui.profile_views import distributions, drivers_and_rules, side_by_side
from kmapp.ui.row_views import rows_view
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.validation_view import validation_view
from kmapp.ui.widgets import attempt, notices

DOWNLOADS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
EXCEL_ROWS = 1_048_575


def labelled_file(analysis: Analysis, format: str) -> bytes:
    return to_bytes(analysis.labelled(), format)


with page("Profiles", "Who is in each segment?") as workspace:
    analysis = workspace.analysis
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(f"**{verdict_line(analysis)}**", width="stretch")
        st.session_state.value_column = analysis.value_column
        st.selectbox(
            "Value column",
            ["", *summable(analysis.profiles)],
            format_func=lambda column: column or "None",
            key="value_column",
            on_change=attempt(lambda: workspace.edit(value_column=st.session_state.value_column)),
            help="Each card shows its segment's share of this column's total.",
            width=220,
        )
        with st.popover("Download the table", icon=":material/download:", type="primary"):
            st.caption("Every row and column, with its segment.")
            for format, title in DOWNLOADS.items():
                too_long = format == "xlsx" and len(analysis.table.frame) > EXCEL_ROWS
                st.download_button(
                    f"{title} (too many rows)" if too_long else title,
                    partial(labelled_file, analysis, format),
                    f"{PurePath(analysis.table.name).stem}-segments.{format}",
                    FORMATS[format],
                    on_click="ignore",
                    disabled=too_long,
                    width="stretch",
                )
    notices(analysis.fit_notices)
    tabs = {"Cards": card_view, "Side by side": side_by_side, "Distributions": distributions}
    tabs |= {"Rules and drivers": drivers_and_rules, "Rows": rows_view, "Validate": validation_view}
    lazy_tabs(workspace, "profiles", tabs)
