"""Rows that are the sum of the rows next to them, found by arithmetic alone.

Evidence is counted in bits: a match that chance gives once in 1,024 tries is worth 10.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import binom

LIKELY = 11  # bits, for sums that between them cover the table
CERTAIN = 25  # bits, for one sum among other rows
MOST_ROWS = 0.6  # the share of rows that covers a table

_MOST_LEVELS = 6
_NEARLY = 0.05  # a total may include a few rows that are not listed
_SAMPLE = 2000  # rows
_LEAST_STEPS = 8  # a smaller sum is too common to follow up
_MOST_ROUNDING = 0.01  # of the sum
_MOST_CONCENTRATION = 0.9999  # the Herfindahl index of the parts; at 1, a single part is the whole sum


class Amounts(NamedTuple):
    values: np.ndarray  # rows x columns; NaN where there is no number
    sample: np.ndarray  # of the table's rows, with each column sorted
    steps: np.ndarray  # what each column is rounded to

    def take(self, rows: np.ndarray) -> "Amounts":
        return self._replace(values=self.values[rows])

    @property
    def recurrence(self) -> np.ndarray:
        """For each cell, the share of other rows that hold the same value."""
        columns = zip(self.sample.T, self.values.T, strict=True)
        counts = [np.searchsorted(known, own, "right") - np.searchsorted(known, own) for known, own in columns]
        return (np.column_stack(counts) - 1) / len(self.sample)


def amounts_of(values: np.ndarray) -> Amounts:
    sample = np.sort(values[:: len(values) // _SAMPLE + 1], axis=0)
    steps = np.nanmedian(np.where(sample != 0, last_digit(sample), np.nan), axis=0)
    return Amounts(values, sample, np.where(steps > 0, steps, 1))


def last_digit(values: np.ndarray) -> np.ndarray:
    """0.01 for 2.25, and 100 for 300."""
    digit = 1e-7 * np.abs(values)
    for power in 10.0 ** np.arange(-6, 4):
        whole = np.rint(values / power)
        digit = np.where((np.abs(values / power - whole) < 1e-4) & (whole != 0), power, digit)
    return digit


def nonzero(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """How many values are neither zero nor missing."""
    return (np.abs(values) > 0).sum(axis=axis)


def running(values: np.ndarray) -> np.ndarray:
    """Row i is the sum of the first i rows."""
    return np.vstack([np.zeros(values.shape[1]), np.nancumsum(values, axis=0)])


def nearly(totals: np.ndarray, sums: np.ndarray) -> np.ndarray:
    return np.abs(totals / sums - 1) < _NEARLY


def sum_bits(totals: Amounts, sums: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Cell by cell, the evidence that `totals` are these sums of so many rounded parts; 0 where they are not."""
    miss, size = np.abs(totals.values - sums), np.abs(sums)
    rounding = np.maximum(totals.steps * (0.5 + 0.6 * np.sqrt(parts)), 0.51)
    agrees = (miss <= np.minimum(rounding, _MOST_ROUNDING * size)) & (size > 0)
    return bits(agrees, (2 * miss + totals.steps) / size, totals.recurrence)


def bits(agrees: np.ndarray, chance: np.ndarray, recurrence: np.ndarray) -> np.ndarray:
    """A value that is common in its column is no surprise, however many digits it has."""
    return np.where(agrees, -np.log2(np.clip(np.maximum(chance, recurrence), 1e-9, 0.9)), 0)


