"""The engine beside scikit-learn, and beside scikit-learn-intelex, faiss and SuperKMeans where they are installed."""

import sys
import tracemalloc
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn import cluster, metrics
from timing import customers, duration, print_table, side_by_side

import kmapp


def shape_of(X, k):
    return f"{len(X):,} × {X.shape[1]}, k = {k}"


def lloyd_peers(X, start, iterations):
    k, same = len(start), {"init": start, "n_init": 1, "tol": 0, "max_iter": iterations}
    peers = {
        "scikit-learn": partial(cluster.KMeans(k, **same).fit, X),
        "scikit-learn, Elkan": partial(cluster.KMeans(k, algorithm="elkan", **same).fit, X),
    }
    if find_spec("sklearnex"):
        from sklearnex.cluster import KMeans

        peers["intelex"] = partial(KMeans(k, **same).fit, X)
    if find_spec("faiss"):
        import faiss

        index = faiss.Kmeans(X.shape[1], k, niter=iterations, max_points_per_centroid=len(X))
        peers["faiss"] = partial(index.train, X.astype("f4"), init_centroids=start.astype("f4"))
    return peers


def lloyd():
    shapes = [(3000, 6, 4, 1), (30_000, 25, 6, 0.6), (800_000, 12, 10, 0.8), (150_000, 80, 15, 0.3)]
    for rows, columns, k, apart in [*shapes, (150_000, 3, 200, 4), (25_000, 512, 24, 0.12)]:
        X = customers(rows, columns, k - 1, apart)
        start = cluster.kmeans_plusplus(X[:10_000], k, random_state=0)[0]
        iterations = cluster.KMeans(k, init=start, n_init=1, tol=0, max_iter=100).fit(X).n_iter_
        ours = kmapp.KMeans(k, init=start, n_init=1, refine=False, tol=0, max_iter=iterations)
        seconds, fits = side_by_side({"kmapp": partial(ours.fit, X), **lloyd_peers(X, start, iterations)})
        own, same = seconds.pop("kmapp"), np.mean(ours.labels_ == fits["scikit-learn"].labels_)
        peer = min(seconds, key=seconds.get)
        ratios = (f"{seconds[name] / own:.1f}x" for name in ("scikit-learn", peer))
        yield shape_of(X, k), duration(own), *ratios, peer, f"{same:.2%}"


def fit():
    small = [(400, 5, 4, 1), (3000, 10, 5, 1), (8000, 24, 7, 0.7)]
    long = [(80_000, 10, 6, 0.8), (1_000_000, 15, 9, 0.7), (150_000, 60, 25, 0.5)]
    wide = [(20_000, 300, 24, 0.17), (2000, 1500, 10, 0.1), (15_000, 8, 400, 1)]
    for rows, columns, k, apart in small + long + wide:
        X, ours, theirs = (
            customers(rows, columns, k - 1, apart),
            kmapp.KMeans(k),
            cluster.KMeans(k, n_init=10, random_state=0),
        )
        seconds, _ = side_by_side({"kmapp": partial(ours.fit, X), "peer": partial(theirs.fit, X)}, rounds=2)
        tracemalloc.start()
        ours.fit(X)
        memory = tracemalloc.get_traced_memory()[1] / X.nbytes
        tracemalloc.stop()
        ratio, excess = seconds["peer"] / seconds["kmapp"], ours.inertia_ / theirs.inertia_ - 1
        yield shape_of(X, k), duration(seconds["kmapp"]), f"{ratio:.1f}x", f"{excess:+.3%}", f"{memory:.2f}x"


def embeddings():
    """Time to equal inertia. Each side goes from its quickest setting to its best, and kmapp's best is its default."""
    if not find_spec("superkmeans"):
        return
    from superkmeans import SuperKMeans

    X, k = customers(60_000, 384, 28, 0.15).astype("f4"), 30

    def theirs(**options):
        model = SuperKMeans(k, X.shape[1], **options)
        centers = model.train(X)
        model.assign(X, centers)
        return centers

    def ours(model):
        return model.fit(X).cluster_centers_

    every_row = {"sampling_fraction": 1.0, "max_points_per_cluster": len(X)}
    runs = {
        "SuperKMeans, its defaults": theirs,
        "SuperKMeans, every row, 10 iterations": partial(theirs, **every_row),
        "SuperKMeans, every row, 100 iterations": partial(theirs, iters=100, early_termination=False, **every_row),
        "kmapp, random start, 3 iterations": partial(ours, kmapp.KMeans(k, init="random", refine=False, max_iter=3)),
        "kmapp, random start, 10 iterations": partial(ours, kmapp.KMeans(k, init="random", refine=False, max_iter=10)),
        "kmapp, its defaults": partial(ours, kmapp.KMeans(k)),
    }
    seconds, centers = side_by_side(runs, rounds=2)
    inertia = {name: np.square(metrics.pairwise_distances_argmin_min(X, one)[1]).sum() for name, one in centers.items()}
    for name in runs:
        yield name, duration(seconds[name]), f"{inertia[name] / min(inertia.values()) - 1:+.2%}"


