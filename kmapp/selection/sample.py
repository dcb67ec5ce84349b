"""The rows on which evidence is gathered. There are never more than a few thousand, however long the table is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.prepare import Features
from kmapp.prepare.ordering import seed_of

MOST_ROWS = 3000
MOST_DIMENSIONS = 300  # a wider table is judged on its leading components

_FEWEST_COMPLETE = 30
_COMPONENTS, _COMPONENT_ROWS = 60, 500
_UNIFORM_WIDTH = 12**0.5  # in standard deviations
_WIDEST_STEP = 4  # times the median step; a wider one is a real gap


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in a random order that their values fix."""

    X: np.ndarray
    names: Sequence[str]  # of the dimensions
    sources: Sequence[str]  # the column that each dimension comes from
    positions: np.ndarray  # in the matrix that the rows were drawn from

    @classmethod
    def of(cls, features: Features) -> Self:
        positions, encoder = sampled_rows(_complete_rows(features), features.weights), features.encoder
        sources = encoder.names if encoder.projection or features.kind != "table" else encoder.sources
        return cls(features.X[positions], encoder.names, sources, positions)

    @property
    def has_categories(self) -> bool:
        return len(set(self.sources)) < len(self.sources)

    def narrowed(self, most: int = MOST_DIMENSIONS) -> Self:
        """Itself, or its leading principal components if it has over `most` dimensions."""
        if self.X.shape[1] <= most:
            return self
        X = self.X - self.X.mean(axis=0)
        some = X[:_COMPONENT_ROWS]
        variances, axes = np.linalg.eigh(some @ some.T)
        kept = np.flatnonzero(variances >= 1e-10 * variances[-1])[::-1][:_COMPONENTS]
        components = X @ (some.T @ (axes[:, kept] / np.sqrt(np.maximum(variances[kept], 1e-300))))
        components *= np.where(components[0] < 0, -1, 1)
        names = [f"Component {at + 1}" for at in range(len(kept))]
        return type(self)(components, names, names, self.positions)

    @cached_property
    def smooth(self) -> np.ndarray:
        return dequantised(self.X, self.names)


def _complete_rows(features: Features) -> np.ndarray:
    """`features.order`, without the rows that lacked a value if those are few: a filled-in median is no group."""
    complete = np.ones(len(features.X), bool)
    complete[features.filled] = False
    enough = np.count_nonzero(complete) >= max(len(complete) / 2, _FEWEST_COMPLETE)
    return features.order[complete[features.order]] if enough else features.order


def sampled_rows(order: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Positions in random order, each at most once; of a long table, the heavier rows on the whole."""
    if weights is None:
        return order[:MOST_ROWS]
    chances = weights[order] / weights[order].sum()
    size = min(MOST_ROWS, int(np.count_nonzero(chances)))
    drawn = np.random.default_rng(0).choice(len(order), size, replace=False, p=chances)
    return order[np.sort(drawn)]


def dequantised(X: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Tied values spread out, so that neither the step between two ratings nor a pile of zeros passes for a valley.

    A value is spread over its step, or over the width that so many rows would fill in an even column if that is more.
    """
    smooth = np.array(X.T, order="C")
    for column, name in zip(smooth, names, strict=True):
        levels, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        if not 1 < len(levels) < len(column):
            continue
        steps = np.diff(levels) if len(levels) <= len(column) / 2 else np.zeros(len(levels) - 1)
        steps = np.minimum(steps, _WIDEST_STEP * np.median(steps))
        pile = _UNIFORM_WIDTH * column.std() * (counts - 1) / len(column)
        below, above = np.maximum(np.append(steps[0], steps), pile), np.maximum(np.append(steps, steps[-1]), pile)
        column += np.random.default_rng(seed_of(name)).uniform(-below[which] / 2, above[which] / 2)
    return np.ascontiguousarray(smooth.T)
