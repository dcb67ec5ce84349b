"""Greedy k-means++ (Arthur and Vassilvitskii 2007), which most other initializers end in."""

import math

import numpy as np

from kmapp.engine.compiled.kernels import weight_of
from kmapp.engine.compiled.threads import kernel
from kmapp.engine.compiled.tiles import squared_distance
from kmapp.engine.rows import nearest, read_only


def plus_plus(
    X: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    rng: np.random.Generator,
    chosen: np.ndarray | None = None,
    appeal: np.ndarray | None = None,
) -> np.ndarray:
    """Add rows to the centres already `chosen` until there are k, or no distinct row is left.

    A row's chance is its weight (or `appeal`) times its squared distance to the nearest centre so far.
    Of a few candidates each round, the one that lowers the inertia most is kept.
    """
    appeal = weights if appeal is None else appeal
    if chosen is None or not len(chosen):
        chosen = X[[rng.choice(len(X), p=None if appeal is None else appeal / appeal.sum())]].astype(float)
    if len(chosen) >= k:
        return chosen
    draws = np.sort(rng.random((k - len(chosen), 2 + int(math.log(k)))))
    picks = pick_rows(read_only(X), read_only(weights), read_only(appeal), nearest(X, chosen)[1], draws)
    return np.vstack([chosen, X[picks]])


@kernel
def draw_rows(appeal: np.ndarray, squares: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The rows at which ascending `draws` in [0, 1) fall, each row as wide as appeal * squares. None if all are 0."""
    total = 0.0
    for row in range(len(squares)):
        total += weight_of(appeal, row) * squares[row]
    rows, found, reached = np.empty(len(draws) if total > 0 else 0, np.int64), 0, 0.0
    for row in range(len(squares)):
        width = weight_of(appeal, row) * squares[row]
        if width > 0 and found < len(rows):
            reached += width
            while found < len(rows) and draws[found] * total < reached:
                rows[found] = row
                found += 1
    return rows[:found]


@kernel
def pick_rows(
    X: np.ndarray, weights: np.ndarray, appeal: np.ndarray, squares: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    picks = np.empty(len(draws), np.int64)
    for turn in range(len(draws)):
        candidates = draw_rows(appeal, squares, draws[turn])
        if not len(candidates):
            return picks[:turn]
        gains = np.zeros(len(candidates))
        for row in range(len(X)):
            for at in range(len(candidates)):
                gain = squares[row] - squared_distance(X, row, X, candidates[at])
                gains[at] += weight_of(weights, row) * max(gain, 0.0)
        best = 0
        for at in range(len(candidates)):
            best = at if gains[at] > gains[best] else best
        picks[turn] = candidates[best]
        for row in range(len(X)):
            squares[row] = min(squares[row], squared_distance(X, row, X, picks[turn]))
    return picks
