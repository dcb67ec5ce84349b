"""A prepared table: the matrix to cluster, and everything that was decided on the way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from kmapp.errors import Notice
from kmapp.prepare.encoding.encoder import Encoder
from kmapp.prepare.kinds.text import Mentions
from kmapp.prepare.ordering import value_order
from kmapp.prepare.roles.plan import ColumnPlan, having
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.settings.preparation import ViewName
from kmapp.settings.shaping import DataKind

Metric = Literal["euclidean", "cosine", "dtw"]


@dataclass(frozen=True, eq=False)
class Features:
    """Positions count rows of the table from 0, unless they are said to be of X."""

    X: np.ndarray  # fitted rows x dimensions
    rows: np.ndarray  # the position of each row of X
    weights: np.ndarray | None  # per row of X
    excluded: dict[str, np.ndarray]  # why a row was not clustered -> positions
    values: pd.DataFrame  # the whole table, as the plan interprets its cells
    plan: dict[str, ColumnPlan]
    encoder: Encoder
    filled: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # the rows of X that lacked a value
    clipped: dict[str, np.ndarray] = field(default_factory=dict)  # column -> the rows whose value was pulled in
    distant_group: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # clipped, and close together
    notices: tuple[Notice, ...] = ()
    natural_metric: Metric = "euclidean"  # what this kind of data calls for
    kind: DataKind = "table"  # never "auto"
    mentions: Mentions | None = None  # for text
    tailoring: Tailoring = field(default_factory=Tailoring)  # the derived columns and the filter

    @property
    def view(self) -> ViewName:
        return self.encoder.view

    @cached_property
    def order(self) -> np.ndarray:
        """Positions in X, shuffled in a way that does not depend on how the table is sorted."""
        return value_order(self.X, self.encoder.names, self.weights)

    @cached_property
    def fitted(self) -> tuple[str, ...]:
        return having(self.plan, "fit")

    @cached_property
    def described(self) -> tuple[str, ...]:
        return having(self.plan, "describe")

    @cached_property
    def label_column(self) -> str | None:
        return next(iter(having(self.plan, "label")), None)

    @cached_property
    def weight_column(self) -> str | None:
        return next(iter(having(self.plan, "weight")), None)

    @cached_property
    def clipped_rows(self) -> np.ndarray:
        return np.unique(np.concatenate([np.empty(0, int), *self.clipped.values()]))
