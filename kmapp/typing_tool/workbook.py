"""A typing tool as an Excel workbook, with formulas and no macros.

Each row of Batch has the same row on Working, and the one respondent has the row after those. Users' text is only ever
written by `_text`, so that none of it can become a formula or a link.
"""

import io
from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from kmapp.figures.style import ACCENT
from kmapp.io.layout.header import unique_names
from kmapp.model import Model
from kmapp.phrases import count, number, percent
from kmapp.prepare.encoding.encoder import NumberColumn
from kmapp.reports.layout.marks import NAVY, RULE, WHITE
from kmapp.typing_tool.formulas import FIRST_POINTS_COLUMN, MISSING, STEPS, Placed
from kmapp.typing_tool.questions import Question, tabulated

BATCH_ROWS = 1000
RESULTS = ("segment", "segment_name", "probability", "note")
_ONE = BATCH_ROWS + 2  # the single respondent's row on Working
_FIRST_QUESTION = 5  # its row on Respondent
_START = 2  # the row of starting points on Points
_LETTERS_PER_LINE, _LINE_HEIGHT = 70, 15
_TO_FILL = {"bg_color": "#FFF8DC", "border": 1, "border_color": RULE, "align": "left", "valign": "top"}
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "head": {"bold": True, "font_color": WHITE, "bg_color": NAVY, "text_wrap": True, "valign": "top"},
    "wrapped": {"text_wrap": True, "valign": "top"},
    "result": {"bold": True, "align": "left"},
    "share": {"num_format": "0%", "align": "left"},
    "number": _TO_FILL,
    "text": _TO_FILL | {"num_format": "@"},  # or Excel would take the answer 1-2 for a date, and 12% for 0.12
}


def workbook(model: Model, labels: tuple[str, ...], curve: pd.Series, by_segment: pd.Series, base: str) -> bytes:
    questions, start = tabulated(model, labels)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        writer = _Writer(book, _placed(questions), model.names)
        writer.respondent(curve[len(questions)])
        writer.batch()
        writer.accuracy(curve, by_segment, base)
        writer.answers()
        writer.points(start)
        writer.working()
    return file.getvalue()


def _placed(questions: list[Question]) -> list[Placed]:
    placed, answers_row, points_row = [], 2, _START + 1
    for at, question in enumerate(questions):
        placed.append(Placed(question, answers_row, points_row, at * len(STEPS)))
        answers_row += len(question.answers)
        points_row += len(question.points)
    return placed


