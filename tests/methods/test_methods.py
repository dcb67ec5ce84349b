import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn import datasets, metrics

import kmapp
from kmapp.analysis.comparing import compare
from kmapp.compare.contenders import judgement
from kmapp.maps.tree import top_of_tree
from kmapp.methods import METHODS
from kmapp.reports import build_report, render

AS_IT_IS = {"transform": "none", "outliers": "keep", "scale": "none"}
MOONS = datasets.make_moons(600, noise=0.05, random_state=0)
RINGS = datasets.make_circles(600, noise=0.04, factor=0.4, random_state=0)
BLOBS = datasets.make_blobs([150, 100, 60], centers=[[0, 0, 0], [9, 0, 3], [0, 9, -3]], random_state=0)


def fit(X, **options):
    frame = pd.DataFrame(X).add_prefix("x")
    return kmapp.analyze(frame, columns=list(frame), **options)


def agreement(analysis, truth):
    found = analysis.segments
    assert np.mean(found < 0) < 0.1
    return metrics.adjusted_rand_score(truth[found >= 0], found[found >= 0])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_plain_groups_untouched_and_either_scores_them_or_says_so(method):
    analysis = fit(BLOBS[0], method=method)
    assert analysis.k == 3 and agreement(analysis, BLOBS[1]) == 1
    assert analysis.fit.stability.min() > 0.8 and analysis.summary()["rows_clustered"] == (analysis.segments >= 0).sum()
    page = render(build_report(analysis), "html").decode()
    assert "in 3 segments" in page and (method == "kmeans" or METHODS[method].title in page)
    if analysis.fit.clustering.scorable:
        model, labelled = kmapp.load_model(analysis.model.to_json().encode()), analysis.labelled()
        pd.testing.assert_frame_equal(model.score(analysis.table).labelled()[list(labelled)], labelled)
        restored = kmapp.restore(model, analysis.table).summary()
        assert restored | {"notices": []} == analysis.summary() | {"notices": []}
    else:
        with pytest.raises(kmapp.InputError, match="no centres to assign new rows by"):
            _ = analysis.model


@pytest.mark.parametrize("shape", [MOONS, RINGS], ids=["moons", "rings"])
@pytest.mark.parametrize(
    "options",
    [{"method": m} for m in ("dbscan", "hdbscan", "spectral")]
    + [{"method": "agglomerative", "linkage": "single", "k": 2}],
)
def test_shapes_that_kmeans_cannot_find(shape, options):
    assert agreement(fit(shape[0], **options), shape[1]) > 0.99
    assert agreement(fit(shape[0], k=2), shape[1]) < 0.6


@pytest.mark.parametrize("method", ["dbscan", "spectral", "kmedoids"])
def test_a_large_table_is_fitted_on_a_stated_sample_and_extended(method):
    X, truth = datasets.make_moons(12_000, noise=0.04, random_state=0)
    X = X + (method == "kmedoids") * 9 * truth[:, None]
    analysis = fit(X, method=method, k=2 if method == "kmedoids" else None)
    assert agreement(analysis, truth) > 0.99
    assert any("sample of" in notice and "12,000" in notice for notice in analysis.notices)


def test_noise_is_exported_as_noise():
    labelled = fit(np.vstack([MOONS[0], [[3, 3]]]), method="dbscan").labelled().iloc[-1]
    assert labelled[["segment", "distance"]].isna().all() and labelled["not_clustered"].startswith("noise")


@pytest.mark.parametrize(
    ("options", "scipy"),
    [
        ({}, {"metric": "euclidean"}),
        ({"metric": "manhattan"}, {"metric": "cityblock"}),
        ({"metric": "chebyshev"}, {"metric": "chebyshev"}),
        ({"metric": "minkowski", "p": 3.5}, {"metric": "minkowski", "p": 3.5}),
    ],
)
@pytest.mark.parametrize("k", [1, 3])
def test_medoids_equal_brute_force(options, scipy, k):
    X = np.random.default_rng(k).normal(size=(22, 3))
    distances, analysis = cdist(X, X, **scipy), fit(X, method="kmedoids", k=k, **options, **AS_IT_IS)
    best = min(distances[list(rows)].min(axis=0).sum() for rows in itertools.combinations(range(22), k))
    assert analysis.labelled()["distance"].sum() == pytest.approx(best)
    if k > 1:
        expected = metrics.silhouette_score(distances, analysis.segments, metric="precomputed")
        assert analysis.fit.silhouette.mean == pytest.approx(expected)


