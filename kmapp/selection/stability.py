"""Would the same segments come out of a slightly different table? (Hennig's bootstrap, 2007)"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.contingency import best_pairs, overlaps
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.sampling import stratified
from kmapp.engine.shaping import Shaped
from kmapp.engine.sizes.fit import Problem, nearest_fit
from kmapp.engine.sizes.limits import Limits
from kmapp.errors import InputError
from kmapp.methods import METHODS, cluster
from kmapp.methods.job import Job
from kmapp.methods.medoids import pair_rows
from kmapp.methods.shaping import splitting
from kmapp.progress import step
from kmapp.settings import Fitting

Refit = Callable[[np.ndarray, np.ndarray, int, int], np.ndarray]  # rows, their weights, k and a seed -> labels

MOST_ROWS = 3000
_LIMITED_STARTS, _LIMITED_TOL = 3, 1e-3


def refit_kmeans(X: np.ndarray, weights: np.ndarray, k: int, seed: int) -> np.ndarray:
    return fit_kmeans(X, k, Fitting(seed=seed, restarts=1), weights, effort=0.05).labels


@dataclass(frozen=True, eq=False)
class Reshaping:
    """Takes a fit's merges and splits again, on the clusters of a refit that match those that they were made on."""

    job: Job
    original: Clustering
    shaped: Shaped

    def repeated(self, found: np.ndarray, positions: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
        """`found` has the refit's label for each of `positions` in the job's rows."""
        job, labels = self.job.of_rows(positions, weights), self.original.labels[positions]
        job, found = replace(job, fitting=job.fitting.changed(seed=seed)), found.copy()
        for one, k in self.shaped.stages:
            match = best_pairs(overlaps(labels, found, k, weights))
            members = np.isin(found, [match[at] for at in one.clusters if at in match])
            if members.any():
                parts = _parts(job.of_rows(members), len(one.centers)) if one.type == "split" else 0
                found[members] = found.max() + 1 + parts
            labels = one.relabelled(labels, k, job.X, job.missing)
        return found


def _parts(job: Job, into: int) -> np.ndarray | int:
    job = splitting(job, into)
    fitting = job.fitting.changed(restarts=METHODS[job.fitting.method].refit_restarts)
    try:
        return cluster(replace(job, fitting=fitting)).labels
    except InputError:
        return 0


def stability(
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None,
    refit: Refit = refit_kmeans,
    rounds: int = 20,
    most: int = MOST_ROWS,
    k: int = 0,
    order: np.ndarray | None = None,
    reshaping: Reshaping | None = None,
) -> np.ndarray:
    """Per cluster, the mean Jaccard similarity to its best match among the clusters of each resampled refit."""
    rows, stands_for = stratified(labels, most, order)
    k = k or int(labels.max()) + 1
    X, labels, masses = X[rows], labels[rows], stands_for * (1 if weights is None else weights[rows])

    def best_matches(seed: int) -> np.ndarray:
        with step("Refitting on resampled rows", seed / rounds):
            drawn, times = np.unique(np.random.default_rng(seed).integers(len(X), size=len(X)), return_counts=True)
            sample, mass = X[drawn], times * masses[drawn]
            if not (supported := distinct_rows(sample, mass, reshaping.original.k if reshaping else k)):
                return np.full(k, np.nan)
            found = refit(sample, mass, supported, seed)
            if reshaping:
                found = reshaping.repeated(found, rows[drawn], mass, seed)
            similarity = overlaps(labels[drawn], found, k, stands_for[drawn])
            return np.where(np.isin(np.arange(k), labels[drawn]), similarity.max(axis=1, initial=0), np.nan)

    matches = np.array(each(best_matches, range(rounds)))
    return np.nansum(matches, axis=0) / np.maximum(np.isfinite(matches).sum(axis=0), 1)


def _stability_within(job: Job, limits: Limits, fit: Clustering, reshaping: Reshaping | None) -> np.ndarray:
    """Each refit keeps to the same shares of its own rows. A last column carries each row's amount per weight."""

    def refit(cells: np.ndarray, weights: np.ndarray, k: int, seed: int) -> np.ndarray:
        X = np.ascontiguousarray(cells[:, :-1])
        start = job.start if k == fit.original.k else None
        fitting = Fitting(seed=seed, restarts=_LIMITED_STARTS, tol=_LIMITED_TOL)
        free = fit_kmeans(X, k, fitting.changed(restarts=1), weights, start, effort=0.05)
        problem = Problem(X, weights, limits.on(cells[:, -1] * weights))
        return nearest_fit(problem, free, fitting, search=start is None).labels

    cells = np.column_stack([job.X, limits.amounts if job.weights is None else limits.amounts / job.weights])
    return stability(cells, fit.labels, job.weights, refit, 10, MOST_ROWS // 2, fit.k, job.order, reshaping)


def stability_of(job: Job, fit: Clustering) -> np.ndarray:
    """By the method itself. A start that the user chose is kept; slower methods get fewer, smaller refits."""
    reshaping = Reshaping(job, fit.original, fit.geometry.shaped) if fit.geometry.shaped else None
    if limits := job.limits:
        return _stability_within(job, limits, fit, reshaping)
    if METHODS[job.fitting.method].minimises_inertia and job.geometry.is_euclidean and job.start is None:
        return stability(job.X, fit.labels, job.weights, k=fit.k, order=job.order, reshaping=reshaping)

    restarts = METHODS[job.fitting.method].refit_restarts

    def refit(cells: np.ndarray, weights: np.ndarray, k: int, seed: int) -> np.ndarray:
        start = job.start if job.start is not None and len(job.start) == k else None
        # A sample is thinner, so densities are chosen afresh.
        fitting = job.fitting.changed(seed=seed, restarts=restarts, eps=None, min_cluster_size=None)
        fitting = fitting.changed(method="kmedoids") if job.geometry.metric == "dtw" else fitting
        try:
            return cluster(replace(job.of_cells(cells, weights), k=k, start=start, fitting=fitting)).labels
        except InputError:
            return np.full(len(cells), -1)

    most = min(1500, pair_rows(job) // 2)
    return stability(job.cells, fit.labels, job.weights, refit, 10, most, fit.k, job.order, reshaping)
