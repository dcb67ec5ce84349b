"""From every cell of a file to named columns of data."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from kmapp.errors import InputError, Notice
from kmapp.io.cells import STORED, Kind
from kmapp.io.grid import Grid
from kmapp.io.layout.header import LOOKED_AT, Row, column_names, find_header, holding, top_of, unique_names
from kmapp.io.layout.neighbours import joined_notices, one_table
from kmapp.io.layout.notes import find_interruptions, find_notes, skipped_rows
from kmapp.io.layout.notices import header_question, layout_notices, naming_notices, outside_notices, total_question
from kmapp.io.layout.questions import question_texts
from kmapp.io.layout.totals import Totals, find_totals
from kmapp.io.layout.uneven import has_row_names, misaligned_rows
from kmapp.io.schema.codebook import Entry
from kmapp.io.table import Decisions, Table
from kmapp.io.write.guard import is_export, unguarded
from kmapp.phrases import count, listed
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS

__all__ = ["Layout", "find_layout", "layout_notices", "not_data", "with_totals"]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    headers: list[str]  # exactly as the file has them; "" where a column has none
    body: Grid
    units: dict[str, str]
    misaligned: np.ndarray  # marks the rows whose cells cannot be matched to columns
    decisions: Decisions
    notices: list[Notice]


def find_layout(
    grid: Grid, reading: Reading, decisions: Decisions, known: Collection[str] = (), keep_empty: bool = False
) -> Layout:
    """`known` are a saved model's columns. With `keep_empty`, a row whose every value is missing keeps its place."""
    whole, empty = grid, grid.empty_rows()
    if len(empty) == len(grid):
        where = f"The sheet '{decisions.sheet}'" if decisions.sheet else "The file"
        raise InputError(f"{where} is empty. Choose one with a row of column names and rows of values.", code="empty")
    spaced = set(whole.lines[np.setdiff1d(empty + 1, [*empty, len(whole)])].tolist())  # lines after an empty row
    grid, others = one_table(replace(grid.without(empty), spaced=spaced), reading, known)
    header = _header(grid, reading, known)
    header_rows, body = grid.rows(header.start, header.stop), grid.slice(header.stop)
    names, units, naming = column_names(header_rows) if header else ([""] * len(grid.columns), {}, [])
    headers = _as_written(grid, header.start + naming[0]) if len(naming) == 1 else names
    kinds, notices = top_of(body).kinds, list[Notice]()
    if header and reading.header_row is None and not known:
        notices += header_question(names, int(grid.lines[header.start]))
    reasons = dict.fromkeys(range(header.start), "title")
    reasons |= {at: "title" if i < naming[0] else "units" for i, at in enumerate(header) if i not in naming}
    extra = not_data(body, kinds, header_rows, reading.footer_rows, notices)
    reasons |= {header.stop + at: reason for at, reason in extra.items()}
    body, misaligned = body.without(list(extra)), np.empty(0, int)
    if decisions.format == "text":
        width = int(grid.widths[header].max()) if header else int(np.median(body.widths))
        if decisions.separator in (BLANKS, " ") and names[0] == "#" and width > body.widths.max():
            names, headers, width = [*names[1:], ""], [*headers[1:], ""], width - 1  # NumPy's header is a comment
        if has_row_names(width, body, kinds):
            names, headers, width = ["", *names[:-1]], ["", *headers[:-1]], width + 1
        misaligned = body.lines[misaligned_rows(body, width, kinds, decisions.separator, notices)]
    if keep_empty and len(empty):
        body = _with_empty_rows(body, whole, empty, grid.lines[header.stop - 1] if header else body.lines[0])
    kept = [j for j, name in enumerate(names) if (name and headers[j].strip()) or not body.blank(j).all()]
    final = unique_names([names[j] or f"Column {at}" for at, j in enumerate(kept, 1)])
    notices += naming_notices([names[j] for j in kept], final)
    cells = dict(zip(final, body.select(kept).columns, strict=True))
    cells = unguarded(cells) if decisions.separator and is_export(final) else cells
    name_of, questions = dict(zip(kept, cells, strict=True)), question_texts(header_rows, naming)
    notices += joined_notices(body, name_of) if reading.footer_rows != 0 else ()
    decisions = replace(
        decisions,
        header_row=int(grid.lines[header.start]) if header else 0,
        header_height=len(header) or None,
        skipped=tuple(sorted([*skipped_rows(grid, reasons), *others])),
        empty_rows=int(np.isin(whole.lines[empty], body.lines, invert=True).sum()) if len(empty) else 0,
        codebook={name: Entry(questions[j]) for j, name in name_of.items() if questions.get(j)},
    )
    body, marked = replace(body, cells=pa.table(cells)), np.isin(body.lines, misaligned)
    named_units = {name: units[j] for j, name in name_of.items() if j in units}
    return Layout(list(cells), [headers[j] for j in kept], body, named_units, marked, decisions, notices)


