"""Summed distances between some rows of one cluster and the rows of each cluster, for silhouettes."""

from typing import Any, NamedTuple

import numpy as np

from kmapp.engine.compiled.kernels import weight_of
from kmapp.engine.compiled.lanes import any_less, load, multiply_add, root, smaller, splat, store
from kmapp.engine.compiled.threads import inlined, kernel
from kmapp.engine.compiled.tiles import (
    GROUP,
    TILE,
    TINY,
    add_products,
    fill_tile,
    new_tile,
    point_lengths,
    set_point,
    tile_distances,
    tile_lengths,
)

_CHUNK = 128  # points that the rows are measured to before the float32 sums go into float64 ones
_CLOSE = 0.05  # of a row's squared length; a dot product leaves too few digits of a squared distance below that


class Sums(NamedTuple):
    masses: np.ndarray  # of the rows; 0 for those that only fill up the last tile
    totals: np.ndarray  # room to add in
    inside: np.ndarray  # each row's mean distance to the rest of its cluster
    outside: np.ndarray  # and to the nearest other cluster
    back: np.ndarray  # each point's summed distance to the rows. Unless it is empty, earlier clusters are skipped

    @classmethod
    def starting(cls, rows: int, points: int, weights: np.ndarray) -> "Sums":
        masses = np.zeros(rows, np.float32)
        masses[: len(weights)] = weights
        return cls(masses, np.zeros(rows), np.zeros(rows), np.full(rows, np.inf), np.zeros(points))


@inlined
def _tile_to_points(
    tile: np.ndarray, row_masses: Any, points: np.ndarray, masses: np.ndarray, count: int, back: np.ndarray
) -> Any:
    """Each row's summed distance to the points. What each adds to each point's own sum goes into `back`."""
    lengths, sums = tile_lengths(tile, points.shape[1] - 1), splat(0)
    for first in range(0, count, GROUP):
        a, b, c, d = add_products(point_lengths(points, first), tile, points, first, 0, points.shape[1] - 1)
        a, b, c, d = a + lengths, b + lengths, c + lengths, d + lengths
        if any_less(smaller(smaller(a, b), smaller(c, d)), lengths * splat(_CLOSE) + splat(TINY)):
            for at in range(first, first + GROUP):
                a, b, c, d = b, c, d, tile_distances(tile, points, at)
        a, b, c, d = root(a), root(b), root(c), root(d)
        for step, distances in ((0, a), (1, b), (2, c), (3, d)):
            at = first + step
            sums = multiply_add(distances, splat(masses[np.uint64(at)]), sums)
            store(back, at * TILE, multiply_add(distances, row_masses, load(back, at * TILE)))
    return sums


@kernel
def add_distances(
    X: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    own: int,
    order: np.ndarray,
    edges: np.ndarray,
    origin: np.ndarray,
    scale: float,
    sums: Sums,
) -> None:
    """Fill `sums` for `rows`, all in cluster `own`. Cluster j's points are X[order[edges[j]:edges[j + 1]]]."""
    row_masses, totals, inside, outside, back = sums
    tiles = new_tile(len(rows) // TILE * X.shape[1])
    for first in range(0, len(rows), TILE):
        fill_tile(tiles[first * X.shape[1] :], X, rows, first, origin, scale)
    points, masses = np.empty((_CHUNK, X.shape[1] + 1), np.float32), np.empty(_CHUNK, np.float32)
    lanes, back_lanes = np.empty(TILE, np.float32), new_tile(len(masses))
    for cluster in range(own if len(back) else 0, len(edges) - 1):
        mass = 0.0
        for first in range(edges[cluster], edges[cluster + 1], _CHUNK):
            count = min(_CHUNK, edges[cluster + 1] - first)
            for at in range(-(-count // GROUP) * GROUP):  # the last point fills up the last group, with no weight
                row = order[first + min(at, count - 1)]
                set_point(points, at, X, row, origin, scale)
                store(back_lanes, at * TILE, splat(0))
                masses[at] = weight_of(weights, row) if at < count else 0.0
                mass += masses[at]
            for start in range(0, len(rows), TILE):
                tile = tiles[start * X.shape[1] :]
                store(lanes, 0, _tile_to_points(tile, load(row_masses, start), points, masses, count, back_lanes))
                for lane in range(TILE):
                    totals[np.uint64(start + lane)] += lanes[lane]
            for at in range(count if len(back) else 0):
                total = 0.0
                for lane in range(TILE):
                    total += back_lanes[np.uint64(at * TILE + lane)]
                back[first + at] = total
        for at in range(len(rows)):
            if cluster == own:
                inside[at] = totals[at] / (mass - row_masses[at])
            else:
                outside[at] = min(outside[at], totals[at] / mass)
            totals[at] = 0
