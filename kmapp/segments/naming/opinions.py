"""Names that say what people think, for segments that are built on a survey's scales or tick boxes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from kmapp.lexicon.answers import STANCES
from kmapp.lexicon.naming import CAMPS, OPENING
from kmapp.segments.measures import Measure
from kmapp.segments.naming.scale_ends import NOTABLE_GAP
from kmapp.segments.naming.wording import capitalised

_MOST = 0.5  # of a segment; a view that fewer hold is only commoner there
_HELD_OVER_REJECTED = 2.5  # what people think says more than what they do not
_OUTDONE = 0.6  # what is left of a view that another segment holds more
_PER_LETTER = 0.995  # a short question makes a better name
_LONGEST, _USUAL_PARTS, _MOST_PARTS = 60, 2, 3  # letters; parts
_OWN_LEAD, _LONGEST_CONTRAST = 0.15, 75  # the share that tells two segments apart, and the letters it may take
_AHEAD = 0.02  # the least lead over every other segment in a view that names one alone
_PER_LETTER_ALONE = 0.985
_SHORT_TOPIC = 3  # words
_RECURRING = 3  # statements with a word, which is then what the survey is about
_BOARD_QUESTIONS, _BOARD_SHARE = 6, 0.85


class Opinion(NamedTuple):
    """Those with the same words before and after are said together: "price and speed important"."""

    before: str
    item: str
    after: str = ""

    def __str__(self) -> str:
        return "".join(self)


def are_opinions(measures: Sequence[Measure]) -> bool:
    return bool(measures) and all(measure.top or (measure.is_yes and measure.name.stem) for measure in measures)


def opinion_names(measures: Sequence[Measure], k: int) -> list[str]:
    """Empty for a segment that is close to the average. A name grows past its usual length only to be distinct."""
    telling = [_telling(measures, cluster) for cluster in range(k)]
    views = [[opinion(measure, cluster) for measure in telling[cluster][:_MOST_PARTS]] for cluster in range(k)]
    names = [_across_the_board(measures, at) or _name(measures, telling[at], at) for at in range(k)]
    for length in range(_USUAL_PARTS, _MOST_PARTS + 1):
        times = Counter(names)
        names = [name if times[name] == 1 else _joined(own[:length]) for name, own in zip(names, views, strict=True)]
    return names


def longer_names(measures: Sequence[Measure], cluster: int) -> Iterator[str]:
    """Its two most telling views together, and then each view alone."""
    telling = _telling(measures, cluster)
    yield _contrasting(telling, cluster)
    yield from (_as_group(measure, measures, cluster) for measure in telling[:_MOST_PARTS])


def shares_of(measure: Measure) -> np.ndarray:
    return measure.top.shares if measure.top else measure.mean


def _gap(measure: Measure, cluster: int) -> float:
    """How much more the segment leans to yes, or to the top of the scale, than all do."""
    if end := measure.telling_end(cluster):
        return end.gap(cluster) if end is measure.top else -end.gap(cluster)
    return float(np.nan_to_num(shares_of(measure)[cluster] - shares_of(measure)[-1]))


def _name(measures: Sequence[Measure], telling: list[Measure], cluster: int) -> str:
    """Two views only if they make one phrase, as in "price and speed important", or if none is the segment's own."""
    usual = _contrasting(telling, cluster)
    if ";" not in usual and not any(map(_is_stance, telling[:1])):
        return usual

    def least_lead(measure: Measure) -> float:
        return min(_lead(measure, cluster, other) for other in range(len(measure.effect_size)) if other != cluster)

    def merit(measure: Measure) -> tuple[bool, float]:
        is_held = _gap(measure, cluster) > 0 and shares_of(measure)[cluster] > _MOST
        worth = abs(_gap(measure, cluster)) * min(least_lead(measure), _OWN_LEAD) ** 0.5
        return bool(is_held), round(worth * _PER_LETTER_ALONE ** len(_gist(measure, measures)), 12)

    own = [measure for measure in telling if least_lead(measure) > _AHEAD]
    return _as_group(max(own, key=merit), measures, cluster) if own else usual


def _is_stance(measure: Measure) -> bool:
    return bool(measure.top and measure.top.answer in CAMPS)


def _as_group(measure: Measure, measures: Sequence[Measure], cluster: int) -> str:
    """A statement is no name until it is quoted as what a group says. Most of the group must say so."""
    end = measure.top if _gap(measure, cluster) > 0 else measure.bottom
    if end and end.answer in CAMPS and end.shares[cluster] > _MOST:
        return f"“{_gist(measure, measures)}” {CAMPS[end.answer]}"
    if measure.top and measure.top.answer == "agree" and end is measure.bottom and shares_of(measure)[cluster] < _MOST:
        return f"“{_gist(measure, measures)}” doubters"
    return str(opinion(measure, cluster))


def _gist(measure: Measure, measures: Sequence[Measure]) -> str:
    """The statement without an opening such as "I would like to", unless that says whom the wish is about."""
    statement = measure.name.subject.rstrip(".")
    if opening := re.match(OPENING, statement, re.IGNORECASE):
        about, rest = (opening["about"] or "").lower(), statement[opening.end() :]
        recurs = sum(about in other.name.subject.lower() for other in measures) >= _RECURRING
        statement = rest if recurs and len(rest.split()) >= _SHORT_TOPIC else statement
    return capitalised(statement)


