"""A parsed table: what every later stage starts from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io.cells import GAP_WORDS
from kmapp.phrases import listed
from kmapp.settings import Shaping


class Skipped(NamedTuple):
    """A row of the file that is not data."""

    line: int
    reason: str  # title, header, units, totals or note
    text: str


class Unread(NamedTuple):
    """The cells of a column of numbers or dates that held something else."""

    cells: int
    line: int  # of the example
    example: str

    @property
    def odd(self) -> bool:
        """Whether any is more than a way of writing that there is no value; the example is then one of those."""
        return self.example.strip().lower() not in GAP_WORDS


@dataclass(frozen=True)
class Decisions:
    """How a file was read. None means that the question did not come up. `Reading` overrides each by name."""

    format: str = "DataFrame"  # or text, workbook, Parquet, image
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # 0 if there is none
    header_height: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    date_order: str | None = None
    skipped: tuple[Skipped, ...] = ()
    empty_rows: int = 0
    reading_rules: int = 2
    unread: dict[str, Unread] = field(default_factory=dict)
    units: dict[str, tuple[str, ...]] = field(default_factory=dict)  # every unit that a column's numbers carried


@dataclass(frozen=True, eq=False)
class Picture:
    colours: np.ndarray  # height x width x 3 bytes
    opacity: np.ndarray | None  # height x width; None if nothing shows through
    profile: bytes | None  # ICC: what the colours mean


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique text headers and a RangeIndex. Its columns are int64, float64, bool, datetime64 or str."""

    name: str
    frame: pd.DataFrame
    digest: str  # of the whole content, and of how it was read
    index: pd.Index | None = None  # the index of a DataFrame that came in, to hand back with the labels
    units: dict[str, str] = field(default_factory=dict)  # the currency sign or "%" that a column's numbers carried
    notices: tuple[Notice, ...] = ()
    decisions: Decisions = field(default_factory=Decisions)
    typed: dict[str, pd.Series] = field(default_factory=dict)  # by row position: cells that exports give back as typed
    picture: Picture | None = None  # the whole image, where the rows are its pixels
    shaping: Shaping = field(default_factory=Shaping)  # what kind of data it was opened as
    origin: "Table | None" = None  # the table as it was read, where that was another kind than the default

    def as_typed(self) -> pd.DataFrame:
        """The frame with every cell that parsing blanked or tidied back in its place."""
        frame = self.frame.copy(deep=False)
        for name, cells in self.typed.items():
            if len(cells) == len(frame):
                frame[name] = cells
            else:
                column = frame[name].astype(frame[name].dtype if frame[name].dtype == cells.dtype else object)
                column.iloc[cells.index.to_numpy()] = cells.to_numpy()
                frame[name] = column
        return frame


def require_columns(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame.columns:
            known = {str(column).casefold(): column for column in frame.columns}
            close = get_close_matches(name.casefold(), known, n=1, cutoff=0.5)
            remedy = f"Did you mean '{known[close[0]]}'?" if close else f"The columns are {listed(frame, most=12)}."
            raise InputError(f"The table has no column called '{name}'. {remedy}", code="missing-column", column=name)