def _header(grid: Grid, reading: Reading, known: Collection[str]) -> range:
    found = find_header(top_of(grid)) if reading.header_row != 0 else range(0)
    if reading.header_row:
        start = int(np.searchsorted(grid.lines, reading.header_row))
        if start == len(grid) or grid.lines[start] != reading.header_row:
            told = (
                f"Line {reading.header_row:,} holds no column names. Set the header row (--header-row) to the line "
                f"that does; the first that is not empty is {grid.lines[0]:,} and the last is {grid.lines[-1]:,}."
            )
            raise InputError(told, code="no-header", line=reading.header_row, option="header_row")
        found = range(start, found.stop if start in found else start + 1)
    elif known and reading.header_row is None:
        found = holding(known, grid, found)
    if reading.header_height and reading.header_row != 0:
        found = range(found.start, found.start + reading.header_height)
    if found.stop >= len(grid):
        told = (
            "There are no rows of values under the column names. If the first row is data, or the names are on "
            "another line, set the header row (--header-row); 0 means that there is none."
        )
        raise InputError(told, code="no-rows", option="header_row")
    return found


def not_data(
    body: Grid, kinds: list[Kind], header_rows: list[Row], footer_rows: int | None, notices: list[Notice]
) -> dict[int, str]:
    """Why each of the rows under the header that are not data is not."""
    if footer_rows is not None:
        if footer_rows >= len(body):
            told = f"The table has only {count(len(body), 'row')}. Set fewer footer rows (--footer-rows), or none."
            raise InputError(told, code="no-rows", option="footer_rows")
        return dict.fromkeys(range(len(body) - footer_rows, len(body)), "note")
    possible, sure = find_notes(body, kinds)
    found = find_interruptions(body.slice(0, possible), kinds, header_rows)
    data = body.slice(0, possible).without(list(found))
    columns = list(zip(data.columns, kinds, strict=False))
    amounts = [cells for cells, kind in columns if kind == "number"]
    others = [cells for cells, kind in columns[1:] if kind != "number"]
    totals = find_totals(amounts, [data.columns[0], *others])  # Total may stand under the numbering
    found |= dict.fromkeys(np.searchsorted(body.lines, data.lines[list(totals.rows)]).tolist(), "totals")
    notes = range(possible if possible - 1 in found else sure, len(body))
    if (at := totals.doubtful) is not None:
        last = at == len(data) - 1 and notes.start == possible
        notices += total_question(f"line {data.lines[at]:,}", totals, last, len(notes))
    notices += outside_notices("line", data.lines[list(totals.outside)].tolist())
    return found | dict.fromkeys(notes, "note")


def with_totals(table: Table, footer_rows: int | None, index: pd.Index) -> Table:
    """A DataFrame keeps all its rows, so its totals are only marked. A pivot table names them in its index."""
    frame, notices = table.frame, list[Notice]()
    if footer_rows is None:
        columns: list[pd.Index | pd.Series] = [index, *(cells for _, cells in frame.iloc[:, :LOOKED_AT].items())]
        amounts = [pa.array(cells) for cells in columns[1:] if cells.dtype.kind in "if"]
        totals = find_totals(amounts, [pa.array(cells) for cells in columns if cells.dtype == "str"])
    else:
        totals = Totals(tuple(range(max(len(frame) - footer_rows, 0), len(frame))))
    if totals.doubtful is not None:
        notices += total_question(f"row {totals.doubtful + 1:,}", totals, last=totals.doubtful == len(frame) - 1)
    notices += outside_notices("row", [at + 1 for at in totals.outside])
    if totals.rows:
        told = f"Rows that sum up other rows get no segment: {listed((f'{at + 1:,}' for at in totals.rows), quote='')}."
        notices.append(Notice(told, code="skipped-totals", line=totals.rows[0] + 1, option="footer_rows"))
    return replace(table, totals=totals.rows, notices=(*table.notices, *notices))


def _as_written(grid: Grid, row: int) -> list[str]:
    return [(column[row].as_py() or "").removesuffix(STORED) for column in grid.columns]


def _with_empty_rows(body: Grid, whole: Grid, empty: np.ndarray, after_line: int) -> Grid:
    """Puts back the empty rows among the data that have the table's width, as opposed to blank lines."""
    lines, widths = whole.lines[empty], np.maximum(whole.widths[empty], 1)
    lines = lines[(lines > after_line) & (lines < body.lines[-1]) & (widths >= np.median(body.widths))]
    lines = np.union1d(lines, body.lines)
    rows = np.searchsorted(body.lines, lines)
    taken = np.ma.array(rows, mask=body.lines[rows] != lines)
    return Grid(body.cells.take(taken), lines, body.widths[rows])
