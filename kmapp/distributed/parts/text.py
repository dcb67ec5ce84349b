"""Delimited text, split between rows. Each part is read behind the top of its file, so all get the file's layout."""

import codecs
import gzip
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from kmapp.distributed.parts.files import Batch, File
from kmapp.errors import InputError
from kmapp.io.formats.text import read as read_text
from kmapp.io.layout import Layout, find_layout, layout_notices, not_data
from kmapp.io.layout.header import LOOKED_AT, column_kinds
from kmapp.io.layout.notes import find_interruptions, skipped_rows
from kmapp.io.schema.raw import Source
from kmapp.io.table import Skipped
from kmapp.settings import Reading

PART_BYTES = 24_000_000
MOST_UNSPLIT_BYTES = 200_000_000

_TOP_LINES = 200  # all that the separator and the header are found from
GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class CsvPart:
    file: File
    reading: Reading  # with the file's encoding and separator
    names: tuple[str, ...]  # those that the header gives
    rows: int  # lines, until the part has been read
    span: range | None = None  # of bytes; None for the whole file
    first: int = 0  # lines before the span
    top: bytes = b""
    known: tuple[str, ...] = ()  # a saved model's columns

    def batches(self, columns: Collection[str] | None = None) -> Iterator[Batch]:
        self.file.require_unchanged()
        shift = self.first - (repeated := self.top.count(b"\n"))
        try:
            layout = self._layout(shift)
        except InputError as error:
            raise error.reworded(f"In '{self.file.path}': {error}") from None
        body, misaligned = layout.body, layout.misaligned
        kept = (body.lines > repeated + shift) if self.top else np.ones(len(body), bool)
        table = body.cells
        notices = layout_notices(layout.decisions) + layout.notices
        if kept.any():
            yield Batch(
                table if kept.all() else table.filter(kept),
                Source(body.lines[kept], self.reading.separator, misaligned[kept] if misaligned[kept].any() else None),
                dict(zip(table.column_names, layout.headers, strict=True)),
                tuple(told.reworded(f"{self.file.path.name}: {told}") for told in notices),
            )

    def _layout(self, shift: int) -> Layout:
        if self.span is None:
            data = _whole(self.file)
        else:
            with self.file.path.open("rb") as file:
                file.seek(self.span.start)
                data = self.top + file.read(len(self.span))
        try:
            grid, decisions = read_text(data, self.reading)
        except InputError as error:
            if error.line is None:
                raise
            line = error.line + shift
            told = str(error).replace(f"{error.line:,}", f"{line:,}", 1)
            raise InputError(told, code=error.code, line=line, option=error.option) from None
        lines = np.where(grid.lines > self.top.count(b"\n"), grid.lines + shift, grid.lines)
        grid = replace(grid, lines=lines)
        if self.span is None or self.span.stop == self.file.size:
            return find_layout(grid, self.reading, decisions, self.known, bool(self.known))
        reading = self.reading.changed(footer_rows=0)
        layout = find_layout(grid, reading, decisions, self.known, bool(self.known))
        if self.reading.footer_rows is not None or not (skipped := self._interruptions(layout)):
            return layout
        rest = grid.where(~np.isin(lines, [row.line for row in skipped]))
        layout = find_layout(rest, reading, decisions, self.known, bool(self.known))
        return replace(layout, decisions=replace(layout.decisions, skipped=(*layout.decisions.skipped, *skipped)))

    def _interruptions(self, layout: Layout) -> list[Skipped]:
        """Repeated headers and comments, which a layout with no footer has not looked for."""
        body, header = layout.body, layout.names if layout.decisions.header_row else []
        kinds = column_kinds(body.rows(0, _TOP_LINES, LOOKED_AT))
        header_rows = [_as_written(header)] if header else []
        found = find_interruptions(body, kinds, header_rows)
        if totals := [
            row for row, reason in not_data(body, kinds, header_rows, None, []).items() if reason == "totals"
        ]:
            raise InputError(
                f"Line {body.lines[totals[0]]:,} is a subtotal, and those cannot be told from data once the file is "
                "split. Export it without subtotals."
            )
        return skipped_rows(body, found)


