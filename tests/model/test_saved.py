import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pptx import Presentation

import kmapp
from kmapp.cli import main
from kmapp.settings.spelling import Telling, command_line, script

HERE = Path(__file__).parent


def test_a_saved_model_restores_the_analysis_exactly(fit, frame, tmp_path):
    analysis = (
        fit(seed=3, reduce="pca").with_edits(2, name="Régulars", note="Call\nthem").with_edits(value_column="age")
    )
    analysis.model.save(tmp_path / "model.json")
    frame.to_csv(tmp_path / "table.csv", index=False)
    restored = kmapp.restore(tmp_path / "model.json", tmp_path / "table.csv")
    assert restored.model.changed(table_schema=analysis.model.table_schema) == analysis.model
    assert restored.description.cards == analysis.description.cards
    assert restored.summary() | {"notices": []} == analysis.summary() | {"notices": []}
    assert [told.code for told in restored.notices if told not in analysis.notices] == ["restored"]
    assert len(restored.fit.clustering.trace.steps) == len(analysis.fit.clustering.trace.steps)


def test_saved_centres_and_preparation_win_over_a_refit_until_a_setting_changes(line):
    content = json.loads(line.model.to_json())
    content["encoder"]["columns"][0]["scale"] = 2.0
    content["segments"][0]["center"], content["segments"][1]["center"] = [0.0], [1.5]
    restored = kmapp.restore(kmapp.load_model(json.dumps(content).encode()), line.table)
    assert restored.labelled()["segment_name"].tolist() == ["Low"] * 3 + ["High"] * 4
    assert restored.with_options(scale="standard").fit.clustering.sizes.tolist() == [4, 3]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: rows.sort_values("age"), "the same values in another order"),
        (lambda rows: rows.assign(spend=rows["spend"].mask(rows.index == 7, 55.5)), "other values in 'spend'"),
        (lambda rows: pd.concat([rows, rows[:40]]), "40 rows more"),
        (lambda rows: rows[:3].rename(columns=str.upper), "597 rows fewer"),
        (
            lambda rows: rows.drop(columns="customer_id").assign(extra=rows.index % 7),
            "is the table that it was made on",
        ),
    ],
)
def test_any_table_with_the_columns_restores_and_is_said_to_differ(fit, frame, change, said):
    analysis = fit(roles={"customer_id": "label"}).with_edits(4, name="Few", note="Call")
    restored, table = kmapp.restore(analysis.model, change(frame)), change(frame)
    assert restored.names == analysis.names and restored.model.centers.tolist() == analysis.model.centers.tolist()
    assert restored.labelled()["segment"].equals(analysis.model.score(table).labelled()["segment"])
    assert restored.model.segments[3].remark == {"name": "Few", "note": "Call"}
    assert [said in told for told in restored.notices if told.code == "restored"] == [True]


def test_a_table_without_the_columns_is_refused_by_name(line):
    with pytest.raises(kmapp.InputError, match="lacks 'x'"):
        kmapp.restore(line.model, line.table.frame.drop(columns="x"))


def test_a_header_row_of_the_fitted_file_does_not_bind_the_next_one(frame):
    text = frame[["spend", "age"]].to_csv(index=False)
    model = kmapp.analyze(f"a,b\n1,2\n{text}".encode(), header_row=3, k=2).model
    assert kmapp.restore(model, text.encode()).summary()["rows"] == len(frame)


def test_gaps_filled_from_neighbours_restore_on_a_sorted_table_and_scoring_says_where_it_differs(fit, frame):
    analysis = fit(missing="knn", outliers="sigma")
    fitted = analysis.labelled()["segment"]
    assert kmapp.restore(analysis.model, frame[::-1]).labelled()["segment"].sort_index().equals(fitted)
    assert kmapp.restore(analysis.model, frame[:500]).labelled()["segment"].eq(fitted[:500]).mean() > 0.95
    scores = analysis.model.score(frame)
    moved = int((scores.labelled()["segment"] != fitted).sum())
    aside, filled = (told for told in scores.notices if told.code == "differs-from-fit")
    assert moved and f"puts {moved} rows" in filled and f": {fitted.isna().sum()} in its table" in aside
    assert not fit().model.caveats


def test_the_model_holds_no_rows_and_does_not_grow_with_them(frame):
    small, large = (
        kmapp.analyze(rows, k=3, missing="knn").model.to_json() for rows in (frame, pd.concat([frame] * 20))
    )
    assert "C00" not in small and len(large) < 1.1 * len(small)


