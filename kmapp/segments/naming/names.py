"""A name for each segment, from how its original values differ from the rest.

A name is never false: "high" and "low" hold against the overall median and the overall mean (`Measure.direction`).
"""

from collections import Counter

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.lexicon.answers import YES_NO
from kmapp.segments.measures import MEDIAN, OTHER, P5, P25, P75, P95, Measure, polarity
from kmapp.segments.naming.opinions import are_opinions, opinion, opinion_names
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import Profiles
from kmapp.segments.traits import CANDIDATES, NOTABLE, portraits_of, same_figures, share_words, strength

_PARTS = 2  # in a name, before any that tell it from a twin
_CLEAR = 0.2  # the least effect size that earns a "high" or a "low", and by which one segment outdoes another
_CLEAR_RUNNER_UP = 0.25  # "very high" needs another segment that is this high
_BOARD_COLUMNS, _BOARD_SHARE, _BOARD_CONTRAST = 6, 0.85, 0.5  # "high across the board"
_FEW_COLUMNS = 4  # among more, being in the middle of one says nothing
_ALIKE = 0.4  # segments whose effect sizes are about this close look alike in that column
_LESS_TELLING = 0.6  # what is left of a trait that another segment has more of, or that repeats a word
_PLAINLY = 2 / 3  # a level that fewer members have is only "mostly" theirs
_SHORT_TOPIC = 3  # words
_APART = 0.1  # the least difference in effect size that tells twins apart
_WIDER = 1.3  # the ratio of interquartile ranges at which one segment lies around another


def suggested_names(profiles: Profiles) -> tuple[str, ...]:
    """Distinct names made of each segment's strongest trait and the one that best tells it from its look-alikes."""
    if len(profiles.sizes) == 1:
        return ("All rows",)
    if portraits := portraits_of(profiles):
        times = Counter(portrait.name for portrait in portraits)
        parts = [[one.name, one.detail] if times[one.name] > 1 and one.detail else [one.name] for one in portraits]
    elif are_opinions(fitted := profiles.telling(True)):
        parts = [[name] for name in opinion_names(fitted, len(profiles.sizes))]
    else:
        parts = _parts_from_columns(profiles)
    names = [capitalised(", ".join(own)) or "Close to average" for own in parts]
    repeated = {name for name, times in Counter(names).items() if times > 1}
    return tuple(f"{name} ({cluster + 1})" if name in repeated else name for cluster, name in enumerate(names))


def _parts_from_columns(profiles: Profiles) -> list[list[str]]:
    clusters, shares = range(len(profiles.sizes)), profiles.shares
    measures = [measure for measure in profiles.telling(True) if measure.level != OTHER]
    notable = [_notable(measures, shares[cluster], cluster) for cluster in clusters]
    parts = [_name_parts(measures, notable[cluster], cluster) for cluster in clusters]
    for cluster, part in _by_spread(measures, [at for at in clusters if not notable[at] and shares[at]]).items():
        parts[cluster] = [part]
    for _ in range(2):
        said = [frozenset(own) for own in parts]
        for cluster in clusters:
            twins = [other for other in clusters if other != cluster and said[other] == said[cluster]]
            if twins and shares[cluster]:
                parts[cluster] = _told_apart(measures, cluster, twins, parts[cluster])
    return parts


def _notable(measures: list[Measure], share: float, cluster: int) -> list[Measure]:
    """Those that may speak for the segment, strongest first."""

    def speaks(measure: Measure) -> bool:
        effect = measure.effect_size[cluster]
        if abs(effect) < NOTABLE * (1 - share):
            return False
        if measure.level is None:
            return abs(effect) >= _CLEAR and bool(measure.direction(cluster))
        held_by_most, lacked_by_most = measure.mean[cluster] > 0.5, measure.mean[cluster] < 0.5
        return bool(held_by_most if effect > 0 else measure.is_yes and lacked_by_most)

    return sorted(filter(speaks, measures), key=lambda measure: -strength(measure, cluster))[:CANDIDATES]


