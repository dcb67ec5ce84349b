"""The methods that scikit-learn and SciPy provide, with defaults that work untouched and a bound on their rows."""

import warnings

import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist
from sklearn.cluster import DBSCAN, HDBSCAN, Birch, SpectralClustering
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import NOISE, Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.rows import assigned
from kmapp.errors import InputError, Notice
from kmapp.methods.job import Job
from kmapp.phrases import count, number
from kmapp.progress import report

MOST_DENSE_GROUPS = 50
_LONG, _WIDE = 100_000, 20  # rows and columns beyond which a method is given the smaller of its two samples
_TREE_ROWS, _TREE_ROWS_IF_LONG = 5000, 3000
_BIRCH_ROWS, _BIRCH_ROWS_IF_WIDE = 30_000, 10_000
_DENSITY_ROWS, _DENSITY_ROWS_IF_WIDE = 10_000, 4000
_GRAPH_ROWS = 4000
_USUAL_SUBCLUSTERS, _MOST_SUBCLUSTERS, _MOST_HALVINGS = 100, 10_000, 12
_MOST_PIECES = 10  # a neighbour graph in more has crumbled, and says nothing of k
_SMALLEST_GROUP = 0.025  # a share of the rows
_MOST_COLUMNS_FOR_A_TREE = 30  # in more, a search tree prunes nothing
_NEAREST = "every other row joined the segment of its nearest sampled row"


def agglomerative(job: Job) -> Clustering:
    rows = job.sample(_TREE_ROWS if len(job.X) <= _LONG else _TREE_ROWS_IF_LONG)
    euclidean = job.geometry.is_euclidean
    linkage = job.fitting.linkage or ("ward" if euclidean else "average")
    if linkage == "ward" and not euclidean:
        told = "Ward's linkage needs the Euclidean distance. Choose average, complete or single linkage."
        raise InputError(told, code="unsuitable-metric", option="linkage")
    tree = hierarchy.linkage(pdist(job.X[rows], **job.geometry.keywords), linkage)
    ranked = np.column_stack([tree[:, :2], np.arange(1, len(tree) + 1), tree[:, 3]])  # equal heights still give k
    labels = job.extended(rows, hierarchy.fcluster(ranked, job.wanted, "maxclust") - 1)
    return job.result(labels, notices=job.sampled_notice(rows, _NEAREST), evidence={"tree": tree, "leaves": rows})


def birch(job: Job) -> Clustering:
    rows = job.sample(_BIRCH_ROWS if job.X.shape[1] <= _WIDE else _BIRCH_ROWS_IF_WIDE)
    middle = job.X[rows].mean(axis=0)
    X = job.X[rows] - middle
    threshold = job.fitting.threshold or _suggested_threshold(job, X)
    for _ in range(_MOST_HALVINGS):
        report("Building the BIRCH tree")
        subclusters = Birch(threshold=threshold, n_clusters=None, compute_labels=False).fit(X).subcluster_centers_
        if len(subclusters) >= job.wanted or job.fitting.threshold:
            break
        threshold /= 2
    if not job.wanted <= len(subclusters) <= _MOST_SUBCLUSTERS:
        raise InputError(
            f"A threshold of {number(threshold)} gives {count(len(subclusters), 'subcluster')}; BIRCH needs from "
            f"{job.wanted} to {_MOST_SUBCLUSTERS:,} here. A smaller threshold gives more.",
            option="threshold",
        )
    groups = np.zeros(len(subclusters), int)
    if job.wanted > 1:
        groups = hierarchy.fcluster(hierarchy.ward(subclusters), job.wanted, "maxclust")
    labels = groups[assigned(job.X, subclusters + middle)[0]]
    return job.result(labels, notices=job.sampled_notice(rows, "every row then went to its nearest subcluster"))


