"""Maps: the rows in two or three dimensions, each with a measure of how faithful it is."""

import time
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kmapp.engine.coreset import some_rows
from kmapp.errors import InputError
from kmapp.phrases import percent
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments.measures import Measure
from kmapp.segments.profiles import Profiles

MapKind = Literal["pca", "pca3", "umap", "tsne"]

MOST_SHOWN: dict[str, int] = {"pca": 10_000, "pca3": 5000, "umap": 5000, "tsne": 2500}
_PCA_CELLS = 1_000_000
_LEAST_ROWS = 10
_FAITHFUL = 0.9  # the share of the variation from which a map needs no caveat
_DISCOUNT = 0.9  # of what a second axis repeats of the first; not all, or two segments would leave nothing

# UMAP's own threading can abort the process when two calls overlap, so embeddings take turns.
_turns = ThreadPoolExecutor(1, "kmapp-map")


@dataclass(frozen=True, eq=False)
class Projection:
    points: np.ndarray  # (shown, 2 or 3)
    shown: np.ndarray  # positions in X
    axes: tuple[str, ...]
    faithfulness: str
    explained: np.ndarray | None = None  # share of the variance per axis
    loadings: pd.DataFrame | None = None  # a row per dimension of X, a column per axis
    origin: np.ndarray | None = None

    def place(self, centers: np.ndarray) -> np.ndarray:
        """Points of the prepared space on a linear map."""
        assert self.loadings is not None
        return (centers - self.origin) @ self.loadings.to_numpy()

    def middles(self, labels: np.ndarray, centers: np.ndarray | None) -> np.ndarray:
        """Where to mark each cluster: its centre on a linear map, or else the median of its points."""
        if self.loadings is not None and centers is not None:
            return self.place(centers)
        medians = pd.DataFrame(self.points).groupby(labels[self.shown]).median()
        return medians.reindex(range(labels.max() + 1)).to_numpy()


def project(X: np.ndarray, names: tuple[str, ...], shown: np.ndarray, kind: MapKind) -> Projection:
    if kind in ("umap", "tsne"):
        return _embedded(X[shown], shown, kind)
    return _principal(X, names, shown, 3 if kind == "pca3" else 2)


def telling_pair(profiles: Profiles) -> tuple[str, str]:
    """The fitted column that separates best, and the one that best tells apart what the first does not."""
    measures, weights = profiles.measures(True), np.sqrt(profiles.shares)
    first = measures[0].effect_size * weights
    first = first / (np.linalg.norm(first) or 1)

    def unexplained(measure: Measure) -> float:
        effects = measure.effect_size * weights
        return float(np.linalg.norm(effects - _DISCOUNT * (effects @ first) * first))

    others = [measure for measure in measures if measure.column != measures[0].column] or measures
    return measures[0].column, max(others, key=unexplained).column


def plain_axes(
    features: Features, profiles: Profiles, shown: np.ndarray, columns: list[str]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Per column: the original values of the rows shown, and each segment's median (NaN for a category)."""
    points, middles = [], []
    for column in columns:
        values, measure = features.values[column].iloc[features.rows[shown]], profiles.by_column[column][0]
        is_worded = measure.level is not None or measure.steps
        medians = np.full(len(profiles.sizes), np.nan) if is_worded else measure.typical[:-1]
        points.append(
            values.to_numpy() if values.dtype.kind in "ifM" else values.astype("str").to_numpy(object, na_value=None)
        )
        middles.append(pd.to_datetime(medians, unit="s").to_numpy() if measure.is_date else medians)
    return points, middles


def _principal(X: np.ndarray, names: tuple[str, ...], shown: np.ndarray, dimensions: int) -> Projection:
    from sklearn.decomposition import PCA

    most = max(2000, _PCA_CELLS // X.shape[1])
    sample = X if len(X) <= most else some_rows(X, None, most, np.random.default_rng(0))
    origin, found = sample.mean(axis=0), min(dimensions, *sample.shape)
    directions, explained = np.zeros((dimensions, X.shape[1])), np.zeros(dimensions)
    if np.ptp(sample, axis=0).any():
        pca = PCA(found, random_state=0).fit(sample - origin)
        directions[:found], explained[:found] = pca.components_, pca.explained_variance_ratio_
    axes = tuple(f"Component {axis + 1} ({share:.1%})" for axis, share in enumerate(explained))
    total = round(float(explained.sum()), 9)
    caveat = "." if total >= _FAITHFUL else ", so segments that overlap here may be apart in the rest."
    faithfulness = f"This map shows {percent(total)} of the variation{caveat}"
    loadings = pd.DataFrame(directions.T, list(names), list(axes))
    return Projection((X[shown] - origin) @ directions.T, shown, axes, faithfulness, explained, loadings, origin)


def _embedded(X: np.ndarray, shown: np.ndarray, kind: str) -> Projection:
    title = "UMAP" if kind == "umap" else "t-SNE"
    distinct, back = np.unique(X, axis=0, return_inverse=True)  # both methods stumble on repeated rows
    if len(distinct) < _LEAST_ROWS:
        raise InputError(f"{title} needs {_LEAST_ROWS} different rows and there are {len(distinct)}. Use the PCA map.")
    job, began = _turns.submit(_embed, distinct, kind), time.monotonic()
    try:
        while wait([job], timeout=0.5).not_done:
            report(f"Laying out the {title} map: {time.monotonic() - began:.0f} s.")
    finally:
        job.cancel()
    points, trust = job.result()
    faithfulness = (
        f"Trustworthiness is {trust:.2f} out of 1: how well rows that are neighbours here are neighbours in the data. "
        "The sizes of groups and the gaps between them mean little."
    )
    return Projection(points[back], shown, (f"{title} 1", f"{title} 2"), faithfulness)


def _embed(X: np.ndarray, kind: str) -> tuple[np.ndarray, float]:
    from sklearn.manifold import TSNE, trustworthiness
    from sklearn.neighbors import NearestNeighbors

    X = X - X.mean(axis=0)
    X = X / np.abs(X).max()  # both work in float32
    if kind == "umap":
        from kmapp.maps.umap_import import import_umap

        neighbours = min(15, len(X) - 1)
        distances, indices = NearestNeighbors(n_neighbors=neighbours).fit(X).kneighbors(X)
        with warnings.catch_warnings(action="ignore"):  # about features of UMAP that are not used here
            known = indices, distances.astype(np.float32)
            points = import_umap().UMAP(neighbours, precomputed_knn=known, random_state=0, n_jobs=1).fit_transform(X)
    else:
        start = "pca" if X.shape[1] > 1 else "random"
        points = TSNE(perplexity=min(30, (len(X) - 1) / 3), max_iter=500, init=start, random_state=0).fit_transform(X)
    some = np.random.default_rng(0).permutation(len(X))[:2000]
    return points.astype(float), float(trustworthiness(X[some], points[some], n_neighbors=min(10, (len(X) - 1) // 2)))
