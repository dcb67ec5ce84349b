"""Who is in each segment?"""

import streamlit as st

from kmapp.insight.cards import summable
from kmapp.insight.wording import headed
from kmapp.ui.card_view import card_view
from kmapp.ui.downloads import table_download
from kmapp.ui.overview import verdict_line
from kmapp.ui.page import page
from kmapp.ui.profile_views import distributions, drivers_and_rules, side_by_side
from kmapp.ui.row_views import rows_view
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.validation_view import validation_view
from kmapp.ui.widgets import attempt, notices

with page("Profiles", "Who is in each segment?") as workspace:
    analysis = workspace.analysis
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(f"**{verdict_line(analysis)}**", width="stretch")
        st.session_state.value_column = analysis.value_column
        st.selectbox(
            "Value column",
            ["", *summable(analysis.profiles)],
            format_func=lambda column: headed(column) or "None",
            key="value_column",
            on_change=attempt(lambda: workspace.edit(value_column=st.session_state.value_column)),
            help="Such as revenue. Cards and slides then show each segment's share of its total.",
            width=220,
        )
        table_download(analysis.table, analysis.labelled, offer_distances=True)
    notices(analysis.fit_notices)
    tabs = {"Cards": card_view, "Side by side": side_by_side, "Distributions": distributions}
    tabs |= {"Rules and drivers": drivers_and_rules, "Rows": rows_view, "Validate": validation_view}
    lazy_tabs(workspace, "profiles", tabs)
