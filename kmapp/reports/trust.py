"""How far to trust the segments, for people who know no statistics."""

from collections.abc import Iterator

import numpy as np

from kmapp.phrases import count, listed, percent
from kmapp.reports.findings import Findings
from kmapp.reports.report import Bars, Column, Line, Points, Series, Slide
from kmapp.reports.voice import PER_SLIDE, Voice

_FIRM, _LOOSE = 0.75, 0.6


def firmness(stability: float) -> tuple[str, str]:
    """A word for a segment, and what becomes of it in a refit."""
    if stability >= _FIRM:
        return "Stable", "comes back"
    return ("Shifting", "changes at its edges") if stability >= _LOOSE else ("Fragile", "tends to break up")


def judgement(findings: Findings) -> str:
    """The verdict is on the table at its suggested k, so it vouches only for that many segments."""
    assert findings.verdict
    level, natural = findings.verdict.structure.level, findings.verdict.suggestion.k
    if level == "none":
        return "The segments are practical slices, not natural groups" if findings.k > 1 else "No natural groups appear"
    if natural != findings.k:
        groups = f"{natural} clear groups" if level == "clear" else f"{natural} loose groups"
        return f"The data suggests {groups}; using {count(findings.k, 'segment')} is a practical choice"
    if level == "clear" and (findings.stability is None or findings.stability.min() >= _LOOSE):
        return "The segments are distinct groups, well beyond chance"
    return "The segments are a fair summary, but their edges are soft"


def slides(voice: Voice) -> Iterator[Slide]:
    findings = voice.findings
    if not findings.verdict:
        return
    lines = _caveats(voice)
    lead = f"The chart shows the {PER_SLIDE} least stable of {findings.k:,} segments." * (findings.k > PER_SLIDE)
    columns, notes = [Column(1, (Points("", tuple(map(Line, lines))),))], list(lines)
    if (stability := findings.stability) is not None:
        weakest = sorted(np.argsort(stability, kind="stable")[:PER_SLIDE].tolist())
        values = tuple(stability[weakest].tolist())
        name = "Match when repeated"
        bars = Bars(tuple(map(voice.line, weakest)), (Series(name, values, tuple(map(percent, values))),), 1.0)
        columns.append(Column(1.6, (bars,)))
        notes.append(
            "We repeated the analysis many times on random redraws of the data. The match is how far a segment's "
            f"members coincide with those of its closest counterpart. {percent(_FIRM)} or more is dependable."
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
        loose = (np.flatnonzero(findings.stability < _FIRM) + 1).tolist()
        which = f"segment{'s' * (len(loose) > 1)} {listed(loose, quote='')}"
        which = which if len(loose) <= 6 else f"the {len(loose)} segments under {percent(_FIRM)}"
        if not loose:
            lines.append("Every segment comes back when the analysis is repeated on redrawn data.")
        elif len(loose) == findings.k:
            lines.append("Every segment shifts when the analysis is repeated on redrawn data. Treat them with care.")
        else:
            lines.append(f"Treat {which} with care: borders shift when the analysis is repeated on redrawn data.")
    if missing := findings.rows - findings.clustered:
        lines.append(f"{missing:,} of the {findings.rows:,} {noun} {'is' if missing == 1 else 'are'} in no segment.")
    if findings.sample_rows:
        lines.append(f"Sizes and averages are exact. The rest is from a sample of {findings.sample_rows:,}.")
    return [*lines, "Segments show who is alike, not what causes what."]
