"""Any source in, a Table out."""

import gzip
import io
import os
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from kmapp import progress
from kmapp.errors import InputError, Notice
from kmapp.io import limits
from kmapp.io.cells import Cells
from kmapp.io.formats.frames import digest_of, parse_frame, read_parquet
from kmapp.io.formats.picture import is_picture, read_picture
from kmapp.io.formats.text import read_text
from kmapp.io.grid import Grid
from kmapp.io.layout import Layout, find_layout, layout_notices
from kmapp.io.layout.footer import totals_left
from kmapp.io.schema.columns import NeedsText
from kmapp.io.schema.parse import Parsed, Source, as_typed, parse_columns
from kmapp.io.table import Decisions, Table
from kmapp.io.write.guard import is_export, unguarded
from kmapp.phrases import listed
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS

_WORTH_RETURNING = 50_000_000
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
USUAL_DECIMALS: dict[str | None, str] = {",": ".", "|": ".", BLANKS: ".", ";": ","}


def read_table(source: Any, reading: Reading | None = None, *, name: str | None = None, **options: Any) -> Table:
    """Read a path, a file's bytes, an open file, a DataFrame or a 2-D array. `options` are fields of Reading.

    The format is told from the content, never from the name. A Table is returned as it is.
    """
    reading = (reading or Reading()).changed(**options)
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.Series) or (isinstance(source, np.ndarray) and source.ndim in (1, 2)):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        table = table_of(name or "table", parse_frame(source, reading), Decisions(), reading)
        return replace(table, digest=digest_of(table.frame, table.typed, source.index), index=source.index.copy())
    data = _content(source)
    name = name or (Path(source).name if isinstance(source, str | os.PathLike) else "table")
    progress.report("Reading the file")
    table, digest = _read_bytes(_unpacked(data), name, reading), xxhash.xxh3_128(data)
    digest.update(reading.model_dump_json().encode())
    if len(data) > _WORTH_RETURNING:  # Arrow would keep the file's bytes for itself, which is as much as the table
        del data
        pa.default_memory_pool().release_unused()
    return replace(table, digest=digest.hexdigest())


def _content(source: Any) -> memoryview:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                if size := os.fstat(file.fileno()).st_size:
                    limits.check_bytes(size)
                    buffer = memoryview(pa.allocate_buffer(size)).cast("B")  # quicker to fill than new bytes
                    return buffer[: file.readinto(buffer)]
                source = _drained(file)
        except OSError as error:
            raise InputError(f"'{source}' cannot be opened: {error.strerror}. Check the path.") from None
    elif hasattr(source, "read"):
        source = _drained(source)
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(f"A {type(source).__name__} cannot be read as a table. Give a path or a pandas DataFrame.")
    limits.check_bytes(len(source))
    return memoryview(source)


def _drained(stream: Any) -> bytearray:
    """A pipe or an open file does not say its size beforehand."""
    data = bytearray()
    while block := stream.read(2**22):
        data += block.encode() if isinstance(block, str) else block
        limits.check_bytes(len(data))
    return data


def _unpacked(data: memoryview) -> memoryview:
    if data[:2] != b"\x1f\x8b":
        return data
    try:
        with gzip.open(io.BytesIO(data)) as file:
            size = 0
            while block := file.read(2**22):  # measured first, so that a refusal takes no memory
                limits.check_bytes(size := size + len(block))
        return memoryview(gzip.decompress(data))
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Download or pack it again.") from None


def _read_bytes(data: memoryview, name: str, reading: Reading) -> Table:
    if is_picture(data):
        return read_picture(data, name)
    if data[:5] == b"PAR1\x15" or data[:4] == data[-4:] == b"PAR1":
        return table_of(name, parse_frame(read_parquet(data), reading), Decisions("Parquet"), reading)
    if bytes(data[:4]) in WORKBOOKS:
        from kmapp.io.formats.workbook import read_workbook

        return _from_grid(*read_workbook(bytes(data), reading), name, reading)
    try:
        return _from_grid(*read_text(data, reading), name, reading)
    except NeedsText:
        return _from_grid(*read_text(data, reading, plain=False), name, reading)


def _from_grid(grid: Grid, decisions: Decisions, name: str, reading: Reading) -> Table:
    layout = find_layout(grid, reading, decisions)
    progress.report("Reading the columns")
    parsed = _parse(layout, reading)
    parsed.notices[:0] = layout_notices(layout.decisions) + layout.notices
    return table_of(name, parsed, layout.decisions, reading)


def _parse(layout: Layout, reading: Reading) -> Parsed:
    columns: dict[str, Cells] = dict(zip(layout.names, layout.body.columns, strict=True))
    if layout.decisions.format == "workbook":
        source = Source(layout.body.lines, "row", stored=True)
    else:
        columns = unguarded(columns) if is_export(layout.names) else columns
        scanned = {name: layout.body.numbers[j] for j, name in enumerate(columns) if j in layout.body.numbers}
        source = Source(layout.body.lines, "line", USUAL_DECIMALS.get(layout.decisions.separator), scanned=scanned)
    rows = layout.misaligned
    if len(rows) and source.scanned:
        raise NeedsText
    aligned = columns
    if len(rows):
        blanked = pa.array(np.isin(np.arange(len(layout.body)), rows))
        aligned = {name: pc.if_else(blanked, None, cells) for name, cells in columns.items()}
    parsed = parse_columns(aligned, source, reading)
    for name, cells in columns.items() if len(rows) else ():
        typed = pd.concat([as_typed(cells, rows, source), parsed.typed.get(name)])
        parsed.typed[name] = typed[~typed.index.duplicated()].sort_index()
    parsed.units = layout.units | parsed.units
    return parsed


def table_of(name: str, parsed: Parsed, decisions: Decisions, reading: Reading) -> Table:
    decimal = next((mark for mark, _ in Counter(parsed.decimals).most_common(1)), None)
    decisions = replace(
        decisions,
        decimal=decimal,
        date_order=parsed.date_order,
        unread=parsed.unread,
        units=parsed.carried,
        reading_rules=reading.reading_rules,
    )
    if "," in parsed.decimals and not reading.decimal:
        parsed.notices.append(
            Notice(f"{'Some numbers' if '.' in parsed.decimals else 'Numbers'} have a decimal comma.")
        )
    if absent := [name for name in (*reading.number_columns, *reading.text_columns) if name not in parsed.columns]:
        parsed.notices.append(Notice(f"There is no column {listed(absent, last='or')} to set the type of.", True))
    frame = pd.DataFrame(parsed.columns, copy=False)
    parsed.notices += totals_left(frame) if reading.footer_rows is None else []
    return Table(name, frame, "", None, parsed.units, tuple(parsed.notices), decisions, parsed.typed)
