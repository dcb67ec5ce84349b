import streamlit as st

from kmapp.reports import build_report
from kmapp.ui.assets import asset
from kmapp.ui.deck import deck, report_downloads, report_options
from kmapp.ui.page import page

with page("Present", "What do I show the business?") as workspace:
    st.html(f"<style>{asset('present.css')}</style>")
    with st.container(key="present_menus", horizontal=True, horizontal_alignment="right"):
        options = report_options(workspace)
        report = build_report(workspace.analysis, options)
        report_downloads(report, workspace.analysis.table.name)
    deck(report)
