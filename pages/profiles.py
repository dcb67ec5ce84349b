"""Who is in each segment?"""

import streamlit as st

from kmapp.segments.crosstab import NO_QUESTIONS
from kmapp.ui.editors.stakes import outcome_picker, value_picker
from kmapp.ui.shell.page import page
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.text import plain
from kmapp.ui.views.cards import card_view
from kmapp.ui.views.crosstab import crosstab_view
from kmapp.ui.views.downloads import table_download
from kmapp.ui.views.history import history_and_notices
from kmapp.ui.views.overview import verdict_line
from kmapp.ui.views.profiles import distributions, drivers_and_rules, side_by_side, where_to_act
from kmapp.ui.views.rows import rows_view
from kmapp.ui.views.validation import validation_view

with page("Profiles", "Who is in each segment?") as workspace:
    analysis = workspace.analysis
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key="verdict").markdown(f"**{verdict_line(analysis)}**")
        if analysis.features.kind != "image":
            outcome_picker(workspace)
        value_picker(workspace)
        table_download(analysis.table, analysis.labelled, offer_distances=True)
    history_and_notices(workspace)
    if weighted := analysis.fit.profiles.weighting_note:
        st.caption(plain(weighted))
    tabs = {"Cards": card_view, "Side by side": side_by_side}
    if analysis.k > 1 and (analysis.description.outcomes or analysis.description.value):
        tabs["Where to act"] = where_to_act
    if analysis.features.kind not in NO_QUESTIONS:
        tabs["Crosstab"] = crosstab_view
    tabs["Distributions"] = distributions
    tabs |= {"Rules and drivers": drivers_and_rules, "Rows": rows_view, "Validate": validation_view}
    lazy_tabs(workspace, "profiles", tabs)
