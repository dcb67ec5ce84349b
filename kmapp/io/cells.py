"""What a single cell looks like, and how cells of any type become text to parse."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.lexicon.cells import CURRENCY, MEASURE, MONTHS, NO_VALUE

Kind = Literal["empty", "number", "date", "text"]
Cells: TypeAlias = pa.Array | pa.ChunkedArray  # text, null where empty

# A fraction that a workbook or DataFrame held as a number carries this exponent, so its point is never in doubt.
STORED = "e+0000"

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T, ]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"[<>≤≥]?=?[-+−–( ]*(?:{CURRENCY}|%)?[-+−–( ]*[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+|[-–]+)?[ )]*"
    rf"(?:{CURRENCY}|{MEASURE}|%|CR|DR)?[-)]?"
    rf"|(?:{CURRENCY}) *-|- *(?:{CURRENCY})"  # zero, in accounts
    rf"|-?(?:{CURRENCY}) ?[\d.,]+ ?(?:[kKmMB]|bn|mm|MM)|-?\d+[.,]\d+ ?[kKMB]|-?[\d.,]+ ?[kKM] ?(?:{CURRENCY})"
)
_LONGEST_VALUE = 48  # characters
_NO_VALUE = frozenset(NO_VALUE)


def is_sentence(cell: str) -> bool:
    """Six words or more. A word of Chinese or Japanese is about two characters."""
    return len(re.findall(r"[\u3040-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{2,}", cell[:300])) >= 6


def kind(cell: str) -> Kind:
    """A quick, generous look, for finding the layout. Columns are parsed more strictly."""
    if cell.replace(".", "", 1).isdecimal() and len(cell) <= _LONGEST_VALUE:  # most cells
        return "number"
    cell = unicodedata.normalize("NFKC", cell).strip()
    if len(cell) > _LONGEST_VALUE:
        return "text"
    if cell.lower() in _NO_VALUE:
        return "empty"
    if _DATE.fullmatch(cell):
        return "date"
    return "number" if _NUMBER.fullmatch(cell) else "text"


def rough_number(cell: str) -> float:
    """The value of a cell whose last mark is taken for the decimal one; NaN if it has none."""
    digits = re.sub(r"[^-\d.,]", "", cell.removesuffix(STORED)).replace(",", ".")
    try:
        return float(digits.replace(".", "", digits.count(".") - 1))
    except ValueError:
        return np.nan


def to_text(value: object) -> str | None:
    """Any value of a workbook or DataFrame as the text that parses back to it."""
    if isinstance(value, float | np.floating):
        if value.is_integer() and abs(float(value)) < 1e15:
            return str(int(value))
        text = str(value)
        return text + STORED if "." in text and "e" not in text else text
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, Decimal) and value != value.to_integral_value():
        return to_text(float(value))
    return None if value is None else in_full(value) or None


def in_full(value: object) -> str:
    """An array's own text is abridged, and that of bytes is Python's notation."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def matches(cells: Cells, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def among(cells: Cells, words: tuple[str, ...]) -> np.ndarray:
    """Which cells are null or, in any case, one of the words."""
    return pc.is_in(pc.ascii_lower(cells), pa.array([*words, None], cells.type)).to_numpy(zero_copy_only=False)


def distinct(cells: Cells) -> tuple[pa.Array, np.ndarray]:
    """Each different cell once, an empty one included, and every row's position among them."""
    encoded = pc.dictionary_encode(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, "encode")
    return encoded.dictionary, encoded.indices.to_numpy()


def quoted(text: str, most: int = 40) -> str:
    """A cell as messages quote it."""
    text = " ".join(text.replace(STORED, "").split())
    return f"'{text[: most - 1]}…'" if len(text) > most else f"'{text}'"
