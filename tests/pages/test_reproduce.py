import shlex
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from kmapp.cli import main
from kmapp.ui.views.reproduce import PASTED_FILE


def codes(app):
    app.workspace.view["tabs:score"] = "Reproduce"
    return [block.value for block in app.switch_page("pages/score.py").run().code]


def test_pasted_cells_are_reproduced_from_the_file_on_offer(open_page, shoppers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = open_page("data", None)
    app.text_area(key="pasted").set_value(shoppers.to_csv(sep="\t", index=False))
    app.button(key="read_pasted").click().run()
    app.workspace.change(k=4)
    app.workspace.edit(segment=2, name="Mine")
    script, command = codes(app)
    assert [button.label for button in app.get("download_button")] == ["Save the pasted cells"]
    Path(PASTED_FILE).write_bytes(app.workspace.source)
    expected = (app.workspace.analysis.segments + 1).tolist()

    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    assert pd.read_csv("segments.csv")["segment"].tolist() == expected
    exec(script, ran := {})
    assert (ran["result"].segments + 1).tolist() == expected and ran["result"].names[1] == "Mine"


def test_a_method_without_a_model_is_reproduced_too(open_page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = open_page("data", method="agglomerative", k=3)
    exec(codes(app)[0], ran := {})
    assert ran["result"].segments.tolist() == app.workspace.analysis.segments.tolist()
