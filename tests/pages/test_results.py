"""The pages that show a result."""

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.methods import METHODS
from kmapp.selection.scores import SCORES
from kmapp.ui.editors.start import INITS

VIEWS = {
    "choose_k": [
        {},
        {"tabs:choose_k": "More scores", "scores": list(SCORES)},
        {"tabs:choose_k": "How segments split"},
        {"tabs:choose_k": "Stability"},
    ],
    "clusters": [
        *({"map": kind} for kind in ("pca", "pca3", "columns")),
        *({"tabs:clusters": tab} for tab in ("Silhouettes", "Convergence", "Who moved")),
    ],
    "profiles": [
        {},
        *(
            {"tabs:profiles": "Side by side", "side_by_side": way}
            for way in ("Heatmap", "Lines", "Table", "Sizes", "Best columns")
        ),
        *({"tabs:profiles": tab} for tab in ("Distributions", "Rules and drivers", "Rows", "Validate")),
        *({"tabs:profiles": "Rows", "rows": way} for way in ("Typical and borderline", "Most unusual")),
    ],
    "compare": [{"tabs:compare": tab, "methods": ["kmeans", "dbscan"]} for tab in ("Maps", "Scores", "Who moves")],
    "score": [{"tabs:score": tab} for tab in ("Score new rows", "Save the model", "SQL", "Reproduce")],
    "initializers": [
        {"race_seeds": 2, "tabs:race": tab}
        for tab in ("Results", "Starting centres", "Replay the worst run", "Details", "Advice")
    ],
}
RNG = np.random.default_rng(0)
TABLES = {
    "customers": ("customers", {}),
    "one column": (pd.DataFrame({"price": [1.5, 1.7, 1.6, 9.5, 9.9]}), {}),
    "one segment": ("iris", {"k": 1}),
    "categories": (pd.DataFrame(RNG.choice(["a", "b", "c"], (60, 3)), columns=["Row", "Segment", "Rows"]), {}),
    "dates, reduced, mini-batch": (
        pd.DataFrame(
            {"day": pd.date_range("2024-01-01", periods=50), "x": RNG.normal(size=50), "y": RNG.normal(size=50)}
        ),
        {"columns": ["day", "x", "y"], "reduce": "pca", "method": "minibatch"},
    ),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("page", VIEWS)
def test_every_view_shows_a_result_or_says_why_not(open_page, page, table):
    app = open_page("data", TABLES[table][0], **TABLES[table][1])
    app.workspace.change(seed=1)
    app.switch_page(f"pages/{page}.py")
    for view in VIEWS[page]:
        app.workspace.view = dict(view)
        app.run()
        assert not app.error, view
        assert any(len(tab.children) for tab in app.tabs), view


@pytest.mark.parametrize("init", INITS)
def test_every_initializer_can_be_chosen(open_page, init):
    app = open_page("clusters", "customers", k=4)
    app.selectbox(key="setting:init").set_value(init).run()
    assert not app.error
    assert (
        app.workspace.analysis.settings.fitting.init == init and app.workspace.analysis.fit.clustering.sizes.min() > 0
    )


@pytest.mark.parametrize("method", list(METHODS)[2:])
def test_every_method_goes_through_every_page(open_page, method):
    app = open_page("clusters", "iris", metric="mahalanobis" if method == "kmedians" else "auto")
    app.selectbox(key="setting:method").set_value(method).run()
    assert app.workspace.analysis.settings.fitting.method == method
    views = {"clusters": [{"tabs:clusters": tab} for tab in ("Silhouettes", "Dendrogram", "k-distances", "BIC")]}
    views |= {"choose_k": VIEWS["choose_k"][::3], "profiles": VIEWS["profiles"][:1] + VIEWS["profiles"][6:]}
    for page, wanted in {**views, "steps": [{}], "score": [{}]}.items():
        app.switch_page(f"pages/{page}.py")
        for view in wanted:
            app.workspace.view = dict(view)
            assert not app.run().error, (page, view)


def buttons(app, label):
    return [button for button in app.button if button.label == label]


def test_pins_stay_with_their_table(open_page):
    app = open_page("compare", "wine", k=5)
    app.workspace.view["methods"] = []
    buttons(app, "Pin this run")[0].click().run()
    app.workspace.open(kmapp.load_sample("iris"), k=2)
    app.workspace.view["methods"] = []
    buttons(app.run(), "Pin this run")[0].click().run()
    assert [one.fitting.k for one in app.workspace.pinned] == [2]
    app.workspace.undo()
    assert [one.fitting.k for one in app.workspace.pinned] == [5]


def test_the_suggestion_replaces_centres_given_by_hand_which_can_come_back(open_page):
    app = open_page("clusters", "wine", k=6)
    app.selectbox(key="setting:init").set_value("manual").run()
    app.workspace.change(k=None)
    buttons(app.switch_page("pages/choose_k.py").run(), "Use the suggested 3")[0].click().run()
    assert app.workspace.analysis.k == 3
    app.switch_page("pages/clusters.py").run().selectbox(key="setting:init").set_value("manual").run()
    assert not app.error and app.workspace.analysis.k == 6


def test_pinning_a_run_and_adopting_a_result(open_page):
    app = open_page("compare", "wine", k=5)
    next(button for button in app.button if button.label == "Pin this run").click().run()
    app.workspace.change(k=3)
    buttons(app.run(), "Use this")[1].click().run()
    assert (app.workspace.analysis.settings.fitting.method, app.workspace.analysis.k) == ("gmm", 3)
    assert any("k 5" in caption.value for caption in app.caption)
    buttons(app, "Use this")[4].click().run()
    assert (app.workspace.analysis.settings.fitting.method, app.workspace.analysis.k) == ("kmeans", 5)


def test_a_refused_k_leaves_the_controls_to_mend_it(open_page):
    app = open_page("clusters", pd.DataFrame({"x": [1.5, 1.5, 5.5, 5.5, 7.5]}), k=2)
    app.number_input(key="setting:k").set_value(4).run()
    assert "only 3 distinct rows" in app.error[0].value
    assert not app.number_input(key="setting:k").set_value(3).run().error


def test_the_suggestion_is_one_click_away(open_page):
    app = open_page("choose_k", "wine", k=7)
    next(button for button in app.button if button.label == "Use the suggested 3").click().run()
    assert app.workspace.analysis.k == 3


def test_renaming_a_segment(open_page):
    app = open_page("profiles", "wine")
    app.button(key="edit:1").click().run().text_input(key="segment_name").set_value("<b>Reds</b>")
    next(button for button in app.button if button.label == "Save").click().run()
    assert app.workspace.analysis.names[1] == "<b>Reds</b>"
    assert any("&lt;b&gt;Reds" in element.proto.body for element in app.get("html"))


def test_identical_rows_have_no_curves_to_compare(open_page):
    app = open_page("choose_k", pd.DataFrame({"x": [14.62] * 12}), columns=["x"])
    assert "Every row is the same" in " ".join(text.value for text in app.markdown) and not app.tabs


def test_moves_are_weighted(open_page):
    frame = pd.DataFrame({"x": [1.5, 1.6, 1.7, 9.5], "households": [1, 1, 4, 4]})
    app = open_page("clusters", frame, k=2, roles={"households": "weight"})
    app.workspace.change(k=1)
    app.workspace.view["tabs:clusters"] = "Who moved"
    assert any("1 row (40% weighted)" in text.value for text in app.run().markdown)
    app.workspace.change(roles={"households": "ignore"}, k=2)
    app.run().workspace.change(k=1)
    assert any("1 row (25%)" in text.value for text in app.run().markdown)
