"""Every cell of a file as text, before anything is known about headers or types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.data import limits
from kmapp.data.cells import Cells


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # the line on which each row starts, from 1
    widths: np.ndarray  # how many cells each row had, empty ones included

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int, most: int | None = None) -> list[list[str]]:
        """Trimmed cells of the first `most` columns."""
        columns = [column[start:stop].to_pylist() for column in self.columns[:most]]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]

    def slice(self, start: int, stop: int | None = None) -> "Grid":
        return Grid([column[start:stop] for column in self.columns], self.lines[start:stop], self.widths[start:stop])

    def without(self, rows: Sequence[int] | np.ndarray) -> "Grid":
        if not len(rows):
            return self
        keep = np.ones(len(self), bool)
        keep[np.asarray(rows)] = False
        mask = pa.array(keep)
        return Grid([column.filter(mask) for column in self.columns], self.lines[keep], self.widths[keep])

    def empty_rows(self) -> np.ndarray:
        """Each column is asked only about the rows that are still in question."""
        rows = np.arange(len(self))
        for column in self.columns:
            if not len(rows):
                break
            rows = rows[is_blank(column if len(rows) == len(self) else column.take(rows))]
        return rows


def is_blank(cells: Cells) -> np.ndarray:
    return pc.utf8_is_space(cells).fill_null(True).to_numpy(zero_copy_only=False)


def from_rows(rows: Sequence[Sequence[str | None]], lines: Iterable[int]) -> Grid:
    """Short rows are padded."""
    widths = np.fromiter(map(len, rows), np.int32, len(rows))
    width = int(widths.max(initial=0))
    limits.check_shape(len(rows), width)
    cells = pa.array(rows, pa.list_(pa.string())).flatten()
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    starts = np.cumsum(widths) - widths
    columns = [pa.chunked_array([cells.take(pa.array(starts + j, mask=widths <= j))]) for j in range(width)]
    return Grid(columns, np.fromiter(lines, np.int64, len(rows)), widths)


def stack(grids: Sequence[Grid]) -> Grid:
    width = max(len(grid.columns) for grid in grids)
    limits.check_shape(sum(map(len, grids)), width)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    for grid in grids:
        padding = [pa.nulls(len(grid), pa.string())] if len(grid.columns) < width else []
        for j, column in enumerate(chunks):
            column += grid.columns[j].chunks if j < len(grid.columns) else padding
    return Grid(
        [pa.chunked_array(column, pa.string()) for column in chunks],
        np.concatenate([grid.lines for grid in grids]),
        np.concatenate([grid.widths for grid in grids]),
    )
