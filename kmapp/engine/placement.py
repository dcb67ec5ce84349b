"""Where rows stand among the centres: how far from their own, and how much nearer it is than the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kmapp.engine.rows import read_only
from kmapp.engine.threads import in_spans, kernel
from kmapp.engine.tiles import squared_distance


@dataclass(frozen=True, eq=False)
class Placement:
    labels: np.ndarray
    distance: np.ndarray
    runner_up: np.ndarray  # -1 when there is one centre
    margin: np.ndarray  # how much farther the runner-up is; NaN without one

    @classmethod
    def nowhere(cls, rows: int) -> Self:
        return cls(
            np.full(rows, -1, np.int32), np.full(rows, np.nan), np.full(rows, -1, np.int32), np.full(rows, np.nan)
        )

    def put(self, rows: slice | np.ndarray, found: Self, where: np.ndarray | None = None) -> None:
        """Copy `found` into these rows, or into those of them that `where` marks."""
        for mine, theirs in zip(vars(self).values(), vars(found).values(), strict=True):
            mine[rows] = theirs if where is None or where.all() else np.where(where, theirs, mine[rows])


def place(X: np.ndarray, centers: np.ndarray) -> Placement:
    X, centers = read_only(X), read_only(centers)
    out = np.empty(len(X), np.int32), np.empty(len(X)), np.empty(len(X), np.int32), np.empty(len(X))
    in_spans(lambda a, b: _place(X[a:b], centers, *(array[a:b] for array in out)), len(X), X.size * len(centers))
    return Placement(*out)


@kernel
def _place(
    X: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    distance: np.ndarray,
    runner_up: np.ndarray,
    margin: np.ndarray,
) -> None:
    for row in range(len(X)):
        first, second, best, next_best = -1, -1, np.inf, np.inf
        for cluster in range(len(centers)):
            squares = squared_distance(X, row, centers, cluster)
            second = first if squares < best else cluster if squares < next_best else second
            first = cluster if squares < best else first
            best, next_best = min(best, squares), min(next_best, max(best, squares))
        labels[row], runner_up[row], distance[row] = first, second, np.sqrt(best)
        margin[row] = np.sqrt(next_best) - distance[row] if second >= 0 else np.nan
