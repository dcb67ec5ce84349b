"""Everything that a report is told from, in one plain record."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from kmapp.engine.clustering import Clustering
from kmapp.engine.silhouette import Silhouette
from kmapp.errors import Notice
from kmapp.io import Table
from kmapp.maps.projection import Projection
from kmapp.phrases import number
from kmapp.prepare import Features
from kmapp.prepare.kinds.geometry import unwrapped
from kmapp.prepare.roles.assigning import ColumnPlan
from kmapp.segments.cards import Card
from kmapp.segments.naming.places import Places
from kmapp.segments.naming.shapes import typical_series
from kmapp.segments.profiles import Profiles, as_numbers
from kmapp.segments.rules import SegmentRule, segment_rules
from kmapp.selection.verdict import Verdict, convergence, silhouette_band
from kmapp.settings import Settings

Value = TypeVar("Value")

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
    value_column: str = ""
    left_out: dict[str, int] = field(default_factory=dict)  # why rows are in no segment -> how many
    verdict: Verdict | None = None
    stability: np.ndarray | None = None  # per cluster
    projection: Projection | None = None
    map_labels: np.ndarray | None = None  # the cluster of each of the projection's points
    rules: tuple[SegmentRule, ...] = ()
    reading_notices: tuple[Notice, ...] = ()  # these may quote a cell
    quotable: tuple[str, ...] = ()  # what else they may quote: the names of columns and sheets
    notices: tuple[Notice, ...] = ()
    fit: tuple[str, ...] = ()  # technical sentences, for the appendix
    sample_rows: int | None = None  # set when all but sizes and means come from a sample of this many rows
    examples: tuple[tuple[str, ...], ...] = ()  # per cluster, the labels of typical rows
    curves: pd.DataFrame | None = None  # for series: each cluster's typical shape, with a column per step
    labelled: Callable[[], pd.DataFrame] | None = None  # every row with its segment

    @property
    def k(self) -> int:
        return len(self.cards)

    @property
    def clustered(self) -> int:
        return sum(card.size for card in self.cards)


class Analysed(Protocol):
    """The part of an Analysis that a report reads."""

    @property
    def table(self) -> Table: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def features(self) -> Features: ...
    @property
    def clustering(self) -> Clustering: ...
    @property
    def profiles(self) -> Profiles: ...
    @property
    def cards(self) -> tuple[Card, ...]: ...
    @property
    def value_column(self) -> str: ...
    @property
    def verdict(self) -> Verdict: ...
    @property
    def silhouette(self) -> Silhouette: ...
    @property
    def stability(self) -> np.ndarray: ...
    @property
    def examples(self) -> list[tuple[np.ndarray, np.ndarray]]: ...
    @property
    def fit_notices(self) -> tuple[Notice, ...]: ...
    def projection(self) -> Projection: ...
    def row_names(self, positions: Sequence[int] | np.ndarray) -> list[str]: ...
    def labelled(self) -> pd.DataFrame: ...
    def cached(self, stage: str, key: Hashable, compute: Callable[[], Value]) -> Value: ...


def findings_of(analysis: Analysed) -> Findings:
    features, profiles, labels = analysis.features, analysis.profiles, analysis.clustering.labels
    several, projection = len(analysis.cards) > 1, _projection(analysis)
    left_out = {reason: len(rows) for reason, rows in features.excluded.items()}
    left_out["far from every segment"] = int(np.count_nonzero(labels < 0))
    read = analysis.table.origin or analysis.table
    return Findings(
        source=analysis.table.name,
        rows=len(analysis.table.frame),
        cards=analysis.cards,
        profiles=profiles,
        settings=analysis.settings,
        plan=features.plan,
        value_column=analysis.value_column,
        left_out={reason: rows for reason, rows in left_out.items() if rows},
        verdict=analysis.verdict,
        stability=analysis.stability if several else None,
        projection=projection,
        map_labels=labels[projection.shown],
        rules=rules_of(analysis),
        reading_notices=analysis.table.notices,
        quotable=(*features.plan, *read.frame.columns, *read.decisions.sheets),
        notices=(*features.notices, *analysis.fit_notices),
        fit=_fit_sentences(analysis.clustering, analysis.silhouette),
        examples=tuple(tuple(analysis.row_names(typical[:3])) for typical, _ in analysis.examples),
        curves=_curves(features, analysis.clustering) if features.kind == "series" else None,
        labelled=analysis.labelled,
    )


def rules_of(analysis: Analysed) -> tuple[SegmentRule, ...]:
    """There are none where there is nothing to tell apart, or nothing to tell it by."""
    profiles, labels = analysis.profiles, analysis.clustering.labels
    if len(profiles.sizes) < 2 or not profiles.measures(True):
        return ()
    return analysis.cached("rules", None, lambda: segment_rules(analysis.features, profiles, labels))


def _projection(analysis: Analysed) -> Projection:
    """Places are drawn where they are, since principal components may turn or mirror them."""
    projection, places = analysis.projection(), analysis.profiles.particulars
    if not isinstance(places, Places):
        return projection
    rows = analysis.features.rows[projection.shown]
    north, east = (as_numbers(analysis.features.values[column])[rows] for column in places.columns)
    return Projection(np.stack([unwrapped(east, places.meridian), north], axis=1), projection.shown, COMPASS, "")


def _curves(features: Features, clustering: Clustering) -> pd.DataFrame:
    return pd.DataFrame(typical_series(features, clustering)[0], columns=list(features.encoder.sources))


def _fit_sentences(clustering: Clustering, silhouette: Silhouette) -> tuple[str, ...]:
    told = [convergence(clustering.trace, clustering.inertia)] if clustering.trace else []
    scores = f"The inertia is {number(clustering.inertia)}"
    if np.isfinite(silhouette.mean):
        scores += f" and the mean silhouette is {silhouette.mean:.2f} ({silhouette_band(silhouette.mean)})"
    return (*told, f"{scores}, in the prepared space.")
