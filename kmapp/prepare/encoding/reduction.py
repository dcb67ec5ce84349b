"""Fewer dimensions before clustering."""

from collections.abc import Sequence

import numpy as np

from kmapp.prepare.encoding.encoder import LinearMap
from kmapp.progress import report
from kmapp.settings.preparation import Preparation

EXACT_UP_TO = 1500  # rows or columns, whichever are fewer; exact PCA is cubic in that
MOST_COMPONENTS = 300  # beyond that size
POWER_ITERATIONS = 7


def projection_for(
    X: np.ndarray, names: Sequence[str], weights: np.ndarray | None, preparation: Preparation
) -> LinearMap | None:
    """None where there is nothing to reduce. X, which has a dimension for each name, is overwritten."""
    if preparation.reduce == "none" or min(X.shape) < 2 or not np.ptp(X, axis=0).any():
        return None
    report("Reducing the columns")
    mean = np.average(X, axis=0, weights=weights)
    roots = np.sqrt(np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum())[:, None]
    if preparation.reduce == "svd":
        axes = _leading_axes(X * roots, names, min(preparation.components, *X.shape))
    X -= mean  # before any product, which would lose the digits of a column far from zero
    X *= roots
    if preparation.reduce == "pca":
        axes = _principal_axes(X, names)
    shares = np.cumsum(np.square(X @ axes.T).sum(axis=0)) / np.einsum("ij,ij", X, X)
    kept = len(axes)
    if preparation.reduce == "pca":
        kept = min(int(shares.searchsorted(preparation.variance - 1e-12)) + 1, kept)
    origin = mean if preparation.reduce == "pca" else np.zeros_like(mean)
    components = _pointing_up(axes[:kept], names)
    return LinearMap(mean=origin.tolist(), components=components.tolist(), explained=float(shares[kept - 1]))


def _principal_axes(centred: np.ndarray, names: Sequence[str]) -> np.ndarray:
    if min(centred.shape) > EXACT_UP_TO:
        return _leading_axes(centred, names, MOST_COMPONENTS)
    if len(centred) < centred.shape[1]:
        return np.linalg.svd(centred, full_matrices=False)[2]
    return np.linalg.eigh(centred.T @ centred)[1].T[::-1]


def _leading_axes(X: np.ndarray, names: Sequence[str], count: int) -> np.ndarray:
    """By randomized SVD. Its random numbers go to the dimensions by name, so no order of the table changes it."""
    from sklearn.utils.extmath import randomized_svd

    by_name = np.argsort(names)
    axes = randomized_svd(X[:, by_name], count, n_iter=POWER_ITERATIONS, transpose=False, random_state=0)[2]
    return axes[:, np.argsort(by_name)]


def _pointing_up(axes: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Each axis with its largest loading positive; of equally large ones, the first by name."""
    by_name = np.argsort(names)
    largest = by_name[np.abs(axes[:, by_name]).round(9).argmax(axis=1)]
    return axes * np.sign(axes[np.arange(len(axes)), largest])[:, None]
