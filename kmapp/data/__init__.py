"""Files, pasted cells and DataFrames in, a parsed Table out."""

from kmapp.data.read import read_table, retype
from kmapp.data.table import Decisions, Table

__all__ = ["Decisions", "Table", "read_table", "retype"]
