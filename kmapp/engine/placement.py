"""Where rows stand among the centres: how far from their own, and how much nearer it is than the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kmapp.engine.compiled.kernels import TIE
from kmapp.engine.compiled.threads import in_spans, inlined, kernel
from kmapp.engine.compiled.tiles import squared_distance
from kmapp.engine.rows import read_only

_TILE = 64


@dataclass(frozen=True, eq=False)
class Placement:
    labels: np.ndarray
    distance: np.ndarray
    runner_up: np.ndarray  # -1 when there is one centre
    margin: np.ndarray  # how much farther the runner-up is, or under a mixture how much less probable; NaN without one

    @classmethod
    def nowhere(cls, rows: int) -> Self:
        return cls(
            np.full(rows, -1, np.int32), np.full(rows, np.nan), np.full(rows, -1, np.int32), np.full(rows, np.nan)
        )

    def put(self, rows: slice | np.ndarray, found: Self, where: np.ndarray | None = None) -> None:
        """Copy `found` into these rows, or into those of them that `where` marks."""
        for mine, theirs in zip(vars(self).values(), vars(found).values(), strict=True):
            mine[rows] = theirs if where is None or where.all() else np.where(where, theirs, mine[rows])


def place(X: np.ndarray, centers: np.ndarray, tie: float = TIE) -> Placement:
    """By straight-line distance. Of centres within a share `tie` of the nearest, the first takes the row."""
    X, centers = read_only(X), read_only(centers)
    out = np.empty(len(X), np.int32), np.empty(len(X)), np.empty(len(X), np.int32), np.empty(len(X))
    in_spans(
        lambda a, b: _place(X[a:b], centers, float(tie), *(array[a:b] for array in out)), len(X), X.size * len(centers)
    )
    return Placement(*out)


def lifted(centers: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """With a last column that adds each centre's price to its squared distance from rows that have 0 there."""
    return np.column_stack([centers, np.sqrt(prices - prices.min())])


@kernel
def _place(
    X: np.ndarray,
    centers: np.ndarray,
    tie: float,
    labels: np.ndarray,
    distance: np.ndarray,
    runner_up: np.ndarray,
    margin: np.ndarray,
) -> None:
    """Rows go in tiles, column by column, so that the sums over a tile use vector instructions."""
    tile, squares = np.empty((X.shape[1], _TILE)), np.empty((len(centers), _TILE))
    for first in range(0, len(X), _TILE):
        count = min(_TILE, len(X) - first)
        for row in range(count):
            for column in range(X.shape[1]):
                tile[column, row] = X[first + row, column]
        squares[:] = 0
        for cluster in range(len(centers)):
            sums = squares[cluster]
            for column in range(X.shape[1]):
                values, middle = tile[column], centers[cluster, column]
                for row in range(count):
                    sums[row] += (values[row] - middle) ** 2
        for row in range(count):
            own, rival, best, second = _best_two(squares, row)
            if second - best <= 2 * (tie + TIE) * best:  # a near tie must fall as in the fit, so sum as the fit does
                for cluster in range(len(centers)):
                    squares[cluster, row] = squared_distance(X, first + row, centers, cluster)
                own, rival, best, second = _best_two(squares, row)
                for cluster in range(own):
                    if squares[cluster, row] <= best * (1 + tie) ** 2:
                        own, rival, second = cluster, own, best
                        break
            labels[first + row], runner_up[first + row], distance[first + row] = own, rival, np.sqrt(best)
            margin[first + row] = np.sqrt(second) - np.sqrt(best) if rival >= 0 else np.nan


@inlined
def _best_two(squares: np.ndarray, row: int) -> tuple[int, int, float, float]:
    """The nearest centre, the runner-up, and their squared distances. Written without branches, which is faster."""
    own, rival, best, second = -1, -1, np.inf, np.inf
    for cluster in range(len(squares)):
        found = squares[cluster, row]
        rival = own if found < best else cluster if found < second else rival
        own = cluster if found < best else own
        best, second = min(best, found), min(second, max(best, found))
    return own, rival, best, second
