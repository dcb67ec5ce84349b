"""What every method returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from kmapp.engine.geometry import Geometry
from kmapp.engine.placement import Placement
from kmapp.engine.trace import Trace
from kmapp.errors import Notice

NOISE = -1


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: np.ndarray  # int32, from 0, or NOISE
    inertia: float
    centers: np.ndarray  # the clusters' means, for a method that has none of its own
    trace: Trace | None = None
    geometry: Geometry = field(default_factory=Geometry.for_fitting)
    scorable: bool = True  # whether the centres and the geometry say where any row belongs
    notices: tuple[Notice, ...] = ()
    evidence: dict[str, Any] = field(default_factory=dict)  # what a method chose by, such as its tree
    seconds: float = 0.0
    missing: np.ndarray | None = None  # rows x fitted columns: the cells that the method left out
    unshaped: "Clustering | None" = None  # what the method gave, if that has been merged or split since

    @property
    def original(self) -> "Clustering":
        """The method's own result."""
        return self.unshaped or self

    @property
    def by_centers(self) -> bool:
        """Whether every row is with its nearest centre."""
        return self.scorable and not (self.geometry.is_mixture or self.geometry.prices or self.unshaped)

    @classmethod
    def traced(cls, labels: np.ndarray, trace: Trace) -> Self:
        """The result is the trace's last step, so a replay cannot end anywhere else."""
        return cls(labels, trace.steps[-1].inertia, trace.steps[-1].centers, trace)

    @property
    def k(self) -> int:
        return len(self.centers)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]

    def placement(self, X: np.ndarray) -> Placement:
        """Of the fitted rows. Under a method without centres they keep their labels, as do rows that limits parted."""
        follows_rule = self.scorable and not self.geometry.prices
        return self.geometry.place(X, self.centers, None if follows_rule else self.labels, self.missing)

    def memberships(self, X: np.ndarray, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Of the fitted rows, or some of them, under a soft method."""
        return self.geometry.memberships(X[rows], self.centers, None if self.missing is None else self.missing[rows])

    def largest_first(self, weights: np.ndarray | None = None, direction: np.ndarray | None = None) -> Self:
        """Renumbered by weight. Equal ones go along `direction`, or else by their first row; never by the seed."""
        first_rows = np.full(self.k + 1, len(self.labels))
        np.minimum.at(first_rows, self.labels, np.arange(len(self.labels)))
        ties = first_rows[:-1] if direction is None else self.centers @ direction
        order = np.lexsort((ties, -np.bincount(self.labels + 1, weights, self.k + 1)[1:]))
        return replace(
            self,
            labels=np.append(np.argsort(order), NOISE).astype(np.int32)[self.labels],
            centers=self.centers[order],
            geometry=self.geometry.reordered(order),
            trace=self.trace and self.trace.reordered(order),
        )
