"""A parsed table: what every later stage starts from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io.schema.codebook import Entry
from kmapp.io.schema.fields import Schema
from kmapp.lexicon.cells import MISSING_WORDS
from kmapp.phrases import listed
from kmapp.settings.shaping import Rollup, Shaping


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
        return self.example.strip().lower() not in MISSING_WORDS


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
    unread: dict[str, Unread] = field(default_factory=dict)
    other_units: dict[str, tuple[int, ...]] = field(default_factory=dict)  # rows in another unit than a saved Schema's
    codebook: dict[str, Entry] = field(default_factory=dict, repr=False)  # what the file says its columns mean

    @property
    def code_page(self) -> str | None:
        return None if self.encoding is None or self.encoding.startswith("utf") else self.encoding


@dataclass(frozen=True, eq=False)
class Picture:
    colours: np.ndarray  # height x width x 3 bytes
    opacity: np.ndarray | None  # height x width; None if nothing shows through
    profile: bytes | None  # ICC: what the colours mean


class Part(NamedTuple):
    """Says of a table that it is one segment of a larger one."""

    segment: str  # its name
    rows: np.ndarray  # their positions in the whole table


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read, with every decision that was taken on the way.

    Attributes
    ----------
    frame : DataFrame
        With unique text headers and a RangeIndex. Its columns are int64, float64, bool, datetime64 or str.
    schema : Schema
        How each column's cells were read.
    notices : tuple of Notice
        What was decided, in sentences.
    decisions : Decisions
        The same as a record: the encoding, separator, header row, skipped rows and unreadable cells.
    units : dict
        The currency sign or "%" that a column's numbers carried.

    Examples
    --------
    >>> import kmapp
    >>> table = kmapp.read_table(b"name,spend\\nAnn,$12\\nBo,n/a\\nCy,$7")
    >>> table.frame["spend"].tolist(), table.decisions.unread["spend"].line
    ([12.0, nan, 7.0], 3)
    """

    name: str
    frame: pd.DataFrame
    digest: str = ""  # of the whole content, and of how it was read
    index: pd.Index | None = None  # the index of a DataFrame that came in, to hand back with the labels
    units: dict[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    decisions: Decisions = field(default_factory=Decisions)
    typed: dict[str, pd.Series] = field(default_factory=dict)  # by row position: cells that exports give back as typed
    totals: tuple[int, ...] = ()  # positions of the rows of a DataFrame that sum up others, and get no segment
    picture: Picture | None = None  # the whole image, where the rows are its pixels
    shaping: Shaping = field(default_factory=Shaping)  # what kind of data it was opened as
    schema: Schema = field(default_factory=Schema)
    rollup: Rollup | None = None  # how the lines of `origin` became these customers
    origin: "Table | None" = None  # the table as it was read, where that was another kind than the default
    part: Part | None = None

    def as_typed(self) -> pd.DataFrame:
        """The frame with every cell that parsing blanked or tidied back in its place.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.read_table(b"name,spend\\nAnn,12\\nBo,n/a\\nCy,7").as_typed()["spend"].tolist()
        [12.0, 'n/a', 7.0]
        """
        frame = self.frame.copy(deep=False)
        for name, cells in self.typed.items():
            column = cells
            if len(cells) < len(frame):
                column = frame[name].astype(cells.dtype if frame[name].dtype == cells.dtype else object).copy()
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
