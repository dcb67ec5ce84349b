"""Every question by segment, with a mark where a segment differs from the rest by more than chance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kmapp.engine.contingency import cross_counts
from kmapp.phrases import as_written
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments import significance, weighting
from kmapp.segments.measures import OTHER, Measure, as_numbers, row_values
from kmapp.segments.profiles import Profiles
from kmapp.segments.significance import FALSE_DISCOVERIES, FEWEST_FOR_A_MEAN, Sums

MEAN, TOP_TWO = "Mean", "Top two"
_FEWEST_STEPS_FOR_TOP_TWO = 4
MOST_LEVELS = 60
NO_QUESTIONS = ("image", "series")  # kinds of data whose columns are channels or steps, so that no page shows this
MARKS = {1: "▲", -1: "▼"}
KEY = (
    "▲ and ▼ mark a segment that is above or below all the other rows together. The tests use the effective n, and "
    f"Benjamini and Hochberg's correction over the whole table, so that about {FALSE_DISCOVERIES:.0%} of the marks at "
    "most are chance.",
    "Fitted columns get no test, since the segments were made to differ on them. "
    f"Nor does a mean on an effective n under {FEWEST_FOR_A_MEAN}.",
    "The index is 100 × the segment's value / the overall. Each question's base is the rows that answered it.",
)

Statistic = Literal["share", "mean"]


@dataclass(frozen=True, eq=False)
class Line:
    """Arrays hold a value per segment, then the overall."""

    level: str
    statistic: Statistic
    values: np.ndarray
    p: np.ndarray  # per segment; NaN where there is no test


@dataclass(frozen=True, eq=False)
class Question:
    column: str
    label: str
    fitted: bool
    rows: np.ndarray  # that answered: per segment, then of all
    effective_rows: np.ndarray
    lines: tuple[Line, ...]


@dataclass(frozen=True, eq=False)
class Crosstab:
    questions: tuple[Question, ...]
    is_weighted: bool
    threshold: float  # the largest p that is significant after the correction

    def differs(self, line: Line) -> np.ndarray:
        """Per segment: 1, 0 or -1. Above the overall is above the rest."""
        return np.where(line.p <= self.threshold, np.sign(line.values[:-1] - line.values[-1]), 0).astype(int)

    def frame(self) -> pd.DataFrame:
        """A row for each line and segment."""
        records = []
        for question in self.questions:
            for line in question.lines:
                indexes, differs = index_of(line), self.differs(line)
                for at, value in enumerate(line.values[:-1]):
                    figures = value, indexes[at], None if question.fitted else differs[at]
                    about = question.label, line.statistic, line.values[-1], line.p[at]
                    base = question.rows[at], question.effective_rows[at]
                    records.append((question.column, line.level, at + 1, *figures, *about, *base))
        names = ["column", "level", "segment", "value", "index", "differs", "label", "statistic", "overall", "p"]
        return pd.DataFrame(records, columns=[*names, "n", "effective_n"]).astype({"differs": "Int64"})


def index_of(line: Line) -> np.ndarray:
    """Per segment. There is none where the overall is zero, or where means can fall below it."""
    own, overall = line.values[:-1], line.values[-1]
    return 100 * own / overall if overall > 0 and not (own < 0).any() else np.full(len(own), np.nan)


def crosstab(features: Features, profiles: Profiles, segments: np.ndarray) -> Crosstab:
    """In the table's order. A column that a fitted one is derived from counts as fitted; dates are left out."""
    weights = weighting.table_weights(features)
    tailoring = features.tailoring.changed(requirements=()).needed_for(features.fitted)
    fitted = {*features.fitted, *tailoring.raw_columns(features.fitted)}
    counter = _Counter(segments, np.ones(len(segments)) if weights is None else weights, len(profiles.sizes))
    questions = []
    for done, column in enumerate(features.plan):
        report("Counting the answers", done / len(features.plan))
        measures = profiles.by_column.get(column)
        if measures and not measures[0].is_date:
            questions.append(_question(features, measures, column in fitted, counter))
    tests = [line.p for question in questions for line in question.lines]
    return Crosstab(tuple(questions), weights is not None, significance.threshold(np.ravel(tests)))


