"""The rows on which evidence is gathered. There are never more than a few thousand, however long the table is."""

import numpy as np

from kmapp.prepare import Features

MOST_ROWS = 3000

_UNIFORM_WIDTH = 12**0.5  # in standard deviations
_WIDEST_STEP = 4  # times the median step; a wider one is a real gap


def sampled_rows(order: np.ndarray, weights: np.ndarray | None, most: int = MOST_ROWS) -> np.ndarray:
    """Positions in random order, each at most once, the heavier ones first on the whole. `order` is `value_order`."""
    if weights is None:
        return order[:most]
    chances = weights[order] / weights.sum()
    size = min(most, np.count_nonzero(chances))
    return np.random.default_rng(0).permutation(order[np.random.default_rng(1).choice(len(order), size, False, chances)])


def by_name(features: Features) -> np.ndarray:
    """The dimensions in the order of their names, which moving a column does not change."""
    return np.argsort(np.array(features.encoder.names, object), kind="stable")


def dequantised(X: np.ndarray) -> np.ndarray:
    """Tied values spread out, so that neither the step between two ratings nor a pile of zeros passes for a valley.

    A value is spread over its step, or over the width that so many rows would fill in an even column if that is more.
    """
    rng, smooth = np.random.default_rng(0), np.array(X.T)
    for column in smooth:
        levels, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        if not 1 < len(levels) < len(column):
            continue
        steps = np.diff(levels) if len(levels) <= len(column) / 2 else np.zeros(len(levels) - 1)
        steps = np.minimum(steps, _WIDEST_STEP * np.median(steps))
        pile = _UNIFORM_WIDTH * column.std() * (counts - 1) / len(column)
        below, above = np.maximum(np.append(steps[0], steps), pile), np.maximum(np.append(steps, steps[-1]), pile)
        column += rng.uniform(-below[which] / 2, above[which] / 2)
    return np.ascontiguousarray(smooth.T)
