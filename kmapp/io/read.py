"""Any source in, a Table out: bytes -> Grid -> Layout -> Schema -> Table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from kmapp import progress
from kmapp.errors import InputError
from kmapp.io import frames, limits
from kmapp.io.formats import read_content
from kmapp.io.formats.picture import is_picture, read_picture
from kmapp.io.grid import Grid
from kmapp.io.layout import Layout, find_layout, layout_notices, with_totals
from kmapp.io.schema.codebook import codebook_of
from kmapp.io.schema.fields import Schema
from kmapp.io.schema.parse import parse
from kmapp.io.schema.raw import RawColumn, Source
from kmapp.io.table import Decisions, Table
from kmapp.settings import Reading


def read_table(
    source: Any,
    reading: Reading | None = None,
    *,
    name: str | None = None,
    schema: Schema | None = None,
    keep_empty: bool = False,
    **options: Any,
) -> Table:
    """Read a table as people really save it. The content tells the format, never the name.

    Parameters
    ----------
    source : path, bytes, open file, DataFrame, 2-D array or Table
        A Table is returned as it is, unless a `schema` is given.
    reading : Reading, optional
        Overrides for what is otherwise worked out from the file.
    name : str, optional
        What to call the table; the file's name by default.
    schema : Schema, optional
        That of a saved model or an earlier table. The columns that it knows are read by it, and not guessed at.
    keep_empty : bool
        As when rows are scored: a file's row with no value keeps its place, and no row of a DataFrame is a total.
    **options
        The same overrides as keywords: `encoding`, `separator`, `decimal`, `header_row`, `header_height`,
        `footer_rows`, `sheet`, `date_order`, `number_columns` and `text_columns`.

    Returns
    -------
    Table

    Examples
    --------
    >>> import kmapp
    >>> table = kmapp.read_table("shop;sales\\nNorth;1.200,50 €\\nSouth;80 €".encode())
    >>> table.frame["sales"].tolist(), table.units
    ([1200.5, 80.0], {'sales': '€'})
    """
    reading = (reading or Reading()).changed(**options)
    if isinstance(source, Table):
        return source if schema is None or source.picture else _read_again(source, reading, schema)
    if isinstance(source, pd.Series) or (isinstance(source, np.ndarray) and source.ndim in (1, 2)):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        table = _from_frame(source, name or "table", Decisions(), reading, schema)
        table = table if keep_empty else with_totals(table, reading.footer_rows, source.index)
        return replace(table, digest=frames.digest_of(table, source.index), index=source.index.copy())
    data = _content(source)
    name = name or (Path(source).name if isinstance(source, str | os.PathLike) else "table")
    digest = xxhash.xxh3_128(data)
    digest.update(f"{reading.model_dump_json()}{schema.model_dump_json() if schema else ''}".encode())
    progress.report("Reading the file")
    if is_picture(data):
        return replace(read_picture(data, name), digest=digest.hexdigest())
    cells, decisions = read_content(data, reading)
    if schema and schema.code_page and not reading.encoding and decisions.code_page not in (None, schema.code_page):
        # A few new rows say less about a code page than the fitted table did, and their levels must match its.
        cells, decisions = read_content(data, reading.changed(encoding=schema.code_page))
    del data  # as large as the table
    if isinstance(cells, Grid):
        layout = find_layout(cells, reading, decisions, list(schema.by_name) if schema else (), keep_empty)
        table = _from_layout(layout, name, reading, schema)
        del cells, layout
        pa.default_memory_pool().release_unused()  # or Arrow keeps twice the file's size, which NumPy cannot use
    else:
        table = _from_frame(cells, name, decisions, reading, schema)
        table = table if keep_empty else with_totals(table, reading.footer_rows, cells.index)
    return replace(table, digest=digest.hexdigest())


def _content(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                limits.check_bytes(size := os.fstat(file.fileno()).st_size)
                source = file.read() if size else _drained(file)
        except OSError as error:
            raise InputError(f"'{source}' cannot be opened: {error.strerror}. Check the path.") from None
    elif hasattr(source, "read"):
        source = _drained(source)
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(f"A {type(source).__name__} cannot be read as a table. Give a path or a pandas DataFrame.")
    limits.check_bytes(len(source))
    return bytes(source)


def _drained(stream: Any) -> bytearray:
    """A pipe or an open file does not say its size beforehand."""
    data = bytearray()
    while block := stream.read(2**22):
        data += block.encode() if isinstance(block, str) else block
        limits.check_bytes(len(data))
    return data


def _read_again(table: Table, reading: Reading, schema: Schema) -> Table:
    """Numbers have lost their spelling by now, so they stay as they are. Text has not."""
    read = table.origin or table
    cells, decisions = read.as_typed(), Decisions(codebook=codebook_of(read.schema))
    again = _from_frame(cells, read.name, decisions, reading, schema)
    digest = frames.digest_of(again, cells.index)
    return replace(again, digest=digest, index=read.index, totals=read.totals, units=read.units | again.units)


def _from_frame(frame: pd.DataFrame, name: str, decisions: Decisions, reading: Reading, saved: Schema | None) -> Table:
    source, headers = Source(np.arange(1, len(frame) + 1)), frames.headers_of(frame)
    given = dict(zip(headers, (column for _, column in frame.reset_index(drop=True).items()), strict=True))
    columns = [frames.raw_column(name, column, source, headers[name]) for name, column in given.items()]
    table = parse(name, columns, decisions, reading, saved)
    kept = {raw.name: given[raw.name].copy() for raw in columns if frames.changed_by_reading(given[raw.name], raw)}
    return replace(table, typed=table.typed | kept)


def _from_layout(layout: Layout, name: str, reading: Reading, saved: Schema | None) -> Table:
    progress.report("Reading the columns")
    body, decisions = layout.body, layout.decisions
    source = Source(body.lines, decisions.separator, layout.misaligned if layout.misaligned.any() else None)
    named = zip(layout.names, body.columns, layout.headers, strict=True)
    columns = [RawColumn(own, cells, source, header) for own, cells, header in named]
    table = parse(name, columns, decisions, reading, saved)
    notices = (*layout_notices(decisions), *layout.notices, *table.notices)
    return replace(table, units=layout.units | table.units, notices=notices)
