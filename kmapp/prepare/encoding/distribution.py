"""A column's values in ascending order, with their rows' weights. What is estimated from it ignores the rows' order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.prepare.cells import sorted_finite

EXACT_TAIL, MIDDLE_POINTS = 1000, 4000
TIE = 1e-12  # a running total of weights this near to a share has reached it exactly


@dataclass(frozen=True, eq=False)
class Distribution:
    values: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None) -> Self:
        """Of the finite values."""
        if weights is None:
            return cls(sorted_finite(values))
        known = np.isfinite(values)
        order = np.lexsort((weights[known], values[known]))
        return cls(values[known][order], weights[known][order])

    def __len__(self) -> int:
        return len(self.values)

    def with_copies(self, value: float, copies: int, weights: np.ndarray | None) -> "Distribution":
        at = self.values.searchsorted(value)
        values = np.insert(self.values, at, np.full(copies, value))
        if self.weights is None or weights is None:
            return Distribution(values)
        return Distribution(values, np.insert(self.weights, at, np.sort(weights)))

    def mapped(self, values: np.ndarray) -> "Distribution":
        """The same rows after an increasing function."""
        return Distribution(values, self.weights)

    @cached_property
    def _reached(self) -> np.ndarray:
        assert self.weights is not None
        running = np.cumsum(self.weights)
        return running / running[-1]

    def quantile(self, share: float) -> float:
        """As numpy.quantile. With weights, the value at which that share of the weight is reached."""
        if self.weights is None:
            position = share * (len(self) - 1)
            below, above = self.values[int(position) : int(position) + 2][[0, -1]].tolist()
            return below + (above - below) * (position % 1)
        either_side = self._reached.searchsorted([share - TIE, share + TIE]).clip(max=len(self) - 1)
        return float(self.values[either_side].mean())

    def trimmed_range(self, one_in: int) -> tuple[float, float]:
        """The lowest and highest values without the outer one in so many."""
        if self.weights is None:
            return float(self.values[len(self) // one_in]), float(self.values[-1 - len(self) // one_in])
        return self.quantile(1 / one_in), self.quantile(1 - 1 / one_in)

    @cached_property
    def condensed(self) -> "Distribution":
        """A few thousand weighted points with the moments of a long column: its tails whole, the rest in means."""
        rows = len(self)
        if rows <= 2 * (EXACT_TAIL + MIDDLE_POINTS):
            return self
        middle = np.linspace(EXACT_TAIL, rows - EXACT_TAIL, MIDDLE_POINTS, endpoint=False).astype(int)
        starts = np.concatenate([np.arange(EXACT_TAIL), middle, np.arange(rows - EXACT_TAIL, rows)])
        if self.weights is None:
            sums, masses = np.add.reduceat(self.values, starts), np.diff(starts, append=rows).astype(float)
        else:
            sums, masses = np.add.reduceat(self.values * self.weights, starts), np.add.reduceat(self.weights, starts)
        return Distribution(sums / masses, masses)
