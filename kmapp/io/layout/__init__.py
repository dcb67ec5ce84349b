"""From every cell of a file to named columns of data."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from kmapp.errors import InputError, Notice
from kmapp.io.cells import STORED, Kind, kind, quoted
from kmapp.io.grid import Grid
from kmapp.io.layout.footer import LOOKED_AT, find_footer, find_interruptions
from kmapp.io.layout.header import Row, Top, column_kinds, column_names, find_header, unique_names
from kmapp.io.table import Decisions, Skipped
from kmapp.phrases import count, listed
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS, WIDE_BLANKS

_TOP_ROWS = 120


@dataclass(frozen=True)
class Layout:
    names: list[str]
    headers: list[str]  # exactly as the file has them; "" where a column has none
    body: Grid
    units: dict[str, str]
    misaligned: np.ndarray  # rows whose cells cannot be matched to columns
    decisions: Decisions
    notices: list[Notice]


def find_layout(
    grid: Grid, reading: Reading, decisions: Decisions, known: Collection[str] = (), keep_empty: bool = False
) -> Layout:
    """`known` are a saved model's columns. With `keep_empty`, a row whose every value is missing keeps its place."""
    whole, empty = grid, grid.empty_rows()
    grid = _without_margin(grid.without(empty))
    if not len(grid):
        where = f"The sheet '{decisions.sheet}'" if decisions.sheet else "The file"
        raise InputError(f"{where} is empty. Choose one with a row of column names and rows of values.")
    rows = grid.rows(0, _TOP_ROWS, LOOKED_AT)
    top = Top(rows, grid.lines[:_TOP_ROWS].tolist(), column_kinds(rows))
    header = _header(grid, top, reading, known)
    header_rows = grid.rows(header.start, header.stop)
    names, units, naming = column_names(header_rows) if header else ([""] * len(grid.columns), {}, [])
    headers = _as_written(grid, header.start + naming[0], names) if len(naming) == 1 else names
    reasons = dict.fromkeys(range(header.start), "title")
    reasons |= {at: "units" if i else "title" for i, at in enumerate(header) if i not in naming}
    if header.stop >= len(grid):
        raise InputError(
            "There are no rows of values under the column names. If the first row is data, or the names are on "
            "another line, set the header row (--header-row); 0 means that there is none."
        )
    body = grid.slice(header.stop)
    kinds = column_kinds(body.rows(0, _TOP_ROWS, LOOKED_AT))
    extra = _not_data(body, kinds, header_rows[naming[0]] if header else [], reading)
    reasons |= {header.stop + at: reason for at, reason in extra.items()}
    body = body.without(list(extra))
    notices: list[Notice] = []
    misaligned = np.empty(0, int)
    if decisions.format == "text":
        width = int(grid.widths[header].max()) if header else int(np.median(body.widths))
        if decisions.separator in (BLANKS, " ") and names[0] == "#" and width > body.widths.max():
            names, headers, width = [*names[1:], ""], [*headers[1:], ""], width - 1  # NumPy's header is a comment
        if _has_row_names(width, body, kinds):
            names, headers, width = ["", *names[:-1]], ["", *headers[:-1]], width + 1
        misaligned = _misaligned(body, width, kinds, decisions.separator, notices)
    restored = np.empty(0, int)
    if keep_empty and len(body) and len(empty):
        first = grid.lines[header.stop - 1] if header else body.lines[0]
        restored = _rows_of_missing_values(whole, empty, first, body)
    if len(restored):
        taken = np.union1d(np.searchsorted(whole.lines, body.lines), restored)
        misaligned = np.searchsorted(whole.lines[taken], body.lines[misaligned])
        body = _without_margin(whole).without(np.setdiff1d(np.arange(len(whole)), taken))
    decisions = replace(
        decisions,
        header_row=int(grid.lines[header.start]) if header else 0,
        header_height=len(header) or None,
        skipped=tuple(_skipped(grid, at, reason) for at, reason in sorted(reasons.items())),
        empty_rows=len(empty) - len(restored),
    )
    kept = [j for j, name in enumerate(names) if name or not body.blank(j).all()]
    final = _final_names([names[j] for j in kept], notices)
    named_units = {name: units[j] for j, name in zip(kept, final, strict=True) if j in units}
    return Layout(final, [headers[j] for j in kept], body.select(kept), named_units, misaligned, decisions, notices)


