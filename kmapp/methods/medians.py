"""k-medians: the Manhattan distance, with the centre that minimises it. Far rows hardly move a median."""

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.kernels import TIE, weight_of
from kmapp.engine.compiled.threads import each, in_spans, kernel
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.lloyd import default_max_iter
from kmapp.engine.rows import read_only
from kmapp.engine.seeding.initializers import start_centers
from kmapp.methods.job import Job
from kmapp.progress import report

_SEARCH_ROWS = 5000
_RESTARTS = 6
_TILE = 128


def kmedians(job: Job) -> Clustering:
    centers = _best_start(job) if job.start is None else job.start
    _, centers, labels = _Columns(job.X, job.weights).settle(centers, job.fitting.max_iter)
    return job.result(labels, centers)


def _best_start(job: Job) -> np.ndarray:
    """k-means gives a good start unless far rows have drawn a centre away, so random starts are tried too."""
    rows, k, rng = job.sample(max(_SEARCH_ROWS, 20 * job.wanted)), job.wanted, np.random.default_rng(job.fitting.seed)
    rows = rows if distinct_rows(job.X[rows], None, k) == k else np.arange(len(job.X))
    sample, random = job.of_rows(rows), job.fitting.changed(init="random")
    X, weights = sample.X, sample.weights
    starts = [fit_kmeans(X, k, job.fitting, weights, effort=0.2).centers]
    starts += [start_centers(X, weights, k, rng, random) for _ in range((job.fitting.restarts or _RESTARTS) - 1)]
    columns = _Columns(X, weights)
    return min(each(lambda start: columns.settle(start, None), starts), key=lambda run: run[0])[1]


class _Columns:
    """Each column is sorted once; all clusters' medians then take one walk along it."""

    def __init__(self, X: np.ndarray, weights: np.ndarray | None) -> None:
        self.X, self.weights = read_only(X), read_only(weights)
        self.orders = each(lambda column: np.argsort(column).astype(np.int32), list(X.T), 20 * X.size)

    def settle(self, start: np.ndarray, max_iter: int | None) -> tuple[float, np.ndarray, np.ndarray]:
        """The summed distance, the centres and the labels, once the centres no longer move."""
        X, weights, centers = self.X, self.weights, np.array(start, dtype=float)
        labels, distances, limit = np.empty(len(X), np.int32), np.empty(len(X)), max_iter or default_max_iter(len(X))
        for iteration in range(limit + 1):
            report(f"Fitting {len(centers)} medians")
            in_spans(lambda a, b: _assign(X[a:b], centers, labels[a:b], distances[a:b]), len(X), X.size * len(centers))
            masses = np.bincount(labels, weights if len(weights) else None, len(centers)).astype(float)
            moved = self._medians(labels, masses)
            if len(empty := np.flatnonzero(masses == 0)):  # each takes one of the rows that are served worst
                moved[empty] = X[np.argpartition(-distances, len(empty) - 1)[: len(empty)]]
            if iteration == limit or np.array_equal(moved, centers):
                break
            centers[:] = moved
        return float(distances @ weights if len(weights) else distances.sum()), centers, labels

    def _medians(self, labels: np.ndarray, masses: np.ndarray) -> np.ndarray:
        def of(column: int) -> np.ndarray:
            return _column_medians(self.X, column, self.orders[column], self.weights, labels, masses)

        return np.stack(each(of, range(len(self.orders)), 4 * self.X.size), axis=1)


@kernel
def _assign(X: np.ndarray, centers: np.ndarray, labels: np.ndarray, distances: np.ndarray) -> None:
    """Rows go in tiles, column by column, so that the sums over a tile use vector instructions."""
    tile, sums = np.empty((X.shape[1], _TILE)), np.empty(_TILE)
    for first in range(0, len(X), _TILE):
        count = min(_TILE, len(X) - first)
        best, label = distances[first : first + count], labels[first : first + count]
        for row in range(count):
            best[row] = np.inf
            for column in range(X.shape[1]):
                tile[column, row] = X[first + row, column]
        for cluster in range(len(centers)):
            sums[:] = 0
            for column in range(X.shape[1]):
                values, middle = tile[column], centers[cluster, column]
                for row in range(count):
                    sums[row] += abs(values[row] - middle)
            for row in range(count):
                label[row] = cluster if sums[row] * (1 + TIE) < best[row] else label[row]
                best[row] = min(best[row], sums[row])


@kernel
def _column_medians(
    X: np.ndarray, column: int, order: np.ndarray, weights: np.ndarray, labels: np.ndarray, masses: np.ndarray
) -> np.ndarray:
    """Walking up the column, a cluster's median is where half of its weight has been passed."""
    ahead, medians = masses / 2, np.zeros(len(masses))
    for row in order:
        cluster = labels[row]
        before = ahead[cluster]
        ahead[cluster] = before - weight_of(weights, row)
        if before >= 0 and ahead[cluster] <= 0:  # exactly half may lie below, and then two rows share the median
            medians[cluster] = X[row, column] if before > 0 else (medians[cluster] + X[row, column]) / 2
    return medians
