"""The last pass: every row gets its results, and is written with all of its columns."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kmapp.distributed.csv_parts import CsvPart
from kmapp.distributed.files import Batch
from kmapp.distributed.output import Draft, writing
from kmapp.distributed.parts import Part
from kmapp.distributed.scheduler import Workers
from kmapp.distributed.types import Types, is_text
from kmapp.errors import Notice
from kmapp.io import Table
from kmapp.io.layout.header import unique_names
from kmapp.io.table import Unread
from kmapp.io.write import to_bytes, with_added
from kmapp.phrases import count, listed

Value = TypeVar("Value")
Labeller = Callable[[Table], tuple[pd.DataFrame, Value]]  # a batch -> the columns to add, and its figures


@dataclass(frozen=True)
class _Shape:
    """What parts that were text must agree on to be one Parquet table."""

    fractional: frozenset[str] = frozenset()  # columns that the sample took for whole numbers
    worded: frozenset[str] = frozenset()  # columns with cells that are no value, which get a column of their own

    def __or__(self, other: Self) -> "_Shape":
        return _Shape(self.fractional | other.fractional, self.worded | other.worded)


def label_parts(
    workers: Workers, parts: Sequence[Part], types: Types, labeller: Labeller[Value], draft: Draft | None
) -> tuple[list[Value], dict[str, int]]:
    """Each batch's figures, in order, and the unreadable cells per column."""
    shape = _Shape(worded=types.worded)
    while True:
        work = partial(_label_part, types=types, labeller=labeller, draft=draft, shape=shape)
        found = workers.each("Labelling every row", work, list(enumerate(parts)))
        needed, unread = shape, dict[str, int]()
        for _, cells, own in (one for some in found for one in some):
            needed |= own
            unread |= {name: unread.get(name, 0) + one.cells for name, one in cells.items()}
        if needed == shape:
            return [figures for some in found for figures, _, _ in some], unread
        shape = needed  # a part held what the sample did not, so all are written again to match


def unread_notices(unread: dict[str, int]) -> tuple[Notice, ...]:
    where = listed((f"{cells:,} in '{name}'" for name, cells in unread.items()), quote="") if unread else ""
    told = (
        f"{count(sum(unread.values()), 'cell')} could not be read: {where}. They count as missing; exports keep them."
    )
    return (Notice(told, warning=True),) if unread else ()


def _label_part(
    numbered: tuple[int, Part], types: Types, labeller: Labeller[Value], draft: Draft | None, shape: _Shape
) -> list[tuple[Value, dict[str, Unread], _Shape]]:
    (at, part), found = numbered, []
    with ExitStack() as stack:
        write = stack.enter_context(_part_file(draft, at)) if draft else None
        for batch in part.batches():
            table, needed = types.table(batch), shape
            added, figures = labeller(table)
            if draft and write and draft.format == "csv":
                write(with_added(_as_typed(batch, table, types), added))
            elif write and isinstance(part, CsvPart):
                cells, needed = _typed_alike(_as_typed(batch, table, types), types, shape)
                write(_beside(cells, added))
            elif write:
                write(_beside(batch.cells, added))
            found.append((figures, table.decisions.unread, needed))
    return found


@contextmanager
def _part_file(draft: Draft, at: int) -> Iterator[Callable[[Any], None]]:
    """Each attempt has a file of its own, so a retry cannot mix with what a dying worker wrote."""
    path = draft.folder / f"{secrets.token_hex(6)}.tmp"
    writers: list[pq.ParquetWriter] = []

    def write(rows: Any) -> None:
        if draft.format == "csv":
            header = to_bytes(rows.iloc[:0], "csv") if at or file.tell() else b""
            file.write(to_bytes(rows, "csv").removeprefix(header))
            return
        if not writers:  # a dictionary of measurements is built only to be thrown away
            repeating = [field.name for field in rows.schema if not pa.types.is_floating(field.type)]
            options = {"use_dictionary": repeating, "write_statistics": repeating}
            writers.append(stack.enter_context(pq.ParquetWriter(file, rows.schema, **options)))
        writers[0].write_table(rows)

    with writing(draft.folder.parent):
        with pa.OSFile(str(path), "wb") as file, ExitStack() as stack:
            yield write
        if path.stat().st_size:
            path.replace(draft.path(at))


def _as_typed(batch: Batch, table: Table, types: Types) -> Table:
    """Text goes out as it came in, and so do the cells of a misaligned row."""
    typed, columns = dict(table.typed), {}
    for name in batch.cells.schema.names:
        cells = batch.cells[name]
        if types.kinds[name] in ("text", "verbatim") or name in types.lossy:
            columns[name] = pd.array(cells, dtype="str") if is_text(cells.type) else table.frame[name]
            columns |= {name: cells.to_pandas()} if pa.types.is_timestamp(cells.type) else {}
            typed.pop(name, None)
        elif pa.types.is_integer(cells.type):
            columns[name] = pd.arrays.ArrowExtensionArray(cells)
        elif batch.misaligned is not None:
            rows = np.flatnonzero(batch.misaligned)
            stray = pd.Series(pd.array(cells.take(rows), dtype="str"), rows).dropna()
            typed |= {name: pd.concat([stray, typed.get(name)]).sort_index()} if len(stray) else {}
    return replace(table, frame=pd.DataFrame({**dict(table.frame.items()), **columns}, copy=False), typed=typed)


def _typed_alike(table: Table, types: Types, shape: _Shape) -> tuple[pa.Table, _Shape]:
    """The batch in the given shape, and the shape that it needs."""
    columns, fractional = {}, set()
    for name, kind in types.kinds.items():
        values = pa.array(table.frame[name], from_pandas=True)
        if kind == "whole" and name not in shape.fractional:
            try:
                values = values.cast(pa.int64())
            except pa.ArrowInvalid:
                fractional.add(name)
                values = pa.nulls(len(values), pa.int64())
        elif kind in ("whole", "number"):
            values = values.cast(pa.float64())
        columns[name] = values
    worded = [name for name in types.kinds if name in shape.worded]
    for name, title in zip(worded, unique_names([f"{name} (as typed)" for name in worded], columns), strict=True):
        words = table.typed.get(name, pd.Series(dtype="str")).reindex(table.frame.index)
        columns[title] = pa.array(words, pa.large_string(), from_pandas=True)
    return pa.table(columns), _Shape(frozenset(fractional), frozenset(table.typed))


def _beside(cells: pa.Table, added: pd.DataFrame) -> pa.Table:
    names = unique_names(list(added.columns), taken=cells.schema.names, pattern="{}_{}")
    results = [pa.array(column, from_pandas=True) for _, column in added.items()]
    return pa.table([*cells.columns, *results], [*cells.schema.names, *names])
