"""What to plot against size, to see where to act."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kmapp.segments.outcomes import Outcome
from kmapp.segments.value import Value


class Stake(NamedTuple):
    name: str
    values: np.ndarray  # per cluster, then the overall
    counts: np.ndarray  # of the rows behind them
    text: Callable[[float], str]
    differs: bool = True


def stake_of(outcomes: Sequence[Outcome], value: Value | None) -> Stake | None:
    """A marked outcome, else the average value, else a likely outcome."""
    if outcomes and (outcomes[0].marked or not value):
        first = outcomes[0]
        return Stake(first.name, first.values, first.measure.counts, first.text, first.differs)
    return Stake(f"average {value.name}", value.means, value.counts, value.text) if value else None