def _without_margin(grid: Grid) -> Grid:
    """Drop the empty columns to the left of the table."""
    margin = next((j for j in range(len(grid.columns)) if not grid.blank(j).all()), 0)
    return replace(grid.select(range(margin, len(grid.columns))), widths=grid.widths - margin) if margin else grid


def _as_written(grid: Grid, at: int, names: list[str]) -> list[str]:
    cells = (grid.text(j, at, at + 1)[0].as_py() for j in range(len(names)))
    return [cell.removesuffix(STORED) if name and cell else name for cell, name in zip(cells, names, strict=True)]


def _rows_of_missing_values(whole: Grid, empty: np.ndarray, after_line: int, body: Grid) -> np.ndarray:
    """Empty rows among the data that have the table's width, as opposed to blank lines."""
    lines, widths = whole.lines[empty], np.maximum(whole.widths[empty], 1)
    return empty[(lines > after_line) & (lines < body.lines[-1]) & (widths >= np.median(body.widths))]


def _holding(known: Collection[str], grid: Grid, found: range) -> range:
    """The header that has most of the known names. The one that was found wins a tie, or if none has half."""
    wanted = {" ".join(name.casefold().split()) for name in known}

    def held(rows: list[Row]) -> int:
        return len(wanted & {" ".join(name.casefold().split()) for name in column_names(rows)[0]}) if rows else 0

    if (already := held(grid.rows(found.start, found.stop))) == len(wanted):
        return found
    rows = grid.rows(0, _TOP_ROWS)
    options = [range(i, i + height) for height in (1, 2) for i in range(len(rows) - height + 1)]
    best = max(options, key=lambda option: held(rows[option.start : option.stop]))
    most = held(rows[best.start : best.stop])
    return best if most > already and 2 * most >= len(wanted) else found


def _header(grid: Grid, top: Top, reading: Reading, known: Collection[str]) -> range:
    if reading.header_row == 0:
        return range(0)
    if reading.header_row is None:
        found = _holding(known, grid, find_header(top)) if known else find_header(top)
        return range(found.start, found.start + reading.header_height) if reading.header_height else found
    start = int(np.searchsorted(grid.lines, reading.header_row))
    if start == len(grid) or grid.lines[start] != reading.header_row:
        raise InputError(
            f"Line {reading.header_row:,} holds no column names. Set the header row (--header-row) to the line that "
            f"does; the first that is not empty is {grid.lines[0]:,} and the last is {grid.lines[-1]:,}."
        )
    found = find_header(top)
    return range(start, start + (reading.header_height or (found.stop - start if start in found else 1)))


def _not_data(body: Grid, kinds: list[Kind], header: Row, reading: Reading) -> dict[int, str]:
    if reading.footer_rows is None:
        footer = find_footer(body, kinds)
        return find_interruptions(body.slice(0, min(footer, default=None)), kinds, header) | footer
    if reading.footer_rows >= len(body):
        raise InputError(
            f"The table has only {count(len(body), 'row')}. Set fewer footer rows (--footer-rows), or none."
        )
    return dict.fromkeys(range(len(body) - reading.footer_rows, len(body)), "note")


def _skipped(grid: Grid, at: int, reason: str) -> Skipped:
    cells = filter(None, grid.rows(at, at + 1, LOOKED_AT)[0])
    return Skipped(int(grid.lines[at]), reason, " · ".join(cells).replace(STORED, "")[:200])


