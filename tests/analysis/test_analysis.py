import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.analysis import choice, fit, prepared
from kmapp.cli import main
from kmapp.engine.seeding.initializers import INITIALIZERS
from kmapp.samples import load_sample


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("in") / "customers.csv"
    load_sample("customers").frame.to_csv(path, index=False)
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["cluster", *map(str, arguments)], catch_exceptions=False)


def test_pages_command_line_and_python_give_the_same_labels(file, tmp_path, open_page):
    analysis = kmapp.analyze(file, k=6, scale="robust", seed=4)
    printed = run(file, "--k", 6, "--scale", "robust", "--seed", 4, "--json", "--out", tmp_path / "out.csv")
    app = open_page("clusters", file, scale="robust")
    app.number_input(key="setting:k").set_value(6).run().number_input(key="setting:seed").set_value(4).run()
    expected = analysis.labelled()["segment"].fillna(0).tolist()
    assert pd.read_csv(tmp_path / "out.csv")["segment"].fillna(0).tolist() == expected
    assert app.workspace.analysis.labelled()["segment"].fillna(0).tolist() == expected
    assert json.loads(printed.stdout) == analysis.summary()


def test_labels_stay_on_their_rows_and_a_row_left_out_says_why():
    spend = [1.1, np.nan, 9.1, 1.2, 9.3, 1.4]
    frame = pd.DataFrame({"spend": spend, "visits": spend, "distance": list("abcdef")}, index=[7, 3, 3, 0, 9, 1])
    labelled = kmapp.analyze(frame, k=2).labelled()
    assert labelled.index.tolist() == [7, 3, 3, 0, 9, 1]
    assert labelled["segment"].fillna(0).tolist() == [1, 0, 2, 1, 2, 1]
    assert labelled["not_clustered"].notna().tolist() == [False, True, False, False, False, False]
    assert labelled["distance"].tolist() == list("abcdef") and labelled["distance_2"].count() == 5


def test_clustering_an_export_again_gives_the_same_segments(file, tmp_path):
    run(file, "--out", tmp_path / "once.csv")
    again = kmapp.analyze(tmp_path / "once.csv").labelled()
    assert again["segment_2"].fillna(0).tolist() == again["segment"].fillna(0).tolist()


def test_only_what_a_change_touches_is_recomputed(file, monkeypatch):
    calls = Counter()
    for name, module in {"prepare": prepared, "sweep": choice, "cluster": fit, "profile": fit}.items():
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, name=name, real=real: calls.update([name]) or real(*a))

    def work(analysis):
        calls.clear()
        analysis.summary()
        return set(calls)

    first = kmapp.Analysis(kmapp.read_table(file))
    assert work(first) == {"prepare", "sweep", "cluster", "profile"}
    assert work(first.with_edits(segment=1, name="Regulars")) == set()
    assert work(first.with_options(seed=1)) == {"cluster", "profile"}
    assert work(first.with_options(scale="minmax")) == {"prepare", "sweep", "cluster", "profile"}
    assert work(first.with_options(scale="minmax").with_options(scale="standard")) == set()


def test_a_name_follows_its_rows_not_its_number():
    x = np.concatenate([np.linspace(0, 1, 30), np.linspace(10, 11, 30), np.linspace(100, 101, 40)])
    named = kmapp.analyze(pd.DataFrame({"x": x}), k=2).with_edits(segment=2, name="Far", note="Call them")
    finer = named.with_options(k=3)
    assert (finer.names[0], finer.description.cards[0].note, finer.description.cards[1].note) == (
        "Far",
        "Call them",
        "",
    )
    lost = named.with_options(k=25)
    assert "Far" not in lost.names and "'Far'" in lost.notices[-1]
    assert lost.with_options(k=2).names[1] == "Far"
    assert named.with_edits(segment=2, name="").names[1] == "High x"
    with pytest.raises(kmapp.InputError, match="already called 'Far'"):
        named.with_edits(segment=1, name="Far")


def test_row_weights_equal_repeated_rows():
    frame = pd.DataFrame({"x": [0.5, 1.5, 4.5, 9.5, 10.5], "households": [1, 4, 2, 1, 3]})
    options = {"k": 2, "scale": "none", "transform": "none", "columns": ["x"]}
    weighted = kmapp.analyze(frame, roles={"households": "weight"}, **options).fit.clustering
    repeated = kmapp.analyze(frame.loc[frame.index.repeat(frame["households"])], **options).fit.clustering
    assert weighted.centers == pytest.approx(repeated.centers)


def test_hitting_the_iteration_limit_is_a_warning(file):
    (notice,) = kmapp.analyze(file, k=8, max_iter=2).description.notices
    assert notice.warning and "limit of 2 iterations" in notice


