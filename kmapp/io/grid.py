"""Every cell of a file as text, before anything is known about headers or types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io import limits
from kmapp.io.cells import Cells


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # the line on which each row starts, from 1
    widths: np.ndarray  # how many cells each row had, empty ones included

    def __len__(self) -> int:
        return len(self.lines)

    def text(self, j: int, start: int = 0, stop: int | None = None) -> Cells:
        return self.columns[j][start:stop]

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
        if keep[: len(self) - len(rows)].all():
            return self.slice(0, len(self) - len(rows))
        mask = pa.array(keep)
        return Grid([column.filter(mask) for column in self.columns], self.lines[keep], self.widths[keep])

    def select(self, columns: Sequence[int]) -> "Grid":
        return Grid([self.columns[j] for j in columns], self.lines, self.widths)

    def blank(self, j: int, rows: np.ndarray | None = None) -> np.ndarray:
        """Which cells of a column are empty, of all its rows or of some."""
        cells = self.columns[j] if rows is None else self.columns[j].take(rows)
        return pc.utf8_is_space(cells).fill_null(True).to_numpy(zero_copy_only=False)

    def empty_rows(self) -> np.ndarray:
        """Each column is asked only about the rows that are still in question."""
        rows = np.flatnonzero(self.blank(0)) if self.columns else np.arange(len(self))
        for j in range(1, len(self.columns)):
            if not len(rows):
                break
            rows = rows[self.blank(j, rows)]
        return rows


def from_rows(rows: Sequence[Sequence[str | None]], lines: Iterable[int]) -> Grid:
    """Short rows are padded."""
    widths = np.fromiter(map(len, rows), np.int32, len(rows))
    width = int(widths.max(initial=0))
    limits.check_shape(len(rows), width)
    cells = pa.array(rows, pa.list_(pa.string())).flatten()
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    starts = np.cumsum(widths) - widths
    places = np.arange(width)[:, None]
    cells = cells.take(pa.array((starts + places).ravel(), mask=(widths <= places).ravel()))
    columns = [pa.chunked_array([cells.slice(j * len(rows), len(rows))]) for j in range(width)]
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
