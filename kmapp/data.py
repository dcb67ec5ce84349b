"""Tables as programs open and change them."""

from dataclasses import replace
from typing import Any

from kmapp.io import Table, read_table

__all__ = ["Table", "read_table", "retype"]


def retype(table: Table, **options: Any) -> Table:
    """Parse an open table again with `number_columns` or `text_columns`.

    A column that was already read as numbers has lost its spelling (1.50 is 1.5): give a file's options to read_table.

    Examples
    --------
    >>> import kmapp.data
    >>> table = kmapp.read_table(b"store,sales\\n007,12\\n010,15")
    >>> kmapp.data.retype(table, number_columns=["store"]).frame["store"].tolist()
    [7, 10]
    """
    options = {"decimal": table.decisions.decimal, "footer_rows": 0, **options}
    again = read_table(table.as_typed(), name=table.name, **options)
    return replace(again, index=table.index, totals=table.totals, units=table.units | again.units)
