"""From a plain k-means fit to one within size limits."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.geometry import Geometry
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.rows import Rows, row_cost
from kmapp.engine.seeding.initializers import start_centers
from kmapp.engine.sizes.limits import Limits
from kmapp.engine.sizes.rows import LimitedRows, squared_distances
from kmapp.engine.trace import Step, Trace
from kmapp.progress import report
from kmapp.settings import Fitting

# A search runs each start on a coarse sample and then on a fine one. Each has at least so many rows for a cluster.
_COARSE_ROWS, _COARSE_TOL, _ROWS_A_CLUSTER = 1500, 3e-3, 40
_FINE_ROWS, _FINE_TOL = 12_000, 1e-3
_SEARCH_BUDGET = 2.6e6  # in the units of `row_cost`, for one pass of every start
_FEWEST_STARTS, _MOST_STARTS = 3, 12
_PLAIN_ITERATIONS = 10  # that spread a start's centres before the limits apply
_SEARCH_ITERATIONS, _UNSTEADY_ITERATIONS = 40, 80
_EXACT_ROWS = 3000  # on so few, a fit runs until no row moves
_PRICED_TIE = 1e-11  # prices are sums of many differences, so they carry more rounding than a distance does
_MOST_RELAXATIONS = 4


class Problem(NamedTuple):
    X: np.ndarray
    weights: np.ndarray | None
    limits: Limits

    def sample(self, size: int, rng: np.random.Generator) -> "Problem":
        if len(self.X) <= 1.5 * size:
            return self
        rows = np.sort(rng.choice(len(self.X), size, replace=False))
        weights = None if self.weights is None else self.weights[rows]
        return Problem(self.X[rows], weights, self.limits.on(self.limits.amounts[rows]))

    @property
    def is_steady(self) -> bool:
        """Whether every step lowers the inertia. Prices are by the amount, so it takes whole rows that weigh alike."""
        return self.weights is None and self.limits.column is None


class _Found(NamedTuple):
    centers: np.ndarray
    prices: np.ndarray | None = None
    inertia: float = math.inf


def may_search(fitting: Fitting, start: np.ndarray | None) -> bool:
    """A start that is the user's own runs once, as it does without limits."""
    return start is None and fitting.init != "stream"


def fit_within(problem: Problem, free: Clustering, fitting: Fitting, search: bool) -> Clustering:
    """Go on from `free`, the fit without limits. With `search`, other starts are tried too: limits favour other optima.

    Limits that cannot be met are refused, with the nearest that this same fit does meet.
    """
    limits, k = problem.limits, free.k
    low, high = limits.aims(k)
    if limits.column is None and (low < limits.low or high > limits.high):
        raise limits.refusal(k, low, high)
    fit = nearest_fit(problem, free, fitting, search)
    if limits.equal or limits.are_met_by(fit.labels, k):
        return fit
    for _ in range(_MOST_RELAXATIONS):
        relaxed = limits.widened(limits.sizes(fit.labels, k))
        fit = nearest_fit(problem._replace(limits=relaxed), free, fitting, search)
        if relaxed.are_met_by(fit.labels, k):
            raise limits.refusal(k, relaxed.low, relaxed.high)
    relaxed = limits.widened(limits.sizes(free.labels, k))
    raise limits.refusal(k, relaxed.low, relaxed.high)


def nearest_fit(problem: Problem, free: Clustering, fitting: Fitting, search: bool) -> Clustering:
    """Within the limits if whole rows allow, and otherwise near them."""
    X, weights, limits = problem
    assert free.trace
    if limits.are_met_by(free.labels, free.k):
        return free
    report("Meeting the size limits")
    starts = _starts_for(X, free.k, fitting) if search else 1
    best = _best_start(problem, free.centers, fitting, starts) if starts > 1 else None
    rows = LimitedRows(X, weights, limits, free.k, best.prices if best else None)
    tol = 0 if len(X) <= _EXACT_ROWS and fitting.tol == Fitting().tol else fitting.tol
    run = _run(rows, best.centers if best else free.centers, fitting.max_iter, tol, problem.is_steady)
    steps = list(run.steps)
    steps[-1] = replace(steps[-1], inertia=rows.settle(steps[-1].centers).inertia)
    moved = int(np.count_nonzero(free.labels != rows.labels))
    first = [Step("restart", steps[0].centers, steps[0].inertia, moved)] if best else []
    trace = replace(
        free.trace,
        steps=(*free.trace.steps, *first, *steps[len(first) :]),
        stop=run.stop,
        iterations=free.trace.iterations + run.iterations,
        plain_inertia=steps[-1].inertia,  # the figures from before the limits do not compare with it
        limited_steps=len(steps),
    )
    return replace(Clustering.traced(rows.labels, trace), geometry=priced(rows.prices))


