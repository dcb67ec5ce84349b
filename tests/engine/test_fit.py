import itertools
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as Oracle
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

import kmapp
from kmapp.engine.compiled import threads
from kmapp.engine.coreset import coreset


def inertia(X, labels):
    return sum(np.square(X[labels == one] - X[labels == one].mean(axis=0)).sum() for one in np.unique(labels))


@pytest.mark.parametrize("seed", range(6))
def test_reaches_the_optimum_found_by_brute_force(seed):
    X = np.random.default_rng(seed).normal(size=(9, 2))
    best = min(inertia(X, np.array((0, *labels))) for labels in itertools.product(range(3), repeat=8))
    assert kmapp.KMeans(3, n_init=1).fit(X).inertia_ == pytest.approx(best)


@pytest.mark.parametrize(("k", "proven"), [(3, 78.8514), (6, 39.0400), (10, 25.8341)])  # du Merle et al. 2000
def test_reaches_the_proven_optima_of_iris(k, proven):
    assert kmapp.KMeans(k).fit(load_iris().data).inertia_ == pytest.approx(proven, abs=1e-3)


def test_swaps_recover_a_planted_grid_that_plain_lloyd_misses():
    grid = 10.0 * np.array(list(itertools.product(range(7), repeat=2)))
    X = grid.repeat(40, axis=0) + np.random.default_rng(0).normal(size=(1960, 2))
    plain, refined = (kmapp.KMeans(49, init="random", n_init=1, refine=refine).fit(X) for refine in (False, True))
    planted = inertia(X, np.arange(49).repeat(40))
    assert refined.inertia_ == pytest.approx(planted, rel=1e-3)
    assert plain.inertia_ > 1.5 * planted
    assert refined.trace_.plain_inertia == pytest.approx(plain.inertia_)
    assert {step.kind for step in plain.trace_.steps} == {"assign", "move"}
    assert sum(step.kind == "swap" for step in refined.trace_.steps) >= 2
    assert (refined.trace_.steps[-1].centers == refined.cluster_centers_).all()


def test_no_single_row_can_move_for_the_better(blobs):
    X = blobs(60, 5, 1)
    labels = kmapp.KMeans(6).fit(X).labels_
    for row, cluster in itertools.product(range(60), range(6)):
        moved = np.where(np.arange(60) == row, cluster, labels)
        assert inertia(X, moved) >= inertia(X, labels) * (1 - 1e-9)


def test_a_given_start_is_not_refined():
    X = np.array([[0.0, 0], [0, 1], [9, 0], [9, 1]])
    assert kmapp.KMeans(2, init=[[4, 0], [4, 1]]).fit(X).inertia_ == pytest.approx(81)


def test_a_large_table_is_searched_on_a_sample_and_polished_on_every_row(blobs):
    X = blobs(60_000, 6, 7, spread=1.5)
    fit = kmapp.KMeans(7).fit(X)
    assert 0 < fit.trace_.sample_rows < 30_000
    assert (fit.labels_ == cdist(X, fit.cluster_centers_).argmin(axis=1)).all()
    assert fit.inertia_ <= 1.001 * Oracle(7, n_init=5, random_state=0).fit(X).inertia_


@pytest.mark.parametrize("far", [[5000, 5000], [0, 0]], ids=["outside", "between two large groups"])
def test_a_tiny_distant_group_survives_sampling(far):
    X = np.random.default_rng(0).normal(size=(200_000, 2))
    X += np.where(np.arange(len(X)) % 2, 2000, -2000)[:, None]
    X[[7, 150_000]] = far
    assert sorted(np.bincount(kmapp.KMeans(3).fit(X).labels_))[0] == 2


def test_a_coreset_keeps_the_inertia_of_any_centres(blobs):
    X, rng = blobs(80_000, 4, 5), np.random.default_rng(1)
    weights = rng.uniform(0, 3, len(X)) * (X[:, 0] > 0) + 0.1
    sample, masses = coreset(X, weights, 8000, 5, rng)
    for centers in rng.normal(size=(5, 3, 4)):
        whole = weights @ cdist(X, centers, "sqeuclidean").min(axis=1)
        assert masses @ cdist(sample, centers, "sqeuclidean").min(axis=1) == pytest.approx(whole, rel=0.03)


@pytest.mark.parametrize("refine", [True, False])
def test_the_same_bits_on_any_number_of_threads_and_with_fits_at_once(blobs, monkeypatch, refine):
    X = blobs(52_000, 12, 5, spread=0.6)

    def fit(_=None):
        model = kmapp.KMeans(8, refine=refine, n_init=2).fit(X)
        return model.labels_.tobytes(), model.cluster_centers_.tobytes()

    results = set()
    with ThreadPoolExecutor(6) as pool:
        monkeypatch.setattr(threads, "_pool", pool)
        for workers in (1, 2, 7):
            monkeypatch.setattr(threads, "WORKERS", workers)
            results.add(fit())
        with ThreadPoolExecutor(3) as users:
            results.update(users.map(fit, range(3)))
    assert len(results) == 1


@pytest.mark.parametrize(("columns", "k", "refine"), [(2, 40, True), (2, 5, False), (10, 8, True), (10, 8, False)])
def test_a_fit_needs_less_memory_than_the_matrix(blobs, columns, k, refine):
    X, model = blobs(400_000, columns, k), kmapp.KMeans(k, refine=refine, n_init=2)
    model.fit(X[:60_000])
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= X.nbytes


def test_more_clusters_than_distinct_rows_warns_as_scikit_learn_does():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        fit = kmapp.KMeans(3).fit([[1.5]] * 3 + [[5.5]] * 3)
    assert (fit.cluster_centers_.shape, set(fit.labels_), fit.inertia_) == ((3, 1), {0, 1}, 0)


def test_as_many_clusters_as_distinct_rows_is_perfect():
    X = np.tile([[0.1, 7], [0.2, 7], [0.3, 9]], (9000, 1))
    X[5] = 4
    fit = kmapp.KMeans(4).fit(X)
    assert fit.inertia_ == pytest.approx(0, abs=1e-20)
    assert sorted(np.bincount(fit.labels_)) == [1, 8999, 9000, 9000]


def test_restarts_stop_once_they_agree_unless_their_number_is_given(blobs):
    clear, even = blobs(3000, 4, 5, spread=30), np.random.default_rng(0).uniform(size=(3000, 4))
    restarts = [
        kmapp.KMeans(5, n_init=n).fit(X).trace_.restarts for X, n in [(clear, "auto"), (even, "auto"), (clear, 9)]
    ]
    assert restarts == [4, 8, 9]


def test_many_centres_jump_at_once_and_find_every_planted_group():
    grid = 10.0 * np.array(list(itertools.product(range(18), repeat=2)))
    X = grid.repeat(20, axis=0) + np.random.default_rng(0).normal(size=(6480, 2))
    fit = kmapp.KMeans(324, init="random", n_init=1).fit(X)
    assert fit.inertia_ == pytest.approx(inertia(X, np.arange(324).repeat(20)), rel=1e-3)
    assert max(len(step.relocated) for step in fit.trace_.steps if step.kind == "swap") > 10


def test_a_few_far_rows_get_a_centre_when_that_is_best():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(2000, 10)), rng.normal(size=(3, 10)) + np.eye(10)[0] * 24])
    for seed in range(5):
        assert sorted(np.bincount(kmapp.KMeans(2, init="random", random_state=seed).fit(X).labels_)) == [3, 2000]
