"""How two groupings of the same rows compare."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.errors import InputError

MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: pd.DataFrame  # a row per cluster, a column per class
    ari: float
    ami: float


def cross_counts(a: np.ndarray, b: np.ndarray, k: int = 0, weights: np.ndarray | None = None) -> np.ndarray:
    """Rows per pair of labels. Row and column 0 count the label -1."""
    height, width = max(k, int(a.max(initial=-1)) + 1) + 1, int(b.max(initial=-1)) + 2
    return np.bincount((a.astype(np.int64) + 1) * width + b + 1, weights, height * width).reshape(height, width)


def overlaps(a: np.ndarray, b: np.ndarray, k: int = 0, weights: np.ndarray | None = None) -> np.ndarray:
    """The Jaccard similarity of each cluster of `a` to each of `b`."""
    counts = cross_counts(a, b, k, weights)
    either = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    return (counts / np.where(either > 0, either, 1))[1:, 1:]


def best_pairs(similarity: np.ndarray, least: float = 0.0) -> dict[int, int]:
    """The one-to-one pairing of rows with columns that is most similar in all, among pairs above `least`."""
    from scipy.optimize import linear_sum_assignment

    pairs = zip(*linear_sum_assignment(np.where(similarity > least, similarity, 0), maximize=True), strict=True)
    return {int(row): int(column) for row, column in pairs if similarity[row, column] > least}


def agreement(labels: np.ndarray, known: pd.Series) -> Agreement:
    """Against a column of known classes, on the rows that have both."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    classes, names = pd.factorize(known, sort=True)
    both = (labels >= 0) & (classes >= 0)
    if len(names) > MOST_CLASSES or not both.any():
        raise InputError(f"'{known.name}' has {len(names):,} values. Choose a column with 1 to {MOST_CLASSES} classes.")
    counts = pd.DataFrame(cross_counts(labels, classes)[1:, 1:], columns=[str(name) for name in names])
    pair = labels[both], classes[both]
    return Agreement(counts, float(adjusted_rand_score(*pair)), float(adjusted_mutual_info_score(*pair)))


@dataclass(frozen=True, eq=False)
class Moves:
    """How rows went from earlier segments to the present ones."""

    counts: np.ndarray  # earlier by present; row and column 0 are the rows that were not clustered
    successors: dict[int, int]
    moved: np.ndarray  # positions of the rows that are not in their earlier segment's successor


def moves(before: np.ndarray, after: np.ndarray) -> Moves:
    successors = best_pairs(overlaps(before, after))
    expected = np.array([successors.get(cluster, -2) for cluster in range(before.max() + 1)] + [-1])
    return Moves(cross_counts(before, after), successors, np.flatnonzero(expected[before] != after))
