"""What one column holds, judged from its name and its values."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_levels, as_numbers, is_numeric, sample_of
from kmapp.prepare.roles import answers, headers
from kmapp.prepare.roles.codes import find_codes
from kmapp.prepare.roles.headers import Header

Kind = Literal[
    "number", "rating", "flag", "category", "date", "calendar", "coordinate",
    "identifier", "name", "text", "constant", "empty", "result",
]  # fmt: skip

ROUNDING = 1e-14  # values closer than this, relative to their size, are one value
TEXT_SAMPLE = 20_000
FEW_ROWS = 20  # on fewer, patterns in the values are as likely to be chance


@dataclass(frozen=True)
class Column:
    name: str
    header: Header
    kind: Kind = "number"
    numeric: bool = False
    gaps: float = 0.0  # share of rows
    distinct: int = 0
    unique: float = 0.0  # distinct values over filled cells
    commonest: float = 0.0  # share of filled cells that hold the most frequent value
    low: float = np.nan
    high: float = np.nan
    whole: bool = False
    codes: tuple[float, ...] = ()  # that stand for a missing value
    answers: set[str] = field(default_factory=set)  # the levels of a text column that has few
    scores: dict[str, float] = field(default_factory=dict)  # the number for each worded answer

    @property
    def yes_no(self) -> bool:
        return self.kind == "flag" and (bool(self.scores) or (self.low, self.high) == (0, 1))


def is_flat(low: float, high: float) -> bool:
    return high - low <= ROUNDING * max(abs(low), abs(high))


def examine(name: str, cells: pd.Series, codes: tuple[float, ...] | None, first: bool) -> Column:
    """`codes` are the column's missing-value codes, or None to look for them. `first` is where an ID would be."""
    if is_numeric(cells):
        return _examine_numbers(name, as_numbers(cells), codes, first)
    if cells.dtype.kind == "M":
        kind: Kind = "empty" if not cells.count() else "constant" if cells.min() == cells.max() else "date"
        return Column(name, Header(name), kind, gaps=1 - cells.count() / len(cells))
    return _examine_text(name, cells)


def sorted_finite(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]


def _tally(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ordered = sorted_finite(values)
    starts = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:-1])
    if starts.all():
        return ordered, np.broadcast_to(1, len(ordered))
    edges = np.flatnonzero(starts)
    return ordered[edges[:-1]], edges[1:] - edges[:-1]


def _examine_numbers(name: str, values: np.ndarray, codes: tuple[float, ...] | None, first: bool) -> Column:
    header = Header(name)
    distinct, counts = _tally(values)
    if codes is None:
        codes = () if header.identifies else find_codes(distinct, counts)
    if codes:
        real = ~np.isin(distinct, codes)
        distinct, counts = distinct[real], counts[real]
    if not len(distinct):
        return Column(name, header, "empty", numeric=True, gaps=1.0, codes=codes)
    filled = int(counts.sum())
    column = Column(
        name,
        header,
        numeric=True,
        gaps=1 - filled / len(values),
        distinct=len(distinct),
        unique=len(distinct) / filled,
        commonest=int(counts.max()) / filled,
        low=float(distinct[0]),
        high=float(distinct[-1]),
        whole=all((part == np.rint(part)).all() for part in (distinct[:64], distinct)),
        codes=codes,
    )
    kind = _kind_of_numbers(column, values, first)
    return column if kind == "number" else replace(column, kind=kind)


def _kind_of_numbers(column: Column, values: np.ndarray, first: bool) -> Kind:
    header = column.header
    if is_flat(column.low, column.high):
        return "identifier" if column.low >= 1e14 and column.unique > 0.5 and column.distinct > 1 else "constant"
    if _is_calendar(column, values):
        return "calendar"
    if not column.whole:
        if header.last == "code" and header.identifies:  # 250.01, a diagnosis
            return "identifier"
        return "flag" if column.distinct == 2 and header.groups else "number"
    if column.distinct == 2 and ((column.low, column.high) == (0, 1) or len(values) >= FEW_ROWS):
        return "flag"
    repeats = column.distinct <= 30 and column.unique <= 0.5
    if header.identifies:
        return "category" if repeats else "identifier"
    if header.groups and repeats:
        return "category"
    return "identifier" if _numbers_rows(column, values, first) else "number"


