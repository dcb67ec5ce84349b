import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import kmapp
from kmapp.engine.silhouette import silhouette


def by_definition(X, labels):
    return silhouette_samples(cdist(X, X), labels, metric="precomputed")


def test_by_hand_with_a_lone_row():
    assert kmapp.silhouette_samples([[0], [0.1], [1]], ["a", "a", "b"]) == pytest.approx([0.9, 8 / 9, 0], abs=1e-6)


@pytest.mark.parametrize(("rows", "columns", "k"), [(37, 1, 2), (1500, 9, 2), (700, 70, 40), (130, 8, 100)])
def test_equals_scikit_learn(blobs, rows, columns, k):
    X, labels = blobs(rows, columns, 3), np.random.default_rng(0).integers(k, size=rows)
    assert kmapp.silhouette_samples(X, labels) == pytest.approx(by_definition(X, labels), abs=2e-6)


def test_two_tight_clusters_far_from_a_third_keep_their_digits():
    labels = np.arange(300) % 3
    X = np.array([1.7e9, 1.7e9 + 3, 0])[labels, None] + np.random.default_rng(0).normal(size=(300, 2))
    assert kmapp.silhouette_samples(X, labels) == pytest.approx(by_definition(X, labels), abs=2e-6)


def test_a_sample_keeps_a_tiny_cluster_and_states_its_error(blobs):
    X = np.vstack([blobs(12_000, 3, 1), [[99, 0, 0], [99, 1, 0]]])
    labels = np.append(X[:-2, 0] > X[:-2, 0].mean(), [2, 2])
    exact, sampled = silhouette(X, labels), silhouette(X, labels, budget=2e8)
    assert (exact.sampled, exact.error, sampled.sampled) == (False, 0, True)
    assert abs(sampled.mean - exact.mean) < 4 * sampled.error < 0.02
    assert sampled.cluster_means[2] > 0.98


def test_noise_takes_no_part_and_weights_count(blobs):
    X, labels = blobs(90, 2, 3), np.arange(90) % 3 - 1
    assert silhouette(X, labels).mean == pytest.approx(
        by_definition(X[labels >= 0], labels[labels >= 0]).mean(), abs=1e-6
    )
    weighted = silhouette(np.array([[0.0], [1], [4], [10]]), np.array([0, 0, 0, 1]), np.array([1.0, 3, 1, 1]))
    assert weighted.values[0] == pytest.approx(1 - (3 * 1 + 4) / 4 / 10, abs=1e-6)


@pytest.mark.parametrize("k", [3, 40])
def test_weighted_rows_in_many_jobs_equal_the_definition(blobs, k):
    X, rng = blobs(2500, 5, 3).round(), np.random.default_rng(0)  # many rows are the same
    labels, weights = rng.integers(k, size=2500), rng.uniform(0.1, 3, 2500)
    member, own = np.eye(k)[labels], np.eye(k, dtype=bool)[labels]
    means = cdist(X, X) @ (member * weights[:, None]) / (weights @ member - member * weights[:, None])
    inside, outside = means[own], np.where(own, np.inf, means).min(axis=1)
    found = silhouette(X, labels, weights)
    assert found.values == pytest.approx(((outside - inside) / np.maximum(inside, outside))[found.rows], abs=2e-6)


def test_one_cluster_is_refused():
    with pytest.raises(kmapp.InputError, match="at least two"):
        kmapp.silhouette_samples([[0], [1]], [0, 0])
