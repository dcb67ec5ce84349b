"""From a saved Model back to its analysis."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kmapp.analysis.face import Analysis
from kmapp.analysis.given import Given
from kmapp.methods import cluster
from kmapp.model import Model, load_model, restoring
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits


def restore(model: Model | str | Path, source: Any) -> Analysis:
    """The analysis that a saved model came from, given its table again."""
    model = model if isinstance(model, Model) else load_model(model)
    table = open_table(source, model.settings)
    restoring.require_its_table(model, table)
    given = Given(model.settings, restoring.saved_features(model, table))
    analysis = Analysis(table, model.settings, given=given)
    job = analysis.fit.job
    analysis = replace(analysis, given=replace(given, clustering=restoring.saved_clustering(model, job, cluster(job))))
    edits = Edits(value_column=model.value_column)
    for at, (segment, name) in enumerate(zip(model.segments, analysis.names, strict=True)):
        kept = segment.name if segment.named_by_user or segment.name != name else ""
        edits = edits.remarked(analysis.segments, at, kept, segment.note)
    return replace(analysis, edits=edits)
