"""The crosstab laid out for reading: a line per answer, a column per segment, and each question's base."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmapp.reports.content.findings import Findings
from kmapp.reports.content.sheets import sentences
from kmapp.reports.report import Part
from kmapp.segments.crosstab import KEY, Crosstab, Question, index_of

FITTED = " (fitted: no test)"
_HEADING = "Every question by segment. ▲ and ▼ differ from the rest; the notes are at the end."
_FORMATS = {"share": "0%", "mean": "#,##0.00", "base": "#,##0"}


class PrintedLine(NamedTuple):
    question: Question
    answer: str
    statistic: str  # share, mean or base
    values: np.ndarray  # per segment, then the overall
    indexes: np.ndarray  # per segment, as are the marks
    marks: np.ndarray

    @property
    def heading(self) -> str:
        return self.question.label + FITTED if self.question.fitted else self.question.label


def printed_lines(crosstab: Crosstab, questions: Sequence[Question]) -> Iterator[PrintedLine]:
    for question in questions:
        for line in question.lines:
            yield PrintedLine(question, line.level, line.statistic, line.values, index_of(line), crosstab.differs(line))
        k, bases = len(question.rows) - 1, {"Base: n": question.rows}
        if crosstab.is_weighted:
            bases["Base: effective n"] = question.effective_rows
        for title, rows in bases.items():
            yield PrintedLine(question, title, "base", rows, np.full(k, np.nan), np.zeros(k, int))


def sheet(findings: Findings) -> tuple[Part, ...]:
    """For the workbook."""
    if findings.crosstab is None:
        return ()
    crosstab, titles = findings.crosstab(), [f"{card.cluster + 1} · {card.name}" for card in findings.cards]
    if not (lines := list(printed_lines(crosstab, crosstab.questions))):
        return ()
    indexes = [f"Index {card.cluster + 1}" for card in findings.cards]
    header = ["Question", "Column", "Answer", "Overall", *titles, *indexes]
    rows = []
    for at, line in enumerate(lines):
        is_first = at == 0 or line.question is not lines[at - 1].question
        figures = [*np.roll(line.values, 1).tolist(), *line.indexes.tolist()]
        rows.append([line.heading if is_first else "", line.question.column, line.answer, *figures])
    formats: dict[str | int, str] = {at: _FORMATS[line.statistic] for at, line in enumerate(lines)}
    marks = pd.DataFrame([line.marks for line in lines], columns=titles)
    table = Part(_HEADING, pd.DataFrame(rows, columns=header, dtype=object), formats, marks=marks)
    table.formats.update(dict.fromkeys(indexes, "0"))
    sampled = f"These figures are from a sample of {findings.sample_rows:,} rows." if findings.sample_rows else ""
    return table, sentences("How to read it", list(filter(None, [findings.profiles.weighting_note, sampled, *KEY])))
