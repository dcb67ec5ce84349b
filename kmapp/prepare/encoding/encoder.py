"""The fitted preparation: plain parameters per column, and the one routine that applies them."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from kmapp.errors import InputError
from kmapp.phrases import listed
from kmapp.prepare.cells import as_days, as_levels, as_numbers, as_scores, each, without_codes
from kmapp.prepare.encoding.transforms import Curve
from kmapp.prepare.kinds import geometry
from kmapp.prepare.kinds.sentences import SentenceColumn
from kmapp.prepare.kinds.text import TextColumn
from kmapp.settings.base import Record
from kmapp.settings.preparation import ViewName

BLOCK_CELLS = 400_000  # a block of rows is prepared while it sits in the cache
FEWEST_BLOCK_ROWS = 2000


class NumberColumn(Record):
    """One dimension: (clip(curve(x, or `fill` if it is missing), `bounds`) - `center`) / `scale` * `weight`."""

    type: Literal["number"] = "number"
    source: str
    date: bool = False  # x is then days since 1970-01-01
    scores: dict[str, float] = Field(default_factory=dict)  # x for each worded answer, trimmed and in lower case
    codes: tuple[float, ...] = ()  # values that mean missing
    blank_is_zero: bool = False  # an empty cell is then 0, and not missing
    fill: float = 0.0
    curve: Curve | None = None
    bounds: tuple[float, float] | None = None
    center: float = 0.0
    scale: PositiveFloat = 1.0
    weight: PositiveFloat = 1.0

    @property
    def names(self) -> tuple[str, ...]:
        return (self.source,)

    @property
    def limits(self) -> np.ndarray:
        """The bounds as they are once prepared."""
        return (np.array(self.bounds or (-np.inf, np.inf)) - self.center) / (self.scale / self.weight)

    def read(self, cells: pd.Series) -> np.ndarray:
        """x for each cell; not finite if it is missing."""
        if self.date:
            days = as_days(cells)
            return np.where(np.isin(np.floor(days), self.codes), np.nan, days) if self.codes else days
        if self.scores:
            cells = pd.Series(as_scores(cells, self.scores))
        if self.blank_is_zero:
            cells = pd.Series(as_numbers(cells)).fillna(0.0)
        return without_codes(cells, self.codes)

    def is_missing(self, read: np.ndarray) -> np.ndarray:
        return ~np.isfinite(read)

    def shaped(self, read: np.ndarray) -> np.ndarray:
        """Filled and transformed, but not yet clipped or scaled."""
        known = np.isfinite(read)
        values = read if known.all() else np.where(known, read, self.fill)
        return self.curve(values) if self.curve else values

    def write(self, read: np.ndarray, out: np.ndarray, clip: bool) -> None:
        """Fill `out`, which is dimensions x rows."""
        values, row = self.shaped(read), out[0]
        if clip and self.bounds:
            values = values.clip(*self.bounds, out=row)
        np.subtract(values, self.center, out=row)
        row /= self.scale / self.weight


class CategoryColumn(Record):
    """A dimension per level, worth `height` * `weight` on the rows that have it, and one more if levels were pooled.

    A level never seen joins the pool. With no pool it is zero throughout, like a missing value:
    equally far from every level.
    """

    type: Literal["category"] = "category"
    source: str
    codes: tuple[float, ...] = ()  # values that mean missing
    levels: tuple[str, ...] = ()
    pooled: bool = False
    rare: tuple[str, ...] | None = ()  # the pooled levels, or None if too many to keep
    height: PositiveFloat = 1.0
    weight: PositiveFloat = 1.0

    @property
    def names(self) -> tuple[str, ...]:
        levels = (*self.levels, "(other)") if self.pooled else self.levels
        return tuple(f"{self.source}: {level}" for level in levels)

    def read(self, cells: pd.Series) -> np.ndarray:
        """Each cell's position in `levels`; one past the end for any other level, and -1 if it is missing."""
        positions, found = self.found_in(cells)
        known = {level: at for at, level in enumerate(self.levels)}
        return np.array([*(known.get(level, len(known)) for level in found), -1], np.int32)[positions]

    def found_in(self, cells: pd.Series) -> tuple[np.ndarray, list[str]]:
        return as_levels(cells.mask(np.isin(as_numbers(cells), self.codes)) if self.codes else cells)

    def is_missing(self, read: np.ndarray) -> np.ndarray:
        return read < 0

    def unseen(self, cells: pd.Series) -> np.ndarray:
        """Which cells hold a level that the fitted rows did not have."""
        positions, found = self.found_in(cells)
        seen = {*self.levels, *(found if self.rare is None else self.rare)}
        return np.array([*(level not in seen for level in found), False])[positions]

    def write(self, read: np.ndarray, out: np.ndarray, clip: bool) -> None:
        np.multiply(read == np.arange(len(out))[:, None], self.height * self.weight, out=out)


EncodedColumn = NumberColumn | CategoryColumn | TextColumn | SentenceColumn


class LinearMap(Record):
    """(x - `mean`) @ `components`.T"""

    mean: tuple[float, ...] = Field(repr=False)
    components: tuple[tuple[float, ...], ...] = Field(min_length=1, repr=False)
    explained: float = 1.0  # the share of the variance that a reduction keeps
    names: tuple[str, ...] = Field(default=(), repr=False)  # of the components; they are numbered if there are none


