"""The record of a fit. It holds centres, never labels: those are always the nearest centres, so they can be redone."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

StepKind = Literal["assign", "move", "swap", "transfer", "batch", "restart"]
Stop = Literal["stable", "tolerance", "limit", "stalled"]


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """The state after one step.

    assign    every row went to its nearest centre
    move      every centre went to the mean of its rows; the labels are those of the step before
    swap      the centre `relocated[0]` jumped elsewhere and all settled again, lower than before
    transfer  Hartigan's single-row moves, then settled again
    batch     mini-batches nudged the centres; the inertia is an estimate
    restart   under size limits another start did better, and the centres went to where that one ended

    After any step but a move, each row belongs to its nearest centre, as far as size limits allow.
    """

    kind: StepKind
    centers: np.ndarray  # (k, columns)
    inertia: float
    moved: int = 0  # rows that changed cluster
    shift: float = 0.0  # root of the centres' summed squared movement
    relocated: tuple[int, ...] = ()  # in a move: empty clusters, which took the rows farthest from their centres


@dataclass(frozen=True, eq=False)
class Trace:
    """The winning run: its start, its Lloyd steps, then what refinement accepted."""

    start: np.ndarray
    steps: tuple[Step, ...]
    stop: Stop  # why the last run of Lloyd's loop ended
    iterations: int
    plain_inertia: float  # on every row, before refinement
    restarts: int = 1
    sampled_steps: int = 0  # so many leading steps ran on a weighted sample; their figures are estimates
    sample_rows: int = 0
    sphere_steps: int = 0  # so many last steps kept the centres at length 1, for the cosine distance
    limited_steps: int = 0  # so many last steps kept to size limits
    renumbered: tuple[int, ...] = ()  # the clusters in the order they were seeded, once that is no longer 0, 1, 2...

    @property
    def seeding_order(self) -> tuple[int, ...]:
        return self.renumbered or tuple(range(len(self.start)))

    def reordered(self, order: np.ndarray) -> Self:
        """With the cluster `order[j]` now called j."""
        new = np.argsort(order).tolist()
        steps = tuple(
            replace(step, centers=step.centers[order], relocated=tuple(new[old] for old in step.relocated))
            for step in self.steps
        )
        seeded = tuple(new[old] for old in self.seeding_order)
        return replace(self, start=self.start[order], steps=steps, renumbered=seeded)