def csv_parts(file: File, reading: Reading, part_bytes: int, known: tuple[str, ...] = ()) -> list[CsvPart]:
    start = file.start(part_bytes)
    if not start.strip():
        return []
    wide = start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in start[:100]
    try:
        if file.size < 1.5 * part_bytes or wide or start[:2] == GZIP or b"\n" not in start:
            return _unsplit(file, reading, known)
        return _split(file, start, reading, part_bytes, known)
    except InputError as error:
        raise error.reworded(f"In '{file.path}': {error}") from None


def _unsplit(file: File, reading: Reading, known: tuple[str, ...]) -> list[CsvPart]:
    data = _whole(file)
    grid, decisions = read_text(data, reading)
    reading = reading.changed(encoding=decisions.encoding, separator=decisions.separator)
    if len(grid) == 1 and reading.header_row != 0 and set(column_kinds(grid.rows(0, 1) * 2)) <= {"text", "empty"}:
        return []  # only column names, as a query writes for an empty partition
    return [CsvPart(file, reading, _named(find_layout(grid, reading, decisions, known)), len(grid), known=known)]


def _split(file: File, start: bytes, reading: Reading, part_bytes: int, known: tuple[str, ...]) -> list[CsvPart]:
    head = b"".join(start.splitlines(keepends=True)[: _TOP_LINES + (reading.header_row or 0)])
    head = head[: _rows_end(head, "")] or head
    separator = read_text(head, reading)[1].separator or ""
    spans, lines, foreign = [], [0], b""
    with file.path.open("rb") as opened:
        while (at := opened.tell()) < file.size:
            last = file.size - at < 1.5 * part_bytes
            block = opened.read(-1 if last else part_bytes)
            if not (size := len(block) if last else _rows_end(block, separator)):
                raise InputError(f'Line {lines[-1] + 1:,} opens a quotation mark (") that is not closed. Close it.')
            if not last and (filled := len(block[:size].rstrip(f"{separator}\r\n".encode()))):
                size = block.index(b"\n", filled) + 1  # empty rows at a part's end would be taken for the table's end
            spans.append(range(at, opened.seek(at + size)))
            lines.append(lines[-1] + block.count(b"\n", 0, size))
            if not foreign and not (rows := block[:size].removeprefix(codecs.BOM_UTF8)).isascii():
                foreign = head + rows if at else block[:size]
    decisions = read_text(foreign or head, reading)[1]
    reading = reading.changed(encoding=decisions.encoding, separator=separator)
    grid = read_text(head, reading)[0]
    names = _named(find_layout(grid, reading.changed(footer_rows=0), decisions, known))
    return [
        CsvPart(file, reading, names, lines[at + 1] - lines[at] + 1, span, lines[at], head if at else b"", known)
        for at, span in enumerate(spans)
    ]


def _rows_end(block: bytes, separator: str) -> int:
    """Where the last whole row ends. A quote opens only at the start of a cell, and may then hold line breaks."""
    if b'"' not in block:
        return block.rfind(b"\n") + 1
    marks = re.escape(separator if len(separator) == 1 else ",;|\t ").encode()
    opening = rb"(?:(?<![^%b\r\n])|(?<=[%b] )|(?<=^\xef\xbb\xbf))" % (marks, marks)
    rows = re.match(rb'(?:(?:[^"\n]++|%b"(?:[^"]++|"")*+"|(?!%b)")*+\n)*+' % (opening, opening), block)
    return rows.end() if rows else 0


def _named(layout: Layout) -> tuple[str, ...]:
    """A column with no name may appear in any part, from a single line that is too long."""
    return tuple(filter(None, _as_written(layout.names)) if layout.decisions.header_row else layout.names)


def _as_written(names: list[str]) -> list[str]:
    return [re.sub(r"^Column \d+$", "", name) for name in names]


def _whole(file: File) -> bytes:
    try:
        with (gzip.open if file.start(2) == GZIP else open)(file.path, "rb") as opened:
            data = opened.read(MOST_UNSPLIT_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Download or pack it again.") from None
    if len(data) > MOST_UNSPLIT_BYTES:
        raise InputError(
            f"Text that is gzipped, in UTF-16 or without line feeds cannot be split, and this is over "
            f"{MOST_UNSPLIT_BYTES // 10**6} MB. Unpack it and save it as UTF-8, or as several files."
        )
    return data
