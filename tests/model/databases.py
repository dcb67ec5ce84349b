"""SQLite, DuckDB and PostgreSQL behind one face, for the tests and benchmarks/sql.py."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import psycopg

NAMES = ("sqlite", "duckdb", "postgres")
_TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def load(self, frame, table="t", types=None):
        """Each column gets the SQL type of its dtype, or the one that `types` gives for its name."""
        types = {name: _TYPES.get(frame[name].dtype.kind, "TEXT") for name in frame} | (types or {})
        table, columns = quoted(table), ", ".join(f"{quoted(name)} {types[name]}" for name in frame)
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TABLE {table} ({columns})")
        cells = frame.astype(object).where(frame.notna(), None)
        if self.dialect == "duckdb":
            self.connection.execute("SET pandas_analyze_sample = 1000000")
            self.connection.register("incoming", cells.set_axis([f"c{at}" for at in range(len(types))], axis=1))
            self.connection.execute(f"INSERT INTO {table} SELECT * FROM incoming")
        elif self.dialect == "postgres":
            with self.connection.transaction():  # FREEZE, or short rows would fill the room left on earlier pages
                self.connection.execute(f"TRUNCATE {table}")
                with self.connection.cursor().copy(f"COPY {table} FROM STDIN (FREEZE)") as copy:
                    for row in cells.to_numpy().tolist():
                        copy.write_row(row)
            self.connection.execute(f"ANALYZE {table}")
        else:
            rows = ([str(cell) if isinstance(cell, date | Decimal) else cell for cell in row] for row in cells.values)
            self.connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(types))})", rows)
        return self

    def run(self, query):
        cursor = self.connection.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[one[0] for one in cursor.description])

    def segments(self, model, table="t", dialects=None, **options):
        """0 for a row that has none. The portable query and the database's own must agree."""
        found = [
            self.run(model.sql(table, dialect=dialect, **options)).iloc[:, -2].astype(float).fillna(0).tolist()
            for dialect in dialects or (None, self.dialect)
        ]
        assert found[0] == found[-1]
        return found[0]


def postgres_programs():
    """The folder of initdb and pg_ctl, which Debian keeps off PATH; None if there is none."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).parent


@contextmanager
def opened(name):
    if name == "postgres":
        with _postgres_server() as folder, psycopg.connect(host=folder, user="postgres", autocommit=True) as connection:
            yield Database(name, connection)
    else:
        connection = sqlite3.connect(":memory:") if name == "sqlite" else duckdb.connect()
        yield Database(name, connection)
        connection.close()


@contextmanager
def _postgres_server():
    """A cluster of its own, with the default settings, that listens only on a socket in a private folder."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="kmapp-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [postgres_programs() / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off")
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
