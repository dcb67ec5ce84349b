"""The history of the shaping steps, looking inside a segment, and reproducing both."""

import shlex

import pandas as pd
from click.testing import CliRunner

from kmapp.cli import main


def chips(app):
    return [button for button in app.button if (button.key or "").startswith("single-click:history")]


def merge(workspace, *segments):
    workspace.change(steps=workspace.analysis.merge(*segments).settings.fitting.steps)


def test_each_step_is_listed_and_undone_on_its_own(open_page, shoppers):
    options = {"derive": {"Per visit": "spend / visits"}, "where": "spend > 70 and visits > 0", "max_size": 0.6}
    app = open_page("profiles", shoppers, k=3, columns=["spend", "visits"], steps=["split 1", "merge 2 3"], **options)
    firsts = [chip.label.split()[0] for chip in chips(app)]
    assert firsts == ["Per", "Only", "Only", "Sizes", "Split", "Merge"]
    for at in (4, 1, 0, 1):
        chips(app)[at].click().run()
    assert [chip.label.split()[0] for chip in chips(app)] == ["Only", "Merge"]
    assert app.workspace.analysis.settings.preparation.where == "visits > 0"
    assert app.workspace.analysis.fit.clustering.sizes.tolist() == [150, 150]


def test_a_step_that_another_k_sets_aside_stays_in_sight(open_page, shoppers):
    app = open_page("clusters", shoppers, k=3)
    merge(app.workspace, 1, 3)
    app.run().number_input(key="setting:k").set_value(1).run()
    assert "set aside" in chips(app)[0].label and "set aside" in app.warning[0].value
    app.number_input(key="setting:k").set_value(3).run()
    assert app.workspace.analysis.k == 2 and not app.warning


def test_work_inside_a_segment_and_outside_it_are_both_kept(open_page, shoppers):
    app = open_page("profiles", shoppers, k=3)
    workspace = app.workspace
    workspace.edit(segment=2, name="Regulars")
    workspace.look_inside(2)
    workspace.edit(segment=1, name="Inner")
    assert any("Inside **Regulars**: 100 of 300 rows" in text.value for text in app.run().markdown)
    next(button for button in app.button if button.label == "Back to all segments").click().run()
    assert len(workspace.analysis.segments) == 300 and workspace.analysis.names[1] == "Regulars"
    merge(workspace, 1, 3)
    workspace.look_inside(2)
    assert workspace.analysis.names[0] == "Inner" and workspace.analysis.outer.analysis.k == 2


def test_the_script_and_the_command_repeat_steps_outside_and_inside(open_page, shoppers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoppers.to_csv(file := tmp_path / "shoppers.csv", index=False)
    app = open_page("score", file, k=3)
    workspace = app.workspace
    merge(workspace, 2, 3)
    workspace.look_inside(2)
    workspace.change(k=2, scale="robust")
    workspace.change(steps=workspace.analysis.split(2).settings.fitting.steps)
    workspace.view["tabs:score"] = "Reproduce"
    script, command = (code.value for code in app.run().code)
    expected = workspace.analysis.labelled()[["name", "segment"]].to_numpy().tolist()
    assert len(expected) == 150 and "@" not in script + command
    exec(script, {})
    assert pd.read_csv("segments.csv")[["name", "segment"]].to_numpy().tolist() == expected
    (tmp_path / "segments.csv").unlink()
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    assert pd.read_csv("segments.csv")[["name", "segment"]].to_numpy().tolist() == expected


def test_compare_shows_other_methods_unshaped_and_takes_the_steps_along(open_page, shoppers):
    app = open_page("profiles", shoppers, k=3, steps=["merge 1 3"])
    app.workspace.view["methods"] = ["agglomerative"]
    app.switch_page("pages/compare.py").run()
    assert any(caption.value.startswith("3 segments") for caption in app.caption)
    [button for button in app.button if button.label == "Use this"][1].click().run()
    analysis = app.workspace.analysis
    assert analysis.settings.fitting.method == "agglomerative" and analysis.fit.clustering.sizes.tolist() == [200, 100]
