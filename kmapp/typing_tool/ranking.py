"""Which questions to ask, in order, and how often each number of them gives the right segment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.prepare import Encoder, Features
from kmapp.prepare.encoding.encoder import EncodedColumn, NumberColumn
from kmapp.prepare.encoding.estimate import estimate, reader_for, transform_of
from kmapp.progress import report
from kmapp.settings import Preparation
from kmapp.typing_tool.discriminant import Discriminant, Rows, best_questions, dimensions_of, spans_of

USUAL_MOST, MOST_QUESTIONS = 15, 40
FOLDS = 5
MOST_ROWS = 10_000
FEWEST_ROWS = 20
NEAR_THE_BEST = 0.03  # in accuracy: what the suggested number of questions may give up


@dataclass(frozen=True, eq=False)
class Ranking:
    questions: tuple[EncodedColumn, ...]  # the best first
    # numbers of questions x segments: the weight of rows that were typed rightly when they were held out
    right: np.ndarray
    weights: np.ndarray  # of each segment's rows
    rows: int  # that were used

    @property
    def curve(self) -> pd.Series:
        numbers = pd.RangeIndex(1, len(self.questions) + 1, name="questions")
        return pd.Series(self.right.sum(axis=1) / self.weights.sum(), numbers, name="accuracy")

    @property
    def suggested(self) -> int:
        return int((self.curve >= self.curve.max() - NEAR_THE_BEST).idxmax())


def askable(features: Features) -> list[str]:
    """The fitted columns, with a derived one replaced by those that it is made from. A date is no question."""
    if features.kind != "table":
        return []
    tailoring = features.tailoring.changed(requirements=()).needed_for(features.fitted)
    return [name for name in tailoring.raw_columns(features.fitted) if features.values[name].dtype.kind != "M"]


def obstacle(features: Features, segments: np.ndarray, k: int) -> str:
    """Why there can be no typing tool; empty if there can."""
    if not askable(features):
        return "A typing tool needs segments that are built on columns of numbers or answers. Save the model instead."
    if k < 2:
        return "With one segment there is nothing to predict. Choose a larger k."
    if np.count_nonzero(segments >= 0) < FEWEST_ROWS:
        return f"A typing tool needs at least {FEWEST_ROWS} rows to be tested on. Save the model instead."
    return ""


def rank(features: Features, preparation: Preparation, segments: np.ndarray, k: int, most: int) -> Ranking:
    """Each fold chooses its own questions, or the accuracy would be flattered by the choice."""
    if why := obstacle(features, segments, k):
        raise InputError(why, code="no-typing-tool")
    questions = [_question(features, preparation, name) for name in askable(features)]
    rows, missing = sample(features, segments, Encoder(columns=tuple(questions)))
    spans, most = spans_of([len(question.names) for question in questions]), min(most, len(questions))

    folds, right = np.empty(len(rows.labels), int), np.zeros((most, k))
    folds[np.argsort(rows.labels, kind="stable")] = np.arange(len(folds)) % FOLDS
    for fold in range(FOLDS):
        report("Choosing the questions", fold / (FOLDS + 1))
        training, held = rows.at(folds != fold), rows.at(folds == fold)
        order = best_questions(training, k, spans, most)
        dimensions, unanswered = dimensions_of(order, spans), missing[:, order][folds == fold]
        discriminant, answers = Discriminant.of(training.on(dimensions), k), held.X[:, dimensions]
        for asked in range(1, most + 1):
            so_far = list(range(len(dimensions_of(order[:asked], spans))))
            typed = discriminant.scores(answers, so_far).argmax(axis=0)
            answered = 2 * unanswered[:, :asked].sum(axis=1) <= asked  # as `Encoder.too_empty`
            right[asked - 1] += np.bincount(held.labels, held.weights * (answered & (typed == held.labels)), k)

    order = best_questions(rows, k, spans, most)
    return Ranking(tuple(questions[at] for at in order), right, np.bincount(rows.labels, rows.weights, k), len(folds))


def sample(
    features: Features, segments: np.ndarray, encoder: Encoder, most: int | None = MOST_ROWS
) -> tuple[Rows, np.ndarray]:
    """Rows that have a segment, whatever the table's order, and for each of them which answers are missing."""
    picked = features.order[segments[features.rows[features.order]] >= 0][:most]
    positions = features.rows[picked]
    read = encoder.read(features.values[[column.source for column in encoder.columns]].iloc[positions])
    missing = np.column_stack([column.is_missing(values) for column, values in zip(encoder.columns, read, strict=True)])
    weights = np.ones(len(picked)) if features.weights is None else features.weights[picked]
    return Rows(encoder.encode(read), segments[positions], weights), missing


def _question(features: Features, preparation: Preparation, name: str) -> EncodedColumn:
    """Standardised, whichever scaling and view the segments were found under."""
    cells, plan = features.values[name].iloc[features.rows], features.plan[name]
    column = reader_for(name, cells, plan, Preparation(), features.weights)
    if not isinstance(column, NumberColumn):
        return column
    transform = transform_of(name, cells, plan, preparation)
    clip = preparation.outliers == "clip" and plan.kind == "number"
    return estimate(column, column.read(cells), features.weights, transform, "standard", clip)[0]
