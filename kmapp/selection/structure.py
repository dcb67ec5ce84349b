"""Are there natural groups at all? k-means returns k clusters from any table, so this asks for evidence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.compiled.threads import each
from kmapp.engine.contingency import cross_counts
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.silhouette import silhouette
from kmapp.progress import step
from kmapp.segments.cards import FIRM
from kmapp.selection.copies import structureless_copies
from kmapp.selection.sample import Sample
from kmapp.selection.valleys import Halves, Valleys, squared_distances
from kmapp.settings import Fitting

Level = Literal["clear", "weak", "none"]

SOME_EXCESS = 0.03  # of the silhouette over that of structureless copies

_CLEAR_EXCESS, _EXCESS_SDS = 0.1, 2.5
_COPIES, _COPY_ROWS, _COPY_DIMENSIONS = 5, 1000, 60
_USUAL_KS = (2, 3, 4, 6)
_ROWS_FOR_VALLEYS = 60  # a cluster; with fewer, a lack of valleys says nothing
_ALIKE = 0.8  # an adjusted Rand index

_NEIGHBOURS, _NEIGHBOUR_ROWS = 8, 1500
_FEWEST_CUT = 20  # pairs of neighbours that k-means must part before parting fewer means anything
_HARDLY_ANY, _FAR_FEWER = 0.1, 0.3  # as shares of those pairs
_SMALLEST_SHARE = 0.02


@dataclass(frozen=True)
class Structure:
    level: Level
    rows: int  # that were looked at
    valleys: Valleys = field(default_factory=Valleys)
    excess: float | None = None  # the most by which the silhouette beats that of structureless copies, if measured
    parted: tuple[float, float] | None = None  # the shares of neighbouring rows that a method and k-means part
    borrowed: Level | None = None  # the level at the suggested k, if the evidence is about those segments and not these


def judge(sample: Sample, halves: Halves, k: int, least_stable: Callable[[], float], associated: bool) -> Structure:
    """Of k-means with the suggested k. `associated` says that categories go together beyond chance."""
    rows, valleys = len(sample.X), halves.valleys(k)
    if rows < 4:
        return Structure("none", rows)
    if valleys.is_deep:
        return Structure("clear" if least_stable() >= FIRM else "weak", rows, valleys)
    bunched = associated or valleys.found > 0 or halves.best.found > 0
    # Copies lose every tie between categories, so beating them shows association and not gaps.
    may_be_clear = not sample.has_categories and (2 * valleys.found >= k - 1 or rows < _ROWS_FOR_VALLEYS * k)
    if bunched and not may_be_clear:
        return Structure("weak", rows, valleys)
    excess = _excess(sample, [k] if bunched else {*_USUAL_KS, k})
    most = max(excess.values(), default=0.0)
    if may_be_clear and excess.get(k, 0) >= _CLEAR_EXCESS and least_stable() >= FIRM:
        return Structure("clear", rows, valleys, most)
    return Structure("weak" if bunched or most >= SOME_EXCESS else "none", rows, valleys, most)


def _excess(sample: Sample, wanted: Iterable[int]) -> dict[int, float]:
    """By k, how far the silhouette beats that of structureless copies; 0 where that may be chance."""
    if not sample.has_categories:
        sample = sample.narrowed(_COPY_DIMENSIONS)
    by_name = np.argsort(np.array(sample.names, object))
    rows = np.ascontiguousarray(sample.X[:_COPY_ROWS, by_name])
    ks = [k for k in sorted(wanted) if 2 <= k <= len(rows) // 2]
    with step("Checking whether the groups are real"):
        tables = [rows, *structureless_copies(rows, [sample.sources[at] for at in by_name], _COPIES)]
        real, *copied = np.array(each(lambda table: [_best_silhouette(table, k) for k in ks], tables))
    excess = real - np.mean(copied, axis=0)
    beyond_chance = excess > _EXCESS_SDS * np.std(copied, axis=0, ddof=1)
    return dict(zip(ks, np.where(beyond_chance, excess, 0.0).tolist(), strict=True))


def _quick_labels(X: np.ndarray, k: int) -> np.ndarray:
    fitting = Fitting(restarts=1, tol=1e-3) if k > 4 else Fitting(restarts=2, tol=1e-3, refine=False)
    return fit_kmeans(X, distinct_rows(X, None, k), fitting, effort=0.01).labels


def _best_silhouette(X: np.ndarray, k: int) -> float:
    return float(np.nan_to_num(silhouette(X, _quick_labels(X, k)).mean))


def are_alike(labels: np.ndarray, others: np.ndarray) -> bool:
    return adjusted_rand(labels, others) >= _ALIKE


def adjusted_rand(labels: np.ndarray, others: np.ndarray) -> float:
    """Hubert and Arabie (1985): 1 for the same partition, 0 on average by chance."""
    counts = cross_counts(labels, others).astype(float)
    together, first, second = ((part * (part - 1)).sum() for part in (counts, counts.sum(axis=1), counts.sum(axis=0)))
    by_chance = first * second / max(len(labels) * (len(labels) - 1), 1)
    room = (first + second) / 2 - by_chance
    return float((together - by_chance) / room) if room else 1.0


def judge_other(table: Structure) -> Structure:
    """Of segments other than those of k-means with the suggested k, which cannot borrow their "clear"."""
    return replace(table, level="none" if table.level == "none" else "weak", borrowed=table.level)


def judge_shapes(smooth: np.ndarray, labels: np.ndarray) -> Structure | None:
    """Clusters of any shape are real if they part far fewer neighbouring rows than k-means does. None if not."""
    parted = _parted_neighbours(smooth[:_NEIGHBOUR_ROWS], labels[:_NEIGHBOUR_ROWS])
    if not parted or parted[0] > _FAR_FEWER * parted[1]:
        return None
    return Structure("clear" if parted[0] <= _HARDLY_ANY * parted[1] else "weak", len(smooth), parted=parted)


def _parted_neighbours(X: np.ndarray, labels: np.ndarray) -> tuple[float, float] | None:
    """The shares of near pairs that `labels` and k-means part, each over the share of all pairs that it parts."""
    clustered = labels >= 0
    sizes = np.bincount(labels[clustered])
    if np.count_nonzero(sizes >= _SMALLEST_SHARE * len(X)) < 2 or len(X) <= _NEIGHBOURS + 1:
        return None
    X = np.ascontiguousarray(X - X.mean(axis=0))
    between = squared_distances(X, X)
    labels = labels[clustered][between[:, clustered].argmin(axis=1)]  # a moat of noise is no valley
    np.fill_diagonal(between, np.inf)
    neighbours = np.argpartition(between, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    rival = _quick_labels(X, int(np.count_nonzero(sizes)))
    if np.count_nonzero(rival[neighbours] != rival[:, None]) < _FEWEST_CUT:
        return None

    def parted(labels: np.ndarray) -> float:
        by_chance = 1 - np.square(np.bincount(labels) / len(labels)).sum()
        return float(np.mean(labels[neighbours] != labels[:, None]) / by_chance)

    return parted(labels), parted(rival)
