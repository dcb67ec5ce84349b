"""A column's cells as plain arrays, read the same way when fitting and when scoring."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from kmapp.engine.compiled import threads

T = TypeVar("T")
R = TypeVar("R")

SECONDS_A_DAY = 86_400
ROUNDING = 1e-14  # values closer than this, relative to their size, are one value
THREADED_FROM = 50_000  # rows; on fewer, threads mostly wait for each other


def is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf"


def as_numbers(cells: pd.Series) -> np.ndarray:
    """float64, NaN where a cell is no number. It may be a read-only view of the table."""
    if cells.dtype.kind not in "iufb":
        cells = pd.to_numeric(cells.astype("str"), errors="coerce")
    if isinstance(cells.dtype, np.dtype):
        return np.asarray(cells.to_numpy(), dtype=np.float64)
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def without_codes(cells: pd.Series, codes: tuple[float, ...]) -> np.ndarray:
    """As numbers, with NaN for each value that stands for a missing one."""
    numbers = as_numbers(cells)
    return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers


def sorted_finite(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]


def is_flat(low: float, high: float) -> bool:
    return high - low <= ROUNDING * max(abs(low), abs(high))


def as_days(cells: pd.Series) -> np.ndarray:
    """Days since 1970-01-01, with the time of day as a fraction."""
    if cells.dtype.kind != "M":
        cells = pd.to_datetime(cells.astype("str"), errors="coerce", format="ISO8601", utc=True)
    moments = cells.dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return (moments - np.datetime64(0, "us")) / np.timedelta64(SECONDS_A_DAY, "s")


def as_levels(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct values (-1 if missing), and those values as text."""
    positions, distinct = pd.factorize(cells)
    return positions, [level_text(value) for value in distinct.tolist()]


def level_text(value: object) -> str:
    """3 and 3.0 are one level: a single blank is enough to turn a column of whole numbers into floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def code_text(code: float, is_date: bool) -> str:
    """A missing-value code as people would write it. A date's is a number of days since 1970."""
    return str(np.datetime64(int(code), "D")) if is_date else level_text(code)


def as_scores(cells: pd.Series, scores: Mapping[str, float]) -> np.ndarray:
    """The number that each worded answer stands for, or else the cell's own. A missing cell is the answer ""."""
    positions, levels = as_levels(cells)
    own = as_numbers(pd.Series(levels, dtype="str"))
    numbers = [scores.get(level.strip().lower(), number) for level, number in zip(levels, own, strict=True)]
    return np.array([*numbers, scores.get("", np.nan)])[positions]


def as_ticked(cells: pd.Series) -> pd.Series:
    """A tick box, whose blanks mean no."""
    return pd.Series(np.where(cells.isna(), "no", "yes"), cells.index, "str", cells.name)


def sample_of(rows: int, most: int) -> np.ndarray:
    """Ascending positions of every row, or of `most` of them, the same ones each time."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def each(work: Callable[[T], R], items: Sequence[T], rows: int) -> list[R]:
    """`work` on every item, on threads where the table is long enough to gain by it."""
    return threads.each(work, items) if rows >= THREADED_FROM else [work(item) for item in items]
