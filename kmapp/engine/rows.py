"""The rows being clustered, and which cluster each is in."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from kmapp.engine.compiled import kernels
from kmapp.engine.compiled.kernels import State
from kmapp.engine.compiled.tally import ARRIVED, COUNT, EXTRAS, MASS, move_to_means, totals
from kmapp.engine.compiled.threads import WORTH_A_THREAD, in_spans

_MOST_BLOCKS = 64
_UNWEIGHTED = np.empty(0)


def read_only(array: np.ndarray | None) -> np.ndarray:
    """A contiguous view for the kernels, which would otherwise compile again for each kind of array."""
    view = np.ascontiguousarray(_UNWEIGHTED if array is None else array).view()
    view.flags.writeable = False
    return view


def row_cost(k: int, columns: int) -> float:
    """Rough processor cycles to score one row. Budgets count in these, never in seconds, so that fits repeat."""
    return 24 + columns + k * (columns + 5) / 16


@dataclass(frozen=True)
class Tally:
    """Sums per cluster, about the centres that the rows were assigned to. Tallies of separate rows add up."""

    centers: np.ndarray
    sums: np.ndarray

    @property
    def mass(self) -> np.ndarray:
        return self.sums[:, MASS]

    @property
    def pull(self) -> np.ndarray:
        return self.sums[:, :MASS]

    @property
    def inertia(self) -> float:
        return max(0.0, totals(self.sums)[0])

    @property
    def moved(self) -> int:
        return totals(self.sums)[1]

    @property
    def empty(self) -> list[int]:
        return np.flatnonzero(self.sums[:, COUNT] == 0).tolist() if totals(self.sums)[2] else []

    def move(self) -> tuple[np.ndarray, float, float]:
        """The means, the root of the centres' summed squared way to them, and the inertia about them."""
        means = np.empty(self.centers.shape)
        squares, saved = move_to_means(self.sums, np.array(self.centers, float, order="C"), means)
        return means, math.sqrt(squares), max(0.0, self.inertia - saved)

    def means(self) -> np.ndarray:
        """An empty cluster's centre stays where it is."""
        return self.move()[0]

    def inertia_about(self, centers: np.ndarray) -> float:
        """With every row left in its cluster."""
        step = centers - self.centers
        return max(0.0, self.inertia + float((step * (self.mass[:, None] * step - 2 * self.pull)).sum()))

    def variance(self) -> float:
        """The data's mean variance per column: the spread within the clusters plus that between them."""
        (means, _, within), total = self.move(), self.mass.sum()
        between = self.mass @ np.square(means - self.mass @ means / total).sum(axis=1)
        return float(within + between) / total / means.shape[1]


class Rows:
    """A matrix, never copied or changed, and eight bytes of memory per row about the last assignment."""

    state: State

    def __init__(self, X: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.X, self.weights = read_only(X), read_only(weights)
        self.labels = np.full(len(X), -1, np.int32)
        self._scored = len(X)
        self._peak = -1.0  # the highest inertia since the sums were last counted from nothing

    def assign(self, centers: np.ndarray) -> Tally:
        """Give every row its nearest centre."""
        if self._peak < 0:
            self._start(centers)
        else:
            kernels.place_centers(self.state, np.array(centers, float, order="C"))
        tally = self._pass(centers)
        if (inertia := tally.inertia) < 1e-6 * self._peak:  # subtracting from far larger sums has used up their digits
            arrived = tally.sums[:, ARRIVED]
            self._start(centers)
            tally = self._pass(centers)
            tally.sums[:, ARRIVED], inertia = arrived, tally.inertia
        self._peak = max(self._peak, inertia)
        return tally

    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]:
        """Each empty cluster takes the row farthest from its centre. Returns the new tally and those that did."""
        filled = tuple(cluster for cluster in tally.empty if kernels.give_farthest_row(self.state, cluster))
        return (Tally(tally.centers, self.state.tally.copy()) if filled else tally), filled

    def _start(self, centers: np.ndarray) -> None:
        centers = np.array(centers, dtype=float, order="C")
        k, columns = centers.shape
        if columns != self.X.shape[1]:
            raise ValueError(f"The centres have {columns} columns and the rows have {self.X.shape[1]}.")
        origin = np.partition(centers, k // 2, axis=0)[k // 2]
        scale = 1 / (float(np.abs(centers - origin).max()) or 1.0)
        self.labels[:] = -1
        bounds, sums = np.full(len(self.X), -np.inf, np.float32), np.zeros((k, columns + EXTRAS))
        self.state = State(self.X, self.weights, self.labels, bounds, centers, np.zeros(k), sums, origin, scale)
        self._scored, self._peak = len(self.X), 0.0

    def _pass(self, centers: np.ndarray) -> Tally:
        """Blocks depend on the shape alone and are added up in order, so any number of threads gives the same bits."""
        sums, cost = self.state.tally, row_cost(*centers.shape)
        if len(self.X) * cost < WORTH_A_THREAD:
            kernels.assign_blocks(self.state, len(self.X), sums[None], 0, 1)
        else:
            size = max(int(WORTH_A_THREAD / 4 / cost), 32 * len(sums), -(-len(self.X) // _MOST_BLOCKS))
            changes = np.zeros((-(-len(self.X) // size), *sums.shape))
            work = 2 * len(self.X) + self._scored * cost
            self._scored = sum(in_spans(partial(kernels.assign_blocks, self.state, size, changes), len(changes), work))
            sums += changes.sum(axis=0)
        return Tally(centers, sums.copy())


def assigned(X: np.ndarray, centers: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, Tally]:
    """One assignment, with no memory kept for a next."""
    rows = Rows(X, weights)
    return rows.labels, rows.assign(centers)


def own_squares(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The squared distance from each row to its own centre."""
    X, centers, out = read_only(X), np.array(centers, dtype=float, order="C"), np.empty(len(X))
    in_spans(lambda a, b: kernels.own_distances(X[a:b], labels[a:b], centers, out[a:b]), len(X), X.size)
    return out


def nearest(X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and the squared distance to it."""
    labels = assigned(X, centers)[0]
    return labels, own_squares(X, labels, centers)
