"""Gathering from an analysis all that a report is told from."""

from functools import partial

import numpy as np
import pandas as pd

from kmapp.analysis.description import Description
from kmapp.analysis.explaining import examples_of, quotations_of, rules_of
from kmapp.analysis.fit import Fit
from kmapp.analysis.outputs import labelled
from kmapp.analysis.surveys import crosstab_of
from kmapp.engine.clustering import Clustering
from kmapp.engine.silhouette import Silhouette
from kmapp.errors import Notice
from kmapp.maps.projection import Projection
from kmapp.phrases import count, number
from kmapp.prepare import Features
from kmapp.prepare.kinds.geometry import unwrapped
from kmapp.reports.content.findings import COMPASS, Findings
from kmapp.reports.content.voice import MOST_SEGMENTS
from kmapp.segments.crosstab import NO_QUESTIONS
from kmapp.segments.measures import as_numbers
from kmapp.segments.naming.places import Places
from kmapp.segments.naming.shapes import typical_series
from kmapp.selection.verdict import convergence, silhouette_band


def gather(description: Description) -> Findings:
    fit, table = description.fit, description.fit.prepared.table
    features, profiles, labels = fit.features, fit.profiles, fit.clustering.labels
    several, projection = len(description.cards) > 1, _projection(fit)
    left_out = {reason: len(rows) for reason, rows in features.excluded.items()}
    left_out["far from every segment"] = int(np.count_nonzero(labels < 0))
    by_hand = [notice for notice in description.notices if notice.code == "shaped"]  # no automatic decisions
    return Findings(
        source=table.name,
        rows=len(table.frame),
        cards=description.cards,
        profiles=profiles,
        settings=fit.settings_in_effect,
        plan=features.plan,
        sizes_limited=bool(fit.clustering.geometry.prices),
        conditions=tuple(requirement.text for requirement in features.tailoring.requirements),
        view=features.view,
        value_column=description.value_column,
        outcomes=description.outcomes,
        left_out={reason: rows for reason, rows in left_out.items() if rows},
        verdict=fit.verdict,
        stability=fit.stability if several else None,
        projection=projection,
        map_labels=labels[projection.shown],
        map_weights=None if features.weights is None else features.weights[projection.shown],
        rules=rules_of(fit, MOST_SEGMENTS),
        every_rule=partial(rules_of, fit),
        reading_notices=table.notices,
        notices=(*features.notices, *(notice for notice in description.notices if notice not in by_hand)),
        fit=_fit_sentences(fit.clustering, fit.silhouette, by_hand),
        examples=tuple(tuple(fit.prepared.row_names(typical[:3])) for typical, _ in examples_of(fit)),
        quotations=quotations_of(fit),
        curves=_curves(features, fit.clustering) if features.kind == "series" else None,
        labelled=partial(labelled, description),
        crosstab=None if features.kind in NO_QUESTIONS else partial(crosstab_of, fit),
    )


def _projection(fit: Fit) -> Projection:
    """Places are drawn where they are, since principal components may turn or mirror them."""
    projection, places = fit.projection(), fit.profiles.particulars
    if not isinstance(places, Places):
        return projection
    rows = fit.features.rows[projection.shown]
    north, east = (as_numbers(fit.features.values[column])[rows] for column in places.columns)
    return Projection(np.stack([unwrapped(east, places.meridian), north], axis=1), projection.shown, COMPASS, "")


def _curves(features: Features, clustering: Clustering) -> pd.DataFrame:
    return pd.DataFrame(typical_series(features, clustering)[0], columns=list(features.encoder.sources))


def _fit_sentences(clustering: Clustering, silhouette: Silhouette, by_hand: list[Notice]) -> tuple[str, ...]:
    original = clustering.original
    told = [convergence(original.trace, original.inertia)] if original.trace else []
    if by_hand:
        told += [f"The fit gave {count(original.k, 'segment')}.", *by_hand]
        told.append("The figures are for the shaped segments, and stability repeats those steps on every refit.")
    scores = f"The inertia is {number(clustering.inertia)}"
    if np.isfinite(silhouette.mean):
        scores += f" and the mean silhouette is {silhouette.mean:.2f} ({silhouette_band(silhouette.mean)})"
    return (*told, f"{scores}, in the prepared space.")
