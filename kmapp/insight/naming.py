"""A name for each segment, and its traits as sentences, from how its original values differ from the rest."""

import re
from collections import Counter

import numpy as np

from kmapp.insight.portraits import Portrait, Trait
from kmapp.insight.profiles import OTHER, Measure, Profiles
from kmapp.insight.wording import capitalised, headed, poles, spoken, subject
from kmapp.phrases import percent
from kmapp.reshape.transactions import FREQUENCY, MONETARY, RECENCY, RFM, TENURE

_NOTABLE = 0.25  # a contrast that a reader would notice
_NOTABLE_OUTCOME = 0.08  # for a rate, in share points, unless it is half or 1.5 times the overall
_CANDIDATES = 40
_OUTCOME = re.compile(
    r"\b(churn|attrit|cancel|exited|default|fraud|respon[ds]|conver[st]|renew|retained|surviv|outcome|target|satisf|nps)"
)


def suggested_names(profiles: Profiles) -> tuple[str, ...]:
    """Distinct names made of each segment's strongest trait and the one that best tells it from its look-alikes."""
    if len(profiles.sizes) == 1:
        return ("All rows",)
    if portraits := _portraits(profiles):
        times = Counter(portrait.name for portrait in portraits)
        parts = [[one.name, one.detail] if times[one.name] > 1 and one.detail else [one.name] for one in portraits]
    else:
        parts = _parts_from_columns(profiles)
    names = [capitalised(", ".join(own)) or "Close to average" for own in parts]
    repeated = {name for name, times in Counter(names).items() if times > 1}
    return tuple(f"{name} ({cluster + 1})" if name in repeated else name for cluster, name in enumerate(names))


def _portraits(profiles: Profiles) -> tuple[Portrait, ...]:
    if profiles.kind == "transactions" and {measure.column for measure in profiles.measures(True)} == set(RFM):
        return tuple(_customers(profiles, cluster) for cluster in range(len(profiles.sizes)))
    return profiles.portraits


def _customers(profiles: Profiles, cluster: int) -> Portrait:
    """As a shopkeeper would put it: whether they still come, then what they are worth."""
    idle, orders, spend = (profiles.by_column[column][0] for column in (RECENCY, FREQUENCY, MONETARY))
    new = any(m.lean[cluster] < -0.3 for m in profiles.by_column.get(TENURE, ()))
    if idle.lean[cluster] > 0.25:
        standing = "lapsed" if idle.typical[cluster] >= max(2 * idle.typical[-1], 60) else "quieter"
    else:
        standing = "newer" if new else "active" if idle.lean[cluster] < -0.15 else ""
    if spend.lean[cluster] > 0.5:
        worth = "big spenders"
    elif orders.typical[cluster] == 1:
        worth = "one-time buyers"
    else:
        worth = "regulars" if orders.lean[cluster] > 0.2 and orders.typical[cluster] >= 3 else "occasional buyers"
    told = []
    for measure in (idle, orders, spend):
        own, overall = measure.typical[[cluster, -1]]
        against = "as overall" if own == overall else f"against {measure.text(overall)} overall"
        told.append(
            Trait(measure.column, bool(own >= overall), f"{measure.column}: typically {measure.text(own)}, {against}.")
        )
    return Portrait(f"{standing} {worth}".strip(), f"spend about {spend.text(spend.typical[cluster])}", tuple(told))


def _parts_from_columns(profiles: Profiles) -> list[list[str]]:
    k, measures = len(profiles.sizes), [m for m in profiles.measures(True) if m.level != OTHER]
    parts = [_name_parts(measures, profiles.shares, cluster) for cluster in range(k)]
    for _ in range(2):
        keys = [frozenset(own) for own in parts]
        for cluster in range(k):
            if twins := [other for other in range(k) if other != cluster and keys[other] == keys[cluster]]:
                parts[cluster] = [*parts[cluster], *_difference(measures, cluster, twins, parts[cluster])]
    return parts


