import numpy as np
import pytest

from kmapp.engine.geometry import Geometry
from kmapp.methods.curves import barycenter

DTW = Geometry(metric="dtw")


def paths(i, j):
    """Every warping path from (0, 0) to (i, j)."""
    if i < 0 or j < 0:
        return []
    if i == j == 0:
        return [[(0, 0)]]
    return [[*path, (i, j)] for path in paths(i - 1, j - 1) + paths(i - 1, j) + paths(i, j - 1)]


def best_path(a, b, every):
    return min((sum((a[i] - b[j]) ** 2 for i, j in path), path) for path in every)


@pytest.mark.parametrize("length", [1, 2, 5])
def test_the_distance_is_the_least_over_every_path(length):
    curves, every = np.random.default_rng(length).normal(size=(37, length)), paths(length - 1, length - 1)
    expected = [[best_path(a, b, every)[0] ** 0.5 for b in curves[:3]] for a in curves]
    np.testing.assert_allclose(DTW.between(curves, curves[:3]), expected, atol=1e-12)
    assert np.array_equal(DTW.between(curves, curves), DTW.between(curves, curves.copy()))
    assert np.array_equal(DTW.between(curves[[33]], curves), DTW.between(curves, curves)[[33]])


def test_an_alignment_averages_the_points_that_the_best_paths_pair():
    rng, every = np.random.default_rng(0), paths(4, 4)
    curves, weights, start = rng.normal(size=(9, 5)), rng.uniform(1, 3, 9), rng.normal(size=5)
    totals, masses = np.zeros(5), np.zeros(5)
    for curve, weight in zip(curves, weights, strict=True):
        for i, j in best_path(start, curve, every)[1]:
            totals[i] += weight * curve[j]
            masses[i] += weight
    np.testing.assert_allclose(barycenter(curves, weights, start, 1), totals / masses)


def test_the_barycentre_of_shifted_peaks_is_one_sharp_peak():
    curves = np.eye(9)[2:7]
    assert sorted(barycenter(curves, np.ones(5), curves.mean(axis=0) + 0.1 * np.eye(9)[4])) == [0] * 8 + [1]
