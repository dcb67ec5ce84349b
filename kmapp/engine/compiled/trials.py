"""Refinement's inner loops, compiled: settling after a swap, Hartigan's moves, and how each cluster would split.

A search tries thousands of swaps that nobody watches, so these run the assignment kernel without recording steps.
"""

import numpy as np

from kmapp.engine.compiled.kernels import (
    ARRIVED,
    COUNT,
    INERTIA,
    MASS,
    State,
    assign_blocks,
    enter,
    place_centers,
    weight_of,
)
from kmapp.engine.compiled.threads import kernel
from kmapp.engine.compiled.tiles import squared_distance

NEGLIGIBLE = 1e-6  # a share of the inertia
_HOPE = 12  # a trial is given up once this many more iterations like its last could not catch up
_CLOSE = 1.01  # a trial this near the best gets Hartigan's moves too
_LEAST_GAIN = 1e-9  # a share of a row's cost; below it, rounding could send the row to and fro
_MOST_ITERATIONS = 300


@kernel
def _total(state: State, column: int) -> float:
    total = 0.0
    for cluster in range(len(state.tally)):
        total += state.tally[cluster, column]
    return total


@kernel
def _means(state: State) -> np.ndarray:
    means = state.centers.copy()
    for cluster in range(len(means)):
        for column in range(means.shape[1]):
            means[cluster, column] += state.tally[cluster, column] / state.tally[cluster, MASS]
    return means


@kernel
def settle(state: State, centers: np.ndarray, to_beat: float) -> float:
    """The inertia once assigning and moving from `centers` gains no more; infinite if a cluster empties."""
    inertia, tallies = np.inf, state.tally.reshape((1, len(centers), -1))
    for iteration in range(_MOST_ITERATIONS):
        place_centers(state, centers)
        assign_blocks(state, len(state.X), tallies, np.int64(0), np.int64(1))
        for cluster in range(len(centers)):
            if state.tally[cluster, COUNT] == 0:
                return np.inf
        gained, inertia = inertia - _total(state, INERTIA), _total(state, INERTIA)
        stable = iteration > 0 and _total(state, ARRIVED) == 0
        if stable or gained < NEGLIGIBLE * inertia or inertia - _HOPE * gained > to_beat:
            break
        centers = _means(state)
    return inertia


@kernel
def _transfer_rows(state: State, means: np.ndarray) -> int:
    """One pass of Hartigan's rule: move a row if that lowers the inertia once both means have followed."""
    X, weights, labels, safe_until, centers, travel, tally, _, scale = state
    lightest, moves = np.inf, 0
    for cluster in range(len(means)):
        lightest = min(lightest, tally[cluster, MASS])
    for row in range(len(X)):
        home, weight = labels[row], weight_of(weights, row)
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
                target, cost = other, joining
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
def hartigan(state: State, passes: int, to_beat: float) -> float:
    """Move single rows until none gains (Hartigan 1975). This escapes optima that Lloyd's loop cannot."""
    inertia = _total(state, INERTIA)
    for _ in range(passes):
        means, before = _means(state), inertia
        moves = _transfer_rows(state, means)
        inertia = settle(state, means, np.inf)
        if not moves or inertia == np.inf or inertia - _HOPE * (before - inertia) > to_beat:
            break
    return inertia


@kernel
def _copy(state: State) -> State:
    X, weights, labels, bounds, centers, travel, tally, origin, scale = state
    return State(X, weights, labels.copy(), bounds.copy(), centers.copy(), travel.copy(), tally.copy(), origin, scale)


@kernel
def first_gain(state: State, leaving: np.ndarray, places: np.ndarray, passes: int) -> tuple[int, float, np.ndarray]:
    """Try each swap on a copy. Returns the first that lowers the inertia (or -1), that inertia, and its centres."""
    to_beat = _total(state, INERTIA)
    for swap in range(len(leaving)):
        trial, centers = _copy(state), state.centers.copy()
        for column in range(centers.shape[1]):
            centers[leaving[swap], column] = places[swap, column]
        inertia = settle(trial, centers, to_beat * (_CLOSE if passes else 1))
        if passes and inertia < to_beat * _CLOSE and abs(inertia - to_beat) > 1e-12 * to_beat:
            inertia = hartigan(trial, passes, to_beat)
        if inertia < to_beat * (1 - 10 * NEGLIGIBLE):
            return leaving[swap], inertia, trial.centers
    return -1, np.inf, state.centers


@kernel
def tally_beyond(state: State, normals: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The tally of the rows that lie beyond a plane through each cluster: (x - centre) . normal > offset."""
    X, weights, labels, centers = state.X, state.weights, state.labels, state.centers
    beyond = np.zeros_like(state.tally)
    for row in range(len(X)):
        cluster, along = labels[row], 0.0
        for column in range(X.shape[1]):
            along += (X[row, column] - centers[cluster, column]) * normals[cluster, column]
        enter(beyond, X, row, centers, cluster, weight_of(weights, row) if along > offsets[cluster] else 0.0)
    return beyond
