"""Everything a reader needs about one segment, in one record."""

import re
from dataclasses import dataclass

import numpy as np

from kmapp.segments.naming.wording import spoken
from kmapp.segments.profiles import DEGREES, Profiles
from kmapp.segments.traits import Trait, traits

# What a business adds up, most telling first.
_VALUE_WORDS = (
    "revenue",
    "monetary",
    "sales",
    "spend",
    "spent",
    "profit",
    "total charges",
    "purchases",
    "amount",
    "gdp",
)
_NOT_A_TOTAL = re.compile(r"\b(score|rate|ratio|share|frequency|average|mean|per|number|index|transactions)\b|%")
FIRM, LOOSE = 0.75, 0.6  # in stability


@dataclass(frozen=True)
class Card:
    cluster: int
    name: str
    note: str
    size: int
    share: float
    value_share: float | None  # of the value column's total
    traits: tuple[Trait, ...]  # from fitted columns
    outcomes: tuple[Trait, ...]  # from describe-only columns


def firmness(stability: float) -> tuple[str, str]:
    """A word for a segment, and what becomes of it in a refit."""
    if stability >= FIRM:
        return "Stable", "comes back"
    return ("Shifting", "changes at its edges") if stability >= LOOSE else ("Fragile", "tends to break up")


def summable(profiles: Profiles) -> list[str]:
    """Columns whose total can be shared out: numbers, with no segment's total below zero."""
    numbers = (m for found in profiles.by_column.values() for m in found if m.level is None and not m.is_date)
    amounts = (m for m in numbers if m.unit != DEGREES and profiles.kind != "image")
    return [m.column for m in amounts if m.mean[-1] > 0 and not (m.mean < 0).any()]


def likely_value_column(profiles: Profiles) -> str:
    """The one column that is named like money; "" if none is, or if several are alike (spend per product)."""
    names = {column: spoken(column).lower() for column in summable(profiles)}
    names = {column: name for column, name in names.items() if not _NOT_A_TOTAL.search(name)}
    for word in _VALUE_WORDS:
        matches = [column for column, name in names.items() if re.search(rf"\b{word}\b", name)]
        whole = [column for column in matches if names[column] in (word, f"total {word}")]
        if whole or len(matches) == 1:
            return (whole or matches)[0]
    return ""


def value_shares(profiles: Profiles, column: str) -> np.ndarray:
    measure = profiles.by_column[column][0]
    totals = np.nan_to_num(measure.mean) * measure.counts
    return totals[:-1] / totals[-1]


def cards(profiles: Profiles, names: tuple[str, ...], notes: tuple[str, ...], value_column: str) -> tuple[Card, ...]:
    values = value_shares(profiles, value_column).tolist() if value_column else [None] * len(names)
    return tuple(
        Card(
            cluster,
            names[cluster],
            notes[cluster],
            int(size),
            float(profiles.shares[cluster]),
            values[cluster],
            traits(profiles, cluster, fitted=True, most=4),
            traits(profiles, cluster, fitted=False, most=3),
        )
        for cluster, size in enumerate(profiles.sizes)
    )
