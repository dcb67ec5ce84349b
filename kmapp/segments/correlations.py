"""Which columns move together, whatever they are called."""

from collections.abc import Sequence

import numpy as np

from kmapp.prepare import Features
from kmapp.segments import weighting
from kmapp.segments.measures import Measure, mid_ranks, row_values

_TOGETHER = 0.75  # the least rank correlation, in either direction
MOST_ROWS, MOST_COLUMNS = 5000, 80


def rank_correlations(features: Features, measures: Sequence[Measure]) -> np.ndarray:
    """Spearman's, weighted, on a sample of the fitted rows. A missing cell counts as the middle rank."""
    sample = features.order[:MOST_ROWS]
    weights = np.ones(len(sample)) if features.weights is None else features.weights[sample]
    ranks = np.zeros((len(measures), len(sample)))
    for line, measure in zip(ranks, measures, strict=True):
        values = row_values(features, measure)[features.rows[sample]]
        distinct, ranked, variation = mid_ranks(*weighting.in_order(values, weights))
        if len(distinct) > 1:
            known = ~np.isnan(values)
            line[known] = ranked[distinct.searchsorted(values[known])] / np.sqrt(variation)
    return (ranks * weights) @ ranks.T


def companions(features: Features, numbers: Sequence[Measure]) -> dict[str, frozenset[str]]:
    """For each of the first columns, the others that rise or fall with it."""
    numbers = numbers[:MOST_COLUMNS]
    together = np.abs(rank_correlations(features, numbers)).round(9) >= _TOGETHER
    np.fill_diagonal(together, False)
    return {
        measure.column: frozenset(numbers[other].column for other in np.flatnonzero(line).tolist())
        for measure, line in zip(numbers, together, strict=True)
    }
