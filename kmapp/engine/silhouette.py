"""Silhouettes (Rousseeuw 1987): how much nearer a row is to its own cluster than to the next, from -1 to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmapp.engine.checks import checked_matrix
from kmapp.engine.compiled.pairs import Sums, add_distances
from kmapp.engine.compiled.threads import each
from kmapp.engine.compiled.tiles import TILE
from kmapp.engine.geometry import Geometry
from kmapp.engine.rows import read_only
from kmapp.errors import InputError
from kmapp.progress import report

EXACT_BUDGET = 2e10  # pairs of rows times (columns + 10): about 30,000 rows of 10 columns
_WARPING_BUDGET = 5e8  # pairs of curves times pairs of their points
_SLOWER = 100  # how many times longer SciPy takes over a pair of rows, for other distances
_WORTH_A_REPORT = 1e9  # in rough processor cycles

_JOB = 512  # rows of one cluster measured together
_JOBS_AT_ONCE = 32  # each holds a number for every row
_LEAST_PER_CLUSTER = 64


@dataclass(frozen=True, eq=False)
class Silhouette:
    mean: float  # NaN with fewer than two clusters
    error: float  # the standard error; 0 when every row was measured
    rows: np.ndarray  # the rows measured, cluster by cluster
    values: np.ndarray
    cluster_means: np.ndarray
    sampled: bool


def silhouette_samples(X: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """The silhouette of every row against every other, in memory linear in the rows.

    With a the mean distance to the other rows of its cluster, and b that to the rows of the nearest other cluster,
    a row's silhouette is (b - a) / max(a, b). Distances are Euclidean, and nothing is sampled.

    Parameters
    ----------
    X : array-like of shape (rows, columns)
        Finite numbers.
    labels : array-like of shape (rows,)
        Each row's cluster, under any names. There must be at least two.

    Returns
    -------
    ndarray of shape (rows,)
        From -1 to 1, to about six digits. A row that is alone in its cluster has 0.

    References
    ----------
    P. J. Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
    Journal of Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> import kmapp
    >>> kmapp.silhouette_samples([[0], [2], [10]], ["a", "a", "b"]).round(3).tolist()
    [0.8, 0.75, 0.0]
    """
    matrix, given = checked_matrix(X), np.asarray(labels)
    if given.shape != (len(matrix),):
        raise InputError(f"There must be one label for each of the {len(matrix):,} rows, not the shape {given.shape}.")
    clusters, codes = np.unique(given, return_inverse=True)
    if len(clusters) < 2:
        raise InputError("A silhouette compares clusters, so the labels must hold at least two.")
    measured, values = silhouette(matrix, codes, budget=np.inf), np.empty(len(matrix))
    values[measured.rows] = measured.values
    return values


def silhouette(
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None = None,
    budget: float = EXACT_BUDGET,
    geometry: Geometry | None = None,
) -> Silhouette:
    """Exact within the budget; past it, from a sample of each cluster, reweighted. Noise rows take no part."""
    members = cluster_members(labels if weights is None else np.where(weights > 0, labels, -1))
    present = [cluster for cluster, rows in enumerate(members) if len(rows)]
    cluster_means = np.full(len(members), np.nan)
    if len(present) < 2:
        return Silhouette(np.nan, 0.0, np.empty(0, int), np.empty(0), cluster_means, sampled=False)
    members = [members[cluster] for cluster in present]
    total, pairs = sum(map(len, members)), budget / (X.shape[1] + 10)
    plain = geometry is None or geometry.is_euclidean
    if geometry and not plain:
        pairs = min(pairs, _WARPING_BUDGET / X.shape[1] ** 2 if geometry.metric == "dtw" else pairs / _SLOWER)
    measured = others = members
    if total**2 > pairs:
        rng, share = np.random.default_rng(0), np.sqrt(pairs / 4) / total
        wanted = [max(_LEAST_PER_CLUSTER, int(share * len(rows))) for rows in members]
        others = [
            rng.choice(rows, min(len(rows), 2 * n), replace=False) for rows, n in zip(members, wanted, strict=True)
        ]
        measured = [rows[:n] for rows, n in zip(others, wanted, strict=True)]
    if geometry and not plain:
        values = _by_any_distance(X, weights, measured, others, geometry)
    else:
        values = _values(read_only(X), read_only(weights), measured, others)

    masses, variances = np.empty(len(members)), np.empty(len(members))
    for at, (all_rows, rows, own) in enumerate(zip(members, measured, values, strict=True)):
        masses[at] = len(all_rows) if weights is None else weights[all_rows].sum()
        cluster_means[present[at]] = np.average(own, weights=None if weights is None else weights[rows])
        variances[at] = own.var() / len(rows) * (1 - len(rows) / len(all_rows))
    shares, rows = masses / masses.sum(), np.concatenate(measured)
    mean, error = float(shares @ cluster_means[present]), float(np.sqrt(shares**2 @ variances))
    return Silhouette(mean, error, rows, np.concatenate(values), cluster_means, sampled=len(rows) < total)


def cluster_members(labels: np.ndarray, k: int = 0) -> list[np.ndarray]:
    """The positions of each cluster's rows, in order; noise is left out."""
    sizes = np.bincount(labels + 1, minlength=k + 1)
    order = np.argsort(labels.astype(np.min_scalar_type(-len(sizes))), kind="stable")  # small types sort by radix
    return np.split(order, np.cumsum(sizes)[:-1])[1:]


