"""Getting a saved analysis back exactly, even from a kmapp whose defaults or search were different."""

from dataclasses import replace

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.methods import METHODS
from kmapp.methods.distances import embedded
from kmapp.methods.job import Job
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
    features = prepare(table, preparation, METHODS[model.settings.fitting.method].uses_categories)
    if set(features.fitted) != set(model.columns):
        features = prepare(table, preparation.changed(columns=model.columns))
    features = embedded(features, model.settings.fitting.metric)
    if features.encoder == model.encoder:
        return features
    return replace(features, encoder=model.encoder, X=model.encoder.apply(table.frame.iloc[features.rows]))


def saved_clustering(model: Model, job: Job, refit: Clustering) -> Clustering:
    """The refit, which can be replayed, if it ended on the saved centres; otherwise those centres as they are."""
    centers = model.centers
    if np.array_equal(refit.centers, centers) and refit.geometry == model.geometry:
        return refit
    return replace(job, geometry=model.geometry).placed(centers)
