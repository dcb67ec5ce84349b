import numpy as np
import pytest

import kmapp
from kmapp.progress import listening
from kmapp.teaching.race import race, rerun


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


def test_a_race_under_the_cosine_distance_ends_where_the_fit_does(shoppers):
    analysis = kmapp.analyze(shoppers, k=2, metric="cosine")
    raced = race(analysis.features, 2, analysis.settings.fitting, ["k-means++"], 8)
    best = raced.run("k-means++", worst=False)
    assert best["inertia"] == pytest.approx(analysis.fit.clustering.inertia)
    assert np.linalg.norm(
        rerun(analysis.features, analysis.settings.fitting, best["start"]).centers, axis=1
    ) == pytest.approx(1)
