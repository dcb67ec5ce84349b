"""How a segment's original values differ from the rest, as sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.lexicon.text import RATING_NAMES
from kmapp.phrases import percent
from kmapp.reshape.transactions import RFM
from kmapp.segments.bands import run_of_bands
from kmapp.segments.measures import OTHER, P5, P25, P75, Measure, polarity
from kmapp.segments.naming.customers import customer_portrait
from kmapp.segments.naming.portraits import Portrait, Trait
from kmapp.segments.naming.scale_ends import share_sentence
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import Profiles

NOTABLE = 0.25  # a contrast that a reader would notice
CANDIDATES = 40
_MOST_RATINGS = 2
_NOTABLE_POINTS = 0.08  # the difference in a rate that a reader would notice...
_FEWEST_POINTS, _NOTABLE_RATIO = 0.02, 0.5  # ...or this much, if it is also half of the overall rate
_CHANCE = 2.5  # standard errors
_RANK_DEVIATION = 0.6  # the standard deviation of ranks from -1 to 1
_LEAST_VARIANCE = 0.01  # of a level, so that a very rare one does not outrank all else
_HAS_OVER_LACKS = 1.15
_PER_REPEAT = 0.75  # the interest that is left in a column that shares a word with one already told, or moves with it
_SHORT_NAME, _PER_LETTER = 20, 0.99
_NEARLY_ALL = 0.9
_NOTABLE_SPREAD = 1.15  # the ratio of two interquartile ranges


def traits(profiles: Profiles, cluster: int, fitted: bool, most: int) -> tuple[Trait, ...]:
    """The strongest differences, one per column. Those of describe-only columns count from a smaller size."""
    if fitted and (portraits := portraits_of(profiles)):
        return portraits[cluster].traits[:most]
    worth_of_a_row = profiles.effective_rows[cluster] / max(profiles.sizes[cluster], 1)
    notable = (m for m in profiles.telling(fitted) if _is_notable(m, cluster, worth_of_a_row))
    ranked = sorted(notable, key=lambda m: -_interest(m, cluster))
    worded = ((measure, trait) for measure in ranked if (trait := _trait(measure, cluster)))
    found = dict(islice(worded, CANDIDATES))  # wording is slow, and a wide table has thousands that are notable
    for levels in () if fitted else profiles.by_column.values():
        run = run_of_bands(levels, cluster)
        if run and not run[0].fitted and _is_notable(run[0], cluster, worth_of_a_row):
            found[run[0]] = run[1]
    waiting = sorted(found, key=lambda m: -_interest(m, cluster))[:CANDIDATES]
    told: list[Measure] = []

    def news(measure: Measure) -> tuple[bool, float]:
        repeats = sum(share_words(measure, earlier) or earlier.column in measure.companions for earlier in told)
        return not fitted and is_outcome(measure), _interest(measure, cluster) * _PER_REPEAT**repeats

    while waiting and len(told) < most:
        told.append(best := max(waiting, key=news))
        waiting = [m for m in waiting if m.column != best.column and not same_figures(m, best)]
    if fitted and not told:
        return tuple(_spreads(profiles, cluster))[:most]
    rated = [] if fitted else [measure for measure in ratings(profiles) if measure.counts[cluster]]
    found |= {measure: _rating_trait(measure, cluster) for measure in rated}
    told = list(dict.fromkeys([*rated, *told]))[:most]
    return tuple(_with_base(found[measure], measure, profiles, cluster) for measure in told)


def _with_base(trait: Trait, measure: Measure, profiles: Profiles, cluster: int) -> Trait:
    """A survey's question that many were not asked has a base of its own."""
    answered = measure.counts[cluster]
    if not measure.name.is_label or answered >= _NEARLY_ALL * profiles.sizes[cluster]:
        return trait
    return replace(trait, sentence=f"{trait.sentence.removesuffix('.')} ({answered:,} answered).")


def ratings(profiles: Profiles) -> list[Measure]:
    """Beside texts, what their writers rated. Every topic states it, even if it is no different there."""
    if profiles.kind != "text":
        return []
    numbers = (measure for measure in profiles.measures(False) if measure.level is None and not measure.is_date)
    return [one for one in numbers if one.steps or re.search(RATING_NAMES, one.name.spoken.lower())][:_MOST_RATINGS]


def _rating_trait(measure: Measure, cluster: int) -> Trait:
    if measure.top:
        higher = bool(measure.top.shares[cluster] >= measure.top.shares[-1])
        sentence = f"{measure.heading}: {measure.figure(cluster)} {measure.top.words}, against {measure.figure(-1)}."
        return Trait(measure.column, higher, sentence, "share")
    own, overall = measure.mean[[cluster, -1]]
    sentence = f"{measure.heading}: {measure.text(own)} on average, against {measure.text(overall)} overall."
    return Trait(measure.column, bool(polarity(measure.steps) * (own - overall) >= 0), sentence, "mean")


def portraits_of(profiles: Profiles) -> tuple[Portrait, ...]:
    if profiles.relative:
        return ()
    if profiles.kind == "transactions" and {measure.column for measure in profiles.measures(True)} == set(RFM):
        return tuple(customer_portrait(profiles.by_column, cluster) for cluster in range(len(profiles.sizes)))
    return profiles.portraits


def share_words(a: Measure, b: Measure) -> bool:
    return bool(set(a.name.subject.split()) & set(b.name.subject.split()))


