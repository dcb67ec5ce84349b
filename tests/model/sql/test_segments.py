"""The query gives the segments that Python does, for every kind of model, on each database."""

import itertools
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kmapp

SAVED = Path(__file__).parent.parent
PLAIN = {"scale": "none", "transform": "none", "outliers": "keep"}
OPTIONS = {
    "default": {},
    "yeo-johnson": {"transform": "yeo-johnson", "scale": "robust", "outliers": "keep"},
    "weights": {"transforms": {"spend": "log1p"}, "scale": "minmax", "column_weights": {"tier": 3}},
    "svd": {"reduce": "svd", "components": 3, "scale": "none", "k": 40},
    "one": {"k": 1},
    "size limits": {"equal_sizes": True},
    "cosine": {"metric": "cosine", "reduce": "pca", "variance": 0.8},
    "mahalanobis": {"metric": "mahalanobis"},
    "manhattan": {"method": "kmedians"},
    **{metric: {"method": "kmedoids", "metric": metric} for metric in ("gower", "chebyshev", "minkowski")},
    "mixture": {"method": "gmm", "k": 2},
    "latent": {"method": "latent"},
    "shaped": {"k": 4, "equal_sizes": True, "steps": ["split 1 into 3", "merge 2 5", "split 2"]},
    "shaped latent": {"method": "latent", "k": 2, "steps": ["split 1", "merge 2 3"]},
}


def scored(model, rows):
    return model.score(rows).labelled()["segment"].fillna(0).tolist()


@pytest.fixture(scope="module")
def rows(frame):
    """Those that were fitted, and as many with far values, new levels and a third of their cells missing."""
    rng = np.random.default_rng(1)
    new = frame.assign(spend=frame["spend"] * rng.lognormal(0, 3, 600) - 5, tier=rng.choice(["Gold", "new", ""], 600))
    both = pd.concat([frame, new.astype({"member": "boolean"}).mask(rng.random(new.shape) < 0.3)], ignore_index=True)
    return both.astype({"member": "boolean"})


@pytest.fixture(scope="module")
def models(fit):
    return {name: fit(**options).model for name, options in OPTIONS.items()}


@pytest.mark.parametrize("name", OPTIONS)
def test_every_method_and_distance(database, models, rows, name):
    expected = scored(models[name], rows)
    dialect = database.dialect if list(OPTIONS).index(name) % 2 else None  # the arithmetic is the same in both
    assert 0 in expected and database.load(rows).segments(models[name], dialects=[dialect]) == expected


def test_what_rounding_left_of_zero_in_a_centre_does_not_underflow(database, models, rows):
    saved = json.loads(models["default"].to_json())
    saved["segments"][0]["center"] = [1e-170] * len(saved["segments"][0]["center"])
    model = kmapp.load_model(json.dumps(saved).encode())
    assert database.load(rows).segments(model, dialects=[None]) == scored(model, rows)


def test_the_label_and_fitted_columns_come_back_as_they_are_stored(database, line):
    database.load(pd.DataFrame({"y": 0, "x": ["$0.5", "7", "soon"], "id": ["u", "v", "w"]}))
    result = database.run(line.model.sql("t"))
    assert result.columns.tolist() == ["id", "x", "segment", "segment_name"]
    assert result.astype(object).fillna(0).to_numpy().tolist() == [
        ["u", "$0.5", 1, "Low"],
        ["v", "7", 2, "High"],
        ["w", "soon", 0, 0],
    ]


def test_a_cell_in_another_unit_gives_no_segment(database):
    rows = pd.DataFrame({"tenure": [f"{n} months" for n in range(2, 62)], "spend": [f"${n}" for n in range(2, 62)]})
    model = kmapp.analyze(rows, k=2).model
    new = pd.DataFrame({"tenure": ["1 month", "5 years", "9", "60"], "spend": ["USD 3", "$40", "¥40", "61"]})
    first, last = scored(model, rows.iloc[[0, -1]])
    assert database.load(new).segments(model) == [first, 0, 0, last] == scored(model, new)


@pytest.mark.parametrize("method", ["kmeans", "kmedians"])
def test_ties_fall_as_they_do_in_python(database, method):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (60, 2)) / 10, columns=["a", "b"])
    model = kmapp.analyze(answers, k=9, method=method).model
    halfway = pd.DataFrame([(a / 20, b / 20) for a in range(2, 7) for b in range(2, 7)], columns=["a", "b"])
    assert (model.score(halfway).labelled()["margin"] < 1e-9).sum() == 16
    assert database.load(halfway).segments(model) == scored(model, halfway)


