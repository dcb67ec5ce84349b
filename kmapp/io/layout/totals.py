"""Rows that sum up other rows. The values decide; a word such as Total only lowers the evidence that they need."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import Cells, distinct, matches
from kmapp.io.layout import sums
from kmapp.io.layout.overlaps import has_world, outside_the_total, world_regions
from kmapp.io.layout.sums import Amounts
from kmapp.io.schema.numbers import read_numbers
from kmapp.lexicon import rows as words

_MOST_AMOUNTS, _MOST_LABELS = 12, 4  # columns
_PROBED = 500  # rows at each end of a long table
_OUTSIZED = 30  # times the mean of its column
_NAMED = 8  # bits, for a row that a word or a missing label nominates
_UNNAMED_LEVEL = 18  # bits, for a level that only its size nominates
_MOST_GROUPS = 30  # under one nominated total
_TRIED = 100  # of many nominated rows
_NEARLY_ALL = 0.8  # of the columns
_SHORT = r"(?s)^.{0,60}$"  # a label, as opposed to a sentence that has the word in it
_MANY = 10  # rows


class Totals(NamedTuple):
    rows: tuple[int, ...] = ()
    doubtful: int | None = None  # a row on which the evidence is thin, whether or not it is among `rows`
    outside: tuple[int, ...] = ()  # large rows that the grand total leaves out, and that may be data all the same


def find_totals(amounts: Sequence[Cells], labels: Sequence[Cells]) -> Totals:
    """Among columns of numbers, stored or written, and columns of text."""
    rows = len(amounts[0]) if amounts else 0
    if rows < 3:
        return Totals()
    spread = np.unique(np.linspace(0, len(amounts) - 1, _MOST_AMOUNTS).round().astype(int))
    amounts, labels = [amounts[j] for j in spread], labels[:_MOST_LABELS]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if rows <= 2 * _PROBED:
            return _search(_matrix(amounts), labels)
        # Wherever a table has totals, one stands at an end. So a long table is first judged by its ends.
        ends, named = _matrix([_ends(cells) for cells in amounts]), [_ends(cells) for cells in labels]
        if _search(ends, named).rows:
            return _search(_matrix(amounts), labels)
        limit = _OUTSIZED * np.nanmean(np.abs(ends[1:-1]), axis=0)
        if _outsized(ends[[0, -1]], limit).any() or _is_named(named, len(ends)) or any(map(has_world, named, labels)):
            values = _matrix(amounts)
            return _search(values, labels, _outsized(values, limit))
    return Totals()


def _is_named(labels: Sequence[Cells], rows: int) -> bool:
    return any(_matching(labels, words.SUMMARY, rows)[[0, -1]]) or int(_matching(labels, words.TOTAL, rows).sum()) > 1


def _ends(cells: Cells) -> Cells:
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    return pa.concat_arrays(cells[:_PROBED].chunks + cells[-_PROBED:].chunks)


def _outsized(values: np.ndarray, limit: np.ndarray) -> np.ndarray:
    return 4 * (values > np.maximum(limit, _OUTSIZED)).sum(axis=1) >= np.maximum((~np.isnan(values)).sum(axis=1), 1)


def _matrix(columns: Sequence[Cells]) -> np.ndarray:
    values = np.column_stack([_numbers(cells) for cells in columns])
    return np.where(np.isfinite(values), values, np.nan)


def _numbers(cells: Cells) -> np.ndarray:
    """Arrow's cast is quick, but takes every point for a decimal one."""
    first = cells[:_PROBED].cast(pa.string())
    points = matches(first, r"\.")
    if not points.any() or not matches(first, r"^-?[1-9]\d?\d?\.\d{3}$")[points].all():
        with suppress(pa.ArrowInvalid):
            return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    numbers = read_numbers(pc.utf8_trim_whitespace(cells.cast(pa.string())))
    return numbers.resolved((numbers.marks or ["," if points.any() else "."])[0])


def _matching(labels: Sequence[Cells], pattern: str, rows: int) -> np.ndarray:
    found = (matches(cells, pattern) & matches(cells, _SHORT) for cells in labels)
    return np.any([np.zeros(rows, bool), *found], axis=0)


