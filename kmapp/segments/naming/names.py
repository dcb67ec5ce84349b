"""A name for each segment, from how its original values differ from the rest.

A name is never false: "high" and "low" hold against the overall median and the overall mean (`Measure.direction`).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.segments.measures import MEDIAN, OTHER, P5, P25, P75, P95, Measure
from kmapp.segments.naming.customers import has_lapsed
from kmapp.segments.naming.opinions import are_opinions, longer_names, opinion_names
from kmapp.segments.naming.personas import Part, gains_by_a_second, has_persona, part, phrased, plainly
from kmapp.segments.naming.phrasing import CLEAR, comparison, mid, outdoes, phrase_for, typical_answer
from kmapp.segments.naming.themes import SPEND, Theme, themes
from kmapp.segments.naming.topics import Topics
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import Profiles
from kmapp.segments.traits import CANDIDATES, NOTABLE, portraits_of, same_figures, share_words, strength

_PARTS = 2  # in a name, before any that tell it from a twin
_SHORT = 40  # letters: a longer name drops its second part, if the first is enough
_OFFERED, _OFFERED_FROM = 2, 5  # other names, and the traits that they are made from
_BOARD_COLUMNS, _BOARD_SHARE, _BOARD_CONTRAST = 6, 0.85, 0.5  # "high across the board"
_FEW_COLUMNS = 4  # among more, being in the middle of one says nothing
_ALIKE = 0.4  # segments whose effect sizes are about this close look alike in that column
_LESS_TELLING = 0.6  # what is left of a trait that another segment has more of, that repeats a word, or is a code
_EVERYDAY = 1.5  # how much more a trait is worth if customers have a word for it
_SAID_ALREADY = 0.4  # what is left of a trait whose column moves with the first
_NEARLY_AS_STRONG = 0.7  # a column may speak for a stronger one that it moves with
_APART_FROM_THE_REST = 0.5  # the contrast that names a segment too large to lie far from the overall
_AS_STRONG = 0.85  # any column may lead in place of a stronger one, if it needs no second or reads better
_HIGHEST_SCORE = 10
_APART = 0.1  # the least difference in effect size that tells twins apart
_WIDER = 1.3  # the ratio of interquartile ranges at which one segment lies around another


def suggested_names(profiles: Profiles) -> tuple[str, ...]:
    """Distinct names made of each segment's strongest trait and, if it has look-alikes in that, a second."""
    if len(profiles.sizes) == 1:
        return ("All rows",)
    if portraits := portraits_of(profiles):
        times = Counter(portrait.name for portrait in portraits)
        parts = [[one.name, one.detail] if times[one.name] > 1 and one.detail else [one.name] for one in portraits]
    elif are_opinions(fitted := profiles.telling(True)):
        parts = [[name] for name in opinion_names(fitted, len(profiles.sizes))]
    else:
        parts = [[name] for name in _worded(_parts_from_columns(profiles))]
    names = [capitalised(", ".join(own)) or "Close to average" for own in parts]
    repeated = {name for name, times in Counter(names).items() if times > 1}
    return tuple(f"{name} ({cluster + 1})" if name in repeated else name for cluster, name in enumerate(names))


def other_names(profiles: Profiles, cluster: int, taken: Sequence[str]) -> list[str]:
    """Up to two more for a segment, as true as the suggested one, and like none that is `taken`."""
    seen, found = {frozenset(name.lower().replace(",", "").split()) for name in taken}, []
    for name in filter(None, _candidates(profiles, cluster)):
        if (said := frozenset(name.lower().replace(",", "").split())) not in seen:
            seen.add(said)
            found.append(capitalised(name))
    return found[:_OFFERED]


