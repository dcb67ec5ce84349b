import json
from datetime import timedelta

import numpy as np
import pandas as pd

import kmapp
from kmapp.figures.style import PALETTE
from kmapp.settings import Reading


def test_the_preview_shows_a_time_only_where_there_is_one(open_page):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)).round(3), columns=["x", "y"])
    app = open_page("score", table, k=2)
    new = table.assign(
        joined=pd.date_range("2024-01-01", periods=40), seen=pd.date_range("2024", periods=40, freq="5h")
    )
    app.workspace.view.update(new_rows=("new.csv", new.to_csv(index=False).encode(), b""), new_reading=Reading())
    (preview,) = app.run().dataframe
    columns = json.loads(preview.proto.columns)
    assert columns["joined"]["type_config"]["type"] == "date" and "seen" not in columns


def test_a_saved_model_can_be_opened_when_the_table_cannot_be_fitted(open_page):
    app = open_page("score", pd.DataFrame({"x": [1.5, 1.5, 5.5, 5.5, 7.5]}), k=2)
    app.workspace.change(k=4)
    assert "only 3 distinct rows" in app.run().error[0].value
    assert len(app.get("file_uploader")) == 1


def test_the_query_follows_the_dialect_and_the_names_that_are_given(open_page):
    app = open_page("score", pd.DataFrame({"Spend": [1.5, 2.5, 9.5, 10.5, 11]}), k=2)
    app.workspace.view["tabs:score"] = "SQL"
    assert 't."Spend"' in app.run().code[0].value and not app.warning
    app.selectbox(key="view:sql_dialect").set_value("tsql").run()
    app.text_input(key="sql_name:Spend").set_value("total").run()
    assert "t.[total]" in app.code[0].value and "only generated" in app.warning[0].value


def test_scored_rows_keep_the_colours_of_merged_segments():
    iris = kmapp.load_sample("iris")
    merged = kmapp.analyze(iris, k=4).merge(1, 2)
    bars = kmapp.drift_figure(merged.model.score(iris)).data[0]
    assert list(bars.marker.color) == list(merged.fit.profiles.colors[:3]) != list(PALETTE[:3])


def test_movement_cuts_the_open_transactions_at_the_chosen_day(open_page):
    lines = kmapp.load_sample("transactions")
    app = open_page("score", lines.frame, kind="transactions", k=3)
    app.workspace.view["tabs:score"] = "Movement"
    cut = app.run().date_input[0].value - timedelta(days=30)
    app.date_input[0].set_value(cut).run()
    expected = app.workspace.analysis.model.moves(lines, cut=cut).table
    assert app.dataframe[0].value.to_numpy().tolist() == expected.to_numpy().tolist()