def test_medians_are_medians_and_shrug_off_a_far_row():
    X = np.vstack([BLOBS[0], [[300, 0, 0]]])
    analysis = fit(X, method="kmedians", k=3, **AS_IT_IS)
    centers, labels = analysis.fit.clustering.centers, analysis.segments
    assert centers == pytest.approx(np.array([np.median(X[labels == at], axis=0) for at in range(3)]))
    assert (labels == cdist(X, centers, "cityblock").argmin(axis=1)).all()
    assert (
        metrics.adjusted_rand_score(BLOBS[1], labels[:-1]) == 1
        and fit(X, k=3, **AS_IT_IS).fit.clustering.sizes[-1] == 1
    )


@pytest.mark.parametrize("method", ["kmedians", "kmedoids", "fuzzy"])
def test_weights_equal_repeated_rows(method):
    frame = pd.DataFrame({"x": [0.5, 1.5, 4.5, 19.5, 20.5, 23.5], "w": [1, 1, 5, 3, 1, 1]})
    options = {"k": 2, "columns": ["x"], "method": method, "tol": 1e-9, **AS_IT_IS}
    weighted = kmapp.analyze(frame, roles={"w": "weight"}, **options).fit.clustering.centers
    assert weighted == pytest.approx(
        kmapp.analyze(frame.loc[frame.index.repeat(frame["w"])], **options).fit.clustering.centers
    )


@pytest.mark.parametrize("m", [2, 1.5, 1.37])
def test_fuzzy_centres_and_memberships_are_bezdeks_fixed_point(m):
    X = BLOBS[0] / 3 + np.random.default_rng(0).normal(size=(310, 3))
    analysis = fit(X, method="fuzzy", k=3, fuzziness=m, tol=1e-14, **AS_IT_IS)
    distances, exported = (
        cdist(X, analysis.fit.clustering.centers),
        analysis.labelled().filter(like="membership_").to_numpy(),
    )
    assert exported == pytest.approx(1 / ((distances[:, :, None] / distances[:, None]) ** (2 / (m - 1))).sum(axis=2))
    assert analysis.fit.clustering.centers == pytest.approx(
        (exported**m).T @ X / (exported**m).sum(axis=0)[:, None], abs=1e-6
    )


def test_a_mixture_finds_stretched_groups_by_bic_and_exports_their_probabilities():
    rng, truth = np.random.default_rng(0), np.arange(900) % 3
    X = (rng.normal(size=(900, 2)) * [6, 0.35] + np.outer(truth, [1, 3])) @ np.array([[1, 1], [-1, 1]])
    analysis = fit(X, method="gmm", **AS_IT_IS)
    assert analysis.k == 3 and agreement(analysis, truth) > 0.99
    parts = zip(analysis.fit.clustering.centers, analysis.fit.clustering.geometry.gaussians, strict=True)
    density = [
        one.share * multivariate_normal(mean, np.linalg.inv(np.dot(one.whitener, np.transpose(one.whitener)))).pdf(X)
        for mean, one in parts
    ]
    assert analysis.labelled().filter(like="membership_").to_numpy() == pytest.approx(
        (density / np.sum(density, axis=0)).T
    )
    assert judgement([one.result for one in compare(fit(X, **AS_IT_IS), ["gmm"], [])], True).startswith(
        "Gaussian mixture suits"
    )


def test_cosine_groups_by_direction_with_centres_of_length_one():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    X = (np.array([[1, 0.6], [0.6, 1]])[truth] + rng.normal(0, 0.03, (200, 2))) * rng.uniform(1, 50, (200, 1))
    analysis = fit(X, k=2, metric="cosine", **AS_IT_IS)
    centers, unit = analysis.fit.clustering.centers, X / np.linalg.norm(X, axis=1, keepdims=True)
    sums = np.array([unit[analysis.segments == at].sum(axis=0) for at in range(2)])
    assert agreement(analysis, truth) == 1 and centers == pytest.approx(
        sums / np.linalg.norm(sums, axis=1, keepdims=True)
    )
    assert (analysis.model.score(analysis.table.frame * 7).placement.labels == analysis.segments).all()


