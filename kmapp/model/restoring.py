"""Getting a saved analysis back exactly, even from a kmapp whose defaults or search were different."""

from dataclasses import replace

import numpy as np

from kmapp.data import Table
from kmapp.engine.clustering import Clustering
from kmapp.engine.rows import assigned
from kmapp.errors import InputError
from kmapp.model.saved import Model, fingerprint
from kmapp.prepare import Features, prepare


def require_its_table(model: Model, table: Table) -> None:
    if not set(model.columns) <= set(table.frame) or fingerprint(model.encoder, table.frame) != model.fingerprint:
        raise InputError(
            f"'{table.name}' is not the table that this model was fitted on, so the analysis cannot be restored. "
            "Open that table, or score this one instead."
        )


def saved_features(model: Model, table: Table) -> Features:
    preparation = model.settings.preparation
    features = prepare(table, preparation)
    if set(features.fitted) != set(model.columns):
        features = prepare(table, preparation.changed(columns=model.columns))
    if features.encoder == model.encoder:
        return features
    return replace(features, encoder=model.encoder, X=model.encoder.apply(table.frame.iloc[features.rows]))


def saved_clustering(model: Model, features: Features, refit: Clustering) -> Clustering:
    """The refit, which can be replayed, if it ended on the saved centres; otherwise those centres as they are."""
    centers = model.centers
    if np.array_equal(refit.centers, centers):  # type: ignore[arg-type]
        return refit
    labels, tally = assigned(features.X, centers, features.weights)
    return Clustering(labels, tally.inertia, centers)
