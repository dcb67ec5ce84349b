"""Files, pasted cells and DataFrames in, a parsed Table out."""

from kmapp.io.read import read_table
from kmapp.io.table import Decisions, Table

__all__ = ["Decisions", "Table", "read_table"]