@dataclass(frozen=True, eq=False)
class _Counter:
    segments: np.ndarray
    weights: np.ndarray
    k: int

    def total(self, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(self.segments + 1, amounts, self.k + 1)[1:]

    def by_level(self, codes: np.ndarray, levels: int) -> np.ndarray:
        """levels x segments: the weight of the rows that have each."""
        table = cross_counts(self.segments, codes, self.k, self.weights)[1:, 1:].T
        return np.pad(table, ((0, levels - len(table)), (0, 0)))


def _question(features: Features, measures: tuple[Measure, ...], fitted: bool, counter: _Counter) -> Question:
    first = measures[0]
    cells, plan = features.values[first.column], features.plan[first.column]
    numbers = as_numbers(cells, plan.scores) if first.level is None else None
    answered = cells.notna().to_numpy() if numbers is None else np.isfinite(numbers)
    weights = counter.weights * answered
    rows, base = counter.total(answered), Sums(counter.total(weights), counter.total(np.square(weights)))

    lines = []
    for level, holding in _levels(features, measures, numbers, counter):
        p = np.full(counter.k, np.nan) if fitted else significance.of_shares(holding, base)
        lines.append(Line(level, "share", base.averages(holding), p))
    if numbers is not None:
        middle = np.nan_to_num(first.mean[-1])  # taken off, so that large values keep their variance
        deviations = np.where(answered, numbers - middle, 0)
        totals, squares = counter.total(weights * deviations), counter.total(weights * np.square(deviations))
        p = np.full(counter.k, np.nan) if fitted else significance.of_means(totals, squares, base)
        lines.append(Line(_mean_title(first), "mean", first.mean, p))
    rows = np.append(rows, rows.sum()).astype(int)
    return Question(first.column, plan.label or first.column, fitted, rows, base.with_overall().effective, tuple(lines))


def _mean_title(measure: Measure) -> str:
    """On a scale, 1 may be either end."""
    if not measure.steps:
        return MEAN
    ends = (f"{score:g} = {answer}" for score, answer in (min(measure.steps), max(measure.steps)))
    return f"{MEAN} ({', '.join(ends)})"


def _levels(
    features: Features, measures: tuple[Measure, ...], numbers: np.ndarray | None, counter: _Counter
) -> Iterator[tuple[str, np.ndarray]]:
    """Each answer, with the weight of each segment's rows that gave it. A scale starts at its top."""
    first = measures[0]
    if first.is_term:
        for term in measures:
            yield str(term.level), counter.total(counter.weights * row_values(features, term))
    elif numbers is None:
        yield from _categories(features.values[first.column], features.plan[first.column].value_labels, counter)
    else:
        steps = [(answer, counter.total(counter.weights * (numbers == value))) for value, answer in first.steps[::-1]]
        yield from steps
        if len(steps) >= _FEWEST_STEPS_FOR_TOP_TWO:
            yield TOP_TWO, steps[0][1] + steps[1][1]


def _categories(cells: pd.Series, labels: dict[float, str], counter: _Counter) -> Iterator[tuple[str, np.ndarray]]:
    codes, levels = pd.factorize(cells, sort=True)
    table = counter.by_level(codes, len(levels))
    totals = table.sum(axis=1)
    commonest = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    kept = np.sort(commonest if len(commonest) <= MOST_LEVELS else commonest[: MOST_LEVELS - 1])
    names = [labels.get(level) or as_written(level) for level in levels[kept].tolist()]
    for at, name in zip(kept, names, strict=True):
        yield name if names.count(name) == 1 else f"{name} ({as_written(levels[at])})", table[at]
    if len(kept) < len(commonest):
        yield OTHER, np.delete(table, kept, axis=0).sum(axis=0)
