"""A distance under which the groups are round: whiten by the spread within the groups, assign again, and repeat.

This is Friedman and Rubin's (1967) criterion, with the clusters' shares counted as in a Gaussian mixture that has one
covariance. A partition's gain is the information that a row's cluster gives about the row, less what it takes to name
the cluster. It is the same under any linear map, and below zero for any cut through a single normal cloud.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.selection.valleys import quick_centers, squared_distances

_MOST_COMPONENTS, _ROWS_PER_COMPONENT = 40, 6
_MOST_CLUSTERS, _ROWS_PER_CLUSTER = 16, 8
_SMALLEST_SHARE = 0.01
_PRICE = 2.0  # of a parameter, in nats
_NEIGHBOUR_ROWS, _NEIGHBOURS = 400, 12
_LEAST_WITHIN = 1e-4  # the spread within the clusters as a share of the whole, in any direction


@dataclass(frozen=True, eq=False)
class Partition:
    """Clusters of whitened rows, whose covariance is the identity: their shares and centres say everything."""

    shares: np.ndarray
    centers: np.ndarray
    rows: int

    @classmethod
    def of(cls, Z: np.ndarray, labels: np.ndarray) -> Self:
        members = labels == np.unique(labels)[:, None]
        sizes = members.sum(axis=1)
        return cls(sizes / len(Z), members @ Z / sizes[:, None], len(Z))

    @cached_property
    def within(self) -> np.ndarray:
        return (1 + _LEAST_WITHIN) * np.eye(self.centers.shape[1]) - (self.centers.T * self.shares) @ self.centers

    @cached_property
    def slopes(self) -> np.ndarray:
        return np.linalg.solve(self.within, self.centers.T)

    @cached_property
    def gain(self) -> float:
        """In nats a row, net of the price of the centres."""
        if len(self.shares) < 2:
            return -np.inf
        price = _PRICE * (self.centers.size + len(self.shares)) / self.rows
        return float(-0.5 * np.linalg.slogdet(self.within)[1] + self.shares @ np.log(self.shares)) - price

    def assign(self, Z: np.ndarray, by_share: bool = True) -> np.ndarray:
        offsets = -0.5 * (self.centers.T * self.slopes).sum(axis=0) + (np.log(self.shares) if by_share else 0)
        return (Z @ self.slopes + np.where(self.shares < _SMALLEST_SHARE, -np.inf, offsets)).argmax(axis=1)

    def merged(self) -> Self:
        """With the two clusters joined whose parting gains least."""
        products = self.centers @ self.slopes
        apart = np.maximum(np.diag(products)[:, None] + np.diag(products) - 2 * products, 0)
        shares, entropy = self.shares, -self.shares * np.log(self.shares)
        joint = shares[:, None] + shares
        loss = 0.5 * np.log1p(apart * np.outer(shares, shares) / joint)
        loss -= entropy[:, None] + entropy + joint * np.log(joint)
        np.fill_diagonal(loss, np.inf)
        pair = np.isin(np.arange(len(shares)), divmod(int(loss.argmin()), len(shares)))
        center = shares[pair] @ self.centers[pair] / shares[pair].sum()
        return type(self)(
            np.append(shares[~pair], shares[pair].sum()), np.vstack([self.centers[~pair], center]), self.rows
        )

    def discriminants(self) -> np.ndarray:
        """Whitened dimensions x directions that part the clusters, the most telling first.

        A direction is scaled to the spread within the clusters, and counts for less the less it parts them.
        """
        within, axes = np.linalg.eigh(self.within)
        kept = slice(max(2, len(self.shares) - 1))
        between = np.maximum(1 - within[kept], 0.01)
        return axes[:, kept] * np.sqrt(between / within[kept])


@dataclass(frozen=True, eq=False)
class Learned:
    directions: np.ndarray  # dimensions x directions
    labels: np.ndarray  # of the rows that were learned from
    gain: float  # on those rows


def learn(X: np.ndarray) -> Learned | None:
    """From dequantised rows. None if there are too few of them, or no second cluster can be kept."""
    X, rng = X - X.mean(axis=0), np.random.default_rng(0)
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(X.T @ X / len(X)))
    rank = int(np.count_nonzero(variances > 1e-8 * variances[0]))
    kept = min(rank, len(X) // _ROWS_PER_COMPONENT, _MOST_COMPONENTS)
    most_k = min(_MOST_CLUSTERS, len(X) // _ROWS_PER_CLUSTER)
    if kept < 2 or most_k < 2:
        return None
    spreads = np.sqrt(variances[:kept])
    whitening = axes[:, :kept] / spreads
    Z = X @ whitening

    def best_from(spaces: list[np.ndarray], ks: set[int]) -> Partition:
        tries = (_climbed(Z, space, min(k, most_k), rng) for space in spaces for k in sorted(ks))
        return max(tries, key=lambda partition: partition.gain)

    best = best_from(_starting_spaces(X, Z, spreads), {3, 6})
    while 1 < (k := len(best.shares)) < most_k:  # in the better distance, look for more clusters
        finer = best_from([Z @ np.linalg.cholesky(np.linalg.inv(best.within))], {k + 1, 2 * k + 2})
        if finer.gain < best.gain + 0.01:
            break
        best = finer
    labels = best.assign(Z)
    if labels.min() == labels.max():
        return None
    directions = whitening @ best.discriminants()
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    return Learned(directions * np.sign(largest), labels, best.gain)


def _starting_spaces(X: np.ndarray, Z: np.ndarray, spreads: np.ndarray) -> list[np.ndarray]:
    """The climb keeps to the groups that it starts near, so it starts wherever groups are known to hide."""
    standard = X / np.maximum(X.std(axis=0), 1e-300)
    squares = np.square(standard)
    peakedness = np.square(squares).mean(axis=0) - np.square((squares * standard).mean(axis=0))  # 1 for two spikes
    two_humped = np.argsort(np.where(peakedness > 0, peakedness, np.inf))[:3]
    local = Z @ _tight_directions(Z[:_NEIGHBOUR_ROWS])
    return [
        Z * spreads,
        (Z * spreads)[:, 1:],
        Z * np.sqrt(spreads),
        standard[:, two_humped],
        local[:, :2],
        local[:, :4],
    ]


def _tight_directions(Z: np.ndarray) -> np.ndarray:
    """Invariant coordinates (Tyler et al. 2009): first the directions in which near rows differ least."""
    neighbours = max(3, min(_NEIGHBOURS, len(Z) // 12))
    nearest = np.argpartition(squared_distances(Z, Z), neighbours, axis=1)[:, : neighbours + 1]
    differences = (Z[:, None] - Z[nearest]).reshape(-1, Z.shape[1])
    return np.linalg.eigh(differences.T @ differences)[1]


def _climbed(Z: np.ndarray, space: np.ndarray, k: int, rng: np.random.Generator) -> Partition:
    """From k-means in `space`: settle, join the clusters that do not pay for themselves, and settle again."""
    labels = squared_distances(space, quick_centers(space, k, rng)).argmin(axis=1)
    path = [_settled(Z, labels, rounds=6, by_share=False)]
    while len(path[-1].shares) > 2:
        path.append(path[-1].merged())
    best = max(path, key=lambda partition: partition.gain)
    return _settled(Z, best.assign(Z), rounds=4, by_share=True)


def _settled(Z: np.ndarray, labels: np.ndarray, rounds: int, by_share: bool) -> Partition:
    for _ in range(rounds):
        before, labels = labels, Partition.of(Z, labels).assign(Z, by_share)
        if np.mean(before != labels) < 0.003:
            break
    return Partition.of(Z, labels)
