"""Every method, and what it can do. Other code asks for an ability, never for a method's name."""

from dataclasses import dataclass
from typing import Literal

METRICS = {
    "euclidean": "Euclidean",
    "cosine": "Cosine",
    "mahalanobis": "Mahalanobis",
    "manhattan": "Manhattan",
    "minkowski": "Minkowski",
    "chebyshev": "Chebyshev",
    "gower": "Gower",
    "dtw": "DTW",
}
_FOR_MEANS = ("euclidean", "cosine", "mahalanobis")
_ANY = (*_FOR_MEANS, "manhattan", "minkowski", "chebyshev", "gower")


@dataclass(frozen=True)
class Method:
    title: str
    suits: str
    function: str  # "module.function" in this package, Job -> Clustering; imported on first use
    metrics: tuple[str, ...] = _FOR_MEANS  # those that its centres minimise; the first is its own
    k: Literal["given", "chosen", "found"] = "given"  # "chosen" if it can pick k itself, "found" if it takes none
    starts: bool = False  # the initializer matters
    weighs: bool = False  # row weights count
    scores: bool = False  # it gives a model that assigns new rows
    minimises_inertia: bool = False  # as k-means does, so the k-means curves and refits speak for it
    replays: bool = False  # it records its steps, with any distance but DTW
    refines: bool = False  # it can go on to swaps and single-row moves
    keeps_sizes: bool = False  # it can keep to size limits, with any distance but DTW
    uses_categories: bool = False  # by default it fits a table's categories beside its numbers
    models_columns: bool = False  # it gives each column its own distribution, and leaves missing cells out
    has_bic: bool = False  # it has a likelihood, by which it chooses k
    refit_restarts: int = 2  # enough that a refit of resampled rows differs by the rows, and not by luck


METHODS = {
    "kmeans": Method(
        "k-means",
        "compact groups of similar spread",
        "means.kmeans",
        (*_FOR_MEANS, "dtw"),
        starts=True,
        weighs=True,
        scores=True,
        minimises_inertia=True,
        replays=True,
        refines=True,
        keeps_sizes=True,
    ),
    "minibatch": Method(
        "Mini-batch k-means",
        "a quick answer on very many rows",
        "means.minibatch",
        starts=True,
        weighs=True,
        scores=True,
        minimises_inertia=True,
        replays=True,
        refines=True,
        keeps_sizes=True,
    ),
    "kmedians": Method(
        "k-medians",
        "groups with far rows among them",
        "medians.kmedians",
        ("manhattan",),
        starts=True,
        weighs=True,
        scores=True,
    ),
    "kmedoids": Method(
        "k-medoids",
        "real rows as centres, under any distance",
        "medoids.kmedoids",
        (*_ANY, "dtw"),
        weighs=True,
        scores=True,
    ),
    "fuzzy": Method(
        "Fuzzy c-means",
        "rows that belong partly to several groups",
        "fuzzy.fuzzy",
        starts=True,
        weighs=True,
        scores=True,
    ),
    "gmm": Method(
        "Gaussian mixture",
        "stretched groups, or unequal spreads",
        "mixtures.gaussian.gmm",
        k="chosen",
        starts=True,
        scores=True,
        has_bic=True,
    ),
    "latent": Method(
        "Latent classes",
        "categories, ratings and numbers together",
        "mixtures.latent.latent",
        ("euclidean",),
        k="chosen",
        weighs=True,
        scores=True,
        uses_categories=True,
        models_columns=True,
        has_bic=True,
        refit_restarts=24,
    ),
    "agglomerative": Method("Agglomerative", "groups within groups", "library.agglomerative", _ANY),
    "birch": Method("BIRCH", "compact groups, summarised in one pass", "library.birch"),
    "spectral": Method("Spectral", "connected shapes such as rings", "library.spectral", k="chosen"),
    "dbscan": Method("DBSCAN", "dense shapes of one density, among noise", "library.dbscan", _ANY, k="found"),
    "hdbscan": Method("HDBSCAN", "dense shapes of any density, among noise", "library.hdbscan", _ANY, k="found"),
}
