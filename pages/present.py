"""What do I show the business?"""

import streamlit as st

from kmapp.reports import build_report
from kmapp.reports.content.findings import findings_of
from kmapp.ui.assets import asset
from kmapp.ui.editors.slides import arrange_button
from kmapp.ui.shell.page import page
from kmapp.ui.views.deck import deck, report_downloads, report_options

with page("Present", "What do I show the business?") as workspace:
    st.html(f"<style>{asset('present.css')}</style>")
    findings = findings_of(workspace.analysis)
    with st.container(key="present_menus", horizontal=True, horizontal_alignment="right"):
        report = build_report(findings, options := report_options(workspace))
        arrange_button(workspace, report, options)
        report_downloads(workspace, report)
    deck(report)