def _is_calendar(column: Column, values: np.ndarray) -> bool:
    header = column.header
    if column.whole and header.has(headers.YEAR) and 1000 <= column.low <= column.high <= 2200:
        return not header.measures or 1900 <= column.low <= column.high <= 2100
    if header.measures:
        return False
    if column.whole and header.has(headers.EVENT) and 10_000 <= column.low <= column.high <= 60_000:
        return True  # a spreadsheet's count of days
    if header.last in headers.MOMENT:  # 20240131, a Unix time, or a clock that runs down the table
        stamp = column.low > 1e7 or (header.last == "date" and column.low > 1e4)
        return stamp or (len(values) >= FEW_ROWS and len(header.words) == 1 and bool((np.diff(values) > 0).all()))
    part = header.words[0] if header.words[1:2] == ["of"] else header.last
    counted = any(word.endswith("s") for word in header.words[:-1])  # "visits last month"
    return column.whole and not counted and 0 <= column.low <= column.high <= headers.CALENDAR_TOPS.get(part, -1)


def _numbers_rows(column: Column, values: np.ndarray, first: bool) -> bool:
    """Whether whole numbers under a name that settles nothing were handed out, rather than measured."""
    header, count, span = column.header, column.distinct, column.high - column.low + 1
    if column.low < 0:
        return False
    if header.last in headers.CONTACT and column.low >= 1e6:
        return True
    if header.may_identify and column.unique > 0.8 and (first or span <= 2 * count):
        return True
    if header.measures:
        return False
    if count < FEW_ROWS:
        return first and count >= 4 and (column.low <= 1 or column.low > 100) and bool((np.diff(values) == 1).all())
    expected_repeats = count**2 / (2 * span)  # had the values been measured: the birthday problem
    if column.unique == 1 and expected_repeats > 8 and (first or span <= 2 * count):
        return True
    if column.unique > 0.95 and span <= 1.05 * count:  # a numbering in which a few rows were entered twice
        return True
    same_length = len(f"{column.low:.0f}") == len(f"{column.high:.0f}")
    return column.low >= 1e8 and same_length and column.unique > 0.9 and np.mean(values[:1000] % 10 == 0) < 0.5


def _examine_text(name: str, cells: pd.Series) -> Column:
    header, filled = Header(name), cells.dropna()
    positions, levels = as_levels(
        filled if len(filled) <= TEXT_SAMPLE else filled.iloc[sample_of(len(filled), TEXT_SAMPLE)]
    )
    if len(levels) <= 30 and len(filled) > TEXT_SAMPLE:  # the sample may have missed a rare level
        positions, levels = as_levels(filled)
    if not levels:
        return Column(name, header, "empty", gaps=1.0)
    column = Column(
        name,
        header,
        gaps=1 - len(filled) / len(cells),
        distinct=len(levels),
        unique=len(levels) / len(positions),
        commonest=int(np.bincount(positions).max()) / len(positions),
        answers=answers.given(levels) if len(levels) <= 30 else set(),
    )
    if answers.is_yes_no(column.answers):
        return replace(column, kind="flag", scores=answers.YES_NO)
    if scores := answers.numbered_scores(column.answers) if column.unique < 0.9 else {}:
        return replace(column, kind="rating", scores=scores)
    return replace(column, kind=_kind_of_text(column, levels[:500]))


def _kind_of_text(column: Column, levels: list[str]) -> Kind:
    if column.distinct == 1:
        return "constant"
    if answers.scale_of(column.answers) is not None:
        return "rating"
    if column.distinct == 2 and column.unique < 1:
        return "flag"
    if column.distinct <= 50 and column.unique <= 0.7:
        return "category"
    coded = np.mean([" " not in level and ("@" in level or any(map(str.isdigit, level))) for level in levels]) > 0.8
    if column.header.identifies or (coded and column.unique > 0.5):
        return "identifier"
    # A character of Chinese or Japanese says about as much as three letters, and takes three bytes.
    if np.mean([len(level.encode(errors="replace")) for level in levels]) > 40:
        return "name" if column.header.has(headers.NAME, headers.NAME_PARTS) and column.unique > 0.8 else "text"
    if column.unique > 0.8:
        return "name"
    return "category" if column.unique <= 0.2 and column.distinct <= 1000 else "text"
