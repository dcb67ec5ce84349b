"""Derived columns and filters hold in a saved model, its SQL and a restored analysis."""

import json

import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient

import kmapp
from kmapp.service import application
from tests.model.conftest import HOSTILE

QUOTED = '"' + HOSTILE.replace('"', '""') + '"'
FORMULAS = {
    "per store": "spend / (store - 1)",
    "mixed": f"-{QUOTED} * (age - (2 - member)) + share(store, store + happy)",
    "tenure": "days_since(joined)",
    "unused": "extra * 2",
}
WHERE = "tier != o'neil and age < 62 and joined >= 2024-01-03 and mixed > -500 and happy = yes"


@pytest.fixture(scope="module")
def rows(frame):
    hours = pd.to_timedelta(np.random.default_rng(0).integers(24 * 60, size=len(frame)), "h")
    return frame.assign(joined=pd.Timestamp("2024") + hours, extra=frame["store"] + 0.5)


@pytest.fixture(scope="module")
def result(rows):
    return kmapp.analyze(rows, k=3, derive=FORMULAS, where=WHERE, columns=["per store", "mixed", "tenure", "spend"])


@pytest.fixture(scope="module")
def model(result):
    return kmapp.load_model(result.model.to_json().encode())


def test_scoring_computes_them_from_the_raw_columns(result, model, rows):
    assert set(model.columns) == {"spend", "store", HOSTILE, "age", "member", "happy", "joined", "tier"}
    scores = model.score(rows.drop(columns="extra").to_csv(index=False).encode())
    assert 50 < np.count_nonzero(result.segments >= 0) < 300 and (scores.placement.labels == result.segments).all()
    assert scores.labelled()["not_clustered"].tolist() == result.labelled()["not_clustered"].tolist()
    assert not model.caveats and not any(notice.warning for notice in scores.notices)


def test_a_row_is_aged_from_the_saved_date(result, model, rows):
    early = (rows["joined"] < "2024-02-01").to_numpy()
    assert (model.score(rows[early]).placement.labels == result.segments[early]).all()
    restored = kmapp.restore(model, rows[early].drop(columns="extra"))
    assert (restored.segments == result.segments[early]).all()
    assert restored.labelled()["tenure"].tolist() == result.labelled()["tenure"][early].tolist()


def test_the_query_agrees(database, result, model, rows):
    assert database.load(rows).segments(model) == (result.segments + 1).tolist()


def test_the_query_on_rolled_up_customers_and_a_long_total(database):
    lines = kmapp.load_sample("transactions").frame[:1500]
    formulas = {"Rate": "Spend / (1 + Days since first order)", "Long": " + ".join(["Orders"] * 150)}
    result = kmapp.analyze(lines, kind="transactions", k=3, derive=formulas, where="Orders > 1", roles={"Rate": "fit"})
    assert result.features.tailoring.derived and "Rate" in result.features.fitted
    found = database.load(lines).run(result.model.sql("t", dialect=database.dialect))
    expected = result.labelled().set_index(found.columns[0])["segment"].fillna(0)
    assert found.iloc[:, -2].astype(float).fillna(0).tolist() == expected[found.iloc[:, 0]].tolist()


def test_levels_that_differ_only_in_case_stay_apart(database):
    frame = pd.DataFrame({"x": np.arange(40) % 7 + 0.5, "code": ["Ab", "aB", "Cd", "cD"] * 10})
    result = kmapp.analyze(frame, k=2, where="code = Ab")
    assert np.count_nonzero(result.segments >= 0) == 10
    assert (result.model.score(frame).placement.labels == result.segments).all()
    assert database.load(frame).segments(result.model) == (result.segments + 1).tolist()


def test_the_service_takes_raw_columns(result, model, rows):
    sent = json.loads(rows[:40].to_json(orient="records", date_format="iso"))
    answer = TestClient(application(model), base_url="http://127.0.0.1").post("/predict", json={"rows": sent}).json()
    assert [one["segment"] or 0 for one in answer["results"]] == (result.segments[:40] + 1).tolist()
