"""SPSS, Stata and SAS files, with their codebooks. Answers stay the codes that the file holds."""

import io
import math
import re
from typing import Any

import pandas as pd
import pyreadstat

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats import Content
from kmapp.io.schema.codebook import Entry
from kmapp.io.table import Decisions
from kmapp.settings import Reading

_READERS: dict[bytes, tuple[str, Any]] = {
    b"$": ("SPSS", pyreadstat.read_sav),
    b"\0": ("SAS", pyreadstat.read_sas7bdat),
    b"H": ("SAS", pyreadstat.read_xport),
}
_WEIGHT_AT = slice(76, 80)  # in an SPSS file's header
_LAYOUT_AT = 64  # a small number, which shows the byte order
_LONGEST_TEXT, _SEGMENT, _SLOT = 255, 252, 8  # bytes
_LIST_OF_CODES = r"^\d{1,2}, ?\d{1,2}\b"  # in a column that the file calls text, 1,5 is two answers
_MOST_IN_RANGE = 100  # a range of missing codes is listed in full up to this many


def read(data: bytes, reading: Reading) -> Content:
    program, reader = _READERS.get(data[:1], ("Stata", pyreadstat.read_dta))
    options = {"encoding": reading.encoding} | ({"user_missing": True} if program == "SPSS" else {})
    try:
        about = reader(io.BytesIO(data), metadataonly=True, **options)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        # A file need not say how many rows it has, so reading stops just past the limit.
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(about.number_columns, 1)) + 1
        limit = 0 if about.number_rows else most
        frame, about = reader(io.BytesIO(data), dates_as_pandas_datetime=True, row_limit=limit, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        told = f"The {program} file cannot be read ({error}). Save it again, or set its encoding (--encoding)."
        raise InputError(told, code="damaged", option="encoding") from None
    weight, labels = _declared_weight(data, about) if program == "SPSS" else None, _labels(about)
    codebook = {}
    for name, cells in frame.items():
        answers = {code: text.strip() for code, text in about.variable_value_labels.get(name, {}).items()}
        missing = _missing_codes(about.missing_ranges.get(name, ()), cells)
        lists_codes = cells.dtype == "str" and cells.str.contains(_LIST_OF_CODES).any()
        codebook[str(name)] = Entry(labels[str(name)], answers, missing, name == weight, bool(lists_codes))
    return frame, Decisions(program, codebook=codebook)


def _labels(about: Any) -> dict[str, str]:
    """The boxes of a multiple-response set may name only their option, and the set the question."""
    labels = {name: " ".join((label or "").split()) for name, label in about.column_names_to_labels.items()}
    names = {name.lower(): name for name in labels}
    for group in (about.mr_sets or {}).values():
        question = group["label"].strip()
        if not re.search(r"[^\W\d]{3}", question):  # only its number
            continue
        for name in filter(None, (names.get(member.lower()) for member in group["variable_list"])):
            if labels[name] and question not in labels[name]:
                labels[name] = f"{question}: {labels[name]}"
    return labels


def _missing_codes(ranges: Any, cells: pd.Series) -> tuple[float, ...]:
    codes: set[float] = set()
    if cells.dtype.kind in "if":
        for low, high in ((one["lo"], one["hi"]) for one in ranges):
            codes.update(cells[cells.between(low, high)].unique().tolist())
            if high - low < _MOST_IN_RANGE:  # new rows may hold a code that these do not
                codes.update(range(math.ceil(low), math.floor(high) + 1))
    return tuple(sorted(map(float, codes)))


def _declared_weight(data: bytes, about: Any) -> str | None:
    """The header gives its place among a row's slots of eight bytes, which the library does not pass on."""
    wanted, slot = int.from_bytes(data[_WEIGHT_AT], "little" if data[_LAYOUT_AT] else "big"), 1
    for name in about.column_names:
        text = re.fullmatch(r"A(\d+)", about.original_variable_types[name] or "")
        if slot == wanted and not text:
            return str(name)
        width = int(text[1]) if text else _SLOT
        full_segments = (width - 1) // _SEGMENT if width > _LONGEST_TEXT else 0
        slot += full_segments * math.ceil(_LONGEST_TEXT / _SLOT) + math.ceil((width - full_segments * _SEGMENT) / _SLOT)
    return None
