"""The rows of every part, for Lloyd's loop, in few passes over the files.

A pass sums up the rows that are well inside their cluster, and brings back those near a boundary. Until the centres
have moved far enough to cost a row of the first kind its lead, only the second kind can change cluster (Hamerly's
bound), so the iterations in between are exact without reading anything. Workers keep nothing from pass to pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from kmapp.distributed.matrix import Recipe
from kmapp.distributed.parts.splitting import Part
from kmapp.distributed.scheduler import Workers
from kmapp.engine.compiled.tally import ARRIVED, INERTIA, MASS
from kmapp.engine.placement import place
from kmapp.engine.rows import Rows, Tally, assigned, nearest

BORDER_BYTES = 300e6
BORDER_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class _Swept:
    inner: np.ndarray  # the tally's sums, of the rows that are not in the border
    lead: float  # the least among those rows
    border: np.ndarray
    masses: np.ndarray
    moved: int


class PartRows:
    """Stands in for `Rows`. `sample` is prepared rows drawn evenly from the table's `total`."""

    def __init__(self, workers: Workers, parts: Sequence[Part], recipe: Recipe, sample: np.ndarray, total: int) -> None:
        self.workers, self.parts, self.recipe, self.sample = workers, parts, recipe, sample
        self.passes = 0
        self._share = min(BORDER_SHARE, BORDER_BYTES / (8 * (sample.shape[1] + 2) * total))
        self._inner: Tally | None = None
        self._border: Rows | None = None
        self._lead, self._relocated = 0.0, 0
        self.last: Tally | None = None

    def assign(self, centers: np.ndarray) -> Tally:
        if self._inner is None or self._relocated or _closing(self._inner.centers, centers) >= self._lead:
            sums = self._sweep(centers)
        else:
            sums = _about(self._inner, centers) + (self._border.assign(centers).sums if self._border else 0)
        self.last = Tally(centers, sums)
        return self.last

    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]:
        """By the engine's own rule, among each batch's farthest rows."""
        if not tally.empty:
            return tally, ()
        work = partial(_farthest, recipe=self.recipe, centers=tally.centers)
        found = self.workers.each("Filling an empty cluster", work, self.parts)
        rows = Rows(*(np.concatenate(arrays) for arrays in zip(*(one for some in found for one in some), strict=True)))
        rows.assign(tally.centers)
        rows.state.tally[:] = tally.sums
        tally, filled = rows.fill_empty(tally)
        self._relocated = len(filled)
        return tally, filled

    def _sweep(self, centers: np.ndarray) -> np.ndarray:
        self.passes, self._border = self.passes + 1, None
        margins = place(self.sample, centers).margin
        within = float(np.quantile(margins, self._share)) if len(centers) > 1 else 0.0
        previous = self.last.centers if self.last else None
        work = partial(_sweep, recipe=self.recipe, centers=centers, previous=previous, within=within)
        found = list(chain(*self.workers.each(f"Pass {self.passes} over every row", work, self.parts)))
        sums, moved = np.sum([one.inner for one in found], axis=0), sum(one.moved for one in found)
        self._inner, self._lead = Tally(centers, sums.copy()), min(one.lead for one in found)
        if len(masses := np.concatenate([one.masses for one in found])):
            self._border = Rows(_drained(found, len(masses)), masses)
            sums += self._border.assign(centers).sums
        sums[:, ARRIVED] = 0  # only the total is ever read; a relocated row had arrived before this step
        sums[0, ARRIVED], self._relocated = max(0, moved - self._relocated), 0
        return sums


def _drained(found: list[_Swept], rows: int) -> np.ndarray:
    """The border rows in one matrix. Each piece is let go once it is copied, so they are never held twice."""
    X = np.empty((rows, found[0].border.shape[1]))
    while found:
        piece = found.pop().border
        X[rows - len(piece) : rows], rows = piece, rows - len(piece)
    return X


def _closing(anchor: np.ndarray, centers: np.ndarray) -> float:
    """The most that any row's lead can have shrunk, with a little to spare for rounding."""
    steps = np.sort(np.linalg.norm(centers - anchor, axis=1))
    return float(steps[-2:].sum() * (1 + 1e-9) + 1e-12 * np.abs(centers).max())


def _about(tally: Tally, centers: np.ndarray) -> np.ndarray:
    """The same rows' sums, about other centres."""
    sums, steps, mass = tally.sums.copy(), centers - tally.centers, tally.mass[:, None]
    sums[:, INERTIA] += (steps * (mass * steps - 2 * tally.pull)).sum(axis=1)
    sums[:, :MASS] -= mass * steps
    sums[:, ARRIVED] = 0
    return sums


def _sweep(part: Part, recipe: Recipe, centers: np.ndarray, previous: np.ndarray | None, within: float) -> list[_Swept]:
    found = []
    for batch in recipe.matrices(part):
        X, masses, margins = batch.X, batch.masses, place(batch.X, centers).margin
        border = margins < within
        labels, inner = assigned(X, centers, masses * ~border)
        moved = len(X) if previous is None else int(np.count_nonzero(assigned(X, previous)[0] != labels))
        lead = float(np.fmin.reduce(margins[~border], initial=np.inf))
        found.append(_Swept(inner.sums, lead, X[border], masses[border], moved))
    return found


def _farthest(part: Part, recipe: Recipe, centers: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """k rows are enough: each that is taken fills a cluster, and each that is passed over is a cluster's only row."""
    found = []
    for batch in recipe.matrices(part):
        rows = np.sort(np.argsort(-nearest(batch.X, centers)[1], kind="stable")[: len(centers)])
        found.append((batch.X[rows], batch.masses[rows]))
    return found