@pytest.mark.parametrize("reduce", [{}, {"reduce": "pca", "variance": 1}])
def test_mahalanobis_is_scipys(reduce):
    X = np.random.default_rng(0).normal(size=(80, 3)) @ np.array([[5, 2, 0], [0, 1, 1], [1, 0, 3]])
    features = fit(X, k=2, metric="mahalanobis", **reduce, **AS_IT_IS).features
    expected = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T, bias=True)))
    assert cdist(features.X, features.X) == pytest.approx(expected)
    assert features.encoder.apply(features.values) == pytest.approx(features.X)


def test_gower_by_hand_in_the_distance_columns():
    frame = pd.DataFrame({"age": [20.0, 30, 30, 30, 60], "tier": ["a", "a", "a", "b", "b"]})
    analysis = kmapp.analyze(frame, k=1, columns=list(frame), method="kmedoids", metric="gower", transform="none")
    expected = [10 / 40 / 2, 0, 0, 1 / 2, (30 / 40 + 1) / 2]
    assert analysis.labelled(distances=True)["distance_to_1"].tolist() == pytest.approx(expected)
    assert analysis.model.score(frame).placement.distance == pytest.approx(expected)


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_dtw_groups_shifted_curves_by_shape(method):
    rng, time, truth = np.random.default_rng(0), np.arange(40), np.arange(60) % 2
    offsets = time - rng.integers(9, 31, size=(60, 1))
    X = np.exp(-(offsets**2) / 8) * np.where(truth[:, None], offsets / 1.2, 1) + rng.normal(0, 0.02, (60, 40))
    analysis = fit(X, method=method, metric="dtw", **AS_IT_IS)
    assert analysis.k == 2 and agreement(analysis, truth) == 1 and analysis.choice.verdict.structure.level != "none"
    assert agreement(fit(X, k=2, **AS_IT_IS), truth) < 0.3


def test_a_distance_is_refused_where_the_centres_would_not_minimise_it():
    with pytest.raises(kmapp.InputError, match=r"k-means cannot use the Manhattan distance.*'kmedians'"):
        fit(BLOBS[0], metric="manhattan")


def test_the_dendrogram_by_hand():
    clustering = fit(
        np.array([[0.0], [1], [3], [10]]), method="agglomerative", linkage="single", k=2, **AS_IT_IS
    ).fit.clustering
    branches, cut = top_of_tree(clustering.evidence["tree"], clustering.labels)
    assert sorted({y[1] for y in branches["y"]}) == [1, 2, 7] and cut == 4.5
    assert sorted(branches["clusters"]) == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [[1.5, 2.5], [1.5, 1.5, 1.5, 9.5, 9.5], [0.5] * 40 + [1.5] * 40 + [7.5]], ids=len)
def test_tiny_and_repetitive_tables_give_a_result_or_a_message(method, rows):
    try:
        analysis = fit(np.array(rows)[:, None], method=method)
    except kmapp.InputError as error:
        assert "Choose" in str(error) or "use k-means" in str(error)
    else:
        assert len(analysis.labelled()) == len(rows) and len(analysis.fit.stability) == analysis.summary()["k"]


@pytest.mark.parametrize("method", METHODS)
def test_identical_rows_give_one_segment_or_a_message(method):
    try:
        analysis = kmapp.analyze(pd.DataFrame({"x": [14.62] * 12}), columns=["x"], method=method)
    except kmapp.InputError as error:
        assert "dense" in str(error)
    else:
        assert analysis.k == 1 and analysis.fit.stability.shape == (1,)


def test_a_mixture_is_the_same_far_from_zero():
    X = np.random.default_rng(0).normal(size=(20, 5)) + 8 * (np.arange(20) % 2)[:, None]
    near, far = (fit(X + offset, method="gmm", k=2, **AS_IT_IS).fit.clustering for offset in (0, 1.7e9))
    assert far.labels.tolist() == near.labels.tolist()
    np.testing.assert_allclose(far.centers - 1.7e9, near.centers, atol=1e-4)


@pytest.mark.parametrize("method", ["kmedians", "kmedoids"])
def test_rows_that_tie_are_exported_in_the_segment_that_counts_them(method):
    for seed in range(8):
        analysis = fit(np.random.default_rng(seed).integers(4, size=(60, 2)) / 2, method=method, k=3, **AS_IT_IS)
        assert (analysis.labelled()["segment"] - 1).tolist() == analysis.fit.clustering.labels.tolist()
