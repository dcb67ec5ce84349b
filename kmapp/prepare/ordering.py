"""An order of the rows that follows from their values, so that sorting a file changes no sample, start or split."""

import zlib
from collections.abc import Sequence

import numpy as np


def seed_of(name: str) -> int:
    """A number under 2**32 that is a column's own, wherever the column stands."""
    return zlib.crc32(name.encode(errors="replace"))


def direction_of(names: Sequence[str]) -> np.ndarray:
    """A direction in which every dimension rises, each by an amount that its name fixes."""
    return np.array([1 + seed_of(name) / 2**32 for name in names])


def value_order(X: np.ndarray, names: Sequence[str], weights: np.ndarray | None = None) -> np.ndarray:
    """Positions in X, the same rows in the same order however the rows and the columns of X are arranged.

    Rows are sorted along `direction_of` the names and then shuffled. Unlike a hash of the
    values, that is not upset by the last digits of a mean, which do depend on the order of summing.
    """
    along = X @ direction_of(names)
    if weights is not None:
        along += np.log(weights, out=np.zeros(len(X)), where=weights > 0) / np.pi
    order = np.argsort(along)
    np.random.default_rng(0).shuffle(order)
    return order
