"""Distances from a tile of rows to many points at once, in float32. Callers bound or recheck the rounding."""

from typing import Any

import numpy as np

from kmapp.engine.compiled.lanes import CACHE_LINE, COLUMNS, ROWS, WIDTH, load, multiply_add, splat, transpose
from kmapp.engine.compiled.threads import inlined

TILE = WIDTH
TINY, FAR = 1e-34, 1e36  # float32 can be trusted with squared distances between these
GROUP = 4  # points scored together, with their running sums in registers


@inlined
def squared_distance(A: np.ndarray, i: int, B: np.ndarray, j: int) -> float:
    """Between A[i] and B[j], in float64."""
    total = 0.0
    for column in range(A.shape[1]):
        total += (np.float64(A[i, column]) - B[j, column]) ** 2
    return total


@inlined
def new_tile(columns: int) -> np.ndarray:
    """Room for a tile, or for several one after another, starting on a cache line."""
    room = np.empty(columns * TILE + CACHE_LINE // 4, np.float32)
    return room[-np.int64(room.ctypes.data) % CACHE_LINE // 4 :]


@inlined
def fill_tile(tile: np.ndarray, X: np.ndarray, rows: np.ndarray, first: int, origin: np.ndarray, scale: float) -> None:
    """Lay X[rows[first:first + TILE]] out column by column, measured from a nearby origin to keep their digits."""
    if X.shape[1] >= COLUMNS:
        for lane in range(0, TILE, ROWS):
            transpose(X, rows, first + lane, origin, scale, tile, lane)
        return
    for column in range(X.shape[1]):
        for lane in range(TILE):
            tile[column * TILE + lane] = (X[rows[np.uint64(first + lane)], column] - origin[column]) * scale


@inlined
def set_point(points: np.ndarray, at: int, X: np.ndarray, row: int, origin: np.ndarray, scale: float) -> float:
    """Write a row p as (-2p, |p|²), and return |p|²."""
    squares = 0.0
    for column in range(X.shape[1]):
        value = (X[row, column] - origin[column]) * scale
        points[at, column] = -2 * value
        squares += value * value
    points[at, X.shape[1]] = squares
    return squares


@inlined
def tile_lengths(tile: np.ndarray, columns: int) -> Any:
    """Each row's squared length."""
    even = odd = splat(0)
    for column in range(columns):  # two sums in turn, since each multiplication waits for the last in its sum
        values = load(tile, column * TILE)
        even, odd = odd, multiply_add(values, values, even)
    return even + odd


@inlined
def tile_distances(tile: np.ndarray, points: np.ndarray, at: int) -> Any:
    """Squared distances to one point, by differences: slower than products, but precise however small."""
    squares = splat(0)
    for column in range(points.shape[1] - 1):
        offsets = load(tile, column * TILE) + splat(points[at, column] / 2)
        squares = multiply_add(offsets, offsets, squares)
    return squares


@inlined
def point_lengths(points: np.ndarray, first: int) -> Any:
    """|p|² for each of points[first:first + 4], which is where their sums of products start."""
    last = points.shape[1] - 1
    a, b, c, d = points[first, last], points[first + 1, last], points[first + 2, last], points[first + 3, last]
    return splat(a), splat(b), splat(c), splat(d)


@inlined
def add_products(sums: Any, tile: np.ndarray, points: np.ndarray, first: int, begin: int, end: int) -> Any:
    """Add -2 x·p over columns `begin` to `end`. Over all of them, the four sums become |x - p|² - |x|²."""
    a, b, c, d = sums
    for column in range(np.uint64(begin), np.uint64(end)):
        values = load(tile, np.int64(column) * TILE)
        a = multiply_add(values, splat(points[first, column]), a)
        b = multiply_add(values, splat(points[first + 1, column]), b)
        c = multiply_add(values, splat(points[first + 2, column]), c)
        d = multiply_add(values, splat(points[first + 3, column]), d)
    return a, b, c, d
