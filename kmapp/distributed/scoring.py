"""New rows in parts, assigned to saved segments."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kmapp.distributed.files import find_files
from kmapp.distributed.labelling import label_parts, unread_notices
from kmapp.distributed.output import check_output, drafting
from kmapp.distributed.parts import split
from kmapp.distributed.sample import draw_sample
from kmapp.distributed.scheduler import LOCAL, connected
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.model import Model, Scores, load_model
from kmapp.settings import Reading


@dataclass(frozen=True, eq=False)
class _Overall(Scores):
    """Scores with sizes but no rows, to word the drift and the notices as in memory."""

    totals: np.ndarray = field(default_factory=lambda: np.empty(0))
    all_counts: tuple[int, int] = (0, 0)

    @property
    def sizes(self) -> np.ndarray:
        return self.totals

    @property
    def counts(self) -> tuple[int, int]:
        return self.all_counts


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
    files, out, overrides = find_files(pattern), Path(out) if out else None, Reading.of(**model.reading_for(**reading))
    if out:
        check_output(out, pattern, files)
    with drafting(out) as draft, connected(scheduler) as workers:
        parts = split(workers, files, overrides)
        sample = draw_sample(workers, parts, "table", overrides)
        some = np.flatnonzero(sample.by_chance)
        trial = model.score(sample.only(some[:: 1 + len(some) // 1000]))  # a missing column is refused before the pass
        found, unread = label_parts(workers, parts, sample.types, partial(_score, model=model), draft)
        sizes, unusual, unseen, unreadable = (sum(some[1:], some[0]) for some in zip(*found, strict=True))
        others = unread_notices({name: cells for name, cells in unread.items() if name not in unreadable})
        table = replace(trial.table, notices=(*sample.table.notices, *others), decisions=sample.types.decisions)
        nobody = trial.placement.nowhere(0)
        overall = _Overall(
            model,
            table,
            nobody,
            np.empty(0, bool),
            dict(unseen),
            dict(unreadable),
            trial.rescaled,
            totals=sizes,
            all_counts=(sample.rows, unusual),
        )
        return overall.summary()


def _score(table: Table, model: Model) -> tuple[pd.DataFrame, tuple[Any, ...]]:
    scores = model.score(table)
    return scores.added(), (scores.sizes, int(scores.unusual.sum()), Counter(scores.unseen), Counter(scores.unreadable))
