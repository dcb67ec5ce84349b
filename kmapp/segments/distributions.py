"""How one column's original values are spread within each segment."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kmapp.engine.contingency import cross_counts
from kmapp.prepare import Features
from kmapp.segments import weighting
from kmapp.segments.measures import Measure, as_numbers, level_codes, polarity
from kmapp.segments.profiles import Profiles

_MOST_UNBINNED = 20  # distinct values
_BINS = 24  # at most, between the tails
_TAIL = 0.01
_SKEWED = 8  # the upper tail starts at over this many times the median
_MOST_DECADES = 5
_FAR_YEARS = 200  # from the median date


@dataclass(frozen=True, eq=False)
class Distribution:
    """The share of each segment in each bin or level; the last line of `shares` is the overall."""

    heading: str
    labels: list[str]
    shares: np.ndarray
    ordered: bool  # bins of a number, rather than levels


def distribution(features: Features, profiles: Profiles, segments: np.ndarray, column: str) -> Distribution:
    measures, heading = profiles.by_column[column], profiles.names[column].headed
    if measures[0].is_term:
        shares = np.stack([term.mean for term in measures], axis=1)
        return Distribution(heading, [str(term.level) for term in measures], shares, ordered=False)
    weights, ordered = weighting.table_weights(features), measures[0].level is None
    if ordered:
        numbers = as_numbers(features.values[column], features.plan[column].scores)
        known = (segments >= 0) & np.isfinite(numbers)
        edges, labels = _bins(numbers[known], None if weights is None else weights[known], measures[0])
        codes = np.where(known, np.searchsorted(edges, numbers, side="right"), -1)
    else:
        codes, labels = level_codes(features.values[column], weights, features.plan[column].value_labels)
    table = np.zeros((len(profiles.sizes), len(labels)))
    found = cross_counts(segments, codes, len(table), weights)[1:, 1:]
    table[:, : found.shape[1]] = found
    table = np.vstack([table, table.sum(axis=0)])
    totals = table.sum(axis=1, keepdims=True)
    way = polarity(measures[0].steps)
    return Distribution(heading, labels[::way], table[:, ::way] / np.where(totals > 0, totals, 1), ordered)


def _bins(known: np.ndarray, weights: np.ndarray | None, measure: Measure) -> tuple[np.ndarray, list[str]]:
    """Round inner edges, with open ends for the tails."""
    distinct = np.unique(known)
    if len(distinct) <= _MOST_UNBINNED:
        return distinct[1:], [measure.text(value) for value in distinct]
    low, middle, high = weighting.quantiles(known, weights, [_TAIL, 0.5, 1 - _TAIL])
    if low == high:
        low, high = distinct[0], distinct[-1]
    if measure.is_date:
        edges = _date_edges(known, weights, low, high)
    elif distinct[0] >= 0 and high > _SKEWED * middle:
        (smallest,) = weighting.quantiles(np.where(known > 0, known, np.nan), weights, [2 * _TAIL])
        edges = _widening_edges(max(smallest, high / 10**_MOST_DECADES), high)
    else:
        edges = _even_edges(low, high)
    edges = edges if len(edges) else np.array([high])
    texts = [measure.text(edge) for edge in edges]
    if len(set(texts)) < len(texts) and not measure.is_date:
        texts = [f"{edge:.12g}" for edge in edges]
    first, last = ("before {}", "{} or later") if measure.is_date else ("under {}", "{} or more")
    return edges, [first.format(texts[0]), *(f"{a} to {b}" for a, b in pairwise(texts)), last.format(texts[-1])]


def _even_edges(low: float, high: float) -> np.ndarray:
    least = (high - low) / _BINS
    widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    width = widths[np.searchsorted(widths, least)]
    return np.arange(np.floor(low / width) + 1, np.floor(high / width) + 1) * width


def _widening_edges(low: float, high: float) -> np.ndarray:
    """1, 2, 5, 10, 20 and so on."""
    steps = np.outer(10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1), [1, 2, 5]).ravel()
    return steps[(steps >= low) & (steps <= high)]


def _date_edges(known: np.ndarray, weights: np.ndarray | None, low: float, high: float) -> np.ndarray:
    """At midnights. A far date that stands for "never", such as 9999-12-31, is left to the open end."""
    day = 86_400
    (middle,) = weighting.quantiles(known, weights, [0.5])
    near = known[np.abs(known - middle) <= _FAR_YEARS * 365 * day]
    if len(near):
        low, high = max(low, near.min()), min(high, near.max())
    return np.unique(np.ceil(_even_edges(low / day, max(high, low + day) / day))) * day
