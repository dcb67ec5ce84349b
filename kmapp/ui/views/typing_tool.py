"""The Score page's typing tool: how many questions, which, and how often they are right."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.charts.using import typing_segments
from kmapp.analysis.surveys import ranking_of
from kmapp.figures.curves import accuracy_curve
from kmapp.io.write import FORMATS
from kmapp.phrases import count, percent
from kmapp.typing_tool.ranking import USUAL_MOST, askable, obstacle
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.downloads import download, file_stem
from kmapp.ui.widgets import chart, view

_STILL = {"displayModeBar": False}


def typing_tab(analysis: Analysis) -> dict[str, Callable[[Workspace], None]]:
    """The tab, where it applies. With one column there is no question to save."""
    if len(askable(analysis.features)) < 2 or obstacle(analysis.features, analysis.segments, analysis.k):
        return {}
    return {"Typing tool": typing_tool_view}


def typing_tool_view(workspace: Workspace) -> None:
    analysis = workspace.analysis
    ranking = ranking_of(analysis.fit, USUAL_MOST)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        limits = {"min_value": 1, "max_value": len(ranking.questions), "width": 150}
        questions = view(workspace, st.number_input, "typing_questions", ranking.suggested, "Questions", **limits)
        tool = analysis.typing_tool(questions)
        told = f"**Asking {questions} of the {count(len(askable(analysis.features)), 'question')} gives the right "
        told += f"segment {percent(tool.accuracy)} of the time.**"
        st.markdown(told, width="stretch")
        name = f"{file_stem(analysis.table.name)}-typing-tool.xlsx"
        hint = "An Excel workbook that gives the segment of one respondent, or of a pasted batch."
        look = {"type": "primary", "icon": ":material/download:", "help": hint}
        download("Download the tool", tool.to_excel, name, FORMATS["xlsx"], **look)
    by_number, by_segment = st.columns(2, gap="large")
    with by_number:
        chart(accuracy_curve(tool.curve, questions), config=_STILL)
    with by_segment:
        chart(typing_segments(analysis.description, questions), config=_STILL)
    asked = {"Question": map(plain, tool.labels), "Column": map(plain, tool.columns)}
    if tool.labels == tool.columns:
        del asked["Column"]
    lines = pd.DataFrame({title: list(texts) for title, texts in asked.items()}, range(1, questions + 1))
    st.table(lines.assign(**{"Right, with those above": tool.curve.map(percent)}), border="horizontal")
    st.caption(f"{plain(tool.base)} A respondent who lacks over half of the answers gets no segment, which is a miss.")
