"""Bands of an amount, such as of age. A segment is seldom in one band, but often in those below or above some band."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kmapp.phrases import percent
from kmapp.segments.measures import OTHER, Measure
from kmapp.segments.naming.portraits import Trait

_FEWEST_BANDS = 4
_WIDER = 1.2  # times the gap of the best single band, for a run of bands to be told in its place
_NUMBER = re.compile(r"\d+(?:,\d{3})*")


def _ascend(bands: list[str]) -> bool:
    """Each starts where the one before ends, or above, and all but the two outer ones are ranges."""
    numbers = [[int(found.replace(",", "")) for found in _NUMBER.findall(band)] for band in bands]
    are_ranges = all(len(own) == 2 for own in numbers[1:-1])
    return are_ranges and all(low[-1] <= high[0] for low, high in pairwise(numbers))


def run_of_bands(levels: Sequence[Measure], cluster: int) -> tuple[Measure, Trait] | None:
    """The bands up to one, or from one, in which the segment most exceeds the overall; None if one band says it."""
    bands = [level for level in levels if re.search(r"\d", level.level or "")]
    if len(bands) < _FEWEST_BANDS or not _ascend([str(band.level) for band in bands]) or levels[-1].level == OTHER:
        return None
    runs = [(bands[: at + 1], bands[at], "below") for at in range(1, len(bands) - 1)]
    runs += [(bands[at:], bands[at], "above") for at in range(1, len(bands) - 1)]
    run, edge, side = max(runs, key=lambda one: round(sum(band.effect_size[cluster] for band in one[0]), 12))
    shares, gaps = np.sum([band.mean for band in run], axis=0), np.sum([band.effect_size for band in run], axis=0)
    if not gaps[cluster] > _WIDER * max(band.effect_size[cluster] for band in bands):
        return None
    figures = f"for {percent(shares[cluster])}, against {percent(shares[-1])} overall."
    trait = Trait(edge.column, True, f"{edge.name.headed} is “{edge.level}” or {side} {figures}", level=edge.level)
    return replace(edge, mean=shares, effect_size=gaps), trait
