"""Every cell of a file as text, before anything is known about headers or types."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp import progress
from kmapp.io import limits

Line = tuple[int, Sequence[str | None]]  # where a row starts, and its cells

_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Grid:
    cells: pa.Table  # until the header is found, its columns are f0, f1 and so on
    lines: np.ndarray  # the line on which each row starts, from 1
    widths: np.ndarray  # how many cells each row had, empty ones included
    spaced: Collection[int] = ()  # the lines that follow an empty row, once those are taken out

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def columns(self) -> list[pa.ChunkedArray]:
        return self.cells.columns

    def rows(self, start: int, stop: int, most: int | None = None) -> list[list[str]]:
        """Trimmed cells of the first `most` columns."""
        columns = self.select(range(self.cells.num_columns)[:most]).slice(start, stop).columns
        return [[(cell or "").strip() for cell in row] for row in zip(*(c.to_pylist() for c in columns), strict=True)]

    def slice(self, start: int, stop: int | None = None) -> "Grid":
        return Grid(self.cells[start:stop], self.lines[start:stop], self.widths[start:stop], self.spaced)

    def where(self, keep: np.ndarray) -> "Grid":
        if keep[: (kept := int(keep.sum()))].all():  # only the end goes, so nothing need be copied
            return self.slice(0, kept)
        return Grid(self.cells.filter(keep), self.lines[keep], self.widths[keep], self.spaced)

    def without(self, rows: Sequence[int] | np.ndarray) -> "Grid":
        return self.where(np.isin(np.arange(len(self)), rows, invert=True)) if len(rows) else self

    def select(self, columns: Iterable[int]) -> "Grid":
        return replace(self, cells=self.cells.select(columns))

    def blank(self, j: int, rows: np.ndarray | None = None) -> np.ndarray:
        """Which cells of a column are empty, of all its rows or of some."""
        cells = self.cells[j] if rows is None else self.cells[j].take(rows)
        return pc.utf8_is_space(cells).fill_null(True).to_numpy(zero_copy_only=False)

    def empty_rows(self) -> np.ndarray:
        """Each column is asked only about the rows that are still in question."""
        rows = np.flatnonzero(self.blank(0)) if self.cells.num_columns else np.arange(len(self))
        for j in range(1, self.cells.num_columns):
            if not len(rows):
                break
            rows = rows[self.blank(j, rows)]
        return rows


def from_rows(rows: Iterable[Line], expected: int = 0) -> Grid:
    """Short rows are padded. Only a batch of rows is held as Python's strings at any time."""
    grids, batch, widest = [], [], 0
    for line, row in rows:
        batch.append((line, row))
        widest = max(widest, len(row))
        if len(batch) * widest > _BATCH_CELLS:
            limits.check_shape(line, widest)
            progress.report(f"Reading line {line:,}", line / expected if expected else None)
            grids.append(_by_columns(batch))
            batch = []
    return stack([*grids, _by_columns(batch)])


def _by_columns(batch: list[Line]) -> Grid:
    """Arrow turns the rows, which is quicker than zipping them."""
    widths = np.array([len(row) for _, row in batch], np.int32)
    cells = pa.array([row for _, row in batch], pa.list_(pa.string())).flatten()
    cells, starts = pc.if_else(pc.equal(cells, ""), None, cells), np.cumsum(widths) - widths
    places = np.arange(widths.max(initial=0))[:, None]
    cells = cells.take(pa.array((starts + places).ravel(), mask=(widths <= places).ravel()))
    columns = {f"f{j}": cells.slice(j * len(batch), len(batch)) for j in range(len(places))}
    return Grid(pa.table(columns), np.array([line for line, _ in batch], np.int64), widths)


def stack(grids: Sequence[Grid]) -> Grid:
    limits.check_shape(sum(map(len, grids)), max(grid.cells.num_columns for grid in grids))
    return Grid(
        pa.concat_tables([grid.cells for grid in grids], promote_options="default"),
        np.concatenate([grid.lines for grid in grids]),
        np.concatenate([grid.widths for grid in grids]),
    )
