"""One module per kind of file. The content decides which reads it, never the name.

Each has `read(data, reading)`. It returns a Grid of cells, whose layout has yet to be found, or a DataFrame if the
format names its columns; and with either, the Decisions that it took.
"""

import re
from collections.abc import Mapping
from importlib import import_module

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.formats import foreign
from kmapp.io.grid import Grid
from kmapp.io.table import Decisions
from kmapp.phrases import listed
from kmapp.settings import Reading

Content = tuple[Grid | pd.DataFrame, Decisions]

_BLANK = rb"[\xef\xbb\xbf\xff\xfe\0\s]*+"  # with byte-order marks, and the zero bytes of UTF-16

# A module, and how its files start. The first that matches reads the file.
SIGNATURES = {
    "packed": rb"PK\x03\x04|PK\x05\x06|\x1f\x8b|BZh\d1AY|\xfd7zXZ",  # passes on a workbook, which is a zip file too
    "parquet": rb"PAR1\x15",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "statistics": rb"\$FL[23]@|<stata_dta>|[n-s][\x01\x02]\x01\0|\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "foreign": b"|".join(foreign.FORMATS.values()),
    "records": _BLANK + rb'(\{[\0\s]*"|\[[\0\s]*[\[{])',
    "markup": _BLANK + rb"<(\0|[!?]|(?i:html|head|meta|body|style|div|table|h\d|p)[\s>])",
    "weka": _BLANK + rb"(%[^\n]*+\s*+)*+@(?i:relation)",
    "text": rb"",
}


def format_of(start: bytes) -> str:
    return next(module for module, signature in SIGNATURES.items() if re.match(signature, start))


def read_content(data: bytes, reading: Reading) -> Content:
    content: Content = import_module(f"{__name__}.{format_of(data)}").read(data, reading)
    return content


def chosen_sheet(sizes: Mapping[str, float], wanted: str | None) -> str:
    """By name or number; otherwise the first that is not dwarfed by another."""
    if not wanted:
        return next(name for name, size in sizes.items() if size >= max(sizes.values()) / 2)
    known = {str(number): name for number, name in enumerate(sizes, 1)} | {name.casefold(): name for name in sizes}
    if wanted.casefold() not in known:
        told = f"The file has no sheet '{wanted}'. Set the sheet (--sheet) to {listed(sizes, last='or')}."
        raise InputError(told, code="no-sheet", option="sheet")
    return known[wanted.casefold()]
