"""A short rule of thumb for each segment, from a shallow tree on the original values."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmapp.engine.compiled.threads import each
from kmapp.engine.sampling import stratified
from kmapp.phrases import with_unit
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments import weighting
from kmapp.segments.measures import FIRST_YEAR, LAST_YEAR, OTHER, Measure, row_values
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import Profiles

MOST_ROWS = 6000
NO_RULE = "No short rule fits"
_MOST_MEASURES, _DEPTH, _FOLDS = 40, 3, 5
_WORTH_A_CONDITION = 0.015  # in F1
_BINARY_DIGITS = 12
_SLACK = 0.01  # the share of the smaller side that a rounder threshold may send the other way


class Split(NamedTuple):
    measure: int
    above: bool
    threshold: float


class Clause(NamedTuple):
    column: str  # as the file has it
    spoken: str
    predicate: str  # "is over 500"


@dataclass(frozen=True)
class SegmentRule:
    clauses: tuple[Clause, ...]  # all must hold; none if no rule was found
    precision: float  # of the rows that it picks, the weighted share in the segment; cross-validated
    coverage: float  # the weighted share of the segment that it picks; cross-validated

    @property
    def text(self) -> str:
        """With the file's own names for the columns."""
        return " and ".join(f"{clause.column} {clause.predicate}" for clause in self.clauses) or NO_RULE

    @property
    def spoken(self) -> str:
        return capitalised(" and ".join(f"{one.spoken} {one.predicate}" for one in self.clauses)) or NO_RULE


def segment_rules(
    features: Features, profiles: Profiles, labels: np.ndarray, most: int | None = None
) -> tuple[SegmentRule, ...]:
    """For the first `most` segments, or for all.

    Each is scored on rows that its tree did not see. A row that is missing a tested column is not picked.
    """
    clusters = range(len(profiles.sizes))[:most]
    measures = [measure for measure in profiles.telling(True) if measure.level != OTHER][:_MOST_MEASURES]
    rows, weights = stratified(labels, MOST_ROWS)
    if features.weights is not None:
        weights = weights * features.weights[rows]
    weights = _coarse(weights / weights.min())
    X = np.stack([row_values(features, measure)[features.rows[rows]] for measure in measures], axis=1)
    ranks = np.stack([_ranks(column, weights) for column in X.T], axis=1)
    labels, folds = labels[rows], np.empty(len(rows), int)
    folds[np.lexsort((np.random.default_rng(0).random(len(rows)), labels))] = np.arange(len(rows)) % _FOLDS

    def rule(cluster: int) -> SegmentRule:
        report("Finding a short rule for each segment", cluster / len(clusters))
        member, picked = labels == cluster, np.zeros(len(rows), bool)
        for seen in (folds != fold for fold in range(min(_FOLDS, len(rows)))):
            picked[~seen] = _picks(X[~seen], _learn(X[seen], ranks[seen], member[seen], weights[seen]))
        right = weights[picked & member].sum()
        precision, coverage = (right / (weights[some].sum() or np.nan) for some in (picked, member))
        return SegmentRule(_worded(_learn(X, ranks, member, weights), measures), precision, coverage)

    return tuple(each(rule, clusters))


def _coarse(values: np.ndarray) -> np.ndarray:
    """With few binary digits sums are exact, so that rounding does not choose between two equally good splits."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions * 2**_BINARY_DIGITS), exponents - _BINARY_DIGITS)


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Trees work in float32, in which ranks lose nothing. A missing value takes the median's."""
    (median,) = weighting.quantiles(values, weights, [0.5])
    return np.searchsorted(np.unique(values), np.where(np.isnan(values), median, values))


def _picks(X: np.ndarray, splits: list[Split]) -> np.ndarray:
    picked = np.full(len(X), bool(splits))
    for measure, above, threshold in splits:
        picked &= X[:, measure] > threshold if above else X[:, measure] <= threshold
    return picked


