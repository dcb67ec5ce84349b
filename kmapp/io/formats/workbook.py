"""Excel and OpenDocument workbooks to a Grid."""

import io
import re
import zipfile
from datetime import timedelta
from decimal import Decimal
from typing import IO, Any
from xml.parsers import expat

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.cells import STORED, kind, to_text
from kmapp.io.formats import chosen_sheet, foreign
from kmapp.io.formats.styles import column_number, column_signs
from kmapp.io.grid import Grid, from_rows
from kmapp.io.table import Decisions
from kmapp.settings import Reading

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read(data: bytes, reading: Reading) -> tuple[Grid, Decisions]:
    try:
        archive = _checked_archive(data) if data.startswith(b"PK") else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
        if reading.sheet or len(visible) == 1:
            name = chosen_sheet(dict.fromkeys(names if reading.sheet else visible, 1), reading.sheet)
        else:
            sizes = {name: _size(book, name) for name in visible}
            name = chosen_sheet(sizes, None)
            names = [other for other in names if sizes.get(other, 1) or other == name]  # no empty one is offered
        merged = b"opendocument" not in data[:200]  # the reader knows merged cells in Excel's formats only
        sheet = _load(book, name, merged)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        _fill_merged(rows, sheet.merged_cell_ranges if merged else [])
        _add_signs(rows, column_signs(archive, name) if archive else {})
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        told = "The workbook has a password. Save a copy without one, and read that."
        raise InputError(told, code="password") from None
    except BaseException:  # a panic in the Rust reader is not an Exception
        if "WordDocument".encode("utf-16-le") in data:
            foreign.refuse("a Word document")
        told = "The file is damaged, or is not an Excel or OpenDocument workbook. Save it again as .xlsx or CSV."
        raise InputError(told, code="damaged") from None
    grid = from_rows(enumerate((list(map(_text, row)) for row in rows), 1), len(rows))
    return grid, Decisions("workbook", sheet=name, sheets=tuple(names))


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_workbook_bytes(sum(part.file_size for part in archive.infolist()))
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            _check_extent(archive.open(name))
        elif name == "content.xml":
            _check_repeats(archive.open(name))
    return archive


def _check_extent(part: IO[bytes]) -> None:
    """One far cell makes a tiny file load as billions of empty ones, and a declared size may be wrong."""
    rows = columns = 0
    while block := part.read(2**22) + part.readline(2**12):
        if found := _FILLED_CELL.findall(block):
            columns = max(columns, *map(column_number, {letters for letters, _ in found}))
            rows = max(rows, *map(int, {row for _, row in found}))
            limits.check_sheet(rows, columns)


def _check_repeats(part: IO[bytes]) -> None:
    """The same for OpenDocument, which counts repeated rows and cells instead of giving positions."""
    row = column = widest = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest
        if tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                limits.check_sheet(row, widest := max(widest, column))
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag == "table:table":
            row = widest = 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)


def _load(book: CalamineWorkbook, name: str, merged: bool = False) -> CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
    limits.check_sheet(*(last + 1 for last in sheet.end or (0, 0)))
    return sheet


def _size(book: CalamineWorkbook, name: str) -> float:
    """Numbers count for ten times as much as words, so that a sheet of notes is not taken for the data."""
    sheet = _load(book, name)
    rows = sheet.to_python(nrows=100)
    kinds = [kind(_text(cell) or "") for row in rows for cell in row]
    return (kinds.count("number") + kinds.count("text") / 10) * sheet.height / max(len(rows), 1)


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell merged down a column speaks for each of its rows."""
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _add_signs(rows: list[list[Any]], signs: dict[int, tuple[str, int]]) -> None:
    """As the sheet shows them, so that it reads as its CSV does."""
    for j, (sign, first) in signs.items():
        for row in rows[first:]:
            if isinstance(row[j], float):
                digits = Decimal(repr(row[j])).scaleb(2 if sign == "%" else 0).normalize()
                row[j] = f"{digits:f}{STORED}{sign}"


def _text(cell: object) -> str | None:
    if isinstance(cell, timedelta):
        return f"{to_text(cell.total_seconds() / 60)} min"
    return cell.value if isinstance(cell, CellError) else to_text(cell)
