"""What the engine's public functions require of their arrays, checked once at the edge."""

import numpy as np
from numpy.typing import ArrayLike

from kmapp.engine.compiled.kernels import count_distinct
from kmapp.engine.compiled.threads import each
from kmapp.engine.rows import read_only
from kmapp.errors import InputError
from kmapp.phrases import count

LARGEST = 1e140  # squares of anything larger overflow when summed
_PART = 200_000  # values checked at a time, which stay in the cache between their least and greatest


def checked_matrix(X: ArrayLike, name: str = "X") -> np.ndarray:
    """A contiguous float matrix of finite values; copied only if it was not one already."""
    try:
        matrix = np.asarray(X)
        matrix = read_only(matrix if matrix.dtype == np.float32 else matrix.astype(float, copy=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense table of numbers: {error}. kmapp.analyze takes raw tables.") from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"{name} must have rows and columns, but its shape is {matrix.shape}.")
    parts = [matrix.ravel()[first : first + _PART] for first in range(0, matrix.size, _PART)]
    sizes = each(lambda part: max(float(part.max()), -float(part.min())), parts, matrix.size)
    if not np.isfinite(sizes).all():
        raise InputError(f"{name} contains NaN or infinity. Fill or drop those rows, or let kmapp.analyze do it.")
    if max(sizes) > LARGEST:
        raise InputError(f"{name} holds values beyond {LARGEST:g}, whose distances overflow. Scale the columns first.")
    return matrix


def checked_weights(weights: ArrayLike | None, rows: int) -> np.ndarray | None:
    if weights is None:
        return None
    values = np.full(rows, weights, float) if np.isscalar(weights) else np.asarray(weights, dtype=float)
    if values.shape != (rows,):
        raise InputError(f"There must be one weight for each of the {rows:,} rows, not the shape {values.shape}.")
    if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
        raise InputError("Every weight must be finite and not negative, and they must not all be zero.")
    return values


def distinct_rows(X: np.ndarray, weights: np.ndarray | None, enough: int) -> int:
    return count_distinct(read_only(X), read_only(weights), np.empty((min(enough, len(X)), X.shape[1])))


def require_distinct_rows(X: np.ndarray, weights: np.ndarray | None, k: int) -> None:
    if (found := distinct_rows(X, weights, k)) < k:
        raise InputError(
            f"{k} clusters need {k} different rows, but the data has only {count(found, 'distinct row')}. "
            f"Choose a k of {found} or less, or fit more columns.",
            code="too-few-rows",
            option="k",
        )
