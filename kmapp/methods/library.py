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
_NEAREST = "every other row joined the segment of its nearest sampled row"


def agglomerative(job: Job) -> Clustering:
    rows, euclidean = job.sample(5000 if len(job.X) <= 100_000 else 3000), job.geometry.is_euclidean
    linkage = job.fitting.linkage or ("ward" if euclidean else "average")
    if linkage == "ward" and not euclidean:
        raise InputError("Ward's linkage needs the Euclidean distance. Choose average, complete or single linkage.")
    tree = hierarchy.linkage(pdist(job.X[rows], **job.geometry.keywords), linkage)
    ranked = np.column_stack([tree[:, :2], np.arange(1, len(tree) + 1), tree[:, 3]])  # equal heights still give k
    labels = job.extended(rows, hierarchy.fcluster(ranked, job.wanted, "maxclust") - 1)
    return job.result(labels, notices=job.sampled_notice(rows, _NEAREST), evidence={"tree": tree, "leaves": rows})


def birch(job: Job) -> Clustering:
    """By default a subcluster is as wide as one of about a hundred k-means clusters would be."""
    rows, threshold = job.sample(30_000 if job.X.shape[1] <= 20 else 10_000), job.fitting.threshold
    X = job.X[rows] - job.X[rows].mean(axis=0)
    if threshold is None:
        few = X[:: 1 + len(X) // 3000]
        fine = distinct_rows(few, None, max(2 * job.wanted, min(100, len(few) // 5)))
        fit = fit_kmeans(few, fine, job.fitting.changed(init="k-means++", refine=False, restarts=1, max_iter=10))
        threshold = max((fit.inertia / len(few)) ** 0.5, 1e-6 * float(X.std())) or 1.0  # 0 if all rows are one
    for _ in range(12):
        report("Building the BIRCH tree")
        subclusters = Birch(threshold=threshold, n_clusters=None, compute_labels=False).fit(X).subcluster_centers_
        if len(subclusters) >= job.wanted or job.fitting.threshold:
            break
        threshold /= 2
    if not job.wanted <= len(subclusters) <= 10_000:
        raise InputError(
            f"A threshold of {number(threshold)} gives {count(len(subclusters), 'subcluster')}; BIRCH needs from "
            f"{job.wanted} to 10,000 here. A smaller threshold gives more."
        )
    groups = (
        hierarchy.fcluster(hierarchy.ward(subclusters), job.wanted, "maxclust")
        if job.wanted > 1
        else 0 * subclusters[:, 0]
    )
    labels = groups.astype(int)[assigned(job.X, subclusters + job.X[rows].mean(axis=0))[0]]
    return job.result(labels, notices=job.sampled_notice(rows, "every row then went to its nearest subcluster"))


def spectral(job: Job) -> Clustering:
    """With no k, the neighbour graph decides if it falls into a few pieces; otherwise the suggestion does."""
    rows = job.sample(4000)
    X = job.X[rows] - job.X[rows].mean(axis=0)
    links = kneighbors_graph(X, min(job.fitting.neighbors, max(1, len(X) // 3)))
    graph = 0.5 * (links + links.T)
    pieces, piece = connected_components(graph, directed=False)
    k = job.k or (pieces if 2 <= pieces <= 10 else job.suggested())
    if k >= len(X) - 1 > 0 and k not in (1, pieces):
        raise InputError(f"Spectral clustering into {k} needs at least {k + 2} rows. Choose a smaller k.")
    labels = piece if k == pieces else np.zeros(len(X), int)
    if k not in (1, pieces):
        # Factorising a graph is quick only if it is nearly flat; elsewhere iterating is up to 100 times faster.
        options = {"eigen_solver": "arpack" if X.shape[1] <= 3 else "lobpcg", "assign_labels": "cluster_qr"}
        model = SpectralClustering(k, affinity="precomputed", random_state=job.fitting.seed % 2**32, **options)
        with warnings.catch_warnings(action="ignore"):  # that the graph is in pieces, which is what it looks for
            labels = model.fit_predict(graph)
    return job.result(job.extended(rows, labels), notices=job.sampled_notice(rows, _NEAREST))


def dbscan(job: Job) -> Clustering:
    rows = job.sample(10_000)
    X = job.X[rows] - job.X[rows].mean(axis=0)
    least = min(
        job.fitting.min_samples or int(np.clip(2 * X.shape[1], 5, 20) + np.log2(max(1, len(X) / 50))),
        max(2, len(X) // 3),
    )
    radii = np.sort(
        NearestNeighbors(n_neighbors=least, **job.geometry.keywords)
        .fit(X)
        .kneighbors(X[:: 1 + len(X) // 1000])[0][:, -1]
    )
    eps = job.fitting.eps or _suggested_eps(radii)
    model = DBSCAN(eps, min_samples=least, **job.geometry.keywords).fit(X)
    _require_groups(model.labels_, f"no row has {least} rows within {number(eps)}", "Raise eps")
    labels = job.extended(rows, model.labels_, model.core_sample_indices_, eps)
    chosen = f"A dense row has {least} rows within {number(eps)}, chosen from the k-distance curve."
    notices = job.sampled_notice(rows, "every other row joined a dense row within eps, or is noise")
    notices += () if job.fitting.eps else (Notice(chosen),)
    return _dense_result(job, labels, notices, {"radii": radii, "eps": eps, "least": least})


def _suggested_eps(ascending: np.ndarray) -> float:
    """The curve's bend, or the usual fence for outliers if that is higher: the bend alone breaks up sparser groups."""
    curve = ascending[: max(2, int(0.995 * len(ascending)))]  # one far row must not decide
    bend = float(curve[(np.linspace(curve[0], curve[-1], len(curve)) - curve).argmax()])
    low, high = np.quantile(ascending, [0.25, 0.75])
    return max(bend, float(min(curve[-1], high + 1.5 * (high - low)))) * (1 + 1e-9) or float(ascending[-1]) / 2 or 1e-9


def hdbscan(job: Job) -> Clustering:
    rows = job.sample(10_000 if job.X.shape[1] <= 20 else 4000)
    X, metric = job.X[rows] - job.X[rows].mean(axis=0), job.geometry.keywords
    size = (
        round(job.fitting.min_cluster_size * len(X) / len(job.X))
        if job.fitting.min_cluster_size
        else max(5, len(X) // 40)
    )
    size = max(2, min(size, len(X) // 2))
    least = min(job.fitting.min_samples or min(size, 10), len(X))
    search = "brute" if job.geometry.is_euclidean and X.shape[1] > 30 else "auto"  # where a tree prunes nothing
    model = HDBSCAN(size, least, metric=metric.pop("metric"), metric_params=metric or None, algorithm=search, copy=True)
    labels = model.fit_predict(X)
    _require_groups(labels, "the rows form one cloud, or none", "Lower the smallest group's size")
    radius = np.inf
    if len(rows) < len(job.X):
        radius = NearestNeighbors(n_neighbors=1, **job.geometry.keywords).fit(X[labels >= 0]).kneighbors()[0].max()
    return _dense_result(job, job.extended(rows, labels, radius=radius), job.sampled_notice(rows, _NEAREST), {})


def _require_groups(labels: np.ndarray, cause: str, remedy: str) -> None:
    if labels.max() < 0:
        raise InputError(f"No dense groups were found: {cause}. {remedy}, or use k-means to slice the table.")


def _dense_result(job: Job, labels: np.ndarray, notices: tuple[Notice, ...], evidence: dict[str, object]) -> Clustering:
    specks = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")[MOST_DENSE_GROUPS:]
    if len(specks):
        told = f"Only the {MOST_DENSE_GROUPS} largest groups are kept; {len(specks):,} smaller ones count as noise."
        labels, notices = np.where(np.isin(labels, specks), NOISE, labels), (*notices, Notice(told, warning=True))
    return job.result(labels, notices=notices, evidence=evidence)
