import numpy as np
import pytest

from kmapp.engine import reference
from kmapp.engine.lloyd import run_lloyd
from kmapp.engine.placement import place
from kmapp.engine.rows import Rows


def test_the_reference_on_a_hand_solved_case():
    X = np.array([[0.0], [2], [3], [10]])
    labels, centers = reference.kmeans(X, X[[0, 2]], np.ones(4))
    assert labels.tolist() == [0, 0, 0, 1] and centers.ravel() == pytest.approx([5 / 3, 10])


@pytest.mark.parametrize("seed", range(40))
def test_the_kernels_equal_the_reference_at_every_half_step(blobs, seed):
    rng = np.random.default_rng(seed)
    rows, columns, k = rng.integers(100, 3000), rng.integers(1, 40), rng.integers(1, 10)
    X = blobs(rows, columns, 4, spread=1, seed=seed) * 10.0 ** rng.integers(-3, 4) + rng.choice([0, 1e4])
    weights = rng.uniform(0.1, 5, rows) if seed % 2 else np.ones(rows)
    start, compiled = X[:k], Rows(X, weights if seed % 2 else None)
    centers = start
    for _ in range(8):
        tally, labels = compiled.assign(centers), reference.assign(X, centers)
        assert np.array_equal(compiled.labels, labels) and np.array_equal(place(X, centers).labels, labels)
        assert tally.inertia == pytest.approx(weights @ np.square(X - centers[labels]).sum(axis=1))
        centers = reference.move(X, labels, centers, weights)
        np.testing.assert_allclose(tally.means(), centers, rtol=1e-12, atol=1e-10 * X.std())
    whole = Rows(X, weights)
    trace = run_lloyd(whole, start, 1000, 0)
    assert not any(step.relocated for step in trace.steps)
    assert np.array_equal(whole.labels, reference.kmeans(X, start, weights)[0])


@pytest.mark.parametrize("unit", [1, 0.1, 1 / 3])
def test_a_tie_goes_to_the_first_centre_however_the_numbers_round(unit):
    rng = np.random.default_rng(0)
    X, centers = rng.integers(5, size=(500, 4)).astype(float), rng.integers(5, size=(7, 4)).astype(float)
    rows, expected = Rows(X * unit + 0.7), reference.assign(X, centers)
    rows.assign(centers * unit + 0.7)
    assert np.array_equal(rows.labels, expected)
    assert np.array_equal(place(rows.X, centers * unit + 0.7).labels, expected)
