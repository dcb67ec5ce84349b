import numpy as np
import pytest
from scipy.spatial.distance import cdist

import kmapp
from kmapp.engine.seeding.initializers import INITIALIZERS, start_quality

every_initializer = pytest.mark.parametrize("init", INITIALIZERS)


@every_initializer
@pytest.mark.parametrize("shape", [(300, 1, 6), (300, 7, 1), (6000, 3, 20), (8, 40, 8)])
def test_gives_k_distinct_centres_that_repeat_with_the_seed(blobs, init, shape):
    X, k = blobs(*shape[:2], 3), shape[2]
    centers = kmapp.initial_centers(X, k, init=init, random_state=3)
    assert np.unique(centers, axis=0).shape == (k, shape[1])
    assert (centers == kmapp.initial_centers(X, k, init=init, random_state=3)).all()


@every_initializer
def test_finds_the_few_distinct_rows_among_repeats(init):
    X = np.zeros((7000, 2))
    X[[3, 4]] = [[1, 0], [0, 1]]
    assert len(np.unique(kmapp.initial_centers(X, 3, init=init).round(9), axis=0)) == 3


@every_initializer
def test_rows_without_weight_never_seed(blobs, init):
    X = np.vstack([blobs(200, 2, 3), np.full((200, 2), 1e4)])
    assert np.abs(kmapp.initial_centers(X, 4, init=init, sample_weight=np.arange(400) < 200)).max() < 100


@pytest.mark.parametrize("init", [init for init in INITIALIZERS if init != "random"])
def test_puts_a_centre_in_each_well_separated_group(init):
    groups = np.array([[0, 0], [100, 0], [0, 100], [100, 100]])
    X = np.tile(groups, (100, 1)) + np.random.default_rng(0).normal(size=(400, 2))
    assert sorted(cdist(kmapp.initial_centers(X, 4, init=init), groups).argmin(axis=1)) == [0, 1, 2, 3]


def test_farthest_takes_the_farthest_row_each_time(blobs):
    X = blobs(200, 3, 2)
    centers = kmapp.initial_centers(X, 6, init="farthest")
    for at in range(1, 6):
        assert (centers[at] == X[cdist(X, centers[:at]).min(axis=1).argmax()]).all()


def test_plus_plus_draws_by_squared_distance():
    """After 0, the rows 1 and 2 are drawn 1 : 4. Either leaves an inertia of 1, so the first of two draws wins."""
    X, weights = [[0.0], [1], [2]], [1e9, 1, 1]
    seconds = [kmapp.initial_centers(X, 2, random_state=seed, sample_weight=weights)[1, 0] for seed in range(800)]
    assert np.mean(np.equal(seconds, 2)) == pytest.approx(0.8**2, abs=0.05)


def test_density_favours_the_dense_area():
    X = np.concatenate([np.linspace(0, 0.01, 50), np.linspace(10, 60, 50)])[:, None]
    shares = [
        np.mean([kmapp.initial_centers(X, 1, "density", seed, density_alpha=alpha)[0, 0] < 1 for seed in range(120)])
        for alpha in (0, 50)
    ]
    assert shares == [pytest.approx(0.5, abs=0.12), pytest.approx(0.98, abs=0.04)]


def test_hierarchical_takes_the_row_nearest_each_groups_mean():
    X = np.array([0.0, 1, 5, 100, 104, 105])[:, None]
    assert sorted(kmapp.initial_centers(X, 2, init="hierarchical").ravel()) == [1, 104]


def test_rules_anchor_centres_or_are_split():
    x = np.array([0.0, 1, 2, 50, 51, 52, 90, 91, 92])
    anchored = kmapp.initial_centers(x[:, None], 3, "rules", rules=[x > 80, x < 10]).ravel()
    assert anchored[:2].tolist() == [91, 1] and 50 <= anchored[2] <= 52
    assert sorted(kmapp.initial_centers(x[:, None], 2, "rules", rules=[x > 10]).ravel()) == [51, 91]
    with pytest.raises(kmapp.InputError, match="matches 2 rows but needs at least 3"):
        kmapp.initial_centers(x[:, None], 3, "rules", rules=[x > 90.5])


def test_start_quality_by_hand():
    assert start_quality(np.array([[0.0], [1], [3]])) == pytest.approx(50 * (1 - (2 / 3) ** 0.5 / 3) + 50 / 3)


@pytest.mark.parametrize("replacement", ["recent", "reservoir", "farthest"])
def test_a_stream_row_by_row_equals_all_at_once(blobs, replacement):
    X, (one, whole) = blobs(400, 2, 3), (kmapp.StreamWindow(3, 30, replacement) for _ in range(2))
    for row in X:
        one.add(row)
    whole.extend(X)
    assert (one.rows == whole.rows).all() and (one.centers == whole.centers).all()


def test_which_rows_each_stream_window_keeps():
    kept = {}
    for replacement in ("recent", "reservoir", "farthest"):
        window = kmapp.StreamWindow(2, 500, replacement)
        window.extend(np.arange(20_000.0)[:, None])
        kept[replacement] = window.rows.ravel()
    assert sorted(kept["recent"]) == list(range(19_500, 20_000))
    assert kept["reservoir"].mean() == pytest.approx(10_000, rel=0.08)
    assert 0 < (kept["farthest"] >= 500).sum() < 15  # about ln(20,000 / 500)


def test_stream_centres_refresh_every_hundred_rows():
    window = kmapp.StreamWindow(1, size=100)
    window.extend(np.zeros((100, 1)))
    seen = [window.centers.item()]
    for rows in (99, 1):
        window.extend(np.ones((rows, 1)))
        seen.append(window.centers.item())
    assert seen == [0, 0, 1]
