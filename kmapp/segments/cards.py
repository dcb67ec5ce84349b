"""Everything a reader needs about one segment, in one record."""

from dataclasses import dataclass

import numpy as np

from kmapp.segments.edits import Remark
from kmapp.segments.naming.portraits import Trait
from kmapp.segments.profiles import Profiles
from kmapp.segments.traits import traits
from kmapp.segments.value import Value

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
    action: str = ""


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


def cards(
    profiles: Profiles, names: tuple[str, ...], remarks: dict[int, Remark], value: Value | None
) -> tuple[Card, ...]:
    values = value.shares.tolist() if value else [None] * len(names)
    return tuple(
        Card(
            cluster=cluster,
            name=names[cluster],
            note=remarks[cluster].note if cluster in remarks else "",
            size=int(profiles.sizes[cluster]),
            weight=float(profiles.weights[cluster]),
            share=share,
            value_share=values[cluster],
            traits=traits(profiles, cluster, fitted=True, most=_MOST_TRAITS),
            outcomes=traits(profiles, cluster, fitted=False, most=_MOST_OUTCOMES),
            action=remarks[cluster].action if cluster in remarks else "",
        )
        for cluster, share in enumerate(profiles.shares.tolist())
    )
