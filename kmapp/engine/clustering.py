"""What every method returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.engine.trace import Trace

NOISE = -1


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: np.ndarray  # int32, from 0, or NOISE
    inertia: float
    centers: np.ndarray | None = None
    trace: Trace | None = None

    @classmethod
    def traced(cls, labels: np.ndarray, trace: Trace) -> Self:
        """The result is the trace's last step, so a replay cannot end anywhere else."""
        return cls(labels, trace.steps[-1].inertia, trace.steps[-1].centers, trace)

    @cached_property
    def k(self) -> int:
        return int(self.labels.max()) + 1 if self.centers is None else len(self.centers)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]

    def largest_first(self) -> Self:
        """Renumbered by size. Equal sizes go by their first row, so the numbers never depend on the seed."""
        first_rows = np.full(self.k + 1, len(self.labels))
        np.minimum.at(first_rows, self.labels, np.arange(len(self.labels)))
        order = np.lexsort((first_rows[:-1], -self.sizes))
        return replace(
            self,
            labels=np.append(np.argsort(order), NOISE).astype(np.int32)[self.labels],
            centers=None if self.centers is None else self.centers[order],
            trace=self.trace and self.trace.reordered(order),
        )
