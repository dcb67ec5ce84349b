"""The table as numbers to cluster."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kmapp.analysis.given import Given
from kmapp.analysis.memory import Memory, remembered
from kmapp.analysis.viewing import takes_views, view_notices, wanted_view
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
from kmapp.segments.sketches import Sketcher
from kmapp.selection.views.applying import viewed
from kmapp.selection.views.search import Search
from kmapp.selection.views.spaces import View
from kmapp.settings import Settings
from kmapp.settings.shaping import DataKind


@dataclass(frozen=True, eq=False)
class Prepared:
    """Its key covers the table, the preparation, the view, and a distance that reshapes the space."""

    table: Table
    settings: Settings
    memory: Memory
    given: Given | None = None

    @cached_property
    def key(self) -> Hashable:
        return self.key_under(self.settings)

    def key_under(self, settings: Settings) -> Hashable:
        metric = settings.fitting.metric
        view = settings.preparation.view, wanted_view(settings)
        return self._plain_key(settings), view, metric if metric in RESHAPING else None

    def _plain_key(self, settings: Settings) -> Hashable:
        categories = METHODS[settings.fitting.method].uses_categories
        return self.table.digest, settings.preparation.model_dump_json(exclude={"view"}), categories

    @property
    def _given_features(self) -> Features | None:
        return self.given.features if self.given and self.key_under(self.given.settings) == self.key else None

    @property
    def features(self) -> Features:
        if given := self._given_features:
            return given
        plain = self.plain_features
        is_plain = not self.view and self.settings.preparation.view in ("auto", "plain")
        return plain if is_plain and not self._reshapes(plain) else self._changed_features()

    def _reshapes(self, features: Features) -> bool:
        return self.settings.fitting.metric in RESHAPING or features.natural_metric == "cosine"

    @remembered
    def _changed_features(self) -> Features:
        features, view = self.plain_features, self.view
        if view:
            features = viewed(self.table, self.settings.preparation, features, view)
        features = replace(features, notices=(*view_notices(self.search, self.settings, view), *features.notices))
        return embedded(features, self.settings.fitting.metric) if self._reshapes(features) else features

    @property
    def plain_features(self) -> Features:
        """The table as the preparation alone leaves it, whatever the view and the distance."""
        preparation, categories = self.settings.preparation, METHODS[self.settings.fitting.method].uses_categories
        key = self._plain_key(self.settings)
        return self.memory.get(prepare, key, lambda: prepare(self.table, preparation, categories))

    @property
    def is_as_prepared(self) -> bool:
        """Whether no view, distance or saved model has changed the space."""
        return not self._given_features and self.features.X is self.plain_features.X

    @property
    def search(self) -> Search:
        key = self._plain_key(self.settings)
        return self.memory.get(Search, key, lambda: Search.of(self.plain_features, self.settings.preparation))

    @property
    def view(self) -> View | None:
        """The view in use; None for the plain one."""
        name = given.view if (given := self._given_features) else wanted_view(self.settings)
        if name == "plain" or not self.search.applies:
            return None
        view = self.search.best if name == "auto" else self.search.view(name)
        return None if view is self.search.plain else view

    @property
    def offered_view(self) -> View | None:
        """A clearly better view that is not in use only because of what the user has set."""
        fitting = self.settings.fitting
        if self.settings.preparation.view != "auto" or self.features.view != "plain" or not takes_views(fitting):
            return None
        return self.search.best if self.search.applies and self.search.best is not self.search.plain else None

    @property
    def frame(self) -> pd.DataFrame:
        """The table's cells, and then the derived columns."""
        return self.features.tailoring.extended(self.table.frame)

    @property
    def units(self) -> dict[str, str]:
        return self.table.units | units_of(self.features.tailoring)

    def sketcher(self, table: Table | None = None) -> Sketcher:
        """For this table, or for the one that it was read as."""
        frame, digest = (table or self.table).frame, (table or self.table).digest
        return self.memory.get(Sketcher, digest, lambda: Sketcher.of(frame))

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
        rows = self.table.part.rows[rows] if self.table.part else rows
        return [
            f"Row {row + 1:,}" if pd.isna(label) else as_written(label)
            for row, label in zip(rows.tolist(), labels, strict=True)
        ]
