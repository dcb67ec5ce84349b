"""Distances from a tile of 32 rows to many points at once, in float32. Callers bound or recheck the rounding."""

from typing import Any

import numpy as np

from kmapp.engine.compiled.lanes import COLUMNS, WIDTH, load, multiply_add, splat, transpose
from kmapp.engine.compiled.threads import inlined, kernel

TILE = 2 * WIDTH
GROUP = 4  # points scored together, so that eight running sums stay in registers


@inlined
def squared_distance(A: np.ndarray, i: int, B: np.ndarray, j: int) -> float:
    """Between A[i] and B[j], in float64."""
    total = 0.0
    for column in range(A.shape[1]):
        total += (np.float64(A[i, column]) - B[j, column]) ** 2
    return total


@kernel
def new_tiles(count: int, columns: int) -> np.ndarray:
    """Room for `count` tiles, starting on a cache line."""
    size = -(-columns // COLUMNS) * COLUMNS * TILE
    room = np.empty(count * size + WIDTH, np.float32)
    skip = -np.int64(room.ctypes.data // 4) % WIDTH
    return room[skip : skip + count * size].reshape(count, size)


@kernel
def fill_tile(tile: np.ndarray, X: np.ndarray, rows: np.ndarray, first: int, origin: np.ndarray, scale: float) -> None:
    """Lay X[rows[first:first + 32]] out column by column, measured from a nearby origin to keep their digits."""
    for half in range(0, TILE, WIDTH):
        for column in range(0, X.shape[1], COLUMNS):
            transpose(X, rows, first + half, column, origin, scale, tile, column * TILE + half)


@inlined
def _add_squares(low: Any, high: Any, value: float, sums: tuple[Any, Any]) -> tuple[Any, Any]:
    low, high = low - splat(value), high - splat(value)
    return multiply_add(low, low, sums[0]), multiply_add(high, high, sums[1])


@inlined
def tile_distances(tile: np.ndarray, points: np.ndarray, first: int) -> Any:
    """Squared distances to points[first:first + 4]: for each point, the tile's two halves."""
    a = b = c = d = splat(0), splat(0)
    for column in range(points.shape[1]):
        low, high = load(tile, column * TILE), load(tile, column * TILE + WIDTH)
        a = _add_squares(low, high, points[first, column], a)
        b = _add_squares(low, high, points[first + 1, column], b)
        c = _add_squares(low, high, points[first + 2, column], c)
        d = _add_squares(low, high, points[first + 3, column], d)
    return a, b, c, d
