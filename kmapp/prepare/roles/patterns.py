"""What columns turn out to be in each other's company: surveys, dummies, class codes and coordinates."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_numbers, as_scores, sample_of
from kmapp.prepare.roles import answers, headers
from kmapp.prepare.roles.examining import FEW_ROWS, Column

SMALLEST_BATTERY = 3
SMALLEST_SURVEY = 5
UNINFORMATIVE = ("identifier", "name", "text", "constant", "empty", "result")


def in_context(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    added = headers.added_by_export([column.name for column in columns])
    columns = [replace(column, kind="result") if column.name in added else column for column in columns]
    for recognise in (_unnamed_index, _tick_boxes, _coordinates, _worded_ratings, _numeric_ratings, _class_codes):
        found = {column.name: column for column in recognise(columns, frame)}
        columns = [found.get(column.name, column) for column in columns]
    return columns


def _unnamed_index(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """As pandas and R write their row numbers, which have gaps once rows are filtered or sampled."""
    first = columns[0]
    unnamed = first.name == "Column 1" and len(columns) > 1 and columns[1].name != "Column 2"
    return [replace(first, kind="identifier")] if unnamed and first.whole and first.unique == 1 else []


def _tick_boxes(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """Several columns that hold one word, or 1, where a box was ticked, and nothing where it was not."""
    boxes = []
    for column in columns:
        ticks = {"1", "1.0"} if column.numeric and column.low == 1 else column.answers
        if column.kind == "constant" and column.gaps >= 0.05 and ticks and all(answers.YES_NO.get(t, 1) for t in ticks):
            scores = answers.YES_NO | dict.fromkeys(ticks, 1.0) | {"": 0.0}
            boxes.append(replace(column, kind="flag", gaps=0.0, distinct=2, scores=scores))
    return boxes if len(boxes) >= SMALLEST_BATTERY else []


def _coordinates(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """Only as a pair: "long" alone is a length."""
    numbers = [column for column in columns if column.kind == "number"]
    north = [c for c in numbers if c.header.has(headers.LATITUDE) and -90 <= c.low <= c.high <= 90]
    east = [c for c in numbers if c.header.has(headers.LONGITUDE) and -180 <= c.low <= c.high <= 360]
    return [replace(column, kind="coordinate") for column in north + east] if north and east else []


def _worded_ratings(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """Questions on one scale share their scores, though some answers were never given to some questions."""
    by_scale = defaultdict(list)
    for column in columns:
        if column.kind == "rating" and (scale := answers.scale_of(column.answers)) is not None:
            by_scale[scale].append(column)
    scores = {
        scale: answers.scores_on(scale, set().union(*(c.answers for c in same))) for scale, same in by_scale.items()
    }
    return [replace(column, scores=scores[scale]) for scale, same in by_scale.items() for column in same]


def _small_whole(column: Column, top: int) -> bool:
    rare_event = column.low == 0 and column.commonest >= 0.8
    return column.kind == "number" and column.whole and -5 <= column.low <= column.high <= top and not rare_event


def _numeric_ratings(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """Several columns that run over the same few whole numbers, and those beside them that stay within that scale."""
    small = [column for column in columns if _small_whole(column, 10) and column.unique <= 0.5]
    ranges = Counter((column.low, column.high) for column in small)
    scales = [
        (low, high)
        for (low, high), count in ranges.items()
        if low in (0, 1, -high) and count >= (SMALLEST_BATTERY if high - low >= 4 and low else SMALLEST_SURVEY - 1)
    ]
    within = [column for column in small if any(_on_scale(column, *scale) for scale in scales)]
    if not within and len(small) >= SMALLEST_SURVEY and 2 * len(small) > len(columns):
        within = small  # too few respondents for the questions to have reached the same ends
    return [replace(column, kind="rating") for column in within]


def _on_scale(column: Column, low: float, high: float) -> bool:
    return low <= column.low and low + 0.6 * (high - low) < column.high <= high


def _class_codes(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """A few whole numbers from 0 or 1 under a name that counts nothing. More are allowed where a class label sits."""
    informative = [column for column in columns if column.kind not in UNINFORMATIVE]
    small = [column for column in informative if _small_whole(column, 30)]
    found = []
    for column in small:
        if len(frame) < FEW_ROWS or column.unique > 0.2 or column.low not in (0, 1):
            continue
        at_an_end = len(informative) > 2 and column.name in (informative[0].name, informative[-1].name)
        in_blocks = at_an_end and np.count_nonzero(np.diff(as_numbers(frame[column.name]))) < column.distinct
        if column.header.measures and column.header.words != ["y"]:
            continue
        trailing = column is informative[-1] and at_an_end and len(small) == 1 and column.distinct <= 10
        if column.high <= 4 or in_blocks or trailing:
            found.append(replace(column, kind="category"))
    return found


def yes_no_survey(columns: list[Column], frame: pd.DataFrame) -> list[Column]:
    """The questions, if the table is mostly yes/no answers with hardly a measurement beside them."""
    questions = [column for column in columns if column.yes_no and not column.header.groups and column.gaps <= 0.5]
    measurements = sum(column.kind in ("number", "rating") for column in columns)
    informative = sum(column.kind not in UNINFORMATIVE for column in columns)
    needed = max(SMALLEST_SURVEY, informative / 2, 4 * measurements)
    if len(questions) >= needed:
        dummies = _dummies(questions, frame.iloc[sample_of(len(frame), 5000)])
        questions = [column for column in questions if column.name not in dummies]
    return questions if len(questions) >= needed else []


def _dummies(flags: list[Column], frame: pd.DataFrame) -> set[str]:
    """Runs of flags of which no row has two, where chance would have given many such rows: one category, spread out."""
    dummies: set[str] = set()
    run: list[str] = []
    taken, expected_clashes = np.zeros(len(frame), bool), 0.0
    for flag in flags:
        on = (as_scores(frame[flag.name], flag.scores) if flag.scores else as_numbers(frame[flag.name])) == 1
        if (taken & on).any():
            run, taken, expected_clashes = [], np.zeros(len(frame), bool), 0.0
        expected_clashes += taken.mean() * on.sum()
        run.append(flag.name)
        taken |= on
        if expected_clashes >= 5:
            dummies.update(run)
    return dummies
