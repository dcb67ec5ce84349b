"""A part as prepared rows, with the same rows left out as in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.distributed.parts.splitting import Part
from kmapp.io.schema.fields import Schema
from kmapp.prepare import Encoder
from kmapp.prepare.rows import row_weights, usable_rows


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

    def prepared(self, frame: pd.DataFrame) -> Prepared:
        read = self.encoder.read(frame)
        weights = row_weights(frame[self.weight_column], self.weight_codes) if self.weight_column else None
        kept = usable_rows(self.encoder, self.encoder.gap_counts(read), weights, self.drop_gaps)
        X = self.encoder.encode(read, kept.rows if kept.excluded else None)
        return Prepared(X, None if weights is None else weights[kept.rows], kept.rows, kept.excluded)

    def matrices(self, part: Part) -> Iterator[Prepared]:
        """Only the columns that are fitted are read."""
        columns = dict.fromkeys([*self.encoder.sources, *filter(None, [self.weight_column])])
        for batch in part.batches(columns):
            if len((prepared := self.prepared(batch.table(self.schema.only(columns)).frame)).X):
                yield prepared
