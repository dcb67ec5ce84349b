"""Every fitted question of a survey, by segment: the table that a researcher's client turns to first."""

from collections.abc import Iterator, Sequence

import numpy as np

from kmapp.figures.style import SHADING
from kmapp.phrases import percent
from kmapp.reports.content.voice import Voice, pages
from kmapp.reports.layout.typeset import cut
from kmapp.reports.report import Cell, Line, Slide, SlideColumn, Tabulation
from kmapp.segments.measures import Measure
from kmapp.segments.naming.opinions import are_opinions, shares_of
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import size_lines

_MOST_SEGMENTS, _MOST_QUESTIONS, _PER_SLIDE = 8, 60, 11
_QUESTION_IN_A_TITLE = 32  # ems


def applies(voice: Voice) -> bool:
    measures = voice.findings.profiles.telling(True)
    return are_opinions(measures) and len(measures) <= _MOST_QUESTIONS and voice.findings.k <= _MOST_SEGMENTS


def slides(voice: Voice, title: str) -> Iterator[Slide]:
    """The questions that separate the segments best come first."""
    findings = voice.findings
    measures, everyone = findings.profiles.telling(True), [*range(findings.k), -1]
    asked = {f"Share who {one.top.words}" if one.top else f"{one.name.stem}: share who say yes" for one in measures}
    header = ("Question", *(f"{card.cluster + 1} · {card.name}" for card in findings.cards), "All")
    sizes = size_lines(findings.profiles)
    base_names = (Line("Base: n"), Line("Effective n"))[: len(sizes)]
    bases = [tuple(Cell(f"{size:,.0f}") for size in line) for line in sizes.values()]
    lead = f"{min(asked) if len(asked) == 1 else 'Shares'}, of those who answered. {SHADING}"
    for some, part in pages(measures, _PER_SLIDE):
        names = (capitalised(one.name.item or one.heading) if len(asked) == 1 else one.figure_heading for one in some)
        cells = tuple(tuple(_cell(voice, measure, at) for at in everyone) for measure in some)
        table = Tabulation(header, (*map(Line, names), *base_names), (*cells, *bases))
        finding = title if some[0] is measures[0] else _widest(voice, some) or title
        yield Slide("comparison", finding + part, lead, (SlideColumn(1, (table,)),), tuple(map(_extremes, some)))


def _widest(voice: Voice, measures: Sequence[Measure]) -> str:
    """A later page has a finding of its own: the question on it whose shares lie furthest apart."""
    clusters = range(voice.findings.k)
    shown = {one: [shares_of(one)[at] for at in clusters if voice.may_tell(one, at)] for one in measures}
    if not (best := max((one for one in measures if shown[one]), key=lambda one: np.ptp(shown[one]), default=None)):
        return ""
    question = cut(capitalised(best.name.item or best.heading), 1, _QUESTION_IN_A_TITLE, 1)
    return f"“{question}” runs from {percent(min(shown[best]))} to {percent(max(shown[best]))}"


def _cell(voice: Voice, measure: Measure, at: int) -> Cell:
    if not voice.may_tell(measure, at):
        return Cell("–")
    own, overall = shares_of(measure)[[at, -1]].tolist()
    return Cell(percent(own)) if percent(own) == percent(overall) else Cell(percent(own), own - overall)


def _extremes(measure: Measure) -> str:
    shares = np.nan_to_num(shares_of(measure)[:-1], nan=shares_of(measure)[-1])
    return f"{measure.figure_heading} is highest in segment {shares.argmax() + 1}, and lowest in {shares.argmin() + 1}."
