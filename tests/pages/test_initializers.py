import numpy as np
import pandas as pd
import pytest

from kmapp.teaching.race import race


def headline(app):
    return next(text.value for text in app.markdown if "lowest inertia" in text.value)


def test_the_answer_counts_the_runs_at_the_k_on_the_page(open_page):
    app = open_page("initializers", "wine")
    app.number_input(key="setting:k").set_value(4).run()
    analysis = app.workspace.analysis
    raced = race(analysis.features, 4, analysis.settings.fitting, ["random", "k-means++", "farthest", "parallel"], 20)
    ends, best = raced.runs["inertia"], analysis.fit.clustering.inertia
    assert f"**{np.mean(ends <= 1.001 * best):.0%} of 80 runs" in headline(app)
    assert f"the worst ended {ends.max() / best - 1:.0%} above" in headline(app)
    app.workspace.view["tabs:race"] = "Details"
    assert app.run().dataframe[0].value["reached"].mean() == pytest.approx(np.mean(ends <= 1.001 * best))


def test_no_worst_run_is_named_when_all_end_alike(open_page):
    app = open_page("initializers", pd.DataFrame({"x": [0.1, 0.2, 0.4, 90.1, 90.3, 90.4]}), k=2)
    assert headline(app).startswith("**100% of 80 runs") and "worst" not in headline(app)
