"""What each column holds, decided once on the sample and then applied to every batch."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.distributed.files import Batch
from kmapp.io import Table, read_table
from kmapp.io.cells import NO_VALUE, NULLS, Cells, among, to_text
from kmapp.io.formats.frames import from_arrow
from kmapp.io.read import USUAL_DECIMALS, table_of
from kmapp.io.schema.columns import survey
from kmapp.io.schema.dates import read_dates, read_iso_dates
from kmapp.io.schema.levels import TEXT_NULLS, respelt, tidied, usual_case
from kmapp.io.schema.numbers import Numbers
from kmapp.io.schema.parse import Source, parse_columns
from kmapp.io.table import Decisions, Unread
from kmapp.settings import Reading


@dataclass(frozen=True)
class Types:
    kinds: dict[str, str]  # whole, number, date, flag, text, or verbatim for text that is not tidied
    decimals: dict[str, str]  # the mark in cells such as 1.234, where a column's own cells show one
    spellings: dict[str, dict[str, str]]  # per column of text, the usual case of its levels
    keeps_na: frozenset[str]  # columns in which NA is Namibia
    lossy: frozenset[str]  # dates that exports give back as typed
    worded: frozenset[str]  # columns in which the sample has cells that are no value
    decisions: Decisions
    reading: Reading
    usual_decimal: str

    def table(self, batch: Batch, columns: Collection[str] | None = None) -> Table:
        """`typed` holds the cells that had something in them, but no value; `decisions.unread` counts them."""
        values, typed, unread = {}, {}, {}
        for name in self.kinds if columns is None else columns:
            cells = batch.readable(name)
            if (ready := self._stored(name, cells)) is not None:
                values[name] = ready
                if columns is None and pa.types.is_floating(cells.type) and np.isinf(ready).any():
                    rows = np.flatnonzero(np.isinf(ready))
                    unread[name] = Unread(len(rows), int(batch.lines[rows[0]]), str(ready[rows[0]]))
                continue
            values[name] = self._parsed(name, cells := as_text(cells))
            if self.kinds[name] not in ("text", "verbatim") and len(rows := _unread(cells, values[name])):
                typed[name] = pd.Series(pd.array(cells.take(rows), dtype="str"), rows)
                unread[name] = Unread(len(rows), int(batch.lines[rows[0]]), typed[name].iloc[0])
        decisions = replace(self.decisions, unread=unread)
        return Table("part", pd.DataFrame(values, copy=False), "", decisions=decisions, typed=typed)

    def _stored(self, name: str, cells: pa.ChunkedArray) -> Any:
        """The values of a Parquet column that needs no parsing."""
        kind, stored = self.kinds[name], cells.type
        if kind in ("whole", "number") and (pa.types.is_integer(stored) or pa.types.is_floating(stored)):
            return cells.to_numpy()
        if kind in ("whole", "number") and (pa.types.is_decimal(stored) or pa.types.is_boolean(stored)):
            return cells.cast(pa.float64()).to_numpy()
        if kind in ("whole", "number") and pa.types.is_duration(stored):
            return cells.to_pandas().dt.total_seconds()
        if kind == "date" and (pa.types.is_timestamp(stored) or pa.types.is_date(stored)):
            return cells.to_pandas(date_as_object=False).dt.tz_localize(None)
        return None

    def _parsed(self, name: str, cells: Cells) -> Any:
        kind = self.kinds[name]
        if kind in ("whole", "number"):
            numbers = numbers_in(name, cells, self.reading)
            marks = [self.decimals.get(name), *numbers.marks, self.decisions.decimal]
            return numbers.resolved(next(filter(None, marks), self.usual_decimal))
        text = tidied(cells, verbatim=kind != "text")
        if kind == "date":
            text = pc.if_else(pa.array(among(text, NO_VALUE)), None, text)
            dates = read_iso_dates(text) or read_dates(text)
            return dates.readings[self.decisions.date_order or min(dates.evidence, default="day-first")]
        if kind == "flag":
            return pd.arrays.BooleanArray(among(text, ("true",)).copy(), ~among(text, ("true", "false")) | _gaps(text))
        nulls = [""] if kind == "verbatim" else [*TEXT_NULLS, *(["NA"] * (name not in self.keeps_na))]
        text = pc.if_else(pc.is_in(text, pa.array(nulls, text.type)), None, text)
        return pd.array(respelt(text, self.spellings.get(name, {})), dtype="str")


def decide_types(name: str, sample: Batch, reading: Reading, separator: str | None) -> tuple[Table, Types]:
    """Parse the sample as a whole file would be parsed. `separator` is None for Parquet."""
    usual, cells = "," if separator == ";" else ".", {one: sample.readable(one) for one in sample.cells.schema.names}
    if separator:
        parsed = parse_columns(dict(cells), Source(sample.lines, "line", USUAL_DECIMALS.get(separator)), reading)
        table = table_of(name, parsed, Decisions("text", separator=separator), reading)
    else:
        table = read_table(from_arrow(sample.cells), reading, name=name)
    kinds = {str(one): _kind(column, one in reading.text_columns) for one, column in table.frame.items()}
    written = [one for one, kind in kinds.items() if kind in ("whole", "number") and is_text(cells[one].type)]
    marks = {one: numbers_in(one, cells[one], reading).marks for one in written}
    lossy = {one for one, typed in table.typed.items() if kinds[one] == "date" and len(typed) == len(table.frame)}
    words = [one for one, kind in kinds.items() if kind == "text"]
    types = Types(
        kinds,
        {one: found[0] for one, found in marks.items() if len(found) == 1},
        {one: usual_case(one, tidied(as_text(cells[one]), False), reading) for one in words},
        frozenset(one for one in words if table.frame[one].eq("NA").any()),
        frozenset(lossy),
        frozenset(table.decisions.unread.keys() - lossy),
        replace(table.decisions, date_order=reading.date_order or table.decisions.date_order, unread={}),
        reading,
        usual,
    )
    notices = tuple(told for told in table.notices if "could not be read" not in told)  # these are counted in full
    return replace(table, digest=name, index=None, notices=notices, typed={}), types


def numbers_in(name: str, cells: Cells, reading: Reading) -> Numbers:
    numbers = survey(name, cells, reading.model_copy(update={"number_columns": (name,), "text_columns": ()}))
    assert isinstance(numbers, Numbers)
    return numbers


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def as_text(cells: pa.ChunkedArray) -> Cells:
    if is_text(cells.type):
        return cells
    if pa.types.is_integer(cells.type) or pa.types.is_string_view(cells.type):
        return cells.cast(pa.large_string())
    return pa.array([None if value is None else to_text(value) for value in cells.to_pylist()], pa.large_string())


def _kind(column: pd.Series, verbatim: bool) -> str:
    kinds = {"i": "whole", "f": "number", "M": "date", "b": "flag"}
    return kinds.get(column.dtype.kind, "verbatim" if verbatim else "text")


def _gaps(cells: Cells) -> np.ndarray:
    return np.asarray(cells.is_null().to_numpy(zero_copy_only=False))


def _unread(cells: Cells, values: Any) -> np.ndarray:
    rows = np.flatnonzero(pd.isna(values) & ~_gaps(cells))
    return rows[~among(pc.utf8_trim_whitespace(cells.take(rows)), NULLS)] if len(rows) else rows
