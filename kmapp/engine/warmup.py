"""Compile every kernel, or load it from Numba's cache, before anyone is waiting for it."""

import numpy as np

from kmapp.engine.fit import fit_kmeans
from kmapp.engine.placement import place
from kmapp.engine.silhouette import silhouette
from kmapp.settings import Fitting


def warm_up() -> None:
    X = np.random.default_rng(0).normal(size=(60, 2))
    silhouette(X, fit_kmeans(X, 3, Fitting()).labels)
    place(X, X[:2])
    fit_kmeans(X, 2, Fitting(), start=np.array([[0.0, 0.0], [99.0, 99.0]]))  # an empty cluster
    fit_kmeans(np.tile(X, (100, 1)), 2, Fitting(), effort=0.1)  # a search on a sample
