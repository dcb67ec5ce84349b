"""Delimited text to a Grid. Arrow splits regular lines; Python's reader takes titles, notes and ragged rows."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats.separator import find_separator, records
from kmapp.io.grid import Grid, from_rows, stack
from kmapp.io.table import Decisions
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS, ONE_COLUMN

# Unicode, and the Windows code pages of the usual languages.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "cp932", "cp949"),
)
NOT_A_TABLE = "The file is not a table that kmapp reads. Save it as CSV, Excel or Parquet."
_NOT_TEXT = f"{NOT_A_TABLE} If it is plain text, set the encoding (--encoding)."

_HEAD_LINES, _HEAD_BYTES, _FEWEST_HEAD_LINES = 200, 100_000, 20
_LINE_END = re.compile(rb"\n")
_LONGEST_LINE = 50_000_000
_BLOCK_BYTES, _BLOCK_LINES = 2**20, 1000  # at least, for each of Arrow's tasks


def read(data: bytes, reading: Reading) -> tuple[Grid, Decisions]:
    data, encoding = as_utf8(data, reading.encoding)
    head = _head(data)
    if "\0" in (start := "".join(head)):
        line = next(number for number, line in enumerate(head, 1) if "\0" in line)
        raise InputError(f"Line {line} holds a zero byte, which text does not. {_NOT_TEXT}", line=line)
    declared = re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE) if head else None
    separator = reading.separator or (declared[1] if declared and declared[1] != '"' else find_separator(head))
    grid = _split(data.removesuffix(b"\x1a"), head, separator, padded=f'{separator} "' in start)
    return grid.slice(1) if declared else grid, Decisions("text", encoding, separator)


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    name = encoding or chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=("ascii", *ENCODINGS), compat_names=False
    ).get("encoding")
    if not name:
        raise InputError(_NOT_TEXT, option="encoding")
    try:
        codec = codecs.lookup(name).name
        if codec != "ascii" or encoding:
            data = str(data, codec).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"There is no encoding called '{name}'. Try utf-8 or cp1252.", option="encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        told = f"Line {line:,} is not valid {name}. Set the encoding (--encoding), or save the file as UTF-8."
        raise InputError(told, line=line, option="encoding") from None
    return data, codec.replace("ascii", "utf-8")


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
        if (size := size + len(line)) > _HEAD_BYTES and len(head) >= _FEWEST_HEAD_LINES:
            break
    return head


def _split(data: bytes, head: list[str], separator: str, padded: bool) -> Grid:
    mark = " " if separator == BLANKS and _has_single_spaces(data) else separator
    try:
        if head and not padded and mark in (",", ";", "\t", "|", " "):
            return stack(list(_pieces(data, head, mark)))
        limits.check_shape(data.count(b"\n"), 1)
        return from_rows(records(_lines(data), separator, padded=padded, strict=True))
    except csv.Error:
        return _with_stray_quotes(data, separator, padded)


def _has_single_spaces(data: bytes) -> bool:
    """Whether every blank is one space between two cells, which Arrow can split at."""
    others = b"\t", b"  ", b" \n", b"\n ", b" \r", b"\r "
    return b" " not in (data[:1], data[-1:]) and not any(blanks in data for blanks in others)


def _pieces(data: bytes, head: list[str], separator: str) -> Iterator[Grid]:
    """What Arrow cannot split is halved, until an odd line is left to Python with no more lines than the head has."""
    spans, smallest, lines_before, rows = [(0, len(data))], sum(map(len, head)), 0, 0
    while spans:
        start, stop = spans.pop()
        if found := _by_arrow(memoryview(data)[start:stop], head[-1], separator):
            grid, height = found
        elif stop - start > smallest and start < (middle := _row_near_middle(data, start, stop)) < stop:
            spans += [(middle, stop), (start, middle)]
            continue
        else:
            lines = list(_lines(data[start:stop]))
            grid, height = from_rows(records(lines, separator, strict=True)), len(lines)
        limits.check_shape(rows := rows + len(grid), grid.cells.num_columns)
        yield replace(grid, lines=grid.lines + lines_before)
        lines_before += height


def _row_near_middle(data: bytes, start: int, stop: int) -> int:
    """After an even number of quotes. Should a stray one make that the inside of a cell, the strict reader notices."""
    quotes, at = 0, start
    for line_end in islice(_LINE_END.finditer(data, (start + stop) // 2, stop), _HEAD_LINES):
        quotes, at = quotes + data.count(b'"', at, line_end.end()), line_end.end()
        if quotes % 2 == 0:
            break
    return at


def _by_arrow(data: memoryview, line: str, separator: str) -> tuple[Grid, int] | None:
    """With the number of lines, if all rows have as many cells and every quote is around one. `line` is typical."""
    feeds, quotes = _feeds_and_quotes(np.frombuffer(data, np.uint8), separator)
    if quotes is None:
        return None
    limits.check_shape(feeds, 1 if quotes else line.count(separator) + 1)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                autogenerate_column_names=True, block_size=min(max(_BLOCK_BYTES, _BLOCK_LINES * len(line)), 2**28)
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=bool(quotes)),
            pyarrow.csv.ConvertOptions(
                default_column_type=pa.string(), null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    limits.check_shape(*table.shape)
    lines, heights = feeds + (data[-1] != ord("\n")), np.ones(len(table), np.int64)
    for column in table.columns if quotes and lines > len(table) else ():
        heights += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    if heights.sum() != lines:  # Arrow passed over empty lines, so the rows' numbers are not known
        return None
    return Grid(table, 1 + np.cumsum(heights) - heights, np.full(len(table), table.num_columns)), lines


def _feeds_and_quotes(codes: np.ndarray, separator: str) -> tuple[int, int | None]:
    """How many of each there are; None if a quote is stray, which Arrow would drop, or let swallow the rows below."""
    edge = np.isin(np.arange(256), list(f'{separator}"\r\n'.encode()))
    feeds = quotes = 0
    for start in range(0, len(codes), _BLOCK_BYTES):
        block = codes[start : start + _BLOCK_BYTES]
        feeds += int(np.count_nonzero(block == ord("\n")))
        found = start + np.flatnonzero(block == ord('"'))
        opening, closing = found[quotes % 2 :: 2], found[1 - quotes % 2 :: 2]
        if not edge[codes.take(np.concatenate([opening - 1, closing + 1]), mode="clip")].all():
            return feeds, None
        quotes += len(found)
    return feeds, None if quotes % 2 else quotes


def _with_stray_quotes(data: bytes, separator: str, padded: bool) -> Grid:
    """A stray quote within a line is text. One that stays open would swallow the rows after it, so it is refused."""
    lines = [*_lines(data), "\n"]
    starts = [line - 1 for line, _ in records(lines, separator, padded=padded)]
    for first, last in pairwise([*starts, len(lines)]):
        own = lines[first:last]
        try:
            list(records(own, separator, padded=padded, strict=True))
        except csv.Error:
            if len(own) > 1:
                told = (
                    f'Line {first + 1:,} opens a quotation mark (") that is not closed, so the rows after it cannot '
                    "be told apart. Close or remove it in the file."
                )
                raise InputError(told, line=first + 1) from None
            if len(separator) == 1 or separator == ONE_COLUMN:
                lines[first] = _requoted(own[0], "\0" if separator == ONE_COLUMN else separator)
    return from_rows(records(lines[:-1], separator, padded=padded))


def _requoted(line: str, separator: str) -> str:
    """Quote a cell such as `"Big" Joe` properly, so that it keeps its marks."""
    mark = re.escape(separator)
    cell = re.compile(rf'(?:^|(?<={mark}))(?:"((?:[^"]|"")*+)" *(?={mark}|[\r\n]|$)|("[^"]*"[^{mark}\r\n]*))')
    return cell.sub(lambda found: '"' + (found[2].replace('"', '""') if found[2] else found[1]) + '"', line)
