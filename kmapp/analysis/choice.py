"""How many segments, and whether they are real: the sweep, the suggested k and the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from kmapp.analysis.memory import Memory, remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.placement import place
from kmapp.methods import METHODS, job_for, metric_of
from kmapp.methods.distances import euclidean_space
from kmapp.segments.naming.colours import colours_needed
from kmapp.selection import choose
from kmapp.selection.stability import stability
from kmapp.selection.structure import judge
from kmapp.selection.sweep import sweep
from kmapp.selection.verdict import Verdict
from kmapp.settings import Fitting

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
    def space(self) -> Space:
        """Where values of k are compared, always by k-means."""
        return _space(self.prepared, self.by_shape)

    @property
    @remembered
    def sweep(self) -> pd.DataFrame:
        """Always with the default start and seed, so that the suggestion belongs to the table alone."""
        curves_for = partial(_sweep, self.prepared, self.by_shape)
        return choose.search(curves_for, len(self.space[0]), self.prepared.settings.search.max_k)

    @property
    @remembered
    def suggestion(self) -> choose.Suggestion:
        features = self.prepared.features
        yes_no = all(features.plan[column].kind == "flag" for column in features.fitted)
        return choose.suggest(self.sweep, len(self.space[0]), yes_no, self.prepared.settings.search.max_k)

    @property
    @remembered
    def verdict(self) -> Verdict:
        """On the table, at the suggested k, whichever k is in use."""
        (X, weights), k = self.space, self.suggestion.k
        labels = place(X, self.sweep["centers"].loc[k]).labels
        return Verdict(self.suggestion, judge(X, weights, k, lambda: stability(X, labels, weights).min()))

    @property
    def wanted_k(self) -> int | None:
        """The k that the settings ask for, known even when a fit with it is refused; None if the method decides."""
        fitting = self.prepared.settings.fitting
        return fitting.k or (self.default_k() if METHODS[fitting.method].k == "given" else None)

    def default_k(self) -> int:
        fitting = self.prepared.settings.fitting
        if fitting.init == "manual" and fitting.centers:
            return len(fitting.centers)
        if self.prepared.features.kind == "image":
            return colours_needed(self.sweep["inertia"], self.suggestion.k)
        return max(self.suggestion.k, len(fitting.rules) if fitting.init == "rules" else 0)


def _space(prepared: Prepared, by_shape: bool) -> Space:
    return _space_of_shapes(prepared) if by_shape else (prepared.features.X, prepared.features.weights)


@remembered
def _space_of_shapes(prepared: Prepared) -> Space:
    return euclidean_space(job_for(prepared.features, None, Fitting(metric="dtw"), lambda: 2))


@remembered
def _sweep(prepared: Prepared, by_shape: bool, ks: range) -> pd.DataFrame:
    X, weights = _space(prepared, by_shape)
    return sweep(X, ks, weights)
