"""A slide for each segment: who they are, how they differ, their outcomes and the analyst's note."""

from collections.abc import Iterator

from kmapp.phrases import listed, percent
from kmapp.reports.content import curves
from kmapp.reports.content.comparison import against_overall, outcome_name, outcomes
from kmapp.reports.content.voice import FEWEST, MOST_SEGMENTS, Voice
from kmapp.reports.layout.typeset import cut, width
from kmapp.reports.report import Block, Contrasts, Figure, Figures, Line, Points, Series, Slide, SlideColumn, Swatch
from kmapp.segments.cards import Card, firmness
from kmapp.segments.naming.colours import Palette
from kmapp.segments.naming.wording import capitalised, poles, respoken, spoken
from kmapp.segments.profiles import Measure
from kmapp.segments.traits import Trait, measure_name

_SHORT_NOTE = 70  # in ems; a longer one gets a slide of its own
_USEFUL_RULE = 0.7


def slides(voice: Voice) -> Iterator[Slide]:
    for card in voice.findings.cards[:MOST_SEGMENTS]:
        yield _profile(voice, card)
        if width(card.note) > _SHORT_NOTE:
            note = SlideColumn(1, (Points("Analyst’s note", (Line(card.note),)),))
            yield Slide("segments", card.name, columns=(note,), notes=(card.note,), cluster=card.cluster)


def weight(voice: Voice, card: Card) -> str:
    value = "" if card.value_share is None else f" and {percent(card.value_share)} of {voice.value}"
    return f"{percent(card.share)} of {voice.noun}{value}"


def _profile(voice: Voice, card: Card) -> Slide:
    traits, remarks = voice.told(card.traits, card.cluster), _remarks(voice, card)
    middle: Block = Contrasts(
        f"How they differ from all {voice.noun}", card.cluster, tuple(_contrast(*pair, card.cluster) for pair in traits)
    )
    if not traits:
        middle = _without_traits(voice, card)
    elif voice.findings.profiles.portraits and not all(f"“{m.level}”" in trait.sentence for trait, m in traits):
        # Such as a curve's shape, which no one column measures.
        middle = Points("What sets them apart", tuple(Line(voice.sentence(trait)) for trait, _ in traits))
    if isinstance(middle, Points) and (picture := _picture(voice, card)):
        remarks = (middle, *remarks)
        middle = picture
    columns = [SlideColumn(1, (_figures(voice, card),)), SlideColumn(2.1 if remarks else 3.9, (middle,))]
    columns += [SlideColumn(1.8, remarks)] if remarks else []
    notes = [f"Segment {card.cluster + 1}, {card.name}, has {weight(voice, card)}."]
    notes += [voice.sentence(trait) for trait, _ in (*traits, *voice.told(card.outcomes, card.cluster))]
    notes += [f"Analyst’s note: {card.note}"] * bool(card.note)
    if (stability := voice.findings.stability) is not None:
        notes.append(f"When the analysis is repeated, this segment {firmness(stability[card.cluster])[1]}.")
    title = f"{cut(card.name, 1, 48, 1)}: {weight(voice, card)}"
    return Slide("segments", title, "", tuple(columns), tuple(notes), card.cluster)


def _picture(voice: Voice, card: Card) -> Block | None:
    """Where a kind of data is better seen than described."""
    findings = voice.findings
    if not voice.may_show(card.size):
        return None
    if isinstance(palette := findings.profiles.particulars, Palette):
        return Swatch("Their colour", palette.code(card.cluster))
    return None if findings.curves is None else curves.chart(voice, [card.cluster], "Their typical curve")


def _figures(voice: Voice, card: Card) -> Figures:
    findings = voice.findings
    figures = [Figure(f"{card.size:,}", f"of {findings.clustered:,} {voice.noun}")]
    if card.value_share is not None:
        measure = findings.profiles.by_column[findings.value_column][0]
        if voice.may_tell(measure, card.cluster):
            overall = f", against {measure.text(measure.mean[-1])} overall" * (findings.k > 1)
            figures.append(Figure(measure.text(measure.mean[card.cluster]), f"average {voice.value}{overall}"))
    if findings.stability is not None:
        word, fate = firmness(findings.stability[card.cluster])
        figures.append(Figure(word, f"it {fate} when the analysis is repeated"))
    return Figures(tuple(figures))


def _contrast(trait: Trait, measure: Measure, cluster: int) -> Series:
    """The medians, or the means where the medians do not show the difference."""
    own, overall = measure.typical[[cluster, -1]]
    manner = "Typical"
    if measure.level is None and (measure.text(own) == measure.text(overall) or (own > overall) != trait.higher):
        (own, overall), manner = measure.mean[[cluster, -1]], "Average"
    labels = measure.text(own), f"{measure.text(overall)} {'overall' if manner == 'Typical' else 'on average'}"
    from_zero = not measure.is_date and min(own, overall) >= 0  # or a bar's length would mean nothing
    name = f"{manner} {spoken(measure.column)}" if measure.level is None else measure_name(measure)
    return Series(name, (float(own), float(overall)) if from_zero else (), labels)


def _without_traits(voice: Voice, card: Card) -> Points:
    if not voice.may_show(card.size):
        profiles = voice.findings.profiles
        plain = [t for t in card.traits if not profiles.portraits and profiles.by_column[t.column][0].level is None]
        lines = [f"{capitalised(poles(trait.column)[trait.higher])}." for trait in plain]
        lines.append(f"With fewer than {FEWEST} members, exact figures would reveal individuals, and are left out.")
        return Points("Who they are", tuple(map(Line, lines)))
    measures = [m for m in voice.findings.profiles.measures(True) if voice.may_tell(m, card.cluster)][:4]
    lines = [
        f"{measure_name(m)}: {'typically ' * (m.level is None)}{m.text(m.typical[card.cluster])}." for m in measures
    ]
    return Points("Close to the overall picture" if voice.findings.k > 1 else "Who they are", tuple(map(Line, lines)))


def _remarks(voice: Voice, card: Card) -> tuple[Points, ...]:
    findings, cluster = voice.findings, card.cluster
    said = {"Analyst’s note": [card.note] * (0 < width(card.note) <= _SHORT_NOTE)}
    results = [measure for measure in outcomes(voice)[:2] if voice.may_tell(measure, cluster)]
    said["Outcomes"] = [f"{capitalised(outcome_name(m))}: {against_overall(m, cluster)}." for m in results]
    others = [voice.sentence(trait) for trait, measure in voice.told(card.outcomes, cluster) if measure not in results]
    said["Also notable"] = others[: max(0, 3 - len(results) - bool(card.note) - voice.options.show_rows)]
    rule = findings.rules[cluster] if findings.rules and voice.may_show(card.size) else None
    if rule and rule.conditions and min(rule.precision, rule.coverage) >= _USEFUL_RULE:
        finds = f"This finds {percent(rule.coverage)} of them, and is right {percent(rule.precision)} of the time."
        said["How to spot them"] = [f"{respoken(rule.conditions, findings.profiles.by_column)}. {finds}"]
    if voice.options.show_rows and findings.examples and findings.examples[cluster]:
        said["Typical members"] = [listed((cut(name, 1, 16, 1) for name in findings.examples[cluster]), quote="")]
    return tuple(Points(heading, tuple(map(Line, lines))) for heading, lines in said.items() if lines)
