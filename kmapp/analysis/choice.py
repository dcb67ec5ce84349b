"""How many segments, and whether they are real: the sweep, the suggested k and the verdict."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from kmapp.analysis.memory import Memory, remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.placement import place
from kmapp.methods import METHODS, job_for, metric_of
from kmapp.methods.distances import euclidean_space
from kmapp.methods.sizes import limits_of
from kmapp.segments.naming.colours import colours_needed
from kmapp.selection import choose, topics
from kmapp.selection.sample import Sample
from kmapp.selection.stability import stability
from kmapp.selection.structure import Structure, judge
from kmapp.selection.sweep import sweep
from kmapp.selection.valleys import Halves, Valleys, fitted_rows
from kmapp.selection.verdict import Verdict
from kmapp.settings import Fitting
from kmapp.settings.fitting import MAX_K

Space = tuple[np.ndarray, np.ndarray | None]  # rows and their weights


@dataclass(frozen=True, eq=False)
class Choice:
    """Its key covers the prepared table and the range of k, but not the method, the start or the seed."""

    prepared: Prepared

    @property
    def memory(self) -> Memory:
        return self.prepared.memory

    @cached_property
    def key(self) -> Hashable:
        return self.prepared.key, self.by_shape, self.prepared.settings.search.max_k

    @property
    def by_shape(self) -> bool:
        return metric_of(self.prepared.features, self.prepared.settings.fitting) == "dtw"

    @property
    def _by_meaning(self) -> bool:
        return self.prepared.features.encoder.columns[0].type == "sentences"

    @property
    def _valleys(self) -> Sequence[Valleys]:
        """Among texts every stock phrase makes one, so there they say nothing about the number of topics."""
        return () if self.prepared.features.kind == "text" else self.halves.scan

    @property
    def space(self) -> Space:
        """Where values of k are compared, always by k-means."""
        return _space(self.prepared, self.by_shape)

    def ordered_space(self) -> Space:
        """A copy whose order follows from its values, for whatever draws rows by position."""
        return _ordered_space(self.prepared, self.by_shape)

    @property
    @remembered
    def sweep(self) -> pd.DataFrame:
        """Always with the default start and seed, so that the suggestion belongs to the table alone."""
        curves_for = partial(_sweep, self.prepared, self.by_shape)
        rows, max_k = len(self.space[0]), self.prepared.settings.search.max_k
        if self._by_meaning:
            max_k = topics.widest_k(rows, max_k)
        return choose.search(curves_for, rows, max_k, self._valleys)

    @property
    @remembered
    def sample(self) -> Sample:
        """Of the space, for the evidence."""
        if not self.by_shape:
            return Sample.of(self.prepared.features)
        X = self.space[0]
        names = [f"Axis {at + 1}" for at in range(X.shape[1])]
        return Sample(X, names, names, np.arange(len(X)))

    @property
    @remembered
    def halves(self) -> Halves:
        """Those of the search where it has this very space, since they know which rows a view was learned from."""
        prepared = self.prepared
        if view := prepared.view:
            return view.halves
        if prepared.is_as_prepared and not self.by_shape:
            return prepared.search.plain.halves
        return Halves(self.sample.narrowed().smooth)

    @property
    @remembered
    def suggestion(self) -> choose.Suggestion:
        features = self.prepared.features
        yes_no = all(features.plan[column].kind == "flag" for column in features.fitted)
        max_k = self.prepared.settings.search.max_k
        if self._by_meaning and (found := topics.suggest(self.sweep, len(self.space[0]), max_k)):
            return found
        unsound = [] if self.by_shape else choose.isolating_filled_rows(self.sweep, features)
        return choose.suggest(self.sweep, len(self.space[0]), yes_no, max_k, self._valleys, unsound)

    @property
    def suggested_labels(self) -> np.ndarray:
        """Of the sample, under k-means with the suggested k."""
        return place(self.sample.X, self.sweep["centers"].loc[self.suggestion.k]).labels

    @property
    @remembered
    def structure(self) -> Structure:
        """Of the table in the view in use, at the suggested k."""
        sample, view, weights = self.sample, self.prepared.view, self.space[1]

        def least_stable() -> float:
            labels = place(self.space[0], self.sweep["centers"].loc[self.suggestion.k]).labels
            return stability(self.space[0], labels, weights, order=_order(self.prepared, self.by_shape)).min()

        if view and view.learned:  # the rows that it was learned from are bunched by the learning itself
            sample = replace(sample, X=view.X[fitted_rows(len(view.X)) :])
        associated = bool(view and view.name == "categories" and view is self.prepared.search.best)
        return judge(sample, self.halves, self.suggestion.k, least_stable, associated)

    def verdict_on(self, structure: Structure, k: int, method: str = "") -> Verdict:
        """A table has no groups only if no view of it shows any."""
        search, elsewhere = self.prepared.search, False
        if structure.level == "none" and search.applies:
            elsewhere = search.best.name != "plain" or search.plain.halves.best.found > 0
            elsewhere = elsewhere and search.best.name != self.prepared.features.view
        return Verdict(self.suggestion, structure, k, method, self.prepared.features.view, elsewhere)

    @property
    def verdict(self) -> Verdict:
        """On k-means with the suggested k. `Fit.verdict` is on what is shown."""
        return self.verdict_on(self.structure, self.suggestion.k)

    @property
    def wanted_k(self) -> int | None:
        """The k that the settings ask for, known even when a fit with it is refused; None if the method decides."""
        fitting = self.prepared.settings.fitting
        return fitting.k or (self.default_k() if METHODS[fitting.method].k == "given" else None)

    def default_k(self) -> int:
        fitting = self.prepared.settings.fitting
        if fitting.init == "manual" and fitting.centers:
            return len(fitting.centers)
        features, k = self.prepared.features, self.suggestion.k
        if features.kind == "image":
            k = colours_needed(self.sweep["inertia"], k)
        if fitting.limits_sizes and METHODS[fitting.method].keeps_sizes:
            k = int(np.clip(limits_of(features, fitting).nearest_k(k), min(k, 2), MAX_K))
        return max(k, len(fitting.rules) if fitting.init == "rules" else 0)


def _space(prepared: Prepared, by_shape: bool) -> Space:
    return _space_of_shapes(prepared) if by_shape else (prepared.features.X, prepared.features.weights)


def _order(prepared: Prepared, by_shape: bool) -> np.ndarray:
    return np.arange(len(_space_of_shapes(prepared)[0])) if by_shape else prepared.features.order


def _ordered_space(prepared: Prepared, by_shape: bool) -> Space:
    (X, weights), order = _space(prepared, by_shape), _order(prepared, by_shape)
    return X[order], None if weights is None else weights[order]


@remembered
def _space_of_shapes(prepared: Prepared) -> Space:
    return euclidean_space(
        job_for(prepared.features, None, Fitting(metric="dtw"), lambda: 2).of_rows(prepared.features.order)
    )


@remembered
def _sweep(prepared: Prepared, by_shape: bool, ks: range) -> pd.DataFrame:
    X, weights = _ordered_space(prepared, by_shape)
    return sweep(X, ks, weights)
