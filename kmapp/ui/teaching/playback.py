"""A replay, packed for the player: places on the map, and per frame only what changed."""

import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kmapp.analysis import Analysis
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.clustering import Clustering
from kmapp.engine.sampling import stratified
from kmapp.figures.style import COLORS, MUTED, SYMBOLS, color
from kmapp.phrases import percent
from kmapp.teaching.replay.arithmetic import arithmetic, is_small
from kmapp.teaching.replay.captions import Narrator, digits, pseudo_code
from kmapp.teaching.replay.frames import Frame, replay, trace_of
from kmapp.teaching.replay.regions import regions

Animation = dict[str, Any]

MOST_DRAWN = 3000
_MOST_IN_LEGEND, _LONGEST_NAME = 12, 30


class Plane(NamedTuple):
    """Where the prepared space is drawn."""

    place: Callable[[np.ndarray], np.ndarray]
    axes: tuple[str, str | None]
    exact: bool
    note: str


def animation(analysis: Analysis, clustering: Clustering | None = None, init: str | None = None) -> Animation:
    """The analysis's own fit; or another `clustering` of the same features, which the initializer `init` started."""
    if clustering is None:
        fitting = analysis.settings.fitting
        clustering, init = (
            analysis.fit.clustering.original,
            fitting.init if fitting.method == "kmeans" else fitting.method,
        )
    return _packed(analysis.prepared, _Run(analysis, clustering, init))


class _Run(NamedTuple):
    analysis: Analysis
    clustering: Clustering
    init: str | None

    @property
    def key(self) -> str:
        trace = trace_of(self.clustering)
        ends = trace.start.tobytes(), trace.steps[-1].centers.tobytes()
        run = (
            self.analysis.prepared.key,
            ends,
            len(trace.steps),
            trace.stop,
            trace.restarts,
            self.init,
            self.clustering.geometry.prices,
        )
        typed = len(self.analysis.settings.fitting.centers)
        return hashlib.sha256(repr((run, typed)).encode()).hexdigest()


@remembered
def _packed(_: Prepared, run: _Run) -> Animation:
    return {"id": run.key, **_animated(*run)}


def _animated(analysis: Analysis, clustering: Clustering, init: str | None) -> Animation:
    X, weights, trace = analysis.features.X, analysis.features.weights, trace_of(clustering)
    shown, plane = stratified(clustering.labels, MOST_DRAWN)[0], _plane(analysis)
    limits = analysis.fit.job.limits if trace.limited_steps else None
    frames, names = replay(X, weights, clustering, shown, init, limits), list(analysis.prepared.row_names(shown))
    typed = len(analysis.settings.fitting.centers)
    narrator = Narrator(trace, init, len(X), weights is not None, lambda row: _named(analysis, row), typed)
    code, small = pseudo_code(trace), is_small(X, clustering.k)

    points, places = plane.place(X[shown]), [plane.place(frame.centers) for frame in frames]
    everything = np.vstack([points, *places])
    bounds = np.array([np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)])
    pack = _packer(bounds)
    snapshots = []
    for at, (frame, words) in enumerate(zip(frames, narrator.tell(frames), strict=True)):
        previous = frames[max(at - 1, 0)]
        snapshot = {**words._asdict(), **_changes(frame, previous)}
        snapshot["line"] = list(code).index(words.line) if words.line in code else -1
        if not np.array_equal(frame.centers, previous.centers, equal_nan=True):
            snapshot["centers"] = [center if math.isfinite(center[0]) else None for center in pack(places[at])]
        if frame.prices is not None:
            snapshot["regions"] = []  # the prices have moved the borders
        elif plane.exact and frame.inertia is not None and ("centers" in snapshot or previous.inertia is None):
            snapshot["regions"] = [pack(corners) for corners in regions(places[at], bounds)]
        if small:
            snapshot["sheet"] = arithmetic(X, weights, names, frame)
        snapshots.append(snapshot)
    sample = f" {len(shown):,} of {len(X):,} rows are drawn; the numbers count them all."
    own = analysis.fit.profiles.colors if clustering is analysis.fit.clustering else ()
    colors = [color(cluster, own) for cluster in range(len(own))] or COLORS
    return {
        "map": {"bounds": bounds.tolist(), "axes": plane.axes, "colors": colors, "symbols": SYMBOLS, "muted": MUTED},
        "points": pack(points),
        "names": names,
        "code": list(code.values()),
        "note": plane.note + sample if len(shown) < len(X) else plane.note,
        "frames": snapshots,
    }


def _named(analysis: Analysis, row: int) -> str:
    [name] = analysis.prepared.row_names(np.array([row]))
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _plane(analysis: Analysis) -> Plane:
    names, preparation = analysis.features.encoder.names, analysis.settings.preparation
    if len(names) > 2:
        projection = analysis.fit.projection("pca")
        kept = percent(round(float(np.asarray(projection.explained).sum()), 9))
        note = f"A projection of {len(names)} dimensions ({kept} of the variation), so distances are approximate."
        return Plane(projection.place, (projection.axes[0], projection.axes[1]), False, note)
    as_typed = preparation.scale == preparation.transform == "none" and not preparation.transforms
    titles = [
        name if as_typed and not analysis.features.encoder.unit_rows else f"{name} (as prepared)" for name in names
    ]
    note = "Each tinted region is exactly the area nearest to its centre."
    if len(names) == 2:
        return Plane(lambda points: points, (titles[0], titles[1]), True, note)
    return Plane(lambda points: np.column_stack([points, np.zeros(len(points))]), (titles[0], None), True, note)


def _packer(bounds: np.ndarray) -> Callable[[np.ndarray], list[list[float]]]:
    """Rounds places to well under a pixel."""
    decimals = 4 - math.floor(math.log10(np.ptp(bounds, axis=0).max() or 1))
    return lambda places: np.round(places.astype(float), decimals).tolist()


def _changes(frame: Frame, previous: Frame) -> dict[str, Any]:
    relabelled = np.flatnonzero(frame.labels != previous.labels)
    changes = {
        "relabelled": relabelled.tolist(),
        "labels": frame.labels[relabelled].tolist(),
        "ringed": frame.switched.tolist(),
        "focus": frame.focus if len(frame.focus) < len(frame.centers) else (),
        "inertia": frame.inertia,
        "inertiaText": "–" if frame.inertia is None else digits(frame.inertia),
        "sizes": [f"{size:,}" for size in frame.sizes] if len(frame.sizes) <= _MOST_IN_LEGEND else [],
    }
    if frame.chances is not None:
        changes["shades"] = np.round(frame.chances / (frame.chances.max() or 1), 2).tolist()
    return changes
