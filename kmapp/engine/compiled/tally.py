"""A tally has a row per cluster: the weighted sum of (row - centre) per column, called the pull, then four totals."""

import numpy as np

from kmapp.engine.compiled.threads import inlined, kernel

MASS, COUNT, INERTIA, ARRIVED = -4, -3, -2, -1
EXTRAS = 4


@inlined
def enter(tally: np.ndarray, X: np.ndarray, row: int, centers: np.ndarray, cluster: int, weight: float) -> None:
    """Add a row to a cluster's tally or, with a negative weight, take it out."""
    squares = 0.0
    for column in range(X.shape[1]):
        offset = X[row, column] - centers[cluster, column]
        tally[cluster, column] += weight * offset
        squares += offset * offset
    tally[cluster, MASS] += weight
    tally[cluster, COUNT] += (weight > 0) - (weight < 0)
    tally[cluster, INERTIA] += weight * squares


@kernel
def totals(tally: np.ndarray) -> tuple[float, int, int]:
    """The inertia, how many rows have just arrived in a cluster, and how many clusters are empty."""
    inertia, arrived, empty = 0.0, 0.0, 0
    for cluster in range(len(tally)):
        inertia += tally[cluster, INERTIA]
        arrived += tally[cluster, ARRIVED]
        empty += tally[cluster, COUNT] == 0
    return inertia, int(arrived), empty


@kernel
def move_to_means(tally: np.ndarray, centers: np.ndarray, means: np.ndarray) -> tuple[float, float]:
    """Fill `means`; an empty cluster's stays where it is. Returns the summed squared shift, and the inertia saved."""
    shift = saved = 0.0
    for cluster in range(len(centers)):
        mass = tally[cluster, MASS] if tally[cluster, COUNT] > 0 else np.inf
        for column in range(centers.shape[1]):
            means[cluster, column] = centers[cluster, column] + tally[cluster, column] / mass
            step = means[cluster, column] - centers[cluster, column]
            shift += step * step
            saved += step * (2 * tally[cluster, column] - tally[cluster, MASS] * step)
    return shift, saved
