"""An analysis as pictures: its charts as Plotly figures, and what a notebook shows of it."""

from collections.abc import Callable
from html import escape
from inspect import signature
from typing import Any

import plotly.graph_objects as go

from kmapp.analysis.charts import fitting, segments, using
from kmapp.analysis.charts.refusing import refusal
from kmapp.analysis.description import Description
from kmapp.figures import cards
from kmapp.phrases import count, listed

_MOST_CARDS, _MOST_DOTS = 24, 2000  # in a notebook

CHARTS: dict[str, Callable[..., go.Figure]] = {
    "map": segments.segment_map,
    "two_columns": segments.two_columns,
    "loadings": segments.loadings,
    "sizes": segments.sizes,
    "value": segments.value,
    "outcome": segments.outcome,
    "where_to_act": segments.where_to_act,
    "heatmap": segments.heatmap,
    "lines": segments.lines,
    "best_columns": segments.best_columns,
    "distribution": segments.distribution,
    "drivers": segments.drivers,
    "classes": segments.classes,
    "row": segments.row_pulls,
    "chances": segments.chances,
    "kind": segments.of_its_kind,
    "before_after": fitting.before_after,
    "carrying": fitting.carrying,
    "silhouette": fitting.silhouette,
    "stability": fitting.stability,
    "by_k": fitting.by_k,
    "flow": fitting.flow,
    "convergence": fitting.convergence,
    "dendrogram": fitting.dendrogram,
    "k_distances": fitting.k_distances,
    "bic": fitting.bic,
    "race": fitting.race,
    "starts": fitting.starts,
    "other_map": fitting.other_map,
    "other_table": fitting.other_table,
    "typing_accuracy": using.typing_accuracy,
    "typing_segments": using.typing_segments,
    "drift": using.drift,
    "movement": using.movement,
}


def chart(described: Description, name: str, **options: Any) -> go.Figure:
    if name not in CHARTS:
        raise refusal(f"There is no chart called '{name}'. Choose {listed(CHARTS, most=len(CHARTS), last='or')}.")
    takes = signature(CHARTS[name])
    try:
        takes.bind(described, **options)
    except TypeError as error:
        own = listed(list(takes.parameters)[1:]) or "no options"
        raise refusal(f"The chart '{name}' takes {own}: {error}.") from None
    return CHARTS[name](described, **options)


def notebook_html(described: Description) -> str:
    fit, shown = described.fit, described.cards[:_MOST_CARDS]
    profiles, projection = fit.profiles, fit.projection("pca", _MOST_DOTS)
    heading = f"{fit.prepared.table.name}: {count(int(profiles.sizes.sum()), 'row')} in {count(fit.k, 'segment')}"
    more = f" The first {_MOST_CARDS} segments have cards here." if fit.k > _MOST_CARDS else ""
    drawn = "".join(cards.card_html(card, profiles, described.value, described.outcomes) for card in shown)
    return (
        f"<style>{cards.style_sheet()}</style><div><p><b>{escape(heading)}</b><br><small>{cards.KEY}{more}</small></p>"
        f'{cards.strips(described.cards, profiles, described.value)}<div class="segment-cards">{drawn}</div>'
        f"{cards.map_svg(projection.points, fit.clustering.labels[projection.shown], profiles.colors)}</div>"
    )