def _contrasting(telling: list[Measure], cluster: int) -> str:
    """One view or two. If they are as true of another segment, the second gives way to one that is not."""

    def said(measures: Sequence[Measure]) -> str:
        return _joined([opinion(measure, cluster) for measure in measures])

    def is_its_own(measures: Sequence[Measure]) -> bool:
        return all(any(_lead(one, cluster, other) >= _OWN_LEAD for one in measures) for other in others)

    others = [other for one in telling[:1] for other in range(len(one.effect_size)) if other != cluster]
    usual = telling[:_USUAL_PARTS] if len(said(telling[:_USUAL_PARTS])) <= _LONGEST else telling[:1]
    pairs = (pair for second in telling[1:] if len(said(pair := [telling[0], second])) <= _LONGEST_CONTRAST)
    return said(usual if is_its_own(usual) else next(filter(is_its_own, pairs), usual))


def _lead(measure: Measure, cluster: int, other: int) -> float:
    """By how much the segment leans further its own way than the other does."""
    return float(np.sign(_gap(measure, cluster)) * (shares_of(measure)[cluster] - shares_of(measure)[other]))


def _telling(measures: Sequence[Measure], cluster: int) -> list[Measure]:
    """The questions in which it stands out, the most telling first."""

    def merit(measure: Measure) -> float:
        gap, shares = _gap(measure, cluster), shares_of(measure)
        worth = abs(gap) * _PER_LETTER ** len(measure.name.item or measure.name.subject)
        if gap > 0 and shares[cluster] > _MOST:
            worth *= _HELD_OVER_REJECTED
        elif measure.telling_end(cluster) is not measure.top:  # "fewer disagree" is hard to read
            worth *= _OUTDONE
        if (np.sign(gap) * (shares[:-1] - shares[cluster]) > NOTABLE_GAP).any():
            worth *= _OUTDONE
        return round(worth, 12)

    telling = [m for m in measures if abs(_gap(m, cluster)) >= NOTABLE_GAP and m.direction(cluster)]
    return sorted(telling, key=lambda measure: (-merit(measure), measure.column))


def opinion(measure: Measure, cluster: int) -> Opinion:
    """It states a view outright only if most of the segment hold it."""
    higher, topic = _gap(measure, cluster) > 0, measure.name.subject
    if not (measure.top and measure.bottom):
        share = measure.mean[cluster]
        hedges = ("", "more often ") if higher else ("not ", "less often ")
        by_most = share > _MOST if higher else share < _MOST
        return Opinion(f"{measure.name.stem}: ", hedges[0 if by_most else 1] + measure.name.item)
    top, end = measure.top, measure.top if higher else measure.bottom
    joint = " " if len(topic.split()) <= _SHORT_TOPIC else ": "
    if end.shares[cluster] > _MOST:
        if end.answer == "agree":
            return Opinion("", capitalised(topic))
        if end.answer in STANCES:
            return Opinion(f"{end.answer}: ", f"“{topic}”")
        if end.word:
            return Opinion("", topic, joint + end.answer)
        _, typical = min(measure.steps, key=lambda step: abs(step[0] - measure.typical[cluster]))
        return Opinion("", topic, f": {typical}")
    told = measure.telling_end(cluster) or top
    more = told.gap(cluster) > 0
    if told.answer in STANCES:
        return Opinion(f"{'more' if more else 'fewer'} {told.answer}: ", f"“{topic}”")
    if top.word:
        return Opinion("", topic, f"{joint}{'more' if higher else 'less'} {top.word}")
    return Opinion("", topic, f": {'more' if more else 'fewer'} say {told.answer}")


def _joined(views: Sequence[Opinion]) -> str:
    parts = []
    for (before, after), alike in groupby(views, lambda view: (view.before, view.after)):
        between = " and " if after else ", " if before else "; "
        parts.append(before + between.join(view.item for view in alike) + after)
    return "; ".join(parts)


def _across_the_board(measures: Sequence[Measure], cluster: int) -> str:
    """Some people say yes, or no, to nearly everything. Any two of their answers would mislead."""
    questions = {measure.top.answer if measure.top else measure.name.stem for measure in measures}
    if len(measures) < _BOARD_QUESTIONS or len(questions) > 1:
        return ""
    gaps, (question,) = np.array([_gap(measure, cluster) for measure in measures]), questions
    higher, top = bool(np.median(gaps) > 0), measures[0].top
    if np.mean((gaps if higher else -gaps) >= NOTABLE_GAP) < _BOARD_SHARE:
        return ""
    if not top:
        return f"{question}: {'more' if higher else 'fewer'} across the board"
    if top.word in STANCES:
        return f"{top.word} {'more' if higher else 'less'} across the board"
    if top.word:
        return f"{'more' if higher else 'less'} {top.word} across the board"
    return f"{'higher' if higher else 'lower'} ratings across the board"
