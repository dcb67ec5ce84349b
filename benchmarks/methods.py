"""Our own methods beside the fastest installable peers, wrapped ones beside the bare library, and scoring.

Peers that are not installed are left out: pip install pyclustering kmedoids scikit-fuzzy stepmix
"""

import sys
import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn import cluster, impute, mixture, pipeline, preprocessing
from sklearn.metrics import pairwise_distances
from timing import customers, duration, print_table, side_by_side

import kmapp
from kmapp.methods import cluster as fit


def job(X, **options):
    table = kmapp.read_table(pd.DataFrame(X).add_prefix("x"))
    settings = kmapp.Settings().with_options(transform="none", outliers="keep", **options)
    return kmapp.Analysis(table, settings).fit.job


def peer_medians(X, k):
    from pyclustering.cluster.kmedians import kmedians
    from pyclustering.utils.metric import distance_metric, type_metric

    start, manhattan = cluster.kmeans_plusplus(X, k, random_state=0)[0], distance_metric(type_metric.MANHATTAN)
    return np.array(kmedians(X, start, metric=manhattan).process().get_medians())


def peer_medoids(X, k):
    import kmedoids

    return X[kmedoids.fasterpam(pairwise_distances(X), k, random_state=0).medoids]


def peer_fuzzy(X, k):
    from skfuzzy import cmeans

    return cmeans(X.T, k, 1.2, error=1e-2, maxiter=1000, seed=0)[0]


def own():
    """Each is judged by its own objective; ours includes its restarts, and each peer runs once."""
    contests = [
        ("kmedians", "pyclustering", peer_medians, (100_000, 10), lambda d: d.min(axis=1).sum(), "cityblock"),
        ("kmedoids", "kmedoids", peer_medoids, (3000, 10), lambda d: d.min(axis=1).sum(), "euclidean"),
        ("kmedoids", "kmedoids", peer_medoids, (20_000, 10), lambda d: d.min(axis=1).sum(), "euclidean"),
        ("fuzzy", "skfuzzy", peer_fuzzy, (100_000, 10), lambda d: ((d**-5).sum(axis=1) ** -0.2).sum(), "sqeuclidean"),
    ]
    for method, library, peer, shape, cost, metric in contests:
        if find_spec(library):
            ours = job(customers(*shape, 7, 1), method=method, k=8)
            seconds, found = side_by_side({"kmapp": partial(fit, ours), "peer": partial(peer, ours.X, 8)}, rounds=2)
            excess = (
                cost(cdist(ours.X, found["kmapp"].centers, metric)) / cost(cdist(ours.X, found["peer"], metric)) - 1
            )
            ratio = seconds["peer"] / seconds["kmapp"]
            yield (
                method,
                f"{shape[0]:,} × {shape[1]}",
                duration(seconds["kmapp"]),
                library,
                f"{ratio:.1f}x",
                f"{excess:+.2%}",
            )


def survey(rows, questions, amounts, classes, blank):
    """Four-level answers and normal amounts from overlapping classes, with a share of the cells left blank."""
    rng = np.random.default_rng([rows, questions, amounts])
    member = rng.choice(classes, rows, p=rng.dirichlet([6] * classes))
    running = rng.dirichlet([1.5] * 4, (classes, questions)).cumsum(axis=2)
    answers = (rng.random((rows, questions, 1)) > running[member]).sum(axis=2)
    cells = np.hstack([answers, rng.normal(rng.normal(size=(classes, amounts))[member])])
    cells[rng.random(cells.shape) < blank] = np.nan
    return cells[np.isnan(cells).mean(axis=1) <= 0.5]


