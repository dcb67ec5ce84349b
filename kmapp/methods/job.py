"""What every method is given, and the steps that several of them share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kmapp.engine.clustering import NOISE, Clustering
from kmapp.engine.geometry import Geometry
from kmapp.engine.rows import nearest, own_squares
from kmapp.errors import Notice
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

    @property
    def wanted(self) -> int:
        return self.k or self.suggested()

    def sample(self, most: int, turn: int = 0) -> np.ndarray:
        """Ascending positions of every row, or of `most` of them."""
        if len(self.X) <= most:
            return np.arange(len(self.X))
        return np.sort(np.random.default_rng([self.fitting.seed, turn]).choice(len(self.X), most, replace=False))

    def sampled_notice(self, rows: np.ndarray, how: str) -> tuple[Notice, ...]:
        told = f"This method was fitted on a sample of {len(rows):,} of the {len(self.X):,} rows; {how}."
        return (Notice(told),) if len(rows) < len(self.X) else ()

    def result(self, labels: np.ndarray, centers: np.ndarray | None = None, **more: Any) -> Clustering:
        """Without `centers`, labels follow no centre rule, and the clusters' means only mark their place.

        The inertia is always about the means, so that methods can be compared by it.
        """
        from scipy.sparse import csr_array

        member = labels >= 0
        if centers is None:
            labels = np.where(member, np.unique(np.where(member, labels, labels.max()), return_inverse=True)[1], NOISE)
        X, own = (
            (self.X, labels.astype(np.int32)) if member.all() else (self.X[member], labels[member].astype(np.int32))
        )
        weights = np.ones(len(X)) if self.weights is None else self.weights[member]
        masses = np.maximum(np.bincount(own, weights, 0 if centers is None else len(centers)), 1e-300)
        means = (csr_array((weights, own, np.arange(len(X) + 1)), (len(X), len(masses))).T @ X) / masses[:, None]
        inertia = float(weights @ own_squares(X, own, means))
        fit = Clustering(
            labels.astype(np.int32), inertia, means if centers is None else centers, geometry=self.geometry
        )
        return replace(fit, scorable=centers is not None, **more)

    def extended(
        self, rows: np.ndarray, labels: np.ndarray, anchors: np.ndarray | None = None, reach: float = np.inf
    ) -> np.ndarray:
        """Labels for every row: one outside the sample follows the nearest anchor, unless that is beyond `reach`."""
        if len(rows) == len(self.X):
            return labels
        anchors = np.arange(len(rows)) if anchors is None else anchors
        if self.geometry.is_euclidean:
            closest, distances = nearest(self.X, self.X[rows[anchors]])
            np.sqrt(distances, out=distances)
        else:
            found = self.geometry.place(self.X, self.X[rows[anchors]])
            closest, distances = found.labels, found.distance
        everyone = np.where(distances <= reach, labels[anchors][closest], NOISE)
        everyone[rows] = labels
        return everyone