def _candidates(profiles: Profiles, cluster: int) -> Iterator[str]:
    if isinstance(topics := profiles.particulars, Topics):
        yield from topics.longer_names(cluster)
        return
    if are_opinions(fitted := profiles.telling(True)):
        yield from longer_names(fitted, cluster)
    for portrait in portraits_of(profiles)[cluster : cluster + 1]:
        yield from (portrait.name, portrait.detail and f"{portrait.name}, {portrait.detail}")
    if profiles.kind in ("table", "transactions"):
        measures = [measure for measure in profiles.telling(True) if measure.level != OTHER]
        notable = _notable(measures, profiles.shares[cluster], cluster)
        leading = list({measure.column: measure for measure in reversed(notable)}.values())[::-1][:_OFFERED_FROM]
        parts = {measure: _part(measure, notable, cluster) for measure in leading}
        unlike = (pair for pair in combinations(leading, 2) if not share_words(*pair) and not same_figures(*pair))
        pairs = [phrased([parts[one], parts[other]]) for one, other in unlike]
        yield from (name for name in pairs[:_OFFERED_FROM] if len(name) <= _SHORT)
        yield from (phrased([one]) for one in parts.values())
        yield from pairs


def _worded(parts: list[list[Part]]) -> list[str]:
    """In everyday words, unless two segments would then sound alike."""
    names = [phrased(own) for own in parts]
    for cluster, own in enumerate(parts):
        said_elsewhere = [one for other in parts if other is not own for one in other]
        if len(names[cluster]) > _SHORT and len(own) == _PARTS and own[0] not in said_elsewhere:
            names[cluster] = phrased(own[:1])
    return [name if names.count(name) == 1 else plainly(own) for name, own in zip(names, parts, strict=True)]


def _parts_from_columns(profiles: Profiles) -> list[list[Part]]:
    clusters, shares = range(len(profiles.sizes)), profiles.shares
    measures = [measure for measure in profiles.telling(True) if measure.level != OTHER]
    notable = [_notable(measures, shares[cluster], cluster) for cluster in clusters]
    every_theme = themes(measures)
    parts = [_name_parts(measures, notable[cluster], every_theme, cluster) for cluster in clusters]
    for cluster, place in _by_spread(measures, [at for at in clusters if not notable[at] and shares[at]]).items():
        parts[cluster] = [Part(place)]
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
            return abs(effect) >= CLEAR and bool(measure.direction(cluster))
        held_by_most, lacked_by_most = measure.mean[cluster] > 0.5, measure.mean[cluster] < 0.5
        return bool(held_by_most if effect > 0 else measure.is_yes and lacked_by_most)

    return sorted(filter(speaks, measures), key=lambda measure: -strength(measure, cluster))[:CANDIDATES]


def _name_parts(measures: list[Measure], notable: list[Measure], every_theme: list[Theme], cluster: int) -> list[Part]:
    numeric = [measure for measure in measures if measure.level is None]
    holding = [theme for theme in every_theme if theme.direction(cluster)]
    covered = any(len(theme.measures) >= _BOARD_SHARE * len(numeric) for theme in holding)
    if len(numeric) >= _BOARD_COLUMNS and not covered and not any(measure.steps for measure in numeric):
        sides = np.array([m.direction(cluster) for m in numeric if abs(m.contrast[cluster]) > _BOARD_CONTRAST])
        for side, word in ((1, "high"), (-1, "low")):
            if np.count_nonzero(sides == side) >= _BOARD_SHARE * len(numeric) and -side not in sides:
                return [Part(f"{word} across the board")]
    parts, is_enough = _telling_parts(notable, holding, cluster)
    if is_enough:
        return parts if gains_by_a_second(parts) else parts[:1]
    parts = parts or _against_the_rest(measures, cluster)
    if len(measures) <= _FEW_COLUMNS or not notable:
        middling = [m for m in numeric if m not in notable and _is_middling(m, cluster)]
        if len(measures) > _FEW_COLUMNS:  # then only a middle that sets the segment apart
            middling = [m for m in middling if abs(m.effect_size[cluster]) >= CLEAR]
        parts += [Part(typical_answer(m, cluster) if m.steps else mid(m)) for m in middling]
    return parts[:_PARTS]


