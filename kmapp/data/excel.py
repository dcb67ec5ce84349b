"""Frames to Excel sheets, with text that stays text."""

from datetime import datetime
from math import isfinite
from numbers import Integral, Real
from typing import IO, Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from kmapp import progress
from kmapp.errors import InputError

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's own, less the header
_BATCH_ROWS = 5000


def new_workbook(file: IO[bytes], *, streamed: bool = False) -> Workbook:
    """Nothing written to it becomes a formula or a link. A streamed one holds a row at a time, so write in order."""
    memory = "constant_memory" if streamed else "in_memory"
    return Workbook(file, {"strings_to_formulas": False, "strings_to_urls": False, "use_zip64": True, memory: True})


def write_sheet(book: Workbook, title: str, frame: pd.DataFrame) -> Worksheet:
    """A new sheet with a frozen, filterable header. The index is not written."""
    for size, limit, noun in ((len(frame), MAX_ROWS, "rows"), (frame.shape[1], MAX_COLUMNS, "columns")):
        if size > limit:
            raise InputError(
                f"Excel holds at most {limit:,} {noun}, and the table has {size:,}. Save it as CSV instead."
            )
    sheet = book.add_worksheet(title)
    bold = book.add_format({"bold": True, "bottom": 1})
    formats = [book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")]
    for j, (name, column) in enumerate(frame.items()):
        _write_text(sheet, 0, j, str(name), bold)
        longest = max((len(str(value)) for value in column.iloc[:100]), default=0)
        sheet.set_column(
            j, j, min(max(len(str(name)) + 4, min(longest, 12 if column.dtype.kind == "f" else 40) + 2), 42)
        )
    for start in range(0, len(frame), _BATCH_ROWS):
        progress.report("Writing the workbook", start / len(frame))
        batch = frame.iloc[start : start + _BATCH_ROWS]
        for i, row in enumerate(batch.astype(object).where(batch.notna(), None).to_numpy().tolist(), start + 1):
            for j, value in enumerate(row):
                if value is not None:
                    _write_value(sheet, i, j, value, formats)
    sheet.freeze_panes(1, 0)
    if not frame.empty:
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    return sheet


def _write_value(sheet: Worksheet, i: int, j: int, value: Any, date_formats: list[Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(i, j, value)
    elif (
        isinstance(value, float | Real)
        and isfinite(value)
        and not (isinstance(value, Integral) and abs(int(value)) >= 1e15)
    ):
        sheet.write_number(i, j, value)  # Excel keeps 15 digits, so longer whole numbers go as text
    elif isinstance(value, datetime) and value.tzinfo is None and value.year > 1900:
        sheet.write_datetime(i, j, value, date_formats[bool(value.hour or value.minute or value.second)])
    else:
        _write_text(sheet, i, j, str(value))


def _write_text(sheet: Worksheet, i: int, j: int, text: str, style: Any = None) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"Row {i:,} has a cell over the {MAX_CHARACTERS:,} characters that Excel holds. Save it as CSV instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
        sheet.write_rich_string(i, j, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(i, j, text, style)
