"""What differs between databases, beyond the spelling that sqlglot takes care of."""

from typing import NamedTuple

from kmapp.errors import InputError
from kmapp.phrases import listed


class Dialect(NamedTuple):
    """`text`, `is_number` and `number` are templates that must compile whatever the type of `:cell` is."""

    title: str
    sqlglot: str  # the generator that writes it
    needs: str  # of the database, for the query's header
    tested: bool  # whether the test suite runs it on the database itself
    text: str = "CAST(:cell AS TEXT)"
    is_number: str | None = None  # whether the cell is stored as a number; None if there is no function to ask
    number: str = "CAST(:cell AS DOUBLE)"  # the value of such a cell
    inlines: bool = True  # whether it would paste a step's expressions into every use of them
    materializes: bool = True  # whether it can be told to compute a step once
    compiles: bool = False  # whether it spends long on compiling a query that it expects many rows of
    outer_join: str = "left"  # PostgreSQL never loops over a full join, however wrong its estimates are
    pads: bool = False  # whether blanks at the end of a text are ignored when it is compared
    tells_case: bool = False  # whether two columns' names can differ only in case


PORTABLE = Dialect(
    "SQLite, PostgreSQL and DuckDB",
    "postgres",
    "SQLite 3.35 with its math functions, PostgreSQL 12 (UTF-8, DateStyle ISO) or DuckDB, or later",
    tested=True,
    compiles=True,
)

DIALECTS: dict[str | None, Dialect] = {
    None: PORTABLE,
    "postgres": Dialect(
        "PostgreSQL",
        "postgres",
        "PostgreSQL 12 or later, with the encoding UTF-8 and DateStyle ISO",
        tested=True,
        is_number="PG_TYPEOF(:cell) IN (REGTYPE('float8'), REGTYPE('int4'), REGTYPE('int8'), REGTYPE('numeric'),"
        " REGTYPE('float4'), REGTYPE('int2'))",
        number="CAST(CAST(:cell AS TEXT) AS DOUBLE)",  # a direct cast does not compile for a boolean
        compiles=True,
        outer_join="full",
        tells_case=True,
    ),
    "sqlite": Dialect(
        "SQLite",
        "sqlite",
        "SQLite 3.35 or later, with its math functions",
        tested=True,
        is_number="TYPEOF(:cell) IN ('real', 'integer')",
    ),
    "duckdb": Dialect(
        "DuckDB",
        "duckdb",
        "DuckDB",
        tested=True,
        is_number="TYPEOF(:cell) IN ('DOUBLE', 'BIGINT', 'INTEGER', 'SMALLINT') OR TYPEOF(:cell) LIKE 'DECIMAL%)'",
        number="TRY_CAST(:cell AS DOUBLE)",
    ),
    "mysql": Dialect(
        "MySQL",
        "mysql",
        "MySQL 8.0.17 or later, on a connection in utf8mb4",
        tested=False,
        text="CAST(:cell AS TEXT) COLLATE utf8mb4_bin",
        is_number="CHARSET(:cell) = 'binary'",
        pads=True,
        materializes=False,
    ),
    "tsql": Dialect(
        "SQL Server",
        "tsql",
        "SQL Server 2022 or later, at compatibility level 160",
        tested=False,
        text="CAST(:cell AS TEXT) COLLATE Latin1_General_100_BIN2",
        is_number="CAST(COALESCE(NULLIF(:cell, :cell), '00') AS TEXT) <> '00'",  # beside a number, '00' becomes 0
        number="TRY_CAST(CAST(:cell AS TEXT) AS DOUBLE)",
        pads=True,
        materializes=False,
    ),
    "bigquery": Dialect(
        "BigQuery",
        "bigquery",
        "BigQuery",
        tested=False,
        is_number="TYPEOF(:cell) IN ('FLOAT64', 'INT64', 'NUMERIC', 'BIGNUMERIC')",
        number="TRY_CAST(CAST(:cell AS TEXT) AS DOUBLE)",
        inlines=False,
        materializes=False,
    ),
    "snowflake": Dialect(
        "Snowflake",
        "snowflake",
        "Snowflake, with its default formats for dates",
        tested=False,
        is_number="TYPEOF(TO_VARIANT(:cell)) IN ('DOUBLE', 'INTEGER', 'DECIMAL')",
        number="AS_DOUBLE(TO_VARIANT(:cell))",
        inlines=False,
        materializes=False,
        tells_case=True,
    ),
}
_OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def dialect_named(name: str | None) -> Dialect:
    key = name.lower().replace(" ", "") if name else None
    if dialect := DIALECTS.get(_OTHER_NAMES.get(key or "", key)):
        return dialect
    raise InputError(
        f"There is no SQL dialect '{name}'. Choose {listed(filter(None, DIALECTS), last='or', most=len(DIALECTS))}.",
        code="unknown-dialect",
        option="dialect",
    )
