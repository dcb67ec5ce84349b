"""Worded answers as numbers: yes and no, and the steps of the common rating scales."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from kmapp.lexicon.answers import NO_ANSWER, SCALES, YES_NO

_NUMBERED = re.compile(r"([+-]?\d{1,2})(?:\s*[-–=:.)(]\s*[^\W\d].*)?|[^\W\d][^\d]*\(([+-]?\d{1,2})\)")


def given(levels: Iterable[str]) -> set[str]:
    """The answers among a column's levels, in the form that scores are looked up by."""
    return {level.strip().lower() for level in levels} - NO_ANSWER


def is_yes_no(answers: set[str]) -> bool:
    return {YES_NO.get(answer) for answer in answers} == {0.0, 1.0}


def scale_of(answers: set[str]) -> int | None:
    """Which of SCALES holds every answer."""
    return next((at for at, scale in enumerate(SCALES) if len(answers) > 1 and answers <= scale.keys()), None)


def scores_on(scale: int, answers: set[str]) -> dict[str, float]:
    """Number from 1 the steps that a survey uses, so that five answers out of a scale of seven are evenly spaced.

    The other steps fall between or just beyond those, for a later respondent who is the first to give one.
    """
    used = sorted({SCALES[scale][answer] for answer in answers})
    return {
        word: bisect_left(used, step) + (1.0 if step in used or step > used[-1] else 0.5 if step > used[0] else 0.0)
        for word, step in SCALES[scale].items()
    }


def numbered_scores(answers: set[str]) -> dict[str, float]:
    """For answers that carry their own number, as "1 - Poor", "2" and "Great (5)" do."""
    matches = {answer: match for answer in sorted(answers) if (match := _NUMBERED.fullmatch(answer))}
    scores = {answer: float(match[1] or match[2]) for answer, match in matches.items()}
    return scores if len(scores) == len(answers) >= 3 and max(scores.values()) <= 10 else {}
