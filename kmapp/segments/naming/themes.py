"""Columns that are about one thing and move together, such as the spend on six product lines, named once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.segments.measures import Measure
from kmapp.segments.naming.wording import column_names

SPEND = "spend"
_AGREEING = 0.8  # the share of a theme's columns in which a segment must lie the same way
_CLEAR = 0.2  # the least mean effect size, and by how much another segment may outdo this one
_FEWEST_DIMENSIONS = 3  # for "large" or "small" to be said of the whole thing


class Theme(NamedTuple):
    subject: str
    low: str
    high: str
    measures: tuple[Measure, ...]

    @property
    def effect_size(self) -> np.ndarray:
        return np.mean([measure.effect_size for measure in self.measures], axis=0)

    def direction(self, cluster: int) -> int:
        """1 or -1 if the segment lies that way in nearly all of the columns, and the other way in none."""
        sides, effects = np.array([measure.direction(cluster) for measure in self.measures]), self.effect_size
        side = int(np.sign(effects[cluster]))
        agree = np.mean(sides == side) >= _AGREEING and -side not in sides
        outdone = (side * effects).max() > abs(effects[cluster]) + _CLEAR
        return side if agree and abs(effects[cluster]) >= _CLEAR and not outdone else 0


def themes(measures: Sequence[Measure]) -> list[Theme]:
    """The widest first."""
    plain = [m for m in measures if m.level is None and not (m.steps or m.is_date) and m.relative is None]
    said = {measure: re.findall(r"[^\W\d_]+", measure.name.subject.lower()) for measure in plain}
    subjects = {measure.name.subject.lower() for measure in plain}
    by_subject, by_part = defaultdict[str, list[Measure]](list), defaultdict[str, list[Measure]](list)
    for measure, own in said.items():
        if re.fullmatch(words.SPEND_LINE, measure.name.subject.lower()):
            by_subject[SPEND].append(measure)
        elif own and own[-1] in words.DIMENSIONS:
            by_part[" ".join(own[:-1])].append(measure)
        else:
            for subject in _subjects_in(own, subjects):
                by_subject[subject].append(measure)
    found = [_of_subject(subject, members) for subject, members in by_subject.items()]
    found += [Theme(part, f"small {part}", f"large {part}", tuple(own)) for part, own in by_part.items() if part]
    if len(dimensions := [measure for own in by_part.values() for measure in own]) >= _FEWEST_DIMENSIONS:
        found.insert(0, Theme("size", "small overall", "large overall", tuple(dimensions)))
    return sorted((one for one in found if len(one.measures) > 1), key=lambda one: -len(one.measures))


def _subjects_in(said: list[str], columns: set[str]) -> set[str]:
    """Its last word, and any start of it that is a column too: "cash advance frequency" is about cash advance."""
    starts = {" ".join(said[:length]) for length in range(1, len(said) + 1)} & columns
    last = {word for word in said[-1:] if len(word) > 2}
    return (starts | last) - words.NO_THEME


def _of_subject(subject: str, members: list[Measure]) -> Theme:
    name = column_names([subject])[subject]
    if all(measure.name.high.startswith("many ") for measure in members):
        return Theme(subject, f"few {subject}", f"many {subject}", tuple(members))
    return Theme(subject, name.low, name.high, tuple(members))
