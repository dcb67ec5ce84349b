"""New rows in parts, assigned to saved segments."""

from dataclasses import replace
from functools import partial, reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kmapp.distributed.parts.files import find_files
from kmapp.distributed.parts.labelling import label_parts
from kmapp.distributed.parts.output import check_output, drafting
from kmapp.distributed.parts.splitting import split
from kmapp.distributed.sample import draw_sample
from kmapp.distributed.scheduler import LOCAL, connected
from kmapp.errors import InputError
from kmapp.io import Decisions, Table
from kmapp.model import Model, load_model
from kmapp.model.drift import Totals
from kmapp.model.rows import already_read, applied_schema, require_usable
from kmapp.model.scoring import score
from kmapp.settings import Reading


def score_files(
    model: Model | str | Path,
    pattern: str | Path,
    scheduler: str = LOCAL,
    out: str | Path | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """The summary that `Scores.summary` gives. Keywords override how files are read."""
    model = model if isinstance(model, Model) else load_model(model)
    if (kind := model.settings.shaping.kind) in ("transactions", "image"):
        raise InputError(f"A model of the kind '{kind}' cannot score on a scheduler. Leave out --scheduler.")
    files, out, overrides = find_files(pattern), Path(out) if out else None, Reading.of(**reading)
    if out:
        check_output(out, pattern, files)
    with drafting(out) as draft, connected(scheduler) as workers:
        parts = split(workers, files, overrides, model.columns)
        sample = draw_sample(workers, parts, "table", overrides, applied_schema(model))
        require_usable(model, already_read(model, sample.table))  # before the long pass
        drawn = replace(sample.only(np.flatnonzero(sample.by_chance)), decisions=Decisions())
        totals, _ = label_parts(workers, parts, sample.table, partial(_score, model=model), draft)
        return replace(score(model, already_read(model, drawn)).overview, totals=reduce(add, totals)).summary()


def _score(table: Table, model: Model) -> tuple[pd.DataFrame, Totals]:
    scores = score(model, already_read(model, table))
    return scores.added(), scores.overview.totals
