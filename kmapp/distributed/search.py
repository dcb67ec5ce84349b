"""What is decided on the sample: roles, preparation and k. And what cannot be, so is refused."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.analysis import Analysis
from kmapp.analysis.given import Given
from kmapp.analysis.viewing import wanted_view
from kmapp.distributed.matrix import Recipe
from kmapp.distributed.sample import Sample
from kmapp.engine.rows import nearest
from kmapp.errors import InputError, Notice
from kmapp.prepare import Features
from kmapp.prepare.notices import LEFT_OUT
from kmapp.prepare.questions import about
from kmapp.prepare.roles.headers import Header
from kmapp.prepare.values import interpreted
from kmapp.settings import Settings

_LANDMARKS = 200
_USUAL = 0.999
_SPARSEST_NUMBERING = 2  # times the rows: the widest range that a running number may span
_REPEATS_EXPECTED = 8  # among measurements, before their absence is telling
_FAR = 1.5  # times the distance to a landmark that only one ordinary row in a thousand has

# Option -> the values that work on parts. The others need every row at hand at once, or another loop than Lloyd's.
_SUPPORTED = {
    "method": ("kmeans",),
    "metric": ("auto", "euclidean"),
    "outliers": ("clip", "keep"),
    "missing": ("median", "drop"),
    "kind": ("auto", "table"),
}


def require_supported(settings: Settings) -> None:
    for name, value in settings.options().items():
        if name in _SUPPORTED and value not in _SUPPORTED[name]:
            raise _refusal(f"--{name} {value}", f"Use --{name} {' or '.join(_SUPPORTED[name])}")
    if settings.preparation.drop_duplicates:
        raise _refusal("--drop-duplicates", "Remove the repeated rows first")
    if settings.preparation.lassos:
        raise _refusal("--lasso", "Filter the rows with --where")
    if settings.fitting.steps:
        raise _refusal("A merge or a split", "Shape the segments of a sample and score the files with its model")
    if settings.fitting.limits_sizes:
        raise _refusal("A size limit", "Fit a sample under the limits and score the files with its model")
    if settings.fitting.init == "stream":
        raise _refusal("--init stream", "Choose another start")


def _refusal(what: str, remedy: str) -> InputError:
    return InputError(f"{what} cannot run on a scheduler. {remedy}, or leave out --scheduler to run in memory.")


def analysis_of(sample: Sample, settings: Settings) -> tuple[Analysis, Recipe, np.ndarray]:
    """Of the rows drawn by chance, plus any far from all of those. Also the former alone, as prepared rows."""
    order = np.flatnonzero(sample.by_chance)
    table = replace(sample.only(order), shaping=settings.shaping)
    prepared, told = Analysis(table, settings).prepared, []
    plain = prepared.plain_features
    if numberings := [name for name in plain.fitted if not sample.is_whole and _numbers_rows(plain, name, sample)]:
        asked = wanted_view(settings)
        settings = settings.with_options(roles={**settings.preparation.roles, **dict.fromkeys(numberings, "ignore")})
        prepared = Analysis(table, settings).prepared
        if asked == "auto":  # these roles are not the user's choice, so the search may still choose
            settings = settings.with_options(view=prepared.search.best.name)
            prepared = replace(prepared, settings=settings)
        told.append(Notice(about(numberings, f"{LEFT_OUT['identifier']} and [was|were] left out.")))
    if prepared.plain_features.kind != "table":
        kind = prepared.plain_features.kind
        raise _refusal(f"The kind '{kind}'", "Add --kind table to cluster the columns as they are")
    features = replace(prepared.features, notices=(*told, *prepared.features.notices))
    weight, drawn = features.weight_column, features.X
    codes = features.plan[weight].codes if weight else ()
    drop_gaps = settings.preparation.missing == "drop"
    recipe = Recipe(sample.table.schema, features.encoder, weight, codes, drop_gaps, features.tailoring)
    if len(far := _far_rows(sample, recipe, features)):
        order = np.concatenate([order, far[~sample.by_chance[far]]])
        table = replace(table, frame=sample.only(order).frame)
        shares = np.where(np.isin(order, far), 1 / sample.stands_for, 1.0)  # a far row stands only for itself
        features = _extended(features, table.frame, recipe, shares)
    # Handed over as prepared, so that the few far rows do not count towards the scaling.
    return Analysis(table, settings, given=Given(settings, features)), recipe, drawn


def _numbers_rows(features: Features, name: str, sample: Sample) -> bool:
    """A running number skips in a sample, so it passes for a measurement; but measurements would repeat."""
    cells = features.values[name]
    if not features.plan[name].automatic or cells.dtype.kind != "i" or cells.min() < 0 or Header(name).measures:
        return False
    span = float(cells.max()) - float(cells.min()) + 1
    expected_repeats = len(cells) ** 2 / (2 * span)
    return span <= _SPARSEST_NUMBERING * sample.rows and expected_repeats > _REPEATS_EXPECTED and cells.is_unique


def _far_rows(sample: Sample, recipe: Recipe, features: Features) -> np.ndarray:
    """The extreme rows that are still far out once prepared: a group too small for chance to find, or outliers."""
    extreme, ordinary = np.flatnonzero(sample.extreme), np.flatnonzero(~sample.extreme[sample.by_chance][features.rows])
    if not len(extreme) or not len(ordinary):
        return extreme[:0]
    candidates = recipe.prepared(sample.only(extreme).frame)
    if not len(candidates.X):
        return extreme[:0]
    landmarks = features.X[np.random.default_rng(0).choice(ordinary, _LANDMARKS)]
    usual = np.quantile(nearest(features.X, landmarks)[1][ordinary], _USUAL)
    return extreme[candidates.rows[nearest(candidates.X, landmarks)[1] > _FAR**2 * usual]]


def _extended(features: Features, frame: pd.DataFrame, recipe: Recipe, shares: np.ndarray) -> Features:
    """`frame` is the prepared table with more rows at its end, all of which can be clustered."""
    more = frame.iloc[len(features.values) :]
    prepared, rows = recipe.prepared(more), np.concatenate([features.rows, more.index])
    own = 1 if features.weights is None else np.concatenate([features.weights, prepared.masses])
    return replace(
        features,
        X=np.vstack([features.X, prepared.X]),
        rows=rows,
        weights=own * shares[rows],
        values=pd.concat([features.values, interpreted(recipe.tailoring.extended(more), features.plan)]),
    )