def silhouette():
    for rows, columns, k in [(4000, 3, 3), (25_000, 12, 6), (12_000, 60, 15)]:
        X = customers(rows, columns, k, 1)
        labels = kmapp.KMeans(k).fit(X).labels_
        runs = {
            "kmapp": partial(kmapp.silhouette_samples, X, labels),
            "peer": partial(metrics.silhouette_samples, X, labels),
        }
        seconds, values = side_by_side(runs, rounds=2)
        ratio, error = seconds["peer"] / seconds["kmapp"], np.abs(values["kmapp"] - values["peer"]).max()
        yield shape_of(X, k), duration(seconds["kmapp"]), f"{ratio:.0f}x", f"{error:.0e}"


def usual_sweep(X):
    """Ten restarts and a silhouette for each k; the silhouette on 10,000 rows of a large table."""
    fits = [cluster.KMeans(k, n_init=10, random_state=0).fit(X) for k in range(2, 11)]
    for one in fits:
        metrics.silhouette_score(X, one.labels_, sample_size=10_000 if len(X) > 50_000 else None)
    return np.array([one.inertia_ for one in fits])


def sweep():
    for rows, columns in [(8000, 14), (300_000, 16)]:
        X = customers(rows, columns, 6, 0.8)
        kmapp.sweep(X[:20_000])
        seconds, curves = side_by_side({"kmapp": partial(kmapp.sweep, X), "peer": partial(usual_sweep, X)}, rounds=1)
        ratio, excess = seconds["peer"] / seconds["kmapp"], (curves["kmapp"]["inertia"] / curves["peer"] - 1).max()
        yield shape_of(X, "2 to 10"), duration(seconds["kmapp"]), f"{ratio:.0f}x", f"{excess:+.2%}"


def stream():
    """Five groups that drift by eight of their widths; the centres are judged on the 2,000 rows that come next."""
    excess = {"recent": [], "reservoir": [], "farthest": []}
    for seed in range(10):
        rng, rows = np.random.default_rng(seed), 52_000
        member, (begin, drift) = rng.integers(5, size=rows), rng.normal(size=(2, 5, 4))
        X = 5 * begin[member] + 4 * drift[member] * np.linspace(0, 1, rows)[:, None] + rng.normal(size=(rows, 4))
        best = kmapp.KMeans(5).fit(X[-2000:]).inertia_
        for replacement, found in excess.items():
            window = kmapp.StreamWindow(5, replacement=replacement, random_state=seed)
            window.extend(X[:-2000])
            found.append(np.square(metrics.pairwise_distances_argmin_min(X[-2000:], window.centers)[1]).sum() / best)
    return [(replacement, f"{np.median(found):.2f}x") for replacement, found in excess.items()]


PARTS = {
    lloyd: (
        "Lloyd from the same start",
        "Table",
        "kmapp",
        "Against scikit-learn",
        "Against the fastest",
        "Fastest peer",
        "Same labels",
    ),
    fit: ("The default fit against ten restarts", "Table", "kmapp", "Faster by", "Inertia", "Extra memory"),
    embeddings: ("60,000 × 384, k = 30, with every row labelled", "Run", "Time", "Inertia above the best"),
    silhouette: ("Exact silhouettes", "Table", "kmapp", "Faster by", "Largest difference"),
    sweep: ("Curves for choosing k", "Table", "kmapp", "Faster by", "Inertia at worst"),
    stream: ("Stream windows under drift", "Replacement", "Inertia against the best"),
}


def main(names=()):
    for part, (title, *header) in PARTS.items():
        if not names or part.__name__ in names:
            print_table(title, header, part())


if __name__ == "__main__":
    main(sys.argv[1:])
