"""A name for each segment, from how its original values differ from the rest."""

from collections import Counter

import numpy as np

from kmapp.segments.naming.wording import capitalised, poles, subject
from kmapp.segments.profiles import OTHER, Measure, Profiles
from kmapp.segments.traits import CANDIDATES, NOTABLE, portraits_of, share_words, strength


def suggested_names(profiles: Profiles) -> tuple[str, ...]:
    """Distinct names made of each segment's strongest trait and the one that best tells it from its look-alikes."""
    if len(profiles.sizes) == 1:
        return ("All rows",)
    if portraits := portraits_of(profiles):
        times = Counter(portrait.name for portrait in portraits)
        parts = [[one.name, one.detail] if times[one.name] > 1 and one.detail else [one.name] for one in portraits]
    else:
        parts = _parts_from_columns(profiles)
    names = [capitalised(", ".join(own)) or "Close to average" for own in parts]
    repeated = {name for name, times in Counter(names).items() if times > 1}
    return tuple(f"{name} ({cluster + 1})" if name in repeated else name for cluster, name in enumerate(names))


def _parts_from_columns(profiles: Profiles) -> list[list[str]]:
    k, measures = len(profiles.sizes), [m for m in profiles.measures(True) if m.level != OTHER]
    parts = [_name_parts(measures, profiles.shares, cluster) for cluster in range(k)]
    for _ in range(2):
        keys = [frozenset(own) for own in parts]
        for cluster in range(k):
            if twins := [other for other in range(k) if other != cluster and keys[other] == keys[cluster]]:
                added = _difference(measures, cluster, twins, parts[cluster])
                vaguer = {f"mid {subject(m.column)}" for m in measures if "".join(added).endswith(subject(m.column))}
                parts[cluster] = [*(part for part in parts[cluster] if part not in vaguer), *added]
    return parts


def _name_parts(measures: list[Measure], shares: np.ndarray, cluster: int) -> list[str]:
    numeric = np.array([m.contrast[cluster] for m in measures if m.level is None])
    if len(numeric) >= 6 and max(np.mean(numeric > 0.5), np.mean(numeric < -0.5)) >= 0.85:
        return ["high across the board" if numeric.mean() > 0 else "low across the board"]
    notable = [
        m for m in measures if _telling(m, cluster) and abs(m.effect_size[cluster]) >= NOTABLE * (1 - shares[cluster])
    ]
    notable = sorted(notable, key=lambda m: -strength(m, cluster))[:CANDIDATES]
    notable = [m for m in notable if m.level is not None or abs(m.effect_size[cluster]) >= 0.2]
    middling = [f"mid {subject(m.column)}" for m in measures if m.level is None and m not in notable]
    middling = middling if len(measures) <= 4 else []  # among many columns, being average in one says nothing
    if not notable:
        return middling[:2]
    first, rest = notable[0], [m for m in notable if m.column != notable[0].column]
    alike = np.exp(-np.square((first.effect_size - first.effect_size[cluster]) / 0.4)) * (
        np.arange(len(shares)) != cluster
    )

    def adds(measure: Measure) -> float:
        apart = np.abs(measure.effect_size - measure.effect_size[cluster]) @ alike / max(alike.sum(), 0.5)
        outdone = (measure.effect_size * np.sign(measure.effect_size[cluster])).max() > abs(
            measure.effect_size[cluster]
        ) + 0.2
        return (
            (strength(measure, cluster) + apart) * (0.6 if outdone else 1) * (0.6 if share_words(measure, first) else 1)
        )

    return [*(_phrase(m, cluster) for m in [first, *sorted(rest, key=adds, reverse=True)[:1]]), *middling][:2]


def _telling(measure: Measure, cluster: int) -> bool:
    """A yes or a level must hold, or fail, for most members to speak for them."""
    if measure.level is None:
        return True
    higher, share = measure.effect_size[cluster] > 0, measure.mean[cluster]
    return bool(share > 0.5 if higher else measure.is_yes and share < 0.5)


def _phrase(measure: Measure, cluster: int) -> str:
    higher, topic = measure.effect_size[cluster] > 0, subject(measure.column)
    if measure.is_yes:
        return topic if higher else f"not {topic}"
    if measure.level is not None:
        worded = len(topic.split()) > 3 and not topic.endswith("?")  # a statement, which the level answers
        return f"{topic}{':' * worded} {measure.level}"
    if measure.is_date:
        return f"{'late' if higher else 'early'} {topic}"
    if measure.quantiles is not None and not higher and not measure.quantiles[:4, cluster].any():
        return f"no {topic}" if not measure.quantiles[4, cluster] else f"almost no {topic}"
    phrase, effect_sizes = poles(measure.column)[int(higher)], np.sort(measure.effect_size * (1 if higher else -1))
    outdoes = (
        len(effect_sizes) > 2 and abs(measure.effect_size[cluster]) == effect_sizes[-1] > effect_sizes[-2] + 0.2 > 0.45
    )
    return f"very {phrase}" if outdoes and phrase.startswith(("high ", "low ", "few ", "long ", "short ")) else phrase


def _difference(measures: list[Measure], cluster: int, twins: list[int], said: list[str]) -> list[str]:
    def gap(measure: Measure) -> float:
        return float(measure.effect_size[cluster] - measure.effect_size[twins].mean())

    for measure in sorted(measures, key=lambda m: -abs(gap(m)))[:CANDIDATES]:
        higher = gap(measure) > 0
        if measure.level is not None:
            phrase = f"{'more' if higher else 'less'} often {subject(measure.column)}"
            phrase += "" if measure.is_yes else f" {measure.level}"
        elif _phrase(measure, cluster) in said:
            continue
        elif abs(measure.effect_size[cluster]) >= 0.2 and higher == (measure.effect_size[cluster] > 0):
            phrase = _phrase(measure, cluster)
        else:
            phrase = f"{'higher' if higher else 'lower'} {subject(measure.column)}"
        if phrase not in said:
            return [phrase]
    alone = len(measures) == 1 and measures[0].level is None  # then only its size tells them apart
    return [f"about {measures[0].text(measures[0].typical[cluster])}"] if alone and len(said) == 1 else []