def test_format_one_reads_its_tables_by_the_rules_that_it_was_fitted_with():
    """The file has $10K levels, `$ -`, north beside North, and NA among codes. Its results are those first saved."""
    model, saved = kmapp.load_model(HERE / "format-1-shorthand.json"), pd.read_csv(HERE / "format-1-shorthand.csv")
    file = pd.read_csv(HERE / "format-1-shorthand.csv", dtype=str, na_filter=False).iloc[:, :4].to_csv(index=False)
    for opened in (model, kmapp.load_model(model.to_json().encode())):
        for result in (opened.score(file.encode()).labelled(), kmapp.restore(opened, file.encode()).labelled()):
            assert result["segment"].tolist() == saved["segment"].tolist()
            assert result["distance"].tolist() == pytest.approx(saved["distance"].tolist())


def test_format_two_rolls_up_the_columns_that_it_was_fitted_on():
    """It took freight_value for the amount, where the values now choose price. Its results are those first saved."""
    model, saved = kmapp.load_model(HERE / "format-2-orders.json"), pd.read_csv(HERE / "format-2-orders.csv")
    lines = saved.drop(columns=["segment", "distance"])
    expected = saved.groupby("customer_id").first()
    for opened in (model, kmapp.load_model(model.to_json().encode())):
        for result in (opened.score(lines).labelled(), kmapp.restore(opened, lines).labelled()):
            assert result["segment"].tolist() == expected["segment"].tolist()
            assert result["distance"].tolist() == pytest.approx(expected["distance"].tolist(), abs=1e-6)


@pytest.mark.parametrize("format", [1, 2])
def test_every_format_keeps_opening(format):
    model, table = kmapp.load_model(HERE / f"format-{format}.json"), pd.read_csv(HERE / "format-1.csv")
    rows, expected = table.drop(columns=["segment", "distance"]), table[["segment", "distance"]]
    for result in (model.score(rows).labelled(), kmapp.restore(model, rows).labelled()):
        assert result["segment"].tolist() == expected["segment"].tolist()
        assert result["distance"].tolist() == pytest.approx(expected["distance"].tolist())
    card = kmapp.restore(model, rows).description.cards[1]
    assert (card.name, card.note) == ("Regulars", "Call them")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "[" * 100_000, "not valid JSON"),
        (lambda text: "{}", "not a kmapp model"),
        (lambda text: text.replace('"kmapp_model": 3', '"kmapp_model": 4'), "format 4.*Upgrade"),
        (lambda text: text.replace('"scale": 1.0', '"scale": 0'), "damaged at 'encoder.columns.0"),
        (lambda text: text.replace('"center": [', '"center": [NaN,', 1), "damaged at 'segments.0.center"),
        (lambda text: text.replace('"center": [', '"center": [1,', 1), "centres do not match"),
    ],
)
def test_a_damaged_or_newer_file_says_so(line, damage, cause):
    with pytest.raises(kmapp.InputError, match=cause):
        kmapp.load_model(damage(line.model.to_json()).encode())


def test_rules_that_are_no_longer_in_use_are_not_reproduced(line):
    settings = line.settings.with_options(rules=["x > 5"]).with_options(init="k-means++")
    assert command_line(settings, "t.csv") == command_line(line.settings, "t.csv")


def test_the_script_and_the_command_line_reproduce_the_analysis(fit, frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, hostile = "-it's $(touch hacked).csv", frame.columns[2]
    frame.to_csv(file, index=False)
    rule = {"name": "a: b", "conditions": [{"column": hostile, "comparison": ">", "value": 1}]}
    options = {
        "rules": [rule],
        "refine": False,
        "missing_codes": {"age": [-999, 21]},
        "transforms": {hostile: "yeo-johnson"},
    }
    analysis = fit(**options).with_edits(1, name='"); import os #', note="a\nb")
    expected = analysis.labelled()[["segment", "distance"]].to_numpy(float)

    deck = {"title": "-It's ours", "headlines": {"sizes": 'Size = "value"'}, "leave_out": ["map", "trust", "appendix"]}
    telling = Telling({1: analysis.model.segments[0].remark}, "age", deck)

    def require_the_deck():
        titles = [slide.shapes.title.text for slide in Presentation("segments.pptx").slides]
        assert titles[0] == deck["title"] and 'Size = "value"' in titles and "average age" in " ".join(titles)
        assert analysis.names[0] in set(pd.read_csv("segments.csv")["segment_name"])
        Path("segments.pptx").unlink()

    subprocess.run([sys.executable, "-c", script(analysis.settings, file, telling)], check=True)
    assert pd.read_csv("segments.csv")[["segment", "distance"]].to_numpy() == pytest.approx(expected)
    require_the_deck()
    Path("segments.csv").unlink()

    assert CliRunner().invoke(main, shlex.split(command_line(analysis.settings, file, (), telling))[1:]).exit_code == 0
    require_the_deck()
    assert np.allclose(pd.read_csv("segments.csv")[["segment", "distance"]], expected)
