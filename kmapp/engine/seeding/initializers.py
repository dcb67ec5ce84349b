"""Where the centres start. Every initializer has one signature, and `start_centers` makes sure of k distinct ones."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kmapp.engine.checks import checked_matrix, checked_weights, require_distinct_rows
from kmapp.engine.coreset import coreset, some_rows
from kmapp.engine.rows import nearest
from kmapp.engine.seeding.plus_plus import plus_plus
from kmapp.engine.seeding.stream import StreamWindow
from kmapp.errors import InputError
from kmapp.phrases import count
from kmapp.settings import Fitting

Rng = np.random.Generator
Weights = np.ndarray | None
Initializer = Callable[[np.ndarray, Weights, int, Rng, Fitting], np.ndarray]

_WARD_ROWS = 1500  # Ward's method needs memory for every pair
_SAMPLE_ROWS = 4000


def _distinct(points: np.ndarray) -> np.ndarray:
    first_seen = {point.tobytes(): point for point in points.astype(float) + 0.0}  # adding 0 turns -0 into 0
    return np.array(list(first_seen.values()))


def _group_means(X: np.ndarray, groups: np.ndarray, weights: Weights = None) -> tuple[np.ndarray, np.ndarray]:
    groups, weights = np.unique(groups, return_inverse=True)[1], np.ones(len(X)) if weights is None else weights
    masses = np.bincount(groups, weights)
    return np.stack([np.bincount(groups, weights * column) / masses for column in X.T], axis=1), masses


def _random(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    return _distinct(some_rows(X, weights, 20 * k, rng))[:k]


def _plus_plus(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    return plus_plus(X, weights, k, rng)


def _farthest(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    centers = [plus_plus(X, weights, 1, rng)[0]]
    squares = np.full(len(X), np.inf) if weights is None else np.where(weights > 0, np.inf, 0)
    while len(centers) < k:
        np.minimum(squares, nearest(X, centers[-1][None])[1], out=squares)
        centers.append(X[squares.argmax()])
    return np.array(centers)


def _parallel(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    """k-means|| (Bahmani et al. 2012): five rounds that each take about 2k rows, then k-means++ among those."""
    candidates = plus_plus(X, weights, 1, rng)
    labels, squares = nearest(X, candidates)
    for _round in range(5):
        costs = squares if weights is None else squares * weights
        taken = X[rng.random(len(X)) * costs.sum() < 2 * k * costs]
        if len(taken):
            new_labels, new_squares = nearest(X, taken)
            np.copyto(labels, new_labels + len(candidates), where=new_squares < squares)
            np.minimum(squares, new_squares, out=squares)
            candidates = np.vstack([candidates, taken])
    return plus_plus(candidates, np.bincount(labels, weights, len(candidates)).astype(float), k, rng)


def _density(X: np.ndarray, weights: Weights, k: int, rng: Rng, fitting: Fitting) -> np.ndarray:
    """k-means++ that favours rows whose five nearest neighbours are close."""
    from sklearn.neighbors import NearestNeighbors

    X, weights = coreset(X, weights, max(_SAMPLE_ROWS, 4 * k), k, rng)
    appeal = np.ones(len(X)) if weights is None else weights
    if len(X) > 1:
        distances = NearestNeighbors(n_neighbors=min(5, len(X) - 1)).fit(X - X[0]).kneighbors()[0].mean(axis=1)
        # Duplicates count as the densest, not as infinitely dense.
        smallest = distances[distances > 0].min() if distances.any() else 1.0
        appeal = appeal * (1 + fitting.density_alpha * smallest / np.maximum(distances, smallest))
    return plus_plus(X, weights, k, rng, appeal=appeal)


def _pca_grid(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    """k-means++ among the occupied cells of a grid over the first two principal components."""
    from sklearn.decomposition import PCA

    sample = some_rows(X, weights, _SAMPLE_ROWS, rng)
    if not np.ptp(sample, axis=0).any():
        return sample[:1]
    pca = PCA(0.95, svd_solver="full")
    scores = pca.fit_transform(sample)
    plane = (scores[:, :2] - scores[:, :2].min(axis=0)) / np.ptp(scores[:, :2], axis=0)
    side = math.ceil(math.sqrt(k))
    while True:
        cells = np.minimum(plane * side, side - 1).astype(int) @ [side, 1][-plane.shape[1] :]
        if len(np.unique(cells)) >= k or side > 1000 * k:
            return pca.inverse_transform(plus_plus(*_group_means(scores, cells), k, rng))
        side += 1 + side // 4


def _hierarchical(X: np.ndarray, weights: Weights, k: int, rng: Rng, _: Fitting) -> np.ndarray:
    """The row nearest the mean of each of Ward's k groups."""
    from scipy.cluster.hierarchy import fcluster, ward

    sample = some_rows(X, weights, max(_WARD_ROWS, 2 * k), rng)
    if len(sample) <= k:
        return sample
    means = _group_means(sample, fcluster(ward(sample), k, "maxclust"))[0]
    return sample[nearest(means, sample)[0]]


def _stream(X: np.ndarray, weights: Weights, k: int, rng: Rng, fitting: Fitting) -> np.ndarray:
    window = StreamWindow(k, size=max(fitting.window, k), replacement=fitting.replacement, random_state=rng)
    window.extend(X if weights is None else X[weights > 0])
    return window.centers


