"""The order of the slides. A section is a module with `slides(voice)`, listed here and in `options.SECTIONS`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath

from kmapp.phrases import count
from kmapp.reports.content import (
    actions,
    appendix,
    arranging,
    comparison,
    crosstab,
    density,
    opening,
    outcomes,
    segments,
    sheets,
    trust,
)
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import Voice
from kmapp.reports.layout.typeset import clean, cut
from kmapp.reports.options import SECTIONS, ReportOptions, Section
from kmapp.reports.report import Report, Slide

TELLERS: dict[Section, Callable[[Voice], Iterator[Slide]]] = {
    "headline": opening.headline,
    "outcomes": outcomes.slides,
    "sizes": opening.sizes,
    "segments": segments.slides,
    "comparison": comparison.slides,
    "map": density.slides,
    "trust": trust.slides,
    "actions": actions.slides,
    "appendix": appendix.slides,
}
_SOURCE, _WEIGHT = 24, 10  # ems of the footer, where their names must leave room for the sample's size


def tell(findings: Findings, options: ReportOptions) -> Report:
    voice = Voice(findings, options)
    title = clean(options.title) or f"{findings.clustered:,} {voice.noun} in {count(findings.k, 'segment')}"
    finding = f"{opening.main_finding(voice)}."
    script = f"We grouped {findings.clustered:,} {voice.noun} by how alike they are. {finding}"
    cover = Slide("", title, "Who they are, how they differ, and how far to trust the result", notes=(script,))
    sections = [section for section in SECTIONS if section not in options.leave_out]
    slides = arranging.keyed(slide for section in sections for slide in TELLERS[section](voice))
    return Report(
        title=title,
        footer=_footer(voice),
        shares=tuple(card.share for card in findings.cards),
        colors=findings.profiles.colors,
        slides=(cover, *arranging.arranged(slides, options)),
        unarranged=tuple(slides),
        sheets=partial(sheets.sheets, voice, [finding, *(line.text for line in opening.takeaways(voice))]),
        rows=findings.rows,
        labelled=findings.labelled,
        crosstab=partial(crosstab.sheet, findings),
    )


def _footer(voice: Voice) -> str:
    findings = voice.findings
    source, profiles = PurePath(findings.source).name, findings.profiles
    if not profiles.weight_column:
        base = f"Source: {cut(source, 1, _SOURCE, 1)} · Unweighted; n = {findings.clustered:,}"
        return base if voice.is_survey else f"Source: {source}"
    return (
        f"Source: {cut(source, 1, _SOURCE, 1)} · Weighted by {cut(profiles.weight_column, 1, _WEIGHT, 1)}; "
        f"n = {findings.clustered:,}, effective n = {profiles.effective_rows[-1]:,.0f}"
    )