def same_figures(a: Measure, b: Measure) -> bool:
    """The same rows again, under another column."""
    return bool(np.allclose(a.mean, b.mean, rtol=1e-12, atol=0))


def is_outcome(measure: Measure) -> bool:
    """Named like something that a business wants more or less of, which readers look for first."""
    if measure.name.is_statement:  # a question that merely mentions it
        return False
    is_event = measure.is_yes or measure.level is None or re.match(words.OUTCOMES, measure.level.lower())
    return bool(is_event and re.search(words.OUTCOMES, measure.name.spoken.lower()))


def strength(measure: Measure, cluster: int) -> float:
    """What a segment has says more than what it lacks, and a short name reads better."""
    extra_letters = max(0, len(measure.name.subject) - _SHORT_NAME)
    return round(_slanted_contrast(measure, cluster) * _PER_LETTER**extra_letters, 12)


def _slanted_contrast(measure: Measure, cluster: int) -> float:
    contrast = float(measure.contrast[cluster])
    return contrast * _HAS_OVER_LACKS if contrast > 0 else -contrast


def _interest(measure: Measure, cluster: int) -> float:
    """A level is judged against its own standard deviation, which is at most 0.5."""
    if measure.level is None:
        return strength(measure, cluster)
    deviation = np.sqrt(max(measure.mean[-1] * (1 - measure.mean[-1]), _LEAST_VARIANCE))
    return round(float(_slanted_contrast(measure, cluster) * 0.5 / deviation), 12)


def _is_notable(measure: Measure, cluster: int, worth_of_a_row: float) -> bool:
    """A column that did not shape the segments must also differ by more than chance would make it."""
    difference, rows = abs(measure.effect_size[cluster]), measure.counts[cluster] * worth_of_a_row
    if not rows or measure.level == OTHER:
        return False
    contrasts = bool(abs(measure.contrast[cluster]) >= NOTABLE)
    if measure.fitted:
        end = measure.telling_end(cluster)
        return contrasts or (end is not None and abs(end.gap(cluster)) >= _NOTABLE_POINTS)
    if measure.level is None:
        return contrasts and difference > _CHANCE * _RANK_DEVIATION / np.sqrt(rows)
    overall = measure.mean[-1]
    beyond_chance = difference > _CHANCE * np.sqrt(max(overall * (1 - overall), 0) / rows)
    large = difference >= _NOTABLE_POINTS or difference >= max(_FEWEST_POINTS, _NOTABLE_RATIO * overall)
    return bool(beyond_chance and large and (measure.is_yes or measure.effect_size[cluster] > 0))


def _trait(measure: Measure, cluster: int) -> Trait | None:
    """By the medians, or by the means where the medians do not show the difference; None if neither does."""
    topic, higher = measure.name.headed, bool(measure.effect_size[cluster] > 0)
    if measure.level is not None:
        holds = ": yes" if measure.is_yes else f" is “{measure.level}”"
        if topic.endswith("?"):
            holds = f" “{capitalised(measure.level)}”"
        sentence = f"{topic}{holds} for {percent(measure.mean[cluster])}, against {percent(measure.mean[-1])} overall."
        return Trait(measure.column, higher, sentence, "share", measure.level)
    if end := measure.telling_end(cluster):
        sentence = share_sentence(measure.name, end, cluster)
        differs = measure.direction(cluster) and percent(end.shares[cluster]) != percent(end.shares[-1])
        return Trait(measure.column, higher, sentence, "share") if differs else None

    def shows(values: np.ndarray, higher: bool) -> bool:
        own, overall = values[[cluster, -1]]
        return measure.text(own) != measure.text(overall) and (polarity(measure.steps) * (own - overall) > 0) == higher

    assert measure.quantiles is not None
    relative = measure.relative is not None
    if shows(measure.typical, higher):
        own, overall = measure.typical[[cluster, -1]]
        most_have_none = not measure.steps and overall == 0 and measure.quantiles[P5, -1] == 0
        rest = "while most have none" if most_have_none else f"against {measure.text(overall)} overall"
        if shows(measure.mean, not higher) and not measure.is_date:
            rest += f", though {'lower' if higher else 'higher'} on average"
        return Trait(
            measure.column, higher, f"{topic}: typically {measure.text(own)}, {rest}.", "median", relative=relative
        )
    if shows(measure.mean, higher):
        own_text, overall_text = map(measure.text, measure.mean[[cluster, -1]])
        sentence = f"{topic}: on average {own_text}, against an overall average of {overall_text}."
        return Trait(measure.column, higher, sentence, "mean", relative=relative)
    return None


def _spreads(profiles: Profiles, cluster: int) -> Iterator[Trait]:
    """For a segment that is neither high nor low in anything, such as a ring around another."""
    for measure in profiles.telling(True):
        spread = measure.spread[cluster]
        if measure.quantiles is not None and (spread >= _NOTABLE_SPREAD or spread <= 1 / _NOTABLE_SPREAD):
            own, overall = (" to ".join(map(measure.text, measure.quantiles[[P25, P75], at])) for at in (cluster, -1))
            manner = "more spread out" if spread > 1 else "less spread out"
            sentence = f"{measure.name.headed}: {manner}. The middle half runs from {own}, against {overall} overall."
            yield Trait(measure.column, bool(spread > 1), sentence)
