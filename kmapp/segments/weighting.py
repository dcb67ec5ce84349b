"""Statistics under row weights. A row of weight 3 counts as three rows, and only the weights' ratios matter.

Wherever weights are None, every row counts once.
"""

from collections.abc import Sequence

import numpy as np

from kmapp.prepare import Features

_ROUNDING = 1e-10  # in a running total of weights, relative to the whole


def weights_of(features: Features, rows: np.ndarray) -> np.ndarray | None:
    """For positions in the table of rows that were fitted."""
    return None if features.weights is None else features.weights[features.rows.searchsorted(rows)]


def table_weights(features: Features) -> np.ndarray | None:
    """A weight for every row of the table; 0 for one that was not fitted."""
    if features.weights is None:
        return None
    weights = np.zeros(len(features.values))
    weights[features.rows] = features.weights
    return weights


def effective_rows(total: np.ndarray, total_of_squares: np.ndarray) -> np.ndarray:
    """Kish's effective sample size: how many equally weighted rows would give a mean that is as precise."""
    return np.square(total) / np.where(total_of_squares > 0, total_of_squares, np.inf)


def mean(values: np.ndarray, weights: np.ndarray | None) -> float:
    return float(np.average(values, weights=weights)) if len(values) else np.nan


def in_order(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    """Ascending, without the missing ones."""
    if weights is None:
        ordered = np.sort(values)
        return ordered[: np.searchsorted(ordered, np.nan)], None  # NaN sorts last
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    return values[order], weights[order]


def quantiles_in_order(ordered: np.ndarray, weights: np.ndarray | None, shares: Sequence[float]) -> np.ndarray:
    """The value at which each share of the weight is reached; halfway to the next, if it is reached exactly.

    This is Hyndman and Fan's definition 2, whose median is the usual one.
    """
    if not len(ordered):
        return np.full(len(shares), np.nan)
    reached = np.arange(1.0, len(ordered) + 1) if weights is None else np.cumsum(weights)
    wanted, slack = np.array(shares) * reached[-1], _ROUNDING * reached[-1]
    below = ordered[np.searchsorted(reached, wanted - slack)]
    above = ordered[np.minimum(np.searchsorted(reached, wanted + slack), len(ordered) - 1)]
    return below + (above - below) / 2


def quantiles(values: np.ndarray, weights: np.ndarray | None, shares: Sequence[float]) -> np.ndarray:
    """
    >>> quantiles(np.array([30.0, 10.0, 20.0]), np.array([2, 1, 1]), [0.25, 0.5, 0.9]).tolist()
    [15.0, 25.0, 30.0]
    """
    return quantiles_in_order(*in_order(values, weights), shares)
