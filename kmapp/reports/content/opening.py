"""The slides that open the deck: the main findings, and size against value."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from kmapp.phrases import number, percent
from kmapp.reports.content import comparison, outcomes, segments, trust
from kmapp.reports.content.appendix import for_audience
from kmapp.reports.content.voice import FEWEST, MOST_SEGMENTS, Voice, pages
from kmapp.reports.report import BarList, Figure, Figures, Line, Points, Series, Slide, SlideColumn
from kmapp.segments.cards import Card
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.value import Value

_LOPSIDED = 0.08  # a share of value this far above the share of rows is worth a headline
_MANY_LEFT_OUT = 0.01  # of the rows
_FAR_ABOVE_AVERAGE = 1.2  # times
_MOST_INTRODUCED = 6  # segments, each named on the first slide
_ALIKE_IN_SIZE = 1.25  # the largest segment over the smallest


def main_finding(voice: Voice) -> str:
    findings, noun = voice.findings, voice.noun
    if findings.k == 1:
        return f"All {findings.clustered:,} {noun} are in one segment"
    results = outcomes.told(voice)
    if results and (results[0].marked or not _richest(voice)):
        return outcomes.finding(voice, results[0])
    if card := _richest(voice):
        value = f"{percent(card.value_share or 0)} of {voice.value}"
        return f"One segment, with {percent(card.share)} of {noun}, accounts for {value}"
    if widest := comparison.widest_difference(voice):
        return widest
    largest, second = sorted(findings.cards, key=lambda card: -card.share)[:2]
    size = f"{percent(largest.share)} of {noun}"
    if percent(largest.share) == percent(second.share):
        return f"{capitalised(voice.named(largest.cluster))} and {voice.named(second.cluster)} each hold {size}"
    return f"{capitalised(voice.named(largest.cluster))} is the largest of {findings.k} segments, with {size}"


def takeaways(voice: Voice) -> list[Line]:
    findings = voice.findings
    if findings.k == 1:
        return [Line(f"With one segment, these slides describe all {voice.noun} together.")]
    lines = [Line(f"{voice.quoted(at)} {', and '.join(said)}.", at) for at, said in _standouts(voice).items()]
    if findings.k <= _MOST_INTRODUCED:
        has_stakes = _richest(voice) or any(one.differs for one in outcomes.told(voice)[:1])
        lines = lines if has_stakes else []
        named = {line.cluster for line in lines}
        lines += [_introduction(voice, card, not has_stakes) for card in findings.cards if card.cluster not in named]
    said_in_title = not (_richest(voice) or outcomes.told(voice)) or findings.profiles.kind == "text"
    if not said_in_title and (mainly := comparison.separators(voice)):
        lines.append(Line(f"The segments differ most in {mainly}."))
    lines += [Line(outcomes.caution(one)) for one in outcomes.told(voice)[:1] if one.copies]
    lines += [
        Line(for_audience(notice, voice.options.show_rows)) for notice in findings.notices if notice.code == "view"
    ]
    if findings.sizes_limited:
        lines.append(Line("The sizes of the segments were set within limits, and are not a finding."))
    missing = findings.rows - findings.clustered
    if findings.conditions:
        met = " and ".join(findings.conditions)
        lines.append(
            Line(
                f"These figures cover {findings.clustered:,} of {findings.rows:,} {voice.noun}: those that meet {met}."
            )
        )
    elif missing > _MANY_LEFT_OUT * findings.rows:
        some = f"{missing:,}" if voice.is_weighted else f"{percent(missing / findings.rows)} of"
        lines.append(Line(f"These figures leave out the {some} {voice.noun} in no segment."))
    if findings.verdict:
        lines.append(Line(f"{trust.judgement(findings)}."))
    return lines


def _introduction(voice: Voice, card: Card, with_trait: bool) -> Line:
    """The names of a survey's segments and of topics are their traits already."""
    for outcome in outcomes.told(voice)[:1]:
        if outcome.marked and voice.may_tell(outcome.measure, card.cluster):
            figure = f"{outcome.name}: {outcome.text(outcome.values[card.cluster])}"
            return Line(
                f"{voice.quoted(card.cluster)} has {percent(card.share)} of {voice.noun} ({figure}).", card.cluster
            )
    with_trait = with_trait and not voice.is_survey and voice.findings.profiles.kind != "text"
    traits = voice.told(card.traits, card.cluster)[:1] if with_trait else []
    size = f"{voice.quoted(card.cluster)} has {segments.size_and_value(voice, card)}."
    return Line(" ".join([size, *(trait.sentence for trait, _ in traits)]), card.cluster)


def headline(voice: Voice) -> Iterator[Slide]:
    findings, lines = voice.findings, takeaways(voice)
    figures = [
        Figure(f"{findings.clustered:,}", f"{voice.noun}, unweighted" if voice.is_weighted else voice.noun),
        Figure(f"{findings.k:,}", "segment" if findings.k == 1 else "segments"),
    ]
    if marked := [one for one in outcomes.told(voice) if one.marked]:
        figures.append(Figure(marked[0].text(marked[0].values[-1]), f"{marked[0].name}, overall"))
    elif card := _richest(voice):
        figures.append(Figure(percent(card.value_share or 0), f"of {voice.value}, from one segment"))
    elif findings.k > 1:
        figures.append(Figure(percent(max(card.share for card in findings.cards)), "are in the largest segment"))
    columns = SlideColumn(1, (Figures(tuple(figures)),)), SlideColumn(2.9, (Points("", tuple(lines)),))
    notes = "If the audience remembers one slide, it should be this one.", *(line.text for line in lines)
    yield Slide("headline", main_finding(voice), columns=columns, notes=notes)


