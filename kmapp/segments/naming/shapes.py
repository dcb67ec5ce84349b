"""Time series in words. Each series is judged alone, since the average of shifted curves has none of their shape."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.silhouette import cluster_members
from kmapp.phrases import number, percent
from kmapp.prepare import Features
from kmapp.prepare.cells import sample_of
from kmapp.prepare.kinds import geometry
from kmapp.segments import weighting
from kmapp.segments.naming.portraits import EMPTY, Portrait, Trait

_JUDGED, _AVERAGED = 200, 2000  # series per segment
_STEPS_PER_SMOOTHING = 24  # a series is averaged over one more step on each side for every so many
_FEWEST_STEPS, _JAGGED = 12, 0.3  # the correlation of each step with the next, below which there is no shape
_SPIKE = 3  # standard deviations
_MOST_STEPS, _CYCLIC = 2000, 0.45  # the autocorrelation at which a series repeats itself
_AGREED = 0.3  # the share of the steps within which the series agree on a time
_MIDWAY = (0.35, 0.65)
_FLAT = "flat"
_SWING = 0.4  # of a series' range: a smaller move is no change of direction
_BY_MOVES = {
    "+": "rising",
    "-": "falling",
    "+-": "peaks",
    "-+": "dips",
    "+-+": "up, down and up again",
    "-+-": "down, up and down again",
    "+-+-": "two peaks",
    "-+-+": "two dips",
}
_TIMED = {
    "rising": ("rises early", "rising", "rises late"),
    "falling": ("falls early", "falling", "falls late"),
    "peaks": ("peaks early", "peaks midway", "peaks late"),
    "dips": ("dips early", "dips midway", "dips late"),
}
_TURNS = {"rising": "halfway by", "falling": "halfway by", "dips": "lowest near"}
_UNTIMED = {"peaks": "one peak", "dips": "one dip"}


class CurveShape(NamedTuple):
    name: str
    when: float = 0.0  # 0 to 1: of its peak, its dip, or the middle of its climb


def shape_of(series: np.ndarray) -> CurveShape:
    """`series` has mean 0 and standard deviation 1, or is all 0."""
    if not series.any():
        return CurveShape(_FLAT)
    half, last = len(series) // _STEPS_PER_SMOOTHING, len(series) - 1
    smooth = np.convolve(np.pad(series, half, "edge"), np.full(2 * half + 1, 1 / (2 * half + 1)), "valid")
    moves = _moves(smooth)
    if _is_jagged(series) or moves not in _BY_MOVES:
        return CurveShape("regular cycles" if _repeats(series) else "irregular", float(series.argmax() / last))
    below = float(np.mean(smooth < (smooth.min() + smooth.max()) / 2))
    when = {"+": below, "-": 1 - below, "-+": smooth.argmin() / last}.get(moves, smooth.argmax() / last)
    return CurveShape(_BY_MOVES[moves], float(when))


def _is_jagged(series: np.ndarray) -> bool:
    """Each step says little about the next, and that is not for a single spike."""
    pairs = len(series) - 1
    return bool(pairs >= _FEWEST_STEPS and series[1:] @ series[:-1] < _JAGGED * pairs and np.abs(series).max() < _SPIKE)


def _repeats(series: np.ndarray) -> bool:
    start = series[:_MOST_STEPS]
    autocorrelation = np.correlate(start, start, "full")[len(start) - 1 :] / len(start)
    return bool(autocorrelation[np.argmax(autocorrelation < 0) :].max() > _CYCLIC)


def _moves(series: np.ndarray) -> str:
    """A sign for each swing up or down."""
    moves, swing, low, high = "", _SWING * np.ptp(series), series[0], series[0]
    for value in series.tolist():
        low, high = min(low, value), max(high, value)
        if value - low > swing and not moves.endswith("+"):
            moves, high = moves + "+", value
        elif high - value > swing and not moves.endswith("-"):
            moves, low = moves + "-", value
    return moves


def shape_portraits(features: Features, members: list[np.ndarray], unit: str) -> tuple[Portrait, ...]:
    steps, overall = features.encoder.sources, _level(features, features.rows)

    def portrait(rows: np.ndarray) -> Portrait:
        values, weights = _sample(features, rows, _JUDGED)
        series, own = geometry.shapes(values).T, _level(features, rows)
        shape, name, share, when = _commonest([shape_of(one) for one in series], weights)
        sampled = f" (of {_JUDGED} sampled)" if len(rows) > _JUDGED else ""
        commonest = f"The commonest shape is “{name}”, in {percent(share)} of its series{sampled}."
        level = f"Level, which did not count: typically {number(own, unit)}, against {number(overall, unit)} overall."
        turns = [] if name == _FLAT else _turning_points(series, weights, steps)
        traits = (Trait(steps[0], True, commonest), *turns, Trait(steps[0], own >= overall, level))
        detail = f"{_TURNS.get(shape, 'highest near')} {steps[round(when * (len(steps) - 1))]}"
        return Portrait(name if share > 0.5 else "mixed shapes", detail, traits)

    return tuple(portrait(rows) if len(rows) else EMPTY for rows in members)


def _level(features: Features, rows: np.ndarray) -> float:
    values, weights = _sample(features, rows, _AVERAGED)
    return float(weighting.quantiles(geometry.interpolated(values).mean(axis=0), weights, [0.5])[0])


def _turning_points(series: np.ndarray, weights: np.ndarray, steps: Sequence[str]) -> Iterator[Trait]:
    """Where the series are highest and lowest, if they agree."""
    for word, positions in (("Highest", series.argmax(axis=1)), ("Lowest", series.argmin(axis=1))):
        early, late = weighting.quantiles(positions.astype(float), weights, [0.25, 0.75])
        if late - early <= _AGREED * len(steps):
            first, last = steps[math.floor(early)], steps[math.ceil(late)]
            span = f"at {first}" if first == last else f"between {first} and {last}"
            yield Trait(first, word == "Highest", f"{word} {span}, for half of them or more.")


def typical_series(features: Features, clustering: Clustering, most: int = 20) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each segment's centre and some of its series, all as shapes."""
    members = [features.rows[rows] for rows in cluster_members(clustering.labels, clustering.k)]
    centers = np.asarray(clustering.centers)
    if features.encoder.projection or features.encoder.unit_rows:  # another distance has moved the centres elsewhere
        samples = (_sample(features, rows, _AVERAGED) for rows in members)
        centers = np.array([geometry.shapes(values) @ weights / weights.sum() for values, weights in samples])
    return centers, [geometry.shapes(_sample(features, rows, most)[0]).T for rows in members]


def _sample(features: Features, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The values (steps x rows) and weights of some of these positions in the table."""
    rows = rows[sample_of(len(rows), most)]
    weights = weighting.weights_of(features, rows)
    values = np.stack(features.encoder.read(features.values.iloc[rows]))
    return values, np.ones(len(rows)) if weights is None else weights


def _commonest(shapes: list[CurveShape], weights: np.ndarray) -> tuple[str, str, float, float]:
    """The shape; its name, with the timing where the series agree on one; its share; and its usual `when`."""
    names, times = np.array([one.name for one in shapes]), np.array([one.when for one in shapes])
    shape = max(sorted(set(names.tolist())), key=lambda name: weights[names == name].sum())
    having = names == shape
    early, middle, late = weighting.quantiles(times[having], weights[having], [0.1, 0.5, 0.9])
    name = _UNTIMED.get(shape, shape)
    if shape in _TIMED and late - early <= _AGREED:
        name = _TIMED[shape][bisect_left(_MIDWAY, middle)]
    return shape, name, float(weights[having].sum() / weights.sum()), float(middle)
