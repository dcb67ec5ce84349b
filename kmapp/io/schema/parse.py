"""Raw columns to a Table: a field for each, from a saved Schema or else inferred, and then applied."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from kmapp.errors import Notice
from kmapp.io.cells import quoted
from kmapp.io.schema import locale
from kmapp.io.schema.apply import apply_field
from kmapp.io.schema.codebook import with_entry
from kmapp.io.schema.fields import ColumnField, Schema
from kmapp.io.schema.infer import infer_field
from kmapp.io.schema.raw import RawColumn
from kmapp.io.table import Decisions, Table, Unread
from kmapp.lexicon.cells import CURRENCY, MULTIPLES
from kmapp.phrases import count, listed
from kmapp.settings import Reading

Value = TypeVar("Value")

_THREADED_FROM = 20_000  # rows; on fewer, threads would only contend for the interpreter
_MOST_NOTICES = 3  # about unreadable cells, before one speaks for all


def parse(name: str, columns: list[RawColumn], decisions: Decisions, reading: Reading, saved: Schema | None) -> Table:
    """A column that a `saved` Schema knows is read by it, and only the others are guessed at."""
    own, found = (saved.by_name, saved.matched(column.name for column in columns)) if saved else ({}, {})
    known = {there: own[name] for name, there in found.items()}
    old = [(column, known[column.name].changed(name=column.name)) for column in columns if column.name in known]
    new = [column for column in columns if column.name not in known]
    texts = [name for name, entry in decisions.codebook.items() if entry.is_text and name not in reading.number_columns]
    as_declared = reading.changed(text_columns=(*reading.text_columns, *texts))
    guesses = _each(lambda column: infer_field(column, as_declared), new)
    guessed, doubts = locale.inferred([(c, f) for c, (f, _) in zip(new, guesses, strict=True)], reading, not saved)
    fields = {field.name: field for field in (locale.adopted(old, saved, reading) if saved else ())}
    fields |= {column.name: _described(column, field, decisions) for column, field in zip(new, guessed, strict=True)}
    in_order = tuple(fields[column.name] for column in columns)
    schema = Schema(fields=in_order, separator=decisions.separator, code_page=decisions.code_page)
    numbers = [(column, field) for column, field in zip(columns, in_order, strict=True) if field.type == "number"]
    marks = Counter(field.decimal for column, field in numbers if _has_marks(column))
    decimal = max(marks, key=marks.__getitem__, default=None)
    order = next((field.order for field in in_order if field.type == "date" and field.order), None)
    table = apply_schema(name, columns, schema, replace(decisions, decimal=decimal, date_order=order))
    notices = [*(told for _, some in guesses for told in some), *doubts]
    notices += [told for column, field in zip(new, guessed, strict=True) for told in _about(column, field)]
    notices += unread_notices(table.decisions.unread, columns[0].source.noun)
    if marks[","] and not reading.decimal:
        notices.append(Notice(f"{'Some numbers' if marks['.'] else 'Numbers'} have a decimal comma.", option="decimal"))
    if absent := [name for name in (*reading.number_columns, *reading.text_columns) if name not in fields]:
        notices.append(Notice(f"There is no column {listed(absent, last='or')} to set the type of.", True))
    return replace(table, notices=tuple(notices))


def _described(column: RawColumn, field: ColumnField, decisions: Decisions) -> ColumnField:
    """With the column's header, and what the file says that it means."""
    field = field if column.header is None else field.changed(header=column.header)
    return with_entry(field, decisions.codebook[column.name]) if column.name in decisions.codebook else field


def apply_schema(name: str, columns: list[RawColumn], schema: Schema, decisions: Decisions) -> Table:
    fields = schema.by_name
    results = _each(lambda column: apply_field(fields[column.name], column), columns)
    applied = {column.name: result for column, result in zip(columns, results, strict=True)}
    return Table(
        name,
        pd.DataFrame({name: one.values for name, one in applied.items()}, copy=False),
        schema=schema,
        units={name: sign for name in applied if (sign := _sign(fields[name]))},
        decisions=replace(
            decisions,
            unread={name: one.unread for name, one in applied.items() if one.unread},
            other_units={name: one.other_unit for name, one in applied.items() if one.other_unit},
        ),
        typed={name: one.typed for name, one in applied.items() if one.typed is not None},
    )


def _each(work: Callable[[RawColumn], Value], columns: Sequence[RawColumn]) -> list[Value]:
    if len(columns) < 2 or len(columns[0].cells) < _THREADED_FROM:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, columns))


def _has_marks(column: RawColumn) -> bool:
    return bool(column.plain.decimal) if column.plain else bool((column.numbers.mark != "").any())


def _sign(field: ColumnField) -> str:
    """The currency or percent sign that figures of this column are shown with."""
    units = field.units if field.type == "number" else ()
    return units[0] if len(units) == 1 and re.fullmatch(f"{CURRENCY}|%", units[0]) else ""


def _about(column: RawColumn, field: ColumnField) -> Iterator[Notice]:
    name, told = column.name, list[str]()
    if field.type == "text" and field.spellings:
        pairs = listed((f"{quoted(slip)} as {quoted(usual)}" for slip, usual in field.spellings.items()), "", most=3)
        advice = "To keep them apart, add it to the text columns (--text-column)."
        sentence = f"In '{name}', levels that differ only in case are one: {pairs}."
        yield Notice(sentence, columns=[name], option="text_columns", advice=advice, quotes=[pairs])
    if field.type == "number" and not field.plain and not column.plain:
        numbers = column.numbers
        if letters := [one for one in field.multiples if numbers.tally(numbers.letter)[one]]:
            told.append(listed((f"{letter} is {MULTIPLES[letter]:,.0f}" for letter in letters), quote=""))
        if limits := numbers.tally(numbers.limit)[True]:
            told.append(f"{count(limits, 'value')} given as under or over a limit counts as that limit")
        if field.durations:
            told.append("durations count in minutes, or in hours if that is what comes before the only colon")
        if numbers.tally(numbers.side)[field.negative]:
            told.append(f"amounts marked {field.negative} are below zero")
        if field.units and not _sign(field):
            told.append(f"the numbers are taken without their {listed(field.units, quote='')}")
        yield from (Notice(f"In '{name}', {clause}.", len(field.units) > 1, columns=[name]) for clause in told)


def unread_notices(unread: dict[str, Unread], noun: str) -> Iterator[Notice]:
    for names in [list(unread)] if len(unread) > _MOST_NOTICES else [[name] for name in unread]:
        cells, name = sum(unread[name].cells for name in names), max(names, key=lambda name: unread[name].odd)
        example, line = quoted(unread[name].example), unread[name].line
        where = f" in '{name}'" if len(names) > 1 else ""
        yield Notice(
            f"{count(cells, 'cell')} in {listed(names)} could not be read{', such as' if cells > 1 else ':'} "
            f"{example}{where} on {noun} {line:,}. Such cells count as missing, and exports keep them.",
            unread[name].odd,
            code="unreadable",
            columns=names,
            line=line,
            quotes=[example],
        )
