"""Everything a reader needs about one segment, in one record."""

import re
from dataclasses import dataclass

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.segments.measures import DEGREES
from kmapp.segments.naming.portraits import Trait
from kmapp.segments.profiles import Profiles
from kmapp.segments.traits import traits

FIRM, LOOSE = 0.75, 0.6  # in stability
_MOST_TRAITS, _MOST_OUTCOMES = 4, 3


@dataclass(frozen=True)
class Card:
    cluster: int
    name: str
    note: str
    size: int  # rows, whatever they weigh
    weight: float  # their total weight: the size again, if rows are not weighted
    share: float  # of the weight of all clustered rows
    value_share: float | None  # of the value column's weighted total
    traits: tuple[Trait, ...]  # from fitted columns
    outcomes: tuple[Trait, ...]  # from describe-only columns


def firmness(stability: float) -> tuple[str, str]:
    """A word for a segment, and what becomes of it in a refit."""
    if stability >= FIRM:
        return "Stable", "comes back"
    return ("Shifting", "changes at its edges") if stability >= LOOSE else ("Fragile", "tends to break up")


def stability_text(stability: float) -> str:
    """Rounded down, so that the figure never reaches a band that its word does not.

    >>> stability_text(0.748), firmness(0.748)[0]
    ('74%', 'Shifting')
    """
    return f"{np.floor(round(100 * stability, 9)):.0f}%" if np.isfinite(stability) else "–"


def summable(profiles: Profiles) -> list[str]:
    """Columns whose total can be shared out: numbers, with no segment's total below zero."""
    numbers = (m for found in profiles.by_column.values() for m in found if m.level is None and not m.is_date)
    amounts = (m for m in numbers if m.unit != DEGREES and not m.steps and profiles.kind != "image")
    return [m.column for m in amounts if m.mean[-1] > 0 and not (m.mean < 0).any()]


def likely_value_column(profiles: Profiles) -> str:
    """The one column that is named like money; "" if none is, or if several are alike (spend per product)."""
    known = filter(profiles.is_mostly_known, summable(profiles))
    names = {column: profiles.names[column].spoken.lower() for column in known}
    names = {column: name for column, name in names.items() if not re.search(words.NOT_A_TOTAL, name)}
    for word in words.VALUES:
        matches = [column for column, name in names.items() if re.search(rf"\b{word}\b", name)]
        whole = [column for column in matches if names[column] in (word, f"total {word}")]
        if whole or len(matches) == 1:
            return (whole or matches)[0]
    return ""


def value_shares(profiles: Profiles, column: str) -> np.ndarray:
    measure = profiles.by_column[column][0]
    totals = np.nan_to_num(measure.mean) * measure.weights
    return totals[:-1] / totals[-1]


def cards(profiles: Profiles, names: tuple[str, ...], notes: tuple[str, ...], value_column: str) -> tuple[Card, ...]:
    values = value_shares(profiles, value_column).tolist() if value_column else [None] * len(names)
    return tuple(
        Card(
            cluster=cluster,
            name=names[cluster],
            note=notes[cluster],
            size=int(profiles.sizes[cluster]),
            weight=float(profiles.weights[cluster]),
            share=share,
            value_share=values[cluster],
            traits=traits(profiles, cluster, fitted=True, most=_MOST_TRAITS),
            outcomes=traits(profiles, cluster, fitted=False, most=_MOST_OUTCOMES),
        )
        for cluster, share in enumerate(profiles.shares.tolist())
    )