def row_bits(cell_bits: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of a row's evidence, less the freedom to choose which of its columns agree."""
    agreeing, given = np.count_nonzero(cell_bits, axis=1), nonzero(values, axis=1)
    return cell_bits.sum(axis=1) - np.log2(binom(np.maximum(given, agreeing), agreeing))


def find_sums(amounts: Amounts, suspects: np.ndarray) -> np.ndarray:
    """Which of the suspect rows are totals. Once a level is taken out, the next one adds up."""
    found = np.zeros(len(suspects), bool)
    for _ in range(_MOST_LEVELS):
        rows = np.flatnonzero(~found)
        if not suspects[rows].any():
            break
        levels = [(order, *_level(amounts.take(order), suspects[order])) for order in (rows, rows[::-1])]
        order, totals, _ = max(levels, key=lambda level: level[2])
        if not totals:
            break
        found[order[totals]] = True
    return found


def _level(amounts: Amounts, suspects: np.ndarray) -> tuple[list[int], float]:
    """The totals that stand right below their parts, and the evidence for them all."""
    starts, totals, evidence = _candidates(amounts, suspects)
    rows, parts = len(suspects), totals - starts
    # Choosing where a run starts and ends costs evidence, unless the table or another total sets the place.
    placed = (starts == 0) | np.isin(starts - 1, totals)
    evidence = evidence - np.log2(parts) * ~placed - np.log2(parts) * (totals < rows - 1) - 2
    covered, chosen = np.zeros(rows + 1, bool), []
    for i in np.argsort(-evidence)[: np.count_nonzero(evidence > 0)]:
        if not covered[starts[i] : totals[i] + 1].any():
            covered[starts[i] : totals[i] + 1] = True
            chosen.append(i)
    if covered.sum() < MOST_ROWS * rows or evidence[chosen].sum() < LIKELY:
        chosen = [i for i in chosen if evidence[i] >= CERTAIN + np.log2(rows)]
        return totals[chosen].tolist(), evidence[chosen].sum()
    # The total of a group of one repeats that row.
    same = amounts.values[1:] == amounts.values[:-1]
    given = ~np.isnan(amounts.values[1:])
    repeats = (same.sum(axis=1) > given.sum(axis=1) / 2) & ~covered[1:-1] & ~covered[:-2] & (len(chosen) > 1)
    return [*totals[chosen], *(np.flatnonzero(repeats) + 1)], evidence[chosen].sum()


def _candidates(amounts: Amounts, suspects: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where a run of rows starts, the row after it that is its sum in some column, and the evidence of all columns."""
    sums, found = running(amounts.values), [np.empty((2, 0), int)]
    for column, before, step in zip(amounts.values.T, sums.T, amounts.steps, strict=True):
        totals = np.flatnonzero(suspects & (column >= _LEAST_STEPS * step))
        slack = np.minimum(_MOST_ROUNDING * column[totals], max(2 * step, 0.51))
        nearest = np.searchsorted(np.maximum.accumulate(before), before[totals] - column[totals] - slack)
        for starts in (nearest, np.zeros_like(nearest)):
            miss = np.abs(before[totals] - before[starts] - column[totals])
            found.append(np.array([starts, totals])[:, (miss <= 5 * slack) & (totals - starts > 1)])
    starts, totals = np.divmod(np.unique(np.array([len(sums), 1]) @ np.hstack(found)), len(sums))
    claimed, added = amounts.take(totals), sums[totals] - sums[starts]
    cells = sum_bits(claimed, added, (totals - starts)[:, None])
    squares = running(amounts.values**2)
    concentration = (squares[totals] - squares[starts]) / added**2
    cells[~(concentration < _MOST_CONCENTRATION)] = 0
    return starts, totals, row_bits(_once_if_proportional(cells, concentration), claimed.values)


def _once_if_proportional(cells: np.ndarray, concentration: np.ndarray) -> np.ndarray:
    """Quantity, price and tax add up together or not at all, so they share the evidence of the weakest."""
    shared = np.zeros_like(cells)
    for j in range(cells.shape[1]):
        rows = np.flatnonzero(cells[:, j])
        alike = np.isclose(concentration[rows], concentration[rows, j, None], rtol=1e-3, atol=0) & (cells[rows] > 0)
        shared[rows, j] = np.where(alike, cells[rows], np.inf).min(axis=1) / alike.sum(axis=1)
    return shared
