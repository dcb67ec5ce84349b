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
from kmapp.segments.naming.wording import poles

GRID = np.array([48, 28])
MOST_POINTS = 1500
_TIERS = ((0.45, 1.0), (0.75, 0.68), (0.92, 0.36))  # the densest share of a segment, and the size of its dots
_APART = 0.9


def slides(voice: Voice) -> Iterator[Slide]:
    findings, projection, labels = voice.findings, voice.findings.projection, voice.findings.map_labels
    if findings.k == 1 or projection is None or labels is None:
        return
    clusters = [at for at in np.unique(labels).tolist() if voice.may_show(int(np.sum(labels == at)))]
    if not (segments := [at for at in clusters if at >= 0]):
        return
    drawn = np.isin(labels, clusters)
    points, labels = _framed(projection.points[drawn], labels[drawn], segments), labels[drawn]
    densities = {at: _density(points[labels == at]) for at in clusters}
    owners = np.array(clusters)[np.argmax([density for density, _ in densities.values()], axis=0)]
    dots = tuple(_rows(points, labels) if voice.options.show_rows else _dots(densities, owners))
    if not dots:
        return
    middles = {at: _middle(points[labels == at]) for at in segments}
    figure = Map(dots, middles, _direction(voice, projection, 0), _direction(voice, projection, 1))
    columns = [SlideColumn(2 if len(segments) > 8 else 2.5, (figure,))]
    columns += [SlideColumn(1, (Points("", tuple(map(voice.line, segments))),))] * (len(segments) <= PER_SLIDE)
    lead = _lead(voice, len(drawn), hidden=findings.k - len(segments), noise=-1 in clusters)
    notes = [lead]
    if projection.explained is not None and (kept := float(projection.explained.sum())) < _APART:
        notes.append(f"A flat map shows {percent(kept)} of the differences, so segments that touch here may be apart.")
    cells = np.clip((points * GRID).astype(int), 0, GRID - 1)
    title = _finding(labels, owners[cells[:, 0], cells[:, 1]])
    yield Slide("map", title, lead, tuple(columns), tuple(notes))


def _lead(voice: Voice, points: int, hidden: int, noise: bool) -> str:
    if voice.options.show_rows:
        lead = f"Each dot is one of the {voice.noun}. Similar ones lie close together."
        points = min(points, MOST_POINTS)
    else:
        lead = f"Similar {voice.noun} lie close together. Larger dots show where a segment gathers."
    lead += " Drawn from a sample." * (points < voice.findings.clustered)
    lead += " Grey is in no segment." * noise
    return lead + f" Too small to draw: {count(hidden, 'segment')}." * bool(hidden)


def _framed(points: np.ndarray, labels: np.ndarray, segments: list[int]) -> np.ndarray:
    """Scaled so that 0 to 1 holds the bulk of every segment."""
    bounds = np.concatenate([np.quantile(points[labels == at], [0.02, 0.98], axis=0) for at in segments])
    low, span = bounds.min(axis=0), np.ptp(bounds, axis=0)
    flat = span <= 1e-9 * span.max()
    return np.where(flat, 0.5, 0.08 + 0.84 * (points - low) / np.where(flat, 1, span))


def _density(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Rows per cell, smoothed, and the height of the hump that one row makes alone."""
    counts, _ = np.histogramdd(points, GRID.tolist(), [(0, 1), (0, 1)])
    blur = np.maximum(0.9, points.clip(0, 1).std(axis=0) * GRID * len(points) ** (-1 / 6))  # Scott's rule
    return gaussian_filter(counts, blur, mode="constant"), float(1 / (2 * np.pi * blur.prod()))


def _dots(densities: dict[int, tuple[np.ndarray, float]], owners: np.ndarray) -> Iterator[Dots]:
    for cluster, (density, one_row) in densities.items():
        falling = np.sort(density, axis=None)[::-1]
        held, left = np.cumsum(falling), (owners == cluster) & (density > 1.2 * one_row)
        for share, weight in _TIERS if cluster >= 0 else _TIERS[-1:]:  # noise stays in the background
            tier = left & (density >= falling[np.searchsorted(held, share * held[-1])])
            left &= ~tier
            if tier.any():
                yield Dots(cluster, weight, _pairs((np.argwhere(tier) + 0.5) / GRID))


def _rows(points: np.ndarray, labels: np.ndarray) -> Iterator[Dots]:
    shown = stratified(labels, MOST_POINTS)[0]
    points, labels = points[shown].clip(0, 1), labels[shown]
    for cluster in np.unique(labels).tolist():
        yield Dots(cluster, 0.65 if len(points) < 400 else 0.45, _pairs(points[labels == cluster]))


def _middle(points: np.ndarray) -> tuple[float, float]:
    return _pairs((np.floor(np.median(points, axis=0, keepdims=True) * GRID) + 0.5) / GRID)[0]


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
    columns = [str(name) for name in strongest.index[strongest >= 0.6 * strongest.max()]]
    measures = [
        voice.findings.profiles.by_column[name][0] for name in columns if name in voice.findings.profiles.by_column
    ]
    plain = [measure.column for measure in measures if measure.level is None and not measure.is_date]
    return listed((poles(name)[int(loadings[name] > 0)] for name in plain), quote="")


def _finding(labels: np.ndarray, ground: np.ndarray) -> str:
    """From how many rows lie on ground where another segment is denser."""
    both = (labels >= 0) & (ground >= 0)
    pairs = np.sort(np.stack([labels, ground], axis=1)[both & (labels != ground)], axis=1)
    if len(pairs) <= (1 - _APART) * np.count_nonzero(both):
        return "On a map, each segment has ground of its own"
    found, times = np.unique(pairs, axis=0, return_counts=True)
    first, second = found[times.argmax()] + 1
    return f"On a map, segments {first} and {second} overlap the most"
