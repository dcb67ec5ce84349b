"""A student's answers against the key: where did it first go wrong?"""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from kmapp.teaching.exercises.worked import Blank, Exercise

_ROUNDING = Fraction(1, 200)  # half of the second decimal
_NUMBER = re.compile(r"(?P<top>[-+]?(\d{1,9}\.?\d{0,18}|\.\d{1,18}))(/(?P<bottom>[1-9]\d{0,8})|(?P<percent>%))?")


class Slip(NamedTuple):
    step: int  # from 0
    blank: Blank
    typed: str
    why: Literal["empty", "unreadable", "wrong"]


def read_number(typed: str) -> Fraction | None:
    """2.5, 2,5, 5/2 or 250%."""
    text = re.sub(r"\s*([/%])\s*", r"\1", typed.strip()).replace(",", ".").replace("−", "-")
    if not (match := _NUMBER.fullmatch(text)):
        return None
    return Fraction(match["top"]) / (100 if match["percent"] else int(match["bottom"] or 1))


def first_slip(exercise: Exercise, answers: Sequence[Sequence[str]]) -> Slip | None:
    """`answers` has what was typed in each blank of each step. Later slips may only follow from the first."""
    for at, (step, typed_in_step) in enumerate(zip(exercise.steps, answers, strict=True)):
        for blank, typed in zip(step.blanks, typed_in_step, strict=True):
            if (value := read_number(typed)) is None:
                return Slip(at, blank, typed, "unreadable" if typed.strip() else "empty")
            rounded = blank.may_round and "/" not in typed  # a fraction claims to be exact
            if abs(value - blank.answer) > (_ROUNDING if rounded else 0):
                return Slip(at, blank, typed, "wrong")
    return None
