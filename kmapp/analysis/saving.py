"""An analysis as a saved Model."""

import numpy as np

from kmapp.analysis.description import Description
from kmapp.analysis.explaining import unclipped_distances_of
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.errors import InputError
from kmapp.io.schema.fields import Schema
from kmapp.methods import METHODS
from kmapp.methods.sizes import parted_rows
from kmapp.model import Model, Segment
from kmapp.model.fingerprint import Fingerprint
from kmapp.model.saved import FORMAT, radii
from kmapp.model.schema import schema_of
from kmapp.phrases import count
from kmapp.prepare import Features
from kmapp.prepare.rows import too_empty_reason
from kmapp.prepare.tailoring import lassos
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.settings import Settings


def cannot_score(settings: Settings) -> str:
    return (
        f"{METHODS[settings.fitting.method].title} has no centres to assign new rows by, so it cannot be "
        "saved as a model. Use k-means, k-medians, k-medoids, fuzzy c-means, a Gaussian mixture or latent classes."
    )


def model_of(description: Description) -> Model:
    """What it takes to score new rows, or to restore this analysis later."""
    fit = description.fit
    features, clustering, table = fit.features, fit.clustering, fit.prepared.table
    if not clustering.scorable:
        raise InputError(cannot_score(fit.settings), code="no-centres", option="method")
    weights = None if features.weights is None else np.bincount(clustering.labels, features.weights, fit.k)
    segments = [
        Segment(
            name=card.name,
            named_by_user=at in description.remarks and bool(description.remarks[at].name),
            note=card.note,
            action=card.action,
            size=card.size,
            weight=None if weights is None else weights[at] * card.size / max(clustering.sizes[at], 1),
            center=clustering.centers[at].tolist(),
            radius=_radii(fit)[at],
        )
        for at, card in enumerate(description.cards)
    ]
    return Model.of(
        kmapp_model=FORMAT,
        settings=fit.settings_in_effect,
        table_schema=_schema(fit.prepared),
        rollup=table.rollup,
        tailoring=_tailoring(features),
        encoder=features.encoder,
        geometry=clustering.geometry,
        segments=tuple(segments),
        fingerprint=_fingerprint(fit.prepared),
        label_column=features.label_column,
        value_column=description.edits.value_column,
        valued_by=description.value.columns if description.value else (),
        deck=description.edits.deck,
        weight_column=features.weight_column,
        weight_codes=features.plan[features.weight_column].codes if features.weight_column else (),
        caveats=_caveats(fit),
    )


def _tailoring(features: Features) -> Tailoring:
    return features.tailoring.needed_for([*features.fitted, features.weight_column])


@remembered
def _radii(fit: Fit) -> list[float]:
    return radii(unclipped_distances_of(fit), fit.clustering.labels, fit.k)


@remembered
def _schema(prepared: Prepared) -> Schema:
    features, rollup = prepared.features, prepared.table.rollup
    of_lines = [*rollup.parts.values(), *rollup.uncounted, *rollup.returns] if rollup else []
    others = [features.label_column, features.weight_column, *of_lines]
    return schema_of(prepared.table, features.encoder, others, _tailoring(features))


@remembered
def _fingerprint(prepared: Prepared) -> Fingerprint:
    return Fingerprint.taken(prepared.features.encoder, prepared.frame)


@remembered
def _caveats(fit: Fit) -> tuple[str, ...]:
    """A model holds no rows, so it cannot repeat a step that looked at a row's neighbours or set the row aside."""
    features, clustering, told = fit.features, fit.clustering, []
    encoder = features.encoder
    if part := fit.prepared.table.part:
        told.append(
            f"These segments divide only the segment '{part.segment}' of a larger table, and scoring gives one to any "
            "row. Pick that segment's rows first, with the whole table's model."
        )
    if as_of := fit.settings.shaping.as_of:
        told.append(
            f"The fit counted lines up to {as_of}. Scoring counts back from the last date in the lines that it is "
            "given, unless it is given an as-of date of its own."
        )
    for reason, rows in features.excluded.items():
        if reason in lassos.REASONS.values():
            told.append(
                "A lasso holds for the fitted table only, so scoring gives a segment to the rows that it set aside: "
                f"{len(rows):,} ({reason})."
            )
        elif reason not in (too_empty_reason(encoder), *features.tailoring.reasons):
            told.append(
                f"Scoring gives a segment to rows that the fit set aside: {len(rows):,} in its table ({reason})."
            )
    if parted := parted_rows(features.X, clustering):
        told.append(
            "The size limits parted rows that are alike, and scoring gives such rows one segment. "
            f"That puts {count(parted, 'row')} of the fitted table in another."
        )
    if fit.settings.preparation.missing == "knn":
        X = encoder.encode(encoder.read(fit.prepared.frame), features.rows)
        moved = np.count_nonzero(clustering.geometry.place(X, clustering.centers).labels != clustering.labels)
        told.append(
            "The fit filled missing numbers from similar rows, and scoring fills them with the median. "
            f"That puts {count(int(moved), 'row')} of the fitted table in another segment."
        )
    return tuple(told)
