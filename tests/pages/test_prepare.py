import numpy as np
import pandas as pd
import pytest

from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.prepare import plan_columns
from kmapp.settings import Preparation
from kmapp.ui.editors.columns import edited_options
from kmapp.ui.widgets import single_click_key


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    columns = {"id": np.arange(120), "spend": rng.lognormal(5, 1, 120), "change": rng.normal(0, 3, 120)}
    return pd.DataFrame(columns | {"plan": rng.choice(["a", "b", "c"], 120)})


def test_every_column_is_shown_with_its_role_and_reason(open_page, frame):
    shown = open_page("prepare", frame).dataframe[0].value.set_index("Column")
    assert list(shown["Role"]) == ["Row label", "Fit", "Fit", "Describe only"]
    assert shown.loc["id", "Why"] == "Looks like an identifier"
    assert shown["Share of distance"].sum() == pytest.approx(100)


def test_picking_columns_changes_what_is_fitted_and_can_be_undone(open_page, frame):
    app = open_page("prepare", frame)
    app.multiselect(key="fitted").set_value(["spend", "plan"]).run()
    assert app.workspace.analysis.features.fitted == ("spend", "plan")
    app.button(key="automatic").click().run()
    assert app.workspace.analysis.features.fitted == ("spend", "change")


def test_a_fix_takes_one_click(open_page, frame):
    app = open_page("prepare", frame, scale="none", transform="none")
    app.button(key=single_click_key("fix", "spread")).click().run()
    assert app.selectbox(key="setting:scale").value == "standard"
    assert single_click_key("fix", "spread") not in [button.key for button in app.button]


def test_the_controls_outlast_a_refusal(open_page, frame):
    app = open_page("prepare", frame)
    app.selectbox(key="setting:transform").set_value("log1p").run()
    assert "'change' goes down to" in app.error[0].value and len(app.dataframe) == 1
    app.selectbox(key="setting:transform").set_value("auto").run()
    app.multiselect(key="fitted").set_value([]).run()
    assert "No column" in app.error[0].value
    app.multiselect(key="fitted").set_value(["change"]).run()
    assert not app.error


@pytest.mark.parametrize(("reduce", "option"), [("pca", "variance"), ("svd", "components")])
def test_options_appear_with_the_choice_they_belong_to(open_page, frame, reduce, option):
    app = open_page("prepare", frame, reduce=reduce, outliers="lof")
    keys = {widget.key for widget in [*app.selectbox, *app.slider, *app.number_input]}
    assert {f"setting:{option}", "setting:outlier_share"} <= keys


def test_edited_cells_become_settings(frame):
    preparation = Preparation(roles={"id": "label"}, transforms={"change": "none"})
    plan = plan_columns(read_table(frame), preparation)
    edits = {1: {"Weight": 2, "Missing codes": "-1; 999"}, 2: {"Transform": None}, 3: {"Role": "Row label"}}
    assert preparation.changed(**edited_options(edits, plan, preparation)) == Preparation(
        roles={"plan": "label"}, column_weights={"spend": 2}, missing_codes={"spend": (-1, 999)}
    )
    with pytest.raises(InputError, match="'n/a' is not"):
        edited_options({1: {"Missing codes": "n/a"}}, plan, preparation)
