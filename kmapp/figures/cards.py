"""Segments as HTML, for the Profiles page and for notebooks. Users' text is escaped here."""

from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files

import numpy as np

from kmapp.figures.style import Colors, color
from kmapp.phrases import count, percent
from kmapp.segments.cards import Card
from kmapp.segments.measures import P5, P95, Measure
from kmapp.segments.naming.portraits import Trait
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.outcomes import Outcome
from kmapp.segments.profiles import Profiles
from kmapp.segments.value import Value

KEY = "Each bar is the segment's median or share, and the tick is everyone. A column has one scale on every card."
_LABELLED = 0.045  # the least share that has room for its label in a strip
_MAP_WIDTH, _MAP_HEIGHT, _MAP_MARGIN = 720, 340, 18


@cache
def style_sheet() -> str:
    return files(__package__).joinpath("cards.css").read_text(encoding="utf-8")


def badge(cluster: int, colors: Colors = ()) -> str:
    return f'<span class="segment-badge" style="border-color:{color(cluster, colors)}">{cluster + 1}</span>'


def bar(cluster: int, share: float, colors: Colors = ()) -> str:
    return f'<div class="segment-bar"><div style="width:{share:.1%};background:{color(cluster, colors)}"></div></div>'


def strips(cards: Sequence[Card], profiles: Profiles, value: Value | None) -> str:
    """The segments' shares of the rows, over their shares of the value."""
    lines = {"Weighted share" if profiles.weight_column else "Rows": [card.share for card in cards]}
    if value:
        lines[capitalised(value.name)] = value.shares.tolist()
    drawn = []
    for heading, shares in lines.items():
        pieces = (
            f'<span title="{escape(card.name)}: {percent(share)}" '
            f'style="flex:{share:.5f};border-color:{color(card.cluster, profiles.colors)}">'
            f"{f'<b>{card.cluster + 1}</b> · {percent(share)}' if share >= _LABELLED else ''}</span>"
            for card, share in zip(cards, shares, strict=True)
        )
        drawn.append(f"<small>{escape(heading)}</small><div>{''.join(pieces)}</div>")
    return f'<div class="segment-strips">{"".join(drawn)}</div>'


def card_html(
    card: Card,
    profiles: Profiles,
    value: Value | None,
    outcomes: Sequence[Outcome],
    whole: str = "rows",
    foot: Sequence[str] = (),
) -> str:
    size = f"weighted ({count(card.size, 'row')})" if profiles.weight_column else f"of {whole} ({card.size:,})"
    shares = f"<b>{percent(card.share)}</b> {size}"
    if value and card.value_share is not None:
        shares += f" · <b>{percent(card.value_share)}</b> of {escape(value.name)}"
    marked = [outcome for outcome in outcomes if outcome.marked and outcome.measure.counts[card.cluster]]
    others = [trait for trait in card.outcomes if trait.column not in {one.measure.column for one in marked}]
    parts = [
        f'<div class="head">{badge(card.cluster, profiles.colors)}{escape(card.name)}</div>',
        f'<div class="share">{shares}</div>',
        *(_outcome(outcome, card.cluster, profiles.colors) for outcome in marked),
    ]
    if card.note:
        parts.append(f'<p class="note">{escape(card.note)}</p>')
    if card.action:
        parts.append(f'<p class="note"><b>Action:</b> {escape(card.action)}</p>')
    parts += [_trait(trait, profiles, card.cluster) for trait in card.traits] or [
        "<p>Close to the overall picture.</p>"
    ]
    if others:
        parts.append('<div class="also">Also, from columns that did not shape the segments</div>')
        parts += [_trait(trait, profiles, card.cluster) for trait in others]
    if foot:
        parts.append(f'<div class="foot">{"<br>".join(map(escape, foot))}</div>')
    return f'<div class="segment-card">{"".join(parts)}</div>'


def _outcome(outcome: Outcome, cluster: int, colors: Colors) -> str:
    own, overall = map(outcome.text, outcome.values[[cluster, -1]])
    interval, lift = outcome.interval(cluster), outcome.lift(cluster)
    told = " · ".join(filter(None, [lift and f"Lift {lift}", interval and f"95% interval: {interval}"]))
    places = _places(outcome.values, outcome.measure, outcome.is_share)[[cluster, -1]]
    drawn = _gauge(capitalised(outcome.name), own, overall, places, color(cluster, colors), told)
    return f'<div class="outcome">{drawn}<small>{escape(told)}</small></div>'


