"""A whole k-means fit: restarts, refinement and, for a large table, a search on a sample with a polish on every row."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.coreset import Weighted, coreset
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.refine import refine
from kmapp.engine.rows import Rows, assigned, row_cost
from kmapp.engine.seeding.initializers import start_centers
from kmapp.engine.trace import Trace
from kmapp.settings import Fitting

# Budgets in the units of `row_cost`, for one pass over the rows. Small tables get many tries, large ones the least.
_RESTART_BUDGET = 2e6
_PLAIN_RESTART_BUDGET = 5e7
_SWAP_BUDGET = 5e6
_CHAIN_BUDGET = 2.5e5
_SWAP_CEILING = 1e8

_FEW_ROWS, _WIDE = 2000, 100
_SAMPLING_DOUBT = 0.005  # a share of the inertia
_SAME_OPTIMUM = 2e-5  # likewise
_FEWEST_SAMPLED, _USUAL_MOST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_CLUSTER = 25_000, 80_000, 100_000, 400
_SIDE_BY_SIDE_ROWS = 100_000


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
        trace = _runs(X, weights, k, fitting, restarts, max_iter, rng)[0]
        return Clustering.traced(assigned(X, trace.steps[-1].centers)[0], trace)

    searched, masses = sample or search_sample(X, weights, k, rng, effort)
    restarts = fitting.restarts or _affordable(_RESTART_BUDGET * effort, searched, k, max(2, round(6 * effort)), 10)
    runs = _runs(searched, masses, k, fitting, restarts, max_iter, rng)
    if runs[0].stop == "limit":  # a run that was cut short is shown as it is
        finalists = runs[:1]
    else:
        finalists = _refined(searched, masses, runs, effort, rng, finish=searched is X) + runs
        finalists.sort(key=lambda run: run.steps[-1].inertia)
    trace = finalists[0]
    if searched is not X:
        polished = (_polished(X, weights, run, max_iter, fitting.tol) for run in _too_close_to_call(finalists, effort))
        trace = min(polished, key=lambda run: run.steps[-1].inertia)
        trace = replace(trace, plain_inertia=_plain_inertia(X, weights, trace), sample_rows=len(searched))
    return Clustering.traced(assigned(X, trace.steps[-1].centers)[0], trace)


def search_sample(
    X: np.ndarray, weights: np.ndarray | None, k: int, rng: np.random.Generator, effort: float = 1.0
) -> Weighted:
    """The rows to search on: all of a small table; of a large one, enough to tell near-equal optima apart."""
    for_the_table = max(_FEWEST_SAMPLED, min(len(X) / 6, _USUAL_MOST_SAMPLED)) * effort
    size = int(max(for_the_table, min(_SAMPLED_PER_CLUSTER * k, _MOST_SAMPLED)))
    return coreset(X, weights, size, k, rng) if len(X) > 2 * size else (X, weights)


def _affordable(budget: float, X: np.ndarray, k: int, least: int, most: int) -> int:
    return max(least, min(most, int(budget / (len(X) * row_cost(k, X.shape[1])))))


def _runs(
    X: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    fitting: Fitting,
    restarts: int,
    max_iter: int,
    rng: np.random.Generator,
) -> list[Trace]:
    """Plain Lloyd from each start, best first."""

    def run(own: np.random.Generator) -> Trace:
        start = start_centers(X, weights, k, own, fitting)
        return run_lloyd(Rows(X, weights), start, max_iter, fitting.tol)

    # Runs share out the threads, except on a large table: there each would hold its own memory per row.
    work = 10 * len(X) * row_cost(k, X.shape[1]) if len(X) <= _SIDE_BY_SIDE_ROWS else 0
    runs = each(run, rng.spawn(restarts), work)
    return [replace(trace, restarts=restarts) for trace in sorted(runs, key=lambda trace: trace.plain_inertia)]


def _refined(
    X: np.ndarray, weights: np.ndarray | None, runs: list[Trace], effort: float, rng: np.random.Generator, finish: bool
) -> list[Trace]:
    """The best run refined or, on a small table, the best few: swaps seldom leave one family of optima."""
    k = len(runs[0].start)
    wanted = _affordable(_SWAP_BUDGET * effort, X, k, round((16 + 7 * k) * effort**2), 40 * k)
    patience = _affordable(_SWAP_CEILING * effort, X, k, max(4, round(24 * effort)), wanted)
    chains = _affordable(_CHAIN_BUDGET * effort**2, X, k, 1, min(round(4 * effort), 1 + k // 3))
    # Among few rows, single ones decide which optimum is best. In many columns that triples a light search's time.
    thorough = len(X) <= _FEW_ROWS and (effort >= 1 or X.shape[1] <= _WIDE)

    def refined(chain: tuple[Trace, np.random.Generator]) -> Trace:
        run, own = chain
        return replace(run, steps=(*run.steps, *refine(X, weights, run.steps[-1], patience, own, thorough, finish)))

    return each(refined, list(zip(runs, rng.spawn(chains), strict=False)))


def _too_close_to_call(runs: list[Trace], effort: float) -> list[Trace]:
    """The best on the sample, and the different optima that only all the rows can rank against it."""
    kept, best = [runs[0]], runs[0].steps[-1].inertia
    for run in runs[1:]:
        if kept[-1].steps[-1].inertia + _SAME_OPTIMUM * best < run.steps[-1].inertia < (1 + _SAMPLING_DOUBT) * best:
            kept.append(run)
    return kept[: max(1, round(4 * effort))]


def _polished(X: np.ndarray, weights: np.ndarray | None, searched: Trace, max_iter: int, tol: float) -> Trace:
    polish = run_lloyd(Rows(X, weights), searched.steps[-1].centers, max_iter, tol)
    return replace(
        searched,
        steps=searched.steps + polish.steps,
        stop=polish.stop,
        iterations=searched.iterations + polish.iterations,
        sampled_steps=len(searched.steps),
    )


def _plain_inertia(X: np.ndarray, weights: np.ndarray | None, trace: Trace) -> float:
    """On every row, of the centres before the first swap."""
    for before, step in pairwise(trace.steps):
        if step.kind == "swap":
            return assigned(X, before.centers, weights)[1].inertia
    return trace.steps[-1].inertia