INITIALIZERS: dict[str, Initializer] = {
    "k-means++": _plus_plus,
    "random": _random,
    "farthest": _farthest,
    "parallel": _parallel,
    "density": _density,
    "pca-grid": _pca_grid,
    "hierarchical": _hierarchical,
    "stream": _stream,
}


def completed(X: np.ndarray, weights: Weights, k: int, rng: Rng, centers: np.ndarray) -> np.ndarray:
    """`centers` without repeats, filled up to k by k-means++."""
    return plus_plus(X, weights, k, rng, chosen=_distinct(centers))


def start_centers(X: np.ndarray, weights: Weights, k: int, rng: Rng, fitting: Fitting) -> np.ndarray:
    if fitting.init not in INITIALIZERS:
        raise InputError(f"The '{fitting.init}' start needs its rules or centres. Give them, or choose another start.")
    return completed(X, weights, k, rng, INITIALIZERS[fitting.init](X, weights, k, rng, fitting))


def rule_centers(
    X: np.ndarray, weights: Weights, k: int, rng: Rng, matches: Sequence[np.ndarray], names: Sequence[str] = ()
) -> np.ndarray:
    """Centres from the rows that each rule matches. One rule is split by Ward; several anchor a centre each."""
    if len(matches) > k:
        raise InputError(f"{len(matches)} rules anchor more centres than k = {k}. Raise k, or remove a rule.")
    seeds = [(X[match], None if weights is None else weights[match]) for match in matches]
    needed = k if len(matches) == 1 else 1
    for position, (rows, mass) in enumerate(seeds, 1):
        if (found := len(rows) if mass is None else int(np.count_nonzero(mass))) < needed:
            rule = f"The rule '{names[position - 1]}'" if names and names[position - 1] else f"Rule {position}"
            raise InputError(f"{rule} matches {count(found, 'row')} but needs at least {needed}. Loosen it.")
    if len(matches) == 1:
        return completed(X, weights, k, rng, _hierarchical(*seeds[0], k, rng, Fitting()))
    anchors = np.array([np.average(rows, axis=0, weights=mass) for rows, mass in seeds])
    if len(_distinct(anchors)) < len(anchors):
        raise InputError("Two rules match the same rows, so they would anchor the same centre. Change one of them.")
    return completed(X, weights, k, rng, anchors)


def initial_centers(
    X: ArrayLike,
    k: int,
    init: str = "k-means++",
    random_state: int | Rng | None = 0,
    sample_weight: ArrayLike | None = None,
    rules: Sequence[ArrayLike] = (),
    **options: Any,
) -> np.ndarray:
    """The centres that an initializer would start k-means from.

    Parameters
    ----------
    X : array-like of shape (rows, columns)
        Finite numbers, with at least `k` distinct rows.
    k : int
        How many centres.
    init : str, default="k-means++"
        "k-means++", "random", "farthest", "parallel" (k-means‖), "density", "pca-grid", "hierarchical", "stream"
        or "rules".
    random_state : int, Generator or None, default=0
        The seed; None draws afresh each time.
    sample_weight : array-like of shape (rows,), optional
        How much each row counts.
    rules : sequence of boolean arrays of shape (rows,)
        For ``init="rules"``. The rows of a single mask are split into `k`; each of several anchors one centre.
    **options
        `density_alpha` for "density"; `window` and `replacement` for "stream".

    Returns
    -------
    ndarray of shape (k, columns)
        Distinct centres. Where the initializer gives fewer than `k`, k-means++ adds the rest.

    References
    ----------
    D. Arthur and S. Vassilvitskii (2007). k-means++: the advantages of careful seeding. SODA.

    B. Bahmani et al. (2012). Scalable k-means++. Proceedings of the VLDB Endowment 5.

    Examples
    --------
    >>> import kmapp
    >>> masks = [[True, True, False, False], [False, False, True, True]]
    >>> kmapp.initial_centers([[0], [2], [10], [12]], 2, init="rules", rules=masks).tolist()
    [[1.0], [11.0]]
    >>> kmapp.initial_centers([[0, 0], [2, 1], [10, 3], [12, 9]], 3).shape
    (3, 2)
    """
    matrix, fitting = checked_matrix(X), Fitting.of(k=k, init=init, **options)
    weights, rng = checked_weights(sample_weight, len(matrix)), np.random.default_rng(random_state)
    require_distinct_rows(matrix, weights, k)
    if init != "rules" or not len(rules):
        return start_centers(matrix, weights, k, rng, fitting)
    masks = [np.asarray(rule) for rule in rules]
    if any(mask.dtype != bool or mask.shape != (len(matrix),) for mask in masks):
        raise InputError(f"Each rule must be a mask of {len(matrix):,} true or false values, one per row.")
    return rule_centers(matrix, weights, k, rng, masks)


def start_quality(centers: np.ndarray) -> float:
    """From 0 to 100: how evenly the centres are spaced. It describes a start, and does not predict the end."""
    from scipy.spatial.distance import pdist

    distances = pdist(centers)
    if not distances.any():
        return math.nan
    return float(50 * (1 - distances.std() / distances.max()) + 50 * distances.min() / distances.max())