def _name_parts(measures: list[Measure], notable: list[Measure], cluster: int) -> list[str]:
    numeric = [measure for measure in measures if measure.level is None]
    if len(numeric) >= _BOARD_COLUMNS and not any(measure.steps for measure in numeric):
        sides = np.array([m.direction(cluster) for m in numeric if abs(m.contrast[cluster]) > _BOARD_CONTRAST])
        for side, word in ((1, "high"), (-1, "low")):
            if np.count_nonzero(sides == side) >= _BOARD_SHARE * len(numeric) and -side not in sides:
                return [f"{word} across the board"]
    chosen = [notable[0], *_second(notable, cluster)] if notable else []
    parts = [str(m.level) if _stands_alone(m, notable) else _phrase(m, cluster) for m in chosen]
    if len(measures) <= _FEW_COLUMNS or not notable:
        middling = [m for m in numeric if m not in notable and _is_middling(m, cluster)]
        if len(measures) > _FEW_COLUMNS:  # then only a middle that sets the segment apart
            middling = [m for m in middling if abs(m.effect_size[cluster]) >= _CLEAR]
        parts += [_answer(m, cluster) if m.steps else _mid(m) for m in middling]
    return parts[:_PARTS]


def _stands_alone(measure: Measure, notable: list[Measure]) -> bool:
    """A level such as "No phone service", which several columns give for the very same rows, is about none of them."""
    if measure.level is None or " " not in measure.level or measure.is_yes:
        return False
    return sum(other.level == measure.level and same_figures(other, measure) for other in notable) > 1


def _second(notable: list[Measure], cluster: int) -> list[Measure]:
    """The trait that best tells the segment from those that look like it in its first."""
    first = notable[0]
    alike = np.exp(-np.square((first.effect_size - first.effect_size[cluster]) / _ALIKE))
    alike[cluster] = 0

    def adds(measure: Measure) -> float:
        effects, own = measure.effect_size, measure.effect_size[cluster]
        merit = strength(measure, cluster) + np.abs(effects - own) @ alike / max(alike.sum(), 0.5)
        if (effects * np.sign(own)).max() > abs(own) + _CLEAR:
            merit *= _LESS_TELLING
        if share_words(measure, first):
            merit *= _LESS_TELLING
        return round(float(merit), 12)

    rest = [measure for measure in notable if measure.column != first.column and not same_figures(measure, first)]
    return [max(rest, key=adds)] if rest else []


def _is_middling(measure: Measure, cluster: int) -> bool:
    """Gathered in the middle, which a ring around the middle is not. In a skewed column the middle reaches the mean."""
    assert measure.quantiles is not None
    middle = [*measure.quantiles[[P25, P75], -1], measure.mean[-1]]
    between_median_and_mean = abs(measure.effect_size[cluster]) >= _CLEAR and not measure.direction(cluster)
    gathered = between_median_and_mean or not measure.spread[cluster] > _WIDER
    median = measure.quantiles[MEDIAN, cluster]
    at_an_end = not measure.quantiles[P5, -1] < median < measure.quantiles[P95, -1]  # as where most rows have none
    return bool(gathered and not at_an_end and min(middle) <= median <= max(middle))


def _mid(measure: Measure) -> str:
    return f"mid {measure.name.subject}"


def _by_spread(measures: list[Measure], centred: list[int]) -> dict[int, str]:
    """Segments that are neither high nor low in anything may lie one around another, as rings do."""
    spreads = [m.spread for m in measures if not m.steps and np.isfinite(m.spread[centred]).all()]
    if not centred or not spreads:
        return {}
    spread = np.mean(spreads, axis=0)
    inner, outer = min(centred, key=spread.__getitem__), max(centred, key=spread.__getitem__)
    if inner == outer:
        return {outer: "far from the centre"} if spread[outer] >= _WIDER else {}
    if spread[outer] < max(1, _WIDER * spread[inner]):
        return {}
    return dict.fromkeys(centred, "between centre and edge") | {inner: "near the centre", outer: "far from the centre"}


