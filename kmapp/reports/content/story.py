"""The order of the slides, and those that open it: the main findings, and size against value."""

import math
from collections.abc import Iterator
from pathlib import PurePath

from kmapp.phrases import count, number, percent
from kmapp.reports.content import appendix, comparison, density, segments, sheets, trust
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import MOST_SEGMENTS, Voice, pages
from kmapp.reports.layout.typeset import clean
from kmapp.reports.options import SECTIONS, ReportOptions
from kmapp.reports.report import BarList, Figure, Figures, Line, Points, Report, Series, Slide, SlideColumn
from kmapp.segments.cards import Card
from kmapp.segments.naming.wording import capitalised

_LOPSIDED = 0.08  # a share of value this far above the share of rows is worth a headline


def tell(findings: Findings, options: ReportOptions) -> Report:
    voice = Voice(findings, options)
    title = clean(options.title) or f"{findings.clustered:,} {voice.noun} in {count(findings.k, 'segment')}"
    tellers = {
        "headline": _headline,
        "sizes": _sizes,
        "segments": segments.slides,
        "comparison": comparison.slides,
        "map": density.slides,
        "trust": trust.slides,
        "appendix": appendix.slides,
    }
    slides = [slide for section in SECTIONS if section not in options.leave_out for slide in tellers[section](voice)]
    source = PurePath(findings.source).name
    opening = f"We grouped {findings.clustered:,} {voice.noun} by how alike they are. {_finding(voice)}."
    return Report(
        title=title,
        footer=f"Source: {source}",
        shares=tuple(card.share for card in findings.cards),
        slides=(
            Slide("", title, "Who they are, how they differ, and how far to trust the result", notes=(opening,)),
            *slides,
        ),
        sheets=sheets.sheets(voice, [f"{_finding(voice)}.", *(line.text for line in _takeaways(voice))]),
        rows=findings.rows,
        labelled=findings.labelled,
    )


def _richest(findings: Findings) -> Card | None:
    """The segment whose share of value is furthest above its size, if that is far."""
    card = max(findings.cards, key=lambda card: (card.value_share or 0) - card.share)
    return card if (card.value_share or 0) - card.share >= _LOPSIDED else None


def _finding(voice: Voice) -> str:
    findings, noun = voice.findings, voice.noun
    if findings.k == 1:
        return f"All {findings.clustered:,} {noun} are in one segment"
    if card := _richest(findings):
        value = f"{percent(card.value_share or 0)} of {voice.value}"
        return f"One segment, with {percent(card.share)} of {noun}, accounts for {value}"
    for measure in comparison.outcomes(voice)[:1]:
        return comparison.outcome_range(voice, measure)
    mainly = comparison.separators(voice)
    return f"The {noun} fall into {findings.k} segments{mainly and f', set apart mainly by {mainly}'}"


def _takeaways(voice: Voice) -> list[Line]:
    findings, largest = voice.findings, max(voice.findings.cards, key=lambda card: card.size)
    if findings.k == 1:
        return [Line(f"With one segment, these slides describe all {voice.noun} together.")]
    said = {largest.cluster: [f"is the largest segment, with {percent(largest.share)} of {voice.noun}"]}
    if card := _richest(findings):
        value = f"accounts for {percent(card.value_share or 0)} of {voice.value}"
        size = "" if card is largest else f" with {percent(card.share)} of {voice.noun}"
        said = {card.cluster: [], **said}
        said[card.cluster].append(value + size)
    for measure in comparison.outcomes(voice)[:1]:
        said.setdefault(comparison.highest(voice, measure), []).append(comparison.outcome_peak(voice, measure))
    if len(said) == 1:
        card = min(findings.cards, key=lambda card: card.size)
        said.setdefault(card.cluster, [f"is the smallest, with {percent(card.share)}"])
    lines = [Line(f"“{findings.cards[at].name}” {', and '.join(parts)}.", at) for at, parts in said.items()]
    if (mainly := comparison.separators(voice)) and not _finding(voice).endswith(f"by {mainly}"):
        lines.append(Line(f"The segments differ most in {mainly}."))
    if (missing := findings.rows - findings.clustered) > 0.01 * findings.rows:
        lines.append(
            Line(f"These figures leave out the {percent(missing / findings.rows)} of {voice.noun} in no segment.")
        )
    return [*lines, Line(f"{trust.judgement(findings)}.")] if findings.verdict else lines


def _headline(voice: Voice) -> Iterator[Slide]:
    findings, lines = voice.findings, _takeaways(voice)
    figures = [
        Figure(f"{findings.clustered:,}", voice.noun),
        Figure(f"{findings.k:,}", "segment" + "s" * (findings.k > 1)),
    ]
    if card := _richest(findings):
        figures.append(Figure(percent(card.value_share or 0), f"of {voice.value}, from one segment"))
    elif findings.k > 1:
        figures.append(Figure(percent(max(card.share for card in findings.cards)), "are in the largest segment"))
    columns = SlideColumn(1, (Figures(tuple(figures)),)), SlideColumn(2.9, (Points("", tuple(lines)),))
    notes = "If the audience remembers one slide, it should be this one.", *(line.text for line in lines)
    yield Slide("headline", _finding(voice), columns=columns, notes=notes)


def _sizes(voice: Voice) -> Iterator[Slide]:
    findings, noun = voice.findings, voice.noun
    if findings.k == 1:
        return
    most = max(max(card.share, card.value_share or 0) for card in findings.cards)
    lead = f"The {MOST_SEGMENTS} largest of {findings.k:,} segments. " * (findings.k > MOST_SEGMENTS)
    if findings.value_column:
        lead += "A segment whose right bar is longer than its left counts for more than its size."
    for cards, part in pages(findings.cards[:MOST_SEGMENTS]):
        labels = tuple(f"{percent(card.share)} ({card.size:,})" for card in cards)
        series = [Series(f"Share of {noun}", tuple(card.share for card in cards), labels)]
        if findings.value_column:
            shares = tuple(card.value_share or 0.0 for card in cards)
            series.append(Series(f"Share of {voice.value}", shares, tuple(map(percent, shares))))
        bars = BarList(tuple(voice.line(card.cluster) for card in cards), tuple(series), most)
        notes = tuple(f"Segment {card.cluster + 1}, {card.name}: {segments.weight(voice, card)}." for card in cards)
        yield Slide("sizes", _size_finding(voice) + part, lead, (SlideColumn(1, (bars,)),), notes)


def _size_finding(voice: Voice) -> str:
    findings, noun = voice.findings, voice.noun
    if findings.value_column:
        measure = findings.profiles.by_column[findings.value_column][0]
        best = comparison.highest(voice, measure)
        times = measure.mean[best] / measure.mean[-1]
        if voice.may_tell(measure, best) and times >= 1.2:
            return f"{capitalised(voice.named(best))} has {number(round(times, 1))} times the average {voice.value}"
    shares = sorted((card.share for card in findings.cards), reverse=True)
    if shares[0] <= 1.25 * shares[-1]:
        low, high = percent(shares[-1]), percent(shares[0])
        return f"The segments are alike in size, each with {f'{low} to ' * (low != high)}{high} of {noun}"
    few = next(few for few in range(1, len(shares) + 1) if math.fsum(shares[:few]) >= 0.5)
    largest = "largest segment holds" if few == 1 else f"{few} largest segments hold"
    return f"The {largest} {percent(math.fsum(shares[:few]))} of {noun}"
