"""An analysis as pictures: its charts as Plotly figures, and what a notebook shows of it."""

from collections.abc import Callable
from html import escape

import pandas as pd
import plotly.graph_objects as go

from kmapp.analysis.description import Description
from kmapp.analysis.explaining import distribution_of, drivers_of, splits_by_k
from kmapp.errors import InputError
from kmapp.figures import cards, curves, kinds, maps
from kmapp.figures import fit as fit_figures
from kmapp.figures import profiles as profile_figures
from kmapp.figures.style import ABOVE, BELOW
from kmapp.maps.projection import MOST_SHOWN, MapKind, Projection
from kmapp.phrases import count, listed, percent
from kmapp.segments.drivers import NOT_LINEAR, is_linear
from kmapp.segments.measures import Measure
from kmapp.segments.naming.colours import Palette
from kmapp.segments.naming.places import Places, degrees_of
from kmapp.segments.naming.shapes import typical_series
from kmapp.segments.naming.topics import Topics
from kmapp.segments.stakes import stake_of

MOST_LINES, MOST_PANELS = 40, 30
_MOST_CARDS, _MOST_DOTS = 24, 2000  # in a notebook


def _refusal(why: str) -> InputError:
    return InputError(why, code="no-chart")


def projection_map(described: Description, projection: Projection, height: int = 480, legend: bool = True) -> go.Figure:
    fit, shown = described.fit, projection.shown
    middles = projection.middles(fit.clustering.labels, fit.clustering.centers).T.tolist()
    points, labels, names = list(projection.points.T), fit.clustering.labels[shown], fit.prepared.row_names(shown)
    titles, colors = described.titles, fit.profiles.colors
    return maps.segment_map(points, projection.axes, labels, titles, names, middles, height, legend, colors)


def segment_map(described: Description, kind: MapKind = "pca") -> go.Figure:
    return projection_map(described, described.fit.projection(kind))


def loadings(described: Description) -> go.Figure:
    if (found := described.fit.projection("pca").loadings) is None:
        raise _refusal("This map's axes are not made of columns.")
    return maps.loadings_bars(found)


def sizes(described: Description) -> go.Figure:
    profiles = described.fit.profiles
    texts = [profiles.size_text(cluster) for cluster in range(described.fit.k)]
    title = "Weighted share" if profiles.weight_column else "Share of rows"
    return profile_figures.share_bars(described.titles, profiles.shares.tolist(), texts, title, profiles.colors)


def value(described: Description) -> go.Figure:
    if not (worth := described.value):
        raise _refusal("There is no value column. Choose one: with_edits(value_column=...).")
    shares, colors = worth.shares.tolist(), described.fit.profiles.colors
    texts = list(map(percent, shares))
    return profile_figures.share_bars(described.titles, shares, texts, f"Share of {worth.name}", colors)


def outcome(described: Description) -> go.Figure:
    if not described.outcomes:
        raise _refusal("There is no outcome. Give a column the role 'outcome'.")
    return profile_figures.outcome_bars(described.outcomes[0], described.titles, described.fit.profiles.colors)


def where_to_act(described: Description) -> go.Figure:
    if not (stake := stake_of(described.outcomes, described.value)):
        raise _refusal("There is nothing to plot against size. Choose an outcome or a value column.")
    profiles = described.fit.profiles
    return profile_figures.positions(stake, profiles.shares, described.titles, profiles.colors)


def _measures(described: Description) -> list[Measure]:
    return described.fit.profiles.listed()[:MOST_LINES]


def heatmap(described: Description) -> go.Figure:
    return profile_figures.heatmap(_measures(described), described.titles, described.fit.profiles.colors)


def lines(described: Description) -> go.Figure:
    return profile_figures.profile_lines(_measures(described), described.titles, described.fit.profiles.colors)


def best_columns(described: Description) -> go.Figure:
    ranked = pd.Series(described.fit.profiles.separation).head(MOST_LINES)
    hues = [ABOVE if column in described.fit.features.fitted else BELOW for column in ranked.index]
    return profile_figures.column_bars(ranked.rename(_headings(described)), list(map(percent, ranked)), "", hues)


