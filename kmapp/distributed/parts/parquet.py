"""Parquet files, split between row groups and streamed in batches."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kmapp.distributed.parts.files import Batch, File
from kmapp.errors import InputError
from kmapp.io.formats.parquet import open_parquet
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.raw import Source

PART_CELLS = 20_000_000
BATCH_CELLS = 3_500_000  # as float64, small enough for the allocator to reuse


@dataclass(frozen=True)
class ParquetPart:
    file: File
    groups: range
    first: int  # rows of the file before this part
    rows: int
    schema: pa.Schema
    batch_rows: int

    def batches(self, columns: Collection[str] | None = None) -> Iterator[Batch]:
        self.file.require_unchanged()
        schema = pa.schema([field for field in self.schema if columns is None or field.name in columns])
        with _opened(self.file) as file:
            names, first = _names(file), self.first
            stored = dict(zip(names, file.schema_arrow.names, strict=True))
            every = names != list(stored.values())  # a renamed column cannot be asked for by name
            wanted = names if every else schema.names
            for rows in file.iter_batches(self.batch_rows, self.groups, None if every else wanted, use_threads=False):
                rows.validate(full=True)
                cells = pa.table(rows.columns, wanted).select(schema.names)
                source = Source(np.arange(len(cells)) + first + 1)
                yield Batch(cells if cells.schema == schema else cells.cast(schema), source)
                first += len(cells)


def parquet_parts(file: File, part_cells: int, batch_cells: int) -> list[ParquetPart]:
    with _opened(file) as opened:
        kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in opened.schema_arrow.types]
        schema = pa.schema(zip(_names(opened), kinds, strict=True))
        sizes = [opened.metadata.row_group(at).num_rows for at in range(opened.num_row_groups)]
    parts, start, first, rows = [], 0, 0, 0
    for stop, size in enumerate(sizes, 1):
        rows += size
        if rows and (stop == len(sizes) or (rows + sizes[stop]) * len(schema) > part_cells):
            batches = -(-rows * len(schema) // batch_cells)
            parts.append(ParquetPart(file, range(start, stop), first, rows, schema, -(-rows // batches)))
            start, first, rows = stop, first + rows, 0
    return parts


def common_schema(parts: list[ParquetPart]) -> pa.Schema:
    """Types may differ where one holds the other, as when a gap made whole numbers into floats in one file."""
    schema = parts[0].schema
    for part in parts:
        for field in () if part.schema == schema else part.schema:
            try:
                schema = pa.unify_schemas([schema, _widened(schema, field)], promote_options="permissive")
            except pa.ArrowException:
                raise InputError(
                    f"'{field.name}' holds {field.type} in '{part.file.path}' but {schema.field(field.name).type} in "
                    "the files before it. Save every part with the same types."
                ) from None
    return schema


def _widened(schema: pa.Schema, field: pa.Field) -> pa.Schema:
    """Arrow would settle whole numbers and float32 on a type that loses digits."""
    kinds = field.type, schema.field(field.name).type
    mixed = any(map(pa.types.is_integer, kinds)) and any(map(pa.types.is_floating, kinds))
    return pa.schema([field.with_type(pa.float64()) if mixed else field])


def _names(file: pq.ParquetFile) -> list[str]:
    stored = ["index" if name == "__index_level_0__" else name for name in file.schema_arrow.names]
    return unique_names([name or f"Column {at}" for at, name in enumerate(stored, 1)])


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with open_parquet(file.path, pre_buffer=False, buffer_size=2**18) as opened:
            yield opened
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"'{file.path}' is damaged or cut short ({str(error).strip()}). Save it again.") from None
