"""k-means and its near relations: mini-batch, and spherical for the cosine distance."""

from dataclasses import replace

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.minibatch import fit_minibatch
from kmapp.engine.rows import Rows, Tally
from kmapp.engine.sizes.fit import Problem, fit_within, may_search
from kmapp.methods.curves import averaged_curves
from kmapp.methods.job import Job
from kmapp.methods.sizes import size_notices
from kmapp.settings import Fitting

EXACT_ROWS = 50_000  # on more, the last few rows to settle take longer than they are worth


class _OnSphere(Tally):
    def move(self) -> tuple[np.ndarray, float, float]:
        directions = _unit(super().move()[0])
        return directions, float(np.linalg.norm(directions - self.centers)), self.inertia_about(directions)


class _SphericalRows(Rows):
    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]:
        tally, filled = super().fill_empty(tally)
        return _OnSphere(tally.centers, tally.sums), filled


def _unit(centers: np.ndarray) -> np.ndarray:
    return centers / np.maximum(np.linalg.norm(centers, axis=1, keepdims=True), 1e-300)


def kmeans(job: Job) -> Clustering:
    if job.geometry.metric == "dtw":
        return averaged_curves(job)
    if job.fitting.tol == Fitting().tol and _runs_to_the_end(job):
        job = replace(job, fitting=job.fitting.changed(tol=0))
    return _finished(job, fit_kmeans(job.X, job.wanted, job.fitting, job.weights, job.start))


def _runs_to_the_end(job: Job) -> bool:
    """One far row makes the default tolerance wide, and where no refinement follows, nothing finishes the job."""
    unrefined = job.start is not None or not job.fitting.refine or job.fitting.init == "stream"
    return unrefined and len(job.X) <= EXACT_ROWS


def minibatch(job: Job) -> Clustering:
    return _finished(job, fit_minibatch(job.X, job.wanted, job.fitting, job.weights, job.start))


def _finished(job: Job, plain: Clustering) -> Clustering:
    """Under size limits the centres stay plain means, since prices move the borders anyway."""
    fit = spherical_if_asked(job, plain)
    if not (limits := job.limits):
        return fit
    if not limits.are_met_by(fit.labels, fit.k):
        fit = fit_within(Problem(job.X, job.weights, limits), plain, job.fitting, may_search(job.fitting, job.start))
    return replace(fit, notices=tuple(size_notices(job.X, limits, plain, fit)))


def spherical_if_asked(job: Job, fit: Clustering) -> Clustering:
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
