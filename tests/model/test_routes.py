"""A row's result depends on that row and the model alone: not on its route, its spelling or its neighbours.

Set KMAPP_TEST_SEEDS to try more tables.
"""

import io
import os
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient

import kmapp
from kmapp.distributed import score_files
from kmapp.service import application
from tests.distributed.conftest import local_cluster, scheduler, small_parts  # noqa: F401
from tests.model.messy import Messy, as_csv, as_text, as_values

SEEDS = range(int(os.environ.get("KMAPP_TEST_SEEDS", 4)))
SLIPS_ONCE_DECIDED = [9, 22]  # where a few odd cells in a plain column changed, or refused, the rest
METHODS = ({}, {"method": "kmedians"}, {"method": "latent"}, {"reduce": "pca", "variance": 0.9})
ROWS, ALONE = 40, 3


class Case:
    """A model fitted on a messy file, new rows, and the results of those rows' clean values."""

    def __init__(self, seed):
        messy = Messy(seed)
        fitted, self.decimal, self.seed = messy.rows(150, slips=0.05), messy.decimal, seed
        options = METHODS[(seed + seed // 4) % len(METHODS)]
        analysis = kmapp.analyze(as_csv(fitted, self.decimal), k=4, columns=list(fitted[0]), **options)
        self.model = kmapp.load_model(analysis.model.to_json().encode())
        self.rows, self.neighbours = messy.rows(ROWS - 2) + messy.rows(2, slips=1.6), messy.neighbours()
        self.expected = results(self.model.score(as_values(self.rows)).added())

    def batches(self):
        """Rows to send, and for each its position among `rows`, or -1 for a neighbour."""
        rng = random.Random(self.seed)
        for positions in (
            *([at] for at in range(ALONE)),
            rng.sample(range(ROWS), ROWS),
            [-1, -2, *range(ROWS // 2), -3, -5, *range(ROWS // 2, ROWS), -4],
            *([at, -at] for at in range(1, 5)),
        ):
            yield [self.rows[at] if at >= 0 else self.neighbours[at] for at in positions], np.array(positions)

    def check(self, route, measures=2):
        for rows, positions in self.batches():
            found, own = np.reshape(route(rows), (len(rows), measures)), positions >= 0
            np.testing.assert_allclose(found[own], self.expected[positions[own], :measures], rtol=1e-9)


@cache
def case_of(seed):
    return Case(seed)


def results(frame):
    return frame[["segment", "distance"]].astype(float).fillna(0).to_numpy()


def as_workbook(rows, decimal):
    """As a spreadsheet holds them: what it took for a number or a date has that type, and the rest is text."""
    cells = as_text(rows, decimal).astype(object)
    for at, row in enumerate(rows):
        for name in ("Visits", "Rate", "Joined"):
            if row[name].value is not None and len(row["Spend"].text) % 2:
                cells.loc[at, name] = row[name].value
    cells.assign(Row="x").to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


SOURCES = {
    "text frame": as_text,
    "typed frame": lambda rows, _: as_values(rows),
    "csv": as_csv,
    "csv in the other locale": lambda rows, decimal: as_csv(rows, "," if decimal == "." else "."),
    "xlsx": as_workbook,
    "text parquet": lambda rows, decimal: as_text(rows, decimal).to_parquet(),
    "typed parquet": lambda rows, _: as_values(rows).to_parquet(),
}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cases_tell_rows_apart(seed):
    case = case_of(seed)
    types = [field.type for field in case.model.table_schema.fields]
    assert types[:6] == ["number"] * 4 + ["date", "text"] and len(case.model.columns) == 8
    assert set(case.expected[:, 0]) >= {0, 1, 2, 3} and len(set(case.expected[:, 1])) >= ROWS - 2


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("seed", sorted({*SEEDS, *SLIPS_ONCE_DECIDED}))
def test_files_and_frames(seed, source):
    case = case_of(seed)
    case.check(lambda rows: results(case.model.score(SOURCES[source](rows, case.decimal)).added()))


@pytest.mark.parametrize("seed", SEEDS)
def test_predict(seed):
    """Some rows send numbers and others text, and some spell their keys in lower case."""
    case = case_of(seed)

    def record(row):
        typed, lower = len(row["Spend"].text) % 2, len(row["Size"].text) % 2
        return {
            name.lower() if lower else name: (
                cell.value if typed and isinstance(cell.value, float) else cell.written(case.decimal)
            )
            for name, cell in row.items()
        }

    def predict(rows):
        answer = client.post("/predict", json={"rows": [record(row) for row in rows]})
        assert answer.status_code == 200, answer.text
        return results(pd.DataFrame(answer.json()["results"]))

    with TestClient(application(case.model), "http://127.0.0.1") as client:
        case.check(predict)


@pytest.mark.parametrize("seed", SEEDS)
def test_sql(seed, database):
    case = case_of(seed)
    query = case.model.sql("t", dialect=database.dialect if seed // 2 % 2 else None)

    def segments(table):
        return database.load(table).run(query)["segment"].astype(float).fillna(0).to_numpy()

    case.check(lambda rows: segments(as_text(rows, case.decimal)), measures=1)
    assert segments(as_values(case.rows)).tolist() == case.expected[:, 0].tolist()
    neighbours = as_text(case.neighbours + case.rows, case.decimal)
    assert segments(neighbours).tolist() == results(case.model.score(neighbours).added())[:, 0].tolist()


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as started:
        yield started


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("seed", SEEDS[: max(2, len(SEEDS) // 3)])
def test_dask(seed, kind, scheduler, tmp_path):  # noqa: F811
    """Each batch is a file, and so a part of its own."""
    case, expected = case_of(seed), []
    for number, (rows, positions) in enumerate(case.batches()):
        data = as_csv(rows, case.decimal) if kind == "csv" else as_text(rows, case.decimal).to_parquet()
        (tmp_path / f"in-{number:02}.{kind}").write_bytes(data)
        expected += positions.tolist()
    score_files(case.model, tmp_path / f"in-*.{kind}", scheduler, tmp_path / "out.parquet")
    found, positions = results(pd.read_parquet(tmp_path / "out.parquet")), np.array(expected)
    np.testing.assert_allclose(found[positions >= 0], case.expected[positions[positions >= 0]], rtol=1e-9)
