"""How much the start matters: initializers run many times on the user's rows, with refinement off."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.engine.clustering import Clustering
from kmapp.engine.coreset import coreset
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.rows import Rows
from kmapp.engine.seeding.initializers import start_centers, start_quality
from kmapp.methods.starts import chosen_start
from kmapp.prepare import Features
from kmapp.progress import step
from kmapp.settings import Fitting

MOST_CELLS = 400_000
AS_GOOD = 1e-3  # a run within this share of the best inertia has reached it


def reached(excesses: np.ndarray | pd.Series) -> float:
    """The share of runs that reached the best."""
    return float(np.mean(excesses <= AS_GOOD))


@dataclass(frozen=True, eq=False)
class Race:
    runs: pd.DataFrame  # init, seed, inertia, excess (over the best, as a share), iterations, seconds, quality, start
    refined: np.ndarray  # the excess of refined fits from single k-means++ starts
    rows: int  # how many were raced on; fewer than the table's when it is large

    def standings(self) -> pd.DataFrame:
        """A line per initializer, the most reliable first."""
        table = self.runs.groupby("init", sort=False).agg(
            reached=("excess", reached),
            typical=("excess", "median"),
            worst=("excess", "max"),
            iterations=("iterations", "median"),
            seconds=("seconds", "median"),
            quality=("quality", "median"),
        )
        return table.sort_values(["reached", "typical"], ascending=[False, True], kind="stable")

    def excesses(self, init: str) -> np.ndarray:
        return np.array(self.runs["excess"][self.runs["init"] == init])

    def run(self, init: str, worst: bool) -> pd.Series:
        own = self.runs[self.runs["init"] == init]
        return own.iloc[own["inertia"].argmax() if worst else own["inertia"].argmin()]


def race(features: Features, k: int, fitting: Fitting, inits: Sequence[str], seeds: int) -> Race:
    rng = np.random.default_rng(fitting.seed)
    X, weights = coreset(features.X, features.weights, max(2000, 20 * k, MOST_CELLS // features.X.shape[1]), k, rng)
    runs, refined = list[tuple[object, ...]](), list[float]()
    for seed in range(fitting.seed, fitting.seed + seeds):  # in turn, so that seeding times are comparable
        with step("Racing the initializers", len(refined) / seeds):
            runs += [_run(features, X, weights, k, fitting.changed(init=init, seed=seed)) for init in inits]
            refined.append(fit_kmeans(X, k, Fitting(seed=seed, restarts=1), weights, sample=(X, weights)).inertia)
    table = pd.DataFrame(runs, columns=["init", "seed", "inertia", "iterations", "seconds", "quality", "start"])
    best = min([*table["inertia"], *refined])
    scale = best or Rows(X, weights).assign(X[:1]).inertia or 1.0
    # Rounded, since the same optimum is summed in different orders.
    plain, improved = (np.round((np.array(ends) - best) / scale, 9) for ends in (table["inertia"], refined))
    return Race(table.assign(excess=plain), improved, len(X))


def _run(features: Features, X: np.ndarray, weights: np.ndarray | None, k: int, own: Fitting) -> tuple[object, ...]:
    began, start = time.perf_counter(), chosen_start(features, k, own)
    start = start_centers(X, weights, k, np.random.default_rng(own.seed), own) if start is None else start
    seconds, fit = time.perf_counter() - began, fit_kmeans(X, k, own, weights, start)
    assert fit.trace
    return own.init, own.seed, fit.inertia, fit.trace.iterations, seconds, start_quality(start), start


def rerun(features: Features, fitting: Fitting, start: np.ndarray) -> Clustering:
    """One of the race's runs again, on every row, to be replayed."""
    return fit_kmeans(features.X, len(start), fitting, features.weights, start).largest_first(features.weights)
