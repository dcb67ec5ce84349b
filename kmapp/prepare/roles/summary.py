"""The facts about one column that its role is judged by."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.lexicon.answers import YES_NO
from kmapp.prepare.cells import as_days, as_numbers, is_numeric, level_text
from kmapp.prepare.roles import answers
from kmapp.prepare.roles.headers import Header
from kmapp.prepare.roles.missing_codes import find_codes, find_date_codes, zero_stands_apart
from kmapp.prepare.roles.plan import Doubt, Kind
from kmapp.prepare.roles.tally import Tally

Purpose = Literal["declared weight", "weight", "likely weight", "bookkeeping", "background"]

FEW_ROWS = 20  # on fewer, patterns in the values are as likely to be chance
FEW_LEVELS = 30
DOMINANT_SHARE = 0.8  # of the rows, holding one value
# Distinct values over filled cells:
MOSTLY_UNIQUE, SOMETIMES_REPEATING, REPEATING, WELL_FILLED = 0.8, 0.7, 0.5, 0.2
MOSTLY_CODES = 0.8  # of a text column's levels
TAIL_SHARE = 0.05
UNINFORMATIVE = ("identifier", "name", "text", "constant", "empty", "result")

MOST_LEVELS, MOST_WELL_FILLED_LEVELS = 50, 1000  # of a category
LONGEST_NAME = 40  # bytes: a character of Chinese or Japanese takes three, and says about as much as three letters
_CODE_LIKE = r"^[^ ]*[@\d][^ ]*$"


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    header: Header
    kind: Kind = "number"
    missing: float = 0.0  # share of rows
    distinct: int = 0
    unique: float = 0.0  # distinct values over filled cells
    commonest: float = 0.0  # share of filled cells that hold the most frequent value
    codes: tuple[float, ...] = ()  # that stand for a missing value
    # Of numbers:
    numeric: bool = False
    low: float = np.nan
    high: float = np.nan
    mean: float = np.nan
    median: float = np.nan
    bulk: tuple[float, float] = (np.nan, np.nan)  # the range without the outer 5%, or one value, at either end
    whole: Tally | None = None  # if all are whole
    # Of text:
    answers: frozenset[str] = frozenset()  # the levels, if there are few
    scores: dict[str, float] = field(default_factory=dict)  # the number for each worded answer
    # From the file's codebook:
    label: str = ""
    value_labels: dict[float, str] = field(default_factory=dict)
    declares_codes: bool = False
    yes: float | None = None  # the code that is labelled yes, where the only other is no
    steps: tuple[tuple[float, str], ...] = ()  # of a scale: each value and its answer, from low to high in meaning
    # Found in the company of the other columns:
    order_found: bool = False
    purpose: Purpose | None = None
    blank_is_zero: bool = False
    is_share: bool = False
    doubt: Doubt | None = None

    @property
    def yes_no(self) -> bool:
        return self.kind == "flag" and (bool(self.scores) or self.yes is not None or (self.low, self.high) == (0, 1))


def summarise(name: str, cells: pd.Series, codes: tuple[float, ...] | None) -> ColumnSummary:
    """`codes` are the column's missing-value codes, or None to look for them. Numbers have yet to get their kind."""
    column = ColumnSummary(name, Header(name))
    if is_numeric(cells):
        return _of_numbers(column, as_numbers(cells), codes)
    return _of_dates(column, as_days(cells), codes) if cells.dtype.kind == "M" else _of_text(column, cells)


def _of_numbers(column: ColumnSummary, numbers: np.ndarray, codes: tuple[float, ...] | None) -> ColumnSummary:
    tally, searched = Tally.of(numbers), codes is None
    if codes is None:
        codes = () if column.header.identifies else find_codes(tally.values, tally.counts)
    tally = tally.without(codes)
    if not len(tally):
        return replace(column, kind="empty", numeric=True, missing=1.0, codes=codes)
    filled = tally.total
    tail = min(max(1, int(TAIL_SHARE * filled)), (filled - 1) // 2)
    low, lower, median, upper, high = tally.at_ranks([0, tail, filled // 2, filled - 1 - tail, filled - 1])
    return replace(
        column,
        missing=1 - filled / len(numbers),
        distinct=len(tally),
        unique=len(tally) / filled,
        commonest=int(tally.counts.max()) / filled,
        codes=codes,
        numeric=True,
        low=low,
        high=high,
        mean=tally.mean,
        median=median,
        bulk=(lower, upper),
        whole=tally if tally.is_whole else None,
        doubt="zero" if searched and zero_stands_apart(tally) else None,
    )


def _of_dates(column: ColumnSummary, days: np.ndarray, codes: tuple[float, ...] | None) -> ColumnSummary:
    whole_days = np.floor(days)
    if codes is None:
        codes = find_date_codes(Tally.of(whole_days).values)
    real = days[np.isfinite(days) & ~np.isin(whole_days, codes)]
    kind: Kind = "empty" if not len(real) else "constant" if real.min() == real.max() else "date"
    return replace(column, kind=kind, missing=1 - len(real) / len(days), codes=codes)


def _of_text(column: ColumnSummary, cells: pd.Series) -> ColumnSummary:
    counts = cells.value_counts(sort=False)
    if not len(counts):
        return replace(column, kind="empty", missing=1.0)
    filled = int(counts.sum())
    column = replace(
        column,
        missing=1 - filled / len(cells),
        distinct=len(counts),
        unique=len(counts) / filled,
        commonest=int(counts.max()) / filled,
        answers=answers.given(map(level_text, counts.index)) if len(counts) <= FEW_LEVELS else frozenset(),
    )
    if answers.is_yes_no(column.answers):
        return replace(column, kind="flag", scores=YES_NO)
    if column.unique < 1 and (scores := answers.numbered_scores(column.answers)):
        return replace(column, kind="rating", scores=scores)
    return replace(column, kind=_kind_of_text(column, counts.index))


def _kind_of_text(column: ColumnSummary, levels: pd.Index) -> Kind:
    if column.distinct == 1:
        return "constant"
    if answers.scale_of(column.answers) is not None:
        return "rating"
    if column.distinct == 2 and column.unique < 1:
        return "flag"
    if column.distinct <= MOST_LEVELS and column.unique <= SOMETIMES_REPEATING:
        return "category"
    texts = pa.array(levels.astype("str"))
    hardly_repeats = column.unique > REPEATING or column.distinct > MOST_WELL_FILLED_LEVELS
    if column.header.identifies or (
        hardly_repeats and _mean(pc.match_substring_regex(texts, _CODE_LIKE)) > MOSTLY_CODES
    ):
        return "identifier"
    if _mean(pc.binary_length(texts)) > LONGEST_NAME:
        return "name" if column.header.names_rows and column.unique > MOSTLY_UNIQUE else "text"
    if column.unique > MOSTLY_UNIQUE:
        return "name"
    return "category" if column.unique <= WELL_FILLED and column.distinct <= MOST_WELL_FILLED_LEVELS else "text"


def _mean(values: pa.Array) -> float:
    return float(pc.mean(values).as_py())