def peer_latent(cells, questions, k, starts):
    from stepmix.stepmix import StepMix

    blanks = "_nan" if np.isnan(cells).any() else ""
    parts = {"answers": {"model": f"categorical{blanks}", "n_columns": questions}}
    if amounts := cells.shape[1] - questions:
        parts["amounts"] = {"model": f"continuous{blanks}", "n_columns": amounts}
    model = StepMix(k, measurement=parts, n_init=starts, random_state=0, progress_bar=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(cells).score(cells) * len(cells)


def latent():
    """The same model on the same cells. StepMix runs with its default of one start, and with ten."""
    shapes = [(500, 8, 0, 3, 0), (2000, 12, 4, 4, 0.05), (5000, 20, 0, 6, 0.1), (15_000, 10, 5, 3, 0.05)]
    for rows, questions, amounts, k, blank in shapes if find_spec("stepmix") else ():
        cells = survey(rows, questions, amounts, k, blank)
        names = [f"x{at}" for at in range(cells.shape[1])]
        as_given = {"columns": names, "treat_as": dict.fromkeys(names[:questions], "category"), "scale": "none"}
        runs = {starts: partial(peer_latent, cells, questions, k, starts) for starts in (1, 10)}
        seconds, found = side_by_side({"kmapp": partial(fit, job(cells, method="latent", k=k, **as_given)), **runs}, 2)
        ours = found["kmapp"].evidence["log_likelihood"]
        yield (
            f"{rows:,} × {questions} answers and {amounts} amounts, {blank:.0%} blank, k = {k}",
            duration(seconds["kmapp"]),
            *(f"{seconds[starts] / seconds['kmapp']:.1f}x" for starts in runs),
            f"{ours - found[10]:+.2f}",
        )


def wrapped():
    """With the same settings given to both, on tables small enough that neither samples."""
    graph = {"affinity": "nearest_neighbors", "n_neighbors": 11, "assign_labels": "cluster_qr", "random_state": 0}
    calls = [
        ("gmm", 40_000, {"k": 6}, mixture.GaussianMixture(6, random_state=0).fit_predict),
        ("agglomerative", 5000, {"k": 6}, lambda X: hierarchy.fcluster(hierarchy.linkage(X, "ward"), 6, "maxclust")),
        ("birch", 20_000, {"k": 6, "threshold": 1.0}, cluster.Birch(threshold=1.0, n_clusters=6).fit_predict),
        ("spectral", 4000, {"k": 6}, cluster.SpectralClustering(6, **graph).fit_predict),
        ("dbscan", 10_000, {"eps": 0.8, "min_samples": 12}, cluster.DBSCAN(0.8, min_samples=12).fit_predict),
        (
            "hdbscan",
            8000,
            {"min_cluster_size": 100, "min_samples": 10},
            cluster.HDBSCAN(100, 10, copy=True).fit_predict,
        ),
    ]
    for method, rows, options, bare in calls:
        ours = job(customers(rows, 6, 6, 1.5), method=method, **options)
        seconds, _ = side_by_side({"kmapp": partial(fit, ours), "peer": partial(bare, ours.X)})
        yield method, f"{rows:,} × 6", duration(seconds["kmapp"]), f"{seconds['kmapp'] / seconds['peer']:.2f}x"


def scoring():
    yield from map(scored, ["plain", "learned"])


def scored(view):
    """Gaps filled, logarithms, clipping and scaling, then each row's segment, distance and margin.

    Under a learned distance kmapp also projects each row, which the peer does not.
    """
    frame = pd.DataFrame(np.exp(customers(1_000_000, 20, 6, 1))).add_prefix("x")
    frame.iloc[::50, 3] = np.nan
    model = kmapp.analyze(frame[:50_000], k=8, view=view).model
    steps = [impute.SimpleImputer(strategy="median"), preprocessing.FunctionTransformer(np.log1p)]
    steps += [preprocessing.StandardScaler(), preprocessing.FunctionTransformer(lambda X: X.clip(-4, 4))]
    peer = pipeline.make_pipeline(*steps, cluster.KMeans(8, random_state=0)).fit(frame[:50_000])

    def with_margins():
        distances = peer.transform(frame)
        return distances.argmin(axis=1), np.diff(np.partition(distances, 1, axis=1)[:, :2])

    runs = {
        "kmapp": lambda: model.score(frame).labelled(),
        "margins": with_margins,
        "labels": partial(peer.predict, frame),
    }
    seconds, _ = side_by_side(runs)
    return (
        f"1,000,000 × 20, k = 8, {view} view",
        duration(seconds["kmapp"]),
        *(f"{seconds[name] / seconds['kmapp']:.1f}x" for name in list(runs)[1:]),
    )


PARTS = {
    own: ("Our own methods, k = 8", "Method", "Table", "kmapp", "Peer", "Faster by", "Objective"),
    latent: ("Latent classes", "Table", "kmapp", "Against StepMix", "With ten starts", "Log-likelihood gained"),
    wrapped: ("Wrapped methods", "Method", "Table", "kmapp", "Time against the bare call"),
    scoring: ("Scoring", "Table", "kmapp", "Against a Pipeline with margins", "Against its predict alone"),
}

if __name__ == "__main__":
    for part, (title, *header) in PARTS.items():
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table(title, header, part())
