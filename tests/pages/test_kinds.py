import pytest

from kmapp.samples import SAMPLES


def kind(app):
    return app.workspace.analysis.features.kind


@pytest.mark.parametrize("name", ["transactions", "text", "geo"])
def test_one_click_takes_an_offer_and_one_undoes_it(open_page, name):
    app = open_page("data", name)
    lines = app.workspace.analysis.table.frame
    assert kind(app) == "table" and kind(app.button(key=f"kind:{name}").click().run()) == name
    assert kind(app.button(key="kind:table").click().run()) == "table" and app.workspace.analysis.table.frame is lines
    assert app.button(key=f"kind:{name}")


@pytest.mark.parametrize("name", ["text", "image", "geo", "series"])
def test_every_view_of_the_segments_works(open_page, name):
    app = open_page("prepare", name, kind=SAMPLES[name].kind, k=3)
    assert not app.error and not app.selectbox
    app.switch_page("pages/profiles.py")
    for tab in ("Side by side", "Distributions", "Rules and drivers", "Rows"):
        app.workspace.view["tabs:profiles"] = tab
        assert not app.run().error
    app.workspace.view.update({"tabs:clusters": "Map", "map": "columns"})
    assert not app.switch_page("pages/clusters.py").run().error


def test_a_kind_that_does_not_fit_is_refused_and_nothing_is_lost(open_page):
    app = open_page("data", "iris", k=4)
    app.session_state.kind_form = True
    app.run().radio[0].set_value("transactions")
    app.session_state.kind_form = True
    app.run().button(key="apply_kind").click().run()
    assert "no column was found" in app.error[0].value and app.workspace.analysis.k == 4
