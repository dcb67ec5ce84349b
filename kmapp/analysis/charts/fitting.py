"""Charts of how the segments were reached: the preparation, k, the start and the method."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmapp.analysis.charts.refusing import refusal
from kmapp.analysis.description import Description
from kmapp.analysis.explaining import carrying_of, contender_of, moves_between, score_by_k, splits_by_k
from kmapp.analysis.racing import race_on
from kmapp.engine.clustering import NOISE
from kmapp.figures import curves, maps, methods, preparation
from kmapp.figures import fit as fit_figures
from kmapp.figures.profiles import cross_table, share_bars
from kmapp.maps.projection import Projection
from kmapp.maps.tree import top_of_tree
from kmapp.phrases import listed, percent
from kmapp.prepare.checkup.review import numeric_columns
from kmapp.segments.cards import firmness
from kmapp.selection.scores import SCORES
from kmapp.selection.views.carrying import NOISE_UNDER
from kmapp.teaching.race import Race, reached

MOST_HISTOGRAMS, MOST_BARS, MOST_CROSSED = 6, 30, 30
USUAL_INITS, USUAL_SEEDS = ("random", "k-means++", "farthest", "parallel"), 20
STEP_FIGURES = {"inertia": "Inertia", "moved": "Rows that changed cluster", "shift": "How far the centres moved"}
_START_POINTS, _RIVAL_POINTS = 2500, 1200


def _chosen(name: str, given: str, offered: Sequence[str]) -> str:
    for one in offered:
        if one.lower() == given.lower():
            return one
    raise refusal(f"The {name} cannot be '{given}'. Choose {listed(offered, most=12, last='or')}.")


def _require_several(described: Description) -> None:
    if described.fit.k == 1:
        raise refusal("That chart needs two segments or more.")


def before_after(described: Description, columns: Sequence[str] = ()) -> go.Figure:
    numbers = numeric_columns(described.fit.features)
    if not numbers:
        raise refusal("No column of numbers is fitted.")
    columns = [columns] if isinstance(columns, str) else columns
    names = [name if name in numbers else _chosen("column", name, numbers) for name in columns]
    names = names or numbers[:MOST_HISTOGRAMS]
    return preparation.histograms([described.fit.prepared.before_and_after(name) for name in names])


def carrying(described: Description) -> go.Figure:
    _require_several(described)
    return preparation.carrying_bars(carrying_of(described.fit).shares.iloc[:MOST_BARS], NOISE_UNDER)


def silhouette(described: Description) -> go.Figure:
    _require_several(described)
    fit = described.fit
    labels, weights = fit.clustering.labels, fit.features.weights
    return fit_figures.silhouette_plot(fit.silhouette, labels, described.titles, weights, fit.profiles.colors)


def stability(described: Description) -> go.Figure:
    values = described.fit.stability.tolist()
    texts = [f"{value:.2f} · {firmness(value)[0].lower()}" for value in values]
    return share_bars(described.titles, values, texts, "Stability of each segment", described.fit.profiles.colors)


def by_k(described: Description, score: str = "inertia") -> go.Figure:
    fit, score = described.fit, _chosen("score", score, ["inertia", "silhouette", *SCORES])
    k = fit.clustering.original.k
    if score in SCORES:
        found = score_by_k(fit, fit.choice, score)
        return curves.curve(found.values, found.title, k, found.best, "Best", found.errors)
    errors = fit.curves["silhouette_error"] if score == "silhouette" else None
    return curves.curve(fit.curves[score], score.capitalize(), k, fit.choice.suggestion.k, "Suggested", errors)


def flow(described: Description) -> go.Figure:
    fit = described.fit
    colors = () if fit.clustering.unshaped else fit.profiles.colors
    return curves.split_flow(splits_by_k(fit, fit.choice), fit.clustering.original.k, colors)


def convergence(described: Description, of: str = "inertia") -> go.Figure:
    if not (trace := described.fit.clustering.original.trace):
        raise refusal("This method records no steps.")
    of = _chosen("figure", of, list(STEP_FIGURES))
    return fit_figures.convergence_plot(trace.steps, of, STEP_FIGURES[of])


def dendrogram(described: Description) -> go.Figure:
    clustering = described.fit.clustering
    original, colors = clustering.original, () if clustering.unshaped else described.fit.profiles.colors
    if "tree" not in original.evidence:
        raise refusal("A dendrogram needs method='agglomerative'.")
    branches, cut = top_of_tree(original.evidence["tree"], original.labels[original.evidence["leaves"]])
    return methods.dendrogram(branches, cut, colors)


def k_distances(described: Description) -> go.Figure:
    if "radii" not in (evidence := described.fit.clustering.original.evidence):
        raise refusal("That chart needs method='dbscan'.")
    return methods.k_distance_plot(**evidence)


def bic(described: Description) -> go.Figure:
    original = described.fit.clustering.original
    if len(values := pd.Series(original.evidence.get("bic", {}), dtype=float)) < 2:
        raise refusal("That chart needs a mixture that chooses its own k: method='gmm' or 'latent', and k=None.")
    return curves.curve(values, "BIC: lower is better", original.k, original.k, "Best")


def race_results(raced: Race, titles: dict[str, str]) -> go.Figure:
    runs = {"k-means++, then refined": raced.refined}
    runs |= {titles.get(init, init): raced.excesses(init) for init in raced.standings().index}
    scored = {f"{name}  <b>{percent(reached(excess))}</b>": excess for name, excess in runs.items()}
    return fit_figures.race_plot(scored, next(iter(scored)))


def _raced(described: Description, inits: Sequence[str], seeds: int) -> Race:
    if not inits or seeds < 2:
        raise refusal("A race needs an initializer, and two seeds or more.")
    for init in inits:
        described.fit.settings.fitting.changed(init=init)  # refuses an unknown one
    return race_on(described.fit, tuple(inits), seeds)


def race(described: Description, inits: Sequence[str] = USUAL_INITS, seeds: int = USUAL_SEEDS) -> go.Figure:
    return race_results(_raced(described, [inits] if isinstance(inits, str) else inits, seeds), {})


def starting_centers(raced: Race, init: str, projection: Projection) -> go.Figure:
    every = np.vstack(raced.runs["start"][raced.runs["init"] == init].tolist())
    best, worst = (projection.place(raced.run(init, worst)["start"]) for worst in (False, True))
    return maps.start_map(projection.points, projection.axes, projection.place(every), best, worst)


def starts(described: Description, init: str = "random", seeds: int = USUAL_SEEDS) -> go.Figure:
    return starting_centers(_raced(described, [init], seeds), init, described.fit.projection("pca", _START_POINTS))


def _require_same_rows(described: Description, other: Description) -> None:
    if not isinstance(other, Description) or other.fit.prepared.table.digest != described.fit.prepared.table.digest:
        raise refusal("Give as `other` an analysis of the same table, such as one from with_options.")


def other_map(described: Description, other: Description) -> go.Figure:
    """The other's segments on this one's map, in the colours of those that they match."""
    _require_same_rows(described, other)
    fit, projection = described.fit, described.fit.projection("pca", _RIVAL_POINTS)
    found, why_not = contender_of(fit, other.fit, "")
    if not found:
        raise refusal(why_not)
    hues = np.append(found.hues, NOISE)[found.segments[fit.features.rows[projection.shown]]]
    return methods.small_map(projection.points, hues, fit.profiles.colors).update_layout(height=420)


def other_table(described: Description, other: Description) -> go.Figure:
    _require_same_rows(described, other)
    counts = moves_between(described.fit, other.fit).counts
    some_in_none = counts[0, 1:].any() or counts[1:, 0].any()
    drawn = slice(0, MOST_CROSSED) if some_in_none else slice(1, MOST_CROSSED + 1)
    counts = counts[drawn, drawn]
    lines, columns = ["In none", *described.titles][drawn], ["In none", *other.titles][drawn]
    return cross_table(counts, lines[: counts.shape[0]], columns[: counts.shape[1]])
