"""What an analysis hands over: its notices, its summary and the labelled table."""

from typing import Any

import numpy as np
import pandas as pd

from kmapp.analysis.description import Description
from kmapp.engine.placement import Placement
from kmapp.errors import Notice
from kmapp.io.write import with_added
from kmapp.model.results import per_segment, result_columns, with_derived

NOISE_REASON = "noise: in no dense group"


def notices(description: Description) -> tuple[Notice, ...]:
    fit = description.fit
    return (*fit.prepared.table.notices, *fit.features.notices, *description.notices)


def summary(description: Description) -> dict[str, Any]:
    """Plain values, ready for JSON. Means are of the original values; a yes/no column's is its share of yes.

    Shares and means are weighted if the rows are, and sizes count rows.
    """
    fit = description.fit
    measures = [found[0] for found in map(fit.profiles.by_column.get, fit.features.fitted) if found]
    averaged = [one for one in measures if not one.is_date and (one.level is None or one.is_yes)]
    segments = [
        {
            "id": at + 1,
            "name": card.name,
            "size": int(card.size),
            "share": float(card.share),
            "means": {one.column: _plain(one.mean[at]) for one in averaged},
        }
        for at, card in enumerate(description.cards)
    ]
    return {
        "rows": len(fit.prepared.table.frame),
        "rows_clustered": sum(one["size"] for one in segments),
        "weight": fit.profiles.weight_column,
        "effective_rows": float(fit.profiles.effective_rows[-1]),
        "features": list(fit.features.fitted),
        "k": fit.k,
        "inertia": fit.clustering.inertia,
        "silhouette": _plain(fit.silhouette.mean),
        "structure": fit.verdict.structure.level,
        "view": fit.features.view,
        "segments": segments,
        "notices": [str(notice) for notice in notices(description)],
    }


def labelled(description: Description, distances: bool = False) -> pd.DataFrame:
    """Every input row and column, in order, then its segment, or why it has none.

    A soft method adds each row's memberships, and `distances` its distance to every centre. Derived columns come last.
    """
    fit = description.fit
    features, clustering, geometry = fit.features, fit.clustering, fit.clustering.geometry
    placement = Placement.nowhere(len(fit.segments))
    placement.put(features.rows, fit.placement)
    unplaced = {**features.excluded, NOISE_REASON: features.rows[clustering.labels < 0]}
    columns = result_columns(placement, description.names, unplaced)
    measures = {"membership": clustering.memberships(features.X)} if geometry.is_soft else {}
    if distances:
        measures["distance_to"] = geometry.distances(features.X, clustering.centers)
    for prefix, measured in measures.items():
        values = np.full((len(placement.labels), fit.k), np.nan)
        values[features.rows] = measured
        columns |= per_segment(prefix, values)
    columns = with_derived(columns, fit.prepared.table.frame, fit.prepared.frame)
    return with_added(fit.prepared.table, pd.DataFrame(columns, copy=False), fit.prepared.settings.preparation.labels)


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
