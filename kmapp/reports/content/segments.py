"""A slide for each segment: who they are, how they differ, their outcomes and the analyst's note."""

from collections.abc import Iterator

from kmapp.phrases import listed, percent
from kmapp.reports.content import curves, outcomes
from kmapp.reports.content.voice import FEWEST, MOST_SEGMENTS, Voice, pages
from kmapp.reports.layout.typeset import cut, lines, paragraphs
from kmapp.reports.report import Block, Contrast, Contrasts, Figure, Figures, Line, Points, Slide, SlideColumn, Swatch
from kmapp.segments.cards import Card, firmness
from kmapp.segments.measures import Measure, polarity
from kmapp.segments.naming.portraits import Trait
from kmapp.segments.naming.wording import capitalised

NOTE = "Analyst’s note"
_SHORT_NOTE = 4  # lines beside the chart; a longer one gets a slide of its own
_SIDE_LINE, _TITLE_NAME, _ROW_LABEL = 18, 48, 16  # in ems
_PARAGRAPHS_PER_SLIDE = 14
_USEFUL_RULE = 0.7  # in precision and in coverage
_LONGEST_RULE = 160  # letters; a longer one is no rule of thumb
_MOST_REMARKS, _MOST_PLAIN_MEASURES = 3, 4
_MOST_QUOTED = 2


def slides(voice: Voice) -> Iterator[Slide]:
    for card in voice.findings.cards[:MOST_SEGMENTS]:
        yield _profile(voice, card)
        if card.note and not _has_short_note(card):
            for some, part in pages(paragraphs(card.note), _PARAGRAPHS_PER_SLIDE):
                note = SlideColumn(1, (Points(NOTE + part, tuple(map(Line, some))),))
                yield Slide("segments", card.name, columns=(note,), notes=tuple(some), cluster=card.cluster)


def size_and_value(voice: Voice, card: Card) -> str:
    value_share = voice.value_share(card)
    value = "" if value_share is None else f" and {percent(value_share)} of {voice.value}"
    return f"{percent(card.share)} of {voice.noun}{value}"


def _has_short_note(card: Card) -> bool:
    return 0 < sum(lines(paragraph, 1, _SIDE_LINE) for paragraph in paragraphs(card.note)) <= _SHORT_NOTE


def _profile(voice: Voice, card: Card) -> Slide:
    traits, remarks = voice.told(card.traits, card.cluster), _remarks(voice, card)
    middle: Block
    if not traits:
        middle = _without_traits(voice, card)
    elif all(trait.statistic for trait, _ in traits):
        middle = _contrasts(voice, card.cluster, traits)
    else:  # such as a curve's shape, which no one column measures
        middle = Points("What sets them apart", tuple(Line(trait.sentence) for trait, _ in traits))
    if isinstance(middle, Points) and (picture := _picture(voice, card)):
        remarks = (middle, *remarks)
        middle = picture
    columns = [SlideColumn(1, (_figures(voice, card),)), SlideColumn(2.1 if remarks else 3.9, (middle,))]
    if remarks:
        columns.append(SlideColumn(1.8, remarks))
    title = f"{cut(card.name, 1, _TITLE_NAME, 1)}: {size_and_value(voice, card)}"
    return Slide("segments", title, "", tuple(columns), tuple(_speaker_notes(voice, card)), card.cluster)


def _speaker_notes(voice: Voice, card: Card) -> Iterator[str]:
    yield f"Segment {card.cluster + 1}, {card.name}, has {size_and_value(voice, card)}."
    yield from (trait.sentence for trait, _ in voice.told((*card.traits, *card.outcomes), card.cluster))
    if card.note:
        yield from paragraphs(f"{NOTE}: {card.note}")
    if (stability := voice.findings.stability) is not None:
        yield f"When the analysis is repeated, this segment {firmness(stability[card.cluster])[1]}."


def _picture(voice: Voice, card: Card) -> Block | None:
    """Where a kind of data is better seen than described."""
    findings = voice.findings
    if not voice.may_show(card.size):
        return None
    if findings.profiles.kind == "image":
        return Swatch("Their colour", findings.profiles.colors[card.cluster])
    return None if findings.curves is None else curves.chart(voice, [card.cluster], "Their typical curve")


def _figures(voice: Voice, card: Card) -> Figures:
    findings, whole = voice.findings, f"of {voice.findings.clustered:,} {voice.noun}"
    if voice.is_weighted:
        whole += f", unweighted; effective n = {findings.profiles.effective_rows[card.cluster]:,.0f}"
    figures = [Figure(f"{card.size:,}", whole)]
    if (value := findings.value) and value.counts[card.cluster] and voice.may_show(value.counts[card.cluster]):
        overall = f", against {value.text(value.means[-1])} overall" if findings.k > 1 else ""
        figures.append(Figure(value.text(value.means[card.cluster]), f"average {value.name}{overall}"))
    if findings.stability is not None:
        word, fate = firmness(findings.stability[card.cluster])
        figures.append(Figure(word, f"it {fate} when the analysis is repeated"))
    return Figures(tuple(figures))