def test_dates(database):
    rows = pd.DataFrame({"joined": pd.date_range("2019-12-01", periods=90, freq="17h"), "x": np.arange(90) % 7 / 2})
    model = kmapp.analyze(rows, k=5, columns=["joined", "x"]).model
    assert database.load(rows).segments(model) == scored(model, rows)


def test_places(database):
    rng = np.random.default_rng(0)
    places = pd.DataFrame({"lat": rng.uniform(-80, 80, 300), "lon": rng.uniform(-180, 180, 300)})
    model = kmapp.analyze(places, kind="geo", k=6).model
    places.loc[:2] = [[0, 0], [95, 10], [np.nan, 10]]
    expected = scored(model, places)
    assert expected[:3] == [0, 0, 0] and database.load(places).segments(model) == expected


def test_series_with_missing_values(database):
    rng = np.random.default_rng(0)
    curves = pd.DataFrame(rng.normal(size=(200, 8)).cumsum(axis=1)).add_prefix("week ")
    model = kmapp.analyze(curves, kind="series", metric="euclidean", k=5).model
    curves = curves.mask(rng.random(curves.shape) < 0.25)
    assert model.encoder.whole_row == "shape" and database.load(curves).segments(model) == scored(model, curves)


@pytest.mark.parametrize("tick", ["Ticked", "x", 1])
def test_tick_boxes(database, tick):
    ticked = np.random.default_rng(0).random((120, 6)) < np.array([[0.9] * 3 + [0.1] * 3, [0.1] * 3 + [0.9] * 3] * 60)
    boxes = pd.DataFrame(ticked, columns=["Email", "Phone", "Chat", "SMS", "Post", "App"]).map({True: tick}.get)
    analysis = kmapp.analyze(boxes, k=2)
    assert database.load(boxes).segments(analysis.model) == (analysis.segments + 1).tolist()


@pytest.mark.parametrize("name", ["format-1", "format-1-shorthand"])
def test_older_models_on_their_files_loaded_as_text(database, name):
    model, file = kmapp.load_model(SAVED / f"{name}.json"), SAVED / f"{name}.csv"
    database.load(pd.read_csv(file, dtype="str", keep_default_na=False))
    assert database.segments(model) == scored(model, file.read_bytes())


def test_a_wide_model_is_planned_without_compiling_or_a_quadratic_join(database):
    rows = pd.DataFrame(np.random.default_rng(0).gamma(1, 100, (300, 40))).add_prefix("amount_")
    wide, narrow = (kmapp.analyze(part, k=12, view="plain") for part in (rows, rows[["amount_0"]]))
    assert database.load(rows).run(wide.model.sql("t"))["segment"].tolist() == (wide.segments + 1).tolist()
    if database.dialect == "postgres":
        database.connection.execute("INSERT INTO t SELECT t.* FROM t, generate_series(1, 100); ANALYZE t")
    for analysis, dialect in itertools.product((wide, narrow), (None, database.dialect)):
        query = analysis.model.sql("t", dialect=dialect)
        if database.dialect == "postgres":
            plan = database.run(f"EXPLAIN {query}")["QUERY PLAN"]
            cost = float(re.search(r"cost=\S+\.\.(\S+)", plan[0])[1])
            assert cost < float(database.run("SHOW jit_above_cost").iat[0, 0])
            assert plan.str.contains("(?:Hash|Merge) (?:Left|Right|Full) Join").sum() == 1
        elif database.dialect == "sqlite":
            plan = database.run(f"EXPLAIN QUERY PLAN {query}")["detail"]
            assert plan.str.match("SEARCH .*kmapp_numbers USING AUTOMATIC").sum() == 1


@pytest.mark.parametrize("view", ["categories", "mix", "level", "columns", "balanced", "learned"])
def test_every_view(database, hidden, view):
    rows, _ = hidden("mix" if view == "balanced" else view, rows=300)
    model = kmapp.analyze(rows, k=3, view=view).model
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.1)
    assert model.encoder.view == view
    assert database.load(rows).run(model.sql("t"))["segment"].astype(float).fillna(0).tolist() == scored(model, rows)


def test_many_levels(database):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({f"q{at}": rng.choice(list("abcdefgh"), 200) for at in range(20)})
    model = kmapp.analyze(rows, k=5, columns=list(rows), view="plain").model
    assert "POWER(x159 - " in (query := model.sql("t"))
    assert database.load(rows).run(query)["segment"].tolist() == scored(model, rows)


def test_what_is_too_large_is_refused_with_its_size():
    model = kmapp.analyze(pd.DataFrame(np.random.default_rng(0).normal(size=(20, 301))), k=2, **PLAIN).model
    with pytest.raises(kmapp.InputError, match="up to 300 columns, and this model has 301") as refusal:
        model.sql()
    assert refusal.value.code == "no-sql"
