"""The Present page's editor of the slides' order, visibility and headlines."""

import pandas as pd
import streamlit as st

from kmapp.reports import ReportOptions
from kmapp.reports.content.arranging import headline_of, in_order
from kmapp.reports.options import LONGEST_TITLE
from kmapp.reports.report import Report, Slide
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import table_height

_FIRST = 2  # the cover is slide 1, and stays there


def arrange_button(workspace: Workspace, report: Report, options: ReportOptions) -> None:
    if st.button("Arrange", key="arrange", icon=":material/low_priority:", disabled=not report.unarranged):
        _editor(workspace, report, options)


@st.dialog("Arrange the slides", width="large", dismissible=False)
def _editor(workspace: Workspace, report: Report, options: ReportOptions) -> None:
    slides = in_order(report.unarranged, options.order)
    lines = {
        "Place": [float(place) for place in range(_FIRST, _FIRST + len(slides))],
        "Show": [slide.key not in options.hide for slide in slides],
        "Headline": [headline_of(slide, options) for slide in slides],
    }
    columns = {
        "Place": st.column_config.NumberColumn(width=70, required=True, format="%g"),
        "Show": st.column_config.CheckboxColumn(width=60),
        "Headline": st.column_config.TextColumn(width=850, max_chars=LONGEST_TITLE),
    }
    st.caption(
        "To move a slide, change its place: 2.5 goes between 2 and 3. Clear a headline to get the automatic one back. "
        "Yours also gives way when the automatic one changes, so that it never outlives its figures."
    )
    edited = st.data_editor(
        pd.DataFrame(lines), column_config=columns, hide_index=True, height=table_height(len(slides), 11)
    )
    row = st.container(horizontal=True)
    if row.button("Save", type="primary"):
        workspace.edit(deck=arrangement(edited, slides, report))
        st.rerun()
    if row.button("Back to automatic"):
        workspace.edit(deck={"order": (), "hide": (), "headlines": {}})
        st.rerun()
    if row.button("Cancel"):
        st.rerun()


def arrangement(edited: pd.DataFrame, slides: list[Slide], report: Report) -> dict[str, object]:
    """The deck's options, from the editor's line for each of `slides`. A moved slide wins a tie for its place."""
    places = edited["Place"].tolist()
    order = [slides[at].key for at in sorted(range(len(slides)), key=lambda at: (places[at], places[at] - at))]
    written = zip(slides, edited["Headline"].fillna(""), strict=True)
    return {
        "order": () if order == [slide.key for slide in report.unarranged] else order,
        "hide": [slide.key for slide, shown in zip(slides, edited["Show"], strict=True) if not shown],
        "headlines": {slide.title: own for slide, own in written if own.strip() and own != slide.title},
    }