def _by_any_distance(
    X: np.ndarray, weights: np.ndarray | None, measured: list[np.ndarray], others: list[np.ndarray], geometry: Geometry
) -> list[np.ndarray]:
    order, starts, values = np.concatenate(others), np.cumsum([0, *map(len, others[:-1])]), []
    masses = np.ones(len(X)) if weights is None else weights
    totals = np.add.reduceat(masses[order], starts)
    for own, rows in enumerate(measured):
        sums = np.add.reduceat(geometry.between(X[rows], X[order]) * masses[order], starts, axis=1)
        inside = sums[:, own] / np.maximum(totals[own] - masses[rows], 1e-300)
        outside = np.delete(sums / totals, own, axis=1).min(axis=1)
        values.append(_contrast(inside, outside, len(others[own])))
    return values


def _contrast(inside: np.ndarray, outside: np.ndarray, cluster_size: int) -> np.ndarray:
    if cluster_size == 1:
        return np.zeros(len(inside))
    return (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)


def _values(
    X: np.ndarray, weights: np.ndarray, measured: list[np.ndarray], others: list[np.ndarray]
) -> list[np.ndarray]:
    """When every row is measured, a distance between two clusters is worked out once and serves both its rows."""
    order, edges, mutual = np.concatenate(others), np.cumsum([0, *map(len, others)]), measured is others
    jobs = [(own, at) for own, rows in enumerate(measured) for at in range(0, len(rows), _JOB)]
    sample = X[np.concatenate([rows[:_LEAST_PER_CLUSTER] for rows in others])]
    scale = 1 / (float(np.ptp(sample, axis=0).max()) or 1.0)
    work = sum(map(len, measured)) * len(order) * (X.shape[1] + 10) / 32

    def measure(job: tuple[int, int]) -> Sums:
        own, at = job
        rows = measured[own][at : at + _JOB]
        padded = np.resize(rows, -(-len(rows) // TILE) * TILE)
        sums = Sums.starting(len(padded), len(order) * mutual, weights[rows] if len(weights) else np.ones(len(rows)))
        origin = X[rows].mean(axis=0, dtype=float)  # near the rows, so that float32 keeps their digits
        add_distances(X, weights, padded, own, order, edges, origin, scale, sums)
        return sums

    values, earlier, to_own, mass = [], np.full(len(order), np.inf), np.zeros(len(order)), 0.0
    for first in range(0, len(jobs), _JOBS_AT_ONCE):
        if work > _WORTH_A_REPORT:
            report("Measuring silhouettes", first / len(jobs))
        some = jobs[first : first + _JOBS_AT_ONCE]
        for (own, at), sums in zip(some, each(measure, some, work), strict=True):
            count, later = min(_JOB, len(measured[own]) - at), slice(edges[own + 1], None)
            outside = np.minimum(sums.outside[:count], earlier[edges[own] + at :][:count])
            values.append(_contrast(sums.inside[:count], outside, len(others[own])))
            if mutual:
                to_own, mass = to_own + sums.back, mass + sums.masses.sum(dtype=float)
                if at + count == len(measured[own]):
                    earlier[later] = np.minimum(earlier[later], to_own[later] / mass)
                    to_own, mass = np.zeros(len(order)), 0.0
    return np.split(np.concatenate(values), np.cumsum([len(rows) for rows in measured])[:-1])
