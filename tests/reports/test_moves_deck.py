import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pptx import Presentation

import kmapp
from kmapp.cli import main
from kmapp.figures.moves import flow_layout
from kmapp.reports import ReportOptions, render
from kmapp.reports.content.moves import tell_moves

BEFORE = pd.DataFrame({"Customer ID": [f"K{at}X" for at in range(20)], "Spend": [10.5] * 12 + [90.5] * 7 + [777.0]})
AFTER = BEFORE[:19].assign(Spend=[90.5] * 6 + [10.5] * 6 + [90.5] * 7)


@pytest.fixture(scope="module")
def model():
    return kmapp.analyze(BEFORE[:19], k=2).with_edits(1, name="<b>Light").with_edits(2, name="Heavy").model


def test_bands_fill_their_nodes_in_proportion():
    left, right, flows = flow_layout(np.array([[6, 2, 0], [0, 1, 1], [0, 0, 0]]), 0.1)
    assert [node.at for node in left] == [0, 1] and left[0].height == pytest.approx(4 * left[1].height)
    assert [flow.outline[0][1] for flow in flows[::2]] == pytest.approx([node.top for node in left])
    assert flows[1].outline[-1][1] == pytest.approx(left[0].top + left[0].height)
    assert all(0 <= node.top <= node.top + node.height <= 1 for node in left + right)


def test_slides_name_no_row_and_value_no_few_unless_asked(model):
    moves = model.moves(BEFORE, AFTER)
    private, open_ = (render(tell_moves(moves, ReportOptions(show_rows=on)), "html").decode() for on in (False, True))
    assert "65% of customers stayed in their segment, 30% moved and 5% left" in private and "<b>Light" not in private
    assert "K19X" not in private and ">777<" not in private
    assert "K19X" in open_ and ">777<" in open_


def test_the_command_writes_the_list_the_slides_in_a_template_and_the_workbook(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.json")
    BEFORE.to_csv("2023.csv", index=False)
    AFTER.to_csv("2024.csv", index=False)
    Presentation().save("house.pptx")
    words = "moves model.json 2023.csv 2024.csv --out list.csv --report d.pptx --report d.xlsx --template house.pptx"
    result = CliRunner().invoke(main, [*words.split(), "--json"], catch_exceptions=False)
    assert json.loads(result.output)["table"]["<b>Light"] == {"<b>Light": 6, "Heavy": 6, "Lost": 0}
    assert pd.read_csv("list.csv")["movement"].value_counts().to_dict() == {"stayed": 13, "moved": 6, "left": 1}
    flow = Presentation("d.pptx").slides[1]
    assert len(flow.element.xpath(".//a:custGeom")) == len(flow.element.xpath(".//a:alpha[@val=40000]")) == 4
    assert len(pd.read_excel("d.xlsx", "Rows", engine="openpyxl")) == 20
    refused = CliRunner().invoke(main, ["moves", "model.json", "2023.csv", "2024.csv", "--out", "2024.csv"])
    assert refused.exit_code == 2
