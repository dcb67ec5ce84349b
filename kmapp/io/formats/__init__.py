"""One module per kind of file. The content decides which reads it, never the name.

Each has `read(data, reading)`. It returns a Grid of cells, whose layout has yet to be found, or a DataFrame if the
format names its columns; and with either, the Decisions that it took.
"""

import re
from importlib import import_module

import pandas as pd

from kmapp.io.grid import Grid
from kmapp.io.table import Decisions
from kmapp.settings import Reading

Content = tuple[Grid | pd.DataFrame, Decisions]

# A module, and how its files start. The first that matches reads the file.
SIGNATURES = {
    "packed": rb"\x1f\x8b",
    "parquet": rb"PAR1\x15",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "text": rb"",
}


def format_of(start: bytes) -> str:
    return next(module for module, signature in SIGNATURES.items() if re.match(signature, start))


def read_content(data: bytes, reading: Reading) -> Content:
    content: Content = import_module(f"{__name__}.{format_of(data)}").read(data, reading)
    return content
