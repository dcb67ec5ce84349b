"""Rows that Lloyd's loop can assign, as `Rows` are, but within size limits."""

import numpy as np

from kmapp.engine.compiled.tally import ARRIVED, COUNT, EXTRAS, INERTIA, MASS
from kmapp.engine.compiled.threads import kernel
from kmapp.engine.placement import lifted, place
from kmapp.engine.rows import Tally, read_only
from kmapp.engine.sizes.limits import Limits
from kmapp.engine.sizes.transport import aimed_sizes, network, transport

_FEWEST_CANDIDATES, _CANDIDATES_A_MOVE, _WIDENING, _WIDEST = 100, 6, 3, 20
_MOST_TIGHTENINGS = 16
_ROOM = 1e-4  # of the mean squared distance: the most that a price is moved to take a border off a row
_BLOCK_CELLS = 400_000


class LimitedRows:
    """Prices carry over from one assignment to the next, so only the few rows near a border are looked at again."""

    def __init__(
        self, X: np.ndarray, weights: np.ndarray | None, limits: Limits, k: int, prices: np.ndarray | None = None
    ) -> None:
        self.X, self.weights, self.limits = read_only(X), read_only(weights), limits
        self.labels = np.full(len(X), -1, np.int32)
        self.prices = np.zeros(k) if prices is None else prices.copy()
        self._low, self._high = (np.full(k, float(bound)) for bound in limits.aims(k))
        self._lifted = np.pad(X.astype(float, copy=False), ((0, 0), (0, 1)))
        self._usual_amount = limits.total / len(X) or 1.0

    def assign(self, centers: np.ndarray) -> Tally:
        """Give every row the centre that makes the inertia least within the limits."""
        earlier, self.labels = self.labels, self._balanced(centers)
        sums = np.zeros((len(centers), self.X.shape[1] + EXTRAS))
        _add_up(self._lifted, self.weights, self.labels, earlier, read_only(centers), sums)
        return Tally(centers, sums)

    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]:
        """The least size sees to that."""
        return tally, ()

    def settle(self, centers: np.ndarray) -> Tally:
        """The last assignment: whole rows meet the limits if that can be had, and prices alone repeat the labels."""
        tally, k = self.assign(centers), len(centers)
        even, margins = self.limits.total / k, np.zeros(k)
        for _ in range(_MOST_TIGHTENINGS if self.limits.column else 0):
            if not (excess := self.limits.excess(self.limits.sizes(self.labels, k))).any():
                break
            margins = np.where(excess != 0, np.maximum(2 * margins, np.abs(excess)), margins)
            self._low = np.where(excess < 0, np.minimum(self._low + margins, even), self._low)
            self._high = np.where(excess > 0, np.maximum(self._high - margins, even), self._high)
            tally = self.assign(centers)
        self.prices += self._clearance(centers, _ROOM * tally.inertia / tally.mass.sum())
        return tally

    def _balanced(self, centers: np.ndarray) -> np.ndarray:
        amounts, k, wanted = self.limits.amounts, len(centers), 0
        while True:
            found = place(self._lifted, lifted(centers, self.prices))
            sizes = np.bincount(found.labels, amounts, k)
            aims = aimed_sizes(sizes, self.prices, self._low, self._high)
            if k == 1 or not (moves := np.abs(sizes - aims).sum() / self._usual_amount):
                return found.labels
            wanted = max(_WIDENING * wanted, _FEWEST_CANDIDATES + int(_CANDIDATES_A_MOVE * moves))
            rows, reach = _nearest_a_border(found.margin * (found.margin + 2 * found.distance), wanted)
            costs = squared_distances(self.X[rows], centers)
            held = np.zeros_like(costs)
            held[np.arange(len(rows)), found.labels[rows]] = amounts[rows]
            if transport(network(costs, held, self.prices, sizes, self._low, self._high), reach) or reach == np.inf:
                break
        labels = found.labels
        labels[rows] = np.where(amounts[rows] > 0, held.argmax(axis=1), (costs + self.prices).argmin(axis=1))
        if self.limits.column:
            self._round(labels, rows, held)
        return labels

    def _round(self, labels: np.ndarray, rows: np.ndarray, held: np.ndarray) -> None:
        """Fewer than k rows are divided between clusters. Each goes whole to where it breaks the limits least."""
        amounts, sizes = self.limits.amounts, self.limits.sizes(labels, held.shape[1])

        def breach(sizes: np.ndarray) -> np.ndarray:
            return np.square(sizes - sizes.clip(self._low, self._high))

        divided = np.flatnonzero(np.count_nonzero(held, axis=1) > 1)
        for at in sorted(divided, key=lambda at: -amounts[rows[at]]):
            row = rows[at]
            sizes[labels[row]] -= amounts[row]
            labels[row] = np.where(held[at] > 0, breach(sizes + amounts[row]) - breach(sizes), np.inf).argmin()
            sizes[labels[row]] += amounts[row]

    def _clearance(self, centers: np.ndarray, most: float) -> np.ndarray:
        """The solution leaves borders on rows, where rounding would decide. This change of prices moves them off.

        The shortest paths to any one cluster, or from it, are changes that keep every label. Their mean leaves room on
        every border but those in a cycle of ties, as between identical rows that were parted.
        """
        k, step = len(centers), max(1, _BLOCK_CELLS // len(centers))
        room = np.full((k, k), most)  # how much dearer cluster b is for the row of a that minds least
        for first in range(0, len(self.X), step):
            own = self.labels[first : first + step]
            costs = squared_distances(self.X[first : first + step], centers) + self.prices
            dearer = costs - costs[np.arange(len(own)), own][:, None]
            rows, others = np.nonzero(dearer < most)
            np.minimum.at(room, (own[rows], others), dearer[rows, others].clip(0))
        np.fill_diagonal(room, 0)
        for via in range(k):  # Floyd and Warshall
            np.minimum(room, room[:, [via]] + room[via], out=room)
        return (room.mean(axis=1) - room.mean(axis=0)) / 2


def squared_distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist  # here, or every first result would wait for it

    return cdist(X, centers, "sqeuclidean")


def _nearest_a_border(dearer: np.ndarray, wanted: int) -> tuple[np.ndarray, float]:
    """The rows for which the runner-up is least dear, and how dear it is at least for the others."""
    if wanted >= len(dearer):  # every row, but at first only its nearer clusters
        widening = wanted / len(dearer)
        return np.arange(len(dearer)), float(dearer.max() * widening) if widening < _WIDEST else np.inf
    reach = float(np.partition(dearer, wanted)[wanted])
    return np.flatnonzero(dearer <= reach), reach


@kernel
def _add_up(
    X: np.ndarray, weights: np.ndarray, labels: np.ndarray, earlier: np.ndarray, centers: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(X)):
        own, weight, squares = labels[row], weights[row] if len(weights) else 1.0, 0.0
        for column in range(centers.shape[1]):
            offset = X[row, column] - centers[own, column]
            sums[own, column] += weight * offset
            squares += offset * offset
        sums[own, MASS] += weight
        sums[own, COUNT] += weight > 0
        sums[own, INERTIA] += weight * squares
        sums[own, ARRIVED] += own != earlier[row]
