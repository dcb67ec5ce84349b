"""What an analysis hands over: its notices, summary, labelled table and model."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kmapp.engine.placement import Placement
from kmapp.errors import InputError, Notice
from kmapp.io.write import with_added
from kmapp.methods import METHODS
from kmapp.methods.starts import start_notices
from kmapp.model import Model, Segment
from kmapp.model.saved import FORMAT, fingerprint, reaches
from kmapp.model.scoring import per_segment, result_columns
from kmapp.phrases import count

if TYPE_CHECKING:
    from kmapp.analysis.pipeline import Analysis

NOISE_REASON = "noise: in no dense group"


def fit_notices(analysis: "Analysis") -> tuple[Notice, ...]:
    found, trace = list(analysis.clustering.notices), analysis.clustering.trace
    found += start_notices(analysis.features, analysis.settings.fitting, analysis.clustering)
    if trace and trace.stop == "limit":
        told = f"The fit hit its limit of {count(trace.iterations, 'iteration')} before it settled. Raise the limit."
        found.append(Notice(told, warning=True))
    if empty := int(np.count_nonzero(analysis.clustering.sizes == 0)):
        found.append(Notice(f"{count(empty, 'segment')} ended with no rows. Choose a smaller k.", warning=True))
    if analysis.settings.fitting.metric == "gower" and not any(
        one.type == "category" for one in analysis.features.encoder.columns
    ):
        found.append(Notice("Gower's distance can mix categories with numbers, but no category is set to be fitted."))
    for remark in analysis.edits.remarks:
        if remark.name and remark not in analysis.remarks.values():
            found.append(
                Notice(f"No segment now matches the one you named '{remark.name}'; it is kept in case one does.")
            )
    return tuple(found)


def summary(analysis: "Analysis") -> dict[str, Any]:
    """Plain values, ready for JSON. Means are of the original values; a yes/no column's is its share of yes."""
    averaged = [found[0] for found in map(analysis.profiles.by_column.get, analysis.features.fitted) if found]
    averaged = [m for m in averaged if not m.is_date and (m.level is None or m.is_yes)]
    segments = [
        {"id": at + 1, "name": name, "size": int(size), "means": {m.column: _plain(m.mean[at]) for m in averaged}}
        for at, (name, size) in enumerate(zip(analysis.names, analysis.clustering.sizes, strict=True))
    ]
    return {
        "rows": len(analysis.table.frame),
        "rows_clustered": int(analysis.clustering.sizes.sum()),
        "features": list(analysis.features.fitted),
        "k": analysis.k,
        "inertia": analysis.clustering.inertia,
        "silhouette": _plain(analysis.silhouette.mean),
        "structure": analysis.verdict.structure.level,
        "segments": segments,
        "notices": [str(notice) for notice in analysis.notices],
    }


def labelled(analysis: "Analysis", distances: bool) -> pd.DataFrame:
    """Every input row and column, in order, then its segment, or why it has none.

    A soft method adds each row's memberships, and `distances` its distance to every centre.
    """
    features, fit, placement = analysis.features, analysis.clustering, Placement.nowhere(len(analysis.segments))
    placement.put(features.rows, analysis.placement)
    columns = result_columns(
        placement, analysis.names, {**features.excluded, NOISE_REASON: features.rows[fit.labels < 0]}
    )
    measures = {"membership": fit.geometry.memberships} if fit.geometry.is_soft else {}
    for prefix, measure in (measures | ({"distance_to": fit.geometry.between} if distances else {})).items():
        values = np.full((len(placement.labels), fit.k), np.nan)
        values[features.rows] = measure(features.X, fit.centers)
        columns |= per_segment(prefix, values)
    return with_added(analysis.table, pd.DataFrame(columns, copy=False))


def cannot_score(analysis: "Analysis") -> str:
    return (
        f"{METHODS[analysis.settings.fitting.method].title} has no centres to assign new rows by, so it cannot be "
        "saved as a model. Use k-means, k-medians, k-medoids, fuzzy c-means or a Gaussian mixture."
    )


def model(analysis: "Analysis") -> Model:
    """What it takes to score new rows, or to restore this analysis later."""
    features, clustering, read = analysis.features, analysis.clustering, analysis.table.decisions
    if not clustering.scorable:
        raise InputError(cannot_score(analysis))
    far = analysis.cached("reaches", None, lambda: reaches(analysis.unclipped_distances, clustering.labels, analysis.k))
    named = {at for at, remark in analysis.remarks.items() if remark.name}
    segments = [
        Segment(name=card.name, named_by_user=at in named, note=card.note, size=card.size, center=center, reach=far[at])
        for at, (card, center) in enumerate(zip(analysis.cards, clustering.centers.tolist(), strict=True))
    ]
    return Model.of(
        kmapp_model=FORMAT,
        settings=analysis.settings,
        encoder=features.encoder,
        geometry=clustering.geometry,
        segments=tuple(segments),
        fingerprint=analysis.from_features(
            "fingerprint", None, lambda: fingerprint(features.encoder, analysis.table.frame)
        ),
        label_column=features.label_column,
        value_column=analysis.edits.value_column,
        date_order=read.date_order,
        decimal_comma=read.decimal == ",",
        units={name: read.units[name][0] for name in features.fitted if len(read.units.get(name, ())) == 1},
    )


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
