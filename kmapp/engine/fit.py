"""A whole k-means fit: restarts, refinement and, for a large table, a search on a sample with a polish on every row."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.coreset import Weighted, coreset
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.refine import Search, refine
from kmapp.engine.rows import Rows, assigned, row_cost
from kmapp.engine.seeding.initializers import start_centers
from kmapp.engine.trace import Trace
from kmapp.settings import Fitting

# Budgets in the units of `row_cost`, for one pass over the rows. Small tables get many tries, large ones the least.
_RESTART_BUDGET = 3e6
_PLAIN_RESTART_BUDGET = 5e7
_PATIENCE_BUDGET = 1.5e4
_PATIENCE_CEILING = 2e7
_CHAIN_BUDGET = 1e5
_RANKING_BUDGET = 1e9

_AGREEING, _SAME_OPTIMUM = 4, 1e-4  # of so many restarts, three quarters within this share of the best are enough
_PAIRS_OF_RESTARTS, _FEWEST_TRIES = 4, 4
_FEW_ROWS, _WIDE = 1000, 100
_NOTABLE, _NOTABLE_AMONG_FEW, _STIRRING = 1e-4, 1e-5, 0.1  # shares of the inertia
_SAMPLING_DOUBT = 1.0  # a share of the inertia, times the root of the rows sampled
_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_CLUSTER, _ROWS_PER_SAMPLED = 8000, 100_000, 250, 16
_SAMPLED_PER_VALUE = 30  # rows for each cluster and column; with fewer, the sample's noise hides the best splits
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
    runs = _restarts(searched, masses, k, fitting, max_iter, effort, rng)
    if runs[0].stop == "limit":  # a run that was cut short is shown as it is
        trace, rivals = runs[0], runs[:1]
    else:
        trace, rivals = _refined(searched, masses, len(X), runs, effort, rng)
    if searched is not X:
        finalists = _too_close_to_call(trace, rivals, len(searched), _affordable(_RANKING_BUDGET, X, k, 3, 8) * effort)
        trace = _polished(X, weights, _best_on_every_row(X, weights, finalists), max_iter, fitting.tol)
        if len(searched) < _SAMPLED_PER_VALUE * k * X.shape[1] * effort**2 / 2 and trace.stop != "limit":
            search = _search(X, len(X), k, effort, agreed=True)
            steps, _ = refine(X, weights, trace.steps[-1], search, rng, finish=False)
            trace = replace(trace, steps=(*trace.steps, *steps))
        trace = replace(trace, plain_inertia=_plain_inertia(X, weights, trace), sample_rows=len(searched))
    return Clustering.traced(assigned(X, trace.steps[-1].centers)[0], trace)


def search_sample(
    X: np.ndarray, weights: np.ndarray | None, k: int, rng: np.random.Generator, effort: float = 1.0
) -> Weighted:
    """The rows to search on: all of a small table; of a large one, enough to find every good optimum."""
    for_the_table = max(_FEWEST_SAMPLED, len(X) / _ROWS_PER_SAMPLED) * effort
    for_the_centres = min(_SAMPLED_PER_VALUE * k * X.shape[1] * effort**2, len(X) / 4)
    size = int(min(max(for_the_table, for_the_centres, _SAMPLED_PER_CLUSTER * k), _MOST_SAMPLED))
    return coreset(X, weights, size, k, rng) if len(X) > 3 * size else (X, weights)


def _affordable(budget: float, X: np.ndarray, k: int, least: int, most: int) -> int:
    return max(least, min(most, int(budget / (len(X) * row_cost(k, X.shape[1])))))


def _inertia(run: Trace) -> float:
    return run.steps[-1].inertia


def _agree(runs: list[Trace]) -> bool:
    return len(runs) >= _AGREEING and _inertia(runs[len(runs) * 3 // 4 - 1]) <= _inertia(runs[0]) * (1 + _SAME_OPTIMUM)


def _restarts(
    X: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    fitting: Fitting,
    max_iter: int,
    effort: float,
    rng: np.random.Generator,
) -> list[Trace]:
    """As many as were asked for; or else as many as the budget allows, unless the first few agree. Best first."""
    most = fitting.restarts or 2 * _affordable(_RESTART_BUDGET * effort**2 / 2, X, k, 1, min(k + 1, _PAIRS_OF_RESTARTS))
    # Among few rows, restarts cost little and can agree by luck.
    first = most if fitting.restarts or len(X) <= _FEW_ROWS else min(most, _AGREEING)
    runs = _runs(X, weights, k, fitting, first, max_iter, rng)
    if not _agree(runs):
        runs += _runs(X, weights, k, fitting, most - first, max_iter, rng)
    return [replace(run, restarts=len(runs)) for run in sorted(runs, key=_inertia)]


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
    work = 4 * len(X) * row_cost(k, X.shape[1]) if len(X) <= _SIDE_BY_SIDE_ROWS else 0
    return [replace(trace, restarts=restarts) for trace in sorted(each(run, rng.spawn(restarts), work), key=_inertia)]


def _search(X: np.ndarray, table_rows: int, k: int, effort: float, agreed: bool) -> Search:
    """For searching on X. A sample gets at least the work that the fewest tries would take on its whole table."""
    least, swaps = round((6 + 2 * k) * effort), (k * effort) ** 2  # there are about k² ways to swap
    wanted = least if agreed else _affordable(_PATIENCE_BUDGET * swaps, X, k, least, round(1.5 * swaps))
    fewest = max(2, round(_FEWEST_TRIES * effort * table_rows / len(X)))
    patience = _affordable(_PATIENCE_CEILING * effort, X, k, min(wanted, fewest), wanted)
    # Among few rows, single ones decide which optimum is best. In many columns that triples a search's time.
    if len(X) <= _FEW_ROWS and X.shape[1] <= _WIDE:
        return Search(patience, _NOTABLE_AMONG_FEW, thorough=True)
    # A row pulls its own centre towards itself, so merely stirring the rows gains a part of k / rows.
    return Search(patience, max(_NOTABLE, _STIRRING * k / len(X)), thorough=False)


def _refined(
    X: np.ndarray,
    weights: np.ndarray | None,
    table_rows: int,
    runs: list[Trace],
    effort: float,
    rng: np.random.Generator,
) -> tuple[Trace, list[Trace]]:
    """The best optimum, and the others that were met. On a small table several runs are refined, since swaps seldom
    leave one family of optima."""
    k, agreed, finish = len(runs[0].start), _agree(runs), len(X) == table_rows
    search = _search(X, table_rows, k, effort, agreed)
    chains = 1 if agreed else _affordable(_CHAIN_BUDGET * effort**2, X, k, 1, min(round(4 * effort), 1 + k // 5))

    def optima(chain: tuple[Trace, np.random.Generator]) -> list[Trace]:
        run, own = chain
        steps, failed = refine(X, weights, run.steps[-1], search, own, finish)
        ways = [steps] if finish else [steps, steps[:-1], *([*steps, swap] for swap in failed)]
        return [replace(run, steps=(*run.steps, *way)) for way in ways]

    found = each(optima, list(zip(runs, rng.spawn(chains), strict=False)))
    best = min((chain[0] for chain in found), key=_inertia)
    return best, [*runs, *(run for chain in found for run in chain)]


def _too_close_to_call(best: Trace, rivals: list[Trace], sampled: int, most: float) -> list[Trace]:
    """The best on the sample, and the different optima that only all the rows can rank against it."""
    kept, doubt = [best], _SAMPLING_DOUBT / math.sqrt(sampled)
    for run in sorted(rivals, key=_inertia):
        if _inertia(kept[-1]) * (1 + _SAME_OPTIMUM) < _inertia(run) < _inertia(best) * (1 + doubt):
            kept.append(run)
    return kept[: max(1, round(most))]


def _best_on_every_row(X: np.ndarray, weights: np.ndarray | None, finalists: list[Trace]) -> Trace:
    """By the inertia after one step, which takes out most of what was peculiar to the sample."""
    if len(finalists) == 1:
        return finalists[0]
    return min(finalists, key=lambda run: assigned(X, run.steps[-1].centers, weights)[1].move()[2])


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