def _telling_parts(notable: list[Measure], holding: list[Theme], cluster: int) -> tuple[list[Part], bool]:
    """The leading trait and a second, and whether the first is enough. A theme that holds speaks for its columns."""
    parts: list[Part] = []
    is_enough = False
    spending = [measure for theme in holding if theme.subject == SPEND for measure in theme.measures]
    first = next((measure for measure in notable[:_OFFERED_FROM] if measure in spending), _leader(notable, cluster))
    chosen, rest = first, notable
    while first and chosen and len(parts) < _PARTS:
        if not any(chosen in theme.measures for theme in holding):
            chosen = _speaker(chosen, rest, cluster)
        first = first if parts else chosen
        theme = next((theme for theme in holding if chosen in theme.measures), None)
        is_enough = is_enough if parts else _is_alone(theme or chosen, cluster)
        parts.append(_theme_part(theme, cluster) if theme else _part(chosen, notable, cluster))
        told = theme.measures if theme else ()
        rest = [m for m in rest if m not in told and m.column != chosen.column and not same_figures(m, chosen)]
        chosen = _second(first, rest, cluster)
    return parts, is_enough


def _is_alone(trait: Measure | Theme, cluster: int) -> bool:
    """No other segment lies about as far that way, so a reader could not take it for another's name."""
    outwards = trait.effect_size * np.sign(trait.effect_size[cluster])
    return bool((np.delete(outwards, cluster) <= outwards[cluster] - CLEAR).all())


def _leader(notable: list[Measure], cluster: int) -> Measure | None:
    """Of the traits that are about as strong as any, one with an everyday word, or one that is the segment's alone."""
    strong = [m for m in notable if strength(m, cluster) >= _AS_STRONG * strength(notable[0], cluster)]
    return max(strong, key=lambda m: (_is_everyday(m, cluster), _is_alone(m, cluster), _ease(m, cluster)), default=None)


def _speaker(strongest: Measure, notable: list[Measure], cluster: int) -> Measure:
    """Columns that move together are named once, by the strongest of those that read best."""
    least = _NEARLY_AS_STRONG * strength(strongest, cluster)
    group = [m for m in notable if m.column in strongest.companions and strength(m, cluster) >= least]
    group = [m for m in group if _is_alone(m, cluster) or not _is_alone(strongest, cluster)]
    return max([strongest, *group], key=lambda measure: _ease(measure, cluster))


def _ease(measure: Measure, cluster: int) -> tuple[bool, bool, bool]:
    """How well it reads, to sort by."""
    is_worded = measure.level is not None
    return _is_everyday(measure, cluster), measure.name.is_plain, measure.name.is_familiar or is_worded


def _is_everyday(measure: Measure, cluster: int) -> bool:
    return measure.level is None and has_persona(measure.name.subject, measure.effect_size[cluster] > 0)


def _against_the_rest(measures: list[Measure], cluster: int) -> list[Part]:
    """A segment that holds most rows is the average, yet it may differ plainly from the others."""
    apart = [m for m in measures if m.level is None and not (m.steps or m.is_date) and m.direction(cluster)]
    apart = [m for m in apart if abs(m.contrast[cluster]) >= _APART_FROM_THE_REST]
    best = max(apart, key=lambda measure: strength(measure, cluster), default=None)
    return [Part(comparison(best, cluster))] if best else []


def _theme_part(theme: Theme, cluster: int) -> Part:
    higher = theme.direction(cluster) > 0
    return part(theme.high if higher else theme.low, theme.subject, higher)


