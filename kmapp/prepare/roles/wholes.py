"""Columns that are the parts of a whole. A blank among them is a zero if the row adds up without it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kmapp.prepare.roles.relations import Relations, numbers_of
from kmapp.prepare.roles.summary import ColumnSummary

WHOLES = (100.0, 1.0)
SHARE_TOLERANCE = 0.05  # measured shares seldom make exactly 100%
TOTAL_TOLERANCE = 0.005  # a column of totals was calculated, and is off only by rounding
ADDING_UP = 0.8  # of the rows
DIVIDED = 0.3  # of the rows have two parts or more; else the columns are two sources for one figure
SDS_A_MEDIAN_DEVIATION = 1.4826
MOST_COLUMNS, MOST_TOTALS = 80, 4  # tried
FEWEST_ROWS_A_COLUMN = 2  # with fewer, some sum of the columns fits by chance


def blank_parts(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    amounts = [column for column in columns if column.kind in ("number", "constant", "flag") and column.low >= 0]
    amounts = [column for column in amounts if not column.yes_no]
    amounts = sorted((column for column in amounts if column.high > 0), key=lambda column: column.name)
    if not 2 <= len(amounts) <= MOST_COLUMNS or not any(column.missing and not column.codes for column in amounts):
        return
    X = np.column_stack([numbers_of(column, relations.sample) for column in amounts])
    X[np.isinf(X)] = np.nan
    for whole, candidates, tolerance in _wholes(amounts, X):
        parts, zero_if_blank = _blank_for_none(X[:, candidates], whole, tolerance)
        for at in parts if zero_if_blank else ():
            column = amounts[candidates[at]]
            # A column that has a code for "missing" tells it from zero already.
            blank_is_zero = at in zero_if_blank and not column.codes
            if blank_is_zero or tolerance == SHARE_TOLERANCE:
                yield replace(column, blank_is_zero=blank_is_zero, is_share=tolerance == SHARE_TOLERANCE)


def _wholes(amounts: list[ColumnSummary], X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """What each row might add up to, the columns that are small enough to be its parts, and how nearly it must."""
    highs = np.array([column.high for column in amounts])
    varies = np.array([column.kind != "constant" or column.missing > 0 for column in amounts])
    for whole in WHOLES:
        yield np.full(len(X), whole), np.flatnonzero(varies & (highs <= whole * (1 + SHARE_TOLERANCE))), SHARE_TOLERANCE
    below = [np.flatnonzero(~(X[:, [at]] * (1 + TOTAL_TOLERANCE) < X).any(axis=0) & varies) for at in range(len(highs))]
    totals = [at for at, column in enumerate(amounts) if column.kind == "number"]
    for at in sorted(totals, key=lambda at: -len(below[at]))[:MOST_TOTALS]:
        yield X[:, at], below[at][below[at] != at], TOTAL_TOLERANCE


def _blank_for_none(X: np.ndarray, whole: np.ndarray, tolerance: float) -> tuple[list[int], list[int]]:
    """The columns of X that are parts of the whole, and those of them whose blanks leave nothing unaccounted for."""
    rows = (whole > 0) & np.isfinite(X).any(axis=1)
    shares, blank = np.nan_to_num(X[rows]) / whole[rows, None], np.isnan(X[rows])
    if shares.shape[1] < 2 or len(shares) < FEWEST_ROWS_A_COLUMN * shares.shape[1] or not blank.any():
        return [], []
    parts = _best_sum(shares)
    shortfall = 1 - shares @ parts
    divided = np.count_nonzero(shares[:, parts], axis=1) > 1
    if divided.mean() < DIVIDED or np.mean(np.abs(shortfall) <= tolerance) < ADDING_UP:
        return [], []
    # Columns that each happen to lie near a constant add up too, but do not make up for each other.
    if tolerance == SHARE_TOLERANCE and _spread(shortfall) > 0.5 * np.sqrt(shares[:, parts].var(axis=0).sum()):
        return [], []
    found = []
    for at in np.flatnonzero(parts & blank.any(axis=0)):
        lacking = blank[:, at]
        unaccounted = np.median(shortfall[lacking]) - np.median(shortfall[~lacking])
        if unaccounted < max(0.5 * np.median(shares[~lacking, at]), _spread(shortfall)):
            found.append(int(at))
    return np.flatnonzero(parts).tolist(), found


def _spread(values: np.ndarray) -> float:
    """A standard deviation that a few faulty rows do not inflate."""
    return float(SDS_A_MEDIAN_DEVIATION * np.median(np.abs(values - np.median(values))))


def _best_sum(shares: np.ndarray) -> np.ndarray:
    """Which columns add up most nearly to 1: least squares, rounded, then mended a column at a time."""
    parts = np.linalg.lstsq(shares, np.ones(len(shares)), rcond=None)[0] > 0.5
    for _ in range(shares.shape[1]):
        shortfall = 1 - shares @ parts
        if_toggled = np.abs(shortfall[:, None] + shares * np.where(parts, 1, -1)).mean(axis=0)
        if if_toggled.min() >= np.abs(shortfall).mean():
            break
        parts[if_toggled.argmin()] ^= True
    return parts & shares.any(axis=0)
