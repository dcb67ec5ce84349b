"""Latent classes (Lazarsfeld 1950; Goodman 1974): categories, ratings and numbers in one likelihood, k by BIC."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kmapp.engine.clustering import Clustering
from kmapp.engine.mixtures import DiscreteIndicator, Indicator, LatentClasses, NormalIndicator
from kmapp.errors import Notice
from kmapp.methods.job import Job
from kmapp.methods.mixtures.bic import bic_notices, by_bic
from kmapp.methods.mixtures.em import Design, advance, best_of, converge

MOST_STEPS = 11  # a number with no more values than a 0-to-10 scale is a rating
_ROWS_PER_STEP = 5  # with fewer, it has few values only because the table is small
LEAST_VARIANCE = 1e-4  # within a class, as a share of the column's
_SEARCH_ROWS = 5000
_MOST_ROWS, _MOST_CELLS = 200_000, 20_000_000  # of the statistics that are held
_FIRST_STARTS, _FIRST_ROUNDS, _AGREEING = 10, 5, 6
_LEVEL = 1.0  # log-likelihoods this close are on their way to one optimum
_MOST_STARTS, _FINALISTS = 128, 2
_START_BUDGET = 2e8  # starts x classes x cells of the statistics
_MAX_ITER = 1000
_TOLERANCE = 1e-4  # in log-likelihood
_TOLERANCE_PER_ROW = 1e-7  # on a large table, where a round is dear


@dataclass(frozen=True)
class _Amount:
    """A column that is fitted as z = (x - `mean`) / `sd`, which keeps the digits of its sums of squares."""

    at: int
    dimension: int
    mean: float
    sd: float
    least_variance: float  # of z


class _Columns(NamedTuple):
    answers: dict[int, DiscreteIndicator]  # by position; their probabilities are yet to be fitted
    amounts: list[_Amount]


class _Fit(NamedTuple):
    sums: np.ndarray
    log_likelihood: float
    settled: bool


def latent(job: Job) -> Clustering:
    """The starts are tried on a few thousand rows, and the best goes on to as many as can be held."""
    columns = _columns_of(job)
    width = 1 + sum(len(answer.classes[0]) for answer in columns.answers.values()) + 3 * len(columns.amounts)
    few = max(_SEARCH_ROWS, 5 * (job.k or 0))
    rows = job.sample(max(few, min(_MOST_ROWS, _MOST_CELLS // width)))
    design = _design(job.of_rows(rows), columns)
    searched = design if len(design.weights) <= few else _design(job.of_rows(job.sample(few)), columns)
    units = sum(np.log(one.sd) * known for one, known in zip(columns.amounts, _known(design), strict=True))

    def fitted(k: int) -> tuple[_Fit, float]:
        fit = _search(job, searched, k)
        if searched is not design:
            sums = design.step(fit.sums)[0]
            fit = _Fit(*converge(design, sums, job.fitting.max_iter or _MAX_ITER, _TOLERANCE_PER_ROW * len(rows)))
        fit = fit._replace(log_likelihood=fit.log_likelihood - units)
        return fit, (k * design.parameters_per_class - 1) * np.log(design.weights.sum()) - 2 * fit.log_likelihood

    fit, scores = (fitted(job.k)[0], {}) if job.k else by_bic(fitted, job.X[rows])
    classes = _record(design, columns, fit.sums)
    soft = replace(job, geometry=job.geometry.changed(latent=classes))
    notices = (*job.sampled_notice(rows, "every row then went to its likeliest class"), *bic_notices(scores))
    if not fit.settled:
        told = "The classes had not settled at the iteration limit."
        notices += (Notice(told, warning=True, code="iteration-limit", option="max_iter", advice="Raise the limit."),)
    evidence = {"bic": scores, "bic_rows": len(rows), "log_likelihood": fit.log_likelihood}
    return soft.placed(_means(job, classes), notices=notices, evidence=evidence)


def _columns_of(job: Job) -> _Columns:
    columns, dimension = _Columns({}, []), 0
    for at, levels in enumerate(job.one_hot or [0] * job.X.shape[1]):
        if levels:
            columns.answers[at] = DiscreteIndicator(type="category", dimension=dimension, classes=((1.0,) * levels,))
        else:
            known = job.X[:, dimension] if job.missing is None else job.X[~job.missing[:, at], dimension]
            steps, counts = np.unique(known, return_counts=True)
            if len(steps) <= np.clip(len(known) // _ROWS_PER_STEP, 2, MOST_STEPS):
                cuts = tuple((steps[1:] + steps[:-1]) / 2)
                unfitted = ((1.0,) * (len(cuts) + 1),)
                columns.answers[at] = DiscreteIndicator(type="rating", dimension=dimension, cuts=cuts, classes=unfitted)
            else:
                columns.amounts.append(_Amount(at, dimension, known.mean(), known.std(), _least_variance(counts)))
        dimension += levels or 1
    return columns


def _least_variance(counts: np.ndarray) -> float:
    """A class that shrank onto one repeated value, such as 0, would have a boundless likelihood and no meaning.

    So where a share p of the rows have one value, no class is narrower than p standard deviations.
    """
    commonest = (counts.max() - 1) / counts.sum()
    return max(LEAST_VARIANCE, commonest**2)


def _design(job: Job, columns: _Columns) -> Design:
    """Rows that are alike become one, with their weights added. Sorting them makes their order irrelevant."""
    cells = [answer.levels(job.X) for answer in columns.answers.values()]
    cells += [(job.X[:, amount.dimension] - amount.mean) / amount.sd for amount in columns.amounts]
    table = np.column_stack(cells).astype(float)
    if job.missing is not None:
        table[job.missing[:, [*columns.answers, *(amount.at for amount in columns.amounts)]]] = np.inf
    as_bytes = table.view(np.dtype((np.void, table.strides[0]))).ravel()
    _, first, pattern = np.unique(as_bytes, return_index=True, return_inverse=True)
    answers, amounts = np.hsplit(table[first], [len(columns.answers)])
    levels = np.array([len(answer.classes[0]) for answer in columns.answers.values()], int)
    given = [answers[:, [at]] == np.arange(count) for at, count in enumerate(levels)]
    known = np.isfinite(amounts)
    z = np.where(known, amounts, 0)
    statistics = np.hstack([np.ones((len(first), 1)), *given, known, z, z**2])
    weights = np.bincount(pattern, job.weights).astype(float)
    if job.weights is not None and not _is_frequency_table(job.weights, len(first), levels, columns):
        weights *= len(job.X) / weights.sum()  # BIC counts rows, whatever population they stand for
    return Design(statistics, weights, levels, np.array([amount.least_variance for amount in columns.amounts]))


def _is_frequency_table(weights: np.ndarray, patterns: int, levels: np.ndarray, columns: _Columns) -> bool:
    """One row for each combination of answers, of which a good part occur, with how many people gave it."""
    complete = np.log(10 * patterns) >= np.log(levels).sum()
    return not columns.amounts and patterns == len(weights) and complete and not (weights % 1).any()


def _known(design: Design) -> np.ndarray:
    """The weight of the rows that have each amount."""
    first = 1 + design.levels.sum()
    return design.weights @ design.statistics[:, first : first + len(design.least_variances)]


def _search(job: Job, design: Design, k: int) -> _Fit:
    """A few starts, which are evidence enough if most agree; otherwise as many as can be afforded."""
    rng, quick = np.random.default_rng([job.fitting.seed, k]), design.in_single_precision()
    if starts := 1 if k == 1 else job.fitting.restarts:
        finalists = best_of(quick, _starts(design, k, starts, rng), _FINALISTS)
    else:
        first, reached = advance(quick, _starts(design, k, _FIRST_STARTS, rng), _FIRST_ROUNDS)
        finalists = first[:1]
        if reached[_AGREEING - 1] < reached[0] - _LEVEL:
            more = int(np.clip(_START_BUDGET / (k * design.statistics.size), _FIRST_STARTS, _MOST_STARTS))
            finalists = np.concatenate([finalists, best_of(quick, _starts(design, k, more, rng), _FINALISTS)])
    return _Fit(*converge(design, finalists, job.fitting.max_iter or _MAX_ITER, _TOLERANCE))


def _starts(design: Design, k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """Half of the starts gather the rows around spread-out seed rows; the others deal them out at random."""
    rows, amounts = len(design.weights), len(design.least_variances)
    points = design.statistics[:, : design.statistics.shape[1] - amounts]  # without the squares
    lengths, seeded = np.square(points).sum(axis=1), (starts + 1) // 2
    nearest, labels = np.full((seeded, rows), np.inf), rng.integers(k, size=(starts, rows))
    odds = np.tile(design.weights, (seeded, 1))
    for seed in range(k):
        running = odds.cumsum(axis=1)
        drawn = (running < rng.random((seeded, 1)) * running[:, -1:]).sum(axis=1)
        squares = (lengths[drawn, None] + lengths - 2 * points[drawn] @ points.T).clip(0)
        labels[:seeded][squares < nearest] = seed
        nearest = np.minimum(nearest, squares)
        odds = design.weights * nearest
    sums = np.stack([design.sums(own == np.arange(k)[:, None]) for own in labels])
    return 0.9 * sums + 0.1 * sums.mean(axis=1, keepdims=True)  # no answer starts out impossible in a class


def _record(design: Design, columns: _Columns, sums: np.ndarray) -> LatentClasses:
    shares, probabilities, means, variances = (part[0] for part in design.maximise(sums))
    indicators: dict[int, Indicator] = {}
    per_answer = np.hsplit(probabilities, design.levels.cumsum())
    for (at, answer), own in zip(columns.answers.items(), per_answer, strict=False):
        indicators[at] = answer.changed(classes=own.tolist())
    for amount, mean, variance in zip(columns.amounts, means.T, variances.T, strict=True):
        classes = np.column_stack([amount.mean + amount.sd * mean, amount.sd**2 * variance])
        indicators[amount.at] = NormalIndicator(dimension=amount.dimension, classes=classes.tolist())
    return LatentClasses(shares=shares.ravel().tolist(), indicators=tuple(indicators[at] for at in sorted(indicators)))


def _means(job: Job, classes: LatentClasses) -> np.ndarray:
    """Of the prepared rows. Every row has a part in each class, so even one that wins no row has a mean."""
    totals, masses = np.zeros(classes.shape), np.zeros((len(classes.shares), 1))
    for first in range(0, len(job.X), _SEARCH_ROWS):
        block = job.of_rows(slice(first, first + _SEARCH_ROWS))
        parts = softmax(classes.log_joint(block.X, block.missing), axis=1).clip(1e-200).T
        parts = parts if block.weights is None else parts * block.weights
        totals += parts @ block.X
        masses += parts.sum(axis=1, keepdims=True)
    return totals / masses
