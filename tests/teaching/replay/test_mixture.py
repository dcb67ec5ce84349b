import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from kmapp import analyze
from kmapp.teaching.replay.mixture import ELLIPSE_RADIUS, ellipses, from_centers, of_fit
from kmapp.ui.teaching.playback import animation


def overlapping(rows, columns):
    rng = np.random.default_rng(rows)
    groups = rng.choice(3, (rows, 1), p=[0.2, 0.5, 0.3])
    return pd.DataFrame(rng.normal(size=(rows, columns)) * (1 + groups) + 3 * groups).add_prefix("x")


@pytest.mark.parametrize(("rows", "columns"), [(300, 1), (300, 2), (2500, 3), (40, 6)])
def test_the_replay_ends_on_the_fit(rows, columns):
    analysis = analyze(overlapping(rows, columns), method="gmm", k=3)
    clustering = analysis.fit.clustering
    end = of_fit(analysis.fit.job, clustering, np.arange(rows))[-1]
    assert end.centers == pytest.approx(clustering.centers, abs=1e-8)
    assert np.array_equal(end.labels, clustering.labels)
    assert end.certainty == pytest.approx(clustering.memberships(analysis.features.X).max(axis=1))
    frames = animation(analysis)["frames"]
    assert np.shape(frames[0]["ellipses"]) == np.shape(frames[-3]["ellipses"]) == (3, 60, 2)


def test_the_first_iteration_is_that_of_the_textbook():
    X, centers = overlapping(60, 2).to_numpy(), np.array([[0.0, 0.0], [5.0, 4.0]])
    start, shared, moved, *_ = from_centers(X, centers)
    densities = np.column_stack(
        [multivariate_normal(*one).pdf(X) for one in zip(centers, start.covariances, strict=True)]
    )
    shares = densities / densities.sum(axis=1, keepdims=True)
    assert shared.certainty == pytest.approx(shares.max(axis=1))
    assert shared.likelihood == pytest.approx(np.log(densities.mean(axis=1)).mean())
    assert moved.centers == pytest.approx(shares.T @ X / shares.sum(axis=0)[:, None])


def test_an_ellipse_is_at_one_mahalanobis_distance():
    covariance = np.array([[4.0, 1.5], [1.5, 1.0]])
    offsets = ellipses(np.array([[2.0, 3.0]]), covariance[None])[0] - (2, 3)
    assert (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1) == pytest.approx(ELLIPSE_RADIUS**2)