def _search(values: np.ndarray, labels: Sequence[Cells], suspects: np.ndarray | None = None) -> Totals:
    amounts, rows = sums.amounts_of(values), len(values)
    given = ~np.isnan(values).all(axis=1)
    named = _matching(labels, words.SUMMARY, rows) & given
    blanks = [blank for blank in (~matches(cells, r"\S") for cells in labels) if blank.mean() < 1 - sums.MOST_ROWS]
    unnamed = (2 * sum(blanks) >= max(len(blanks), 1)) & given
    found = world_regions(values, labels)
    for level in (matches(cells, words.TOTAL) for cells in labels):  # as where Sex is Male, Female or Total
        if level.sum() > 1 and _sum_the_rest(amounts, level, np.zeros(rows, bool)):
            found |= level
    found[~found] = sums.find_sums(amounts.take(~found), (given if suspects is None else suspects)[~found])
    abbreviated = _matching([cells[-_MANY:] for cells in labels], words.ABBREVIATED_STATISTIC, min(rows, _MANY))
    alone = _matching(labels, words.SUMMARY_ALONE, rows) & given
    closing = alone.copy()
    closing[-_MANY:] |= abbreviated
    found |= _statistics(amounts, closing & ~found, found)
    found |= _of_their_groups(amounts, named & ~found, found, least=1.5)
    found |= _of_their_groups(amounts, unnamed & ~found, found, least=_NAMED)
    peaks = np.where(found[:, None], 0, np.fmax(values, 0)).argmax(axis=0)  # each column's largest row
    largest = int(np.bincount(peaks).argmax())
    found[largest] |= _sum_the_rest(amounts, np.arange(rows) == largest, found)
    found |= _largest_level(amounts, labels, peaks, found)
    grand = int(np.bincount(np.fmax(values, 0).argmax(axis=0)).argmax())
    outside = outside_the_total(amounts, grand, named, found) if (~found).sum() > _MANY else np.empty(0, int)
    found[grand] |= len(outside) > 0
    found[outside] = named[outside]
    doubtful = None
    for row in dict.fromkeys([0, largest, rows - 1]):
        if not found[row] and found.sum() < rows - 2:
            parts = np.delete(values, [row, *np.flatnonzero(found)], axis=0)
            found[row] = _roughly(values[row], parts, bool(named[row]) and not _is_level(labels, row, found))
            doubtful = row if found[row] or (alone[row] and alone.sum() == 1) else doubtful
    return Totals(tuple(np.flatnonzero(found).tolist()), doubtful, tuple(sorted(outside[~found[outside]].tolist())))


def _sum_the_rest(amounts: Amounts, rows: np.ndarray, found: np.ndarray, least: float = sums.LIKELY + 2) -> bool:
    """Whether some rows, wherever they stand, add up to the same as all the others."""
    parts = amounts.values[~rows & ~found]
    counts = sums.nonzero(parts, axis=0)
    claimed = amounts._replace(values=np.nansum(amounts.values[rows], axis=0, keepdims=True))
    cells = sums.sum_bits(claimed, np.nansum(parts, axis=0), counts) * (counts >= _MANY)
    return sums.row_bits(cells, claimed.values)[0] >= least