def _suggested_threshold(job: Job, X: np.ndarray) -> float:
    """A subcluster is as wide as one of about a hundred k-means clusters would be."""
    few = X[:: 1 + len(X) // 3000]
    fine = distinct_rows(few, None, max(2 * job.wanted, min(_USUAL_SUBCLUSTERS, len(few) // 5)))
    fit = fit_kmeans(few, fine, job.fitting.changed(init="k-means++", refine=False, restarts=1, max_iter=10))
    return max((fit.inertia / len(few)) ** 0.5, 1e-6 * float(X.std())) or 1.0  # 0 if all rows are one


def spectral(job: Job) -> Clustering:
    """With no k, the neighbour graph decides if it falls into a few pieces; otherwise the suggestion does."""
    rows = job.sample(_GRAPH_ROWS)
    X = job.X[rows] - job.X[rows].mean(axis=0)
    links = kneighbors_graph(X, min(job.fitting.neighbors, max(1, len(X) // 3)))
    graph = 0.5 * (links + links.T)
    pieces, piece = connected_components(graph, directed=False)
    k = job.k or (pieces if 2 <= pieces <= _MOST_PIECES else job.suggested())
    if k >= len(X) - 1 > 0 and k not in (1, pieces):
        raise InputError(f"Spectral clustering into {k} needs at least {k + 2} rows. Choose a smaller k.", option="k")
    labels = piece if k == pieces else np.zeros(len(X), int)
    if k not in (1, pieces):
        # Factorising a graph is quick only if it is nearly flat; elsewhere iterating is up to 100 times faster.
        options = {"eigen_solver": "arpack" if X.shape[1] <= 3 else "lobpcg", "assign_labels": "cluster_qr"}
        model = SpectralClustering(k, affinity="precomputed", random_state=job.fitting.seed % 2**32, **options)
        with warnings.catch_warnings(action="ignore"):  # that the graph is in pieces, which is what it looks for
            labels = model.fit_predict(graph)
    return job.result(job.extended(rows, labels), notices=job.sampled_notice(rows, _NEAREST))


def dbscan(job: Job) -> Clustering:
    rows = job.sample(_DENSITY_ROWS)
    X = job.X[rows] - job.X[rows].mean(axis=0)
    usual = int(np.clip(2 * X.shape[1], 5, 20) + np.log2(max(1, len(X) / 50)))  # twice the columns; more in many rows
    least = min(job.fitting.min_samples or usual, max(2, len(X) // 3))
    neighbours = NearestNeighbors(n_neighbors=least, **job.geometry.keywords).fit(X)
    radii = np.sort(neighbours.kneighbors(X[:: 1 + len(X) // 1000])[0][:, -1])
    eps = job.fitting.eps or _suggested_eps(radii)
    model = DBSCAN(eps, min_samples=least, **job.geometry.keywords).fit(X)
    _require_groups(model.labels_, f"no row has {least} rows within {number(eps)}", "Raise eps", "eps")
    labels = job.extended(rows, model.labels_, model.core_sample_indices_, eps)
    chosen = f"A dense row has {least} rows within {number(eps)}, chosen from the k-distance curve."
    notices = job.sampled_notice(rows, "every other row joined a dense row within eps, or is noise")
    if not job.fitting.eps:
        notices += (Notice(chosen, code="eps-chosen", option="eps"),)
    return _dense_result(job, labels, notices, {"radii": radii, "eps": eps, "least": least})


def _suggested_eps(ascending: np.ndarray) -> float:
    """The curve's bend, or the usual fence for outliers if that is higher: the bend alone breaks up sparser groups."""
    curve = ascending[: max(2, int(0.995 * len(ascending)))]  # one far row must not decide
    bend = float(curve[(np.linspace(curve[0], curve[-1], len(curve)) - curve).argmax()])
    low, high = np.quantile(ascending, [0.25, 0.75])
    fence = float(min(curve[-1], high + 1.5 * (high - low)))
    if eps := max(bend, fence):
        return eps * (1 + 1e-9)  # so that a row at just that distance is within it
    return float(ascending[-1]) / 2 or 1e-9  # most rows are repeats


def hdbscan(job: Job) -> Clustering:
    rows = job.sample(_DENSITY_ROWS if job.X.shape[1] <= _WIDE else _DENSITY_ROWS_IF_WIDE)
    X, metric = job.X[rows] - job.X[rows].mean(axis=0), job.geometry.keywords
    size = max(5, int(_SMALLEST_GROUP * len(X)))
    if job.fitting.min_cluster_size:
        size = round(job.fitting.min_cluster_size * len(X) / len(job.X))
    size = max(2, min(size, len(X) // 2))
    least = min(job.fitting.min_samples or min(size, 10), len(X))
    search = "brute" if job.geometry.is_euclidean and X.shape[1] > _MOST_COLUMNS_FOR_A_TREE else "auto"
    model = HDBSCAN(size, least, metric=metric.pop("metric"), metric_params=metric or None, algorithm=search, copy=True)
    labels = model.fit_predict(X)
    _require_groups(labels, "the rows form one cloud, or none", "Lower the smallest group's size", "min_cluster_size")
    radius = np.inf
    if len(rows) < len(job.X):
        radius = NearestNeighbors(n_neighbors=1, **job.geometry.keywords).fit(X[labels >= 0]).kneighbors()[0].max()
    return _dense_result(job, job.extended(rows, labels, radius=radius), job.sampled_notice(rows, _NEAREST), {})


def _require_groups(labels: np.ndarray, cause: str, remedy: str, option: str) -> None:
    if labels.max() < 0:
        told = f"No dense groups were found: {cause}. {remedy}, or use k-means to slice the table."
        raise InputError(told, code="no-dense-groups", option=option)


def _dense_result(job: Job, labels: np.ndarray, notices: tuple[Notice, ...], evidence: dict[str, object]) -> Clustering:
    specks = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")[MOST_DENSE_GROUPS:]
    if len(specks):
        told = f"Only the {MOST_DENSE_GROUPS} largest groups are kept; {len(specks):,} smaller ones count as noise."
        labels = np.where(np.isin(labels, specks), NOISE, labels)
        notices += (Notice(told, warning=True, code="small-groups-dropped"),)
    return job.result(labels, notices=notices, evidence=evidence)
