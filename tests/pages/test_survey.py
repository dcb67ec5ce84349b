from kmapp.ui.widgets import single_click_key

ITEMS = [f"Q1_{number}" for number in range(1, 13)]


def test_a_battery_is_picked_as_a_whole(open_page):
    app = open_page("prepare", "survey", k=3, view="plain")
    assert app.multiselect(key="batteries").value == ["Q1_1"]
    app.multiselect(key="batteries").set_value(["Q2_1"]).run()
    assert app.workspace.analysis.features.fitted == tuple(f"Q2_{number}" for number in range(1, 6))
    assert all(name.startswith("Used last month: ") for name in app.workspace.analysis.names)
    app.button(key="automatic").click().run()
    assert list(app.workspace.analysis.features.fitted) == ITEMS


def test_a_scale_is_reversed_and_a_slip_in_it_changes_nothing(open_page):
    app = open_page("prepare", "survey", k=3, view="plain")
    app.workspace.view["tabs:prepare"] = "Scales"
    app.run().button(key=single_click_key("reverse", ITEMS)).click().run()
    field = app.text_input(key=single_click_key("scale", ITEMS))
    assert field.value.startswith("Very important; Quite important")
    field.set_value("Very important; Hardly").run()
    assert "must list" in app.error[0].value
    assert app.workspace.analysis.features.plan["Q1_12"].steps[0] == (1, "Very important")
