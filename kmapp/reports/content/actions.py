"""The closing slides: size against the outcome or the value, and what the analyst proposes for each segment."""

from collections.abc import Iterator

import numpy as np

from kmapp.phrases import count, percent
from kmapp.reports.content import outcomes
from kmapp.reports.content.voice import PER_SLIDE, Voice, pages
from kmapp.reports.report import Line, Points, Position, Positions, Slide, SlideColumn
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.stakes import Stake, stake_of

_ACTIONS_PER_SLIDE = 6


def slides(voice: Voice) -> Iterator[Slide]:
    findings = voice.findings
    if findings.k > 1 and (stake := stake_of(outcomes.told(voice), findings.value)):
        yield from _where_to_act(voice, stake)
    planned = [card for card in findings.cards if card.action]
    for cards, part in pages(planned, _ACTIONS_PER_SLIDE):
        lines = tuple(Line(f"{card.name}: {card.action}", card.cluster) for card in cards)
        reach = percent(sum(card.share for card in planned))
        title = f"What to do: actions for {count(len(planned), 'segment')}, with {reach} of {voice.noun}{part}"
        yield Slide("actions", title, "", (SlideColumn(1, (Points("", lines),)),), tuple(line.text for line in lines))


def _where_to_act(voice: Voice, stake: Stake) -> Iterator[Slide]:
    cards = [card for card in voice.findings.cards if voice.may_show(stake.counts[card.cluster])]
    cards = [card for card in cards if np.isfinite(stake.values[card.cluster])]
    if len(cards) < 2:
        return
    overall = float(stake.values[-1])
    cards.sort(key=lambda card: -card.share * (stake.values[card.cluster] - overall))
    first, lead = cards[0], "Further right is larger. The list starts with those that raise the overall figure most."
    if len(cards) > PER_SLIDE:
        cards, lead = cards[:PER_SLIDE], f"{lead} These are the first {PER_SLIDE}."
    points = tuple(Position(card.cluster, card.share, float(stake.values[card.cluster])) for card in cards)
    chart = Positions(points, f"Share of {voice.noun}", capitalised(stake.name), overall, stake.text)
    key = tuple(Line(f"{card.name}: {stake.text(stake.values[card.cluster])}", card.cluster) for card in cards)
    title = (
        f"{capitalised(voice.named(first.cluster))} does most to raise the {stake.name}: "
        f"{percent(first.share)} of {voice.noun}, at {stake.text(stake.values[first.cluster])}"
    )
    if not stake.differs:
        title = f"The segments differ in size, but not clearly in their {stake.name}"
    columns = SlideColumn(1.7, (chart,)), SlideColumn(1, (Points("", key),))
    yield Slide("actions", title, lead, columns, (f"{title}.", *(line.text for line in key)))
