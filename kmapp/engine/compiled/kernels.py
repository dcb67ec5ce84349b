"""The assignment step, compiled.

Three things make it fast. A row is skipped while the centres have travelled less than its lead over the runner-up
(Hamerly 2010, folded into one number per row). The rest are scored in float32 tiles, and again in float64 when the
lead is within rounding, so labels are exact. Only rows that change cluster touch the tally.
"""

from typing import Any, NamedTuple

import numpy as np

from kmapp.engine.compiled.lanes import (
    if_less,
    lowest_bit,
    multiply_add,
    prefetch,
    root,
    smaller,
    splat,
    store,
)
from kmapp.engine.compiled.tally import ARRIVED, COUNT, INERTIA, MASS, enter
from kmapp.engine.compiled.threads import inlined, kernel
from kmapp.engine.compiled.tiles import (
    FAR,
    GROUP,
    TILE,
    TINY,
    add_products,
    fill_tile,
    new_tile,
    point_lengths,
    set_point,
    squared_distance,
    tile_lengths,
)

ROUNDING = float(np.finfo(np.float32).eps)
_FETCHED_AT_ONCE = 32  # columns; asking for more stalls the arithmetic until they come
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

    def copy(self) -> "State":
        """One to experiment on. The rows are shared."""
        X, weights, labels, safe, centers, travel, tally, origin, scale = self
        return State(X, weights, labels.copy(), safe.copy(), centers.copy(), travel.copy(), tally.copy(), origin, scale)


@inlined
def weight_of(weights: np.ndarray, row: int) -> float:
    return weights[row] if len(weights) else 1.0


@kernel
def place_centers(state: State, centers: np.ndarray) -> None:
    """Put the centres somewhere new, keeping the tally and the bounds true without reading a row."""
    old, tally = state.centers, state.tally
    fastest, longest, second = 0, 0.0, 0.0
    for cluster in range(len(old)):
        squares = 0.0
        for column in range(old.shape[1]):
            step = centers[cluster, column] - old[cluster, column]
            tally[cluster, INERTIA] += step * (tally[cluster, MASS] * step - 2 * tally[cluster, column])
            tally[cluster, column] -= tally[cluster, MASS] * step
            old[cluster, column] = centers[cluster, column]
            squares += step * step
        tally[cluster, ARRIVED] = 0
        length = np.sqrt(squares) * state.scale
        state.travel[cluster] += length
        second = max(second, min(longest, length))
        if length > longest:
            fastest, longest = cluster, length
    for cluster in range(len(old)):
        state.travel[cluster] += second if cluster == fastest else longest


@inlined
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
    return if_less(distance, best, splat(cluster), label), smaller(distance, best), smaller(loser, second)


