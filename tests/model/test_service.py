import subprocess
import sys

import httpx
import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient

import kmapp
from kmapp.model.cells import read_cells
from kmapp.model.scoring import score
from kmapp.service import MOST_BYTES, Directory, application

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client(line):
    return TestClient(application(line.model, Directory(line.model, line.table, None)), "http://127.0.0.1")


def test_one_row_a_batch_and_ids(client):
    assert client.post("/predict", json={"x": 1.5, "other": "a"}).json() == {
        "segment": 1,
        "segment_name": "Low",
        "distance": 0.5,
        "margin": 9,
        "runner_up": 2,
        "unusual": False,
        "caveat": None,
        "not_clustered": None,
        "notices": [],
    }
    for body in ([{"x": "11"}, {"x": None}, {"x": 0}], {"rows": [{"x": 11}, {"x": "?!"}, {"x": 0}]}):
        assert [row["segment"] for row in client.post("/predict", json=body).json()["results"]] == [2, None, 1]
    assert client.post("/predict", json={"id": "f"}).json()["segment_name"] == "High"
    assert [
        (row["id"], row["segment"]) for row in client.post("/predict", json={"ids": ["g", "a"]}).json()["results"]
    ] == [("g", 2), ("a", 1)]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"x": ', 400, "not valid JSON"),
        ("[" * 200_000, 400, "not valid JSON"),
        ('{"x": "\\ud800"}', 400, "Unicode"),
        ('{"z": 1}', 422, "lacks 'x'"),
        ('[{"x": 1}, {"ex": 1}]', 422, "Row 2 lacks 'x'"),
        ("{}", 422, "lacks 'x'"),
        ('{"x": [1]}', 422, "must hold a number"),
        ("[1, 2]", 422, "Send one row"),
        ("null", 422, "Send one row"),
        ('{"rows": []}', 422, "from 1 to"),
        ('{"ids": ["a", "nobody"]}', 404, "'nobody'"),
        ('{"id": "\\ud800"}', 404, "No row"),
        ("[" + "{}," * 50_000 + "{}]", 413, "from 1 to 50,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_say_why(client, body, status, cause):
    response = client.post("/predict", content=body, headers=JSON)
    assert response.status_code == status and cause in response.json()["error"]


@pytest.mark.parametrize(
    ("value", "segment", "unusual"),
    [
        ("1e999", None, False),
        ("NaN", None, False),
        ("1" + "0" * 400, None, False),
        ("1e308", 2, True),
        ("true", 1, False),
    ],
    ids=lambda value: str(value)[:8],
)
def test_absurd_values_are_answered(client, value, segment, unusual):
    answer = client.post("/predict", content=f'{{"x": {value}}}', headers=JSON).json()
    assert (answer["segment"], answer["unusual"]) == (segment, unusual)
    assert (answer["not_clustered"] is None) == (segment is not None)


def test_a_key_in_another_case_gives_one_answer_alone_and_in_a_batch(client):
    alone = client.post("/predict", json={"X": 12}).json()
    beside = client.post("/predict", json=[{"X": 12}, {"x": 1}]).json()["results"][0]
    assert alone["segment"] == 2 and alone == beside | {"notices": []}


def test_guards(client):
    assert client.post("/predict", content=b" " * (MOST_BYTES + 1), headers=JSON).status_code == 413
    assert client.post("/predict", content='{"x": 1}').status_code == 415
    assert client.get("/predict").status_code == 405
    assert client.post("/predict", json={"x": 1}, headers={"Host": "other.test"}).status_code == 400


def test_ids_need_a_table_in_which_they_are_unique(line):
    response = TestClient(application(line.model), "http://localhost").post("/predict", json={"id": "a"})
    assert response.status_code == 422 and "--table" in response.json()["error"]
    with pytest.raises(kmapp.InputError, match="repeats 'a'"):
        Directory(line.model, kmapp.read_table(pd.DataFrame({"id": ["a", "a"], "x": [1, 2]})), None)


def test_the_command_serves_on_loopback(line, tmp_path):
    line.model.save(tmp_path / "m.json")
    command = [sys.executable, "-c", "from kmapp.cli import main; main()", "serve", tmp_path / "m.json", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.post(url, json={"x": 12}, timeout=60, trust_env=False).json()["segment_name"] == "High"
        finally:
            server.kill()


def test_cells_that_need_no_reading_give_what_the_reader_gives():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=90).round(4), "code": rng.integers(1, 4, 90)})
    frame["shop"] = rng.choice(["North", "north side", "007", "Süd"], 90)
    model = kmapp.analyze(frame, k=3, columns=list(frame), treat_as={"code": "category"}).model
    choices = {
        "x": [1, -0.25, None, "1.234", "-0.5", "12", "0012", "1,5", "1e2", True, 1e300, "", " 2"],
        "code": [1, 2.0, "3", "2.0", "2.5", None],
        "shop": ["North", "north side", "007", 7, "Süd", "NORTH", " North", "", "NA", "West", None],
    }
    spared = 0
    for size in [1] * 50 + [3] * 10:
        cells = {name: [some[at] for at in rng.integers(len(some), size=size)] for name, some in choices.items()}
        rows = read_cells(model, cells)
        spared += rows.table.schema is model.table_schema
        ours, theirs = score(model, rows), model.score(pd.DataFrame(cells, dtype=object).infer_objects())
        pd.testing.assert_frame_equal(ours.added(), theirs.added())
        assert ours.notices == theirs.notices
    assert 5 < spared < 55
