"""Two labellings of the same rows, counted against each other and paired."""

import numpy as np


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
