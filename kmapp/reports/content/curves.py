"""For series: each segment's typical curve."""

from collections.abc import Iterator, Sequence

import numpy as np

from kmapp.reports.content.voice import MOST_SEGMENTS, Voice, pages
from kmapp.reports.report import Curves, Dots, Points, Slide, SlideColumn

MOST_POINTS = 300
_PER_CHART = 6
_THICKNESS, _HEIGHT, _MARGIN = 0.35, 0.88, 0.02


def chart(voice: Voice, clusters: Sequence[int], heading: str) -> Curves:
    """On one scale for all segments. A long curve is averaged over neighbouring steps."""
    curves = voice.findings.curves
    assert curves is not None
    parts = np.array_split(curves.to_numpy(), min(curves.shape[1], MOST_POINTS), axis=1)
    values = np.nan_to_num(np.stack([part.mean(axis=1) for part in parts], axis=1))
    upwards = 0.5 + _HEIGHT * (values - (values.min() + values.max()) / 2) / (np.ptp(values) or 1)
    across = np.linspace(_MARGIN, 1 - _MARGIN, len(parts)).round(4).tolist()
    lines = (Dots(at, _THICKNESS, tuple(zip(across, upwards[at].round(4).tolist(), strict=True))) for at in clusters)
    return Curves(heading, tuple(lines), str(curves.columns[0]), str(curves.columns[-1]))


def slides(voice: Voice, title: str) -> Iterator[Slide]:
    shown = [card.cluster for card in voice.findings.cards[:MOST_SEGMENTS] if voice.may_show(card.size)]
    lead = "Each segment’s typical curve. Only the shape counts, not how high it runs."
    for clusters, part in pages(shown, _PER_CHART):
        key = Points("", tuple(map(voice.line, clusters)))
        columns = SlideColumn(2.5, (chart(voice, clusters, ""),)), SlideColumn(1, (key,))
        yield Slide("comparison", title + part, lead, columns, (lead,))
