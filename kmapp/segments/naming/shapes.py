"""Time series in words. Each series is judged alone, since the average of shifted curves has none of their shape."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.silhouette import cluster_members
from kmapp.phrases import number, percent
from kmapp.prepare import Features
from kmapp.prepare.cells import sample_of
from kmapp.prepare.kinds import geometry
from kmapp.segments.naming.portraits import EMPTY, Portrait, Trait

_JUDGED = 200  # series per segment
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
        return CurveShape("flat")
    half, last = len(series) // 24, len(series) - 1
    smooth = np.convolve(np.pad(series, half, "edge"), np.full(2 * half + 1, 1 / (2 * half + 1)), "valid")
    moves = _moves(smooth)
    jagged = last >= 12 and series[1:] @ series[:-1] < 0.3 * last and np.abs(series).max() < 3  # and has no spike
    if jagged or moves not in _BY_MOVES:
        echoes = np.correlate(series[:2000], series[:2000], "full")[min(last, 1999) :] / len(series[:2000])
        regular = echoes[np.argmax(echoes < 0) :].max() > 0.45
        return CurveShape("regular cycles" if regular else "irregular", float(series.argmax() / last))
    below = float(np.mean(smooth < (smooth.min() + smooth.max()) / 2))
    when = {"+": below, "-": 1 - below, "-+": smooth.argmin() / last}.get(moves, smooth.argmax() / last)
    return CurveShape(_BY_MOVES[moves], float(when))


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
    def level(rows: np.ndarray) -> float:
        return float(np.median(geometry.interpolated(_values(features, rows, 10 * _JUDGED)).mean(axis=0)))

    steps, overall = features.encoder.sources, level(features.rows)

    def portrait(rows: np.ndarray) -> Portrait:
        series, own = geometry.shapes(_values(features, rows, _JUDGED)).T, level(rows)
        shape, name, share, when = _commonest([shape_of(one) for one in series])
        sampled = f" (of {_JUDGED} sampled)" * (len(rows) > _JUDGED)
        traits = [
            Trait(steps[0], True, f"The commonest shape is “{name}”, in {percent(share)} of its series{sampled}.")
        ]
        tops, bottoms = series.argmax(axis=1), series.argmin(axis=1)
        for word, at in (("Highest", tops), ("Lowest", bottoms)) if name != "flat" else ():
            first, last = (steps[int(step)] for step in np.quantile(at, [0.25, 0.75], method="nearest"))
            if np.ptp(np.quantile(at, [0.25, 0.75])) <= 0.3 * len(steps):
                span = f"at {first}" if first == last else f"between {first} and {last}"
                traits.append(Trait(first, word == "Highest", f"{word} {span}, for half of them or more."))
        told = f"Level, which did not count: typically {number(own, unit)}, against {number(overall, unit)} overall."
        detail = f"{_TURNS.get(shape, 'highest near')} {steps[round(when * (len(steps) - 1))]}"
        return Portrait(
            name if share > 0.5 else "mixed shapes", detail, (*traits, Trait(steps[0], own >= overall, told))
        )

    return tuple(portrait(rows) if len(rows) else EMPTY for rows in members)


def typical_series(features: Features, clustering: Clustering, most: int = 20) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each segment's centre and some of its series, all as shapes."""
    members = [features.rows[rows] for rows in cluster_members(clustering.labels, clustering.k)]

    def shapes(rows: np.ndarray, most: int) -> np.ndarray:
        return geometry.shapes(_values(features, rows, most)).T

    centers = np.asarray(clustering.centers)
    if features.encoder.projection or features.encoder.unit_rows:  # another distance has moved the centres elsewhere
        centers = np.array([shapes(rows, 10 * _JUDGED).mean(axis=0) for rows in members])
    return centers, [shapes(rows, most) for rows in members]


def _values(features: Features, rows: np.ndarray, most: int) -> np.ndarray:
    """steps x rows, for a sample of these positions in the table."""
    return np.stack(features.encoder.read(features.values.iloc[rows[sample_of(len(rows), most)]]))


def _commonest(shapes: list[CurveShape]) -> tuple[str, str, float, float]:
    """The shape; its name, with the timing where the series agree on one; its share; and its usual `when`."""
    shape, times = Counter(one.name for one in shapes).most_common(1)[0]
    early, middle, late = np.quantile([one.when for one in shapes if one.name == shape], [0.1, 0.5, 0.9])
    name = _UNTIMED.get(shape, shape)
    if shape in _TIMED and late - early <= 0.3:
        name = _TIMED[shape][int(middle > 0.35) + int(middle > 0.65)]
    return shape, name, times / len(shapes), float(middle)
