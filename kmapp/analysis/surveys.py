"""What a survey's client asks for beside the segments: a typing tool, and the crosstab."""

from numbers import Integral

import numpy as np
import pandas as pd

from kmapp.analysis.description import Description
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.errors import InputError
from kmapp.prepare import Encoder
from kmapp.segments.crosstab import Crosstab, crosstab
from kmapp.typing_tool.ranking import FOLDS, MOST_QUESTIONS, USUAL_MOST, Ranking, rank
from kmapp.typing_tool.tool import TypingTool, classifier


@remembered
def crosstab_of(fit: Fit) -> Crosstab:
    return crosstab(fit.features, fit.profiles, fit.segments)


@remembered
def ranking_of(fit: Fit, most: int) -> Ranking:
    return rank(fit.features, fit.settings.preparation, fit.segments, fit.k, most)


def typing_tool(description: Description, questions: int | None) -> TypingTool:
    if questions is not None and not (isinstance(questions, Integral) and 1 <= questions <= MOST_QUESTIONS):
        told = f"A typing tool asks from 1 to {MOST_QUESTIONS} questions, not {questions!r}."
        raise InputError(told, code="bad-setting", option="questions")
    fit, names = description.fit, description.names
    ranking = ranking_of(fit, max(USUAL_MOST, questions or 0))
    asked = ranking.questions[: questions or ranking.suggested]
    model = classifier(Encoder(columns=asked), fit.prepared.table, fit.features, fit.segments, names, fit.settings)
    accuracies = ranking.right[len(asked) - 1] / np.where(ranking.weights > 0, ranking.weights, np.nan)
    weighted = f", weighted by '{fit.features.weight_column}'" if fit.features.weight_column else ""
    return TypingTool(
        model=model,
        labels=tuple(fit.features.plan[name].label or name for name in model.columns),
        accuracy=float(ranking.curve[len(asked)]),
        by_segment=pd.DataFrame({"name": names, "accuracy": accuracies}, pd.RangeIndex(1, fit.k + 1, name="segment")),
        curve=ranking.curve,
        base=f"Measured on {ranking.rows:,} rows{weighted}, by {FOLDS}-fold cross-validation of the questions' "
        "choice and the classifier together.",
    )
