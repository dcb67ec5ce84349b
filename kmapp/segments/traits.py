"""How a segment's original values differ from the rest, as sentences."""

import re

import numpy as np

from kmapp.phrases import percent
from kmapp.reshape.transactions import FREQUENCY, MONETARY, RECENCY, RFM, TENURE
from kmapp.segments.naming.portraits import Portrait, Trait
from kmapp.segments.naming.wording import headed, spoken, subject
from kmapp.segments.profiles import OTHER, Measure, Profiles

NOTABLE = 0.25  # a contrast that a reader would notice
_NOTABLE_OUTCOME = 0.08  # for a rate, in share points, unless it is half or 1.5 times the overall
CANDIDATES = 40
_OUTCOME = re.compile(
    r"\b(churn|attrit|cancel|exited|default|fraud|respon[ds]|conver[st]|renew|retained|surviv|outcome|target|satisf|nps)"
)


def traits(profiles: Profiles, cluster: int, fitted: bool, most: int) -> tuple[Trait, ...]:
    """The strongest differences, one per column. Those of describe-only columns count from a smaller size."""
    if fitted and (portraits := portraits_of(profiles)):
        return portraits[cluster].traits[:most]
    waiting = [m for m in profiles.measures(fitted) if _notable(m, cluster) and _sentence(m, cluster)]
    waiting = sorted(waiting, key=lambda m: -_interest(m, cluster))[:CANDIDATES]
    told: list[Measure] = []

    def news(measure: Measure) -> tuple[bool, float]:
        repeats = sum(share_words(measure, earlier) for earlier in told)
        return not fitted and is_outcome(measure), _interest(measure, cluster) * 0.75**repeats

    while waiting and len(told) < most:
        told.append(best := max(waiting, key=news))
        # Equal figures are the same rows again, under another column.
        waiting = [m for m in waiting if m.column != best.column and not np.array_equal(m.mean, best.mean)]
    return tuple(Trait(m.column, bool(m.effect_size[cluster] > 0), _sentence(m, cluster)) for m in told)


def share_words(a: Measure, b: Measure) -> bool:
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
        return strength(measure, cluster)
    spread = np.sqrt(max(measure.mean[-1] * (1 - measure.mean[-1]), 0.01))
    return float(abs(measure.contrast[cluster]) * 0.5 / spread * (1.15 if measure.effect_size[cluster] > 0 else 1))


def _notable(measure: Measure, cluster: int) -> bool:
    effect_size, members = measure.effect_size[cluster], measure.counts[cluster]
    if not members or measure.level == OTHER:
        return False
    if measure.level is None or measure.fitted:
        return bool(
            abs(measure.contrast[cluster]) >= NOTABLE and (measure.fitted or abs(effect_size) > 1.5 / members**0.5)
        )
    share, overall = measure.mean[cluster], measure.mean[-1]
    beyond_chance = abs(effect_size) > 2.5 * np.sqrt(overall * (1 - overall) / members)
    large = abs(effect_size) >= _NOTABLE_OUTCOME or (
        abs(effect_size) >= 0.02 and not 0.5 < share / max(overall, 1e-9) < 1.5
    )
    return bool(beyond_chance and large and (measure.is_yes or effect_size > 0))


def _sentence(measure: Measure, cluster: int) -> str:
    topic, own, overall = headed(measure.column), measure.typical[cluster], measure.typical[-1]
    if measure.level is not None:
        holds = ": yes" if measure.is_yes else f" is “{measure.level}”"
        return f"{topic}{holds} for {percent(own)}, against {percent(overall)} overall."
    for manner, values in (("typically", measure.typical), ("on average", measure.mean)):
        own, overall = values[cluster], values[-1]
        if measure.text(own) != measure.text(overall) and (own > overall) == (measure.effect_size[cluster] > 0):
            none = overall == 0 and measure.quantiles is not None and measure.quantiles[0, -1] == 0
            rest = "while most rows have none" if none else f"against {measure.text(overall)} overall"
            rest = rest if manner == "typically" else f"against an overall average of {measure.text(overall)}"
            return f"{topic}: {manner} {measure.text(own)}, {rest}."
    return ""


def strength(measure: Measure, cluster: int) -> float:
    """What a segment has says more than what it lacks, and a short name reads better."""
    length = max(0, len(subject(measure.column)) - 20)
    return float(abs(measure.contrast[cluster]) * (1.15 if measure.effect_size[cluster] > 0 else 1) * 0.99**length)


def portraits_of(profiles: Profiles) -> tuple[Portrait, ...]:
    if profiles.kind == "transactions" and {measure.column for measure in profiles.measures(True)} == set(RFM):
        return tuple(_customers(profiles, cluster) for cluster in range(len(profiles.sizes)))
    return profiles.portraits


def _customers(profiles: Profiles, cluster: int) -> Portrait:
    """As a shopkeeper would put it: whether they still come, then what they are worth."""
    idle, orders, spend = (profiles.by_column[column][0] for column in (RECENCY, FREQUENCY, MONETARY))
    new = any(m.effect_size[cluster] < -0.3 for m in profiles.by_column.get(TENURE, ()))
    if idle.effect_size[cluster] > 0.25:
        standing = "lapsed" if idle.typical[cluster] >= max(2 * idle.typical[-1], 60) else "quieter"
    else:
        standing = "newer" if new else "active" if idle.effect_size[cluster] < -0.15 else ""
    if spend.effect_size[cluster] > 0.5:
        worth = "big spenders"
    elif orders.typical[cluster] == 1:
        worth = "one-time buyers"
    else:
        worth = (
            "regulars" if orders.effect_size[cluster] > 0.2 and orders.typical[cluster] >= 3 else "occasional buyers"
        )
    told = []
    for measure in (idle, orders, spend):
        own, overall = measure.typical[[cluster, -1]]
        against = "as overall" if own == overall else f"against {measure.text(overall)} overall"
        told.append(
            Trait(measure.column, bool(own >= overall), f"{measure.column}: typically {measure.text(own)}, {against}.")
        )
    return Portrait(f"{standing} {worth}".strip(), f"spend about {spend.text(spend.typical[cluster])}", tuple(told))
