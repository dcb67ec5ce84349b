"""A typing tool's model as tables that a spreadsheet can look up: what each answer stands for, and its points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmapp.io.schema.fields import ColumnField
from kmapp.lexicon.cells import FLAGS, MISSING_TEXT
from kmapp.model import Model
from kmapp.model.rows import read_rows
from kmapp.prepare.cells import level_text
from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn

_UNKNOWN_WORD, _UNKNOWN_NUMBER = "no such answer ⁇", "918273645"
_ALWAYS_TRIED = (*MISSING_TEXT, "NA", *FLAGS, "0", "1")


class Answer(NamedTuple):
    text: str
    value: float  # the number that it stands for, or the line of its level in `Question.points` from 1; NaN if missing
    any_case: bool


@dataclass(frozen=True, eq=False)
class Question:
    column: NumberColumn | CategoryColumn
    field: ColumnField
    label: str
    offered: tuple[str, ...]  # the answers to choose from; none where any number will do
    answers: tuple[Answer, ...]  # those, and whatever else is understood
    other_word: float  # what any other text stands for
    other_number: float  # and, for a category, any other number
    # By segment. For a number one line, per unit. For a category a line per level, one for any other, one for none.
    points: np.ndarray

    @property
    def is_percent(self) -> bool:
        return self.field.type == "number" and "%" in self.field.units


def tabulated(model: Model, labels: tuple[str, ...]) -> tuple[list[Question], np.ndarray]:
    """The questions, and each segment's starting points. The segment with the most points wins."""
    assert model.encoder.projection
    slopes = (model.centers @ np.array(model.encoder.projection.components)).T
    start = -(np.square(model.centers).sum(axis=1) + model.geometry.prices) / 2
    questions = []
    for column, label in zip(model.encoder.columns, labels, strict=True):
        assert isinstance(column, NumberColumn | CategoryColumn)
        own, slopes = np.split(slopes, [len(column.names)])
        if isinstance(column, NumberColumn):
            points = own * column.weight / column.scale
            start = start - points[0] * column.center
        else:
            points = np.zeros((len(column.levels) + 2, len(start)))
            points[: len(own)] = own * column.height * column.weight
        questions.append(_question(model, column, label, points))
    return questions, start


def _question(model: Model, column: NumberColumn | CategoryColumn, label: str, points: np.ndarray) -> Question:
    field = model.table_schema.by_name[column.source]
    labelled = field.value_labels if field.type == "number" else {}
    worded = list(filter(None, column.scores)) if isinstance(column, NumberColumn) else list(column.levels)
    if isinstance(column, NumberColumn):
        worded.sort(key=column.scores.__getitem__)
    others = [*map(level_text, (*labelled, *column.codes)), *_ALWAYS_TRIED]
    if isinstance(column, CategoryColumn):
        others += column.rare or ()
    if field.type == "text":
        others += [*field.spellings, *field.missing]
    texts = list(dict.fromkeys(map(_as_excel_trims, [*labelled.values(), *worded, *others])))
    spelt = {_as_excel_trims(text): text for text in (*others, *worded, *labelled.values())}
    values = _read(model, column, [spelt[text] for text in texts])
    swapped = _read(model, column, [spelt[text].swapcase() for text in texts])
    any_case = np.isclose(values, swapped, rtol=0, atol=0, equal_nan=True)
    answers = tuple(map(Answer, texts, values.tolist(), any_case.tolist()))
    offered = tuple(dict.fromkeys(map(_as_excel_trims, labelled.values() or worded)))
    other_word, other_number = _read(model, column, [_UNKNOWN_WORD, _UNKNOWN_NUMBER]).tolist()
    return Question(column, field, label, offered, answers, other_word, other_number, points)


def _as_excel_trims(text: str) -> str:
    return " ".join(filter(None, text.replace("\u00a0", " ").split(" ")))


def _read(model: Model, column: NumberColumn | CategoryColumn, texts: list[str]) -> np.ndarray:
    """The model itself is asked, so that the workbook cannot understand an answer in another way."""
    frame = pd.DataFrame(dict.fromkeys(model.columns, texts), dtype="str")
    read = column.read(read_rows(model, frame).values.frame[column.source])
    values = read + 1 if isinstance(column, CategoryColumn) else read
    return np.where(column.is_missing(read), np.nan, values)
