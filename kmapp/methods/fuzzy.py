"""Fuzzy c-means (Bezdek 1981): every row belongs to every cluster, by degrees."""

from dataclasses import replace

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.kernels import weight_of
from kmapp.engine.compiled.threads import each, kernel
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.lloyd import default_max_iter
from kmapp.engine.rows import assigned, read_only
from kmapp.methods.job import Job
from kmapp.progress import report

_BLOCK, _TILE = 8192, 128
_STRICTER = 0.01  # than the tolerance of k-means: fuzzy centres creep, and no stable assignment ends the loop


def fuzzy(job: Job) -> Clustering:
    # The textbook 2 pulls all centres together beyond a few columns; about 1 + 2 / columns does not.
    fuzziness = job.fitting.fuzziness or 1 + 1 / int(np.clip(job.X.shape[1] // 2, 1, 10))
    centers = job.start
    if centers is None:
        centers = fit_kmeans(job.X, job.wanted, job.fitting, job.weights, effort=0.2).centers
    X, weights = read_only(job.X), read_only(job.weights)
    negligible = _STRICTER * job.fitting.tol * assigned(X, centers, job.weights)[1].variance()
    for _ in range(job.fitting.max_iter or default_max_iter(len(X))):
        report(f"Fitting {len(centers)} fuzzy centres")
        shift = _shift(X, weights, centers, fuzziness)
        centers = centers + shift
        if np.square(shift).sum() <= negligible:
            break
    soft = replace(job, geometry=job.geometry.changed(fuzziness=fuzziness))
    return soft.result(assigned(X, centers)[0], centers)


def _shift(X: np.ndarray, weights: np.ndarray, centers: np.ndarray, fuzziness: float) -> np.ndarray:
    def sums(first: int) -> np.ndarray:
        return _pulls(X[first : first + _BLOCK], weights[first : first + _BLOCK], read_only(centers), fuzziness)

    total = np.sum(each(sums, range(0, len(X), _BLOCK), X.size * len(centers)), axis=0)
    return total[:, :-1] / np.maximum(total[:, -1:], 1e-300)


@kernel
def _pulls(X: np.ndarray, weights: np.ndarray, centers: np.ndarray, fuzziness: float) -> np.ndarray:
    """Per cluster: the sum of membership^m * (row - centre) per column, then the sum of membership^m."""
    (k, columns), power = centers.shape, 1 / (fuzziness - 1)
    sums, tile, ratios = np.zeros((k, columns + 1)), np.empty((columns, _TILE)), np.empty((k, _TILE))
    least, totals, odds = np.empty(_TILE), np.empty(_TILE), np.empty(_TILE)
    for first in range(0, len(X), _TILE):
        count = min(_TILE, len(X) - first)
        for row in range(count):
            for column in range(columns):
                tile[column, row] = X[first + row, column]
        ratios[:], least[:], totals[:] = 1e-300, np.inf, 0
        for cluster in range(k):
            squares = ratios[cluster]
            for column in range(columns):
                values, middle = tile[column], centers[cluster, column]
                for row in range(count):
                    squares[row] += (values[row] - middle) ** 2
            for row in range(count):
                least[row] = min(least[row], squares[row])
        # With r = least / squares, membership is r^power / total, and its m-th power has r^(power + 1).
        for cluster in range(k):
            ratio = ratios[cluster]
            for row in range(count):
                ratio[row] = least[row] / ratio[row]
            _raise(ratio[:count], power, odds)
            for row in range(count):
                totals[row] += odds[row]
                ratio[row] *= odds[row]
        for row in range(count):
            totals[row] = weight_of(weights, first + row) / totals[row] ** fuzziness
        for cluster in range(k):
            share = ratios[cluster]
            for row in range(count):
                share[row] *= totals[row]
                sums[cluster, columns] += share[row]
            for column in range(columns):
                values, middle, pull = tile[column], centers[cluster, column], 0.0
                for row in range(count):
                    pull += share[row] * (values[row] - middle)
                sums[cluster, column] += pull
    return sums


@kernel
def _raise(values: np.ndarray, power: float, out: np.ndarray) -> None:
    """A small whole power, as the default is, goes much faster by multiplying."""
    whole = abs(power - round(power)) < 1e-9 and power < 20
    for row in range(len(values)):
        out[row] = 1.0 if whole else values[row] ** power
    for _ in range(round(power) if whole else 0):
        for row in range(len(values)):
            out[row] *= values[row]
