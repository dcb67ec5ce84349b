"""Delimited text to a Grid. Python's reader takes small and irregular files, and both ends of large ones."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa

from kmapp import progress
from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats.separator import find_separator, records
from kmapp.io.grid import Grid, from_rows, stack
from kmapp.io.table import Decisions
from kmapp.settings import Reading
from kmapp.settings.reading import ONE_COLUMN

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "cp932", "cp1251")
NOT_A_TABLE = "The file is not a table that kmapp reads. Save it as CSV, Excel or Parquet."
_NOT_TEXT = f"{NOT_A_TABLE} If it is plain text, set the encoding (--encoding)."

_HEAD_LINES, _HEAD_BYTES = 200, 500_000
_LARGE_BYTES, _END_BYTES = 2_000_000, 4000
_LONGEST_LINE = 50_000_000
_BATCH_CELLS = 1_000_000
_MARKUP = re.compile(r'\s*(<(!doctype|\?xml|html|table|meta)|\{\s*"|\[\s*[\[{]|\{\\rtf|%PDF)', re.IGNORECASE)


def read_text(data: memoryview, reading: Reading, plain: bool = True) -> tuple[Grid, Decisions]:
    """`plain` lets the plain numbers of a large file be read directly, without their text."""
    data, encoding = _to_utf8(data, reading.encoding)
    head = _head(data)
    if _MARKUP.match(start := "".join(head)):
        raise InputError(NOT_A_TABLE)
    if "\0" in start:
        line = next(number for number, line in enumerate(head, 1) if "\0" in line)
        raise InputError(f"Line {line} holds a zero byte, which text does not. {_NOT_TEXT}")
    declared = re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE) if head else None
    separator = reading.separator or (declared[1] if declared and declared[1] != '"' else find_separator(head))
    padded = f'{separator} "' in start
    grid = None if padded else _scanned(data, head, separator, reading.decimal, plain)
    grid = grid or _split(data, separator, padded)
    return grid.slice(1) if declared else grid, Decisions("text", encoding, separator)


def _to_utf8(data: memoryview, encoding: str | None) -> tuple[memoryview, str]:
    only_ascii = np.frombuffer(data, np.uint8).max(initial=0) < 128  # then the start says all that there is
    shown = b"" if encoding else bytes(data[:20_000] if only_ascii else data)
    guess = partial(chardet.detect, include_encodings=("ascii", *ENCODINGS), prefer_superset=False, compat_names=False)
    if not (name := encoding or guess(shown, max_bytes=len(shown) + 1)["encoding"]):
        raise InputError(_NOT_TEXT)
    try:
        name = codecs.lookup(name).name.replace("ascii", "utf-8")
        if name != "utf-8" or not only_ascii:
            data = memoryview(str(data, name).removeprefix("\ufeff").encode())
    except LookupError:
        raise InputError(f"There is no encoding called '{name}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        line = bytes(data[: getattr(error, "start", 0)]).count(b"\n") + 1
        raise InputError(
            f"Line {line:,} is not valid {name}. Set the encoding (--encoding), or save the file as UTF-8."
        ) from None
    return data[:-1] if data[-1:] == b"\x1a" else data, name


def _lines(data: memoryview) -> Iterator[str]:
    stream = io.TextIOWrapper(pa.BufferReader(data), "utf-8", newline="")
    while line := stream.readline(_LONGEST_LINE):
        if len(line) > limits.MAX_COLUMNS:
            unquoted = re.sub('"[^"]*"', "", line)
            limits.check_shape(1, max(map(unquoted.count, ";\t|")) or unquoted.count(",") // 2)
        if len(line) == _LONGEST_LINE:
            raise InputError(f"A line is over {_LONGEST_LINE:,} characters long. {NOT_A_TABLE}")
        yield line


def _head(data: memoryview) -> list[str]:
    head, size = [], 0
    for line in islice(_lines(data), _HEAD_LINES):
        head.append(line)
        if (size := size + len(line)) > _HEAD_BYTES and len(head) >= 20:
            break
    return head


def _count_lines(data: memoryview) -> int:
    codes = np.frombuffer(data, np.uint8)
    return int(sum(np.count_nonzero(codes[at : at + 2**18] == ord("\n")) for at in range(0, len(codes), 2**18)))


def _scanned(data: memoryview, head: list[str], separator: str, decimal: str | None, plain: bool) -> Grid | None:
    if len(data) < _LARGE_BYTES or separator not in (",", ";", "\t", "|"):
        return None
    from kmapp.io.formats.scanning import next_line, scan_between

    codes = np.frombuffer(data.toreadonly(), np.uint8)
    start = sum(len(line.encode()) for line in head)
    stop = next_line(codes, max(start, len(data) - _END_BYTES - 2 * len(head[-1])))
    if stop <= start or codes[stop - 1] != ord("\n"):
        return None
    try:
        top, end = _batches(iter(head), separator, False), _batches(_lines(data[stop:]), separator, False)
    except csv.Error:
        return None
    return scan_between(top, len(head), codes[start:stop], end, separator, decimal, plain)


def _split(data: memoryview, separator: str, padded: bool) -> Grid:
    limits.check_shape(_count_lines(data), 1)
    try:
        return _batches(_lines(data), separator, padded)
    except csv.Error:
        return _with_stray_quotes(data, separator, padded)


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


def _with_stray_quotes(data: memoryview, separator: str, padded: bool) -> Grid:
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
