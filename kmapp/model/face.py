"""A saved model as programs use it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kmapp.errors import InputError
from kmapp.io.write import write_atomically
from kmapp.model.moves import Moves, moves_of
from kmapp.model.moves.periods import Division, periods_of
from kmapp.model.rows import read_rows, require_usable
from kmapp.model.saved import SavedModel
from kmapp.model.scoring import Scores, score
from kmapp.settings.shaping import Shaping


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

    def score(self, source: Any, *, as_of: object = None, **reading: Any) -> Scores:
        """Assign new rows to the segments. A row's result depends on that row and the model alone.

        Parameters
        ----------
        source : path, bytes, DataFrame or Table
            With the model's columns, in any order and any case.
        as_of : str or date, optional
            For lines of sales: the last day that counts. By default it is the last in `source`.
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
        rows = read_rows(self, source, as_of, **reading)
        require_usable(self, rows)
        return score(self, rows)

    def moves(
        self,
        before: Any,
        after: Any = None,
        *later: Any,
        id_column: str | None = None,
        value_column: str | Sequence[str] | None = None,
        period_column: str | None = None,
        cut: Any = (),
        period_days: int | None = None,
        between: Sequence[object] | None = None,
        **reading: Any,
    ) -> Moves:
        """Who stayed in a segment, moved, arrived and left. Every period is scored by this model, never refitted.

        Parameters
        ----------
        before, after, *later : path, bytes, DataFrame or Table
            A table for each period, earliest first. One alone is divided by `period_column` or `cut`.
        id_column : str, optional
            What tells that two rows are the same one. By default, the model's row label.
        value_column : str or list of str, optional
            What a row is worth, or several columns to add up. By default, the model's; "" means none.
        period_column : str, optional
            For one table: the column that says which period a row is of. By default, the one that parts equal IDs.
        cut : date or list of dates, optional
            For one table of transactions: the last day of each period before the final one.
        period_days : int, optional
            For transactions: each period's length. By default the model's, or else from one cut to the next.
        between : pair, optional
            The names of the two periods to compare. By default, the last two.
        **reading
            Overrides for how the files are read, as for `read_table`.

        Returns
        -------
        Moves

        Examples
        --------
        >>> import kmapp
        >>> before = b"ID,Spend\\nA1,10.5\\nA2,12\\nA3,11\\nA4,95\\nA5,90"
        >>> model = kmapp.analyze(before, k=2).with_edits(1, name="Light").with_edits(2, name="Heavy").model
        >>> model.moves(before, b"ID,Spend\\na1,88\\nA2,14\\nA4,97\\nA6,9").table.to_dict("index")["Light"]
        {'Light': 1, 'Heavy': 1, 'Lost': 1}
        """
        sources = [source for source in (before, after, *later) if source is not None]
        cuts = tuple(cut) if isinstance(cut, list | tuple) else (cut,)
        division = Division(id_column, period_column, tuple(filter(None, cuts)), period_days)
        return moves_of(self, periods_of(self, sources, division, **reading), value_column, between)

    def sql(
        self,
        table: str = "my_table",
        schema: str | None = None,
        dialect: str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        rolled_up: bool = False,
        as_of: Any = None,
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
        as_of : date or str, optional
            For lines of sales: the last day that counts. By default the table's last, whenever the query runs.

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
        period = self.settings.shaping.period_days, Shaping.of(as_of=as_of).as_of
        scoring = Scoring(*parts, self.caveats, self.rollup, rolled_up, self.tailoring, *period)
        if as_of and not scoring.lines:
            raise InputError("Only a query on lines of sales takes an as-of date. Leave it out.", option="as_of")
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
