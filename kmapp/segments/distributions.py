"""How one column's original values are spread within each segment."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kmapp.engine.contingency import cross_counts
from kmapp.prepare import Features
from kmapp.segments.profiles import Measure, Profiles, as_numbers, level_codes


@dataclass(frozen=True, eq=False)
class Distribution:
    """The share of each segment's rows in each bin or level; the last line of `shares` is the overall."""

    column: str
    labels: list[str]
    shares: np.ndarray
    ordered: bool  # bins of a number, rather than levels


def distribution(features: Features, profiles: Profiles, segments: np.ndarray, column: str) -> Distribution:
    values, measure = features.values[column], profiles.by_column[column][0]
    if measure.is_term:
        terms = profiles.by_column[column]
        return Distribution(
            column, [str(term.level) for term in terms], np.stack([term.mean for term in terms], 1), False
        )
    if measure.quantiles is None:
        codes, labels = level_codes(values)
    else:
        numbers = as_numbers(values)
        known = numbers[(segments >= 0) & np.isfinite(numbers)]
        edges, labels = _bins(known, measure)
        codes = np.where(np.isfinite(numbers) & (segments >= 0), np.searchsorted(edges, numbers, side="right"), -1)
    table = np.zeros((len(profiles.sizes), len(labels)))
    found = cross_counts(segments, codes, len(table))[1:, 1:]
    table[:, : found.shape[1]] = found
    table = np.vstack([table, table.sum(axis=0)])
    return Distribution(column, labels, table / np.maximum(table.sum(axis=1, keepdims=True), 1), measure.level is None)


def _bins(known: np.ndarray, measure: Measure) -> tuple[np.ndarray, list[str]]:
    """Round inner edges, with open ends for the tails; they widen 1-2-5 where a column is very skewed."""
    distinct = np.unique(known)
    if len(distinct) <= 20:
        return distinct[1:], [measure.text(value) for value in distinct]
    low, middle, high = np.quantile(known, [0.01, 0.5, 0.99])
    low, high = (low, high) if low < high else (distinct[0], distinct[-1])
    if distinct[0] >= 0 and high > 8 * middle:
        smallest = max(np.quantile(known[known > 0], 0.02), high / 1e5)
        steps = np.outer(10.0 ** np.arange(np.floor(np.log10(smallest)), np.log10(high) + 1), [1, 2, 5]).ravel()
        edges = steps[(steps >= smallest) & (steps <= high)]
    else:
        widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((high - low) / 24))
        width = widths[np.searchsorted(widths, (high - low) / 24)]
        edges = np.arange(np.floor(low / width) + 1, np.floor(high / width) + 1) * width
    edges = edges if len(edges) else np.array([high])
    texts = [measure.text(edge) for edge in edges]
    texts = texts if len(set(texts)) == len(texts) else [f"{edge:.12g}" for edge in edges]
    return edges, [f"under {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"{texts[-1]} or more"]
