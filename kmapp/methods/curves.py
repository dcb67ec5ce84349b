"""k-means for curves under DTW, whose centres are DTW barycentres (Petitjean, Ketterlin and Gançarski 2011)."""

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.compiled.warping import aligned_mean
from kmapp.engine.rows import read_only
from kmapp.engine.silhouette import cluster_members
from kmapp.methods.job import Job
from kmapp.methods.medoids import medoid_rows, pair_rows
from kmapp.progress import report

_MAX_ITER = 10
_NEGLIGIBLE = 1e-3  # a share of the squared distances
_ALIGNMENTS = 5  # for each barycentre, in each iteration


def averaged_curves(job: Job) -> Clustering:
    """Lloyd's loop on a sample, started from its medoids."""
    rows = job.sample(pair_rows(job))
    sample = job.of_rows(rows)
    centers, cost = sample.X[medoid_rows(sample)], np.inf
    for _ in range(job.fitting.max_iter or _MAX_ITER):
        report(f"Averaging {len(centers)} typical curves")
        found = job.geometry.place(sample.X, centers)
        before, cost = cost, float(np.average(found.distance**2, weights=sample.weights))
        if before - cost <= _NEGLIGIBLE * cost:
            break
        centers = _moved(sample, centers, found.labels)
    return job.placed(centers, notices=job.sampled_notice(rows, "every row then went to its nearest typical curve"))


def _moved(job: Job, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    weights = np.ones(len(job.X)) if job.weights is None else job.weights
    members = cluster_members(labels, len(centers))

    def moved(cluster: int) -> np.ndarray:
        own = members[cluster]
        return barycenter(job.X[own], weights[own], centers[cluster]) if len(own) else centers[cluster]

    return np.array(each(moved, range(len(centers))))


def barycenter(curves: np.ndarray, weights: np.ndarray, start: np.ndarray, alignments: int = _ALIGNMENTS) -> np.ndarray:
    """No alignment raises the weighted sum of squared distances to the curves."""
    center = start
    for _ in range(alignments):
        center = aligned_mean(read_only(curves), read_only(weights), read_only(center))
    return center
