"""Gaussian mixtures, from scikit-learn, with starts that find stretched groups and k chosen by BIC."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.mixture import GaussianMixture

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import one_blas_thread
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.mixtures import Gaussian
from kmapp.errors import InputError, Notice
from kmapp.methods.job import Job
from kmapp.methods.mixtures.bic import bic_notices, by_bic
from kmapp.settings import Fitting

MOST_COLUMNS = 300
_SEARCH_ROWS = 2000
_FEWEST_ROWS, _MOST_ROWS, _ROW_BUDGET = 5000, 50_000, 4_000_000  # the budget is of rows times columns squared
_LEAST_VARIANCE = 1e-3  # a share of the columns' mean variance
_MAX_ITER = 200


class EmRun(NamedTuple):
    """Enough to take the winning run's steps again."""

    start: GaussianMixture  # not fitted
    middle: np.ndarray  # what was taken from every row
    phases: list[tuple[np.ndarray, int]]  # the rows' positions in the job, and the iterations on them


def gmm(job: Job) -> Clustering:
    with one_blas_thread():
        return _mixture(job)


def _mixture(job: Job) -> Clustering:
    if job.X.shape[1] > MOST_COLUMNS:
        told = f"A Gaussian mixture takes up to {MOST_COLUMNS} columns. Reduce them by PCA first."
        raise InputError(told, code="too-many-columns", option="reduce")
    rows = job.sample(max(_FEWEST_ROWS, min(_MOST_ROWS, _ROW_BUDGET // job.X.shape[1] ** 2)))
    searched = job.sample(max(_SEARCH_ROWS, 5 * (job.k or 0)))
    few = job.X[searched]
    middle = few.mean(axis=0)  # far from zero, scikit-learn's variances lose their digits
    few, centred = few - middle, replace(job, start=None if job.start is None else job.start - middle)

    def fitted(k: int) -> tuple[GaussianMixture, float]:
        model = _best_start(centred, few, k)
        return model, model.bic(few)

    model, scores = (fitted(job.k)[0], {}) if job.k else by_bic(fitted, few)
    run = EmRun(clone(model), middle, [(searched, model.n_iter_)])
    if len(rows) > len(few):
        with warnings.catch_warnings(action="ignore"):
            model.set_params(warm_start=True).fit(job.X[rows] - middle)
        run.phases.append((rows, model.n_iter_))
    whiteners = [factor if factor.ndim == 2 else np.diag(factor) for factor in model.precisions_cholesky_]
    parts = [Gaussian(share=share, whitener=one.tolist()) for share, one in zip(model.weights_, whiteners, strict=True)]
    soft, centers = replace(job, geometry=job.geometry.changed(gaussians=parts)), model.means_ + middle
    notices = job.sampled_notice(rows, "every row then went to its likeliest component")
    notices += bic_notices(scores)
    if not model.converged_:
        told = "The mixture had not settled at its iteration limit."
        notices += (Notice(told, warning=True, code="iteration-limit", option="max_iter", advice="Raise the limit."),)
    evidence = {"bic": scores, "bic_rows": len(few), "em": run}
    return soft.placed(centers, notices=notices, evidence=evidence)


def _best_start(job: Job, X: np.ndarray, k: int) -> GaussianMixture:
    """k-means cuts across stretched groups, so it is also run where the spread inside clusters has been evened out."""
    k, fitting = distinct_rows(X, None, k), job.fitting.changed(max_iter=None)
    starts = [fit_kmeans(X, k, fitting, start=job.start, effort=0.2).largest_first().labels]
    if job.start is None and 1 < k <= len(X) // (10 * X.shape[1]):
        evened = X
        for pieces in (8 * k, 8 * k, 4 * k, 2 * k, k, k):  # small pieces lie within one group, and show its shape
            fit = fit_kmeans(evened, distinct_rows(X, None, min(pieces, len(X) // 4)), Fitting(restarts=1), effort=0.02)
            inside = evened - fit.centers[fit.labels]
            spreads, axes = np.linalg.eigh(inside.T @ inside)
            evened = evened @ (axes / np.sqrt(spreads.clip(1e-3 * spreads[-1] or 1.0)))
        starts.append(fit.largest_first().labels)
    distinct = {labels.tobytes(): labels for labels in starts}.values()
    return max((_fitted(job, X, labels) for labels in distinct), key=lambda model: model.lower_bound_)


def _fitted(job: Job, X: np.ndarray, labels: np.ndarray) -> GaussianMixture:
    """The floor on variances keeps a component from collapsing onto repeated values."""
    groups = [X[labels == at] for at in np.unique(labels)]
    floor = _LEAST_VARIANCE * float(X.var(axis=0).mean()) or 1e-12
    full = len(X) >= 3 * len(groups) * X.shape[1]  # with fewer rows, covariances cannot be estimated
    spreads = [np.atleast_2d(np.cov(group.T, bias=True)) + floor * np.eye(X.shape[1]) for group in groups]
    model = GaussianMixture(
        len(groups),
        covariance_type="full" if full else "diag",
        reg_covar=floor,
        max_iter=job.fitting.max_iter or _MAX_ITER,
        weights_init=[len(group) / len(X) for group in groups],
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=np.array([np.linalg.inv(one) if full else 1 / one.diagonal() for one in spreads]),
    )
    with warnings.catch_warnings(action="ignore"):  # that it did not converge, which is told as a notice
        return model.fit(X)
