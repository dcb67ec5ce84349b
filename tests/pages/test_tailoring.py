import numpy as np
import pandas as pd
import pytest

from kmapp.ui.widgets import single_click_key

PARTS = ["Wine spend", "Meat spend", "Fish spend"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    spends = pd.DataFrame(rng.lognormal(4, 1, (120, 3)).round(2), columns=PARTS)
    joined = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(300, size=120), "D")
    return spends.assign(Region=rng.choice(["North", "R and D"], 120), Joined=joined)


def opened(app, panel):
    """A test cannot click a popover, and each run closes it again."""
    app.session_state[f"panel:{panel}"] = True
    app.run()
    app.session_state[f"panel:{panel}"] = True
    return app


def test_a_condition_is_built_and_a_bad_one_changes_nothing(open_page, frame):
    app = open_page("prepare", frame, k=2)
    opened(app, "filter").selectbox(key="condition:column").set_value("Region").run()
    opened(app, "filter").selectbox(key="condition:value:Region").set_value("R and D").run()
    opened(app, "filter").button(key="condition:add").click().run()
    assert app.workspace.analysis.settings.preparation.where == 'Region = "R and D"'
    assert ((app.workspace.analysis.segments >= 0) == (frame["Region"] == "R and D")).all()
    opened(app, "filter").text_input(key="setting:where").set_value("Regio = North").run()
    assert (
        "Did you mean 'Region'" in app.error[0].value and app.text_input(key="setting:where").value == "Regio = North"
    )
    assert app.workspace.analysis.settings.preparation.where == 'Region = "R and D"'


def test_an_offer_is_taken_and_removed(open_page, frame):
    app = open_page("prepare", frame, k=2)
    title = "The total and the shares of Wine spend, Meat spend and Fish spend"
    assert "Days since Joined" in [button.label for button in opened(app, "derive").button]
    app.button(key=single_click_key("offer", title)).click().run()
    features = app.workspace.analysis.features
    assert features.fitted == ("Total spend", *(f"{part} share" for part in PARTS))
    np.testing.assert_allclose(features.values["Wine spend share"], 100 * frame[PARTS[0]] / frame[PARTS].sum(axis=1))
    opened(app, "derive").button(key=single_click_key("remove", "derived", "Total spend")).click().run()
    assert "Another formula" in app.error[0].value
    opened(app, "derive").button(key="derive:none").click().run()
    assert app.workspace.analysis.features.fitted == tuple(PARTS)


def test_limits_that_are_refused_can_be_mended_beside_k(open_page, frame):
    app = open_page("clusters", frame, min_size=70, max_size=20)
    assert "No size is at least 70 rows" in app.error[0].value
    opened(app, "sizes").toggle(key="setting:equal_sizes").set_value(True).run()
    assert not app.error and np.ptp(app.workspace.analysis.fit.clustering.sizes) <= 1
    assert not app.switch_page("pages/steps.py").run().error
