import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.cli import main
from kmapp.prepare.tailoring.lassos import lasso
from kmapp.reports import build_report, render
from kmapp.settings.spelling import command_line


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(0), 400
    group = rng.integers(3, size=rows)
    return pd.DataFrame(
        {
            "Name": [f"Person {row:03}x" for row in range(rows)],
            "Age": np.where(np.arange(rows) % 20, rng.integers(20, 40, rows) + 15 * group, -999),
            "Spend": rng.lognormal(3 + group, 0.5).round(2),
            "Visits": rng.normal(10 + 4 * group).round(1),
            "Region": rng.choice(["North", "South", "East", None], rows),
            "Joined": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(24 * 20, size=rows), "h"),
        }
    )


def test_a_filter_equals_the_smaller_table(frame):
    kept = (frame["Spend"] > 25) & frame["Region"].isin(["North", "East"])
    filtered, smaller = kmapp.analyze(frame, where="Spend > $25 and Region != south"), kmapp.analyze(frame[kept])
    assert (filtered.segments[kept] == smaller.segments).all() and (filtered.segments[~kept] == -1).all()
    assert filtered.features.encoder == smaller.features.encoder
    assert filtered.summary()["segments"] == smaller.summary()["segments"]
    assert [one.level for one in filtered.fit.profiles.by_column["Region"]] == ["East", "North"]
    reasons = filtered.labelled()["not_clustered"]
    assert set(reasons[frame["Spend"] <= 25]) == {"does not meet Spend > $25"}
    assert set(reasons[~kept & (frame["Spend"] > 25)]) == {"does not meet Region != south"}


def test_a_code_is_missing_and_a_day_takes_in_its_hours(frame):
    young = kmapp.analyze(frame, k=2, where="Age < 40")
    assert ((young.segments >= 0) == frame["Age"].between(0, 39)).all()
    early = kmapp.analyze(frame, k=2, where="Joined <= 2024-01-10")
    assert ((early.segments >= 0) == (frame["Joined"] < "2024-01-11")).all()


def test_texts_are_filtered_as_a_smaller_table_too():
    texts = kmapp.load_sample("text").frame[:300].assign(Batch=np.arange(300) % 3)
    filtered = kmapp.analyze(texts, kind="text", k=3, where="Batch > 0")
    smaller = kmapp.analyze(texts[texts["Batch"] > 0], kind="text", k=3)
    assert filtered.names == smaller.names and (filtered.segments[texts["Batch"] > 0] == smaller.segments).all()


@pytest.mark.parametrize(
    ("where", "told"),
    [
        ("Region = Nort", "Did you mean 'North'"),
        ("Age > 500", "No row is left"),
        ("Age > 5 or Age < 2", "joined by 'and'"),
        ("Regio = North", "Did you mean 'Region'"),
        ("Region > North", "only with = or !="),
        ("Joined > now", "written like 2024-12-31"),
    ],
)
def test_refusals(frame, where, told):
    with pytest.raises(kmapp.InputError, match=told):
        kmapp.analyze(frame, where=where)


def test_a_condition_on_a_name_stays_off_the_slides(frame):
    result = kmapp.analyze(frame, k=3, where="Name != Person 007x and Spend > 10")
    page = render(build_report(result), "html").decode()
    assert result.segments[7] == -1 and "Person 007x" not in page and "Spend &gt; 10" in page


def test_a_lasso_follows_the_rows_and_holds_no_cell(frame):
    table, picked = kmapp.read_table(frame), np.arange(0, 400, 4)
    entry = lasso("leave-out", table.frame, picked)
    result = kmapp.analyze(frame, k=3, lassos=[entry])
    assert np.flatnonzero(result.segments < 0).tolist() == picked.tolist()
    assert (result.segments[result.segments >= 0] == kmapp.analyze(frame.drop(index=picked), k=3).segments).all()
    assert "Person" not in json.dumps(json.loads(result.model.to_json())["settings"])
    assert "fitted table only" in result.model.caveats[0] and result.model.score(frame).placement.labels.min() == 0

    changed = result.labelled().sample(frac=1, random_state=0)  # an export, sorted, with one picked row corrected
    changed.loc[0, "Age"] = None
    again = kmapp.analyze(changed, k=3, lassos=[entry])
    assert sorted(changed.index[again.segments < 0]) == picked[1:].tolist()
    assert "1 lassoed row is no longer in the table" in " ".join(again.notices)


def test_keeping_only_a_lasso(frame):
    table = kmapp.read_table(frame)
    entries = [lasso("keep-only", table.frame, np.arange(100)), lasso("leave-out", table.frame, np.arange(90, 110))]
    result = kmapp.analyze(frame, k=2, lassos=entries)
    assert np.flatnonzero(result.segments >= 0).tolist() == list(range(90))
    assert (kmapp.restore(result.model, frame).segments == result.segments).all()
    with pytest.raises(kmapp.InputError, match="only for the table that it was drawn on"):
        kmapp.analyze(frame[200:], lassos=entries)


def test_the_command_that_is_written_out_gives_the_same(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.rename(columns={"Visits": "a=b"}).to_csv("t.csv", index=False)
    entry = lasso("leave-out", kmapp.read_table("t.csv").frame, np.arange(30))
    options = {"derive": {"x=y": '=Spend / "a=b"'}, "where": '"x=y" > 1.5', "lassos": [entry], "size_by": "Spend"}
    result = kmapp.analyze("t.csv", k=3, min_size=0.25, **options)
    outcome = CliRunner().invoke(main, shlex.split(command_line(result.settings, "t.csv"))[1:])
    assert outcome.exit_code == 0 and result.model.geometry.prices
    assert pd.read_csv("segments.csv")["segment"].fillna(0).tolist() == (result.segments + 1).tolist()
