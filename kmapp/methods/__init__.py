"""Prepared features -> Clustering, for whichever method and start the settings name."""

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.minibatch import fit_minibatch
from kmapp.methods.starts import chosen_start
from kmapp.prepare import Features
from kmapp.settings import Fitting

_FITS = {"kmeans": fit_kmeans, "minibatch": fit_minibatch}


def cluster(features: Features, k: int, fitting: Fitting) -> Clustering:
    """Clusters are numbered largest first."""
    return cluster_rows(features.X, features.weights, k, fitting, chosen_start(features, k, fitting)).largest_first()


def cluster_rows(
    X: np.ndarray, weights: np.ndarray | None, k: int, fitting: Fitting, start: np.ndarray | None
) -> Clustering:
    return _FITS[fitting.method](X, k, fitting, weights, start)  # type: ignore[operator]
