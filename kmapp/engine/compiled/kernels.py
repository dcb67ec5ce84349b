"""The assignment step, compiled.

Three things make it fast. A row is skipped while the centres have travelled less than its lead over the runner-up
(Hamerly 2010, folded into one number per row). The rest are scored in float32 tiles, and again in float64 when the
lead is within rounding, so labels are exact. Only rows that change cluster touch the tally.
"""

from typing import Any, NamedTuple

import numpy as np

from kmapp.engine.compiled.lanes import WIDTH, if_less, multiply_add, prefetch, root, splat, store
from kmapp.engine.compiled.threads import inlined, kernel
from kmapp.engine.compiled.tiles import GROUP, TILE, fill_tile, new_tiles, squared_distance, tile_distances

# A tally has a row per cluster: the weighted sum of (row - centre) per column, called the pull, then these four.
MASS, COUNT, INERTIA, ARRIVED = -4, -3, -2, -1
EXTRAS = 4

ROUNDING = float(np.finfo(np.float32).eps)
_FAR = 1e36  # beyond any squared distance in a tile, and still a float32
_PREFETCHED, _PER_CACHE_LINE = 64, 8  # values of a row
TIE = 1e-13  # distances within this share of each other are equal, so that rounding never decides between them


class State(NamedTuple):
    X: np.ndarray
    weights: np.ndarray  # empty when all are 1
    labels: np.ndarray  # -1 before the first assignment
    safe_until: np.ndarray  # a row keeps its label while `travel[label]` is below this
    centers: np.ndarray
    travel: np.ndarray  # per cluster: its centre's path so far, plus the longest step of any other at each move
    tally: np.ndarray
    origin: np.ndarray  # tiles, `travel` and `safe_until` measure (x - origin) * scale
    scale: float


@inlined
def weight_of(weights: np.ndarray, row: int) -> float:
    return weights[row] if len(weights) else 1.0


@inlined
def enter(tally: np.ndarray, X: np.ndarray, row: int, centers: np.ndarray, cluster: int, weight: float) -> None:
    """Add a row to a cluster's tally or, with a negative weight, take it out."""
    squares = 0.0
    for column in range(X.shape[1]):
        offset = X[row, column] - centers[cluster, column]
        tally[cluster, column] += weight * offset
        squares += offset * offset
    tally[cluster, MASS] += weight
    tally[cluster, COUNT] += np.sign(weight)
    tally[cluster, INERTIA] += weight * squares


@kernel
def place_centers(state: State, centers: np.ndarray) -> None:
    """Put the centres somewhere new, keeping the tally and the bounds true without reading a row."""
    old, tally = state.centers, state.tally
    steps = np.empty(len(old))
    longest = second = 0.0
    for cluster in range(len(old)):
        squares = 0.0
        for column in range(old.shape[1]):
            step = centers[cluster, column] - old[cluster, column]
            tally[cluster, INERTIA] += step * (tally[cluster, MASS] * step - 2 * tally[cluster, column])
            tally[cluster, column] -= tally[cluster, MASS] * step
            old[cluster, column] = centers[cluster, column]
            squares += step * step
        tally[cluster, ARRIVED] = 0
        steps[cluster] = np.sqrt(squares) * state.scale
        longest, second = max(longest, steps[cluster]), max(second, min(longest, steps[cluster]))
    for cluster in range(len(old)):
        state.travel[cluster] += steps[cluster] + (second if steps[cluster] == longest else longest)


@kernel
def _exact_nearest(X: np.ndarray, row: int, centers: np.ndarray) -> tuple[int, float]:
    """The nearest centre (the first of equals), and its lead over the runner-up."""
    label, best, second = 0, np.inf, np.inf
    for cluster in range(len(centers)):
        distance = squared_distance(X, row, centers, cluster)
        second = min(second, max(best, distance))
        if distance < best:
            label, best = cluster, distance
    tied = best * (1 + TIE) ** 2
    if second <= tied:
        for cluster in range(label):
            if squared_distance(X, row, centers, cluster) <= tied:
                return cluster, 0.0
    return label, max(np.sqrt(second) - np.sqrt(tied), 0.0)


