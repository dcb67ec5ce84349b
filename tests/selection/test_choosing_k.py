import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics
from sklearn.cluster import KMeans as Oracle

import kmapp
from kmapp.progress import listening
from kmapp.selection import scores
from kmapp.selection.choose import elbow
from kmapp.selection.stability import stability


def groups(k, columns=None, each=80, apart=12.0, seed=0):
    centers = apart * np.eye(k, columns or k) / 2**0.5
    return centers.repeat(each, axis=0) + np.random.default_rng(seed).normal(size=(k * each, centers.shape[1]))


def analysed(X, **options):
    frame = pd.DataFrame(X).add_prefix("x")
    return kmapp.analyze(frame, columns=list(frame), **options)


def test_a_sweep_is_as_good_as_ten_restarts_and_its_figures_are_true():
    X = groups(4, apart=4)
    for k, point in kmapp.sweep(X, range(2, 8)).iterrows():
        distances = cdist(X, point["centers"], "sqeuclidean")
        assert point["inertia"] == pytest.approx(distances.min(axis=1).sum())
        assert point["inertia"] <= 1.003 * Oracle(k, n_init=10, random_state=0).fit(X).inertia_
        assert point["silhouette"] == pytest.approx(metrics.silhouette_score(X, distances.argmin(axis=1)), abs=1e-5)


def test_a_k_that_the_data_cannot_support_is_nan_and_the_rest_come_back():
    curves = kmapp.sweep([[0], [0], [1], [5]], [4, 2, 3, 5000])
    assert curves["inertia"].tolist() == pytest.approx([np.nan, 2 / 3, 0, np.nan], nan_ok=True)


def test_the_elbow_does_not_move_with_the_range():
    inertia = pd.Series(100 / np.arange(1, 41), range(1, 41))
    assert elbow(inertia) == elbow(inertia.loc[:10]) == 3


@pytest.mark.parametrize("k", [2, 5, 13])
def test_clear_groups_are_counted_even_past_ten(k):
    summary = analysed(groups(k)).summary()
    assert (summary["k"], summary["structure"]) == (k, "clear")


def test_a_lone_bimodal_column_and_a_grid_are_structure():
    rng = np.random.default_rng(0)
    grid = 8.0 * rng.integers(2, size=(900, 2)) + rng.normal(size=(900, 2))
    assert (analysed(grid).k, analysed(grid).choice.verdict.structure.level) == (4, "clear")
    assert (analysed(grid[:, :1]).k, analysed(grid[:, :1]).choice.verdict.structure.level) == (2, "clear")


@pytest.mark.parametrize("kind", ["correlated", "skewed", "ratings", "correlated ratings"])
def test_noise_has_no_structure(kind):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(700, 4)) + ("correlated" in kind) * rng.normal(size=(700, 1))
    X = np.exp(X) if kind == "skewed" else X.round().clip(-2, 2) if "ratings" in kind else X
    verdict = analysed(X).choice.verdict
    assert verdict.structure.level == "none" and "continuum" in verdict.headline


def test_the_curve_holds_the_fit_that_is_shown_and_can_be_widened():
    analysis = analysed(groups(3), k=12, refine=False, restarts=1, init="random")
    assert analysis.fit.curves.loc[12, ["inertia", "silhouette"]].tolist() == [
        analysis.fit.clustering.inertia,
        analysis.fit.silhouette.mean,
    ]
    assert analysis.with_options(max_k=14).fit.curves.index.tolist() == list(range(1, 15))


def test_further_scores_equal_their_definitions():
    X = groups(3)
    curves = kmapp.sweep(X, range(1, 6))
    found = {name: score(X, None, curves) for name, score in scores.SCORES.items()}
    for k in (2, 3, 5):
        labels = cdist(X, curves["centers"][k]).argmin(axis=1)
        assert found["Calinski-Harabasz"].values[k] == pytest.approx(metrics.calinski_harabasz_score(X, labels))
        assert found["Davies-Bouldin"].values[k] == pytest.approx(metrics.davies_bouldin_score(X, labels))
        assert found["Mean diameter"].values[k] == pytest.approx(
            np.mean([pdist(X[labels == j]).max() for j in range(k)])
        )
    assert {score.best for score in found.values()} == {3, None}
    assert scores.splits(X, curves)[3].sum(axis=0).tolist() == [80, 80, 80]
    assert scores.splits(X, curves, np.full(len(X), 2.0))[3].sum(axis=0).tolist() == [160, 160, 160]


def test_the_gap_finds_one_cluster_in_uniform_noise():
    X = np.random.default_rng(0).uniform(size=(400, 2))
    assert scores.gap(X, None, kmapp.sweep(X, range(1, 5))).best == 1


def test_a_real_group_is_stable_and_an_arbitrary_cut_is_not():
    X = groups(2, columns=8, each=200)
    labels = np.where(np.arange(400) < 200, 0, 1 + (X[:, 5] > 0))
    real, *halves = stability(X, labels, None)
    assert real > max(halves) and max(halves) < 0.6
    assert stability(X, labels.clip(max=1), None).tolist() == [1, 1]


def test_a_handful_of_rows_is_not_called_a_continuum():
    tiny = pd.DataFrame({"spend": [10, 12, 500, 520, 11], "visits": [1, 2, 30, 31, 1]})
    assert "too few rows to tell" in kmapp.analyze(tiny).choice.verdict.headline


def test_the_sweep_reports_only_how_far_it_has_come():
    heard = []
    with listening(lambda *said: heard.append(said)):
        kmapp.sweep(np.random.default_rng(0).normal(size=(500, 3)))
    assert {doing for doing, _ in heard} == {"Comparing numbers of segments"} and heard[0][1] < heard[-1][1]
