"""Which points lie inside a shape drawn on a map."""

from collections.abc import Sequence

import numpy as np

Outline = tuple[Sequence[float], Sequence[float]]  # the x and the y of its corners, in order


def box_outline(x: Sequence[float], y: Sequence[float]) -> Outline:
    return [x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]]


def inside(x: np.ndarray, y: np.ndarray, outline: Outline) -> np.ndarray:
    """A point is inside if a ray to its right crosses the outline an odd number of times. One with a NaN is not."""
    order = np.argsort(y)  # so that each edge looks only at the points beside it
    x, y, odd = x[order], y[order], np.zeros(len(x), bool)
    corners = list(zip(*outline, strict=True))
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        if y0 != y1:
            beside = slice(*np.searchsorted(y, sorted((y0, y1))))
            odd[beside] ^= x[beside] < x0 + (y[beside] - y0) * (x1 - x0) / (y1 - y0)
    found = np.empty_like(odd)
    found[order] = odd
    return found
