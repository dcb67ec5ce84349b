"""A part as prepared rows, with the same rows left out as in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmapp.distributed.parts.splitting import Part
from kmapp.io.schema.fields import Schema
from kmapp.prepare import Encoder
from kmapp.prepare.rows import row_weights, usable_rows
from kmapp.prepare.tailoring.saved import Tailoring


@dataclass(frozen=True, eq=False)
class Prepared:
    X: np.ndarray
    weights: np.ndarray | None
    rows: np.ndarray  # the position of each row of X in its batch
    excluded: dict[str, np.ndarray]

    @property
    def masses(self) -> np.ndarray:
        return np.ones(len(self.X)) if self.weights is None else self.weights


@dataclass(frozen=True)
class Recipe:
    """Everything that a worker needs to turn stored cells into rows to cluster."""

    schema: Schema
    encoder: Encoder
    weight_column: str | None
    weight_codes: tuple[float, ...]
    drop_gaps: bool
    tailoring: Tailoring

    def prepared(self, frame: pd.DataFrame) -> Prepared:
        frame = self.tailoring.extended(frame)
        read, filtered = self.encoder.read(frame), self.tailoring.failing(frame)
        weights = row_weights(frame[self.weight_column], self.weight_codes) if self.weight_column else None
        kept = usable_rows(self.encoder, self.encoder.missing_counts(read), weights, self.drop_gaps, filtered)
        X = self.encoder.encode(read, kept.rows if kept.excluded else None)
        return Prepared(X, None if weights is None else weights[kept.rows], kept.rows, kept.excluded)

    def matrices(self, part: Part) -> Iterator[Prepared]:
        """Only the columns that the fit depends on are read."""
        wanted = [*self.encoder.sources, *filter(None, [self.weight_column])]
        recipe = replace(self, tailoring=self.tailoring.needed_for(wanted))
        columns = recipe.tailoring.raw_columns(wanted)
        for batch in part.batches(columns):
            if len((prepared := recipe.prepared(batch.table(self.schema.only(columns)).frame)).X):
                yield prepared
