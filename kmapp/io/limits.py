"""The largest input that is read. Each is checked before the memory for it is taken."""

from kmapp.errors import InputError

MAX_BYTES = 4_000_000_000  # of a file, or of a packed one once unpacked
MAX_WORKBOOK_BYTES = 2_000_000_000  # unpacked
MAX_PARSED_BYTES = 500_000_000  # of JSON, HTML and ARFF, which take ten times their size to parse
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000  # from A1 to the last filled row and column: a sheet is loaded as one block
MAX_PIXELS = 64_000_000

TOO_MANY_PIXELS = f"The image has more than the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
_SMALLER = "Save a sample of the rows, or only the columns that you need, and read that."


def _check(size: int, limit: int, told: str) -> None:
    if size > limit:
        raise InputError(told, code="too-large")


def check_bytes(size: int) -> None:
    _check(size, MAX_BYTES, f"The file holds more than the limit of {MAX_BYTES / 1e9:g} GB. {_SMALLER}")


def check_workbook_bytes(size: int) -> None:
    told = f"The workbook unpacks to more than the limit of {MAX_WORKBOOK_BYTES / 1e9:g} GB. Save the sheet as CSV."
    _check(size, MAX_WORKBOOK_BYTES, told)


def check_parsed_bytes(size: int, format_name: str) -> None:
    told = f"The file holds more than the limit of {MAX_PARSED_BYTES / 1e6:g} MB for {format_name}. Save it as CSV."
    _check(size, MAX_PARSED_BYTES, told)


def check_pixels(pixels: int) -> None:
    _check(pixels, MAX_PIXELS, TOO_MANY_PIXELS)


def check_shape(rows: int, columns: int) -> None:
    sizes = ((columns, MAX_COLUMNS, "columns"), (rows, MAX_ROWS, "rows"), (rows * columns, MAX_CELLS, "cells"))
    for size, limit, noun in sizes:
        _check(size, limit, f"The table has more than the limit of {limit:,} {noun}. {_SMALLER}")


def check_parsed_shape(rows: int, columns: int) -> None:
    """Sparse rows are small in a file, and each of their cells is a Python object once read."""
    check_shape(rows, columns)
    _check(rows * columns, MAX_SHEET_CELLS, f"The table has over {MAX_SHEET_CELLS:,} cells. Save it as CSV or Parquet.")


def check_sheet(rows: int, columns: int) -> None:
    told = (
        f"A sheet reaches to row {rows:,} and column {columns:,}, past the limit of {MAX_SHEET_CELLS:,} cells. "
        "Delete any stray cell far from the table, or save the sheet as CSV."
    )
    _check(rows * columns, MAX_SHEET_CELLS, told)
