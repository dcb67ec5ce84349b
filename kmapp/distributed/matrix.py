"""A part as prepared rows, with the same rows left out as in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.distributed.parts import Part
from kmapp.distributed.types import Types
from kmapp.errors import InputError
from kmapp.phrases import number
from kmapp.prepare import Encoder
from kmapp.prepare.cells import as_numbers
from kmapp.prepare.other_data import unusable_reason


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

    types: Types
    encoder: Encoder
    weight_column: str | None
    weight_codes: tuple[float, ...]
    drop_gaps: bool

    def prepared(self, frame: pd.DataFrame) -> Prepared:
        read, weights = self.encoder.read(frame), self._weights(frame)
        gaps = self.encoder.gap_counts(read)
        unwanted = (
            {"a value is missing": gaps > 0}
            if self.drop_gaps
            else {unusable_reason(self.encoder): 2 * gaps > len(read)}
        )
        if weights is not None:
            unwanted["the weight is zero or missing"] = ~(np.isfinite(weights) & (weights > 0))
        kept, excluded = np.ones(len(frame), bool), {}
        for reason, marked in unwanted.items():
            excluded[reason] = np.flatnonzero(kept & marked)
            kept &= ~marked
        rows = np.flatnonzero(kept)
        X = self.encoder.encode(read, None if kept.all() else rows)
        return Prepared(X, None if weights is None else weights[rows], rows, excluded)

    def matrices(self, part: Part) -> Iterator[Prepared]:
        """Only the columns that are fitted are read."""
        columns = dict.fromkeys([*self.encoder.sources, *filter(None, [self.weight_column])])
        for batch in part.batches(columns):
            if len((prepared := self.prepared(self.types.table(batch, columns).frame)).X):
                yield prepared

    def _weights(self, frame: pd.DataFrame) -> np.ndarray | None:
        if not self.weight_column:
            return None
        weights = as_numbers(frame[self.weight_column])
        weights = np.where(np.isin(weights, self.weight_codes), np.nan, weights)
        if (weights < 0).any():
            raise InputError(
                f"Row weights cannot be negative, and '{self.weight_column}' goes down to "
                f"{number(np.nanmin(weights))}. Give it another role."
            )
        return weights