def _name_parts(measures: list[Measure], shares: np.ndarray, cluster: int) -> list[str]:
    numeric = np.array([m.contrast[cluster] for m in measures if m.level is None])
    if len(numeric) >= 6 and max(np.mean(numeric > 0.5), np.mean(numeric < -0.5)) >= 0.85:
        return ["high across the board" if numeric.mean() > 0 else "low across the board"]
    notable = [m for m in measures if _telling(m, cluster) and abs(m.lean[cluster]) >= _NOTABLE * (1 - shares[cluster])]
    notable = sorted(notable, key=lambda m: -_strength(m, cluster))[:_CANDIDATES]
    notable = [m for m in notable if m.level is not None or abs(m.lean[cluster]) >= 0.2]
    middling = [f"mid {subject(m.column)}" for m in measures if m.level is None and m not in notable]
    middling = middling if len(measures) <= 4 else []  # among many columns, being average in one says nothing
    if not notable:
        return middling[:2]
    first, rest = notable[0], [m for m in notable if m.column != notable[0].column]
    alike = np.exp(-np.square((first.lean - first.lean[cluster]) / 0.4)) * (np.arange(len(shares)) != cluster)

    def adds(measure: Measure) -> float:
        apart = np.abs(measure.lean - measure.lean[cluster]) @ alike / max(alike.sum(), 0.5)
        outdone = (measure.lean * np.sign(measure.lean[cluster])).max() > abs(measure.lean[cluster]) + 0.2
        return (
            (_strength(measure, cluster) + apart)
            * (0.6 if outdone else 1)
            * (0.6 if _share_words(measure, first) else 1)
        )

    return [*(_phrase(m, cluster) for m in [first, *sorted(rest, key=adds, reverse=True)[:1]]), *middling][:2]


def _telling(measure: Measure, cluster: int) -> bool:
    """A yes or a level must hold, or fail, for most members to speak for them."""
    if measure.level is None:
        return True
    higher, share = measure.lean[cluster] > 0, measure.mean[cluster]
    return bool(share > 0.5 if higher else measure.is_yes and share < 0.5)


def _strength(measure: Measure, cluster: int) -> float:
    """What a segment has says more than what it lacks, and a short name reads better."""
    length = max(0, len(subject(measure.column)) - 20)
    return float(abs(measure.contrast[cluster]) * (1.15 if measure.lean[cluster] > 0 else 1) * 0.99**length)


def _phrase(measure: Measure, cluster: int) -> str:
    higher, topic = measure.lean[cluster] > 0, subject(measure.column)
    if measure.is_yes:
        return topic if higher else f"not {topic}"
    if measure.level is not None:
        return f"{topic} {measure.level}"
    if measure.is_date:
        return f"{'late' if higher else 'early'} {topic}"
    if measure.quantiles is not None and not higher and not measure.quantiles[:4, cluster].any():
        return f"no {topic}" if not measure.quantiles[4, cluster] else f"almost no {topic}"
    phrase, leans = poles(measure.column)[int(higher)], np.sort(measure.lean * (1 if higher else -1))
    outdoes = len(leans) > 2 and abs(measure.lean[cluster]) == leans[-1] > leans[-2] + 0.2 > 0.45
    return f"very {phrase}" if outdoes and phrase.startswith(("high ", "low ", "few ", "long ", "short ")) else phrase


def _difference(measures: list[Measure], cluster: int, twins: list[int], said: list[str]) -> list[str]:
    def gap(measure: Measure) -> float:
        return float(measure.lean[cluster] - measure.lean[twins].mean())

    for measure in sorted(measures, key=lambda m: -abs(gap(m)))[:_CANDIDATES]:
        higher = gap(measure) > 0
        if measure.level is not None:
            phrase = f"{'more' if higher else 'less'} often {subject(measure.column)}"
            phrase += "" if measure.is_yes else f" {measure.level}"
        elif _phrase(measure, cluster) in said:
            continue
        elif abs(measure.lean[cluster]) >= 0.2 and higher == (measure.lean[cluster] > 0):
            phrase = _phrase(measure, cluster)
        else:
            phrase = f"{'higher' if higher else 'lower'} {subject(measure.column)}"
        if phrase not in said:
            return [phrase]
    return []


