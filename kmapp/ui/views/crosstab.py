"""The Profiles page's crosstab, with a search over its questions and answers."""

import html
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.surveys import crosstab_of
from kmapp.figures.cards import badge
from kmapp.io.write import FORMATS, to_bytes
from kmapp.phrases import count, number, percent
from kmapp.reports.content.crosstab import FITTED, PrintedLine, printed_lines
from kmapp.segments.crosstab import KEY, MARKS, Crosstab, Question
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.views.downloads import download, file_stem
from kmapp.ui.views.overview import styles
from kmapp.ui.widgets import view

MOST_CELLS = 6000  # on the page; the search and the download reach the rest
_LOOKS = {1: "above", -1: "below", 0: ""}


def crosstab_view(workspace: Workspace) -> None:
    analysis = workspace.analysis
    crosstab = crosstab_of(analysis.fit)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        field = {"placeholder": "Search questions and answers", "label_visibility": "collapsed", "width": 340}
        words = view(workspace, st.text_input, "crosstab_search", "", "Search", icon=":material/search:", **field)
        marked = view(workspace, st.toggle, "crosstab_marked", False, "Only what differs")
        as_index = view(workspace, st.toggle, "crosstab_index", False, "As an index")
        name = f"{file_stem(analysis.table.name)}-crosstab.csv"
        look = {"icon": ":material/download:", "help": "The Excel report, on the Present page, has it formatted."}
        download("CSV", lambda: to_bytes(crosstab.frame(), "csv"), name, FORMATS["csv"], **look)
    found = [one for one in crosstab.questions if _matches(one, words) and (not marked or _has_marks(crosstab, one))]
    if not found:
        st.info("No question matches. Clear the search, or show what does not differ too.")
        return
    cells = np.cumsum([len(question.lines) * (analysis.k + 1) for question in found])
    shown = found[: max(1, int(np.count_nonzero(cells <= MOST_CELLS)))]
    if len(shown) < len(found):
        st.caption(f"The first {len(shown):,} of {count(len(found), 'question')}. Search to find the others.")
    styles()
    st.html(_table(analysis, crosstab, shown, as_index))
    st.caption(" ".join(KEY))


def _matches(question: Question, words: str) -> bool:
    text = " ".join([question.column, question.label, *(line.level for line in question.lines)]).casefold()
    return all(word in text for word in words.casefold().split())


def _has_marks(crosstab: Crosstab, question: Question) -> bool:
    return any(crosstab.differs(line).any() for line in question.lines)


def _table(analysis: Analysis, crosstab: Crosstab, questions: Sequence[Question], as_index: bool) -> str:
    colors = analysis.fit.profiles.colors
    heads = (f"<th>{badge(at, colors)} {html.escape(name)}</th>" for at, name in enumerate(analysis.names))
    rows = []
    for question, lines in groupby(printed_lines(crosstab, questions), key=lambda line: line.question):
        aside = "" if question.label == question.column else question.column
        aside += FITTED if question.fitted else ""
        heading = f"{html.escape(question.label)} <small>{html.escape(aside)}</small>"
        rows.append(f'<tr class="question"><th colspan="{analysis.k + 2}">{heading}</th></tr>')
        holds_years = analysis.fit.profiles.by_column[question.column][0].holds_years
        rows += [_row(line, as_index, holds_years) for line in lines]
    head = f"<thead><tr><th></th><th>Overall</th>{''.join(heads)}</tr></thead>"
    return f'<div class="crosstab" tabindex="0"><table>{head}<tbody>{"".join(rows)}</tbody></table></div>'


def _row(line: PrintedLine, as_index: bool, holds_years: bool) -> str:
    statistic = "year" if holds_years and line.statistic == "mean" else line.statistic
    *texts, overall = (_text(value, statistic) for value in line.values)
    if as_index and line.statistic != "base":
        texts = [_text(index, "index") for index in line.indexes]
    pairs = zip(texts, line.marks.tolist(), strict=True)
    cells = "".join(f'<td class="{_LOOKS[mark]}">{text}<i>{MARKS.get(mark, "")}</i></td>' for text, mark in pairs)
    return f'<tr class="{line.statistic}"><th>{html.escape(line.answer)}</th><td>{overall}<i></i></td>{cells}</tr>'


def _text(value: float, statistic: str) -> str:
    if statistic == "share":
        return percent(value)
    if statistic == "year" and np.isfinite(value):
        return f"{value:.1f}"
    return number(value if statistic == "mean" else float(np.rint(value)))
