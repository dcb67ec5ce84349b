"""Structureless copies of a table, to see how high a silhouette gets with no groups at all."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

_CORRECTIONS = 2


def structureless_copies(X: np.ndarray, sources: Sequence[str], count: int) -> list[np.ndarray]:
    """Numbers keep their values and rank correlations, and lose all else. Each category is shuffled on its own.

    `sources` names the column of each dimension; one that has several is a category.
    """
    rng, widths = np.random.default_rng(0), Counter(sources)
    is_number = np.array([widths[source] == 1 for source in sources])
    categories = [np.flatnonzero(np.array(sources, object) == name) for name, width in widths.items() if width > 1]
    copies = [np.empty(X.shape) for _ in range(count)]
    if is_number.any():
        for copy, numbers in zip(copies, _copula_copies(X[:, is_number], count, rng), strict=True):
            copy[:, is_number] = numbers
    for copy in copies:
        for dimensions in categories:
            copy[:, dimensions] = rng.permutation(X[:, dimensions])
    return copies


def _copula_copies(X: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Normal rows with the table's rank correlations, and each column's own values put in by rank."""
    ordered, quantile = np.sort(X, axis=0), NormalDist().inv_cdf
    normal = np.array([quantile((rank + 0.5) / len(X)) for rank in range(len(X))])
    scores_in_order = normal[pd.DataFrame(ordered).rank().to_numpy().astype(int) - 1]  # ties share a score
    scores_in_order -= scores_in_order.mean(axis=0)
    scores_in_order /= np.maximum(np.linalg.norm(scores_in_order, axis=0), 1e-9)

    def ranked_like(table: np.ndarray, values_in_order: np.ndarray) -> np.ndarray:
        placed = np.empty(table.shape)
        np.put_along_axis(placed, table.argsort(axis=0), values_in_order, axis=0)
        return placed

    def correlations(table: np.ndarray) -> np.ndarray:
        scores = ranked_like(table, scores_in_order)
        found = scores.T @ scores
        np.fill_diagonal(found, 1)
        return found

    def correlated(noise: np.ndarray, latent: np.ndarray) -> np.ndarray:
        sizes, axes = np.linalg.eigh(latent)
        return noise @ (axes * np.sqrt(sizes.clip(0))) @ axes.T

    target, copies = correlations(X), []
    for noise in rng.normal(size=(count, *X.shape)):
        latent = target
        for _ in range(_CORRECTIONS):  # ties weaken correlations, so aim higher until the copy's match the table's
            latent = np.clip(latent + target - correlations(correlated(noise, latent)), -1, 1)
        copies.append(ranked_like(correlated(noise, latent), ordered))
    return copies