def _largest_level(amounts: Amounts, labels: Sequence[Cells], peaks: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A country among its regions, each with a row for each year. Two levels alone may be equal by design."""
    for _, codes in map(distinct, labels):
        for level in ((codes == code) & ~found for code in np.unique(codes[peaks])):
            if 1 < level.sum() <= (~found).sum() / 3 and _sum_the_rest(amounts, level, found, _UNNAMED_LEVEL):
                return level
    return found


def _statistic_bits(claimed: Amounts, statistic: np.ndarray, spread: np.ndarray) -> np.ndarray:
    miss, digit = np.abs(claimed.values - statistic), np.minimum(sums.last_digit(claimed.values), 1)
    agrees = (miss <= 0.51 * digit) & (claimed.values != 0) & (spread > np.fmin.reduce(np.where(digit > 0, digit, 1)))
    return sums.bits(agrees, (2 * miss + digit) / (2.5 * spread), claimed.recurrence)


def _in_most_columns(cell_bits: np.ndarray, claimed: Amounts) -> np.ndarray:
    """A mean in one column alone may have been filled in for a missing value."""
    return 2 * np.count_nonzero(cell_bits, axis=1) > sums.nonzero(claimed.values, axis=1)


def _statistics(amounts: Amounts, named: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A block such as Mean, SD and n at the end, from the first row that is right. Any last row may be the mean."""
    block = np.logical_and.accumulate((named | found)[::-1])[::-1]
    block[-1] = True
    parts, rows = amounts.values[~block & ~found], np.flatnonzero(block & ~found)
    result = np.zeros(len(named), bool)
    if len(parts) < 2 or not 0 < len(rows) <= _MANY:
        return result
    spread, claimed = np.nanstd(parts, axis=0), amounts.take(rows)
    options = [np.nanmean(parts, axis=0)]
    if named[rows].all():
        options += [*np.nanquantile(parts, [0, 0.5, 1], axis=0), spread, np.nanstd(parts, axis=0, ddof=1)]
    elif sums.nonzero(claimed.values) < 2:
        return result
    tried = [_statistic_bits(claimed, statistic, spread) for statistic in options]
    evidence = np.max([sums.row_bits(one, claimed.values) * _in_most_columns(one, claimed) for one in tried], axis=0)
    right = evidence >= _NAMED / 2
    if evidence[right].sum() >= (_NAMED + 2 if named[rows].all() else sums.CERTAIN):
        result[rows] = np.logical_or.accumulate(right)
    return result


def _of_their_groups(amounts: Amounts, nominated: np.ndarray, found: np.ndarray, least: float) -> np.ndarray:
    """Nominated rows that are sums or means of the rows above or below them, provided that most of them are."""
    result = np.zeros(len(found), bool)
    if not 0 < nominated.sum() <= len(found) / 2:
        return result
    rows = np.arange(len(found))
    if nominated.sum() > 2 * _TRIED:  # such as a rating of Average, which a few rows show to be no total
        first = rows[: np.flatnonzero(nominated)[_TRIED]]
        if not _of_their_groups(amounts.take(first), nominated[first], found[first], least).any():
            return result
    above = _group_evidence(amounts, nominated, found, least)
    below = _group_evidence(amounts.take(rows[::-1]), nominated[::-1], found[::-1], least)[::-1]
    evidence = np.maximum(above, below)
    regular = np.count_nonzero(evidence) >= sums.MOST_ROWS * len(evidence) and evidence.sum() >= _NAMED
    result[nominated] = evidence > (0 if regular else sums.CERTAIN)
    return result


def _group_evidence(amounts: Amounts, nominated: np.ndarray, found: np.ndarray, least: float) -> np.ndarray:
    """For each nominated row, against the group above it, several groups, or all. A sum of `least` bits will do."""
    data = ~nominated & ~found
    values, claimed = amounts.values[data], amounts.take(np.flatnonzero(nominated))
    totals, counts, squares = sums.running(values), sums.running(~np.isnan(values)), sums.running(values**2)
    stops = np.cumsum(data)[nominated]
    bounds = np.union1d([0], np.cumsum(data)[~data])
    evidence = np.zeros(len(stops))
    for groups in (*range(1, min(len(bounds), _MOST_GROUPS)), len(bounds)):
        starts = bounds[np.maximum(np.searchsorted(bounds, stops) - groups, 0)]
        added, parts = totals[stops] - totals[starts], counts[stops] - counts[starts]
        spread = np.sqrt((squares[stops] - squares[starts]) / parts - (added / parts) ** 2)
        as_sum = sums.sum_bits(claimed, added, parts)
        cells = np.maximum(as_sum, _statistic_bits(claimed, added / parts, spread))
        own, agrees = sums.row_bits(cells, claimed.values), _in_most_columns(cells, claimed)
        if groups in (1, len(bounds)):
            own = np.where(_in_most_columns(as_sum, claimed) & (own >= least), np.maximum(own, _NAMED), own)
            agrees |= as_sum.any(axis=1) & (own >= _NAMED)
        else:
            agrees &= own >= _NAMED
        own = np.where(stops - starts > 1, own, np.minimum(own, 1))  # a copy of one row proves little
        evidence = np.maximum(evidence, np.where(agrees, own, 0))
    return evidence


def _is_level(labels: Sequence[Cells], row: int, found: np.ndarray) -> bool:
    """Whether rows of data have the word that names this one too, as the players of the team MIN do."""
    named = (distinct(cells)[1] for cells in labels if matches(cells[row : row + 1], words.SUMMARY)[0])
    return all(np.count_nonzero(codes[~found] == codes[row]) > 1 for codes in named)


def _roughly(row: np.ndarray, parts: np.ndarray, named: bool) -> bool:
    """Whether a row is the total of a little more than is listed or, if named, of much more, or a weighted mean."""
    given = np.abs(row) > 0
    row, parts = row[given], parts[:, given]
    total = np.nansum(parts, axis=0)
    near = sums.nearly(row, total) & (sums.nonzero(parts, axis=0) >= _MANY)
    if len(row) >= 3 and near.mean() >= _NEARLY_ALL:
        return True
    if not named:
        return False
    dwarfs = (total > 0) & (row >= np.minimum(total, 3 * np.nanmax(parts, axis=0)))
    distances = np.nanmean(((np.vstack([row, parts]) - np.nanmean(parts, axis=0)) / np.nanstd(parts, axis=0)) ** 2, 1)
    central = len(parts) >= 2 * _MANY and len(row) >= 3 and distances[0] < np.nanmin(distances[1:])
    return bool(dwarfs.mean() >= (1 / 3 if len(parts) >= _MANY else 1) or central)
