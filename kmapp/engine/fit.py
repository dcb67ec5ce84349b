"""A whole k-means fit: restarts, refinement and, for a large table, a search on a sample with a polish on every row."""

from dataclasses import replace

import numpy as np

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.coreset import Weighted, coreset
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.refine import refine
from kmapp.engine.rows import Rows, row_cost
from kmapp.engine.seeding import start_centers
from kmapp.engine.threads import each
from kmapp.engine.trace import Trace
from kmapp.settings import Fitting

# Budgets in the units of `row_cost`, for one pass over the rows. Small tables get many tries, large ones the least.
_RESTART_BUDGET = 1e6
_PLAIN_RESTART_BUDGET = 5e7
_SWAP_BUDGET = 8e6


def fit_kmeans(
    X: np.ndarray,
    k: int,
    fitting: Fitting,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
    effort: float = 1.0,
    sample: Weighted | None = None,
) -> Clustering:
    """Cluster a checked matrix. A given `start`, or a stream's, is the user's intent: one run, and no refinement.

    `effort` scales the search, and several fits can share one `sample` from `search_sample`.
    """
    require_distinct_rows(X, weights, k)
    max_iter, rng = fitting.max_iter or default_max_iter(len(X)), np.random.default_rng(fitting.seed)
    if start is None and fitting.init == "stream":
        start = start_centers(X, weights, k, rng, fitting)
    if start is not None:
        rows = Rows(X, weights)
        return Clustering.traced(rows.labels, run_lloyd(rows, start, max_iter, fitting.tol))
    if not fitting.refine:
        restarts = fitting.restarts or _affordable(_PLAIN_RESTART_BUDGET, X, k, 1, 10)
        rows, trace = _best_run(X, weights, k, fitting, restarts, max_iter, rng)
        return Clustering.traced(rows.labels, trace)

    searched, masses = sample or search_sample(X, weights, k, rng, effort)
    restarts = fitting.restarts or _affordable(_RESTART_BUDGET * effort, searched, k, 2, 10)
    rows, trace = _best_run(searched, masses, k, fitting, restarts, max_iter, rng)
    plain_centers = trace.steps[-1].centers
    if trace.stop != "limit":  # a run that was cut short is shown as it is
        patience = _affordable(_SWAP_BUDGET * effort, searched, k, max(4, round(16 * effort)), 60 * k)
        refined = refine(rows, trace.steps[-1], patience, rng, finish=searched is X)
        trace = replace(trace, steps=(*trace.steps, *refined))
    rows = Rows(X, weights)
    if searched is X:
        rows.assign(trace.steps[-1].centers)
        return Clustering.traced(rows.labels, trace)
    plain_inertia = rows.assign(plain_centers).inertia
    return _polished(
        rows, replace(trace, plain_inertia=plain_inertia, sample_rows=len(searched)), max_iter, fitting.tol
    )


def search_sample(
    X: np.ndarray, weights: np.ndarray | None, k: int, rng: np.random.Generator, effort: float = 1.0
) -> Weighted:
    """The rows to search on: all of a small table; of a large one, enough to tell near-equal optima apart."""
    size = int(max(8000 * effort, 200 * k, min(len(X) / 8, 50_000) * effort))
    return coreset(X, weights, size, k, rng) if len(X) > 2 * size else (X, weights)


def _affordable(budget: float, X: np.ndarray, k: int, least: int, most: int) -> int:
    return max(least, min(most, int(budget / (len(X) * row_cost(k, X.shape[1])))))


def _best_run(
    X: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    fitting: Fitting,
    restarts: int,
    max_iter: int,
    rng: np.random.Generator,
) -> tuple[Rows, Trace]:
    def run(own: np.random.Generator) -> Trace:
        start = start_centers(X, weights, k, own, fitting)
        return run_lloyd(Rows(X, weights), start, max_iter, fitting.tol)

    # Runs share out the threads, except on a large table: there each would hold its own memory per row.
    side_by_side = len(X) <= 100_000
    runs = each(run, rng.spawn(restarts), side_by_side * 10 * len(X) * row_cost(k, X.shape[1]))
    best, rows = min(runs, key=lambda trace: trace.plain_inertia), Rows(X, weights)
    rows.assign(best.steps[-1].centers)
    return rows, replace(best, restarts=restarts)


def _polished(rows: Rows, searched: Trace, max_iter: int, tol: float) -> Clustering:
    polish = run_lloyd(rows, searched.steps[-1].centers, max_iter, tol)
    trace = replace(
        searched,
        steps=searched.steps + polish.steps,
        stop=polish.stop,
        iterations=searched.iterations + polish.iterations,
        sampled_steps=len(searched.steps),
    )
    return Clustering.traced(rows.labels, trace)
