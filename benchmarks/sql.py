"""The query of a model with 20 segments and 60 skewed columns, on 100,000 rows. Needs the dev extra and PostgreSQL."""

import time

import numpy as np
import pandas as pd
import psutil
from timing import duration, print_table

import kmapp
from tests.model.databases import NAMES, opened

ROWS, COLUMNS, SEGMENTS, AS_TEXT = 100_000, 60, 20, 5


def timed(database, query, expected):
    """The result is stored, so that fetching it into Python is not timed."""
    server = psutil.Process(database.connection.info.backend_pid if database.dialect == "postgres" else None)
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    database.connection.execute(f"CREATE TEMPORARY TABLE result AS {query}")
    seconds, cpu = time.perf_counter() - began, sum(server.cpu_times()[:2]) - used
    assert np.array_equal(database.run('SELECT segment FROM result ORDER BY "row_id"')["segment"], expected)
    database.connection.execute("DROP TABLE result")
    return f"{duration(seconds)} ({duration(cpu)})"


def lines():
    numbers = pd.DataFrame(np.random.default_rng(0).gamma(1, 100, (ROWS, COLUMNS)).round(2)).add_prefix("amount_")
    dollars = {name: numbers[name].map("${:,.2f}".format) for name in numbers.columns[:AS_TEXT]}
    numbers["row_id"] = np.arange(ROWS)
    model = kmapp.analyze(numbers[:5000], k=SEGMENTS, view="plain", roles={"row_id": "label"}).model
    assert len(model.columns) == COLUMNS
    expected = model.score(numbers).placement.labels + 1
    for name in NAMES:
        with opened(name) as database:
            for cells, table in (
                ("Numbers", numbers),
                (f"{AS_TEXT} columns as `$1,234.56`", numbers.assign(**dollars)),
            ):
                database.load(table)
                yield name, cells, *(timed(database, model.sql("t", dialect=one), expected) for one in (name, None))


if __name__ == "__main__":
    header = ["Database", "Cells", "Its own dialect", "No dialect"]
    print_table(f"SQL: {SEGMENTS} segments, {COLUMNS} columns, {ROWS:,} rows; wall clock (CPU)", header, lines())
