"""Rows of delimited text with more or fewer cells than the header."""

import numpy as np

from kmapp.errors import InputError, Notice
from kmapp.io.cells import Kind, kind
from kmapp.io.formats.separator import ANY_BLANKS
from kmapp.io.grid import Grid
from kmapp.io.layout.header import TOP_ROWS, Row
from kmapp.phrases import count


def has_row_names(width: int, body: Grid, kinds: list[Kind]) -> bool:
    """R writes no name above its column of row names, so every row is one cell longer than the header."""
    if len(body.columns) != width + 1 or (body.widths != width + 1).any() or body.blank(width).all():
        return False
    first = [row[0] for row in body.rows(0, TOP_ROWS, 1)]
    counted = first == [str(number) for number in range(1, len(first) + 1)]
    return len(set(first)) == len(first) and (kinds[0] == "text" or counted)


def misaligned_rows(
    body: Grid, width: int, kinds: list[Kind], separator: str | None, notices: list[Notice]
) -> np.ndarray:
    """Rows where a cell too many, or one too few between blanks, may have moved values into the wrong columns."""
    long = np.zeros(len(body), bool)
    for j in range(width, len(body.columns)):
        long |= ~body.blank(j)
    named = max((j + 1 for j, found in enumerate(kinds[:width]) if found != "empty"), default=0)
    short = body.widths < (named if width <= len(kinds) else width)
    rows = np.flatnonzero(long)
    if len(rows) and all(_ends_in_remark(body.rows(at, at + 1)[0], width, kinds) for at in rows[:200]):
        notices.append(_ragged(body, long, width, "The extra cells are kept, in a column of their own."))
        long[:] = False
    if separator in ANY_BLANKS:
        long |= body.widths < width
    elif short.any():
        notices.append(_ragged(body, short, width, "The cells at the end count as missing."))
    if long.mean() > 0.5:
        remedy = "set the separator (--separator) or the header row (--header-row)."
        told = _ragged(body, long, width, f"Put quotes around cells that hold the separator, or {remedy}")
        raise InputError(told, code="uneven-rows", line=told.line, option="separator")
    if long.any():
        outcome = "Values may be in the wrong columns, so they count as missing; exports keep them."
        notices.append(_ragged(body, long, width, outcome, "Look for a stray or missing separator."))
    return long


def _ends_in_remark(row: Row, width: int, kinds: list[Kind]) -> bool:
    """Words after a last column of numbers or dates, with every value before them in its place."""
    measured = [(cell, found) for cell, found in zip(row[:width], kinds, strict=False) if found != "text"]
    in_place = all(kind(cell) in (found, "empty") for cell, found in measured)
    return in_place and kind(row[width - 1]) != "text" and all(kind(cell) != "number" for cell in row[width:])


def _ragged(body: Grid, rows: np.ndarray, width: int, outcome: str, advice: str = "") -> Notice:
    at, more = int(rows.argmax()), int(rows.sum()) - 1
    others = f", and {count(more, 'other row is', 'other rows are')} uneven too" if more else ""
    cells = count(int(body.widths[at]), "cell")
    told = f"Line {body.lines[at]:,} has {cells} where the table has {width:,}{others}. {outcome}"
    return Notice(told, warning=True, code="uneven-rows", line=int(body.lines[at]), advice=advice)
