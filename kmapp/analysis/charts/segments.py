"""Charts of where the segments lie and who is in them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.analysis.charts.refusing import refusal
from kmapp.analysis.description import Description
from kmapp.analysis.explaining import agreement_with, distribution_of, drivers_of, pulls_of
from kmapp.figures import kinds, maps
from kmapp.figures import profiles as profile_figures
from kmapp.figures.style import ABOVE, BELOW, color
from kmapp.maps.projection import MOST_SHOWN, MapKind, Projection, plain_axes, telling_pair
from kmapp.phrases import number, percent
from kmapp.segments.drivers import NOT_LINEAR, is_linear
from kmapp.segments.measures import Measure
from kmapp.segments.naming.colours import Palette
from kmapp.segments.naming.places import Places, degrees_of
from kmapp.segments.naming.shapes import typical_series
from kmapp.segments.naming.topics import Topics
from kmapp.segments.stakes import stake_of

MOST_LINES, MOST_PANELS = 40, 30
_MOST_PULLS = 10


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
        raise refusal("This map's axes are not made of columns.")
    return maps.loadings_bars(found)


def sizes(described: Description) -> go.Figure:
    profiles = described.fit.profiles
    texts = [profiles.size_text(cluster) for cluster in range(described.fit.k)]
    title = "Weighted share" if profiles.weight_column else "Share of rows"
    return profile_figures.share_bars(described.titles, profiles.shares.tolist(), texts, title, profiles.colors)


def value(described: Description) -> go.Figure:
    if not (worth := described.value):
        raise refusal("There is no value column. Choose one: with_edits(value_column=...).")
    shares, colors = worth.shares.tolist(), described.fit.profiles.colors
    texts = list(map(percent, shares))
    return profile_figures.share_bars(described.titles, shares, texts, f"Share of {worth.name}", colors)


def outcome(described: Description) -> go.Figure:
    if not described.outcomes:
        raise refusal("There is no outcome. Give a column the role 'outcome'.")
    return profile_figures.outcome_bars(described.outcomes[0], described.titles, described.fit.profiles.colors)


def where_to_act(described: Description) -> go.Figure:
    if not (stake := stake_of(described.outcomes, described.value)):
        raise refusal("There is nothing to plot against size. Choose an outcome or a value column.")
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
    spread = distribution_of(described.fit, _known(described, column or next(iter(profiles.separation))))
    return profile_figures.distribution_panels(spread, described.titles[:MOST_PANELS], profiles.colors)


def drivers(described: Description) -> go.Figure:
    fit = described.fit
    if fit.k == 1 or not is_linear(fit.features, fit.clustering):
        raise refusal(NOT_LINEAR if fit.k > 1 else "With one segment there is nothing to tell apart.")
    shares = drivers_of(fit).rename(columns=_headings(described))
    return profile_figures.driver_grid(shares, described.titles, fit.profiles.colors)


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
        raise refusal("That chart is for texts, series, places and images.")
    return kinds.typical_curves(*typical_series(features, fit.clustering), features.encoder.sources, titles, 3, colors)


def _known(described: Description, column: str) -> str:
    if column not in described.fit.profiles.by_column:
        raise refusal(f"No column called '{column}' is fitted or described.")
    return column


def two_columns(described: Description, columns: Sequence[str] = ()) -> go.Figure:
    fit = described.fit
    axes = [_known(described, column) for column in columns or telling_pair(fit.profiles)]
    if len(axes) != 2:
        raise refusal("Give two columns: the one across, and the one up.")
    shown = fit.shown(MOST_SHOWN["pca"])
    points, middles = plain_axes(fit.features, fit.profiles, shown, axes)
    labels, names = fit.clustering.labels[shown], fit.prepared.row_names(shown)
    return maps.segment_map(points, axes, labels, described.titles, names, middles, colors=fit.profiles.colors)


def classes(described: Description, column: str) -> go.Figure:
    if column not in described.fit.features.values:
        raise refusal(f"There is no column called '{column}'.")
    counts = agreement_with(described.fit, column).counts
    return profile_figures.cross_table(counts.to_numpy(), described.titles, list(counts.columns))


def _position(described: Description, row: int) -> int:
    fit = described.fit
    if fit.k == 1 or row not in range(len(fit.segments)) or fit.segments[row] < 0:
        raise refusal(f"The row at position {row} is not in one of several segments. Positions count from 0.")
    return int(np.searchsorted(fit.features.rows, row))


def chances(described: Description, row: int = 0) -> go.Figure:
    fit = described.fit
    if not fit.clustering.geometry.is_mixture:
        raise refusal("Only a mixture gives a row a probability of each segment.")
    shares = fit.clustering.memberships(fit.features.X, np.array([_position(described, row)]))[0].tolist()
    texts = list(map(percent, shares))
    return profile_figures.share_bars(
        described.titles, shares, texts, "Probability of each segment", fit.profiles.colors
    )


def row_pulls(described: Description, row: int = 0) -> go.Figure:
    fit, position = described.fit, _position(described, row)
    if (pulls := pulls_of(fit, position)) is None:
        raise refusal(NOT_LINEAR)
    pulls = pulls[pulls.abs().nlargest(_MOST_PULLS).index].sort_values(ascending=False)
    own, rival = int(fit.placement.labels[position]), int(fit.placement.runner_up[position])
    texts = list(map(_cell_text, fit.features.values[pulls.index].iloc[row]))
    axis = f"← pulls towards segment {rival + 1}   |   pulls towards segment {own + 1} →"
    hues = [color(own if pull >= 0 else rival, fit.profiles.colors) for pull in pulls]
    return profile_figures.column_bars(pulls.rename(_headings(described)), texts, axis, hues)


def _cell_text(cell: Any) -> str:
    if pd.isna(cell):
        return "missing"
    return number(cell) if isinstance(cell, float) else str(cell)
