"""Frames to Excel sheets, with text that stays text."""

import io
from datetime import datetime, time
from decimal import Decimal
from math import inf
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kmapp import progress
from kmapp.errors import InputError
from kmapp.io.cells import in_full

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's own, less the header
_MOST_DIGITS = 15  # that Excel keeps


class Block(NamedTuple):
    """Cells on a sheet, with xlsxturbo's options for them. Several may share a sheet, from the top down."""

    frame: pd.DataFrame
    sheet: str
    options: Any


def workbook(*blocks: Block) -> bytes:
    """Always streamed: that holds less memory, and the other mode takes text within <r> and </r> for markup."""
    import xlsxturbo

    progress.report("Writing the workbook")
    try:
        xlsxturbo.dfs_to_xlsx(blocks, file := io.BytesIO(), constant_memory=True, compression_level=3)
    except BaseException as error:
        # A disk that fills up midway is a Rust panic, whose class cannot be imported.
        if not isinstance(error, xlsxturbo.FileError) and not _is_panic(error):
            raise
        told = "Writing a workbook needs room in the temporary folder. Free some, or set TMPDIR."
        raise InputError(told, code="cannot-write") from None
    return file.getvalue()


def _is_panic(error: BaseException) -> bool:
    return type(error).__name__ == "PanicException"


def require_room(rows: int, columns: int) -> None:
    for size, limit, noun in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if size > limit:
            told = f"Excel holds at most {limit:,} {noun}, and the table has {size:,}. Save it as CSV instead."
            raise InputError(told, code="too-large-for-excel")


def table_block(sheet: str, frame: pd.DataFrame, **options: Any) -> Block:
    """Under a frozen, filterable header. The index is not written."""
    require_room(*frame.shape)
    columns = [_storable(column) for _, column in frame.reset_index(drop=True).items()]
    look = {
        "header_format": {"bold": True, "border_bottom": True},
        "column_widths": dict(enumerate(map(_width, columns))),
        "freeze_panes": True,
        "autofilter": not frame.empty,
    }
    cells = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis([_cell(str(name)) for name in frame], axis=1)
    return Block(cells, sheet, look | options)


def _width(column: pd.Series) -> int:
    longest = max((len(str(value)) for value in column.iloc[:100]), default=0)
    return min(max(len(str(column.name)) + 4, min(longest, 12 if column.dtype.kind == "f" else 40) + 2), 42)


def _storable(column: pd.Series) -> pd.Series:
    """Most columns can go as they are; the others are put right cell by cell."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        plain = _is_plain(pd.Series(column.cat.categories))
    else:
        plain = _is_plain(column)
    return column if plain else pd.Series(list(map(_cell, column.tolist())), name=column.name, dtype=object)


def _is_plain(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.StringDtype):
        return not column.str.len().gt(MAX_CHARACTERS).any()
    if column.dtype.kind in "iuf":
        limit = inf if column.dtype.kind == "f" else 10**_MOST_DIGITS
        return not (column.ge(limit) | column.le(-limit)).any()
    return column.dtype.kind == "b"


def _cell(value: Any) -> Any:
    """What Excel would drop or alter goes as text, and a date at midnight shows no time."""
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        raise InputError(
            f"A cell that starts with '{value[:20]}' is over the {MAX_CHARACTERS:,} characters that Excel holds. "
            "Save the table as CSV instead."
        )
    if isinstance(value, datetime) and value is not pd.NaT:
        return str(value) if value.tzinfo else value.date() if value.time() == time() else value
    if isinstance(value, list | dict | np.ndarray):
        return _cell(in_full(value))
    if isinstance(value, Decimal | Integral):
        return str(value) if len(str(value).replace(".", "").lstrip("-0")) > _MOST_DIGITS else value
    return str(value) if isinstance(value, float) and abs(value) == inf else value
