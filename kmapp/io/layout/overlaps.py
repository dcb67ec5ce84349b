"""Totals that overlap, as continents and income groups do. What gives them away is that a grand total omits them."""

from collections.abc import Sequence

import numpy as np

from kmapp.io.cells import Cells, distinct, matches
from kmapp.io.layout import sums
from kmapp.io.layout.sums import Amounts
from kmapp.lexicon import rows as words

_LEAST_COUNTRIES = 20
_LEAST_PARTS = 10  # rows for each row of the world
_MOST_OUTSIDE = 30  # rows that only their size nominates


def has_world(ends: Cells, cells: Cells) -> bool:
    """Whether a long column may hold the world and its regions. Its ends spare most columns the whole search."""
    return bool(matches(ends, words.WORLD_REGION).any() and matches(distinct(cells)[0], words.WORLD).any())


def world_regions(values: np.ndarray, labels: Sequence[Cells]) -> np.ndarray:
    """The world, if it is nearly the sum of the countries, and the regions, if they spoil that sum."""
    for names, codes in map(distinct, labels):
        if not (world := matches(names, words.WORLD)[codes]).any():
            continue
        is_region = matches(names, words.WORLD_REGION)
        regions = is_region[codes]
        if (~is_region).sum() < _LEAST_COUNTRIES or (~regions).sum() < _LEAST_PARTS * world.sum():
            continue
        # By size, so that gains and losses cannot cancel into a chance match.
        whole, countries, others = (np.nansum(np.abs(values[rows]), axis=0) for rows in (world, ~regions, ~world))
        if (adds_up := sums.nearly(whole, countries)).any():
            return world if sums.nearly(whole, others)[adds_up].all() else regions
    return np.zeros(len(values), bool)


def outside_the_total(amounts: Amounts, grand: int, named: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The rows without which all others add up to row `grand`: the named ones, or the largest."""
    rows = np.setdiff1d(np.flatnonzero(~found), [grand])
    ratios = np.abs(amounts.values[rows] / amounts.values[grand])
    shares = np.nan_to_num(np.fmin.reduce(np.where(ratios > 0, ratios, np.nan), axis=1))  # rates would be near 1
    large_and_named = rows[named[rows] & (shares > np.median(shares))]
    largest = rows[np.argsort(-shares)][: min(len(rows) // 3, _MOST_OUTSIDE)]
    tried = [rows[:0], large_and_named, *(largest[: count + 1] for count in range(len(largest)))]
    everything, claimed = np.nansum(amounts.values[rows], axis=0), amounts.take(np.full(len(tried), grand))
    added = np.array([everything - np.nansum(amounts.values[outside], axis=0) for outside in tried])
    cells = sums.sum_bits(claimed, added, sums.nonzero(amounts.values[rows], axis=0))
    evidence = sums.row_bits(cells, claimed.values)
    needed = [sums.LIKELY, sums.LIKELY, *[sums.CERTAIN] * len(largest)]
    best = int(np.argmax(evidence))
    return tried[best] if evidence[best] >= needed[best] else rows[:0]
