"""Closer looks at a table and its fit, each computed when it is first asked for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.analysis.choice import Choice
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.compare.agreement import Agreement, Moves, agreement, moves
from kmapp.compare.contenders import Contender, Ground, contender, ground
from kmapp.errors import InputError
from kmapp.io.summary import summarise_columns
from kmapp.methods import METHODS
from kmapp.segments import examples
from kmapp.segments.distributions import Distribution, distribution
from kmapp.segments.drivers import contributions, drivers, is_linear
from kmapp.segments.quotations import quotations
from kmapp.segments.rules import SegmentRule, segment_rules
from kmapp.segments.weighting import table_weights
from kmapp.selection.scores import SCORES, Score, splits
from kmapp.selection.views.carrying import Carrying, carrying

LARGEST_K_IN_FLOW = 20


def column_summary(prepared: Prepared) -> pd.DataFrame:
    """Of the table as it was read, so it outlasts a change of the preparation."""
    table = prepared.table
    return prepared.memory.get(summarise_columns, table.digest, lambda: summarise_columns(table))


@remembered
def examples_of(fit: Fit) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each cluster, the positions in X of its typical and its borderline rows."""
    return examples.typical_and_borderline(fit.placement, fit.k)


@remembered
def quotations_of(fit: Fit) -> tuple[tuple[str, ...], ...]:
    """For each cluster of texts, a few of them. Other kinds of data have none."""
    if fit.features.kind != "text":
        return ((),) * fit.k
    return quotations(fit.features, fit.clustering.labels, fit.placement.distance, fit.k)


@remembered
def unclipped_distances_of(fit: Fit) -> np.ndarray:
    return examples.unclipped_distances(fit.features, fit.clustering, fit.placement)


@remembered
def carrying_of(fit: Fit) -> Carrying:
    return carrying(fit.prepared.plain_features, fit.features, fit.choice.sample, fit.segments)


def rules_of(fit: Fit, most: int | None = None) -> tuple[SegmentRule, ...]:
    """For the first `most` segments, or for all. Each rule costs six trees."""
    return _rules_of(fit, min(fit.k, most or fit.k))


@remembered
def _rules_of(fit: Fit, most: int) -> tuple[SegmentRule, ...]:
    """There are none where there is nothing to tell apart, or nothing to tell it by."""
    if fit.k < 2 or not fit.profiles.measures(True):
        return ()
    return segment_rules(fit.features, fit.profiles, fit.clustering.labels, most)


@remembered
def drivers_of(fit: Fit) -> pd.DataFrame:
    return drivers(fit.features, fit.clustering, fit.placement)


@remembered
def distribution_of(fit: Fit, column: str) -> Distribution:
    return distribution(fit.features, fit.profiles, fit.segments, column)


@remembered
def agreement_with(fit: Fit, column: str) -> Agreement:
    return agreement(fit.segments, fit.features.values[column], table_weights(fit.features))


@remembered
def moves_between(before: Fit, after: Fit) -> Moves:
    return moves(before.segments, after.segments, table_weights(after.features))


@remembered
def contender_of(in_use: Fit, other: Fit, title: str) -> tuple[Contender | None, str]:
    suits = METHODS[other.settings.fitting.method].suits
    try:
        found = contender(title, suits, other.clustering, other.segments, in_use.segments, _ground(in_use.prepared))
    except InputError as error:
        return None, str(error)
    noise = float(np.average(other.clustering.labels < 0, weights=other.features.weights))
    return replace(found, noise=noise, moves=moves_between(in_use, other)), ""


@remembered
def _ground(prepared: Prepared) -> Ground:
    return ground(prepared.features.X, prepared.features.rows, prepared.features.weights)


def pulls_of(fit: Fit, position: int) -> pd.Series | None:
    """Each column's part in choosing a row's segment over the runner-up, where that can be told exactly."""
    clustering, placement, features = fit.clustering, fit.placement, fit.features
    rows = np.array([position])
    if (latent := clustering.geometry.latent) and clustering.missing is not None and not clustering.unshaped:
        terms = np.vstack(list(latent.log_likelihoods(features.X[rows], clustering.missing[rows])))
        log_odds = terms[:, placement.labels[position]] - terms[:, placement.runner_up[position]]
        return pd.Series(log_odds, [column.source for column in features.encoder.columns])
    return contributions(features, clustering, placement, rows).iloc[0] if is_linear(features, clustering) else None


@remembered
def score_by_k(fit: Fit, choice: Choice, name: str) -> Score:
    return SCORES[name](*choice.ordered_space(), fit.curves)


@remembered
def splits_by_k(fit: Fit, choice: Choice) -> dict[int, np.ndarray]:
    return splits(choice.space[0], fit.curves.loc[:LARGEST_K_IN_FLOW], choice.space[1])
