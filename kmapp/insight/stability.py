"""Would the same segments come out of a slightly different table? (Hennig's bootstrap, 2007)"""

from collections.abc import Callable

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.threads import each
from kmapp.insight.agreement import overlaps
from kmapp.insight.sampling import stratified
from kmapp.progress import report
from kmapp.settings import Fitting

Refit = Callable[[np.ndarray, np.ndarray, int, int], np.ndarray]  # rows, their weights, k and a seed -> labels

MOST_ROWS = 3000
BANDS = ((0.85, "highly stable"), (0.75, "stable"), (0.6, "somewhat stable"), (0.0, "unstable"))


def refit_kmeans(X: np.ndarray, weights: np.ndarray, k: int, seed: int) -> np.ndarray:
    return fit_kmeans(X, k, Fitting(seed=seed, restarts=1), weights, effort=0.05).labels


def stability(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, refit: Refit = refit_kmeans, rounds: int = 20
) -> np.ndarray:
    """Per cluster, the mean Jaccard similarity to its best match among the clusters of each resampled refit."""
    rows, stands_for = stratified(labels, MOST_ROWS)
    k = int(labels.max()) + 1
    X, labels, masses = X[rows], labels[rows], stands_for * (1 if weights is None else weights[rows])

    def best_matches(seed: int) -> np.ndarray:
        report("Refitting on resampled rows", seed / rounds)
        drawn, times = np.unique(np.random.default_rng(seed).integers(len(X), size=len(X)), return_counts=True)
        sample, mass = X[drawn], times * masses[drawn]
        if not (supported := distinct_rows(sample, mass, k)):
            return np.full(k, np.nan)
        similarity = overlaps(labels[drawn], refit(sample, mass, supported, seed), k, stands_for[drawn])
        return np.where(np.isin(np.arange(k), labels[drawn]), similarity.max(axis=1, initial=0), np.nan)

    matches = np.array(each(best_matches, range(rounds)))
    return np.nansum(matches, axis=0) / np.maximum(np.isfinite(matches).sum(axis=0), 1)


def band(value: float) -> str:
    return next(word for least, word in BANDS if value >= least)


def reliability(value: float) -> str:
    """For a reader who does not know the bootstrap."""
    verdict = "it breaks up" if value < 0.6 else "its borders move" if value < 0.75 else "it comes back"
    return f"{band(value).capitalize()} ({value:.2f}): {verdict} when the rows are resampled"
