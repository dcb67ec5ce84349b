"""What every method is given, and the steps that several of them share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kmapp.engine.clustering import NOISE, Clustering
from kmapp.engine.geometry import Geometry
from kmapp.engine.rows import nearest, own_squares
from kmapp.engine.sizes.limits import Limits
from kmapp.errors import Notice
from kmapp.methods.catalogue import METHODS
from kmapp.settings import Fitting


@dataclass(frozen=True, eq=False)
class Job:
    X: np.ndarray
    weights: np.ndarray | None
    k: int | None  # None leaves it to a method that can tell
    fitting: Fitting
    geometry: Geometry
    start: np.ndarray | None = None  # the user's own
    unit_rows: bool = False
    suggested: Callable[[], int] = lambda: 2  # the k from the curves, which takes time to find
    # For a method that models each fitted column, where the dimensions still are those columns:
    one_hot: tuple[int, ...] = ()  # per column, how many dimensions a category has; 0 for a number
    missing: np.ndarray | None = None  # rows x columns
    amounts: np.ndarray | None = None  # what each row adds to a cluster's size, where limits do not count rows
    order: np.ndarray | None = None  # in which to take the rows, so that the table's own order changes nothing
    direction: np.ndarray | None = None  # along which clusters of equal size are numbered

    @property
    def wanted(self) -> int:
        return self.k or self.suggested()

    @property
    def limits(self) -> Limits | None:
        """On the sizes, if any are set and the method can keep to them."""
        if not (self.fitting.limits_sizes and METHODS[self.fitting.method].keeps_sizes and self.geometry.is_euclidean):
            return None
        return Limits.of(self.fitting, len(self.X), self.amounts)

    def sample(self, most: int, turn: int = 0) -> np.ndarray:
        """Ascending positions of every row, or of `most` of them."""
        if len(self.X) <= most:
            return np.arange(len(self.X))
        return np.sort(np.random.default_rng([self.fitting.seed, turn]).choice(len(self.X), most, replace=False))

    def of_rows(self, rows: np.ndarray | slice, weights: np.ndarray | None = None) -> Self:
        """The same job on some of its rows, with their own weights unless others are given."""
        if weights is None and self.weights is not None:
            weights = self.weights[rows]
        missing = None if self.missing is None else self.missing[rows]
        amounts = None if self.amounts is None else self.amounts[rows]
        return replace(self, X=self.X[rows], weights=weights, missing=missing, amounts=amounts, order=None)

    @property
    def cells(self) -> np.ndarray:
        """All that the method sees of each row, as one matrix to resample."""
        return self.X if self.missing is None else np.hstack([self.X, self.missing])

    def of_cells(self, cells: np.ndarray, weights: np.ndarray | None) -> Self:
        """The same job on rows drawn from `cells`."""
        X, missing = np.hsplit(cells, [self.X.shape[1]])
        X, missing_cells = np.ascontiguousarray(X), missing > 0 if missing.size else None
        return replace(self, X=X, weights=weights, missing=missing_cells, order=None)

    def sampled_notice(self, rows: np.ndarray, how: str) -> tuple[Notice, ...]:
        told = f"This method was fitted on a sample of {len(rows):,} of the {len(self.X):,} rows; {how}."
        return (Notice(told, code="fitted-on-sample"),) if len(rows) < len(self.X) else ()

    def result(self, labels: np.ndarray, centers: np.ndarray | None = None, **more: Any) -> Clustering:
        """Without `centers`, labels follow no centre rule, and the clusters' means only mark their place.

        The inertia is always about the means, so that methods can be compared by it.
        """
        from scipy.sparse import csr_array

        member = labels >= 0
        if centers is None:  # numbered afresh, so that none is empty
            labels = np.where(member, np.searchsorted(np.unique(labels[member]), labels), NOISE)
        labels = labels.astype(np.int32)
        clustered = self if member.all() else self.of_rows(member)
        X, own = clustered.X, labels[member]
        weights = np.ones(len(X)) if clustered.weights is None else clustered.weights
        masses = np.maximum(np.bincount(own, weights, 0 if centers is None else len(centers)), 1e-300)
        memberships = csr_array((weights, own, np.arange(len(X) + 1)), (len(X), len(masses)))
        means = memberships.T @ X / masses[:, None]
        return Clustering(
            labels,
            inertia=float(weights @ own_squares(X, own, means)),
            centers=means if centers is None else centers,
            geometry=self.geometry,
            scorable=centers is not None,
            missing=self.missing,
            **more,
        )

    def placed(self, centers: np.ndarray, **more: Any) -> Clustering:
        """The result in which every row is where the geometry puts it."""
        return self.result(self.geometry.place(self.X, centers, missing=self.missing).labels, centers, **more)

    def extended(
        self, rows: np.ndarray, labels: np.ndarray, anchors: np.ndarray | None = None, radius: float = np.inf
    ) -> np.ndarray:
        """Labels for every row: one outside the sample follows the nearest anchor, unless that is beyond `radius`."""
        if len(rows) == len(self.X):
            return labels
        anchors = np.arange(len(rows)) if anchors is None else anchors
        if self.geometry.is_euclidean:
            closest, distances = nearest(self.X, self.X[rows[anchors]])
            np.sqrt(distances, out=distances)
        else:
            found = self.geometry.place(self.X, self.X[rows[anchors]])
            closest, distances = found.labels, found.distance
        everyone = np.where(distances <= radius, labels[anchors][closest], NOISE)
        everyone[rows] = labels
        return everyone
