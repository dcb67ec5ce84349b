"""How far a row is from a centre, and so where it belongs. A plain record, so that a model can be saved with it."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat

from kmapp.engine.compiled.threads import each
from kmapp.engine.placement import Placement, place
from kmapp.errors import InputError
from kmapp.progress import report
from kmapp.settings.base import Record

_BLOCK_CELLS = 400_000


class Gaussian(Record):
    share: PositiveFloat
    whitener: tuple[tuple[float, ...], ...] = Field(repr=False)  # triangular: (x - centre) @ this is standard normal


class Geometry(Record):
    metric: Literal["euclidean", "manhattan", "minkowski", "chebyshev", "dtw"] = "euclidean"
    p: float = Field(default=2, ge=1)
    fuzziness: float | None = Field(default=None, gt=1)
    gaussians: tuple[Gaussian, ...] = ()  # one per centre; a row then goes to the likeliest, not the nearest

    @property
    def is_euclidean(self) -> bool:
        return self.metric == "euclidean"

    @property
    def is_soft(self) -> bool:
        return bool(self.gaussians or self.fuzziness)

    @property
    def keywords(self) -> dict[str, Any]:
        """The metric as SciPy names it."""
        name = "cityblock" if self.metric == "manhattan" else self.metric
        return {"metric": name, **({"p": self.p} if name == "minkowski" else {})}

    def reordered(self, order: np.ndarray) -> Self:
        return self.changed(gaussians=[self.gaussians[old] for old in order]) if self.gaussians else self

    def between(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """The distance from each row of A to each of B."""
        if self.metric == "dtw":
            return tslearn("metrics").cdist_dtw(A[:, :, None], None if A is B else B[:, :, None])
        from scipy.spatial.distance import cdist

        out, step = np.empty((len(A), len(B))), max(1, 200_000 // len(B))

        def fill(first: int) -> None:
            cdist(A[first : first + step], B, out=out[first : first + step], **self.keywords)

        each(fill, range(0, len(A), step), out.size * A.shape[1])
        return out

    def memberships(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        """How much each row belongs to each cluster; a row's add up to 1."""
        if self.gaussians:
            logs = np.empty((len(X), len(centers)))
            for cluster, (center, gaussian) in enumerate(zip(centers, self.gaussians, strict=True)):
                whitener = np.array(gaussian.whitener)
                height = np.log(gaussian.share) + np.log(np.abs(whitener.diagonal())).sum()
                standard = (X - center) @ whitener
                logs[:, cluster] = height - np.einsum("ij,ij->i", standard, standard) / 2
        else:
            logs = np.log(self.between(X, centers).clip(1e-300)) * -2 / ((self.fuzziness or 2) - 1)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def place(self, X: np.ndarray, centers: np.ndarray, labels: np.ndarray | None = None) -> Placement:
        """Each row among the centres. Given `labels` are kept, and the runner-up is then the nearest other centre."""
        if self.is_euclidean and not self.gaussians and labels is None:
            return place(X, centers)
        found, step = Placement.nowhere(len(X)), max(1, _BLOCK_CELLS // max(len(centers), X.shape[1]))
        for first in range(0, len(X), step):
            report("Measuring distances to the centres", first / len(X))
            span = slice(first, first + step)
            distances = self.between(X[span], centers)
            rank = -self.memberships(X[span], centers) if self.gaussians else distances.copy()
            rows, own = np.arange(len(rank)), rank.argmin(axis=1) if labels is None else labels[span]
            rank[rows, own] = np.inf
            rival, alone = rank.argmin(axis=1), len(centers) == 1
            margin = distances[rows, rival] - distances[rows, own] + (np.nan if alone else 0)
            found.put(span, Placement(own, distances[rows, own], rival - alone, margin), own >= 0)
        return found


def tslearn(part: str) -> Any:
    import importlib
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):  # about its own optional packages
            return importlib.import_module(f"tslearn.{part}")
    except ImportError:
        raise InputError(
            "Comparing curves by DTW needs tslearn. Install it (pip install tslearn), or choose the Euclidean distance."
        ) from None