def _phrase(measure: Measure, cluster: int) -> str:
    higher, topic = measure.effect_size[cluster] > 0, measure.name.subject
    if measure.level is not None:
        return _level_phrase(measure, cluster)
    if measure.steps:
        return _answer(measure, cluster)
    if measure.is_date:
        return f"{'late' if higher else 'early'} {topic}"
    assert measure.quantiles is not None
    own = measure.quantiles[:, cluster]
    if not higher and not own[:P95].any():
        if own[P95]:
            return f"mostly no {topic}"
        return f"almost no {topic}" if measure.mean[cluster] else f"no {topic}"
    phrase = measure.name.high if higher else measure.name.low
    return f"very {phrase}" if phrase.split()[0] in words.GRADABLE and _outdoes(measure, cluster) else phrase


def _level_phrase(measure: Measure, cluster: int) -> str:
    has_it, topic, level = measure.effect_size[cluster] > 0, measure.name.subject, str(measure.level)
    share = measure.mean[cluster] if has_it else 1 - measure.mean[cluster]
    hedge = "mostly " if share < _PLAINLY else ""
    if measure.is_yes:
        return f"{hedge}{topic}" if has_it else f"{hedge}not {topic}"
    reads_on = len(topic.split()) <= _SHORT_TOPIC and " " not in level and level.lower() not in YES_NO  # "region North"
    return f"{topic} {hedge}{level}" if reads_on or topic.endswith("?") else f"{topic}: {hedge}{level}"


def _answer(measure: Measure, cluster: int) -> str:
    """The typical answer on a worded scale, since "low" may be either end of it. Between two, the one nearer to all."""
    if measure.top and measure.direction(cluster):
        return str(opinion(measure, cluster))
    median, side = measure.typical[cluster], np.sign(measure.effect_size[cluster])
    _, answer = min(measure.steps, key=lambda step: (abs(step[0] - median), side * polarity(measure.steps) * step[0]))
    return f"{measure.name.subject}: {answer}"


def _outdoes(measure: Measure, cluster: int) -> bool:
    """Whether it is clearly further out than another segment that is itself far out, by its average too."""
    side = np.sign(measure.effect_size[cluster])
    others = np.arange(len(measure.effect_size)) != cluster
    runner_up = (side * measure.effect_size[others]).max()
    by_mean = not (side * (measure.mean[:-1][others] - measure.mean[cluster]) > 0).any()
    return bool(
        others.sum() > 1 and by_mean and _CLEAR_RUNNER_UP < runner_up < abs(measure.effect_size[cluster]) - _CLEAR
    )


def _told_apart(measures: list[Measure], cluster: int, twins: list[int], said: list[str]) -> list[str]:
    """The name with one more part, in which the segment differs the same way from its twins and from the overall."""

    def difference(measure: Measure) -> float:
        return round(float(measure.effect_size[cluster] - measure.effect_size[twins].mean()), 12)

    telling = sorted(measures, key=lambda measure: -abs(difference(measure)))[:CANDIDATES]
    telling = [measure for measure in telling if abs(difference(measure)) >= _APART]
    for measure in telling:
        if measure.direction(cluster) == np.sign(difference(measure)):
            phrase = _comparison(measure, cluster)
            if phrase not in said and _phrase(measure, cluster) not in said:
                return [*(part for part in said if part != _mid(measure)), phrase]
    for measure in telling or measures[:1]:
        figure, *theirs = map(measure.text, measure.typical[[cluster, *twins]])
        if measure.level is None and not measure.steps and figure not in theirs:
            if len(measures) == 1 and said:
                return [said[0], f"about {figure}"]
            vaguer = (_mid(measure), _phrase(measure, cluster))
            return [*(part for part in said if part not in vaguer), f"{measure.name.subject} about {figure}"]
    return said


def _comparison(measure: Measure, cluster: int) -> str:
    higher, topic = measure.effect_size[cluster] > 0, measure.name.subject
    if measure.level is not None:
        often = f"{'more' if higher else 'less'} often {topic}"
        return often if measure.is_yes else f"{often} {measure.level}"
    if abs(measure.effect_size[cluster]) >= _CLEAR or measure.is_date or measure.steps:
        return _phrase(measure, cluster)
    return f"{'higher' if higher else 'lower'} {topic}"