def _headings(described: Description) -> dict[str, str]:
    return {column: name.headed for column, name in described.fit.profiles.names.items()}


def distribution(described: Description, column: str | None = None) -> go.Figure:
    profiles = described.fit.profiles
    if column is not None and column not in profiles.by_column:
        raise _refusal(f"No column called '{column}' is fitted or described.")
    spread = distribution_of(described.fit, column or next(iter(profiles.separation)))
    return profile_figures.distribution_panels(spread, described.titles[:MOST_PANELS], profiles.colors)


def drivers(described: Description) -> go.Figure:
    fit = described.fit
    if fit.k == 1 or not is_linear(fit.features, fit.clustering):
        raise _refusal(NOT_LINEAR if fit.k > 1 else "With one segment there is nothing to tell apart.")
    shares = drivers_of(fit).rename(columns=_headings(described))
    return profile_figures.driver_grid(shares, described.titles, fit.profiles.colors)


def silhouette(described: Description) -> go.Figure:
    fit = described.fit
    if fit.k == 1:
        raise _refusal("A silhouette needs two segments or more.")
    labels, weights = fit.clustering.labels, fit.features.weights
    return fit_figures.silhouette_plot(fit.silhouette, labels, described.titles, weights, fit.profiles.colors)


def by_k(described: Description, score: str = "inertia") -> go.Figure:
    fit = described.fit
    if score not in ("inertia", "silhouette"):
        raise _refusal(f"The score cannot be '{score}'. Choose 'inertia' or 'silhouette'.")
    errors = fit.curves["silhouette_error"] if score == "silhouette" else None
    k, suggested = fit.clustering.original.k, fit.choice.suggestion.k
    return curves.curve(fit.curves[score], score.capitalize(), k, suggested, "Suggested", errors)


def flow(described: Description) -> go.Figure:
    fit = described.fit
    colors = () if fit.clustering.unshaped else fit.profiles.colors
    return curves.split_flow(splits_by_k(fit, fit.choice), fit.clustering.original.k, colors)


def convergence(described: Description) -> go.Figure:
    if not (trace := described.fit.clustering.original.trace):
        raise _refusal("This method records no steps.")
    return fit_figures.convergence_plot(trace.steps, "inertia", "Inertia")


def of_its_kind(described: Description) -> go.Figure:
    """The terms of texts, the curves of series, the map of places or the palette of an image."""
    fit, titles = described.fit, described.titles
    features, found, colors = fit.features, fit.profiles.particulars, fit.profiles.colors
    if isinstance(found, Topics):
        return kinds.term_bars(found, titles, 3, 8, colors)
    if isinstance(found, Palette):
        return kinds.palette_strip(found, fit.profiles.shares, titles)
    if isinstance(found, Places):
        shown = fit.shown(MOST_SHOWN["pca"])
        degrees, names = degrees_of(features, features.rows[shown]), fit.prepared.row_names(shown)
        return kinds.place_map(found, degrees, fit.clustering.labels[shown], titles, names, 540, True, colors)
    if features.kind != "series":
        raise _refusal("That chart is for texts, series, places and images.")
    return kinds.typical_curves(*typical_series(features, fit.clustering), features.encoder.sources, titles, 3, colors)


CHARTS: dict[str, Callable[..., go.Figure]] = {
    "map": segment_map,
    "loadings": loadings,
    "sizes": sizes,
    "value": value,
    "outcome": outcome,
    "where_to_act": where_to_act,
    "heatmap": heatmap,
    "lines": lines,
    "best_columns": best_columns,
    "distribution": distribution,
    "drivers": drivers,
    "silhouette": silhouette,
    "by_k": by_k,
    "flow": flow,
    "convergence": convergence,
    "kind": of_its_kind,
}


def chart(described: Description, name: str, **options: str) -> go.Figure:
    if name not in CHARTS:
        raise _refusal(f"There is no chart called '{name}'. Choose {listed(CHARTS, most=len(CHARTS), last='or')}.")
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
