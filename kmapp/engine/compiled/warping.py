"""Dynamic time warping (Sakoe and Chiba 1978), compiled, for curves of one length.

A path pairs each point of one curve with one or more of the other, in order, from both starts to both ends.
The distance is the root of the least sum of squared differences along any path.
"""

import numpy as np

from kmapp.engine.compiled.threads import inlined, kernel

CURVES = 32  # measured side by side, so that each step of the recurrence is a few vector instructions


@inlined
def _least(a: float, b: float, c: float) -> float:
    smaller = a if a < b else b
    return smaller if smaller < c else c


@kernel
def warped_distances(A: np.ndarray, B: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the distance from each of A, at most `CURVES` of them, to each of B."""
    length = A.shape[1]
    tile = np.zeros((length, CURVES))
    for curve in range(len(A)):
        for j in range(length):
            tile[j, curve] = A[curve, j]
    above, costs = np.empty((length + 1, CURVES)), np.empty((length + 1, CURVES))
    for other in range(len(B)):
        above[:] = np.inf
        above[0] = 0
        for i in range(length):
            costs[0] = np.inf
            point = B[other, i]
            for j in range(length):
                for curve in range(CURVES):
                    best = _least(above[j, curve], above[j + 1, curve], costs[j, curve])
                    costs[j + 1, curve] = best + (tile[j, curve] - point) ** 2
            above, costs = costs, above
        for curve in range(len(A)):
            out[curve, other] = np.sqrt(above[length, curve])


@kernel
def aligned_mean(curves: np.ndarray, weights: np.ndarray, center: np.ndarray) -> np.ndarray:
    """Each point of `center` moved to the mean of the points that the curves' best paths pair it with."""
    length = len(center)
    costs = np.full((length + 1, length + 1), np.inf)
    costs[0, 0] = 0
    totals, masses = np.zeros(length), np.zeros(length)
    for curve in range(len(curves)):
        for i in range(length):
            for j in range(length):
                best = _least(costs[i, j], costs[i, j + 1], costs[i + 1, j])
                costs[i + 1, j + 1] = best + (center[i] - curves[curve, j]) ** 2
        i = j = length
        while i > 0 and j > 0:
            totals[i - 1] += weights[curve] * curves[curve, j - 1]
            masses[i - 1] += weights[curve]
            both, earlier_center, earlier_curve = costs[i - 1, j - 1], costs[i - 1, j], costs[i, j - 1]
            if both <= earlier_center and both <= earlier_curve:
                i, j = i - 1, j - 1
            elif earlier_center <= earlier_curve:
                i -= 1
            else:
                j -= 1
    for i in range(length):
        totals[i] /= masses[i]
    return totals