class _Writer:
    """A method for each sheet."""

    def __init__(self, book: xlsxwriter.Workbook, placed: list[Placed], names: tuple[str, ...]) -> None:
        self.book, self.placed, self.names = book, placed, names
        self.looks = {name: book.add_format(look) for name, look in _LOOKS.items()}
        self.first_score = len(placed) * len(STEPS)  # on Working, where the RESULTS follow the segments' points

    def respondent(self, accuracy: float) -> None:
        sheet, looks = self.book.add_worksheet("Respondent"), self.looks
        sheet.hide_gridlines(2)
        for column, width in enumerate((_LETTERS_PER_LINE, 32, _LETTERS_PER_LINE)):
            sheet.set_column(column, column, width)
        sheet.write_string("A1", "Which segment is this respondent in?", looks["title"])
        right = f"{count(len(self.placed), 'question')}, which give the right segment {percent(accuracy)} of the time"
        sheet.write_string("A2", f"Fill in the yellow cells: {right}. For many respondents, paste them into Batch.")
        self._head(sheet, ["Question", "Answer", "What to enter"], _FIRST_QUESTION - 2)
        for row, one in enumerate(self.placed, _FIRST_QUESTION - 1):
            question, hint = one.question, _hint(one.question)
            _text(sheet, row, 0, question.label, looks["wrapped"])
            sheet.write_blank(row, 1, None, self._look_for(question))
            _text(sheet, row, 2, hint, looks["wrapped"])
            sheet.set_row(row, _LINE_HEIGHT * (1 + max(len(hint), len(question.label)) // _LETTERS_PER_LINE))
            if question.offered:
                choices = {"validate": "list", "source": f"={one.answers('C', len(question.offered))}"}
                sheet.data_validation(row, 1, row, 1, choices | {"show_error": False})
        titles = ("Segment", "Name", "Probability", "Note")
        for at, title in enumerate(titles):
            row = _FIRST_QUESTION + len(self.placed) + at
            _text(sheet, row, 0, title, looks["result"])
            look = looks["share" if RESULTS[at] == "probability" else "result"]
            _formula(sheet, row, 1, f"Working!{self._result(RESULTS[at])}{_ONE}", look)

    def batch(self) -> None:
        sheet, asked = self.book.add_worksheet("Batch"), [one.question.column.source for one in self.placed]
        identifier, *results = unique_names(["id", *RESULTS], taken=asked)
        self._head(sheet, [identifier, *asked, *results])
        sheet.set_column(0, 0, 12, self.looks["text"])
        for at, one in enumerate(self.placed, 1):
            sheet.set_column(at, at, 18, self._look_for(one.question))
        for at, (result, width) in enumerate(zip(RESULTS, (10, 40, 12, 50), strict=True), len(asked) + 1):
            sheet.set_column(at, at, width)
            letter, look = self._result(result), self.looks["share"] if result == "probability" else None
            for row in range(1, BATCH_ROWS + 1):
                _formula(sheet, row, at, f"INDEX(Working!${letter}$1:${letter}${_ONE - 1},ROW())", look)
        _text(sheet, BATCH_ROWS + 1, len(asked) + 1, "Rows from here on are not typed. Paste them in a copy.")

    def accuracy(self, curve: pd.Series, by_segment: pd.Series, base: str) -> None:
        sheet, share = self.book.add_worksheet("Accuracy"), self.looks["share"]
        sheet.set_column(0, 0, 48)
        sheet.set_column(1, 1, 14)
        sheet.write_string("A1", "How often the tool is right", self.looks["title"])
        _text(sheet, 1, 0, base)
        self._head(sheet, ["Segment", "Typed rightly"], 3, frozen=False)
        lines = zip([*self._titles(), "All"], [*by_segment, curve[len(self.placed)]], strict=True)
        for row, (title, accuracy) in enumerate(lines, 4):
            _text(sheet, row, 0, title)
            if not isnan(accuracy):
                sheet.write_number(row, 1, accuracy, share)
        first = len(self.names) + 7
        last = first + len(curve) - 1
        self._head(sheet, ["Number of questions", "Typed rightly"], first - 1, frozen=False)
        sheet.write_column(first, 0, curve.index.tolist(), self.looks["result"])
        sheet.write_column(first, 1, curve.tolist(), share)
        chart = self.book.add_chart({"type": "line"})
        numbers, accuracies = (["Accuracy", first, column, last, column] for column in (0, 1))
        chart.add_series({"categories": numbers, "values": accuracies, "line": {"color": ACCENT}})
        chart.set_x_axis({"name": "Number of questions"})
        chart.set_y_axis({"name": "Typed rightly", "num_format": "0%", "min": 0, "max": 1})
        chart.set_legend({"none": True})
        sheet.insert_chart("D4", chart)

    def answers(self) -> None:
        sheet = self.book.add_worksheet("Answers")
        sheet.set_column(0, 4, 24)
        self._head(sheet, ["Question", "Line", "Answer", "Stands for", "In any case"])
        for one in self.placed:
            for line, answer in enumerate(one.question.answers):
                row = one.answers_row - 1 + line
                _text(sheet, row, 0, one.question.column.source)
                sheet.write_number(row, 1, line + 1)
                _text(sheet, row, 2, answer.text)
                sheet.write_row(row, 3, [MISSING if isnan(answer.value) else answer.value, int(answer.any_case)])

    def points(self, start: np.ndarray) -> None:
        sheet = self.book.add_worksheet("Points")
        sheet.set_column(0, FIRST_POINTS_COLUMN + len(self.names), 24)
        self._head(sheet, ["Question", "For", *self.names])
        _text(sheet, _START - 1, 0, "To start with")
        sheet.write_row(_START - 1, FIRST_POINTS_COLUMN, start.tolist())
        for one in self.placed:
            column = one.question.column
            titles = ["each unit"] if isinstance(column, NumberColumn) else [*column.levels, "any other", MISSING]
            for row, (title, points) in enumerate(zip(titles, one.question.points, strict=True), one.points_row - 1):
                _text(sheet, row, 0, column.source)
                _text(sheet, row, 1, title)
                sheet.write_row(row, FIRST_POINTS_COLUMN, points.tolist())

    def working(self) -> None:
        sheet = self.book.add_worksheet("Working")
        steps = [f"{one.question.column.source}: {step}" for one in self.placed for step in STEPS]
        self._head(sheet, [*steps, *(f"Points for {title}" for title in self._titles()), *RESULTS])
        # By position, so that deleting, cutting or sorting rows of Batch breaks no reference.
        in_batch = [f"INDEX(Batch!${letter}:${letter},ROW())" for letter in map(xl_col_to_name, self._inputs())]
        by_hand = [f"Respondent!$B${_FIRST_QUESTION + at}" for at in range(len(self.placed))]
        for row in range(2, _ONE + 1):
            identifier, *answers = ['""', *by_hand] if row == _ONE else in_batch
            pairs = zip(self.placed, answers, strict=True)
            formulas = [formula for one, answer in pairs for formula in one.steps(answer, row)]
            for column, formula in enumerate([*formulas, *self._scores(row), *self._results(identifier, row)]):
                _formula(sheet, row - 1, column, formula)

    def _scores(self, row: int) -> list[str]:
        scores = []
        for segment in range(len(self.names)):
            start = f"Points!${xl_col_to_name(FIRST_POINTS_COLUMN + segment)}${_START}"
            scores.append("+".join([start, *(one.points(segment, row) for one in self.placed)]))
        return scores

    def _results(self, identifier: str, row: int) -> list[str]:
        first, last = xl_col_to_name(self.first_score), xl_col_to_name(self.first_score + len(self.names) - 1)
        scores, segment = f"{first}{row}:{last}{row}", f"{self._result('segment')}{row}"
        is_empty = "&".join([identifier, *(one.cell("as typed", row) for one in self.placed)]) + '=""'
        missing = "+".join(one.cell("is missing", row) for one in self.placed)
        unknown = "+".join(one.not_understood(row) for one in self.placed)
        first_name, last_name = (xl_col_to_name(FIRST_POINTS_COLUMN + at) for at in (0, len(self.names) - 1))
        note = (
            f'IF({segment}="","Over half of the answers are missing. ",IF({missing}>0,"Missing: "&({missing})&". ",""))'
            f'&IF({unknown}>0,"Not understood: "&({unknown})*1&".","")'
        )
        return [
            f'IF(OR({is_empty},2*({missing})>{len(self.placed)}),"",MATCH(MAX({scores}),{scores},0))',
            f'IF({segment}="","",INDEX(Points!${first_name}$1:${last_name}$1,{segment}))',
            f'IF({segment}="","",1/SUMPRODUCT(EXP({scores}-MAX({scores}))))',
            f'IF({is_empty},"",{note})',
        ]

    def _inputs(self) -> range:
        """The columns of Batch that are filled in: the identifier, then the questions."""
        return range(len(self.placed) + 1)

    def _result(self, name: str) -> str:
        return xl_col_to_name(self.first_score + len(self.names) + RESULTS.index(name))

    def _titles(self) -> list[str]:
        return [f"{segment} · {name}" for segment, name in enumerate(self.names, 1)]

    def _look_for(self, question: Question) -> Any:
        return self.looks["text" if question.offered or question.is_percent else "number"]

    def _head(self, sheet: Any, titles: Sequence[str], row: int = 0, frozen: bool = True) -> None:
        for column, title in enumerate(titles):
            _text(sheet, row, column, title, self.looks["head"])
        if frozen:
            sheet.freeze_panes(row + 1, 0)


def _text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    """XlsxWriter takes text within <r> and </r> for markup, unless it is given in pieces."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [look]))
    else:
        sheet.write_string(row, column, text, look)


def _formula(sheet: Any, row: int, column: int, formula: str, look: Any = None) -> None:
    """With no stored result, so that every spreadsheet calculates it on opening."""
    sheet.write_formula(row, column, f"={formula}", look, "")


def _hint(question: Question) -> str:
    if question.field.type == "number" and (labels := question.field.value_labels):
        return "The code or its words: " + "; ".join(f"{code:g} {label}" for code, label in labels.items())
    if question.offered:
        return "One of: " + "; ".join(question.offered)
    assert isinstance(question.column, NumberColumn)
    typical = number(question.column.fill)
    return f"A percentage, such as {typical} for {typical}%" if question.is_percent else f"A number, such as {typical}"