class Encoder(Record):
    columns: tuple[Annotated[EncodedColumn, Field(discriminator="type")], ...] = Field(min_length=1)
    # In place of each column's own steps: latitude and longitude to a unit vector, or a series to its shape.
    whole_row: Literal["sphere", "shape"] | None = None
    projection: LinearMap | None = None
    unit_rows: bool = False  # rows are then scaled to length 1, last of all, so that only their direction counts
    view: ViewName = "plain"  # what the columns and the projection amount to; never "auto"

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if self.whole_row and any(column.type != "number" for column in self.columns):
            raise ValueError("Places and series are made of numbers")
        if self.whole_row == "sphere" and len(self.columns) != 2:
            raise ValueError("A place is a latitude and a longitude")
        if self.projection and {*map(len, self.projection.components), len(self.projection.mean)} != {
            len(self.sources)
        }:
            raise ValueError("The projection does not match the columns")
        if self.projection and len(self.projection.names) not in (0, len(self.projection.components)):
            raise ValueError("The projection needs a name for each component")
        return self

    @property
    def is_of_text(self) -> bool:
        return self.columns[0].type in ("text", "sentences")

    @property
    def sources(self) -> tuple[str, ...]:
        """The source column of each dimension before reduction."""
        sources = tuple(column.source for column in self.columns for _ in column.names)
        return (*sources, sources[-1]) if self.whole_row == "sphere" else sources

    @property
    def unreduced_names(self) -> tuple[str, ...]:
        names = tuple(name for column in self.columns for name in column.names)
        return geometry.SPHERE_AXES if self.whole_row == "sphere" else names

    @property
    def names(self) -> tuple[str, ...]:
        """A name for each dimension of what `apply` returns."""
        if self.projection:
            numbered = (f"Component {at + 1}" for at in range(len(self.projection.components)))
            return self.projection.names or tuple(numbered)
        return self.unreduced_names

    def apply(self, frame: pd.DataFrame, *, clip: bool = True, reduce: bool = True) -> np.ndarray:
        """rows x dimensions, C-contiguous float64. Columns are matched by name, and others are passed over."""
        return self.encode(self.read(frame), clip=clip, reduce=reduce)

    def too_empty(self, missing_counts: np.ndarray) -> np.ndarray:
        """Which rows lack over half of the fitted columns."""
        return 2 * missing_counts > len(self.columns)

    def read(self, frame: pd.DataFrame) -> list[np.ndarray]:
        """An array per column, for `encode` and `missing_counts`."""
        if absent := [column.source for column in self.columns if column.source not in frame.columns]:
            raise InputError(
                f"The table lacks {listed(absent)}, which the segments are built on. Add or rename to match."
            )
        return [column.read(frame[column.source]) for column in self.columns]

    def missing_counts(self, read: list[np.ndarray]) -> np.ndarray:
        if self.whole_row == "sphere":  # half a place is no place
            return np.where(geometry.on_earth(*read), 0, 2)
        counts = np.zeros(len(read[0]), np.int32)
        for column, values in zip(self.columns, read, strict=True):
            if (missing := column.is_missing(values)).any():
                counts += missing
        return counts

    def missing_cells(self, read: list[np.ndarray]) -> np.ndarray | None:
        """rows x columns; None if the prepared dimensions mix the columns, so that no cell can be left out."""
        if self.whole_row or self.projection or self.unit_rows or self.is_of_text:
            return None
        return np.column_stack([column.is_missing(values) for column, values in zip(self.columns, read, strict=True)])

    def encode(
        self, read: list[np.ndarray], rows: np.ndarray | None = None, *, clip: bool = True, reduce: bool = True
    ) -> np.ndarray:
        """`apply`, for columns that are already read; `rows` picks positions without a copy of the table."""
        edges = np.cumsum([0, *(len(column.names) for column in self.columns)]).tolist()
        finish = self.reducer() if reduce else np.asarray
        X = np.empty((len(read[0] if rows is None else rows), len(self.names if reduce else self.sources)))
        step = max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // edges[-1])

        def fill(start: int) -> None:
            out = X[start : start + step]
            picked = slice(start, start + step) if rows is None else rows[start : start + step]
            if self.whole_row:
                together = geometry.unit_vectors if self.whole_row == "sphere" else geometry.shapes
                block = together(np.stack([values[picked] for values in read]))
            else:
                block = np.empty((edges[-1], len(out)))
                for at, column in enumerate(self.columns):
                    column.write(read[at][picked], block[edges[at] : edges[at + 1]], clip)
            out[:] = finish(block.T)

        each(fill, range(0, len(X), step), len(X))
        return X

    def reducer(self) -> Callable[[np.ndarray], np.ndarray]:
        """The last steps, which mix the columns: the projection and the unit length. It overwrites its rows."""
        if self.projection:
            mean, components = np.array(self.projection.mean), np.array(self.projection.components)

        def reduced(X: np.ndarray) -> np.ndarray:
            if self.projection:
                X -= mean
                X = X @ components.T
            if self.unit_rows:
                X = np.ascontiguousarray(X)  # a length is then summed in one order, whatever came before
                X /= np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)
            return X

        return reduced