def _learn(X: np.ndarray, ranks: np.ndarray, member: np.ndarray, weights: np.ndarray) -> list[Split]:
    """The path to the node that best balances precision and coverage, less a condition that adds too little."""
    if member.all() or not member.any():
        return []

    def merit(splits: list[Split]) -> float:
        picked = _picks(X, splits)
        f1 = 2 * weights[picked & member].sum() / (weights[picked].sum() + weights[member].sum())
        return round(float(f1 - _WORTH_A_CONDITION * len(splits)), 12)

    best = max(_paths(X, ranks, member, weights), key=merit)
    shortened = [[*best[:at], *best[at + 1 :]] for at in range(len(best))]
    return max([best, *shortened], key=merit)


def _paths(X: np.ndarray, ranks: np.ndarray, member: np.ndarray, weights: np.ndarray) -> list[list[Split]]:
    """To every node of a tree that tells the members from the rest."""
    from sklearn.tree import DecisionTreeClassifier

    share = weights[member].sum() / weights.sum()
    balanced = weights * np.where(member, _coarse(np.sqrt((1 - share) / share)), 1)
    tree = DecisionTreeClassifier(max_depth=_DEPTH, random_state=0).fit(ranks, member, balanced).tree_
    paths: dict[int, list[Split]] = {0: []}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        measure = int(tree.feature[node])
        known = np.isfinite(X[:, measure])
        if node:
            known &= _picks(X, paths[node])
        goes_left = ranks[known, measure] <= tree.threshold[node]
        threshold = _round_threshold(X[known, measure], weights[known], goes_left)
        for child, above in ((tree.children_left[node], False), (tree.children_right[node], True)):
            paths[child] = [*paths[node], Split(measure, above, threshold)]
    return list(paths.values())


def _round_threshold(values: np.ndarray, weights: np.ndarray, left: np.ndarray) -> float:
    """The roundest number that splits almost the same rows."""
    if left.all() or not left.any():
        return float(values.max(initial=0.0))
    on_left, on_right = weights[left].sum(), weights[~left].sum()
    slack = _SLACK * min(on_left, on_right)
    (low,) = weighting.quantiles(values[left], weights[left], [1 - slack / on_left])
    (high,) = weighting.quantiles(values[~left], weights[~left], [slack / on_right])
    for digits in range(1, 16):
        for threshold in (float(f"{value:.{digits}g}") for value in ((low + high) / 2, low)):
            if low <= threshold < high:
                return threshold
    return float(low)


def _worded(splits: list[Split], measures: list[Measure]) -> tuple[Clause, ...]:
    bounds: dict[int, dict[bool, float]] = defaultdict(dict)
    for measure, above, threshold in splits:
        bounds[measure][above] = threshold  # a deeper split is tighter
    return tuple(_clause(measures[at], own.get(True), own.get(False)) for at, own in bounds.items())


def _clause(measure: Measure, over: float | None, at_most: float | None) -> Clause:
    column = measure.column if measure.relative is None else measure.heading
    spoken = f"“{measure.name.headed}”" if measure.name.is_label else measure.name.spoken
    return Clause(column, spoken, _predicate(measure, over, at_most))


def _predicate(measure: Measure, over: float | None, at_most: float | None) -> str:
    if measure.is_term:
        return f"{'does not mention' if over is None else 'mentions'} “{measure.level}”"
    if measure.level is not None:
        level = f"“{measure.level}”" if " " in measure.level else measure.level
        return f"is not {level}" if over is None else f"is {level}"
    if measure.steps:
        low, high = -np.inf if over is None else over, np.inf if at_most is None else at_most
        answers = [f"“{answer}”" for score, answer in measure.steps if low < score <= high]
        return f"is from {answers[0]} to {answers[-1]}" if len(answers) > 2 else f"is {' or '.join(answers)}"
    words = ("after", "up to") if measure.is_date else ("over", "at most")
    said = [
        f"{word} {_in_full(measure, bound)}"
        for word, bound in zip(words, (over, at_most), strict=True)
        if bound is not None
    ]
    return f"is {' but '.join(said)}"


def _in_full(measure: Measure, threshold: float) -> str:
    """Unlike `Measure.text` it rounds nothing, since the rule must pick the rows that it claims."""
    if measure.is_date:
        return measure.text(threshold)
    is_year = FIRST_YEAR <= threshold <= LAST_YEAR and not measure.unit
    return with_unit(f"{threshold:.15g}" if is_year else f"{threshold:,.15g}", measure.unit)