def _has_row_names(width: int, body: Grid, kinds: list[Kind]) -> bool:
    """R writes no name above its column of row names, so every row is one cell longer than the header."""
    if len(body.columns) != width + 1 or (body.widths != width + 1).any() or body.blank(width).all():
        return False
    first = [row[0] for row in body.rows(0, _TOP_ROWS, 1)]
    counted = first == [str(number) for number in range(1, len(first) + 1)]
    return len(set(first)) == len(first) and (kinds[0] == "text" or counted)


def _misaligned(body: Grid, width: int, kinds: list[Kind], separator: str | None, notices: list[Notice]) -> np.ndarray:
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
    if separator in (BLANKS, WIDE_BLANKS, " "):
        long |= body.widths < width
    elif short.any():
        notices.append(_ragged(body, short, width, "The cells at the end count as missing."))
    if long.mean() > 0.5:
        raise InputError(
            _ragged(body, long, width, "Put quotes around cells that hold the separator, or set the separator")
            + " (--separator) or the header row (--header-row)."
        )
    if long.any():
        outcome = "Values may be in the wrong columns, so they count as missing; exports keep them."
        notices.append(_ragged(body, long, width, f"{outcome} Look for a stray or missing separator."))
    return np.flatnonzero(long)


def _ends_in_remark(row: Row, width: int, kinds: list[Kind]) -> bool:
    """Words after a last column of numbers or dates, with every value before them in its place."""
    in_place = all(
        kind(cell) in (found, "empty") for cell, found in zip(row[:width], kinds, strict=False) if found != "text"
    )
    return in_place and kind(row[width - 1]) != "text" and all(kind(cell) != "number" for cell in row[width:])


def _ragged(body: Grid, rows: np.ndarray, width: int, outcome: str) -> Notice:
    at = int(rows.argmax())
    others = (
        f", and {count(int(rows.sum()) - 1, 'other row is', 'other rows are')} uneven too" if rows.sum() > 1 else ""
    )
    cells = count(int(body.widths[at]), "cell")
    return Notice(f"Line {body.lines[at]:,} has {cells} where the table has {width:,}{others}. {outcome}", warning=True)


def _final_names(names: list[str], notices: list[Notice]) -> list[str]:
    given = [name or f"Column {j}" for j, name in enumerate(names, 1)]
    final = unique_names(given)
    if renamed := [new for old, new in zip(given, final, strict=True) if old != new]:
        notices.append(Notice(f"Repeated column names were numbered: {listed(renamed)}."))
    if any(names) and (unnamed := [new for old, new in zip(names, final, strict=True) if not old]):
        notices.append(Notice(f"{count(len(unnamed), 'column')} had no name, and became {listed(unnamed)}."))
    return final


def layout_notices(decisions: Decisions) -> list[Notice]:
    """What was decided, where it is not what a plain file would give."""
    notices = []
    if decisions.encoding not in (None, "utf-8", "utf-8-sig", "utf-16"):
        told = f"The text was read as {decisions.encoding}. If letters look wrong, set the encoding (--encoding)."
        notices.append(Notice(told, warning=decisions.encoding == "cp1251"))  # what a wrong guess mostly is
    if others := [sheet for sheet in decisions.sheets if sheet != decisions.sheet]:
        notices.append(
            Notice(
                f"The sheet '{decisions.sheet}' was read. To use {listed(others, last='or')} instead, "
                "set the sheet (--sheet)."
            )
        )
    if decisions.header_row == 0:
        told = "There is no row of column names, so columns are numbered."
        notices.append(Notice(f"{told} If there is, set the header row (--header-row)."))
    described = {"title": "above the table", "units": "under the column names", "header": "repeating the column names"}
    for reason in dict.fromkeys(row.reason for row in decisions.skipped):
        rows = [row for row in decisions.skipped if row.reason == reason]
        what = described.get(reason, "of totals" if reason == "totals" else "of notes")
        lines = f"{'line' if len(rows) == 1 else 'lines'} {listed((row.line for row in rows), quote='')}"
        text = quoted(rows[0].text)
        notices.append(Notice(f"Skipped {count(len(rows), 'row')} {what} ({lines}): {text}.", quotes=[text]))
    return notices
