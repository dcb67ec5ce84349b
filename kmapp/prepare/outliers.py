"""Rows to set aside before fitting, and groups that clipping might hide."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kmapp.prepare.cells import sample_of
from kmapp.prepare.encoding.estimate import Overshoot
from kmapp.prepare.encoding.transforms import mean_and_sd
from kmapp.prepare.sampling import evenly
from kmapp.progress import report

SIGMAS = 3
LOF_NEIGHBOURS = 20
LOF_EXACT_ROWS, LOF_SAMPLE = 20_000, 5000
SCORED_AT_ONCE = 50_000
SMALLEST_GROUP = 5
GROUP_CANDIDATES = 1500
LEAST_OVERSHOOT = 2  # standard deviations past the bound
# Distances from a candidate centre, in units of its own overshoot.
INSIDE, MEMBER, AROUND, SAME_WAY = 0.5, 0.6, 0.9, 1.0
MOST_AROUND, MOST_THAT_WAY = 0.9, 0.75  # of the rows within those distances, that a group holds


def beyond_three_sigma(X: np.ndarray, dimensions: Sequence[int], weights: np.ndarray | None) -> np.ndarray:
    far = np.zeros(len(X), bool)
    for dimension in dimensions:
        values = X[:, dimension].copy()
        mean, sd = mean_and_sd(values, weights)
        far |= np.abs(values - mean) > SIGMAS * sd
    return far


def most_isolated(X: np.ndarray, share: float) -> np.ndarray:
    from sklearn.ensemble import IsolationForest

    X = _near_unit_size(X)
    forest = IsolationForest(random_state=0).fit(X[sample_of(len(X), SCORED_AT_ONCE)])
    return _lowest(_scored(forest.score_samples, X), share)


def least_dense(X: np.ndarray, share: float) -> np.ndarray:
    """By local outlier factor. A long table is judged against a sample, which keeps the cost linear."""
    from sklearn.neighbors import LocalOutlierFactor

    X = _near_unit_size(X)
    sample = sample_of(len(X), len(X) if len(X) <= LOF_EXACT_ROWS else LOF_SAMPLE)
    # Copies of a row have an infinite density, beside which every ordinary neighbour looks like an outlier.
    distinct, copies = np.unique(X[sample], axis=0, return_inverse=True)
    if len(distinct) < 3:
        return np.zeros(len(X), bool)
    detector = LocalOutlierFactor(min(LOF_NEIGHBOURS, len(distinct) // 2), novelty=True).fit(distinct)
    scores = _scored(detector.score_samples, X) if len(sample) < len(X) else np.empty(len(X))
    scores[sample] = detector.negative_outlier_factor_[copies]
    return _lowest(scores, share)


def _near_unit_size(X: np.ndarray) -> np.ndarray:
    """The detectors work in float32 or add small constants, which would swamp unscaled timestamps or tiny values."""
    X = X - X.mean(axis=0)
    X /= max(X.max(), -X.min()) or 1.0
    return X


def _scored(score: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
    scores = np.empty(len(X))
    for start in range(0, len(X), SCORED_AT_ONCE):
        report("Looking for outliers", start / len(X))
        scores[start : start + SCORED_AT_ONCE] = score(X[start : start + SCORED_AT_ONCE])
    return scores


def _lowest(scores: np.ndarray, share: float) -> np.ndarray:
    """Rows that tie with one that stays, stay too."""
    count = min(math.ceil(share * len(scores)), len(scores) - 1)
    return scores < np.partition(scores, count)[count]


def distant_group(overshoots: Sequence[Overshoot]) -> np.ndarray:
    """The largest set of clipped rows that lie close together, with next to nothing between them and the rest."""
    if not overshoots:
        return np.empty(0, int)
    rows, slots = np.unique(np.concatenate([overshoot.rows for overshoot in overshoots]), return_inverse=True)
    sds = np.concatenate([overshoot.sds for overshoot in overshoots]).clip(-1e6, 1e6)
    columns = np.repeat(np.arange(len(overshoots)), [len(overshoot.rows) for overshoot in overshoots])
    squares = np.bincount(slots, sds**2)
    picked = np.sort(evenly(np.argsort(squares), GROUP_CANDIDATES))
    in_sample = np.isin(slots, picked)
    points = np.zeros((len(picked), len(overshoots)))
    points[picked.searchsorted(slots[in_sample]), columns[in_sample]] = sds[in_sample]
    center = _densest(points[np.argsort(squares[picked])])
    if center is None:
        return np.empty(0, int)
    from_center = squares + center @ center - 2 * np.bincount(slots, sds * center[columns])
    return rows[from_center < MEMBER**2 * (center @ center)]


def _densest(points: np.ndarray) -> np.ndarray | None:
    """The centre of the largest tight group among rows' overshoots, if there is one."""
    squares = np.square(points).sum(axis=1)
    apart = (squares[:, None] + squares - 2 * points @ points.T) / np.maximum(squares[:, None], 1e-12)
    inside, around, same_way = ((apart < radius**2).sum(axis=1) for radius in (INSIDE, AROUND, SAME_WAY))
    # A long tail puts a few rows together by chance, but then has more of them just past the bound.
    beyond_chance = inside >= np.where(inside >= MOST_THAT_WAY * same_way, SMALLEST_GROUP, 3 * SMALLEST_GROUP)
    isolated = inside >= MOST_AROUND * around
    sizes = np.where(beyond_chance & isolated & (squares >= LEAST_OVERSHOOT**2), inside, 0)
    return points[apart[sizes.argmax()] < INSIDE**2].mean(axis=0) if sizes.any() else None