def traits(profiles: Profiles, cluster: int, fitted: bool, most: int) -> tuple[Trait, ...]:
    """The strongest differences, one per column. Those of describe-only columns count from a smaller size."""
    if fitted and (portraits := _portraits(profiles)):
        return portraits[cluster].traits[:most]
    waiting = [m for m in profiles.measures(fitted) if _notable(m, cluster) and _sentence(m, cluster)]
    waiting = sorted(waiting, key=lambda m: -_interest(m, cluster))[:_CANDIDATES]
    told: list[Measure] = []

    def news(measure: Measure) -> tuple[bool, float]:
        repeats = sum(_share_words(measure, earlier) for earlier in told)
        return not fitted and is_outcome(measure), _interest(measure, cluster) * 0.75**repeats

    while waiting and len(told) < most:
        told.append(best := max(waiting, key=news))
        # Equal figures are the same rows again, under another column.
        waiting = [m for m in waiting if m.column != best.column and not np.array_equal(m.mean, best.mean)]
    return tuple(Trait(m.column, bool(m.lean[cluster] > 0), _sentence(m, cluster)) for m in told)


def _share_words(a: Measure, b: Measure) -> bool:
    return bool(set(subject(a.column).split()) & set(subject(b.column).split()))


def measure_name(measure: Measure) -> str:
    if measure.is_term:
        return f"Mentions “{measure.level}”"
    said = headed(measure.column)
    return said if measure.level is None or measure.is_yes else f"{said}: {measure.level}"


def is_outcome(measure: Measure) -> bool:
    """Named like something that a business wants more or less of, which readers look for first."""
    return (measure.is_yes or measure.level is None) and bool(_OUTCOME.search(spoken(measure.column).lower()))


def _interest(measure: Measure, cluster: int) -> float:
    if measure.level is None:
        return _strength(measure, cluster)
    spread = np.sqrt(max(measure.mean[-1] * (1 - measure.mean[-1]), 0.01))
    return float(abs(measure.contrast[cluster]) * 0.5 / spread * (1.15 if measure.lean[cluster] > 0 else 1))


def _notable(measure: Measure, cluster: int) -> bool:
    lean, members = measure.lean[cluster], measure.counts[cluster]
    if not members or measure.level == OTHER:
        return False
    if measure.level is None or measure.fitted:
        return bool(abs(measure.contrast[cluster]) >= _NOTABLE and (measure.fitted or abs(lean) > 1.5 / members**0.5))
    share, overall = measure.mean[cluster], measure.mean[-1]
    beyond_chance = abs(lean) > 2.5 * np.sqrt(overall * (1 - overall) / members)
    large = abs(lean) >= _NOTABLE_OUTCOME or (abs(lean) >= 0.02 and not 0.5 < share / max(overall, 1e-9) < 1.5)
    return bool(beyond_chance and large and (measure.is_yes or lean > 0))


def _sentence(measure: Measure, cluster: int) -> str:
    topic, own, overall = headed(measure.column), measure.typical[cluster], measure.typical[-1]
    if measure.level is not None:
        holds = ": yes" if measure.is_yes else f" is “{measure.level}”"
        return f"{topic}{holds} for {percent(own)}, against {percent(overall)} overall."
    for manner, values in (("typically", measure.typical), ("on average", measure.mean)):
        own, overall = values[cluster], values[-1]
        if measure.text(own) != measure.text(overall) and (own > overall) == (measure.lean[cluster] > 0):
            none = overall == 0 and measure.quantiles is not None and measure.quantiles[0, -1] == 0
            rest = "while most rows have none" if none else f"against {measure.text(overall)} overall"
            rest = rest if manner == "typically" else f"against an overall average of {measure.text(overall)}"
            return f"{topic}: {manner} {measure.text(own)}, {rest}."
    return ""
