import json

import numpy as np
import pandas as pd
import pytest

from kmapp import analyze
from kmapp.engine.fit import fit_kmeans
from kmapp.samples import load_sample
from kmapp.settings import Fitting
from kmapp.ui.teaching.playback import MOST_DRAWN, animation

AS_TYPED = {"scale": "none", "transform": "none", "outliers": "keep"}


def last_labels(packed):
    labels = np.full(len(packed["points"]), -1)
    for frame in packed["frames"][:-1]:  # the last frame only announces the end
        labels[frame["relabelled"]] = frame["labels"]
    assert not packed["frames"][-1]["relabelled"]
    return labels


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 1}, {"k": 14}, {"method": "minibatch"}]
    + [{"metric": "cosine"}, {"metric": "cosine", "method": "minibatch"}]
    + [{"init": init, "k": 4} for init in ("random", "farthest", "density", "parallel", "pca-grid", "stream")],
    ids=str,
)
def test_the_last_frame_is_the_result_on_the_other_pages(options):
    analysis = analyze(load_sample("wine"), **options)
    packed = animation(analysis)
    assert (last_labels(packed) + 1).tolist() == analysis.labelled()["segment"].tolist()
    assert packed["frames"][-1]["inertia"] == analysis.fit.clustering.inertia
    centers = [frame["centers"] for frame in packed["frames"] if "centers" in frame][-1]
    assert centers == pytest.approx(analysis.fit.projection("pca").place(analysis.fit.clustering.centers), abs=1e-3)
    json.dumps(packed, allow_nan=False)


def test_a_cosine_fit_is_replayed_down_to_its_centres_of_length_one():
    table = pd.DataFrame({"x": [3.0, 8, -5, -6], "y": [4.0, 6, 0, -8]})
    analysis = analyze(table, k=2, metric="cosine", columns=["x", "y"], **AS_TYPED)
    *_, scaled, moved, _, end = animation(analysis)["frames"]
    assert scaled["title"] == "Keep only the directions" and "inertia rose from 0.44 to 0.4625" in scaled["caption"]
    assert moved["caption"].startswith("Each centre is already at the mean direction")
    assert moved["sheet"].rows[1][2:] == ["(0.6 + 0.8) / 2 = 0.7\n(0.8 + 0.6) / 2 = 0.7", "(0.7071, 0.7071)"]
    assert end["inertia"] == pytest.approx(8 - 2 * (np.hypot(1.4, 1.4) + np.hypot(1.6, 0.8)))


def test_regions_are_drawn_only_where_they_are_exact():
    iris = load_sample("iris")
    for columns in (1, 2, 3):
        packed = animation(analyze(iris, k=3, columns=list(iris.frame.columns[:columns])))
        assert any("regions" in frame for frame in packed["frames"]) == (columns <= 2)
        assert ("projection" in packed["note"]) == (columns > 2)


def test_a_large_table_draws_a_stated_sample_and_stays_light():
    table = pd.DataFrame(np.random.default_rng(0).uniform(size=(30_000, 2)), columns=["x", "y"])
    packed = animation(analyze(table, k=25, refine=False, restarts=1, tol=0, init="random"))
    assert len(packed["points"]) <= MOST_DRAWN
    assert f"{len(packed['points']):,} of 30,000 rows are drawn" in packed["note"]
    assert any("skipped" in frame["caption"] for frame in packed["frames"])
    assert len(json.dumps(packed)) < 600_000


def test_another_run_on_the_same_features_is_replayed():
    analysis = analyze(load_sample("iris"), k=3)
    other = fit_kmeans(analysis.features.X, 5, Fitting(init="farthest", refine=False))
    named, unnamed = animation(analysis, other, "farthest"), animation(analysis, other)
    assert np.array_equal(last_labels(named), other.labels)
    assert "farthest" in named["frames"][2]["caption"]
    assert unnamed["frames"][1]["title"] == "The start"
    assert len({named["id"], unnamed["id"], animation(analysis)["id"]}) == 3


def test_the_page_changes_the_real_fit(open_page):
    app = open_page("steps", k=3)
    app.number_input(key="setting:k").set_value(4).run()
    app.selectbox(key="setting:init").select("random").run()
    next(button for button in app.button if button.label == "Another start").click().run()
    for at in range(2):
        app.toggle[at].set_value(True).run()
    changed = {"k": 4, "init": "random", "seed": 1, "restarts": 1, "refine": False, **AS_TYPED}
    assert changed.items() <= app.workspace.analysis.settings.options().items()
    app.toggle[1].set_value(False).run()
    assert app.workspace.analysis.settings.preparation.scale == "standard"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"method": "agglomerative"}, "from Agglomerative,"),
        ({"table": "series", "kind": "series"}, "with the DTW distance"),
    ],
)
def test_a_fit_without_a_trace_says_so_and_offers_k_means(open_page, options, named):
    app = open_page("steps", k=3, **options)
    assert "no steps to replay" in app.info[0].value and named in app.info[0].value
    assert not app.error
    next(button for button in app.button if button.label == "Switch to k-means").click().run()
    assert not app.info and app.workspace.analysis.fit.clustering.trace


@pytest.mark.parametrize(
    "start",
    [
        {"init": "rules", "rules": [{"conditions": [{"column": "x", "comparison": ">", "value": 99}]}]},
        {"init": "manual", "centers": [{"x": 1}, {"x": 1}]},
    ],
)
def test_a_refused_start_can_be_mended_on_the_page(open_page, start):
    app = open_page("steps", pd.DataFrame({"x": [0, 2, 3, 10]}), k=2, **start)
    assert app.error and len(app.dataframe) == 1
    app.selectbox(key="setting:init").select("random").run()
    assert not app.error and not app.dataframe


def test_values_as_typed_keeps_both_sides_of_a_rectangle(open_page):
    app = open_page("steps", pd.DataFrame({"x": [0, 0, 4, 4], "y": [0, 1, 0, 1]}), k=2)
    app.toggle[1].set_value(True).run()
    analysis = app.workspace.analysis
    assert analysis.features.X.tolist() == [[0, 0], [0, 1], [4, 0], [4, 1]]
    assert animation(analysis)["frames"][-1]["inertia"] == 1


def test_a_mixture_is_replayed(open_page):
    app = open_page("steps", k=3, method="gmm")
    assert not app.info and not app.error
    assert np.array_equal(last_labels(animation(app.workspace.analysis)), app.workspace.analysis.fit.clustering.labels)
