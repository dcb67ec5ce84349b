"""Headers, levels and names stay text in every dialect, and the query says what it needs."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import kmapp
from kmapp.model.sql import DIALECTS

AWKWARD = ["O'Neil", 'a"b', "end\\", "\\'; --", "/* x */ -- y", "[a]]`b`", "two\nGO\nlines", ":x %s ? $1 {y}", "北京"]
NO_HEADER = b",Murder,Assault\nAlabama,13.2,236\nAlaska,10,263\nIowa,2.2,56\nMaine,2.1,83\nOhio,7.3,120\n"


@pytest.fixture(scope="module")
def awkward():
    rng, group = np.random.default_rng(0), np.arange(90) % len(AWKWARD)
    rows = pd.DataFrame({name: (group + rng.normal(0, 0.01, 90)).round(3) for name in AWKWARD})
    rows["level"] = np.array(AWKWARD)[group]
    file, columns = rows.to_csv(index=False).encode(), ["level", *map(flat, AWKWARD)]
    model = kmapp.analyze(file, k=len(AWKWARD), columns=columns).model
    segments = [segment.changed(name=name) for segment, name in zip(model.segments, AWKWARD, strict=True)]
    return rows, model.changed(segments=segments, caveats=["One\nSELECT 1;\r\u2028*/ two\\"])


def flat(header):
    return " ".join(header.split())


def spelt(text):
    """The value of a literal, or of the few pieces that one may be spelt in."""
    if isinstance(text, exp.Paren | exp.DPipe | exp.Add):
        return "".join(map(spelt, text.iter_expressions()))
    if isinstance(text, exp.Substring):
        return text.this.name[0]
    return chr(int(text.find(exp.Literal).name)) if isinstance(text, exp.Func) else text.name


def test_awkward_text_runs_and_comes_back_unchanged(database, awkward):
    rows, model = awkward
    expected = model.score(rows).labelled()["segment_name"].tolist()
    database.load(rows, table := 'my "table"; --')
    for dialect in (None, database.dialect):
        result = database.run(model.sql(table, "public" if database.dialect == "postgres" else "main", dialect))
        assert set(result.columns[:-2]) == set(rows) and result["segment_name"].tolist() == expected
    assert set(expected) == set(AWKWARD)


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name])
def test_each_dialect_parses_as_one_query_that_holds_the_text(awkward, dialect):
    query = awkward[1].sql("sales", "shop", dialect)
    [tree] = sqlglot.parse(query, dialect)
    *columns, _, names = tree.expressions
    assert {table.name for table in tree.find_all(exp.Table) if not table.name.startswith("kmapp_")} == {"sales"}
    if dialect != "bigquery":
        assert {column.alias for column in columns} == {*AWKWARD, "level"}
    for name, branch in zip(AWKWARD, names.this.args["ifs"], strict=True):
        assert spelt(branch.args["true"]) == name
    header = query[: query.index("\nWITH ")]
    assert all(line.startswith("-- ") for line in header.splitlines()) and "SELECT 1;" in header
    assert ("tests do not run it" in header) == (dialect not in ("sqlite", "duckdb", "postgres"))


def test_bigquery_gets_the_names_that_its_loader_gives(awkward):
    assert "t.`_a___b_`" in awkward[1].sql(dialect="bigquery")


def test_a_label_with_no_header_is_left_out_until_it_is_named(database):
    model = kmapp.analyze(NO_HEADER, k=2).model
    database.load(pd.DataFrame({"state": ["Iowa"], "Murder": [2.2], "Assault": [56]}))
    assert database.run(query := model.sql("t")).columns[0] == "Murder" and "label had no header" in query
    assert database.run(model.sql("t", columns={model.label_column: "state"})).iat[0, 0] == "Iowa"


def test_a_column_called_segment_keeps_its_name(database):
    rows = pd.DataFrame({"Segment": [1.5, 2.5, 9.5, 10.5, 11]})
    result = database.load(rows).run(kmapp.analyze(rows, k=2, columns=["Segment"]).model.sql("t"))
    assert result.columns.tolist() == ["Segment", "segment_2", "segment_name"]


def test_headers_that_differ_only_in_case_are_not_read_as_one():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["x", "X"])
    model = kmapp.analyze(rows, k=2).model
    with pytest.raises(kmapp.InputError, match="would be one column") as refusal:
        model.sql()
    assert 't."big"' in model.sql(columns={refusal.value.column: "big"})


def test_where_scoring_differs_from_the_fit_the_header_says_so(fit):
    model = fit(outliers="sigma").model
    header = " ".join(word for word in model.sql().split("\nWITH ")[0].split() if word != "--")
    assert model.caveats and all(caveat in header for caveat in model.caveats)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"dialect": "oracle"}, "unknown-dialect"),
        ({"table": ""}, "sql-name"),
        ({"columns": {"z": "a"}}, "missing-column"),
    ],
)
def test_bad_arguments_are_refused(line, options, code):
    with pytest.raises(kmapp.InputError) as refusal:
        line.model.sql(**options)
    assert refusal.value.code == code


def test_sqlglot_is_imported_only_on_use():
    program = "import sys, kmapp.model.sql; assert 'sqlglot' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_header_says_how_doubtful_text_is_read():
    file = "day;size;town\n" + "".join(f"2024-01-{at + 10};{at},5;{'ÅB'[at % 2]}re\n" for at in range(12))
    header = kmapp.analyze(file.encode(), k=2, columns=["day", "size", "town"]).model.sql().split("\nWITH ")[0]
    assert '"day" must have a date type' in header and '"size" has a decimal comma' in header
    assert 'the levels of "town"' in header
