"""A replay, packed for the player: places on the map, and per frame only what changed."""

import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kmapp.analysis import Analysis
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.clustering import Clustering
from kmapp.engine.sampling import stratified
from kmapp.figures.style import COLORS, MUTED, SYMBOLS, color
from kmapp.phrases import percent
from kmapp.teaching.replay import mixture
from kmapp.teaching.replay.arithmetic import arithmetic, is_small
from kmapp.teaching.replay.captions import Narrator, Words, digits, pseudo_code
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


def has_steps(clustering: Clustering) -> bool:
    return clustering.trace is not None or "em" in clustering.evidence


def animation(analysis: Analysis, clustering: Clustering | None = None, init: str | None = None) -> Animation:
    """The analysis's own fit; or another `clustering` of the same features, which the initializer `init` started."""
    if clustering is None and "em" in analysis.fit.clustering.original.evidence:
        return _mixture_animation(analysis.fit, _Same(analysis))
    if clustering is None:
        fitting = analysis.settings.fitting
        clustering = analysis.fit.clustering.original
        init = fitting.init if fitting.method == "kmeans" else fitting.method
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


class _Same(NamedTuple):
    """The analysis of the fit under which the result is remembered."""

    analysis: Analysis
    key: str = ""


@remembered
def _mixture_animation(fit: Fit, same: _Same) -> Animation:
    clustering = fit.clustering.original
    shown, plane = stratified(clustering.labels, MOST_DRAWN)[0], _plane(same.analysis)
    frames = mixture.of_fit(fit.job, clustering, shown)
    start = "Each component starts with the mean and shape of a k-means cluster."
    words = [mixture.mixture_words(frames, at, start) for at in range(len(frames))]
    packed = _drawn(same.analysis, clustering, shown, plane, frames, words, mixture.EM)
    packed["note"] = "Marks show each row's likeliest component." if plane.exact else plane.note
    if len(shown) < len(fit.job.X):
        packed["note"] += f" {len(shown):,} of {len(fit.job.X):,} rows are drawn, and the counts are of those."
    return packed | {"id": hashlib.sha256(repr(fit.key).encode()).hexdigest(), "measure": mixture.MEASURE}


@remembered
def _packed(_: Prepared, run: _Run) -> Animation:
    return {"id": run.key, **_animated(*run)}


def _animated(analysis: Analysis, clustering: Clustering, init: str | None) -> Animation:
    X, weights, trace = analysis.features.X, analysis.features.weights, trace_of(clustering)
    shown, plane = stratified(clustering.labels, MOST_DRAWN)[0], _plane(analysis)
    limits = analysis.fit.job.limits if trace.limited_steps else None
    frames = replay(X, weights, clustering, shown, init, limits)
    typed = len(analysis.settings.fitting.centers)
    narrator = Narrator(trace, init, len(X), weights is not None, lambda row: _named(analysis, row), typed)
    packed = _drawn(analysis, clustering, shown, plane, frames, narrator.tell(frames), pseudo_code(trace))
    if is_small(X, clustering.k):
        for snapshot, frame in zip(packed["frames"], frames, strict=True):
            snapshot["sheet"] = arithmetic(X, weights, packed["names"], frame)
    sample = f" {len(shown):,} of {len(X):,} rows are drawn; the numbers count them all."
    return packed | {"note": plane.note + sample if len(shown) < len(X) else plane.note, "measure": "Inertia J"}


def _drawn(
    analysis: Analysis,
    clustering: Clustering,
    shown: np.ndarray,
    plane: Plane,
    frames: list[Frame],
    told: list[Words],
    code: dict[str, str],
) -> Animation:
    points, places = plane.place(analysis.features.X[shown]), [plane.place(frame.centers) for frame in frames]
    everything = np.vstack([points, *places])
    bounds = np.array([np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)])
    pack = _packer(bounds)
    snapshots = []
    for at, (frame, words) in enumerate(zip(frames, told, strict=True)):
        previous = frames[max(at - 1, 0)]
        snapshot = {**words._asdict(), **_changes(frame, previous)}
        snapshot["line"] = list(code).index(words.line) if words.line in code else -1
        if not np.array_equal(frame.centers, previous.centers, equal_nan=True):
            snapshot["centers"] = [center if math.isfinite(center[0]) else None for center in pack(places[at])]
        if frame.prices is not None:
            snapshot["regions"] = []  # the prices have moved the borders
        elif plane.exact and frame.inertia is not None and ("centers" in snapshot or previous.inertia is None):
            snapshot["regions"] = [pack(corners) for corners in regions(places[at], bounds)]
        if frame.covariances is not None and ("centers" in snapshot or at == 0):
            outlines = mixture.ellipses(places[at], _on_plane(frame.covariances, plane))
            snapshot |= {"centers": pack(places[at]), "ellipses": [pack(corners) for corners in outlines]}
        snapshots.append(snapshot)
    own = analysis.fit.profiles.colors if clustering is analysis.fit.clustering else ()
    colors = [color(cluster, own) for cluster in range(len(own))] or COLORS
    return {
        "map": {"bounds": bounds.tolist(), "axes": plane.axes, "colors": colors, "symbols": SYMBOLS, "muted": MUTED},
        "points": pack(points),
        "names": list(analysis.prepared.row_names(shown)),
        "code": list(code.values()),
        "frames": snapshots,
    }


def _on_plane(covariances: np.ndarray, plane: Plane) -> np.ndarray:
    dimensions = covariances.shape[1]
    linear = plane.place(np.eye(dimensions)) - plane.place(np.zeros((1, dimensions)))
    return linear.T @ covariances @ linear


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
        "inertia": frame.score,
        "inertiaText": "" if frame.score is None else digits(frame.score),
        "sizes": [f"{size:,}" for size in frame.sizes] if len(frame.sizes) <= _MOST_IN_LEGEND else [],
    }
    if frame.chances is not None:
        changes["shades"] = np.round(frame.chances / (frame.chances.max() or 1), 2).tolist()
    if frame.certainty is not None and frame.kind == "assign":
        changes["certainty"] = np.round(frame.certainty, 2).tolist()
    return changes
