"""Guesses that would change the result, each with a button for every answer."""

from contextlib import suppress

import streamlit as st

from kmapp.errors import InputError, Notice
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.widgets import attempt, single_click_key

MOST_AT_ONCE = 3  # so that the segments stay on the first screen


def ask_questions(workspace: Workspace) -> None:
    notices = list(workspace.analysis.table.notices)
    with suppress(InputError):  # the page tells of that later, and an answer about reading may mend it
        notices += workspace.analysis.features.notices
    questions = workspace.unanswered(notices)
    for question in questions[:MOST_AT_ONCE]:
        _ask(workspace, question)
    if waiting := questions[MOST_AT_ONCE:]:
        with st.expander(f"{len(waiting)} more to check", icon=":material/help:"):
            for question in waiting:
                _ask(workspace, question)


def _ask(workspace: Workspace, question: Notice) -> None:
    box = st.container(border=True, key=single_click_key("question", question))
    left, right = box.columns([3, 2], vertical_alignment="center")
    left.markdown(f":orange[:material/help:] {told(question.removesuffix(question.advice))}")
    buttons = right.container(horizontal=True, horizontal_alignment="right", gap="xsmall")
    for at, answer in enumerate(question.answers):
        assumed = at == 0
        buttons.button(
            plain(answer.label),
            key=single_click_key("answer", question, at),
            icon=":material/check:" if assumed else None,
            help="This is what was assumed." if assumed else None,
            on_click=attempt(workspace.answer, question, answer),
        )
