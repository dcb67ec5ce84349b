"""How far to trust the segments, for people who know no statistics."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kmapp.phrases import count, listed, percent
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import PER_SLIDE, Voice
from kmapp.reports.report import BarList, Line, Points, Series, Slide, SlideColumn
from kmapp.segments.cards import FIRM, LOOSE, stability_text

_MOST_LISTED = 6


def judgement(findings: Findings) -> str:
    """The verdict, which calls no segments clear that fall apart when the rows are resampled."""
    verdict = findings.verdict
    assert verdict
    level, natural = verdict.structure.level, verdict.suggestion.k
    if verdict.structure.borrowed and findings.k != natural and not verdict.groups_elsewhere:
        groups = {"clear": f"{natural} clear", "weak": f"{natural} loose", "none": "no natural"}
        choice = f"using {count(findings.k, 'segment')} is a practical choice"
        return f"The data suggests {groups[verdict.structure.borrowed]} groups; {choice}"
    if level == "clear" and findings.stability is not None and findings.stability.min() < LOOSE:
        verdict = replace(verdict, structure=replace(verdict.structure, level="weak"))
    return verdict.headline


def slides(voice: Voice) -> Iterator[Slide]:
    findings = voice.findings
    if not findings.verdict:
        return
    lines = _caveats(voice)
    lead = f"The chart shows the {PER_SLIDE} least stable of {findings.k:,} segments." if findings.k > PER_SLIDE else ""
    columns, notes = [SlideColumn(1, (Points("", tuple(map(Line, lines))),))], list(lines)
    if (stability := findings.stability) is not None:
        weakest = sorted(np.argsort(stability, kind="stable")[:PER_SLIDE].tolist())
        values = tuple(stability[weakest].tolist())
        name = "Match when repeated"
        bars = BarList(
            tuple(map(voice.line, weakest)), (Series(name, values, tuple(map(stability_text, values))),), 1.0
        )
        columns.append(SlideColumn(1.6, (bars,)))
        notes.append(
            "We repeated the analysis many times on random samples of the data. The match is how far a segment's "
            f"members coincide with those of its closest counterpart. {percent(FIRM)} or more is dependable."
        )
    yield Slide("trust", judgement(findings), lead, tuple(columns), tuple(notes))


def _caveats(voice: Voice) -> list[str]:
    findings, noun = voice.findings, voice.noun
    assert findings.verdict
    lines = [
        {
            "clear": f"The {noun} bunch together far more than chance would explain.",
            "weak": f"The {noun} do bunch together, but those near a border could belong to either side.",
            "none": f"The {noun} vary smoothly. As with clothing sizes, any borders are a choice.",
        }[findings.verdict.structure.level]
    ]
    if findings.stability is not None:
        loose = (np.flatnonzero(findings.stability < FIRM) + 1).tolist()
        which = f"{'segment' if len(loose) == 1 else 'segments'} {listed(loose, quote='')}"
        if len(loose) > _MOST_LISTED:
            which = f"the {len(loose)} segments under {percent(FIRM)}"
        if not loose:
            lines.append("Every segment comes back when the analysis is repeated on random samples.")
        elif len(loose) == findings.k:
            lines.append("Every segment shifts when the analysis is repeated on random samples. Treat them with care.")
        else:
            lines.append(f"Treat {which} with care: borders shift when the analysis is repeated on random samples.")
    if missing := findings.rows - findings.clustered:
        lines.append(f"{missing:,} of the {findings.rows:,} {noun} {'is' if missing == 1 else 'are'} in no segment.")
    if findings.profiles.weight_column:
        effective = findings.profiles.effective_rows[-1]
        lines.append(f"Once weighted, the {findings.clustered:,} {noun} are as precise as {effective:,.0f} would be.")
    if findings.sample_rows:
        lines.append(f"Sizes and averages are exact. The rest is from a sample of {findings.sample_rows:,}.")
    return [*lines, "Segments show who is alike, not what causes what."]
