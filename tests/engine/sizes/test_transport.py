"""One assignment within limits, against the linear programme that it solves."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from kmapp.engine.sizes.fit import priced
from kmapp.engine.sizes.limits import Limits
from kmapp.engine.sizes.rows import LimitedRows
from kmapp.engine.sizes.transport import network, transport


def cheapest(costs, amounts, low, high):
    rows, k = costs.shape
    each_row, each_cluster = sparse.kron(sparse.eye(rows), np.ones(k)), sparse.kron(np.ones(rows), sparse.eye(k))
    limits = sparse.vstack([each_cluster, -each_cluster]), np.repeat([high, -low], k)
    return linprog(costs.ravel(), *limits, each_row, amounts).fun


@pytest.mark.parametrize("seed", range(24))
def test_each_assignment_is_the_exact_optimum(seed):
    rng = np.random.default_rng(seed)
    rows, k, stepped = rng.choice([12, 90, 900]), rng.integers(2, 8), seed % 3 == 0
    X = rng.integers(3, size=(rows, 2)).astype(float) if stepped else rng.lognormal(size=(rows, 3))
    low, high = max(1, int(rows / k * rng.choice([0, 0.8, 1]))), int(np.ceil(rows / k * rng.choice([1, 1.1, k])))
    limited, centers = LimitedRows(X, None, Limits(np.ones(rows), low, high), k), rng.normal(1, 1, (k, X.shape[1]))
    for shift in (1, 0.3, 0.02):  # the later ones start from the prices of the earlier
        centers = centers + rng.normal(0, shift, centers.shape)
        tally, sizes = limited.assign(centers), np.bincount(limited.labels, minlength=k)
        assert low <= sizes.min() and sizes.max() <= high
        assert tally.inertia == pytest.approx(cheapest(cdist(X, centers, "sqeuclidean"), np.ones(rows), low, high))
    limited.settle(centers)
    differs = priced(limited.prices).place(X, centers).labels != limited.labels
    for row in np.flatnonzero(differs):  # only a row that was parted from its like
        assert len(set(limited.labels[(X[row] == X).all(axis=1)])) > 1


@pytest.mark.parametrize("seed", range(6))
def test_amounts_are_divided_at_the_least_cost(seed):
    rng = np.random.default_rng(seed)
    costs, amounts, k = rng.random((60, 4)) + rng.random(4), rng.lognormal(size=60), 4
    low, high = amounts.sum() / k * np.array([0.9, 1.05])
    held = np.eye(k)[costs.argmin(axis=1)] * amounts[:, None]
    assert transport(network(costs, held, np.zeros(k), held.sum(axis=0), np.full(k, low), np.full(k, high)), np.inf)
    assert (held * costs).sum() == pytest.approx(cheapest(costs, amounts, low, high))
    assert np.count_nonzero(held) < len(held) + k
