"""Which view shows the groups best, and whether it is so much better that the plain one should give way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.fit import fit_kmeans
from kmapp.prepare import Features
from kmapp.progress import step
from kmapp.selection.sample import MOST_DIMENSIONS, Sample
from kmapp.selection.structure import are_alike
from kmapp.selection.valleys import ROWS_PER_CLUSTER, Valleys, fitted_rows
from kmapp.selection.views import spaces
from kmapp.selection.views.association import Association, association
from kmapp.selection.views.learning import Learned, learn
from kmapp.selection.views.spaces import View
from kmapp.settings import Fitting
from kmapp.settings.preparation import Preparation, ViewName

# The views that can win by their valleys, the easiest to explain first.
_BY_VALLEYS: tuple[ViewName, ...] = ("level", "mix", "columns", "learned")

# By how much a view's valley score must beat the plain one's: one good valley where that has none, else an empty one.
_FIRST_VALLEY, _FURTHER_VALLEY = 0.65, 1.0
_EFFORT = 0.45
_ONE_COLUMN = 0.7  # the share of a column's variance from which two clusters are just that column, cut in two


@dataclass(frozen=True, eq=False)
class Search:
    """Everything is worked out on first use, from a sample of the plainly prepared rows."""

    features: Features  # of the sampled rows alone, so that a search holds little memory
    sample: Sample
    preparation: Preparation

    @classmethod
    def of(cls, features: Features, preparation: Preparation) -> Self:
        sample = Sample.of(features)
        rows = features.rows[sample.positions]
        used = [name for name, column in features.plan.items() if column.role == "fit" or column.spare]
        cells = features.values[used if features.X.shape[1] <= MOST_DIMENSIONS else []].iloc[rows]
        sampled = Features(sample.X, rows, None, {}, cells, features.plan, features.encoder, kind=features.kind)
        return cls(sampled, sample, preparation)

    @property
    def applies(self) -> bool:
        """Text, places and curves have their own spaces, and so has a table that the user has reduced."""
        features = self.features
        if features.kind not in ("table", "transactions") or features.encoder.projection:
            return False
        return len(features.X) >= 2 * ROWS_PER_CLUSTER and features.X.shape[1] <= MOST_DIMENSIONS

    @cached_property
    def _views(self) -> dict[ViewName, View | None]:
        return {"plain": spaces.plain(self.sample)}

    def view(self, name: ViewName) -> View | None:
        if name not in self._views:
            self._views[name] = self._built(name) if self.applies else None
        return self._views[name]

    def promising(self, name: ViewName) -> View | None:
        """The view, unless it was learned from clusters that do not pay for themselves even where they were fitted."""
        view = self.view(name)
        return None if view and view.learned and self._learned and self._learned.gain <= 0 else view

    @property
    def plain(self) -> View:
        view = self._views["plain"]
        assert view
        return view

    def _built(self, name: ViewName) -> View | None:
        features, sample = self.features, self.sample
        if name == "categories":
            return spaces.with_categories(features, sample, self.preparation)
        if name == "level":
            return spaces.by_level(features, sample)
        if name == "mix":  # it reads the cells again, and would lose values filled in from similar rows
            return None if self.preparation.missing == "knn" else spaces.by_mix(features, sample)
        if name == "balanced":
            return spaces.balanced(features, sample)
        if not self._learned:
            return None
        build = spaces.on_few_columns if name == "columns" else spaces.by_learned_distance
        return build(features, sample, self._learned)

    @cached_property
    def _learned(self) -> Learned | None:
        """Never among one-hot columns, each of which is a perfect gap."""
        if any(column.type != "number" for column in self.features.encoder.columns):
            return None
        return learn(self.sample.smooth[: fitted_rows(len(self.sample.X))])

    @cached_property
    def association(self) -> Association | None:
        view = self.view("categories")
        return association(self.plain, view) if view else None

    @cached_property
    def best(self) -> View:
        """The plain view, unless another is clearly better on rows that it was not fitted on."""
        if not self.applies:
            return self.plain
        with step("Looking for groups in other views"):
            gapped = self._with_more_valleys()
            if self.association and self.association.favours_categories and (mixed := self.view("categories")):
                outdone = gapped and gapped.halves.best.score > mixed.halves.best.score + _FURTHER_VALLEY
                return gapped if gapped and outdone else mixed
            return gapped or self.plain

    def _with_more_valleys(self) -> View | None:
        """Of the views that show the most groups, the simplest."""
        views = [view for view in map(self.view, _BY_VALLEYS) if view and not self._cuts_one_column(view)]
        plain = self.plain.halves.best
        most = max((view.halves.best for view in views), key=lambda valleys: valleys.score, default=Valleys())
        if most.score >= plain.score + (_FURTHER_VALLEY if plain.found else _FIRST_VALLEY):
            showing = [view for view in views if _shows_as_much(view.halves.best, most)]
            return next(filter(_kmeans_keeps_to_valleys, showing), showing[-1])
        showing = [view for view in views if _shows_as_much(view.halves.best, plain)]
        if showing and plain.is_deep and not _kmeans_keeps_to_valleys(self.plain):
            return next(filter(_kmeans_keeps_to_valleys, showing), None)
        return None

    def _cuts_one_column(self, view: View) -> bool:
        """Two humps in a single column are often two units or a filled-in value, and the user can see them unaided."""
        if view.halves.best.k != 2 or (labels := view.labels(2)) is None:
            return False
        return np.count_nonzero(spaces.explained_shares(self.sample.smooth, labels) >= _ONE_COLUMN) == 1


def _shows_as_much(valleys: Valleys, most: Valleys) -> bool:
    return (valleys.k, valleys.found) == (most.k, most.found) and valleys.score >= 0.7 * most.score


def _kmeans_keeps_to_valleys(view: View) -> bool:
    """It may gain more by halving a large group than by parting two small ones, however wide their gap."""
    k = view.halves.best.k
    fit = fit_kmeans(np.ascontiguousarray(view.X), distinct_rows(view.X, None, k), Fitting(), effort=_EFFORT)
    return (labels := view.labels(k)) is not None and are_alike(fit.labels, labels)
