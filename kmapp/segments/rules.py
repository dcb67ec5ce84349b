"""A short rule of thumb for each segment, from a shallow tree on the original values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmapp.engine.compiled.threads import each
from kmapp.engine.sampling import stratified
from kmapp.phrases import with_unit
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments.profiles import OTHER, Measure, Profiles, row_values

MOST_ROWS = 6000
_MOST_MEASURES, _DEPTH, _FOLDS = 40, 3, 5
_WORTH_A_CONDITION = 0.015  # in F1


class Test(NamedTuple):
    measure: int
    above: bool
    threshold: float


@dataclass(frozen=True)
class SegmentRule:
    conditions: tuple[str, ...]  # all must hold; none if no rule was found
    precision: float  # of the rows that it picks, the share in the segment; cross-validated
    coverage: float  # of the segment's rows, the share that it picks; cross-validated

    @property
    def text(self) -> str:
        return " and ".join(self.conditions) or "No short rule fits"


def segment_rules(features: Features, profiles: Profiles, labels: np.ndarray) -> tuple[SegmentRule, ...]:
    """Each is scored on rows that its tree did not see. A row with a gap in a tested column is not picked."""
    measures = [measure for measure in profiles.measures(True) if measure.level != OTHER][:_MOST_MEASURES]
    rows, weights = stratified(labels, MOST_ROWS)
    X = np.stack([row_values(features, measure)[features.rows[rows]] for measure in measures], axis=1)
    labels, folds = labels[rows], np.empty(len(rows), int)
    folds[np.lexsort((np.random.default_rng(0).random(len(rows)), labels))] = np.arange(len(rows)) % _FOLDS

    def rule(cluster: int) -> SegmentRule:
        report("Finding a short rule for each segment", cluster / len(profiles.sizes))
        member, picked = labels == cluster, np.zeros(len(rows), bool)
        for held_out in (folds == fold for fold in range(min(_FOLDS, len(rows)))):
            picked[held_out] = _picks(X[held_out], _learn(X[~held_out], member[~held_out], weights[~held_out]))
        right = weights[picked & member].sum()
        conditions = _worded(_learn(X, member, weights), measures)
        precision, coverage = (right / (weights[some].sum() or np.nan) for some in (picked, member))
        return SegmentRule(conditions, precision, coverage)

    return tuple(each(rule, range(len(profiles.sizes))))


def _picks(X: np.ndarray, tests: list[Test]) -> np.ndarray:
    picked = np.full(len(X), bool(tests))
    for measure, above, threshold in tests:
        picked &= X[:, measure] > threshold if above else X[:, measure] <= threshold
    return picked


def _learn(X: np.ndarray, member: np.ndarray, weights: np.ndarray) -> list[Test]:
    """The path to the node that best balances precision and coverage."""
    from sklearn.tree import DecisionTreeClassifier

    if member.all() or not member.any():
        return []
    order = np.sort(X, axis=0)
    ranks = np.stack([np.searchsorted(known, column) for known, column in zip(order.T, X.T, strict=True)], axis=1)
    ranks = np.where(np.isnan(X), np.isfinite(X).sum(axis=0) // 2, ranks)  # trees work in float32; ranks lose nothing
    share = weights[member].sum() / weights.sum()
    balanced = weights * np.where(member, np.sqrt((1 - share) / share), 1)
    tree = DecisionTreeClassifier(max_depth=_DEPTH, random_state=0).fit(ranks, member, balanced).tree_
    paths: dict[int, list[Test]] = {0: []}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        measure = int(tree.feature[node])
        reached = _picks(X, paths[node]) if node else np.ones(len(X), bool)
        values, left = X[reached, measure], ranks[reached, measure] <= tree.threshold[node]
        threshold = _round_cut(values[left & np.isfinite(values)], values[~left & np.isfinite(values)])
        for child, above in ((tree.children_left[node], False), (tree.children_right[node], True)):
            paths[child] = [*paths[node], Test(measure, above, threshold)]

    def merit(tests: list[Test]) -> float:
        picked = _picks(X, tests)
        f1 = 2 * weights[picked & member].sum() / (weights[picked].sum() + weights[member].sum())
        return float(f1 - _WORTH_A_CONDITION * len(tests))

    best = max(paths.values(), key=merit)
    return max([best, *([*best[:at], *best[at + 1 :]] for at in range(len(best)))], key=merit)


def _round_cut(left: np.ndarray, right: np.ndarray) -> float:
    """The roundest number that splits almost the same rows."""
    if not len(left) or not len(right):
        return float(np.concatenate([left, right, [0.0]]).max())
    slack = int(0.01 * min(len(left), len(right)))
    low, high = np.sort(left)[-1 - slack], np.sort(right)[slack]
    for digits in range(1, 16):
        for cut in (float(f"{value:.{digits}g}") for value in ((low + high) / 2, low)):
            if low <= cut < high:
                return cut
    return float(low)


def _worded(tests: list[Test], measures: list[Measure]) -> tuple[str, ...]:
    tightest = {(test.measure, test.above): test.threshold for test in tests}  # deeper tests are tighter
    return tuple(_condition(measures[at], above, threshold) for (at, above), threshold in tightest.items())


def _condition(measure: Measure, above: bool, threshold: float) -> str:
    if measure.is_term:
        return f"{measure.column} {'mentions' if above else 'does not mention'} “{measure.level}”"
    if measure.level is not None:
        return f"{measure.column} is {'' if above else 'not '}{measure.level}"
    if measure.is_date:
        return f"{measure.column} is {'after' if above else 'up to'} {measure.text(threshold)}"
    is_year = 1800 <= threshold <= 2100 and not measure.unit
    value = with_unit(f"{threshold:.15g}" if is_year else f"{threshold:,.15g}", measure.unit)
    return f"{measure.column} is {'over' if above else 'at most'} {value}"
