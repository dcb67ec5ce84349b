"""Other tables on the same sheet: below the one that is read, above it, or beside it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kmapp.errors import Notice
from kmapp.io.cells import kind
from kmapp.io.grid import Grid
from kmapp.io.layout.header import LOOKED_AT, TOP_ROWS, filled, find_header, top_of
from kmapp.io.layout.notes import skipped_rows
from kmapp.io.table import Skipped
from kmapp.settings import Reading

_MOST_BREAKS = 60  # more empty rows than this are a way of spacing one table
_BLOCK_ROWS = 12  # enough to show a title, a header and values
_DWARFED = 4  # the first table is read unless another has this many times its cells


def one_table(grid: Grid, reading: Reading, known: Collection[str]) -> tuple[Grid, list[Skipped]]:
    """The table to read, without its empty margin, and the first row of each of the others."""
    grid, others, header_row = _without_margin(grid), list[Skipped](), reading.header_row
    if reading.footer_rows == 0:
        return grid, others
    if len(sides := _side_by_side(grid, known)) > 1:
        tables = [grid.select(side) for side in sides]
        tables = [table.without(table.empty_rows()) for table in tables]
        grid = tables.pop(_first_large(tables))
        others += [skipped_rows(table, {0: "beside"})[0] for table in tables]
    if len(starts := _stacked(grid)) > 1:
        tables = [grid.slice(start, stop) for start, stop in pairwise([*starts, len(grid)])]
        chosen = np.searchsorted(grid.lines[starts], header_row, "right") - 1 if header_row else _first_large(tables)
        grid = tables.pop(max(int(chosen), 0))
        others += [skipped_rows(table, {0: "table"})[0] for table in tables]
    return _without_margin(grid) if others else grid, others


def _without_margin(grid: Grid) -> Grid:
    margin = next((j for j in range(len(grid.columns)) if not grid.blank(j).all()), 0)
    return replace(grid.select(range(margin, len(grid.columns))), widths=grid.widths - margin) if margin else grid


def _first_large(tables: list[Grid]) -> int:
    sizes = [len(table) * max(map(filled, table.rows(0, _BLOCK_ROWS, LOOKED_AT))) for table in tables]
    return next(at for at, size in enumerate(sizes) if _DWARFED * size >= max(sizes))


def _side_by_side(grid: Grid, known: Collection[str]) -> list[list[int]]:
    """Columns, split at each empty one whose two sides end on different rows. Otherwise it only spaces a table."""
    top = grid.rows(0, TOP_ROWS, LOOKED_AT)
    empty = [j for j, column in enumerate(zip(*top, strict=True)) if not any(column) and grid.blank(j).all()]
    sides: list[list[int]] = []
    last = 0
    for before, after in pairwise([-1, *empty, len(grid.columns)]) if empty else ():
        if side := list(range(before + 1, after)):
            rows = np.setdiff1d(np.arange(len(grid)), grid.select(side).empty_rows())
            end = rows.max(initial=0)
            solid = len(side) > 1 and len(rows) > 1 and len(rows) >= 0.6 * (end - rows[0] + 1)
            needed = any(cell in known for row in top for cell in row[side[0] : after])
            if not sides or (solid and not needed and abs(end - last) > max(3, 0.2 * max(end, last))):
                sides, last = [*sides, side], end
            else:
                sides[-1] += side
    return sides


def joined_notices(body: Grid, name_of: dict[int, str]) -> Iterator[Notice]:
    """Two tables of one length look like one with a spacer, except that each starts with labels of its own."""
    for j in [j for j in list(name_of)[2:] if j - 1 not in name_of and j + 1 in name_of]:
        first, own = zip(*body.select([0, j]).rows(0, TOP_ROWS), strict=True)
        if first != own and len(set(own)) == len(own) > 1 and set(map(kind, own)) == {"text"}:
            told = f"The columns from '{name_of[j]}' on follow an empty column, and were read as part of the same rows."
            advice = "If they are another table, save each on its own."
            yield Notice(told, True, code="joined-tables", columns=[name_of[j]], advice=advice)


def _stacked(grid: Grid) -> list[int]:
    """Where tables start: after an empty row, with column names of their own above values."""
    if not 0 < len(grid.spaced) <= _MOST_BREAKS:
        return [0]
    breaks = np.flatnonzero(np.isin(grid.lines[1:], list(grid.spaced))) + 1
    starts, names, lead_in = [], set[str](), None
    for start, stop in pairwise([0, *breaks, len(grid)]):
        top = top_of(grid.slice(start, min(stop, start + _BLOCK_ROWS)))
        header = find_header(top)
        own = {cell for i in header for _, cell in top.measured(i)}
        values = [i for i in range(header.stop, len(top.rows)) if top.measured(i) and not top.is_labels(i)]
        named = all(top.is_labels(i) or not top.words(i) for i in header) and len(own - names) > len(own) / 2
        if named and not top.recurring(header.start) and len(values) > 1 and filled(top.rows[values[0]]) > 1:
            starts.append(lead_in or start)
            names = own
        elif len(values) > 2 and not starts and filled(top.rows[values[0]]) > 2:  # values under a detached header
            starts.append(0)
            names = {cell for row in grid.rows(0, min(start, TOP_ROWS), LOOKED_AT) for cell in row}
        lead_in = (lead_in or start) if max(map(filled, top.rows)) == 1 else None  # a title on a row of its own
    return [0, *starts[1:]]