def sizes(voice: Voice) -> Iterator[Slide]:
    findings, noun = voice.findings, voice.noun
    if findings.k == 1:
        return
    most, lead = max(max(card.share, voice.value_share(card) or 0) for card in findings.cards), []
    if findings.k > MOST_SEGMENTS:
        lead.append(f"The first {MOST_SEGMENTS} of {findings.k:,} segments.")
    if voice.is_weighted:
        lead.append("Shares are weighted; n is the unweighted count.")
    if findings.value_column:
        lead.append("A segment whose right bar is longer than its left counts for more than its size.")
        if any(voice.value_share(card) is None for card in findings.cards[:MOST_SEGMENTS]):
            lead.append(f"That bar is left out for fewer than {FEWEST}.")
    counted = "n = " if voice.is_weighted else ""
    for cards, part in pages(findings.cards[:MOST_SEGMENTS]):
        labels = tuple(f"{percent(card.share)} ({counted}{card.size:,})" for card in cards)
        series = [Series(f"Share of {noun}", tuple(card.share for card in cards), labels)]
        if value := findings.value:
            shares = tuple(math.nan if share is None else share for share in map(voice.value_share, cards))
            labels = tuple(_value_label(voice, value, card) for card in cards)
            series.append(Series(f"Share of {voice.value}", shares, labels))
        bars = BarList(tuple(voice.line(card.cluster) for card in cards), tuple(series), most)
        notes = (f"Segment {card.cluster + 1}, {card.name}: {segments.size_and_value(voice, card)}." for card in cards)
        yield Slide("sizes", _size_finding(voice) + part, " ".join(lead), (SlideColumn(1, (bars,)),), tuple(notes))


def _value_label(voice: Voice, value: Value, card: Card) -> str:
    """With the amount, if it is money. A weighted total is in no currency."""
    share = voice.value_share(card)
    if share is None:
        return "–"
    is_money = value.unit not in ("", "%") and not voice.is_weighted
    return f"{percent(share)} ({value.text(value.totals[card.cluster])})" if is_money else percent(share)


def _richest(voice: Voice) -> Card | None:
    """The segment whose share of value is furthest above its size, if that is far."""
    card = max(voice.findings.cards, key=lambda card: (voice.value_share(card) or 0) - card.share)
    return card if (voice.value_share(card) or 0) - card.share >= _LOPSIDED else None


def _standouts(voice: Voice) -> dict[int, list[str]]:
    """What to say of the segments that stand out, in the order in which to say it."""
    cards, said = voice.findings.cards, defaultdict[int, list[str]](list)
    largest, smallest = max(cards, key=lambda card: card.share), min(cards, key=lambda card: card.share)
    richest, results = _richest(voice), [one for one in outcomes.told(voice)[:1] if one.differs]
    for outcome in results:
        if outcome.marked:
            said[outcomes.highest(voice, outcome)].append(outcomes.peak(voice, outcome))
    value = f"accounts for {percent(richest.value_share or 0)} of {voice.value}" if richest else ""
    if richest and richest is not largest:
        said[richest.cluster].append(f"{value} with {percent(richest.share)} of {voice.noun}")
    tied = sum(math.isclose(card.share, largest.share) for card in cards) > 1
    rank = "as large as any other" if tied else "the largest segment"
    said[largest.cluster].append(f"is {rank}, with {percent(largest.share)} of {voice.noun}")
    if richest is largest:
        said[largest.cluster].append(value)
    for outcome in results:
        if not outcome.marked:
            said[outcomes.highest(voice, outcome)].append(outcomes.peak(voice, outcome))
    if len(said) == 1 and len(cards) > _MOST_INTRODUCED and not math.isclose(smallest.share, largest.share):
        said[smallest.cluster].append(f"is the smallest, with {percent(smallest.share)}")
    return said


def _size_finding(voice: Voice) -> str:
    findings, noun = voice.findings, voice.noun
    if value := findings.value:
        best = max(
            range(findings.k),
            key=lambda at: value.means[at] if value.counts[at] and voice.may_show(value.counts[at]) else -1,
        )
        times = value.means[best] / value.means[-1]
        if voice.may_show(value.counts[best]) and times >= _FAR_ABOVE_AVERAGE:
            return f"{capitalised(voice.named(best))} has {number(round(times, 1))} times the average {voice.value}"
    shares = sorted((card.share for card in findings.cards), reverse=True)
    if shares[0] <= _ALIKE_IN_SIZE * shares[-1]:
        low, high = percent(shares[-1]), percent(shares[0])
        each = high if low == high else f"{low} to {high}"
        return f"The segments are alike in size, each with {each} of {noun}"
    few, held = next((few, held) for few, held in enumerate(accumulate(shares), 1) if round(held, 9) >= 0.5)
    largest = "largest segment holds" if few == 1 else f"{few} largest segments hold"
    return f"The {largest} {percent(held)} of {noun}"
