"""Every column summarised, first alone and then in the company of the others."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from kmapp.io.schema.fields import Schema
from kmapp.lexicon import columns as lexicon
from kmapp.prepare.cells import each, is_flat, is_numeric
from kmapp.prepare.questionnaire import labels
from kmapp.prepare.questionnaire.steps import with_worded_steps
from kmapp.prepare.roles import nominal, scales, surveys, wholes
from kmapp.prepare.roles.answers import normalised
from kmapp.prepare.roles.headers import added_by_export
from kmapp.prepare.roles.numbers import kind_of_numbers
from kmapp.prepare.roles.relations import Relations
from kmapp.prepare.roles.summary import ColumnSummary, summarise
from kmapp.settings.preparation import Preparation

# Each yields the columns that it has something to say about, changed.
Recogniser = Callable[[list[ColumnSummary], Relations], Iterable[ColumnSummary]]

_UNNAMED = re.compile(r"Column \d+")  # as the reader names a column that has no header


def examined(frame: pd.DataFrame, schema: Schema, preparation: Preparation) -> tuple[list[ColumnSummary], Relations]:
    """Derived columns come last. They are known to be amounts, and are no evidence about the others."""
    derived = [_derived(name, frame[name], preparation) for name in preparation.derive]
    columns = _each_alone(frame.drop(columns=list(preparation.derive)), schema, preparation)
    relations = Relations(columns, frame)
    for recognise in _RECOGNISERS:
        found = {column.name: column for column in recognise(columns, relations)}
        columns = [found.get(column.name, column) for column in columns]
    columns = [_with_blanks_read(_with_given_scale(column, preparation), frame, preparation) for column in columns]
    columns = with_worded_steps(columns, frame, preparation.scales)
    return columns + derived, relations


def _derived(name: str, cells: pd.Series, preparation: Preparation) -> ColumnSummary:
    column = summarise(name, cells, preparation.missing_codes.get(name, ()))
    return replace(column, kind="constant") if column.distinct and is_flat(column.low, column.high) else column


def _each_alone(frame: pd.DataFrame, schema: Schema, preparation: Preparation) -> list[ColumnSummary]:
    cells = {str(name): column for name, column in frame.items()}
    fields = schema.by_name
    told = {name: labels.missing_codes(fields.get(name), cells[name]) for name in cells}
    # Where the user or the file says what is missing, or what every code means, nothing is guessed.
    known = {name: codes for name, codes in told.items() if codes or labels.has_answers(fields.get(name))}
    for name, steps in preparation.scales.items():
        if steps and name in cells and is_numeric(cells[name]):
            known[name] = labels.off_the_scale(name, steps, fields.get(name), cells[name])
    known |= preparation.missing_codes

    def look_at(name: str) -> ColumnSummary:
        return _alone(name, cells[name], known.get(name, None if preparation.find_codes else ()))

    columns = {column.name: column for column in each(look_at, list(cells), len(frame))}
    if preparation.find_codes:
        searched = [column for name, column in columns.items() if name not in known]
        columns |= {name: _alone(name, cells[name], codes) for name, codes in surveys.shared_codes(searched).items()}
    for name, role in preparation.roles.items():  # any weight above zero is possible, and one below it is a code
        if role == "weight" and name not in preparation.missing_codes:
            columns[name] = _alone(name, cells[name], tuple(code for code in columns[name].codes if code < 0))
    return [labels.with_labels(column, fields.get(name)) for name, column in columns.items()]


def _alone(name: str, cells: pd.Series, codes: tuple[float, ...] | None) -> ColumnSummary:
    column = summarise(name, cells, codes)
    return replace(column, kind=kind_of_numbers(column, len(cells))) if column.numeric and column.distinct else column


def _with_given_scale(column: ColumnSummary, preparation: Preparation) -> ColumnSummary:
    steps = preparation.scales.get(column.name)
    if steps is None:
        return column
    if column.numeric:
        return labels.with_steps(column, list(labels.codes_of(steps, column.value_labels).items()))
    own = [column.scores.get(normalised(step), math.nan) for step in steps]
    is_numbered = any(answer[:1].isdigit() for answer in column.scores)
    if is_numbered and own and not any(map(math.isnan, own)) and own in (sorted(own), sorted(own, reverse=True)):
        # Answers that carry their numbers keep them, whichever end is the top.
        scores = {answer: score for answer, score in column.scores.items() if score in own}
        return replace(column, scores=scores, steps=tuple(zip(own, steps, strict=True)), doubt=None)
    scores = {normalised(step): float(score) for score, step in enumerate(steps, 1)}
    return replace(column, kind="rating" if scores else "category", scores=scores, order_found=False, doubt=None)


def _with_blanks_read(column: ColumnSummary, frame: pd.DataFrame, preparation: Preparation) -> ColumnSummary:
    """A part of a whole, summarised again with its zeros. Who says what is missing in a column overrules that."""
    if not column.blank_is_zero:
        return column
    if column.name in preparation.missing_codes or not preparation.find_codes:
        return replace(column, blank_is_zero=False)
    return replace(
        summarise(column.name, frame[column.name].fillna(0), ()), blank_is_zero=True, is_share=column.is_share
    )


def _earlier_results(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    added = added_by_export([column.name for column in columns])
    return (replace(column, kind="result") for column in columns if column.name in added)


def _unnamed_index(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """As pandas and R write their row numbers, which skip some once rows are filtered or sampled."""
    unnamed = [column for column in columns if _UNNAMED.fullmatch(column.name)]
    if 2 * len(unnamed) <= len(columns):
        for column in unnamed:
            if column.name == "Column 1" and column.whole and column.unique == 1:
                yield replace(column, kind="identifier")


def _coordinates(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Only as a pair: "long" alone is a length. A few impossible values are slips, and only their rows are lost."""
    numbers = [column for column in columns if column.kind == "number"]
    north = [c for c in numbers if c.header.has(lexicon.LATITUDE) and -90 <= c.bulk[0] <= c.bulk[1] <= 90]
    east = [c for c in numbers if c.header.has(lexicon.LONGITUDE) and -180 <= c.bulk[0] <= c.bulk[1] <= 360]
    if north and east:
        yield from (replace(column, kind="coordinate") for column in north + east)


_RECOGNISERS: tuple[Recogniser, ...] = (
    _earlier_results,
    _unnamed_index,
    _coordinates,
    surveys.tick_boxes,
    scales.worded_ratings,
    surveys.numeric_ratings,
    nominal.unnamed_identifiers,
    nominal.unnamed_codes,
    surveys.named_bookkeeping,
    surveys.weights,
    surveys.background,
    wholes.blank_parts,
)