def test_more_segments_than_distinct_rows_is_refused():
    with pytest.raises(kmapp.InputError, match="only 2 distinct rows"):
        kmapp.analyze(pd.DataFrame({"x": [1.5, 1.5, 1.5, 5.5, 5.5, 5.5]}), k=3, columns=["x"])


@pytest.mark.parametrize("init", INITIALIZERS)
def test_every_initializer_from_the_command_line(file, init):
    printed = json.loads(run(file, "--k", 4, "--init", init, "--no-refine", "--json").stdout)
    assert printed["inertia"] == kmapp.analyze(file, k=4, init=init, refine=False).fit.clustering.inertia


def test_repeated_and_per_column_options(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\n1.5,2,7\n1.7,3,7.5\n9.5,90,8\n9.7,80,8.5\n")
    options = ["--column", "a", "--column", "b", "--column-transform", "b=log1p", "--column-weight", "a=2"]
    printed = run(tmp_path / "t.csv", *options, "--rule", "Small: a < 5", "--rule", "Large: a > 5", "--k", 2, "--json")
    expected = kmapp.analyze(
        tmp_path / "t.csv", k=2, columns=["a", "b"], transforms={"b": "log1p"}, column_weights={"a": 2}
    )
    summary = json.loads(printed.stdout)
    assert summary["inertia"] == pytest.approx(expected.fit.clustering.inertia)
    assert [segment["name"] for segment in summary["segments"]] == ["Small", "Large"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--k", "0"], "'k' cannot be"),
        (["--k", "many"], "'k' cannot be"),
        (["--scale", "z"], "'standard', 'minmax'"),
        (["--column", "nothing"], "nothing"),
        (["--role", "fit"], "COLUMN=VALUE"),
        (["--out", "{folder}/missing/out.csv"], "folder does not exist"),
        (["--out", "{folder}/out.doc"], ".csv, .xlsx or .parquet"),
        (["--out", "{file}"], "already read"),
    ],
)
def test_bad_input_exits_with_two_one_message_and_no_file(file, tmp_path, options, cause):
    before = file.read_bytes()
    result = run(
        file, "--out", tmp_path / "out.csv", *(option.format(folder=tmp_path, file=file) for option in options)
    )
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr and not list(tmp_path.iterdir()) and file.read_bytes() == before


def test_a_header_cannot_command_the_terminal(tmp_path):
    pd.DataFrame({"a\x1b]0;x\x07b": [1.5, 1.7, 9.5, 9.7]}).to_parquet(tmp_path / "t.parquet")
    printed = CliRunner().invoke(main, ["cluster", str(tmp_path / "t.parquet")], color=True).stdout
    assert "2 segments" in printed and "\x1b" not in printed


def test_help_loads_nothing_heavy():
    script = "import sys, kmapp.cli; print({'numpy', 'pandas', 'numba', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_reports_and_distances_from_the_command_line(file, tmp_path):
    reports = [word for name in ("r.html", "r.pptx", "r.xlsx") for word in ("--report", tmp_path / name)]
    options = ["--title", "Our customers", "--leave-out", "map", "--distances", "--out", tmp_path / "out.csv"]
    assert run(file, "--k", 3, *reports, *options).exit_code == 0
    assert "Our customers" in (tmp_path / "r.html").read_text() and (tmp_path / "r.pptx").read_bytes()[:2] == b"PK"
    rows = pd.read_csv(tmp_path / "out.csv").dropna(subset="segment")
    assert (rows.filter(like="distance_to_").to_numpy().argmin(axis=1) + 1 == rows["segment"]).all()


def test_a_method_that_cannot_be_saved_leaves_no_file(file, tmp_path):
    result = run(file, "--method", "birch", "--out", tmp_path / "out.csv", "--model", tmp_path / "model.json")
    assert result.exit_code == 2 and "cannot be saved" in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("columns", "fitted"), [("1", ["1"]), ([0, 2], ["0", "2"]), (pd.RangeIndex(2), ["0", "1"])])
def test_columns_can_be_named_as_the_dataframe_names_them(columns, fitted):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    assert kmapp.analyze(frame, k=2, columns=columns).summary()["features"] == fitted


def test_habits_from_other_tools_are_understood(file, monkeypatch):
    assert json.loads(CliRunner().invoke(main, ["cluster", str(file), "-k", "2", "--json"]).output)["k"] == 2
    with pytest.raises(kmapp.InputError, match="Did you mean 'k'"):
        kmapp.analyze(file, n_clusters=3)
    opened = []
    monkeypatch.setattr("kmapp.ui.shell.launch.launch", lambda path, *_: opened.append(path))
    assert CliRunner().invoke(main, [str(file)]).exit_code == 0 and opened == [file]
