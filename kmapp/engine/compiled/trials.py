"""Refinement's inner loops, compiled: settling after a swap, Hartigan's moves, and how each cluster would split.

A search tries thousands of swaps that nobody watches, so these run the assignment kernel without recording steps.
"""

import numpy as np

from kmapp.engine.compiled.kernels import State, assign_blocks, place_centers, weight_of
from kmapp.engine.compiled.tally import COUNT, MASS, enter, move_to_means, totals
from kmapp.engine.compiled.threads import inlined, kernel
from kmapp.engine.compiled.tiles import squared_distance

_HOPE = 12  # a trial is given up once this many more iterations like its last could not catch up
_CLOSE = 1.01  # a trial this near the best gets Hartigan's moves too
_LEAST_GAIN = 1e-9  # a share of a row's cost; below it, rounding could send the row to and fro
_MOST_ITERATIONS = 300


@inlined
def _transfer_rows(state: State, means: np.ndarray) -> int:
    """One pass of Hartigan's rule: move a row if that lowers the inertia once both means have followed."""
    X, weights, labels, safe_until, centers, travel, tally, _, scale = state
    lightest, moves = np.inf, 0
    for cluster in range(len(means)):
        lightest = min(lightest, tally[cluster, MASS])
    for row in range(len(X)):
        home, weight = np.int64(labels[row]), weight_of(weights, row)
        if tally[home, COUNT] < 2 or weight == 0 or tally[home, MASS] <= weight:
            continue
        squares = squared_distance(X, row, means, home)
        target, cost = home, squares * tally[home, MASS] / (tally[home, MASS] - weight) * (1 - _LEAST_GAIN)
        lead = max(safe_until[row] - travel[home], 0.0) / scale
        if (np.sqrt(squares) + lead) ** 2 * lightest / (lightest + weight) > cost:
            continue  # even the lightest cluster, as near as the row's lead allows, would cost more
        for other in range(len(means)):
            joining = squared_distance(X, row, means, other) * tally[other, MASS] / (tally[other, MASS] + weight)
            if other != home and joining < cost:
                target, cost = np.int64(other), joining
        if target != home:
            enter(tally, X, row, centers, home, -weight)
            enter(tally, X, row, centers, target, weight)
            for column in range(X.shape[1]):
                means[home, column] = centers[home, column] + tally[home, column] / tally[home, MASS]
                means[target, column] = centers[target, column] + tally[target, column] / tally[target, MASS]
            labels[row], safe_until[row] = target, -np.inf
            moves += 1
    return moves


@kernel
def descend(state: State, tallies: np.ndarray, centers: np.ndarray, passes: int, to_beat: float, least: float) -> float:
    """Lloyd's loop from `centers`, which are overwritten, until a step gains under the share `least` of the inertia.

    Up to `passes` of Hartigan's moves follow, each settled again, which escapes optima that the loop cannot.
    Returns the inertia, or infinity if a cluster empties. `tallies` is the state's own tally, as one block.
    """
    inertia = settled = np.inf
    for _ in range(_MOST_ITERATIONS * (passes + 1)):
        place_centers(state, centers)
        assign_blocks(state, len(state.X), tallies, np.int64(0), np.int64(1))
        reached, arrived, empty = totals(state.tally)
        if empty:
            return np.inf
        gained, inertia = inertia - reached, reached
        move_to_means(state.tally, state.centers, centers)
        hopeless = inertia - _HOPE * gained > to_beat * (_CLOSE if passes else 1)
        if gained < np.inf and (not arrived or gained < least * inertia or hopeless):
            known = abs(inertia - to_beat) < 1e-12 * inertia
            if hopeless or known or not passes or inertia - _HOPE * (settled - inertia) > to_beat:
                break
            if not _transfer_rows(state, centers):
                break
            passes, settled, inertia = passes - 1, inertia, np.inf
    return inertia


@kernel
def tally_beyond(state: State, normals: np.ndarray, offsets: np.ndarray, beyond: np.ndarray) -> None:
    """Enter the rows that lie beyond a plane through each cluster: (x - centre) . normal > offset."""
    X, weights, labels, centers = state.X, state.weights, state.labels, state.centers
    for row in range(len(X)):
        cluster, along = np.int64(labels[row]), 0.0
        for column in range(X.shape[1]):
            along += (X[row, column] - centers[cluster, column]) * normals[cluster, column]
        enter(beyond, X, row, centers, cluster, weight_of(weights, row) if along > offsets[cluster] else 0.0)
