"""A column as its source holds it. Inferring a field and applying it share each parse, so it is done once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import STORED, Cells, among, kind, to_text
from kmapp.io.schema.dates import Dates, read_dates, read_iso_dates
from kmapp.io.schema.levels import tidied
from kmapp.io.schema.numbers import Numbers, PlainNumbers, read_numbers, read_plain_numbers
from kmapp.lexicon.cells import NO_VALUE

_SAMPLED = 12  # cells from each of the start, the middle and the end

Value = TypeVar("Value")


class _once(Generic[Value]):
    """As functools.cached_property, whose lock before Python 3.12 would let only one column be parsed at a time."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, column: Any, owner: type) -> Value:
        return vars(column).setdefault(self.compute.__name__, self.compute(column))


@dataclass(frozen=True)
class Source:
    """Where a table's cells came from."""

    lines: np.ndarray  # of each row, from 1
    separator: str | None = None  # None unless it is delimited text
    misaligned: np.ndarray | None = None  # marks the rows whose cells may be in the wrong columns, so are not read

    @property
    def noun(self) -> str:
        return "line" if self.separator else "row"


class RawColumn:
    """Text, or values that have a type already: numbers, flags or dates. `text` spells out the latter."""

    def __init__(self, name: str, cells: Cells | np.ndarray, source: Source, header: str | None = None) -> None:
        self.name, self.source, self.header = name, source, None if header == name else header
        self.cells = cells
        self.stored = cells if isinstance(cells, np.ndarray) else None

    @_once
    def text(self) -> Cells:
        if self.stored is not None:
            return as_text(pd.Series(self.stored))
        return self.cells if self.source.misaligned is None else pc.if_else(self.source.misaligned, None, self.cells)

    @_once
    def written(self) -> Cells:
        """The text as a person would see it."""
        return self.text if self.source.separator else pc.replace_substring(self.text, STORED, "")

    @_once
    def tidied(self) -> Cells:
        return tidied(self.written)

    @_once
    def sample(self) -> list[str]:
        return _sample(self.text)

    @_once
    def kinds(self) -> list[str]:
        return [kind(cell) for cell in self.sample]

    @_once
    def present(self) -> Cells:
        """Trimmed, and null wherever a cell only says that there is no value."""
        cells = pc.utf8_trim_whitespace(self.text)
        return pc.if_else(pa.array(among(cells, NO_VALUE)), None, cells)

    @_once
    def plain(self) -> PlainNumbers | None:
        if self.stored is not None:
            return None if self.stored.dtype.kind == "M" else PlainNumbers(self.stored, None)
        if (plain := read_plain_numbers(self.text, self.sample)) or "number" not in self.kinds:
            return plain
        return read_plain_numbers(self.present, _sample(self.present))

    @_once
    def numbers(self) -> Numbers:
        return read_numbers(self.present)

    @_once
    def dates(self) -> Dates:
        quick = read_iso_dates(pa.array(self.sample, pa.string())) and read_iso_dates(self.text)
        return quick or read_dates(self.present)

    def typed(self, kept: np.ndarray) -> pd.Series | None:
        """By row, the marked cells and the misaligned ones, for an export to give back as they were."""
        misaligned = self.source.misaligned
        if not len(rows := np.flatnonzero(kept if misaligned is None else kept | misaligned)):
            return None
        cells = self.written if misaligned is None else self.cells
        return pd.Series(pd.array(cells.take(rows), dtype="str"), index=rows)


def as_text(column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.array(column, pa.large_string())
    cells = zip(column.tolist(), column.notna().to_numpy(), strict=True)
    texts = (to_text(value) if present else None for value, present in cells)
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.large_string())


def _sample(cells: Cells) -> list[str]:
    cells = cells.drop_null() if cells.null_count else cells
    if len(cells) <= 3 * _SAMPLED:
        return cells.to_pylist()
    starts = 0, len(cells) // 2, len(cells) - _SAMPLED
    return [cell for start in starts for cell in cells.slice(start, _SAMPLED).to_pylist()]
