"""A weighted sample that stands in for a large table, without losing its small distant groups."""

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.rows import assigned, own_squares, read_only
from kmapp.engine.seeding.plus_plus import draw_rows, plus_plus

Weighted = tuple[np.ndarray, np.ndarray | None]

_BY_DISTANCE = 0.3  # the share of the draws that favours far rows


def some_rows(X: np.ndarray, weights: np.ndarray | None, most: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in random order, each at most once, the heavier ones first on the whole."""
    available, chances = (len(X), None) if weights is None else (np.count_nonzero(weights), weights / weights.sum())
    return X[rng.choice(len(X), min(most, available), replace=False, p=chances)].astype(float)


def coreset(X: np.ndarray, weights: np.ndarray | None, size: int, k: int, rng: np.random.Generator) -> Weighted:
    """About `size` rows, weighted so that any centres have about the inertia they have on all of X.

    A row's chance grows with its squared distance to k rough centres (sensitivity sampling, Bachem et al. 2017).
    X itself comes back if it is small, or if the sample could not hold k clusters.
    """
    if len(X) <= size:
        return X, weights
    labels, tally = assigned(X, plus_plus(some_rows(X, weights, min(size, 500 + 10 * k), rng), None, k, rng), weights)
    chances = own_squares(X, labels, tally.centers)
    del labels
    chances *= _BY_DISTANCE / (tally.inertia or 1.0)
    chances += (1 - _BY_DISTANCE) / tally.mass.sum()
    drawn, times = np.unique(
        draw_rows(read_only(weights), chances, (np.arange(size) + rng.random(size)) / size), return_counts=True
    )
    stands_for = times / chances[drawn]
    sample = X[drawn], stands_for * (tally.mass.sum() / stands_for.sum())
    return sample if distinct_rows(*sample, k) == k else (X, weights)
