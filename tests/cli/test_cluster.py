import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.analysis import prepared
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


def test_clustering_an_export_again_gives_the_same_segments(file, tmp_path):
    run(file, "--out", tmp_path / "once.csv")
    again = kmapp.analyze(tmp_path / "once.csv").labelled()
    assert again["segment_2"].fillna(0).tolist() == again["segment"].fillna(0).tolist()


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
        (["--out", "{folder}/out.doc"], ".csv, .xlsx, .parquet or .sav"),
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


def test_the_input_is_not_replaced_under_another_name(file, tmp_path):
    """As one in another case is, on macOS and Windows."""
    (other := tmp_path / "other.csv").hardlink_to(file)
    result = run(file, "--out", other)
    assert result.exit_code == 2 and "already read" in result.stderr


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


def test_habits_from_other_tools_are_understood(file, monkeypatch):
    assert json.loads(CliRunner().invoke(main, ["cluster", str(file), "-k", "2", "--json"]).output)["k"] == 2
    with pytest.raises(kmapp.InputError, match="Did you mean 'k'"):
        kmapp.analyze(file, n_clusters=3)
    opened = []
    monkeypatch.setattr("kmapp.ui.shell.launch.launch", lambda path, *_: opened.append(path))
    assert CliRunner().invoke(main, [str(file)]).exit_code == 0 and opened == [file]


def in_a_process(*arguments, prelude="", **environment):
    """It writes no bytecode, which a limit on the size of files would cut short for everyone."""
    program = f"{prelude}\nfrom kmapp.cli import main\nmain()"
    command = [sys.executable, "-B", "-c", program, "cluster", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, env=os.environ | environment)


@pytest.mark.parametrize("out", ["rows.csv", "rows.xlsx"])
def test_a_full_disk_replaces_nothing(file, tmp_path, out):
    pytest.importorskip("resource")
    for name in (out, "model.json"):
        (tmp_path / name).write_text("earlier")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    assert run(file, "-k", 2).exit_code == 0  # so that no kernel is left to be compiled and saved
    ended = in_a_process(file, "-k", 2, "--out", tmp_path / out, "--model", tmp_path / "model.json", prelude=limit)
    assert ended.returncode == 2 and b"room" in ended.stderr and b"Traceback" not in ended.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {out: "earlier", "model.json": "earlier"}


def test_a_table_too_long_for_excel_is_refused_before_the_fit(file, tmp_path, monkeypatch):
    monkeypatch.setattr("kmapp.io.write.excel.MAX_ROWS", 100)
    monkeypatch.setattr(prepared, "prepare", lambda *_, **__: pytest.fail("the table was prepared"))
    result = run(file, "--out", tmp_path / "big.xlsx")
    assert result.exit_code == 2 and "at most 100 rows" in result.stderr


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "t.csv").write_text("Wartość\n1.5\n1.7\n9.5\n9.7\n", encoding="utf-8")
    assert "Wartość" in in_a_process(tmp_path / "t.csv", PYTHONIOENCODING="cp1252").stdout.decode()


def test_a_quoted_glob_stays_whole_on_windows(monkeypatch, capsys):
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["kmapp", "cluster", "*.toml"])
    monkeypatch.chdir(Path(__file__).parents[2])
    with pytest.raises(SystemExit):
        main()
    assert "'*.toml' cannot be opened" in capsys.readouterr().err