@inlined
def _rank_tile(tile: np.ndarray, points: np.ndarray, X: np.ndarray, rows: np.ndarray, upcoming: int) -> Any:
    """As `_ranked`, over all points. The next tile's rows, from rows[upcoming], are fetched bit by bit meanwhile."""
    ranks, columns, fetched = (splat(0), splat(FAR), splat(FAR)), X.shape[1], 0
    share = -(-TILE * GROUP // len(points))
    for first in range(0, len(points), GROUP):
        sums, due = point_lengths(points, first), min(fetched + share, TILE)
        for begin in range(0, columns, _FETCHED_AT_ONCE):
            end = min(begin + _FETCHED_AT_ONCE, columns)
            for ahead in range(np.uint64(upcoming + fetched), np.uint64(upcoming + due)):
                prefetch(X, np.int64(rows[ahead]) * columns + begin, end - begin)
            sums = add_products(sums, tile, points, first, begin, end)
        ranks = _ranked(sums[1], first + 1, _ranked(sums[0], first, ranks))
        ranks, fetched = _ranked(sums[3], first + 3, _ranked(sums[2], first + 2, ranks)), due
    return ranks


@inlined
def _sure_lead(tile: np.ndarray, columns: int, longest: float, best: Any, second: Any) -> Any:
    """How much nearer each row's best centre is than its second, less what rounding can have faked."""
    squares = tile_lengths(tile, columns)
    length, share = root(squares), splat(ROUNDING * (columns / 2 + 8))
    # Rounding grows with a centre's length, and no centre that matters is much longer than the way to the runner-up.
    centre = smaller(length + root(second + squares), splat(longest))
    error = multiply_add(share * centre, centre + length + length, splat(TINY))
    rest = multiply_add(share, squares, squares + error)
    return (second - best - error - error) / (root(second + rest) + root(best + rest))


@inlined
def _as_points(centers: np.ndarray, origin: np.ndarray, scale: float) -> tuple[np.ndarray, float]:
    """The centres in whole groups, filled up with points that are infinitely far; and the longest's length."""
    k, columns = centers.shape
    points, longest = np.empty((-(-k // GROUP) * GROUP, columns + 1), np.float32), 0.0
    for at in range(len(points)):
        longest = max(longest, set_point(points, at, centers, min(at, k - 1), origin, scale))
        if at >= k:
            points[at, columns] = np.inf
    return points, np.sqrt(longest)


@inlined
def _list_doubtful(
    labels: np.ndarray, safe_until: np.ndarray, travel: np.ndarray, first: int, last: int, doubtful: np.ndarray
) -> int:
    """Those of rows `first` to `last` whose lead may be used up. They are marked as bits, to spare a branch a row."""
    count = 0
    for start in range(first, last, 64):
        marks = np.uint64(0)
        for bit in range(np.uint64(min(64, last - start))):
            row = np.uint64(start) + bit
            marks |= np.uint64(not safe_until[row] > travel[np.uint32(labels[row] + 1)]) << bit
        while marks:
            doubtful[np.uint64(count)] = np.uint64(start) + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            count += 1
    return count


@kernel
def assign_blocks(state: State, size: int, tallies: np.ndarray, first: int, last: int) -> int:
    """Give blocks `first` to `last`, of `size` rows each, their nearest centres. Returns how many rows were scored.

    What changes in a block is added to that block's tally.
    """
    X, weights, labels, safe_until, centers, travelled, _, origin, scale = state
    points, longest = _as_points(centers, origin, scale)
    tile, found = new_tile(X.shape[1]), np.empty((2, TILE), np.float32)
    travel = np.empty(len(centers) + 1, np.float32)  # rounded up, and from the label -1
    travel[0] = np.inf
    for cluster in range(len(centers)):
        travel[cluster + 1] = travelled[cluster] * (1 + 4 * ROUNDING)
    doubtful = np.empty(min(size, len(X)) + 2 * TILE, np.uint64)  # unsigned indices need no check for -1
    scored = 0
    for block in range(first, last):
        tally = tallies[block]
        total = _list_doubtful(labels, safe_until, travel, block * size, min((block + 1) * size, len(X)), doubtful)
        for spare in range(total, total + 2 * TILE):
            doubtful[spare] = block * size  # any real row, to fill the last tile
        scored += total
        for start in range(0, total, TILE):
            fill_tile(tile, X, doubtful, start, origin, scale)
            ranks = _rank_tile(tile, points, X, doubtful, start + TILE)
            store(found, 0, ranks[0])
            store(found, TILE, _sure_lead(tile, X.shape[1], longest, ranks[1], ranks[2]))
            for lane in range(np.uint64(min(TILE, total - start))):
                at, label, lead = doubtful[np.uint64(start) + lane], np.int64(found[0, lane]), found[1, lane]
                if not lead > 0:
                    label, lead = _exact_nearest(X, np.int64(at), centers)
                    lead *= scale
                safe_until[at] = travelled[np.uint64(label)] + lead
                if label != labels[at]:
                    row = np.int64(at)
                    if labels[row] >= 0:
                        enter(tally, X, row, centers, np.int64(labels[row]), -weight_of(weights, row))
                    enter(tally, X, row, centers, label, weight_of(weights, row))
                    tally[label, ARRIVED] += weight_of(weights, row) > 0
                    labels[row] = label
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
    for column in range(tally.shape[1]):
        tally[empty, column] = 0
    enter(tally, X, farthest, centers, np.int64(labels[farthest]), -weight_of(weights, farthest))
    enter(tally, X, farthest, centers, empty, weight_of(weights, farthest))
    labels[farthest], safe_until[farthest] = empty, -np.inf
    return True


@kernel
def count_distinct(X: np.ndarray, weights: np.ndarray, seen: np.ndarray) -> int:
    """How many different rows carry weight, counting no further than there is room to note them in `seen`."""
    count = 0
    for row in range(len(X)):
        new = weight_of(weights, row) > 0
        for other in range(count):
            new = new and squared_distance(X, row, seen, other) > 0
        if new:
            for column in range(X.shape[1]):
                seen[count, column] = X[row, column]
            count += 1
            if count == len(seen):
                break
    return count
