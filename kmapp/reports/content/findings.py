"""Everything that a report is told from, in one plain record."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from kmapp.errors import Notice
from kmapp.maps.projection import Projection
from kmapp.prepare.roles.plan import ColumnPlan
from kmapp.segments.cards import Card
from kmapp.segments.crosstab import Crosstab
from kmapp.segments.outcomes import Outcome
from kmapp.segments.profiles import Profiles
from kmapp.segments.rules import SegmentRule
from kmapp.segments.value import Value, value_of
from kmapp.selection.verdict import Verdict
from kmapp.settings import Settings
from kmapp.settings.preparation import ViewName

COMPASS = ("the east", "the north")


@dataclass(frozen=True, eq=False)
class Findings:
    """Sizes and shares are read from the cards, and every other figure from the profiles."""

    source: str  # the table's name
    rows: int  # in the table, clustered or not
    cards: tuple[Card, ...]
    profiles: Profiles
    settings: Settings
    plan: dict[str, ColumnPlan]
    conditions: tuple[str, ...] = ()  # of the filter, in words that name no row
    view: ViewName = "plain"  # the one in use
    sizes_limited: bool = False  # whether size limits moved the borders
    value_column: str = ""
    outcomes: tuple[Outcome, ...] = ()
    left_out: dict[str, int] = field(default_factory=dict)  # why rows are in no segment -> how many
    verdict: Verdict | None = None
    stability: np.ndarray | None = None  # per cluster
    projection: Projection | None = None
    map_labels: np.ndarray | None = None  # the cluster of each of the projection's points
    map_weights: np.ndarray | None = None  # and its row's weight, if rows are weighted
    rules: tuple[SegmentRule, ...] = ()  # of the segments that get a slide
    every_rule: Callable[[], tuple[SegmentRule, ...]] = tuple  # for the workbook
    reading_notices: tuple[Notice, ...] = ()
    notices: tuple[Notice, ...] = ()
    fit: tuple[str, ...] = ()  # technical sentences, for the appendix
    sample_rows: int | None = None  # set when all but sizes and means come from a sample of this many rows
    examples: tuple[tuple[str, ...], ...] = ()  # per cluster, the labels of typical rows
    quotations: tuple[tuple[str, ...], ...] = ()  # per cluster of texts, typical ones
    curves: pd.DataFrame | None = None  # for series: each cluster's typical shape, with a column per step
    labelled: Callable[[], pd.DataFrame] | None = None  # every row with its segment
    crosstab: Callable[[], Crosstab] | None = None

    @property
    def k(self) -> int:
        return len(self.cards)

    @cached_property
    def value(self) -> Value | None:
        return value_of(self.profiles, self.value_column)

    @property
    def clustered(self) -> int:
        return sum(card.size for card in self.cards)


class Analysed(Protocol):
    """An Analysis, as far as a report knows it."""

    @property
    def findings(self) -> Findings: ...


def findings_of(analysis: Analysed) -> Findings:
    return analysis.findings
