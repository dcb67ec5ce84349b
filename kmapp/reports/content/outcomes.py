"""How slides tell an outcome: who has the most of it, by how much, and how surely."""

from collections.abc import Iterator

import numpy as np

from kmapp.reports.content.voice import MOST_SEGMENTS, Voice, pages
from kmapp.reports.report import BarList, Cell, Line, Series, Slide, SlideColumn, Tabulation
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.outcomes import Outcome

_MOST_LIKELY = 2  # outcomes that are told without having been marked


def told(voice: Voice) -> list[Outcome]:
    """The marked ones, or else those of the likely ones in which some segment stands out."""
    findings = voice.findings
    showable = [one for one in findings.outcomes if np.isfinite(shown(voice, one)[:-1]).any() and findings.k > 1]
    notable = {measure for card in findings.cards for _, measure in voice.told(card.outcomes, card.cluster)}
    return [one for one in showable if one.marked] or [one for one in showable if one.measure in notable][:_MOST_LIKELY]


def shown(voice: Voice, outcome: Outcome) -> np.ndarray:
    """Its figures, with NaN for those that slides keep to themselves."""
    allowed = [voice.may_tell(outcome.measure, at) for at in range(len(outcome.values))]
    return np.where(allowed, outcome.values, np.nan)


def highest(voice: Voice, outcome: Outcome) -> int:
    return int(np.nanargmax(shown(voice, outcome)[:-1]))


def against_overall(outcome: Outcome, cluster: int) -> str:
    own, overall = map(outcome.text, outcome.values[[cluster, -1]])
    return f"{own}, the same as overall" if own == overall else f"{own}, against {overall} overall"


def peak(voice: Voice, outcome: Outcome) -> str:
    best = highest(voice, outcome)
    said = f"has the highest {outcome.name}: {against_overall(outcome, best)}"
    return f"{said} (95% interval: {outcome.interval(best)})" if outcome.interval(best) else said


def finding(voice: Voice, outcome: Outcome) -> str:
    figures, name = shown(voice, outcome)[:-1], capitalised(outcome.name)
    low, high = outcome.text(np.nanmin(figures)), outcome.text(np.nanmax(figures))
    if not outcome.differs:
        return f"{name} runs from {low} to {high}, which chance alone could explain"
    best = highest(voice, outcome)
    if outcome.marked and outcome.lift(best) not in ("", "1.0×"):
        return f"{name} reaches {high} in {voice.named(best)}, {outcome.lift(best)} the overall figure"
    return f"{name} runs from {low} to {high} across {voice.findings.k} segments"


def caution(outcome: Outcome) -> str:
    return f"A column that formed the segments all but copies {outcome.measure.name.spoken}, so that gap is built in."


def slides(voice: Voice) -> Iterator[Slide]:
    for outcome in told(voice):
        yield from _ranking(voice, outcome)


def _ranking(voice: Voice, outcome: Outcome) -> Iterator[Slide]:
    figures, best = shown(voice, outcome), highest(voice, outcome)
    title = f"{capitalised(voice.named(best))} has the highest {outcome.name}: {against_overall(outcome, best)}"
    if not outcome.differs:
        title = f"No segment clearly differs from the rest in its {outcome.name}"
    lead = "In brackets, the 95% interval"
    lead += ", on the effective n." if voice.is_weighted else "."
    if outcome.lift(best):
        lead += " Lift is the segment’s figure over the overall one."
    reading = (
        f"{outcome.measure.name.headed} played no part in forming the segments. They show where it is high, not why."
    )
    if outcome.copies:
        lead = reading = caution(outcome)
    notes = f"{finding(voice, outcome)}.", reading
    for clusters, part in pages(np.argsort(-figures[:-1], kind="stable")[:MOST_SEGMENTS].tolist()):
        lines = (*map(voice.line, clusters), Line(f"All {voice.noun}"))
        labels = tuple(_label(outcome, at) if np.isfinite(figures[at]) else "–" for at in (*clusters, -1))
        block: BarList | Tabulation
        if np.nanmin(figures) < 0 or outcome.measure.is_date:  # a bar's length would mean nothing
            block = Tabulation(("Segment", capitalised(outcome.name)), lines, tuple((Cell(one),) for one in labels))
        else:
            series = Series(capitalised(outcome.name), tuple(figures[[*clusters, -1]].tolist()), labels)
            block = BarList(lines, (series,), float(np.nanmax(figures)))
        yield Slide("outcomes", title + part, lead, (SlideColumn(1, (block,)),), notes)


def _label(outcome: Outcome, at: int) -> str:
    label = outcome.text(outcome.values[at])
    if interval := outcome.interval(at):
        label += f" ({interval})"
    return f"{label} · lift {outcome.lift(at)}" if at >= 0 and outcome.lift(at) else label