def _trait(trait: Trait, profiles: Profiles, cluster: int) -> str:
    if not trait.statistic:  # such as a curve's shape, which no one column measures
        return f"<p>{escape(trait.sentence)}</p>"
    measure = profiles.measure_of(trait)
    heading, values, aside = measure.heading, measure.typical, ""
    if end := measure.telling_end(cluster):
        heading, values = f"{heading}: {end.answer}", end.shares
    elif trait.statistic == "mean":
        heading, values = f"{heading} (average)", measure.mean
    elif trait.statistic == "median" and not (measure.steps or measure.is_date or measure.direction(cluster)):
        heading += " (median)"
        aside = f"On average: {measure.text(measure.mean[cluster])} vs {measure.text(measure.mean[-1])}"
    is_share = trait.statistic == "share"
    own, overall = map(percent if is_share else measure.text, values[[cluster, -1]])
    places = _places(values, measure, is_share)[[cluster, -1]]
    drawn = _gauge(heading, own, overall, places, color(cluster, profiles.colors), trait.sentence)
    return f"{drawn}<small>{escape(aside)}</small>" if aside else drawn


def _places(values: np.ndarray, measure: Measure, is_share: bool) -> np.ndarray:
    """From 0 to 1 along a bar, which starts at zero if that means anything."""
    if is_share:
        return values
    low, high = 0.0, np.nanmax(values)
    if measure.steps:
        low, high = measure.steps[0][0], measure.steps[-1][0]
    elif measure.quantiles is not None and (measure.is_date or measure.holds_years or np.nanmin(values) < 0):
        low, high = min(measure.quantiles[P5, -1], np.nanmin(values)), max(measure.quantiles[P95, -1], high)
    return (values - low) / (high - low or 1)


def _gauge(heading: str, own: str, overall: str, places: np.ndarray, hue: str, sentence: str) -> str:
    length, tick = np.nan_to_num(places).clip(0, 1)
    return (
        f'<div class="trait" title="{escape(sentence)}"><span>{escape(heading)}</span>'
        f"<span><b>{escape(own)}</b> <small>vs&nbsp;{escape(overall)}</small></span>"
        f'<div class="gauge"><div style="width:{length:.1%};background:{hue}"></div>'
        f'<i style="left:{tick:.1%}"></i></div></div>'
    )


def map_svg(points: np.ndarray, labels: np.ndarray, colors: Colors = ()) -> str:
    """Rows as dots, with no script, so that it shows in any notebook and in a saved one."""
    spans = np.ptp(points, axis=0)
    shares = np.where(spans > 0, (points - points.min(axis=0)) / np.where(spans > 0, spans, 1), 0.5)
    shares[:, 1] = 1 - shares[:, 1]
    places = _MAP_MARGIN + shares * (np.array([_MAP_WIDTH, _MAP_HEIGHT]) - 2 * _MAP_MARGIN)
    dots, badges = [], []
    for cluster in np.unique(labels).tolist():
        own, hue = places[labels == cluster], color(cluster, colors)
        path = "".join(f"M{x:.0f} {y:.0f}h.1" for x, y in own)
        dots.append(f'<path d="{path}" stroke="{hue}" stroke-width="5" stroke-linecap="round" opacity=".7"/>')
        if cluster >= 0:
            x, y = np.median(own, axis=0)
            badges.append(
                f'<circle cx="{x:.0f}" cy="{y:.0f}" r="12" fill="#fff" stroke="{hue}" stroke-width="3"/>'
                f'<text x="{x:.0f}" y="{y + 5:.0f}" text-anchor="middle" font-size="14" fill="#111">'
                f"{cluster + 1}</text>"
            )
    frame = f'viewBox="0 0 {_MAP_WIDTH} {_MAP_HEIGHT}" style="width:100%;max-width:{_MAP_WIDTH}px"'
    return f'<svg role="img" aria-label="A map of the segments" {frame}>{"".join(dots + badges)}</svg>'
