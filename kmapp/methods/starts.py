"""Starts that carry the user's intent, in original units: rules that pick seed rows, and centres given by hand."""

from typing import Any

import numpy as np
import pandas as pd

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.seeding.initializers import completed, rule_centers
from kmapp.errors import InputError, Notice
from kmapp.io.table import require_columns
from kmapp.phrases import as_written, count, listed
from kmapp.prepare import Features
from kmapp.prepare.tailoring.conditions import requirement, typed_value
from kmapp.settings.fitting import Fitting, Rule


def chosen_start(features: Features, k: int, fitting: Fitting) -> np.ndarray | None:
    """None when an initializer is to choose."""
    if fitting.init not in ("rules", "manual"):
        return None
    X, weights, rng = features.X, features.weights, np.random.default_rng(fitting.seed)
    require_distinct_rows(X, weights, k)
    if fitting.init == "rules":
        if not fitting.rules:
            told = "The 'rules' start needs a rule, such as: spend > 500. Add one, or choose another start."
            raise InputError(told, option="rules")
        matches = [matching(features, rule) for rule in fitting.rules]
        return rule_centers(X, weights, k, rng, matches, [rule.name for rule in fitting.rules])
    if not fitting.centers:
        told = "The 'manual' start needs centres, such as: age=30, spend=500. Add them, or choose another."
        raise InputError(told, option="centers")
    if len(fitting.centers) > k:
        told = f"{len(fitting.centers)} centres were given, but k is {k}. Raise k, or remove a centre."
        raise InputError(told, option="k")
    given = features.encoder.apply(_as_rows(features, fitting.centers))
    if len(np.unique(given, axis=0)) < len(given):
        told = "Two of the centres are the same once prepared. Move one of them."
        raise InputError(told, option="centers")
    return completed(X, weights, k, rng, given)


def matching(features: Features, rule: Rule) -> np.ndarray:
    """Which fitted rows meet every condition. A missing value meets none."""
    met = [requirement(one, features.values, features.plan).met(features.values) for one in rule.conditions]
    return np.logical_and.reduce(met)[features.rows]


def _anchored(features: Features, fitting: Fitting, clustering: Clustering) -> list[tuple[int, str, np.ndarray]]:
    """For each named rule of several: the cluster that it seeded, its name, and the clusters of its rows now."""
    if fitting.init != "rules" or len(fitting.rules) < 2 or not clustering.trace:
        return []
    seeded = zip(clustering.trace.seeding_order, fitting.rules, strict=False)
    return [(cluster, rule.name, clustering.labels[matching(features, rule)]) for cluster, rule in seeded if rule.name]


def anchored_names(features: Features, fitting: Fitting, clustering: Clustering) -> dict[int, str]:
    """A cluster keeps the name of the rule that seeded it if most of that rule's rows stayed in it."""
    return {
        cluster: name
        for cluster, name, now in _anchored(features, fitting, clustering)
        if np.mean(now == cluster) > 0.5
    }


def start_notices(features: Features, fitting: Fitting, clustering: Clustering) -> list[Notice]:
    """How far the fit went from what the user gave."""
    found = [
        Notice(
            f"Of the {count(len(now), 'row')} that the rule '{name}' matches, "
            f"{np.count_nonzero(now == cluster):,} ended in segment {cluster + 1}, "
            f"which has {clustering.sizes[cluster]:,}.",
            code="rows-seeded",
        )
        for cluster, name, now in _anchored(features, fitting, clustering)
    ]
    given = len(fitting.centers) if fitting.init == "manual" else 0
    if fitting.init == "rules" and len(fitting.rules) > 1:  # one rule alone gives every centre
        given = len(fitting.rules)
    if clustering.trace and 0 < given < clustering.k:
        told = f"You gave {given} of the {clustering.k} starting centres; k-means++ chose the rest."
        found.append(Notice(told, code="start-completed", option="k"))
    return found


def example_rule(features: Features) -> Rule:
    """A rule that holds for about half the rows, to be edited."""
    if not (usable := features.described if features.kind == "text" else features.fitted):
        told = "Rules need a column besides the text. Choose another start."
        raise InputError(told, option="init")
    column = features.values[usable[0]].iloc[features.rows].dropna().sort_values()
    comparison = ">=" if column.dtype.kind in "ifM" else "="
    middle = {"column": column.name, "comparison": comparison, "value": as_written(column.iloc[len(column) // 2])}
    return Rule.of(name="My segment", conditions=[middle])


def example_centers(features: Features, clustering: Clustering) -> list[dict[str, str]]:
    """Each cluster's median or commonest value per column, to be edited. Never a real row: settings get saved."""
    if features.kind == "text":
        told = "A centre cannot be typed for text. Start from business rules on other columns instead."
        raise InputError(told, option="init")
    rows = features.values[list(features.fitted)].iloc[features.rows].groupby(clustering.labels)
    typical = rows.agg(_typical)
    lines = typical.loc[0:].drop_duplicates().to_dict("records")
    return [{str(name): as_written(value) for name, value in line.items() if pd.notna(value)} for line in lines]


def _typical(cells: pd.Series) -> Any:
    return cells.median() if cells.dtype.kind in "ifM" else cells.mode().get(0)


def _as_rows(features: Features, centers: tuple[dict[str, float | str], ...]) -> pd.DataFrame:
    """A column that a centre leaves out is missing, which the Encoder fills with its typical value."""
    for name in {name for center in centers for name in center} - set(features.fitted):
        require_columns(features.values, [name])
        told = f"A centre sets '{name}', which is not fitted. The fitted columns: {listed(features.fitted)}."
        raise InputError(told, column=name, option="centers")
    typed = [{name: typed_value(features.values[name], value) for name, value in center.items()} for center in centers]
    return pd.DataFrame(typed, columns=list(features.fitted))
