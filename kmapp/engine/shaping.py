"""Clusters that were merged and split by hand.

A row goes where the fit puts it, and then follows each step in turn. So no step moves a row of another cluster.
"""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from kmapp.engine.placement import Placement
from kmapp.settings.base import Record

if TYPE_CHECKING:
    from kmapp.engine.geometry import Geometry

Item = TypeVar("Item")
Centers = tuple[tuple[float, ...], ...]

_BLOCK_CELLS = 400_000


class Merge(Record):
    """The merged cluster takes the lowest of the numbers, and the later clusters close the gaps."""

    type: Literal["merge"] = "merge"
    clusters: tuple[NonNegativeInt, ...] = Field(min_length=2)  # ascending

    def arranged(self, items: list[Item], merged: Item) -> list[Item]:
        """From a list with an item for each cluster, that for the clusters after this step."""
        first, *gone = self.clusters
        return [merged if at == first else item for at, item in enumerate(items) if at not in gone]

    def numbers(self, k: int) -> np.ndarray:
        """Each cluster's new number, and then -1 for noise."""
        stays = self.arranged(list(range(k)), self.clusters[0])
        numbers = np.full(k + 1, self.clusters[0], np.int32)
        numbers[stays], numbers[k] = np.arange(len(stays)), -1
        return numbers

    def relabelled(self, labels: np.ndarray, k: int, X: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        return self.numbers(k)[labels]

    @property
    def added(self) -> int:
        return 1 - len(self.clusters)


class Split(Record):
    """A small model of its own for one cluster's rows. The first part keeps the number, and the others come last."""

    type: Literal["split"] = "split"
    cluster: NonNegativeInt
    centers: Centers = Field(min_length=2, repr=False)
    geometry: "Geometry" = Field(repr=False)

    def arranged(self, items: list[Item], parts: list[Item]) -> list[Item]:
        """As in a Merge."""
        return [*items[: self.cluster], parts[0], *items[self.cluster + 1 :], *parts[1:]]

    def numbers(self, k: int) -> np.ndarray:
        """Each part's number, and then -1 for a row that cannot be placed."""
        return np.array([self.cluster, *range(k, k + self.added), -1], np.int32)

    def relabelled(self, labels: np.ndarray, k: int, X: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        labels, rows = labels.copy(), np.flatnonzero(labels == self.cluster)
        if len(rows):
            parts = self.geometry.place(X[rows], np.array(self.centers), missing=_of_rows(missing, rows))
            labels[rows] = self.numbers(k)[parts.labels]
        return labels

    @property
    def clusters(self) -> tuple[int, ...]:
        return (self.cluster,)

    @property
    def added(self) -> int:
        return len(self.centers) - 1


class Shaped(Record):
    """The fit's own centres, and the steps from its clusters to the segments. `fitted` is the fit's own Geometry."""

    centers: Centers = Field(min_length=1, repr=False)
    steps: tuple[Merge | Split, ...]

    @model_validator(mode="after")
    def _steps_follow_on(self) -> Self:
        for step, k in self.stages:
            if list(step.clusters) != sorted(set(step.clusters)) or step.clusters[-1] >= k:
                raise ValueError("A step names a segment that is not there")
            if step.type == "split" and step.geometry.shaped:
                raise ValueError("A split has steps of its own")
        return self

    @property
    def stages(self) -> list[tuple[Merge | Split, int]]:
        """Each step, with the number of clusters before it."""
        counts = np.cumsum([len(self.centers), *(step.added for step in self.steps)])
        return list(zip(self.steps, counts.tolist(), strict=False))

    @property
    def k(self) -> int:
        return len(self.centers) + sum(step.added for step in self.steps)

    @property
    def splits(self) -> list[Split]:
        return [step for step in self.steps if step.type == "split"]

    def carried(
        self,
        items: list[Item],
        merged: Callable[[Item, Item], Item],
        parts: Callable[[Item, Split], list[Item]],
    ) -> list[Item]:
        """From an item for each of the fit's clusters to one for each segment."""
        for step in self.steps:
            if step.type == "merge":
                items = step.arranged(items, reduce(merged, (items[at] for at in step.clusters)))
            else:
                items = step.arranged(items, parts(items[step.cluster], step))
        return items

    @property
    def hues(self) -> list[int]:
        """Each segment's place in a palette. It keeps the one that it had, and a new part takes the first free one."""
        hues = list(range(len(self.centers)))
        for step in self.steps:
            own = hues[step.clusters[0]]
            if step.type == "merge":
                hues = step.arranged(hues, own)
            else:
                free = sorted(set(range(len(hues) + step.added)) - set(hues))
                hues = step.arranged(hues, [own, *free[: step.added]])
        return hues

    @property
    def own_centers(self) -> list[Centers]:
        """For each segment: a merged one has several."""
        alone: list[Centers] = [(center,) for center in self.centers]
        return self.carried(alone, lambda a, b: a + b, lambda _, split: [(center,) for center in split.centers])

    def labels(self, fitted_labels: np.ndarray, X: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        labels = fitted_labels
        for step, k in self.stages:
            labels = step.relabelled(labels, k, X, missing)
        return labels

    def distances(self, fitted: "Geometry", X: np.ndarray) -> np.ndarray:
        """To the nearest of each segment's centres, since the middle of a merged segment may be empty."""
        own = self.own_centers
        firsts = np.cumsum([0, *map(len, own[:-1])])
        return np.minimum.reduceat(fitted.between(X, np.vstack(own)), firsts, axis=1)

    def log_memberships(self, fitted: "Geometry", X: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        """Those of merged clusters add up, and the parts of a split share out that of the whole."""

        def parts(whole: np.ndarray, split: Split) -> list[np.ndarray]:
            return list(whole + split.geometry.log_memberships(X, np.array(split.centers), missing).T)

        own: list[np.ndarray] = list(fitted.log_memberships(X, np.array(self.centers), missing).T)
        return np.column_stack(self.carried(own, lambda a, b: np.logaddexp(a, b), parts))

    def _shortfalls(self, fitted: "Geometry", X: np.ndarray) -> np.ndarray:
        """By how much each segment lost the choices that lead to it; 0 for the one that a row goes to."""

        def behind_the_best(geometry: "Geometry", centers: Centers) -> np.ndarray:
            costs = geometry.priced(geometry.between(X, np.array(centers))).T
            return costs - costs.min(axis=0)

        def parts(whole: np.ndarray, split: Split) -> list[np.ndarray]:
            return list(whole + behind_the_best(split.geometry, split.centers))

        own: list[np.ndarray] = list(behind_the_best(fitted, self.centers))
        return np.column_stack(self.carried(own, lambda a, b: np.minimum(a, b), parts))

    def place(
        self, fitted: "Geometry", X: np.ndarray, labels: np.ndarray | None, missing: np.ndarray | None
    ) -> Placement:
        """As `Geometry.place`. The runner-up is the segment that the row missed most narrowly."""
        if labels is None:
            labels = self.labels(fitted.place(X, np.array(self.centers), missing=missing).labels, X, missing)
        found, block = Placement.nowhere(len(X)), max(1, _BLOCK_CELLS // max(len(self.centers), self.k, X.shape[1]))
        for first in range(0, len(X), block):
            span = slice(first, first + block)
            placed = self._beside_the_others(fitted, X[span], labels[span], _of_rows(missing, span))
            found.put(span, placed, labels[span] >= 0)
        return found

    def _beside_the_others(
        self, fitted: "Geometry", X: np.ndarray, own: np.ndarray, missing: np.ndarray | None
    ) -> Placement:
        rows = np.arange(len(X))
        distance = self.distances(fitted, X)[rows, own]
        if self.k == 1:
            return Placement(own, distance, np.full(len(X), -1), np.full(len(X), np.nan))
        if fitted.is_mixture:
            rank = -self.log_memberships(fitted, X, missing)
            cost = -np.exp(-rank)
        else:
            cost = self._shortfalls(fitted, X)
            rank = cost.copy()
        rank[rows, own] = np.inf
        rival = rank.argmin(axis=1)
        # Merged clusters may be likelier together than the one that a row stays in; it is then on the border.
        return Placement(own, distance, rival, np.maximum(cost[rows, rival] - cost[rows, own], 0))


def _of_rows(missing: np.ndarray | None, rows: slice | np.ndarray) -> np.ndarray | None:
    return None if missing is None else missing[rows]
