"""Files, pasted cells and DataFrames in, a parsed Table out."""

from kmapp.data.read import read_table
from kmapp.data.table import Table

__all__ = ["Table", "read_table"]
