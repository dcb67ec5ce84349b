"""k-means and its near relations: mini-batch, spherical for the cosine distance, and DTW averages of curves."""

from dataclasses import replace

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.geometry import tslearn
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.minibatch import fit_minibatch
from kmapp.engine.rows import Rows, Tally
from kmapp.methods.job import Job
from kmapp.methods.medoids import medoid_rows, pair_rows


class _OnSphere(Tally):
    def means(self) -> np.ndarray:
        return _unit(super().means())


class _SphericalRows(Rows):
    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]:
        tally, filled = super().fill_empty(tally)
        return _OnSphere(tally.centers, tally.sums), filled


def _unit(centers: np.ndarray) -> np.ndarray:
    return centers / np.maximum(np.linalg.norm(centers, axis=1, keepdims=True), 1e-300)


def kmeans(job: Job) -> Clustering:
    if job.geometry.metric == "dtw":
        return _averaged_curves(job)
    return _spherical_if_asked(job, fit_kmeans(job.X, job.wanted, job.fitting, job.weights, job.start))


def minibatch(job: Job) -> Clustering:
    return _spherical_if_asked(job, fit_minibatch(job.X, job.wanted, job.fitting, job.weights, job.start))


def _spherical_if_asked(job: Job, fit: Clustering) -> Clustering:
    """The direction of the mean is what maximises the cosines, so the same loop goes on with centres of length 1."""
    if not (job.unit_rows and fit.trace):
        return fit
    rows, limit = _SphericalRows(job.X, job.weights), job.fitting.max_iter or default_max_iter(len(job.X))
    run = run_lloyd(rows, _unit(fit.centers), limit, job.fitting.tol)
    trace = replace(
        fit.trace,
        steps=fit.trace.steps + run.steps,
        stop=run.stop,
        iterations=fit.trace.iterations + run.iterations,
        plain_inertia=run.plain_inertia,  # the figures from before the scaling do not compare with it
        sphere_steps=len(run.steps),
    )
    return Clustering.traced(rows.labels, trace)


def _averaged_curves(job: Job) -> Clustering:
    """DTW barycentre averaging (Petitjean et al. 2011), started from the medoids."""
    rows = job.sample(pair_rows(job))
    sample = replace(job, X=job.X[rows], weights=None if job.weights is None else job.weights[rows])
    start = sample.X[medoid_rows(sample)][:, :, None]
    options = {"metric": "dtw", "max_iter": job.fitting.max_iter or 5, "max_iter_barycenter": 5, "init": start}
    model = tslearn("clustering").TimeSeriesKMeans(job.wanted, random_state=job.fitting.seed, **options)
    model.fit(sample.X[:, :, None])
    centers = np.ascontiguousarray(model.cluster_centers_[:, :, 0])
    notices = job.sampled_notice(rows, "every row then went to its nearest typical curve")
    return job.result(job.geometry.place(job.X, centers).labels, centers, notices=notices)