@inlined
def _ranked(distance: Any, cluster: int, so_far: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    """Each row's nearest point, its distance and the runner-up's, once one more point is counted."""
    label, best, second = so_far
    loser = if_less(distance, best, best, distance)
    label = if_less(distance, best, splat(cluster), label)
    return label, if_less(distance, best, distance, best), if_less(loser, second, loser, second)


@inlined
def _rank_tile(tile: np.ndarray, points: np.ndarray, found: np.ndarray) -> None:
    """Fill found[0] with each row's nearest point and found[1] with its lead, less what summing can have lost."""
    low = high = splat(0), splat(_FAR), splat(_FAR)
    for first in range(0, len(points), GROUP):
        a, b, c, d = tile_distances(tile, points, first)
        low, high = _ranked(a[0], first, low), _ranked(a[1], first, high)
        low, high = _ranked(b[0], first + 1, low), _ranked(b[1], first + 1, high)
        low, high = _ranked(c[0], first + 2, low), _ranked(c[1], first + 2, high)
        low, high = _ranked(d[0], first + 3, low), _ranked(d[1], first + 3, high)
    lost = splat(-ROUNDING * (points.shape[1] + 16))
    store(found, 0, low[0])
    store(found, WIDTH, high[0])
    store(found, TILE, multiply_add(root(low[2]), lost, root(low[2]) - root(low[1])))
    store(found, TILE + WIDTH, multiply_add(root(high[2]), lost, root(high[2]) - root(high[1])))


@kernel
def _as_float32(state: State) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centres as tiles see them, the lead that rounding them can fake, and their travel rounded up."""
    k, columns = state.centers.shape
    points = np.empty((-(-k // GROUP) * GROUP, columns), np.float32)
    doubt, travel = np.empty(k), np.empty(k, np.float32)
    for cluster in range(len(points)):
        squares = 0.0
        for column in range(columns):
            value = (state.centers[cluster, column] - state.origin[column]) * state.scale if cluster < k else np.inf
            points[cluster, column] = value
            squares += value * value
        if cluster < k:
            doubt[cluster] = 4 * ROUNDING * np.sqrt(squares) + 1e-17
            travel[cluster] = state.travel[cluster] * (1 + 4 * ROUNDING)
    return points, doubt, travel


@kernel
def assign_blocks(state: State, size: int, tallies: np.ndarray, first: int, last: int) -> int:
    """Give blocks `first` to `last`, of `size` rows each, their nearest centres. Returns how many rows were scored.

    What changes in a block is added to that block's tally.
    """
    X, weights, labels, safe_until, centers, travelled, _, origin, scale = state
    points, doubt, travel = _as_float32(state)
    tile, found = new_tiles(1, X.shape[1])[0], np.empty((2, TILE), np.float32)
    doubtful = np.empty(min(size, len(X)) + 2 * TILE, np.int64)
    scored = 0
    for block in range(first, last):
        tally, count = tallies[block], np.uint64(0)
        for row in range(np.uint64(block * size), np.uint64(min((block + 1) * size, len(X)))):
            doubtful[count] = row  # kept only if the count moves on, which spares the loop a branch
            count += np.uint64(not safe_until[row] > travel[np.uint32(max(labels[row], 0))])
        total = int(np.int64(count))
        doubtful[total : total + 2 * TILE] = block * size  # any real row, to fill the last tile
        scored += total
        for start in range(0, total, TILE):
            fill_tile(tile, X, doubtful, start, origin, scale)
            for ahead in range(start + TILE, start + 2 * TILE):
                for column in range(0, min(X.shape[1] + _PER_CACHE_LINE - 1, _PREFETCHED), _PER_CACHE_LINE):
                    prefetch(X, doubtful[ahead] * X.shape[1] + column)
            _rank_tile(tile, points, found)
            for lane in range(min(TILE, total - start)):
                at, label = doubtful[start + lane], np.int64(found[0, lane])
                lead = found[1, lane] - doubt[label]
                if not lead > 0:
                    label, lead = _exact_nearest(X, at, centers)
                    lead *= scale
                safe_until[at] = travelled[label] + lead
                if label != labels[at]:
                    if labels[at] >= 0:
                        enter(tally, X, at, centers, labels[at], -weight_of(weights, at))
                    enter(tally, X, at, centers, label, weight_of(weights, at))
                    tally[label, ARRIVED] += weight_of(weights, at) > 0
                    labels[at] = label
    return scored


@kernel
def own_distances(X: np.ndarray, labels: np.ndarray, centers: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(X)):
        out[row] = squared_distance(X, row, centers, labels[row])


@kernel
def give_farthest_row(state: State, empty: int) -> bool:
    """Hand an empty cluster the row farthest from its centre, if any cluster can spare one."""
    X, weights, labels, safe_until, centers, _, tally, _, _ = state
    farthest, longest = -1, 0.0
    for row in range(len(X)):
        if tally[labels[row], COUNT] > 1 and weight_of(weights, row) > 0:
            distance = squared_distance(X, row, centers, labels[row])
            if distance > longest:
                farthest, longest = row, distance
    if farthest < 0:
        return False
    tally[empty] = 0
    enter(tally, X, farthest, centers, labels[farthest], -weight_of(weights, farthest))
    enter(tally, X, farthest, centers, empty, weight_of(weights, farthest))
    labels[farthest], safe_until[farthest] = empty, -np.inf
    return True


@kernel
def count_distinct(X: np.ndarray, weights: np.ndarray, enough: int) -> int:
    """How many different rows carry weight, counting no further than `enough`."""
    seen, count = np.empty(enough, np.int64), 0
    for row in range(len(X)):
        new = weight_of(weights, row) > 0
        for other in range(count):
            new = new and squared_distance(X, row, X, seen[other]) > 0
        if new:
            seen[count] = row
            count += 1
            if count == enough:
                break
    return count
