"""The table as numbers to cluster."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kmapp.analysis.given import Given
from kmapp.analysis.memory import Memory, remembered
from kmapp.io import Table
from kmapp.methods import METHODS
from kmapp.methods.distances import RESHAPING, embedded
from kmapp.phrases import as_written
from kmapp.prepare import Features, plan_columns, prepare
from kmapp.prepare.checkup import review
from kmapp.prepare.checkup.findings import CheckUp, check_up
from kmapp.prepare.kinds import recipes
from kmapp.prepare.kinds.recognition import Offer
from kmapp.prepare.tailoring.tailor import tailored, units_of
from kmapp.settings import Settings
from kmapp.settings.shaping import DataKind


@dataclass(frozen=True, eq=False)
class Prepared:
    """Its key covers the table, the preparation, and a distance that reshapes the space."""

    table: Table
    settings: Settings
    memory: Memory
    given: Given | None = None

    @cached_property
    def key(self) -> Hashable:
        return self.key_under(self.settings)

    def key_under(self, settings: Settings) -> Hashable:
        metric = settings.fitting.metric
        return self._plain_key(settings), metric if metric in RESHAPING else None

    def _plain_key(self, settings: Settings) -> Hashable:
        categories = METHODS[settings.fitting.method].uses_categories
        return self.table.digest, settings.preparation.model_dump_json(), categories

    @property
    def features(self) -> Features:
        if self.given and self.key_under(self.given.settings) == self.key:
            return self.given.features
        if self.settings.fitting.metric in RESHAPING or self.plain_features.natural_metric == "cosine":
            return self._embedded()
        return self.plain_features

    @property
    def plain_features(self) -> Features:
        """The table as the preparation alone leaves it, whatever the distance."""
        preparation, categories = self.settings.preparation, METHODS[self.settings.fitting.method].uses_categories
        key = self._plain_key(self.settings)
        return self.memory.get(prepare, key, lambda: prepare(self.table, preparation, categories))

    @remembered
    def _embedded(self) -> Features:
        return embedded(self.plain_features, self.settings.fitting.metric)

    @property
    def frame(self) -> pd.DataFrame:
        """The table's cells, and then the derived columns."""
        return self.features.tailoring.extended(self.table.frame)

    @property
    def units(self) -> dict[str, str]:
        return self.table.units | units_of(self.features.tailoring)

    @remembered
    def recognised(self) -> tuple[DataKind, tuple[Offer, ...]]:
        """The kind of data, and the others on offer. From the roles alone, so known even if preparing is refused."""
        preparation = self.settings.preparation
        table = tailored(self.table, preparation).table
        plan = plan_columns(table, preparation)
        return recipes.kind_of(plan, table, preparation), recipes.offered(table, plan, preparation)

    @remembered
    def check_up(self) -> CheckUp:
        return check_up(self.features, self.settings.preparation)

    @remembered
    def before_and_after(self, column: str) -> review.Change:
        return review.before_and_after(self.features, column)

    def row_names(self, positions: Sequence[int] | np.ndarray) -> list[str]:
        """For positions in X: the row's label, or else its number in the table."""
        rows, column = self.features.rows[positions], self.features.label_column
        labels = self.frame[column].iloc[rows].tolist() if column else [None] * len(rows)
        return [
            f"Row {row + 1:,}" if pd.isna(label) else as_written(label)
            for row, label in zip(rows.tolist(), labels, strict=True)
        ]
