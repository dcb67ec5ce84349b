"""The map. By default it shows smoothed densities on a grid, so it holds no row and does not grow with the table."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter

from kmapp.engine.sampling import stratified
from kmapp.maps.projection import Projection
from kmapp.phrases import count, listed, percent
from kmapp.reports.content.findings import COMPASS
from kmapp.reports.content.voice import PER_SLIDE, Voice
from kmapp.reports.report import Dots, Map, Points, Slide, SlideColumn
from kmapp.segments import weighting

GRID = np.array([48, 28])
MOST_POINTS = 1500
_TIERS = ((0.45, 1.0), (0.75, 0.68), (0.92, 0.36))  # the densest share of a segment, and the size of its dots
_APART = 0.9  # the share of rows that lie on their own segment's ground
_FAITHFUL = 0.9  # the share of the variance that a map shows
_BULK, _MARGIN = [0.02, 0.98], 0.08  # the quantiles of each segment that are in the frame, and the space around them
_LEAST_BLUR = 0.9  # cells
_LONE_ROW = 1.2  # a cell is drawn only if it is denser than this many rows would make it
_FEW_POINTS, _LARGE_DOT, _SMALL_DOT = 400, 0.65, 0.45
_HOLLOW, _RING_ROWS = 0.5, 30  # the nearest row to the median, relative to the typical one
_NARROW_KEY = 8  # segments
_ALSO_WEIGHS = 0.6  # of the strongest loading, for a second column to name an axis


def slides(voice: Voice) -> Iterator[Slide]:
    findings, projection, labels = voice.findings, voice.findings.projection, voice.findings.map_labels
    if findings.k == 1 or projection is None or labels is None:
        return
    clusters = [at for at in np.unique(labels).tolist() if voice.may_show(int(np.sum(labels == at)))]
    if not (segments := [at for at in clusters if at >= 0]):
        return
    drawn = np.isin(labels, clusters)
    weights = (np.ones(len(labels)) if findings.map_weights is None else findings.map_weights)[drawn]
    points, labels = _framed(projection.points[drawn], labels[drawn], segments), labels[drawn]
    densities = {at: _density(points[labels == at], weights[labels == at]) for at in clusters}
    owners = np.array(clusters)[np.argmax([density for density, _ in densities.values()], axis=0)]
    dots = tuple(_rows(points, labels) if voice.options.show_rows else _dots(densities, owners))
    if not dots:
        return
    middles = {at: _middle(points[labels == at], weights[labels == at]) for at in segments}
    figure = Map(dots, middles, _direction(voice, projection, 0), _direction(voice, projection, 1))
    columns = [SlideColumn(2 if len(segments) > _NARROW_KEY else 2.5, (figure,))]
    if len(segments) <= PER_SLIDE:
        columns.append(SlideColumn(1, (Points("", tuple(map(voice.line, segments))),)))
    lead = " ".join(_lead(voice, len(drawn), hidden=findings.k - len(segments), noise=-1 in clusters))
    notes = [lead]
    if projection.explained is not None and (kept := float(projection.explained.sum())) < _FAITHFUL:
        notes.append(f"A flat map shows {percent(kept)} of the differences, so segments that touch here may be apart.")
    cells = np.clip((points * GRID).astype(int), 0, GRID - 1)
    title = _finding(labels, owners[cells[:, 0], cells[:, 1]], weights)
    yield Slide("map", title, lead, tuple(columns), tuple(notes))


def _lead(voice: Voice, points: int, hidden: int, noise: bool) -> Iterator[str]:
    if voice.options.show_rows:
        unweighted = ", whatever its weight" if voice.is_weighted else ""
        yield f"Each dot is one of the {voice.noun}{unweighted}. Similar ones lie close together."
        points = min(points, MOST_POINTS)
    else:
        yield f"Similar {voice.noun} lie close together. Larger dots show where a segment gathers."
    if points < voice.findings.clustered:
        yield "Drawn from a sample."
    if noise:
        yield "Grey is in no segment."
    if hidden:
        yield f"Too small to draw: {count(hidden, 'segment')}."


def _framed(points: np.ndarray, labels: np.ndarray, segments: list[int]) -> np.ndarray:
    """Scaled so that 0 to 1 holds the bulk of every segment."""
    bounds = np.concatenate([np.quantile(points[labels == at], _BULK, axis=0) for at in segments])
    low, span = bounds.min(axis=0), np.ptp(bounds, axis=0)
    constant = span <= 1e-9 * span.max()
    return np.where(constant, 0.5, _MARGIN + (1 - 2 * _MARGIN) * (points - low) / np.where(constant, 1, span))


def _density(points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight per cell, smoothed, and the cells that hold more than a lone row, however heavy."""
    scott = points.clip(0, 1).std(axis=0) * GRID * len(points) ** (-1 / 6)  # Scott's rule for a bandwidth
    blur = np.maximum(_LEAST_BLUR, scott)

    def smoothed(weights: np.ndarray | None) -> np.ndarray:
        cells, _ = np.histogramdd(points, GRID.tolist(), [(0, 1), (0, 1)], weights=weights)
        return gaussian_filter(cells, blur, mode="constant")

    peak_of_one_row = 1 / (2 * np.pi * blur.prod())
    return smoothed(weights), smoothed(None) > _LONE_ROW * peak_of_one_row


