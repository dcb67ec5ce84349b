import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import kmapp
from kmapp.engine.sampling import stratified
from kmapp.progress import listening
from kmapp.teaching.advice import advice
from kmapp.teaching.race import race, rerun


def test_the_pca_map_is_scikit_learns(customers):
    projection, pca = customers.fit.projection("pca3"), PCA(3).fit(customers.features.X)
    assert projection.points == pytest.approx(pca.transform(customers.features.X))
    assert projection.explained == pytest.approx(pca.explained_variance_ratio_)
    assert projection.place(customers.fit.clustering.centers) == pytest.approx(
        pca.transform(customers.fit.clustering.centers)
    )


def test_one_column_maps_to_a_line():
    projection = kmapp.analyze(pd.DataFrame({"x": [1.5, 2.5, 8.5, 9.5]}), k=2).fit.projection()
    assert projection.explained.tolist() == pytest.approx([1, 0]) and not projection.points[:, 1].any()


def test_tsne_keeps_groups_apart_and_repeated_rows_together(shoppers):
    analysis = kmapp.analyze(pd.concat([shoppers[::4]] * 2), k=3)
    projection = analysis.fit.projection("tsne")
    assert (projection.points[:75] == projection.points[75:]).all()
    nearest_middle = np.linalg.norm(projection.points[:, None] - projection.middles(analysis.segments, None), axis=2)
    assert (nearest_middle.argmin(axis=1) == analysis.segments).all()
    assert "Trustworthiness is 0.9" in projection.faithfulness


def test_too_few_rows_for_umap_is_said(shoppers):
    with pytest.raises(kmapp.InputError, match="UMAP needs 10 different rows and there are 6"):
        kmapp.analyze(shoppers[::50], k=2).fit.projection("umap")


def test_a_sample_keeps_small_segments_and_stands_for_every_row():
    labels = np.repeat([0, 1, -1], [90_000, 7, 300])
    rows, stands_for = stratified(labels, 2000)
    assert len(rows) <= 2000 and np.count_nonzero(labels[rows] == 1) == 7
    assert np.bincount(labels[rows] + 1, stands_for) == pytest.approx([300, 90_000, 7])


def test_a_race_runs_plain_lloyd_and_its_worst_run_can_be_repeated(customers):
    features, fitting = customers.features, customers.settings.fitting
    raced = race(features, 9, fitting, ["random", "k-means++"], 8)
    worst = raced.run("random", worst=True)
    assert len(raced.runs) == 16 and worst["excess"] > 0.005 > np.median(raced.refined)
    assert (worst["start"] == kmapp.initial_centers(features.X, 9, "random", worst["seed"])).all()
    again = rerun(features, fitting, worst["start"])
    assert again.inertia == worst["inertia"] and {step.kind for step in again.trace.steps} == {"assign", "move"}
    assert raced.standings().loc["random", "worst"] == worst["excess"]


def test_a_race_reports_only_its_own_progress(customers):
    heard = []
    with listening(lambda *said: heard.append(said)):
        race(customers.features, 30, customers.settings.fitting, ["random"], 2)
    assert len(heard) > 2 and set(heard) == {("Racing the initializers", 0), ("Racing the initializers", 0.5)}


@pytest.mark.parametrize(
    ("shape", "change", "said"),
    [
        ((200, 3), lambda X: X, "all that you need"),
        ((200, 60), lambda X: X, "truncated SVD"),
        ((20, 120), lambda X: X, "fewer rows than columns"),
        ((200, 3), lambda X: X * [1, 1, 50], "Scale the columns"),
        ((200, 3), lambda X: np.exp(2 * X), "skewed"),
        ((200, 3), lambda X: X[:, [0, 1, 1]], "nearly repeat"),
    ],
)
def test_advice_follows_the_shape(shape, change, said):
    assert said in " ".join(advice(change(np.random.default_rng(0).normal(size=shape))))
    assert (said in " ".join(advice(np.random.default_rng(0).normal(size=(20_000, 12))))) is False