def priced(prices: np.ndarray) -> Geometry:
    return Geometry.of(prices=(prices - prices.min()).tolist(), tie_tolerance=_PRICED_TIE)


def _starts_for(X: np.ndarray, k: int, fitting: Fitting) -> int:
    affordable = int(_SEARCH_BUDGET / (min(len(X), _FINE_ROWS) * row_cost(k, X.shape[1]) + 10 * k**3))
    return fitting.restarts or max(_FEWEST_STARTS, min(_MOST_STARTS, affordable))


def _best_start(problem: Problem, free_centers: np.ndarray, fitting: Fitting, starts: int) -> _Found | None:
    """None where going on from the free centres is best, and can be shown step by step on every row."""
    rng, k = np.random.default_rng(fitting.seed), len(free_centers)
    fine = problem.sample(max(_FINE_ROWS, len(problem.X) // 40, _ROWS_A_CLUSTER * k), rng)

    def tried(numbered: tuple[int, np.random.Generator]) -> _Found:
        number, own = numbered
        found, coarse = _Found(free_centers), fine.sample(max(_COARSE_ROWS, _ROWS_A_CLUSTER * k), own)
        if number and distinct_rows(coarse.X, coarse.weights, k) == k:
            seeds = start_centers(coarse.X, coarse.weights, k, own, fitting)
            spread = run_lloyd(Rows(coarse.X, coarse.weights), seeds, _PLAIN_ITERATIONS, _COARSE_TOL)
            found = _Found(spread.steps[-1].centers)
        if number and coarse is not fine:
            found = _improved(coarse, found, _COARSE_TOL)
        return _improved(fine, found, _FINE_TOL)

    found = each(tried, list(enumerate(rng.spawn(starts))))
    best = min(found, key=lambda one: one.inertia)
    if best is found[0] and fine is problem:
        return None
    return _numbered_like(free_centers, best)


def _numbered_like(centers: np.ndarray, found: _Found) -> _Found:
    """So that a replay shows only the rows that really move."""
    from scipy.optimize import linear_sum_assignment

    assert found.prices is not None
    order = linear_sum_assignment(squared_distances(centers, found.centers))[1]
    return _Found(found.centers[order], found.prices[order], found.inertia)


def _improved(problem: Problem, start: _Found, tol: float) -> _Found:
    rows = LimitedRows(*problem, len(start.centers), start.prices)
    last = _run(rows, start.centers, _SEARCH_ITERATIONS, tol, problem.is_steady).steps[-1]
    return _Found(last.centers, rows.prices, last.inertia)


def _run(rows: LimitedRows, start: np.ndarray, max_iter: int | None, tol: float, steady: bool) -> Trace:
    """A run that is not steady may wander without end, so it is cut back to its best assignment."""
    if steady:
        return run_lloyd(rows, start, max_iter or default_max_iter(len(rows.X)), tol)
    run = run_lloyd(rows, start, min(max_iter or _UNSTEADY_ITERATIONS, _UNSTEADY_ITERATIONS), tol)
    if run.stop != "limit":
        return run
    best = min(range(0, len(run.steps), 2), key=lambda at: run.steps[at].inertia)
    stalled = best < len(run.steps) - 1 or run.iterations == _UNSTEADY_ITERATIONS
    return replace(run, steps=run.steps[: best + 1], iterations=best // 2, stop="stalled" if stalled else "limit")
