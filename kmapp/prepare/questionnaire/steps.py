"""A scale's steps from low to high in meaning, whichever way its numbers run."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from kmapp.lexicon.answers import SCALES, YES_NO
from kmapp.prepare.roles import answers
from kmapp.prepare.roles.summary import ColumnSummary

FEWEST_STEPS, MOST_STEPS = 3, 11
IN_ORDER = 0.75  # the correlation between the steps' places and the tone of their words

_OWN_NUMBER = re.compile(
    r"^\(?[+-]?\d{1,2}(\s*[-–=:.)(]\s*(?=[^\W\d])| +(?=[A-Z])|$)"  # 5 - Great, 5 Great, 5
    r"|(?<=[^\W\d])(?<!than)(?<!nder)(?<!ver)(?<! to)(\s*[-–(]\s*| +)[+-]?\d{1,2}\)?$"  # Great (5), but not Over 5
)
_BRACKETED = re.compile(r"\(.*?\)")

Step = tuple[float, str]


def wording(answer: str) -> str:
    """Without a number of its own, as in "5 - Great"; empty if that is all there is."""
    return answers.normalised(_OWN_NUMBER.sub("", answer.strip()))


def direction_of(steps: list[Step]) -> list[Step]:
    """Steps that come in the order of their codes, put from low to high; none if their words show no scale."""
    words = [wording(answer) for _, answer in steps]
    if all(words) and (listed := answers.scale_of(frozenset(words))) is not None:
        return sorted(steps, key=lambda step: SCALES[listed][wording(step[1])])
    if _are_amounts(steps, words):
        return []
    if answers.has_yes_and_no(frozenset(words)):  # with a third choice that is neither more nor less
        return []
    tones = np.array([answers.tone(word) for word in words])
    worded = np.array([bool(word) for word in words])
    known = (tones != 0) | [answers.is_middle(word) for word in words]
    if 2 * known.sum() > worded.sum() and np.ptp(tones[worded]):
        agreement = np.corrcoef(np.flatnonzero(worded), tones[worded])[0, 1]
        if abs(agreement) >= IN_ORDER:
            return steps if agreement > 0 else steps[::-1]
    # Numbers with words at the ends, or two opposites such as "Very liberal" and "Very conservative".
    two_ends = tones[0] == tones[-1] == 2 and (tones[1:-1] < 2).all()
    if worded.all() and not two_ends:
        return []
    return steps[::-1] if tones[0] > tones[-1] else steps


def _are_amounts(steps: list[Step], words: list[str]) -> bool:
    """Bands such as "3 to 5", or numbers that do not go up by one, have an order but are nobody's opinion."""
    numbers = [(at, int(answer)) for at, (_, answer) in enumerate(steps) if answers.is_number(answer)]
    one_apart = all(abs(high - low) == later - at for (at, low), (later, high) in pairwise(numbers))
    return not one_apart or any(re.search(r"\d", _BRACKETED.sub("", word)) for word in words)


def with_worded_steps(
    columns: list[ColumnSummary], frame: pd.DataFrame, given: Mapping[str, object]
) -> list[ColumnSummary]:
    """Questions on one worded scale share their steps, including those that nobody chose for one of them."""
    worded = [c for c in columns if not (c.numeric or c.steps) and len(set(c.scores.values())) >= FEWEST_STEPS]
    used: dict[frozenset[tuple[str, float]], dict[float, str]] = defaultdict(dict)
    for column in sorted(worded, key=lambda column: column.name):
        for answer in sorted(map(str, frame[column.name].dropna().unique())):
            if (score := column.scores.get(answers.normalised(answer))) is not None:
                used[frozenset(column.scores.items())].setdefault(score, answer)
    changed = {}
    for column in worded:
        steps = sorted(used[frozenset(column.scores.items())].items())
        numbered_by_the_file = column.name not in given and answers.numbered_scores(column.answers)
        if numbered_by_the_file and answers.tone(wording(steps[0][1])) > answers.tone(wording(steps[-1][1])):
            steps.reverse()
        changed[column.name] = replace(column, steps=tuple(steps))
    return [changed.get(column.name, column) for column in columns]


def yes_code(value_labels: Mapping[float, str]) -> float | None:
    """Of two labelled codes, the one for yes: 1 in {1: Yes, 2: No} and {0: Not selected, 1: Selected}."""
    if len(value_labels) != 2:
        return None
    (first, one), (second, other) = ((code, wording(text)) for code, text in value_labels.items())
    if answers.is_yes_no(frozenset((one, other))):
        return first if YES_NO[one] else second
    for code, word, opposite in ((first, one, other), (second, other, one)):
        if re.fullmatch(rf"(not |un|no to:? ){re.escape(word)}", opposite):
            return code
    return None
