"""Distances that come down to a plain one in another space, and the space in which to look for k."""

from dataclasses import replace

import numpy as np

from kmapp.engine.geometry import Geometry
from kmapp.errors import InputError
from kmapp.methods.job import Job
from kmapp.methods.medoids import pair_rows
from kmapp.prepare import CategoryColumn, Encoder, Features, NumberColumn
from kmapp.prepare.encoding.encoder import LinearMap
from kmapp.settings import Fitting

RESHAPING = ("cosine", "mahalanobis", "gower")
_SCALING_AXES = 10
_PLAIN = {"cosine": "euclidean", "mahalanobis": "euclidean", "gower": "manhattan"}


def geometry_for(metric: str, fitting: Fitting) -> Geometry:
    return Geometry.for_fitting(metric=_PLAIN.get(metric, metric), p=fitting.p if metric == "minkowski" else 2)


def embedded(features: Features, metric: str) -> Features:
    """The change goes into the Encoder, so new rows get it too."""
    encoder, X = features.encoder, features.X
    metric = "cosine" if features.natural_metric == "cosine" else metric
    if metric == "mahalanobis":
        encoder, X = _whitened(encoder, X, features.weights)
    elif metric == "gower":
        if encoder.projection:
            raise InputError(
                "Gower's distance compares the columns themselves. Turn the reduction off, or choose another."
            )
        encoder, X = _by_ranges(encoder, X)
    elif metric == "cosine" and not encoder.unit_rows:
        encoder, X = encoder.changed(unit_rows=True), X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)
    return features if X is features.X else replace(features, encoder=encoder, X=np.ascontiguousarray(X))


def _whitened(encoder: Encoder, X: np.ndarray, weights: np.ndarray | None) -> tuple[Encoder, np.ndarray]:
    mean = np.average(X, axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(X.T, aweights=weights, bias=True)))
    kept = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1]  # a direction with no spread has no scale
    if not len(kept):
        return encoder, X
    components = (axes[:, kept] / np.sqrt(variances[kept])).T
    whitened = (X - mean) @ components.T
    if earlier := encoder.projection:
        inner = np.array(earlier.components)
        mean, components = earlier.mean + mean @ np.linalg.pinv(inner).T, components @ inner
    explained = earlier.explained if earlier else 1.0
    projection = LinearMap(mean=mean.tolist(), components=components.tolist(), explained=explained)
    return encoder.changed(projection=projection), whitened


def _by_ranges(encoder: Encoder, X: np.ndarray) -> tuple[Encoder, np.ndarray]:
    """Rescaled so that the Manhattan distance is Gower's: the mean, over columns, of a difference from 0 to 1."""
    plain = [column for column in encoder.columns if isinstance(column, NumberColumn | CategoryColumn)]
    total, columns, factors = sum(column.weight for column in plain), [], list[float]()
    for column in plain:
        own = X[:, len(factors) : len(factors) + len(column.names)]
        span = 2 * column.height * column.weight if column.type == "category" else float(np.ptp(own, axis=0).sum())
        factor = column.weight / total / (span or 1.0)
        columns.append(column.changed(weight=column.weight * factor))
        factors += [factor] * len(column.names)
    return encoder.changed(columns=columns), X * factors


def euclidean_space(job: Job) -> tuple[np.ndarray, np.ndarray | None]:
    """Rows and weights in which straight-line distance means what the metric does.

    Shifted curves are far apart as they stand, so for DTW a sample is laid out by its distances (classical scaling).
    """
    if job.geometry.metric != "dtw":
        return job.X, job.weights
    rows = job.sample(pair_rows(job))
    sample = job.X[rows]
    squares = job.geometry.between(sample, sample) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    sizes, axes = np.linalg.eigh(-centred / 2)
    widest_first = (axes * np.sqrt(sizes.clip(0)))[:, ::-1]
    return np.ascontiguousarray(widest_first[:, :_SCALING_AXES]), job.of_rows(rows).weights