def _part(measure: Measure, notable: list[Measure], cluster: int) -> Part:
    if _stands_alone(measure, notable):
        return Part(str(measure.level))
    plain, higher = phrase_for(measure, cluster), bool(measure.effect_size[cluster] > 0)
    has_none = not higher and measure.typical[cluster] == 0  # who never buy are no "occasional buyers"
    if measure.level is not None or measure.steps or measure.is_date or measure.relative is not None or has_none:
        return Part(plain)
    if measure.name.subject.lower() == "recency" and np.nanmax(measure.typical) <= _HIGHEST_SCORE:
        return Part(plain)  # a score, on which high means recent
    found = part(plain, measure.name.subject, higher, outdoes(measure, cluster))
    return Part(plain, noun=words.LAPSED) if found.before == "quieter" and has_lapsed(measure, cluster) else found


def _stands_alone(measure: Measure, notable: list[Measure]) -> bool:
    """A level such as "No phone service", which several columns give for the very same rows, is about none of them."""
    if measure.level is None or " " not in measure.level or measure.is_yes:
        return False
    return sum(other.level == measure.level and same_figures(other, measure) for other in notable) > 1


def _second(first: Measure, rest: list[Measure], cluster: int) -> Measure | None:
    """The trait that best tells the segment from those that look like it in its first."""
    alike = np.exp(-np.square((first.effect_size - first.effect_size[cluster]) / _ALIKE))
    alike[cluster] = 0

    def adds(measure: Measure) -> float:
        effects, own = measure.effect_size, measure.effect_size[cluster]
        merit = strength(measure, cluster) + np.abs(effects - own) @ alike / max(alike.sum(), 0.5)
        if (effects * np.sign(own)).max() > abs(own) + CLEAR:
            merit *= _LESS_TELLING
        if share_words(measure, first) or not measure.name.is_plain:
            merit *= _LESS_TELLING
        if _is_everyday(measure, cluster):
            merit *= _EVERYDAY
        elif measure.column in first.companions:
            merit *= _SAID_ALREADY
        return round(float(merit), 12)

    return max(rest, key=adds, default=None)


def _is_middling(measure: Measure, cluster: int) -> bool:
    """Gathered in the middle, which a ring around the middle is not. In a skewed column the middle reaches the mean."""
    assert measure.quantiles is not None
    middle = [*measure.quantiles[[P25, P75], -1], measure.mean[-1]]
    between_median_and_mean = abs(measure.effect_size[cluster]) >= CLEAR and not measure.direction(cluster)
    gathered = between_median_and_mean or not measure.spread[cluster] > _WIDER
    median = measure.quantiles[MEDIAN, cluster]
    at_an_end = not measure.quantiles[P5, -1] < median < measure.quantiles[P95, -1]  # as where most rows have none
    return bool(gathered and not at_an_end and min(middle) <= median <= max(middle))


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


def _told_apart(measures: list[Measure], cluster: int, twins: list[int], said: list[Part]) -> list[Part]:
    """The name with one more part, in which the segment differs the same way from its twins and from the overall."""

    def difference(measure: Measure) -> float:
        return round(float(measure.effect_size[cluster] - measure.effect_size[twins].mean()), 12)

    telling = sorted(measures, key=lambda measure: -abs(difference(measure)))[:CANDIDATES]
    telling = [measure for measure in telling if abs(difference(measure)) >= _APART]
    for measure in telling:
        if measure.direction(cluster) == np.sign(difference(measure)):
            phrase = comparison(measure, cluster)
            if {phrase, phrase_for(measure, cluster)}.isdisjoint(one.plain for one in said):
                return [*(one for one in said if one.plain != mid(measure)), Part(phrase)]
    for measure in telling or measures[:1]:
        figure, *theirs = map(measure.text, measure.typical[[cluster, *twins]])
        if measure.level is None and not measure.steps and figure not in theirs:
            if len(measures) == 1 and said:
                return [Part(said[0].plain), Part(f"about {figure}")]
            vaguer = (mid(measure), phrase_for(measure, cluster))
            return [*(one for one in said if one.plain not in vaguer), Part(f"{measure.name.subject} about {figure}")]
    return said
