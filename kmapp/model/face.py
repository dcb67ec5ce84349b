"""A saved model as programs use it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kmapp.io.write import write_atomically
from kmapp.model.rows import read_rows, require_usable
from kmapp.model.saved import SavedModel
from kmapp.model.scoring import Scores, score


class Model(SavedModel):
    """Segments that can be saved, and given to new rows. It comes from `Analysis.model` or `load_model`.

    Attributes
    ----------
    names : tuple of str
        Of the segments, in the order of their numbers.
    columns : tuple of str
        Those that new rows must have.
    caveats : tuple of str
        Where scoring the fitted rows differs from the fit. With the default settings there are none.

    Examples
    --------
    >>> import pandas as pd
    >>> import kmapp
    >>> model = kmapp.analyze(pd.DataFrame({"spend": [10.5, 12, 11, 95, 90]}), k=2).model
    >>> model.columns, len(model.names)
    (('spend',), 2)
    """

    def score(self, source: Any, **reading: Any) -> Scores:
        """Assign new rows to the segments. A row's result depends on that row and the model alone.

        Parameters
        ----------
        source : path, bytes, DataFrame or Table
            With the model's columns, in any order and any case.
        **reading
            Overrides for how a file is read, as for `read_table`.

        Returns
        -------
        Scores

        Examples
        --------
        >>> import pandas as pd
        >>> import kmapp
        >>> model = kmapp.analyze(pd.DataFrame({"spend": [10.5, 12, 11, 95, 90]}), k=2).model
        >>> model.score(b"name,Spend\\nAnn,$88\\nBo,14").labelled()["segment"].tolist()
        [2, 1]
        """
        rows = read_rows(self, source, **reading)
        require_usable(self, rows)
        return score(self, rows)

    def sql(
        self,
        table: str = "my_table",
        schema: str | None = None,
        dialect: str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        rolled_up: bool = False,
    ) -> str:
        """A query that gives each row of a database table its segment. Its first lines say what it needs.

        Parameters
        ----------
        table, schema : str
            Where the rows are. Both are quoted, so their case counts where the database minds it.
        dialect : {"postgres", "sqlite", "duckdb", "mysql", "tsql", "bigquery", "snowflake"}, optional
            With none, the one query runs on SQLite, PostgreSQL and DuckDB.
        columns : dict, optional
            The table's name for each of the model's columns that it does not call as the file did.
        rolled_up : bool
            For a model of transactions: whether the table has a row per customer already, and not lines of sales.

        Returns
        -------
        str
            It selects the row label, the fitted columns, ``segment`` and ``segment_name``.

        Examples
        --------
        >>> import sqlite3
        >>> import pandas as pd
        >>> import kmapp
        >>> model = kmapp.analyze(pd.DataFrame({"Spend": [10.5, 12, 11, 95, 90]}), k=2).model
        >>> database = sqlite3.connect(":memory:")
        >>> _ = pd.DataFrame({"total": ["$88", "14", "n/a"]}).to_sql("customers", database)
        >>> [row[:2] for row in database.execute(model.sql("customers", columns={"Spend": "total"}))]
        [('$88', 2), ('14', 1), ('n/a', None)]
        >>> database.close()
        """
        from kmapp.model.sql.query import Scoring, as_sql

        parts = self.table_schema, self.encoder, self.centers, self.geometry, self.names, self.label_column
        scoring = Scoring(*parts, self.caveats, self.rollup, rolled_up, self.tailoring)
        return as_sql(scoring, table, schema, dialect, columns)

    def to_json(self) -> str:
        """The content of the model's file.

        Examples
        --------
        >>> import json
        >>> import kmapp
        >>> json.loads(kmapp.analyze(kmapp.load_sample("iris"), k=3).model.to_json())["kmapp_model"]
        3
        """
        return self.model_dump_json(indent=1)

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, whole or not at all.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import kmapp
        >>> model = kmapp.analyze(kmapp.load_sample("iris"), k=3).model
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(path := pathlib.Path(folder, "model.json"))
        ...     kmapp.load_model(path) == model
        True
        """
        write_atomically(path, self.to_json().encode())
