"""Further ways to compare values of k, computed on request from the sweep's centres."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from kmapp.engine.checks import distinct_rows
from kmapp.engine.compiled.threads import each
from kmapp.engine.contingency import cross_counts
from kmapp.engine.coreset import some_rows
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.rows import Rows, nearest
from kmapp.engine.silhouette import cluster_members
from kmapp.progress import report
from kmapp.selection.stability import stability
from kmapp.settings import Fitting

Weights = np.ndarray | None

_GAP_ROWS, _GAP_TABLES = 2000, 10
_STABILITY_ROUNDS, _GAP_EFFORT = 10, 0.01
_DIAMETER_ROWS = 1500  # per cluster: the farthest from its centre, among which the diameter's ends lie


@dataclass(frozen=True, eq=False)
class Score:
    title: str
    reading: str
    values: pd.Series  # by k
    best: int | None
    errors: pd.Series | None = None


def _fits(X: np.ndarray, curves: pd.DataFrame) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """k, centres, labels and squared distances, one k at a time."""
    for done, (k, centers) in enumerate(zip(curves.index, curves["centers"], strict=True)):
        report(f"Scoring k = {k}", done / len(curves))
        yield int(k), centers, *nearest(X, centers)


def _highest(values: pd.Series) -> int | None:
    return int(values.index[int(values.argmax())]) if values.notna().any() else None


def calinski_harabasz(X: np.ndarray, _: Weights, curves: pd.DataFrame) -> Score:
    inertia = curves["inertia"].loc[2:]
    ks = inertia.index.to_numpy()
    values = (curves["inertia"].loc[1] - inertia) / (ks - 1) / (inertia.where(inertia > 0) / (len(X) - ks))
    return Score(
        "Calinski-Harabasz", "Spread between segments over spread within. Higher is better.", values, _highest(values)
    )


def davies_bouldin(X: np.ndarray, weights: Weights, curves: pd.DataFrame) -> Score:
    from scipy.spatial.distance import cdist

    values, masses = {}, np.ones(len(X)) if weights is None else weights
    for k, centers, labels, squares in _fits(X, curves.loc[2:]):
        radii = np.bincount(labels, masses * np.sqrt(squares), k) / np.maximum(np.bincount(labels, masses, k), 1e-300)
        apart = cdist(centers, centers)
        np.fill_diagonal(apart, np.inf)
        values[k] = ((radii[:, None] + radii) / apart).max(axis=1).mean()
    series = pd.Series(values, dtype=float)
    return Score(
        "Davies-Bouldin",
        "How much each segment overlaps its closest rival. Lower is better.",
        series,
        _highest(-series),
    )


def mean_diameter(X: np.ndarray, _: Weights, curves: pd.DataFrame) -> Score:
    from scipy.spatial.distance import pdist

    values = {}
    for k, _centers, labels, squares in _fits(X, curves):
        outermost = [rows[np.argsort(squares[rows])[-_DIAMETER_ROWS:]] for rows in cluster_members(labels)]
        values[k] = np.mean([pdist(X[rows]).max(initial=0) for rows in outermost])
    reading = "The widest distance inside a segment, averaged. Look for where it stops falling."
    return Score("Mean diameter", reading, pd.Series(values, dtype=float), None)


def gap(X: np.ndarray, weights: Weights, curves: pd.DataFrame) -> Score:
    """Tibshirani, Walther and Hastie (2001), against uniform rows in a box along the principal axes."""
    rng = np.random.default_rng(0)
    sample = some_rows(X, weights, _GAP_ROWS, rng)
    centred = sample - sample.mean(axis=0)
    box = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    ks = [int(k) for k in curves.index if k < distinct_rows(sample, None, k + 1)]

    def log_inertias(table: np.ndarray) -> np.ndarray:
        report("Clustering uniform tables for the gap")
        return np.log([fit_kmeans(table, k, Fitting(restarts=1), effort=_GAP_EFFORT).inertia for k in ks])

    tables = list(rng.uniform(box.min(axis=0), box.max(axis=0), (_GAP_TABLES, *box.shape)))
    uniform = np.array(each(log_inertias, tables))
    real = np.log([Rows(sample).assign(centers).inertia for centers in curves["centers"].loc[ks]])
    values = pd.Series(uniform.mean(axis=0) - real, ks)
    errors = pd.Series(uniform.std(axis=0) * np.sqrt(1 + 1 / _GAP_TABLES), ks)
    best = next((k for k, after in pairwise(ks) if values[k] >= values[after] - errors[after]), None)
    reading = "How much tighter the segments are than in uniform noise. Best where it first stops rising."
    return Score("Gap", reading, values, best, errors)


def mean_stability(X: np.ndarray, weights: Weights, curves: pd.DataFrame) -> Score:
    found = {
        k: stability(X, labels, weights, rounds=_STABILITY_ROUNDS).mean()
        for k, _, labels, _ in _fits(X, curves.loc[2:])
    }
    values = pd.Series(found, dtype=float)
    reading = "How well segments survive resampling the rows. Above 0.75 is stable; under 0.6, do not trust them."
    return Score("Stability", reading, values, _highest(values))


SCORES: dict[str, Callable[[np.ndarray, Weights, pd.DataFrame], Score]] = {
    "Calinski-Harabasz": calinski_harabasz,
    "Davies-Bouldin": davies_bouldin,
    "Gap": gap,
    "Mean diameter": mean_diameter,
    "Stability": mean_stability,
}


def splits(X: np.ndarray, curves: pd.DataFrame, weights: np.ndarray | None = None) -> dict[int, np.ndarray]:
    """For each k after the first: how much weight goes from each cluster of the k before to each of its own."""
    labelled = ((k, labels) for k, _, labels, _ in _fits(X, curves))
    return {k: cross_counts(before, after, 0, weights)[1:, 1:] for (_, before), (k, after) in pairwise(labelled)}