def _dots(densities: dict[int, tuple[np.ndarray, np.ndarray]], owners: np.ndarray) -> Iterator[Dots]:
    for cluster, (density, crowded) in densities.items():
        falling = np.sort(density, axis=None)[::-1]
        held, left = np.cumsum(falling), (owners == cluster) & crowded
        for share, size in _TIERS if cluster >= 0 else _TIERS[-1:]:  # noise stays in the background
            tier = left & (density >= falling[np.searchsorted(held, share * held[-1])])
            left &= ~tier
            if tier.any():
                yield Dots(cluster, size, _pairs((np.argwhere(tier) + 0.5) / GRID))


def _rows(points: np.ndarray, labels: np.ndarray) -> Iterator[Dots]:
    shown = stratified(labels, MOST_POINTS)[0]
    points, labels = points[shown].clip(0, 1), labels[shown]
    for cluster in np.unique(labels).tolist():
        yield Dots(cluster, _LARGE_DOT if len(points) < _FEW_POINTS else _SMALL_DOT, _pairs(points[labels == cluster]))


def _middle(points: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The cell of the median, or for a segment that lies around it, as a ring does, the nearest cell with a row."""
    median = np.concatenate([weighting.quantiles(axis, weights, [0.5]) for axis in points.T])
    distances = np.linalg.norm(points - median, axis=1)
    if distances.min() > _HOLLOW * np.median(distances) and len(points) >= _RING_ROWS:
        median = points[distances.argmin()]
    return _pairs((np.floor(median[None] * GRID) + 0.5) / GRID)[0]


def _pairs(points: np.ndarray) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in points.round(4).tolist())


def _direction(voice: Voice, projection: Projection, axis: int) -> str:
    """What grows along an axis, from the columns that weigh most in it."""
    if projection.axes == COMPASS:
        return COMPASS[axis]
    if voice.findings.curves is not None:  # two of a curve's steps would name no direction
        return ""
    if projection.loadings is None or projection.explained is None or projection.explained[axis] < 1e-6:
        return ""
    loadings = projection.loadings.iloc[:, axis]
    strongest = loadings.abs().nlargest(2)
    columns = [str(name) for name in strongest.index[strongest >= _ALSO_WEIGHS * strongest.max()]]
    measures = [measure for column in columns for measure in voice.findings.profiles.by_column.get(column, ())]
    names = [measure.name for measure in measures if measure.level is None and not (measure.is_date or measure.steps)]
    return listed((name.high if loadings[name.column] > 0 else name.low for name in names), quote="")


def _finding(labels: np.ndarray, ground: np.ndarray, weights: np.ndarray) -> str:
    """From how many rows lie on ground where another segment is denser."""
    both = (labels >= 0) & (ground >= 0)
    astray = both & (labels != ground)
    if weights[astray].sum() <= (1 - _APART) * weights[both].sum():
        return "On a map, each segment has ground of its own"
    pairs, which = np.unique(np.sort(np.stack([labels, ground], axis=1)[astray]), axis=0, return_inverse=True)
    first, second = pairs[np.bincount(which, weights[astray]).argmax()] + 1
    return f"On a map, segments {first} and {second} overlap the most"
