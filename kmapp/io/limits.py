"""The largest input that is read. Each is checked before the memory for it is taken."""

from kmapp.errors import InputError

MAX_BYTES = 4_000_000_000  # of a file, or of gzipped text once unpacked
MAX_WORKBOOK_BYTES = 2_000_000_000  # unpacked
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000  # from A1 to the last filled row and column: a sheet is loaded as one block
MAX_PIXELS = 64_000_000

TOO_MANY_PIXELS = f"The image has more than the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
_SMALLER = "Save a sample of the rows, or only the columns that you need, and read that."


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds more than the limit of {MAX_BYTES / 1e9:g} GB. {_SMALLER}")


def check_workbook_bytes(size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {MAX_WORKBOOK_BYTES / 1e9:g} GB. Save the sheet as CSV."
        )


def check_pixels(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(TOO_MANY_PIXELS)


def check_shape(rows: int, columns: int) -> None:
    sizes = ((columns, MAX_COLUMNS, "columns"), (rows, MAX_ROWS, "rows"), (rows * columns, MAX_CELLS, "cells"))
    for size, limit, noun in sizes:
        if size > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {noun}. {_SMALLER}")


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches to row {rows:,} and column {columns:,}, past the limit of {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save the sheet as CSV."
        )
