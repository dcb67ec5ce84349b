"""Delimited text to a Grid. Regular rows go through Arrow's reader, and any others through Python's."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from kmapp import progress
from kmapp.data import limits
from kmapp.data.grid import Grid, from_rows, stack
from kmapp.data.separator import find_separator, records
from kmapp.data.table import Decisions
from kmapp.errors import InputError
from kmapp.settings import Reading
from kmapp.settings.reading import ONE_COLUMN

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "cp932", "cp1251")
NOT_A_TABLE = "The file is not a table that kmapp reads. Save it as CSV, Excel or Parquet."

_HEAD_LINES, _HEAD_BYTES = 200, 500_000
_LONGEST_LINE = 50_000_000
_BATCH_CELLS = 1_000_000
_MARKUP = re.compile(r'\s*(<(!doctype|\?xml|html|table|meta)|\{\s*"|\[\s*[\[{]|\{\\rtf|%PDF)', re.IGNORECASE)


def read_text(data: bytes, reading: Reading) -> tuple[Grid, Decisions]:
    data, encoding = _to_utf8(data, reading.encoding)
    head = _head(data)
    if "\0" in (start := "".join(head)) or _MARKUP.match(start):
        raise InputError(f"{NOT_A_TABLE} If it is plain text, set the encoding (--encoding).")
    declared = re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE) if head else None
    separator = reading.separator or (declared[1] if declared and declared[1] != '"' else find_separator(head))
    padded = f'{separator} "' in start
    grid = _split(data, head, separator, padded)
    return grid.slice(1) if declared else grid, Decisions("text", encoding, separator)


def _to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    plain = data.isascii()  # then the rest of the file has nothing to add to its start
    found = encoding or chardet.detect(
        data, max_bytes=20_000 if plain else len(data), prefer_superset=True, include_encodings=ENCODINGS
    ).get("encoding")
    if not found:
        raise InputError(f"{NOT_A_TABLE} If it is plain text, set the encoding (--encoding).")
    try:
        found = codecs.lookup(found).name
        if not (plain and found in ("utf-8", "cp1252")):
            data = data.decode(found).encode()
    except LookupError:
        raise InputError(f"There is no encoding called '{found}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not valid {found}. Set the encoding (--encoding), or save the file as UTF-8."
        ) from None
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), "utf-8" if plain and found == "cp1252" else found


def _lines(data: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    while line := stream.readline(_LONGEST_LINE):
        if len(line) > limits.MAX_COLUMNS:
            unquoted = re.sub('"[^"]*"', "", line)
            limits.check_shape(1, max(map(unquoted.count, ";\t|")) or unquoted.count(",") // 2)
        if len(line) == _LONGEST_LINE:
            raise InputError(f"A line is over {_LONGEST_LINE:,} characters long. {NOT_A_TABLE}")
        yield line


def _head(data: bytes) -> list[str]:
    head, size = [], 0
    for line in islice(_lines(data), _HEAD_LINES):
        head.append(line)
        if (size := size + len(line)) > _HEAD_BYTES and len(head) >= 20:
            break
    return head


def _split(data: bytes, head: list[str], separator: str, padded: bool) -> Grid:
    start = sum(len(line.encode()) for line in head)
    if len(data) > limits.MAX_ROWS:
        limits.check_shape(_count_lines(data), 1)
    if start < len(data) and len(separator) == 1 and separator.isascii() and not padded:
        try:
            top = _batches(iter(head), separator, padded)
            return stack([top, _regular_rows(data, start, separator, int(np.median(top.widths[-9:])), len(head) + 1)])
        except (pa.ArrowInvalid, csv.Error):
            pass
    try:
        return _batches(_lines(data), separator, padded)
    except csv.Error:
        return _with_stray_quotes(data, separator, padded)


def _count_lines(data: bytes, start: int = 0) -> int:
    codes = np.frombuffer(data, np.uint8)
    end = ord("\n" if b"\n" in data else "\r")
    breaks = sum(np.count_nonzero(codes[at : at + 2**18] == end) for at in range(start, len(codes), 2**18))
    return int(breaks + (codes[-1] != end))


def _regular_rows(data: bytes, start: int, separator: str, width: int, line: int) -> Grid:
    """Rows of one width and one line each; anything else raises ArrowInvalid."""
    count = _count_lines(data, start)
    limits.check_shape(count, width)
    names = [str(j) for j in range(max(width, 1))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[start:]),
        pyarrow.csv.ReadOptions(column_names=names, block_size=min(max(2**21, width * 2**14), 2**28)),
        pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    if len(table) != count:
        raise pa.ArrowInvalid("a cell spans lines")
    return Grid(table.columns, np.arange(line, line + count), np.full(count, width, np.int32))


def _batches(lines: Iterator[str], separator: str, padded: bool, strict: bool = True) -> Grid:
    grids, rows, starts = [], [], []
    line, widest = 1, 0
    for last, row in records(lines, separator, padded=padded, strict=strict):
        rows.append(row)
        starts.append(line)
        line, widest = last + 1, max(widest, len(row))
        if len(rows) * widest > _BATCH_CELLS:
            limits.check_shape(line, widest)
            progress.report(f"Reading line {line:,}")
            grids.append(from_rows(rows, starts))
            rows, starts = [], []
    return stack([*grids, from_rows(rows, starts)])


def _with_stray_quotes(data: bytes, separator: str, padded: bool) -> Grid:
    """A stray quote within a line is text. One that stays open would swallow the rows after it, so it is refused."""
    lines = [*_lines(data), "\n"]
    first = 0
    for last, _ in records(lines, separator, padded=padded):
        own = lines[first:last]
        try:
            list(records(own, separator, padded=padded, strict=True))
        except csv.Error:
            if len(own) > 1:
                raise InputError(
                    f'Line {first + 1:,} opens a quotation mark (") that is not closed, so the rows after it cannot '
                    "be told apart. Close or remove it in the file."
                ) from None
            if len(separator) == 1 or separator == ONE_COLUMN:
                lines[first] = _requoted(own[0], separator[0] if len(separator) == 1 else "\0")
        first = last
    return _batches(iter(lines[:-1]), separator, padded, strict=False)


def _requoted(line: str, separator: str) -> str:
    """Quote a cell such as `"Big" Joe` properly, so that it keeps its marks."""
    mark = re.escape(separator)
    cell = re.compile(rf'(?:^|(?<={mark}))(?:"((?:[^"]|"")*+)" *(?={mark}|[\r\n]|$)|("[^"]*"[^{mark}\r\n]*))')
    return cell.sub(lambda found: '"' + (found[2].replace('"', '""') if found[2] else found[1]) + '"', line)
