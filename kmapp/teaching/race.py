"""How much the start matters: initializers run many times on the user's rows, with refinement off."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmapp.engine.clustering import Clustering
from kmapp.engine.coreset import coreset
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.geometry import Geometry
from kmapp.engine.rows import Rows
from kmapp.engine.seeding.initializers import start_centers, start_quality
from kmapp.methods.job import Job
from kmapp.methods.means import kmeans, spherical_if_asked
from kmapp.methods.starts import chosen_start
from kmapp.prepare import Features
from kmapp.progress import step
from kmapp.settings import Fitting

MOST_CELLS = 400_000
_FEWEST_ROWS, _ROWS_PER_CENTER = 2000, 20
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
    most = max(_FEWEST_ROWS, _ROWS_PER_CENTER * k, MOST_CELLS // features.X.shape[1])
    X, weights = coreset(features.X, features.weights, most, k, rng)
    job = replace(_job(features, k, fitting), X=X, weights=weights)
    runs, refined = list[tuple[object, ...]](), list[float]()
    for seed in range(fitting.seed, fitting.seed + seeds):  # in turn, so that seeding times are comparable
        with step("Racing the initializers", len(refined) / seeds):
            runs += [_run(features, job, fitting.changed(init=init, seed=seed)) for init in inits]
            fit = fit_kmeans(X, k, Fitting(seed=seed, restarts=1), weights, sample=(X, weights))
            refined.append(spherical_if_asked(job, fit).inertia)
    table = pd.DataFrame(runs, columns=["init", "seed", "inertia", "iterations", "seconds", "quality", "start"])
    best = min([*table["inertia"], *refined])
    scale = best or Rows(X, weights).assign(X[:1]).inertia or 1.0
    # Rounded, since the same optimum is summed in different orders.
    plain, improved = (np.round((np.array(ends) - best) / scale, 9) for ends in (table["inertia"], refined))
    return Race(table.assign(excess=plain), improved, len(X))


def _job(features: Features, k: int, fitting: Fitting) -> Job:
    """Straight-line k-means as the fit runs it, with the last step for the cosine distance where that applies."""
    return Job(features.X, features.weights, k, fitting, Geometry.for_fitting(), unit_rows=features.encoder.unit_rows)


def _run(features: Features, job: Job, own: Fitting) -> tuple[object, ...]:
    began = time.perf_counter()
    start = chosen_start(features, job.wanted, own)
    if start is None:
        start = start_centers(job.X, job.weights, job.wanted, np.random.default_rng(own.seed), own)
    seconds = time.perf_counter() - began
    fit = kmeans(replace(job, fitting=own, start=start))
    assert fit.trace
    return own.init, own.seed, fit.inertia, fit.trace.iterations, seconds, start_quality(start), start


def rerun(features: Features, fitting: Fitting, start: np.ndarray) -> Clustering:
    """One of the race's runs again, on every row, to be replayed."""
    return kmeans(replace(_job(features, len(start), fitting), start=start)).largest_first(features.weights)