def _contrasts(voice: Voice, cluster: int, traits: list[tuple[Trait, Measure]]) -> Contrasts:
    """Percentages share one scale, since a reader compares their bars. Anything else has a scale of its own."""
    found = [(_contrast(trait, measure, cluster), _hundred_percent(measure)) for trait, measure in traits]
    largest = max((max(one.values) / whole for one, whole in found if whole and one.values), default=0.0)
    scaled = (one._replace(most=largest * whole) if whole else one for one, whole in found)
    return Contrasts(f"How they differ from all {voice.noun}", cluster, tuple(scaled))


def _hundred_percent(measure: Measure) -> int | None:
    """The value that stands for the whole, if the measure is a percentage."""
    if measure.level is not None or measure.top:
        return 1
    return 100 if measure.unit == "%" or "%" in measure.column else None


def _contrast(trait: Trait, measure: Measure, cluster: int) -> Contrast:
    if end := measure.telling_end(cluster):
        shares = end.shares[[cluster, -1]].tolist()
        said = f"{percent(shares[0])} {end.words}", f"{percent(shares[1])} overall"
        return Contrast(measure.heading, tuple(shares), said, max(shares))
    by_mean = trait.statistic == "mean"
    own, overall = (measure.mean if by_mean else measure.typical)[[cluster, -1]].tolist()
    labels = measure.text(own), f"{measure.text(overall)} overall"
    name = f"{'Average' if by_mean else 'Typical'} {measure.name.spoken}" if measure.level is None else measure.heading
    if name.startswith(("Average average ", "Typical average ")):
        name = f"{measure.heading} ({'mean' if by_mean else 'typical'})"
    if measure.steps:  # the lowest answer is one step long, and a full bar is the highest
        zero, top = measure.steps[0][0] - polarity(measure.steps), measure.steps[-1][0]
        return Contrast(measure.heading, (abs(own - zero), abs(overall - zero)), labels, abs(top - zero))
    if measure.is_date or measure.holds_years or min(own, overall) < 0:  # a bar's length would mean nothing
        return Contrast(name, (), labels, 0.0)
    return Contrast(name, (own, overall), labels, max(own, overall))


def _without_traits(voice: Voice, card: Card) -> Points:
    profiles, told = voice.findings.profiles, []
    if not voice.may_show(card.size):
        for trait in () if profiles.portraits else card.traits:
            measure = profiles.measure_of(trait)
            if (
                trait.statistic in ("median", "mean")
                and not measure.steps
                and (side := measure.direction(card.cluster))
            ):
                told.append(f"{capitalised(measure.name.high if side > 0 else measure.name.low)}.")
        told.append(f"With fewer than {FEWEST} members, exact figures would reveal individuals, and are left out.")
        return Points("Who they are", tuple(map(Line, told)))
    for measure in [m for m in profiles.telling(True) if voice.may_tell(m, card.cluster)][:_MOST_PLAIN_MEASURES]:
        figure = measure.figure(card.cluster)
        told.append(f"{measure.figure_heading}: {figure if measure.level or measure.top else f'typically {figure}'}.")
    return Points("Close to the overall picture" if voice.findings.k > 1 else "Who they are", tuple(map(Line, told)))


def _remarks(voice: Voice, card: Card) -> tuple[Points, ...]:
    findings, cluster = voice.findings, card.cluster
    results = [one for one in outcomes.told(voice) if voice.may_tell(one.measure, cluster)]
    charted = {one.measure.column for one in results}
    others = [trait.sentence for trait, measure in voice.told(card.outcomes, cluster) if measure.column not in charted]
    examples = findings.examples[cluster] if voice.options.show_rows and findings.examples else ()
    quoted = findings.quotations[cluster][:_MOST_QUOTED] if voice.options.show_rows and findings.quotations else ()
    examples = () if quoted else examples
    room = _MOST_REMARKS - len(results) - sum(map(bool, (card.note, examples, quoted)))
    said = {
        NOTE: paragraphs(card.note) if _has_short_note(card) else [],
        "Outcomes": [f"{capitalised(one.name)}: {outcomes.against_overall(one, cluster)}." for one in results],
        "Also notable": others[: max(0, room)],
        "How to spot them": [] if quoted else _rule(voice, card),
        "In their words": list(quoted),
        "Typical members": [listed((cut(name, 1, _ROW_LABEL, 1) for name in examples), quote="")] if examples else [],
    }
    return tuple(Points(heading, tuple(map(Line, told))) for heading, told in said.items() if told)


def _rule(voice: Voice, card: Card) -> list[str]:
    if not voice.findings.rules or not voice.may_show(card.size):
        return []
    rule = voice.findings.rules[card.cluster]
    if not (rule.clauses and min(rule.precision, rule.coverage) >= _USEFUL_RULE) or len(rule.spoken) > _LONGEST_RULE:
        return []
    finds, right = percent(rule.coverage), percent(rule.precision)
    return [f"{rule.spoken}. This finds {finds} of them, and is right {right} of the time."]
