"""The clustering in use, and what follows from it alone."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kmapp.analysis.choice import Choice
from kmapp.analysis.given import Given
from kmapp.analysis.memory import Memory, remembered
from kmapp.analysis.prepared import Prepared
from kmapp.analysis.shaping import Taken, saved_steps, taken
from kmapp.engine.clustering import NOISE, Clustering
from kmapp.engine.placement import Placement
from kmapp.engine.sampling import stratified
from kmapp.engine.silhouette import Silhouette, silhouette
from kmapp.errors import Notice
from kmapp.figures.style import colors_at
from kmapp.maps.projection import MOST_SHOWN, MapKind, Projection, project
from kmapp.methods import METHODS, cluster, job_for
from kmapp.methods.job import Job
from kmapp.methods.sizes import amount_notices
from kmapp.methods.starts import start_notices
from kmapp.phrases import count
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments.profiles import Profiles, profile
from kmapp.selection.stability import stability_of
from kmapp.selection.structure import Structure, are_alike, judge_other, judge_shapes
from kmapp.selection.sweep import curve_point, with_point
from kmapp.selection.verdict import Verdict
from kmapp.settings import Settings
from kmapp.settings.steps import Step

_ABOUT_SEGMENTS = ("size-limits", "rows-seeded", "other-k")  # notices that a merge or a split outdates
WORTH_SAMPLING = 1.5  # times the rows that a map aims at; a sample of a shorter table would save too little


@dataclass(frozen=True, eq=False)
class Fit:
    """Its key covers the prepared table and every setting of the fit, but not the user's names and notes."""

    prepared: Prepared
    choice: Choice

    @property
    def memory(self) -> Memory:
        return self.prepared.memory

    @property
    def settings(self) -> Settings:
        return self.prepared.settings

    @property
    def features(self) -> Features:
        return self.prepared.features

    @cached_property
    def key(self) -> Hashable:
        return self._key_under(self.settings)

    def _key_under(self, settings: Settings) -> Hashable:
        fitting = settings.fitting
        return (
            self.prepared.key_under(settings),
            fitting.model_dump_json(),
            None if fitting.k else settings.search.max_k,
        )

    @cached_property
    def given(self) -> Given | None:
        """What was handed over, if it still holds."""
        given = self.prepared.given
        return given if given and self._key_under(given.settings) == self.key else None

    @property
    def is_known(self) -> bool:
        """Whether the clustering is at hand, with no work."""
        return bool(self.given and self.given.clustering) or self.memory.has(Fit._clustered, (self.key,))

    @property
    def job(self) -> Job:
        return job_for(self.features, self.choice.wanted_k, self.settings.fitting, self.choice.default_k)

    @property
    def clustering(self) -> Clustering:
        return self.given.clustering if self.given and self.given.clustering else self._clustered()

    @remembered
    def _clustered(self) -> Clustering:
        if self.earlier:
            return self._last_step()[0]
        job = self.job
        report("Finding the segments")
        return cluster(job)

    @cached_property
    def earlier(self) -> "Fit | None":
        """Before the last merge or split. None if there is none, or if a saved model gave the result of them all."""
        steps = self.settings.fitting.steps
        if not steps or (self.given and self.given.clustering):
            return None
        prepared = replace(self.prepared, settings=self.settings.with_options(steps=steps[:-1]))
        return Fit(prepared, self.choice)

    @remembered
    def _last_step(self) -> tuple[Clustering, Taken]:
        assert self.earlier
        return taken(self.prepared, self.job, self.earlier.clustering, Step.read(self.settings.fitting.steps[-1]))

    @property
    @remembered
    def steps(self) -> tuple[Taken, ...]:
        """What became of each merge and split in the settings."""
        if self.earlier:
            return (*self.earlier.steps, self._last_step()[1])
        return tuple(saved_steps(self.prepared, self.clustering)) if self.settings.fitting.steps else ()

    @property
    def settings_in_effect(self) -> Settings:
        """Without the steps that are set aside, and with the others by number alone."""
        return self.settings.with_options(steps=[one.step.words for one in self.steps if not one.obstacle])

    @property
    def k(self) -> int:
        return self.clustering.k

    @property
    @remembered
    def segments(self) -> np.ndarray:
        """Each table row's cluster, from 0; -1 for a row in none."""
        segments = np.full(len(self.prepared.table.frame), NOISE, np.int32)
        segments[self.features.rows] = self.clustering.labels
        return segments

    @property
    def profiles(self) -> Profiles:
        return self.given.profiles if self.given and self.given.profiles else self._profiled()

    @remembered
    def _profiled(self) -> Profiles:
        profiles = profile(self.features, self.segments, self.k, self.prepared.units)
        shaped = self.clustering.geometry.shaped
        return replace(profiles, kept_colors=colors_at(shaped.hues)) if shaped else profiles

    @property
    @remembered
    def placement(self) -> Placement:
        return self.clustering.placement(self.features.X)

    @property
    @remembered
    def silhouette(self) -> Silhouette:
        clustering = self.clustering
        return silhouette(self.features.X, clustering.labels, self.features.weights, geometry=clustering.geometry)

    @property
    @remembered
    def stability(self) -> np.ndarray:
        return stability_of(self.job, self.clustering)

    @property
    @remembered
    def _structure(self) -> Structure:
        choice, method = self.choice, METHODS[self.settings.fitting.method]
        if choice.by_shape:  # the space is a layout of some of the rows, which has no place for these labels
            return choice.structure if self.k == choice.suggestion.k else judge_other(choice.structure)
        labels = self.clustering.labels[choice.sample.positions]
        if self.k == choice.suggestion.k and are_alike(labels, choice.suggested_labels):
            return choice.structure
        if method.minimises_inertia and not self.clustering.unshaped:
            return judge_other(choice.structure)
        return judge_shapes(choice.sample.narrowed().smooth, labels) or judge_other(choice.structure)

    @property
    def verdict(self) -> Verdict:
        """On the segments that are shown, whichever method, k and view made them."""
        method = METHODS[self.settings.fitting.method]
        if self.clustering.unshaped:
            return replace(self.choice.verdict_on(self._structure, self.k), by_hand=True)
        return self.choice.verdict_on(self._structure, self.k, "" if method.minimises_inertia else method.title)

    @property
    def curves(self) -> pd.DataFrame:
        """By k, without size limits. With k-means, the point for the chosen k is the fit that everything else shows."""
        plain = METHODS[self.settings.fitting.method].minimises_inertia and not self.clustering.geometry.prices
        if not plain or self.choice.by_shape or self.clustering.unshaped:
            return self.choice.sweep
        point = curve_point(self.clustering, self.silhouette, self.features.weights)
        return with_point(self.choice.sweep, self.k, point)

    @remembered
    def shown(self, most: int) -> np.ndarray:
        """Positions in X of the rows to draw: all, or a sample in which small segments stay visible."""
        labels = self.clustering.labels
        return stratified(labels, most)[0] if len(labels) > WORTH_SAMPLING * most else np.arange(len(labels))

    def projection(self, kind: MapKind = "pca", most: int | None = None) -> Projection:
        """Remembered by the rows that it shows, so that a refit of a small table keeps its map."""
        features, shown = self.features, self.shown(most or MOST_SHOWN[kind])
        key = self.prepared.key, kind, hash(shown.tobytes())
        return self.memory.get(project, key, lambda: project(features.X, features.encoder.names, shown, kind))

    @property
    def notices(self) -> tuple[Notice, ...]:
        clustering, fitting, trace = self.clustering.original, self.settings.fitting, self.clustering.original.trace
        found = [
            *(self.given.notices if self.given else ()),
            *clustering.notices,
            *start_notices(self.features, fitting, clustering),
            *amount_notices(self.features, fitting),
        ]
        if trace and trace.stop == "limit":
            told = f"The fit hit its limit of {count(trace.iterations, 'iteration')} before it settled."
            found.append(
                Notice(told, warning=True, code="iteration-limit", option="max_iter", advice="Raise the limit.")
            )
        if fitting.limits_sizes and not fitting.k and self.job.limits:
            suggested, k = self.choice.suggestion.k, clustering.k
            if suggested != k == self.job.limits.nearest_k(suggested):
                told = f"The size limits rule out the suggested {count(suggested, 'segment')}, so there are {k}."
                found.append(Notice(told, code="other-k", option="k"))
        if self.clustering.unshaped:
            found = [_of_the_unshaped(notice) for notice in found]
        if empty := int(np.count_nonzero(self.clustering.sizes == 0)):
            told = f"{count(empty, 'segment')} ended with no rows."
            found.append(Notice(told, warning=True, code="empty-segments", option="k", advice="Choose a smaller k."))
        if fitting.metric == "gower" and not any(one.type == "category" for one in self.features.encoder.columns):
            told = "Gower's distance can mix categories with numbers, but no category is set to be fitted."
            found.append(Notice(told, code="no-categories", option="roles"))
        return tuple(found)


def _of_the_unshaped(notice: Notice) -> Notice:
    if notice.code not in _ABOUT_SEGMENTS:
        return notice
    return Notice(f"Before merging and splitting: {notice}", notice.warning, code=notice.code, quotes=notice.quotes)
