"""A weighted sample that stands in for a large table, without losing its small distant groups."""

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.plus_plus import draw_rows, plus_plus
from kmapp.engine.rows import Rows

Weighted = tuple[np.ndarray, np.ndarray | None]

_BY_DISTANCE = 0.3  # the share of the draws that favours far rows


def coreset(X: np.ndarray, weights: np.ndarray | None, size: int, k: int, rng: np.random.Generator) -> Weighted:
    """About `size` rows, weighted so that any centres have about the inertia they have on all of X.

    A row's chance grows with its squared distance to k rough centres (sensitivity sampling, Bachem et al. 2017).
    X itself comes back if it is small, or if the sample could not hold k clusters.
    """
    if len(X) <= size:
        return X, weights
    glimpse = rng.choice(len(X), min(size, 500 + 10 * k), p=None if weights is None else weights / weights.sum())
    rows = Rows(X, weights)
    tally = rows.assign(plus_plus(X[glimpse], None, k, rng))
    chances, given = rows.squared_distances(), rows.weights
    del rows
    chances *= _BY_DISTANCE / (tally.inertia or 1.0)
    chances += (1 - _BY_DISTANCE) / tally.mass.sum()
    drawn, times = np.unique(draw_rows(given, chances, (np.arange(size) + rng.random(size)) / size), return_counts=True)
    stands_for = times / chances[drawn]
    sample = X[drawn], stands_for * (tally.mass.sum() / stands_for.sum())
    return sample if distinct_rows(*sample, k) == k else (X, weights)
