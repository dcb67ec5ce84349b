"""The one pipeline behind the pages, the command line and Python."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kmapp.analysis.pipeline import LONGEST_NAME, Analysis
from kmapp.model import Model, load_model, restoring
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits
from kmapp.settings import Settings

__all__ = ["LONGEST_NAME", "Analysis", "analyze", "restore"]


def analyze(source: Any, **options: Any) -> Analysis:
    """Segment a file, a Table or a DataFrame. Keywords mirror the options of `kmapp cluster`."""
    settings = Settings().with_options(**options)
    analysis = Analysis(open_table(source, settings), settings)
    _ = analysis.clustering  # so that bad input is refused here
    return analysis


def restore(model: Model | str | Path, source: Any) -> Analysis:
    """The analysis that a saved model came from, given its table again."""
    model = model if isinstance(model, Model) else load_model(model)
    analysis = Analysis(open_table(source, model.settings), model.settings, saved=model)
    restoring.require_its_table(model, analysis.table)
    edits = Edits(value_column=model.value_column)
    for at, (segment, name) in enumerate(zip(model.segments, analysis.names, strict=True)):
        kept = segment.name if segment.named_by_user or segment.name != name else ""
        edits = edits.remarked(analysis.segments, at, kept, segment.note)
    return replace(analysis, edits=edits)
