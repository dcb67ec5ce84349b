"""The stages from a table to understood segments.

An Analysis holds only a table, settings and the user's edits. All else is derived on first use, and cached under
its parent stage's key plus its own settings, so a change recomputes only what depends on it.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from kmapp.analysis import outputs
from kmapp.engine.clustering import NOISE, Clustering
from kmapp.engine.placement import Placement, place
from kmapp.engine.sampling import stratified
from kmapp.engine.silhouette import Silhouette, silhouette
from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.write import write_atomically
from kmapp.maps.projection import MOST_SHOWN, MapKind, Projection, project
from kmapp.methods import METHODS, cluster, job_for, metric_of
from kmapp.methods.distances import RESHAPING, embedded, flat_space
from kmapp.methods.job import Job
from kmapp.methods.starts import anchored_names
from kmapp.model import Model, restoring
from kmapp.phrases import as_written, count
from kmapp.prepare import Features, prepare
from kmapp.progress import report
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reshape import open_table
from kmapp.segments.cards import Card, cards, likely_value_column, summable
from kmapp.segments.edits import Edits, Remark
from kmapp.segments.examples import typical_and_borderline, unclipped_distances
from kmapp.segments.naming.colours import colours_needed
from kmapp.segments.naming.names import suggested_names
from kmapp.segments.profiles import Profiles, profile
from kmapp.selection import choose
from kmapp.selection.stability import stability, stability_of
from kmapp.selection.structure import judge
from kmapp.selection.sweep import curve_point, sweep, with_point
from kmapp.selection.verdict import Verdict
from kmapp.settings import Fitting, Settings
from kmapp.stages import Stages, bytes_held

Value = TypeVar("Value")

LONGEST_NAME = 80


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    table: Table
    settings: Settings = field(default_factory=Settings)
    edits: Edits = field(default_factory=Edits)
    earlier: Settings | None = None  # those of the last different result that was seen
    saved: Model | None = None  # while its settings are in force, its preparation and centres are too
    stages: Stages = field(default_factory=Stages)

    def __repr__(self) -> str:
        return f"<kmapp.Analysis of {self.table.name!r}, {count(len(self.table.frame), 'row')}>"

    def with_options(self, **options: Any) -> Self:
        settings = self.settings.with_options(**options)
        if settings.shaping != self.settings.shaping:  # the rows are other rows now
            return type(self)(open_table(self.table, settings), settings)
        changed = replace(self, settings=settings)
        differs = changed._fit_key != self._fit_key and self.stages.has("clustering", (self._fit_key, None))
        return replace(changed, earlier=self.settings) if differs else changed

    @property
    def before(self) -> Self | None:
        """The last different result that was seen, to show who moved."""
        return replace(self, settings=self.earlier, earlier=None) if self.earlier else None

    def with_edits(
        self,
        segment: int | None = None,
        name: str | None = None,
        note: str | None = None,
        value_column: str | None = None,
    ) -> Self:
        """Name or annotate a segment (numbered from 1; "" clears), or choose the column that measures value."""
        edits = self.edits if value_column is None else replace(self.edits, value_column=value_column)
        if segment is not None:
            if not 1 <= segment <= self.k:
                raise InputError(f"There is no segment {segment}. They are numbered 1 to {self.k}.")
            name = name and " ".join(name.split())[:LONGEST_NAME]
            if name and name in self.names[: segment - 1] + self.names[segment:]:
                raise InputError(f"Another segment is already called '{name}'. Give each its own name.")
            edits = edits.remarked(self.segments, segment - 1, name, note and note.strip())
        return replace(self, edits=edits)

    def from_features(self, stage: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Remember something derived from the prepared table."""
        return self.stages.get(stage, (self._features_key, key), compute)

    def cached(self, stage: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Remember something derived from the clustering."""
        return self.stages.get(stage, (self._fit_key, key), compute)

    @cached_property
    def _features_key(self) -> Hashable:
        metric = self.settings.fitting.metric
        return self.table.digest, self.settings.preparation.model_dump_json(), metric * (metric in RESHAPING)

    @cached_property
    def _fit_key(self) -> Hashable:
        fitting = self.settings.fitting
        return self._features_key, fitting.model_dump_json(), None if fitting.k else self.settings.search.max_k

    @property
    def nbytes(self) -> int:
        return bytes_held(self.table.frame) + self.stages.nbytes

    @property
    def prepared(self) -> Features:
        """The table as the preparation alone leaves it, whatever the distance."""
        preparation = self.settings.preparation
        key = self.table.digest, preparation.model_dump_json()
        return self.stages.get("prepared", key, lambda: prepare(self.table, preparation))

    @property
    def features(self) -> Features:
        saved, metric = self.saved, self.settings.fitting.metric
        if saved and replace(self, settings=saved.settings)._features_key == self._features_key:
            return self.from_features("features", None, lambda: restoring.saved_features(saved, self.table))
        if metric in RESHAPING or self.prepared.natural_metric == "cosine":
            return self.from_features("features", None, lambda: embedded(self.prepared, metric))
        return self.prepared

    # How many segments

    @property
    def flat(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows and weights on which values of k are compared, always by k-means."""
        if not self._by_shape:
            return self.features.X, self.features.weights
        job = job_for(self.features, None, Fitting(metric="dtw"), lambda: 2)
        return self.from_features("flat", None, lambda: flat_space(job))

    @property
    def _by_shape(self) -> bool:
        return metric_of(self.features, self.settings.fitting) == "dtw"

    def _about_k(self, stage: str, compute: Callable[[], Value]) -> Value:
        return self.from_features(stage, (self._by_shape, self.settings.search.max_k), compute)

    @property
    def sweep(self) -> pd.DataFrame:
        """Always with the default start and seed, so that the suggestion belongs to the table alone."""
        X, weights = self.flat

        def curves_for(ks: range) -> pd.DataFrame:
            return self.from_features("sweep", (self._by_shape, ks), lambda: sweep(X, ks, weights))

        return self._about_k("curves", lambda: choose.search(curves_for, len(X), self.settings.search.max_k))

    @property
    def suggestion(self) -> choose.Suggestion:
        def compute() -> choose.Suggestion:
            yes_no = all(self.features.plan[column].kind == "flag" for column in self.features.fitted)
            return choose.suggest(self.sweep, len(self.flat[0]), yes_no, self.settings.search.max_k)

        return self._about_k("suggestion", compute)

    @property
    def curves(self) -> pd.DataFrame:
        """By k. With k-means, the point for the chosen k is the fit that everything else shows."""
        if not METHODS[self.settings.fitting.method].minimises_inertia or self._by_shape:
            return self.sweep
        return with_point(self.sweep, self.k, curve_point(self.clustering, self.silhouette, self.features.weights))

    def along_curves(self, stage: str, compute: Callable[[pd.DataFrame], Value]) -> Value:
        """Remember something derived from the curves."""
        return self.cached(stage, self.settings.search.max_k, lambda: compute(self.curves))

    @property
    def verdict(self) -> Verdict:
        """On the table, at the suggested k, whichever k is in use."""

        def compute() -> Verdict:
            (X, weights), k = self.flat, self.suggestion.k
            labels = place(X, self.sweep["centers"].loc[k]).labels
            return Verdict(self.suggestion, judge(X, weights, k, lambda: stability(X, labels, weights).min()))

        return self._about_k("verdict", compute)

    # The fit

    @property
    def wanted_k(self) -> int | None:
        """The k that the settings ask for, known even when a fit with it is refused; None if the method decides."""
        fitting = self.settings.fitting
        return fitting.k or (self.default_k() if METHODS[fitting.method].k == "given" else None)

    def default_k(self) -> int:
        fitting = self.settings.fitting
        if fitting.init == "manual" and fitting.centers:
            return len(fitting.centers)
        if self.features.kind == "image":
            return colours_needed(self.sweep["inertia"], self.suggestion.k)
        return max(self.suggestion.k, len(fitting.rules) * (fitting.init == "rules"))

    def switching_to(self, method: str) -> dict[str, Any]:
        """The options that change the method, dropping a distance that it cannot use."""
        fits = self.settings.fitting.metric in METHODS[method].metrics
        return {"method": method, **({} if fits else {"metric": "auto"})}

    def is_of_same_rows(self, settings: Settings) -> bool:
        """Whether other settings leave the table itself as it is."""
        stages = {"preparation", "search", "fitting"}
        return settings.model_dump(exclude=stages) == self.settings.model_dump(exclude=stages)

    @property
    def job(self) -> Job:
        return job_for(self.features, self.wanted_k, self.settings.fitting, self.default_k)

    @property
    def clustering(self) -> Clustering:
        def compute() -> Clustering:
            job = self.job
            report("Finding the segments")
            fit = cluster(job)
            as_saved = self.saved and replace(self, settings=self.saved.settings)._fit_key == self._fit_key
            return restoring.saved_clustering(self.saved, job, fit) if self.saved and as_saved else fit

        return self.cached("clustering", None, compute)

    @property
    def k(self) -> int:
        return self.clustering.k

    @property
    def segments(self) -> np.ndarray:
        """Each table row's cluster, from 0; -1 for a row in none."""

        def compute() -> np.ndarray:
            segments = np.full(len(self.table.frame), NOISE, np.int32)
            segments[self.features.rows] = self.clustering.labels
            return segments

        return self.cached("segments", None, compute)

    @property
    def placement(self) -> Placement:
        return self.cached("placement", None, lambda: self.clustering.placement(self.features.X))

    @property
    def silhouette(self) -> Silhouette:
        X, weights, fit = self.features.X, self.features.weights, self.clustering
        return self.cached("silhouette", None, lambda: silhouette(X, fit.labels, weights, geometry=fit.geometry))

    @property
    def stability(self) -> np.ndarray:
        return self.cached("stability", None, lambda: stability_of(self.job, self.clustering))

    def projection(self, kind: MapKind = "pca", most: int | None = None) -> Projection:
        features, shown = self.features, self.shown(most or MOST_SHOWN[kind])
        key = kind, hash(shown.tobytes())
        return self.from_features("map", key, lambda: project(features.X, features.encoder.names, shown, kind))

    def shown(self, most: int) -> np.ndarray:
        """Positions in X of the rows to draw: all, or a sample in which small segments stay visible."""
        return self.cached("shown", most, lambda: stratified(self.clustering.labels, most)[0])

    # Who is in them

    @property
    def profiles(self) -> Profiles:
        return self.cached("profiles", None, lambda: profile(self.features, self.segments, self.k, self.table.units))

    @cached_property
    def remarks(self) -> dict[int, Remark]:
        return self.edits.placed(self.segments)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The user's, else that of the rule that seeded the segment, else one made from its traits."""
        fitting = self.settings.fitting
        given = anchored_names(self.features, fitting, self.clustering) if fitting.init == "rules" else {}
        given |= {cluster: remark.name for cluster, remark in self.remarks.items() if remark.name}
        suggested = self.cached("names", None, lambda: suggested_names(self.profiles))
        names = [given.get(cluster, name) for cluster, name in enumerate(suggested)]
        return tuple(f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names))

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return tuple(f"{cluster + 1} · {name}" for cluster, name in enumerate(self.names))

    @cached_property
    def value_column(self) -> str:
        chosen = self.edits.value_column
        return chosen if chosen == "" or chosen in summable(self.profiles) else likely_value_column(self.profiles)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        notes = tuple(self.remarks[at].note if at in self.remarks else "" for at in range(self.k))
        return cards(self.profiles, self.names, notes, self.value_column)

    @property
    def examples(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return self.cached("examples", None, lambda: typical_and_borderline(self.placement, self.k))

    def row_names(self, positions: Sequence[int] | np.ndarray) -> list[str]:
        """For positions in X: the row's label, or else its number in the table."""
        rows, column = self.features.rows[positions], self.features.label_column
        labels = self.table.frame[column].iloc[rows].tolist() if column else [None] * len(rows)
        return [
            f"Row {row + 1:,}" if pd.isna(label) else as_written(label)
            for row, label in zip(rows.tolist(), labels, strict=True)
        ]

    @property
    def unclipped_distances(self) -> np.ndarray:
        return self.cached(
            "unclipped", None, lambda: unclipped_distances(self.features, self.clustering, self.placement)
        )

    # Results

    @property
    def fit_notices(self) -> tuple[Notice, ...]:
        return outputs.fit_notices(self)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.table.notices, *self.features.notices, *self.fit_notices)

    def summary(self) -> dict[str, Any]:
        return outputs.summary(self)

    def labelled(self, distances: bool = False) -> pd.DataFrame:
        return outputs.labelled(self, distances)

    def report(self, path: str | Path, **options: Any) -> None:
        """Write slides (.html, .pptx) or a workbook (.xlsx). The keywords are the fields of `ReportOptions`."""
        write_atomically(path, render(build_report(self, ReportOptions.of(**options)), Path(path).suffix[1:].lower()))

    @cached_property
    def model(self) -> Model:
        return outputs.model(self)
