import pytest


def button(app, label):
    return next(one for one in app.button if one.label == label)


def view_of(app):
    return app.workspace.analysis.features.view


def test_the_view_is_said_on_data_and_one_click_goes_back(open_page, hidden):
    app = open_page("data", hidden("mix")[0])
    assert any("setting overall size aside" in one.value for one in app.markdown)
    button(app, "Use the columns as they are").click().run()
    assert view_of(app) == "plain" and not any("size aside" in one.value for one in app.markdown)


def test_a_view_is_only_offered_beside_the_users_scaling(open_page, hidden):
    app = open_page("data", hidden("mix")[0], scale="robust")
    assert view_of(app) == "plain"
    assert view_of(button(app, "Use that view").click().run()) == "mix"


def test_one_click_adopts_an_alternative(open_page, hidden):
    app = button(open_page("data", hidden("columns")[0], k=3), "Other ways to cut it").click().run()
    app = app.switch_page("pages/compare.py").run()
    first = app.workspace.analysis.alternatives[0]
    next(one for one in app.button if "alternative" in (one.key or "")).click().run()
    assert app.workspace.analysis.segments.tolist() == first.segments.tolist()


def test_the_columns_that_are_picked_under_a_view_are_those_fitted(open_page, hidden):
    app = open_page("prepare", hidden("columns")[0])
    app.multiselect(key="fitted").unselect("item_0").run()
    assert app.workspace.analysis.features.fitted == ("item_1", "item_2")


@pytest.mark.parametrize("view", ["mix", "categories"])
def test_centres_by_hand_stay_in_the_view_and_are_replayed(open_page, hidden, view):
    app = open_page("steps", hidden(view)[0])
    app.selectbox(key="setting:init").set_value("manual").run()
    assert view_of(app) == view and not app.error
