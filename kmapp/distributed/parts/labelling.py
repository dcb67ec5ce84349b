"""The last pass: every row gets its results, and is written with all of its columns."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kmapp.distributed.parts.files import Batch
from kmapp.distributed.parts.output import Draft, writing
from kmapp.distributed.parts.splitting import Part
from kmapp.distributed.scheduler import Workers
from kmapp.io import Table
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.fields import Schema
from kmapp.io.table import Unread
from kmapp.io.write import to_bytes, with_added

Value = TypeVar("Value")
Labeller = Callable[[Table], tuple[pd.DataFrame, Value]]  # a batch -> the columns to add, and its figures


@dataclass(frozen=True)
class _Shape:
    """What parts that were text must agree on to be one Parquet table."""

    fractional: frozenset[str]  # the columns of numbers that are not all whole
    worded: frozenset[str]  # columns with cells that their type cannot hold, which get a column of their own

    @classmethod
    def of(cls, table: Table) -> Self:
        typed = [field.name for field in table.schema.fields if field.type != "text"]
        fractional = (name for name in typed if table.frame[name].dtype.kind == "f")
        return cls(frozenset(fractional), frozenset(table.typed.keys() & typed))

    def __or__(self, other: Self) -> Self:
        return type(self)(self.fractional | other.fractional, self.worded | other.worded)


def label_parts(
    workers: Workers, parts: Sequence[Part], sample: Table, labeller: Labeller[Value], draft: Draft | None
) -> tuple[list[Value], dict[str, Unread]]:
    """Each batch's figures, in order, and the unreadable cells by column. Cells are read by the sample's Schema."""
    shape = _Shape.of(sample)
    while True:
        work = partial(_label_part, schema=sample.schema, labeller=labeller, draft=draft, shape=shape)
        found = [one for some in workers.each("Labelling every row", work, list(enumerate(parts))) for one in some]
        needed, unread = shape, dict[str, Unread]()
        for _, cells, own in found:
            needed |= own
            for name, one in cells.items():
                earlier = unread.get(name, one._replace(cells=0))
                unread[name] = max(earlier, one, key=lambda cell: cell.odd)._replace(cells=earlier.cells + one.cells)
        if needed == shape:
            return [figures for figures, _, _ in found], unread
        shape = needed  # a part held what the sample did not, so all are written again to match


def _label_part(
    numbered: tuple[int, Part], schema: Schema, labeller: Labeller[Value], draft: Draft | None, shape: _Shape
) -> list[tuple[Value, dict[str, Unread], _Shape]]:
    (at, part), found = numbered, []
    with ExitStack() as stack:
        write = stack.enter_context(_part_file(draft, at)) if draft else None
        for batch in part.batches():
            table, needed = batch.table(schema), shape
            added, figures = labeller(table)
            if draft and write and draft.format == "csv":
                write(with_added(table if batch.source.separator else _as_stored(batch), added))
            elif write and batch.source.separator:
                needed = shape | _Shape.of(table)
                write(_beside(_in_shape(table, needed), added))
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


def _as_stored(batch: Batch) -> Table:
    return Table("part", pd.DataFrame({name: batch.stored(name) for name in batch.cells.column_names}, copy=False))


def _in_shape(table: Table, shape: _Shape) -> pa.Table:
    columns, typed = {}, table.as_typed()
    for field in table.schema.fields:
        name, values = field.name, table.frame[field.name]
        if field.type == "text":
            columns[name] = pa.array(typed[name], pa.large_string(), from_pandas=True)
        elif field.type == "flag":
            columns[name] = pa.array(
                values.astype("str").map({"True": True, "False": False}), pa.bool_(), from_pandas=True
            )
        else:
            columns[name] = pa.array(values.astype(float) if name in shape.fractional else values, from_pandas=True)
    worded = [name for name in columns if name in shape.worded]
    for name, title in zip(worded, unique_names([f"{name} (as typed)" for name in worded], columns), strict=True):
        words = table.typed.get(name, pd.Series(dtype="str")).reindex(table.frame.index)
        columns[title] = pa.array(words, pa.large_string(), from_pandas=True)
    return pa.table(columns)


def _beside(cells: pa.Table, added: pd.DataFrame) -> pa.Table:
    names = unique_names(list(added.columns), taken=cells.schema.names, pattern="{}_{}")
    results = [pa.array(column, from_pandas=True) for _, column in added.items()]
    return pa.table([*cells.columns, *results], [*cells.schema.names, *names])
