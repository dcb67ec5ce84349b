"""Worded answers as numbers: yes and no, and the steps of the common rating scales."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from kmapp.lexicon.answers import HIGH, INTENSE, LOW, MIDDLE, MILD, NO_ANSWER, SCALES, YES_NO

HIGHEST_RATING = 10
FEWEST_NUMBERED = 3

_NUMBER = re.compile(r"[+-]?\d{1,2}")
_NUMBERED = re.compile(r"([+-]?\d{1,2})(?:\s*[-–=:.)(]\s*[^\W\d].*)?|[^\W\d][^\d]*\(([+-]?\d{1,2})\)")


def normalised(level: str) -> str:
    """The form that scores are looked up by."""
    return level.strip().lower()


def given(levels: Iterable[str]) -> frozenset[str]:
    """The answers among a column's levels, without the ways of giving none."""
    return frozenset(answer for answer in map(normalised, levels) if not NO_ANSWER.fullmatch(answer))


def is_number(answer: str) -> bool:
    return bool(_NUMBER.fullmatch(answer))


def has_yes_and_no(answers: frozenset[str]) -> bool:
    return {YES_NO.get(answer) for answer in answers if not is_number(answer)} >= {0.0, 1.0}


def is_yes_no(answers: frozenset[str]) -> bool:
    return {YES_NO.get(answer) for answer in answers} == {0.0, 1.0}


def is_middle(answer: str) -> bool:
    return bool(MIDDLE.search(answer))


def tone(answer: str) -> float:
    """From -2 to 2, where on a scale the wording suggests that an answer lies; 0 for the middle or unknown words."""
    if is_middle(answer):
        return 0.0
    negated, strong = LOW.search(answer), INTENSE.search(answer)
    if negated:
        softened = strong and negated.start() < strong.start() and HIGH.fullmatch(strong[0])  # "not very"
        return -0.5 if softened or MILD.search(answer) else -2.0 if strong else -1.0
    return 2.0 if strong else 0.5 if MILD.search(answer) else 1.0 if HIGH.search(answer) else 0.0


def scale_of(answers: frozenset[str]) -> int | None:
    """Which of SCALES holds every answer."""
    return next((at for at, scale in enumerate(SCALES) if len(answers) > 1 and answers <= scale.keys()), None)


def scores_on(scale: int, answers: frozenset[str]) -> dict[str, float]:
    """Number from 1 the steps that a survey uses, so that five answers out of a scale of seven are evenly spaced.

    The other steps fall between or just beyond those, for a later respondent who is the first to give one.
    """
    used = sorted({SCALES[scale][answer] for answer in answers})

    def score(step: int) -> float:
        used_below = bisect_left(used, step)
        if step in used or step > used[-1]:
            return used_below + 1.0
        return used_below + 0.5 if used_below else 0.0

    return {word: score(step) for word, step in SCALES[scale].items()}


def numbered_scores(answers: frozenset[str]) -> dict[str, float]:
    """For answers that carry their own number, as "1 - Poor", "2" and "Great (5)" do."""
    matches = {answer: match for answer in sorted(answers) if (match := _NUMBERED.fullmatch(answer))}
    scores = {answer: float(match[1] or match[2]) for answer, match in matches.items()}
    all_numbered = len(scores) == len(answers) >= FEWEST_NUMBERED
    return scores if all_numbered and max(scores.values()) <= HIGHEST_RATING else {}
