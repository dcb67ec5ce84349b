"""How far a row is from a centre, and so where it belongs. A plain record, so that a model can be saved with it."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from kmapp.engine.compiled.kernels import TIE
from kmapp.engine.compiled.threads import each
from kmapp.engine.compiled.warping import CURVES, warped_distances
from kmapp.engine.mixtures import Gaussian, LatentClasses
from kmapp.engine.placement import Placement, place
from kmapp.engine.rows import read_only
from kmapp.engine.shaping import Shaped, Split
from kmapp.progress import report
from kmapp.settings.base import Record

_BLOCK_CELLS = 400_000


class Geometry(Record):
    metric: Literal["euclidean", "manhattan", "minkowski", "chebyshev", "dtw"] = "euclidean"
    p: float = Field(default=2, ge=1)
    fuzziness: float | None = Field(default=None, gt=1)
    gaussians: tuple[Gaussian, ...] = ()  # one per centre; a row then goes to the likeliest, not the nearest
    latent: LatentClasses | None = None  # likewise
    prices: tuple[NonNegativeFloat, ...] = ()  # one per centre, added to its squared distance, to hold sizes in limits
    # A row goes to the first cluster in `tie_order` that is within this share of its best. The fit broke its ties
    # before its clusters were renumbered by size, so the order is the one that they had then; empty is 0, 1, 2...
    tie_tolerance: float = Field(default=0, ge=0)
    tie_order: tuple[int, ...] = ()
    shaped: Shaped | None = None  # merges and splits. It holds the centres that the fields above are then about

    @model_validator(mode="after")
    def _tie_order_is_an_order(self) -> Self:
        if sorted(self.tie_order) != list(range(len(self.tie_order))):
            raise ValueError("The order for ties must name each centre once")
        return self

    @classmethod
    def for_fitting(cls, **fields: Any) -> Self:
        """Only models that were saved before ties had a tolerance are without one."""
        return cls.of(tie_tolerance=TIE, **fields)

    def but_for_ties(self) -> Self:
        return self.changed(tie_tolerance=0, tie_order=())

    @property
    def unshaped(self) -> Self:
        return self.model_copy(update={"shaped": None})

    @property
    def is_euclidean(self) -> bool:
        return self.metric == "euclidean"

    @property
    def is_mixture(self) -> bool:
        """Whether rows go by probability, and not by distance."""
        return bool(self.gaussians or self.latent)

    @property
    def is_soft(self) -> bool:
        return self.is_mixture or bool(self.fuzziness)

    @property
    def keywords(self) -> dict[str, Any]:
        """The metric as SciPy names it."""
        name = "cityblock" if self.metric == "manhattan" else self.metric
        return {"metric": name, **({"p": self.p} if name == "minkowski" else {})}

    def reordered(self, order: np.ndarray) -> Self:
        """With the cluster `order[j]` now called j."""
        new = np.argsort(order).tolist()
        return self.changed(
            tie_order=[new[old] for old in self.tie_order] or new,
            gaussians=[self.gaussians[old] for old in order] if self.gaussians else (),
            prices=[self.prices[old] for old in order] if self.prices else (),
            latent=self.latent and self.latent.reordered(order),
        )

    def between(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """The distance from each row of A to each of B."""
        if self.metric == "dtw":
            return _warped(A, B)
        from scipy.spatial.distance import cdist

        out, step = np.empty((len(A), len(B))), max(1, _BLOCK_CELLS // 2 // len(B))

        def fill(first: int) -> None:
            cdist(A[first : first + step], B, out=out[first : first + step], **self.keywords)

        each(fill, range(0, len(A), step), out.size * A.shape[1])
        return out

    def distances(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        """From each row to each cluster. To a merged one, it is to the nearest of its centres."""
        return self.shaped.distances(self.unshaped, X) if self.shaped else self.between(X, centers)

    def centers_for(self, X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """For each row, the centre from which its distance to the cluster in `labels` is measured."""
        found = centers[labels]
        for cluster, own in enumerate(map(np.array, self.shaped.own_centers if self.shaped else ())):
            if len(own) > 1 and len(rows := np.flatnonzero(labels == cluster)):
                found[rows] = own[self.between(X[rows], own).argmin(axis=1)]
        return found

    def priced(self, distances: np.ndarray) -> np.ndarray:
        return np.sqrt(np.square(distances) + self.prices) if self.prices else distances

    def log_memberships(self, X: np.ndarray, centers: np.ndarray, missing: np.ndarray | None = None) -> np.ndarray:
        logs = self._log_memberships(X, centers, missing)
        return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)

    def memberships(self, X: np.ndarray, centers: np.ndarray, missing: np.ndarray | None = None) -> np.ndarray:
        """How much each row belongs to each cluster; a row's add up to 1.

        `missing`, rows x fitted columns, marks the cells that were filled in. Latent classes leave those out.
        """
        return _normalised(self._log_memberships(X, centers, missing))

    def _log_memberships(self, X: np.ndarray, centers: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        """Up to a constant per row."""
        if self.shaped:
            return self.shaped.log_memberships(self.unshaped, X, missing)
        if self.latent:
            return self.latent.log_joint(X, missing)
        if self.gaussians:
            pairs = zip(self.gaussians, centers, strict=True)
            return np.column_stack([gaussian.log_joint(X - center) for gaussian, center in pairs])
        return np.log(self.between(X, centers).clip(1e-300)) * -2 / ((self.fuzziness or 2) - 1)

    def place(
        self, X: np.ndarray, centers: np.ndarray, labels: np.ndarray | None = None, missing: np.ndarray | None = None
    ) -> Placement:
        """Each row among the centres. Given `labels` are kept, and the runner-up is then the best other centre.

        Under a mixture, the margin is the probability of the row's own cluster less that of the runner-up.
        Under prices, it is between the roots of the squared distances plus the prices.
        """
        if self.shaped:
            return self.shaped.place(self.unshaped, X, labels, missing)
        order = np.array(self.tie_order or range(len(centers)))
        if self.is_euclidean and not self.is_mixture and not self.prices and labels is None:
            found, numbers = place(X, centers[order], self.tie_tolerance), np.append(order, -1).astype(np.int32)
            return replace(found, labels=numbers[found.labels], runner_up=numbers[found.runner_up])
        found, step = Placement.nowhere(len(X)), max(1, _BLOCK_CELLS // max(len(centers), X.shape[1]))
        for first in range(0, len(X), step):
            report("Measuring distances to the centres", first / len(X))
            span = slice(first, first + step)
            distances = self.between(X[span], centers)
            if self.is_mixture:
                logs = self._log_memberships(X[span], centers, None if missing is None else missing[span])
                rank, cost = -logs, -_normalised(logs)
            else:
                cost = self.priced(distances)
                rank = cost.copy()
            rows, best = np.arange(len(rank)), rank.min(axis=1, keepdims=True)
            tied = rank <= best + self.tie_tolerance * np.abs(best)
            own = order[tied[:, order].argmax(axis=1)] if labels is None else labels[span]
            rank[rows, own] = np.inf
            if len(centers) == 1:
                rival, margin = np.full(len(rows), -1), np.full(len(rows), np.nan)
            else:
                rival = order[rank[:, order].argmin(axis=1)]
                margin = np.where(tied[rows, own] & tied[rows, rival], 0, cost[rows, rival] - cost[rows, own])
            found.put(span, Placement(own, distances[rows, own], rival, margin), own >= 0)
        return found


Split.model_rebuild()  # it holds a Geometry
Shaped.model_rebuild()


def _normalised(logs: np.ndarray) -> np.ndarray:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _warped(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The distance is symmetric, so among one set of curves each pair is measured once."""
    among_themselves, out = A is B, np.zeros((len(A), len(B)))
    A, B = read_only(A.astype(float, copy=False)), read_only(B.astype(float, copy=False))

    def fill(first: int) -> None:
        span = slice(first, first + CURVES)
        warped_distances(A[span], B[: span.stop] if among_themselves else B, out[span])

    each(fill, range(0, len(A), CURVES), out.size * A.shape[1] ** 2)
    return np.maximum(out, out.T) if among_themselves else out
