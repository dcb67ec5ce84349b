"""Is there a thin zone between neighbouring clusters? Neighbours with no valley between them are one group.

Centres are fitted on one half of the rows and the rows are counted on the other, since a fit empties its own borders.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kmapp.engine.lloyd import run_lloyd
from kmapp.engine.rows import Rows
from kmapp.engine.seeding.plus_plus import plus_plus

MOST_FITTED = 800  # rows; the rest of the sample is held out
ROWS_PER_CLUSTER = 20  # with fewer, no valley could be told from chance
MOST_K = 16

_SPARE_CLUSTERS = 4  # in the fine clustering, beyond the largest k
_PATIENCE = 4  # values of k in a row with no further valley, after which a scan ends
_BOTH_WAYS_UNDER = 2400  # rows; the halves then also change places, so that every row is counted
_WINDOW = 1 / 6  # each side of a centre and of the midpoint, as a share of the distance between the centres
_TUBE = 0.9  # the share of two clusters' rows that the tube around their axis holds
_LEAST_Z = 3.0  # standard errors by which the middle must be thinner
_SHALLOWEST = 0.6  # a depth
_DEEP, _DEEP_SHARE = 0.35, 0.9  # a depth, and the share of the borders that must have it
_NO_VALLEY = -1.0  # what a border without a valley takes off the score


@dataclass(frozen=True)
class Valleys:
    """One depth for each of the k - 1 borders that join k clusters by the shortest links.

    A depth is the density midway as a share of that at the sparser centre, or infinity if it may be chance.
    """

    depths: tuple[float, ...] = ()

    @property
    def k(self) -> int:
        return len(self.depths) + 1

    @property
    def found(self) -> int:
        return int(np.isfinite(self.depths).sum())

    @property
    def is_deep(self) -> bool:
        """Whether nearly every border runs through nearly empty space."""
        return bool(self.depths) and float(np.mean(np.array(self.depths) <= _DEEP)) >= _DEEP_SHARE

    @property
    def score(self) -> float:
        """About the number of borders that run through empty space, less those that cut through a group."""
        return sum(1 - depth if np.isfinite(depth) else _NO_VALLEY for depth in self.depths)


def fitted_rows(rows: int) -> int:
    """How many of a sample's first rows are fitted on."""
    return min(rows // 2, MOST_FITTED)


def quick_centers(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """A few Lloyd iterations from k-means++. There are fewer than k centres if there are fewer distinct rows."""
    X = np.ascontiguousarray(X)
    return _settled(X, plus_plus(X, None, k, rng))


def _settled(X: np.ndarray, start: np.ndarray) -> np.ndarray:
    return run_lloyd(Rows(X), start, max_iter=10, tol=3e-3).steps[-1].centers


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.maximum(np.square(A).sum(axis=1)[:, None] + np.square(B).sum(axis=1) - 2 * A @ B.T, 0)


class Half:
    """k-means for any k on some rows. Each starts from one fine clustering, merged by Ward's rule down to k.

    That takes one short run for each k, and keeps the small groups that a fresh start would often miss.
    """

    def __init__(self, X: np.ndarray, most_k: int) -> None:
        self.X = np.ascontiguousarray(X)
        centers = quick_centers(self.X, min(most_k + _SPARE_CLUSTERS, len(X) // 2), np.random.default_rng(0))
        sizes = np.bincount(squared_distances(X, centers).argmin(axis=1), minlength=len(centers)) + 1e-9
        self.starts = {len(centers): centers}
        while len(centers) > 2:
            costs = squared_distances(centers, centers) / (1 / sizes[:, None] + 1 / sizes)
            np.fill_diagonal(costs, np.inf)
            pair = np.zeros(len(centers), bool)
            pair[list(divmod(int(costs.argmin()), len(centers)))] = True
            centers = np.vstack([centers[~pair], sizes[pair] @ centers[pair] / sizes[pair].sum()])
            sizes = np.append(sizes[~pair], sizes[pair].sum())
            self.starts[len(centers)] = centers

    def centers(self, k: int) -> np.ndarray | None:
        return _settled(self.X, self.starts[k]) if k in self.starts else None


class Halves:
    """A dequantised sample. A space that was `learned` from the first half is judged on the second alone."""

    def __init__(self, X: np.ndarray, learned: bool = False, most_k: int = MOST_K) -> None:
        self.most_k = min(most_k, len(X) // ROWS_PER_CLUSTER)
        self.mean = X.mean(axis=0)
        self.first, self.second = np.split(X - self.mean, [fitted_rows(len(X))])
        self.both_ways = not learned and len(X) < _BOTH_WAYS_UNDER

    @cached_property
    def _fits(self) -> list[Half]:
        return [Half(X, self.most_k) for X in ([self.first, self.second] if self.both_ways else [self.first])]

    def centers(self, k: int) -> np.ndarray | None:
        centers = self._fits[0].centers(k) if 2 <= k <= self.most_k else None
        return None if centers is None else centers + self.mean

    def valleys(self, k: int) -> Valleys:
        if not 2 <= k <= self.most_k or (centers := self._fits[0].centers(k)) is None:
            return Valleys()
        links = _shortest_links(centers)
        counts = _counts(self.second, centers, links)
        if self.both_ways and (others := self._fits[1].centers(k)) is not None:
            matches = squared_distances(centers, others).argmin(axis=1)
            if len(set(matches)) == k:  # both halves found the same clusters
                counts += _counts(self.first, others[matches], links)
        return Valleys(tuple(_depth(min(left, right), middle) for left, middle, right in counts.tolist()))

    @cached_property
    def scan(self) -> tuple[Valleys, ...]:
        """For k = 2, 3, ..., until several values of k in a row have found no more valleys."""
        found, best = [], Valleys((np.inf,))
        for k in range(2, self.most_k + 1):
            if k > best.k + _PATIENCE:
                break
            found.append(self.valleys(k))
            best = max(best, found[-1], key=lambda valleys: valleys.found)
        return tuple(found)

    @property
    def best(self) -> Valleys:
        """At the k whose borders run through the most empty space; one cluster if no k scores."""
        return max([Valleys(), *self.scan], key=lambda valleys: valleys.score)


def _depth(sparser: int, middle: int) -> float:
    beyond_chance = sparser - middle > _LEAST_Z * np.sqrt(sparser + middle)
    return middle / sparser if beyond_chance and middle <= _SHALLOWEST * sparser else np.inf


def _shortest_links(centers: np.ndarray) -> list[tuple[int, int]]:
    """The minimum spanning tree, by Prim's algorithm."""
    between, joined, links = squared_distances(centers, centers), np.arange(len(centers)) == 0, []
    while not joined.all():
        inside, outside = divmod(int(np.where(joined[:, None] & ~joined, between, np.inf).argmin()), len(centers))
        links.append((inside, outside))
        joined[outside] = True
    return links


def _counts(X: np.ndarray, centers: np.ndarray, links: list[tuple[int, int]]) -> np.ndarray:
    """Per link, the rows at one centre, midway and at the other, in a tube around the line between them.

    Rows of any cluster count: the two clusters' own cells narrow towards their border, which would fake a valley.
    """
    squares = squared_distances(centers, X)
    labels, counts = squares.argmin(axis=0), np.zeros((len(links), 3), int)
    for at, (a, b) in enumerate(links):
        length = max(float(np.square(centers[a] - centers[b]).sum()), np.finfo(float).tiny)
        along = (squares[a] - squares[b] + length) / (2 * length)
        across = squares[a] - along**2 * length
        own = np.sort(across[(labels == a) | (labels == b)])
        if len(own):
            inside = along[across <= own[int(_TUBE * len(own))] + 1e-9 * length]
            counts[at] = [np.count_nonzero(np.abs(inside - place) < _WINDOW) for place in (0, 0.5, 1)]
    return counts
