"""From a saved Model back to its analysis."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kmapp.analysis.face import Analysis
from kmapp.analysis.given import Given
from kmapp.analysis.viewing import saved_view_notices
from kmapp.engine.clustering import Clustering
from kmapp.engine.geometry import Geometry
from kmapp.methods import cluster, job_for
from kmapp.methods.job import Job
from kmapp.methods.shaping import shaped_fit
from kmapp.model import Model, load_model
from kmapp.model.fingerprint import Fingerprint
from kmapp.model.restoring import saved_features, saved_table
from kmapp.prepare import Features
from kmapp.segments.edits import Edits


def restore(model: Model | str | Path, source: Any, *, name: str | None = None, **reading: Any) -> Analysis:
    """The analysis that a model was saved from, on its own table or on any other that has its columns.

    The segments keep their numbers, names and notes, and are not fitted again until a setting is changed.

    Parameters
    ----------
    model : Model or path
    source : path, bytes, DataFrame or Table
        It may have been sorted, corrected or extended since. A notice says how it differs.
    name : str, optional
        What to call the table; the file's name by default.
    **reading
        Overrides for how a file is read, in place of the saved ones.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import kmapp
    >>> flowers = kmapp.load_sample("iris").frame
    >>> model = kmapp.analyze(flowers, k=3).with_edits(1, name="Mine").model
    >>> restored = kmapp.restore(model, flowers[:140])
    >>> restored.names[0], "10 rows fewer" in " ".join(restored.notices)
    ('Mine', True)
    """
    model = model if isinstance(model, Model) else load_model(model)
    table, settings = saved_table(model, source, name, reading)
    features = saved_features(model, table, settings)
    now = Fingerprint.taken(model.encoder, model.tailoring.extended(table.frame))
    clustering = _saved_clustering(model, features, same_table=now.in_order == model.fingerprint.in_order)
    given = Given(
        settings,
        features,
        clustering,
        names=model.names,
        notices=(model.fingerprint.compared(now, table.name), *saved_view_notices(features.view)),
    )
    analysis, edits = Analysis(table, settings, given=given), Edits(value_column=model.value_column)
    for at, segment in enumerate(model.segments):
        if remark := segment.remark:
            edits = edits.remarked(analysis.segments, at, **remark)
    return replace(analysis, edits=edits).with_edits(deck=model.deck)


def _saved_clustering(model: Model, features: Features, same_table: bool) -> Clustering:
    centers, shaped = model.centers, model.geometry.shaped
    k = len(shaped.centers if shaped else centers)
    job = job_for(features, k, model.settings.fitting, lambda: k)
    if not shaped:
        return _fit_at(job, model.geometry, centers, same_table)
    original = _fit_at(job, model.geometry.unshaped, np.array(shaped.centers), same_table)
    return shaped_fit(job, original, shaped, centers)


def _fit_at(job: Job, geometry: Geometry, centers: np.ndarray, same_table: bool) -> Clustering:
    """A refit, which can be replayed, if it ends on the saved centres; otherwise those centres as they are."""
    if same_table:
        refit = cluster(job)
        if np.array_equal(refit.centers, centers) and refit.geometry.but_for_ties() == geometry.but_for_ties():
            return refit
    return replace(job, geometry=geometry).placed(centers)
