"""A table as an SPSS file, with the labels that it was read with."""

import json
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.cells import in_full
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.codebook import Entry, codebook_of
from kmapp.io.schema.fields import Schema

_KEY = "kmapp_codebook"  # in a DataFrame's attrs; as one string, since pandas copies them in depth at every step
_RESERVED = frozenset(["ALL", "AND", "BY", "EQ", "GE", "GT", "LE", "LT", "NE", "NOT", "OR", "TO", "WITH"])
_NAME_BYTES, _LABEL_BYTES, _VALUE_LABEL_BYTES = 58, 255, 120  # a name leaves room for a number after it
_MOST_CODES = 3  # that SPSS lists; more are a range
_EXACT = 2**53  # SPSS keeps numbers as floats


def with_codebook(frame: pd.DataFrame, schema: Schema, labels: Mapping[str, str]) -> pd.DataFrame:
    """`labels` are the user's, in place of the file's. A table with no labels is left as it is."""
    entries = codebook_of(schema)
    entries |= {name: entries.get(name, Entry())._replace(label=label) for name, label in labels.items()}
    if entries := {name: entry for name, entry in entries.items() if entry != Entry()}:
        frame.attrs[_KEY] = json.dumps(entries)
    return frame


def sav(frame: pd.DataFrame) -> bytes:
    """A column whose name SPSS does not allow gets one that it does, and keeps its own as its label."""
    import pyreadstat

    codebook = {name: Entry(*entry) for name, entry in json.loads(frame.attrs.get(_KEY, "{}")).items()}
    columns, labels, value_labels, missing = {}, {}, {}, {}
    for name, (header, cells) in zip(_allowed_names(map(str, frame.columns)), frame.items(), strict=True):
        entry = codebook.get(str(header), Entry())
        columns[name] = _storable(cells)
        labels[name] = _cut(entry.label or ("" if name == header else str(header)), _LABEL_BYTES) or None
        if columns[name].dtype.kind == "f" and entry.value_labels:
            answers = entry.value_labels.items()
            value_labels[name] = {float(code): _cut(text, _VALUE_LABEL_BYTES) for code, text in answers}
        if columns[name].dtype.kind == "f" and entry.missing_codes:
            missing[name] = _as_declared(entry.missing_codes, columns[name])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.sav")
        try:
            pyreadstat.write_sav(
                pd.DataFrame(columns),
                path,
                column_labels=labels,
                variable_value_labels=value_labels,
                missing_ranges=missing,
                row_compress=True,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(f"The table cannot be saved for SPSS ({error}). Save it as CSV or Parquet.") from None
        return path.read_bytes()


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _allowed_names(headers: Iterable[str]) -> list[str]:
    """SPSS tells no names apart by their case."""
    names = [_cut(re.sub(r"[^\w.]+", "_", header), _NAME_BYTES).rstrip(".") for header in headers]
    names = [name if name[:1].isalpha() and name.upper() not in _RESERVED else f"v{name}" for name in names]
    numbered = unique_names([name.lower() for name in names], pattern="{}_{}")
    return [name + unique[len(name.lower()) :] for name, unique in zip(names, numbered, strict=True)]


def _storable(cells: pd.Series) -> pd.Series:
    """Floats, dates or text. Words among numbers make the column text, so that no cell is lost."""
    cells = cells.reset_index(drop=True).infer_objects()
    if cells.dtype.kind == "M":
        return cells.dt.tz_localize(None)
    if cells.dtype.kind in "fb" or (cells.dtype.kind in "iu" and not (cells.abs() > _EXACT).any()):
        return pd.Series(cells.to_numpy(float, na_value=float("nan")))
    pairs = zip(cells.tolist(), cells.isna(), strict=True)
    return pd.Series(["" if missing else in_full(cell) for cell, missing in pairs], dtype=object)


def _as_declared(codes: Sequence[float], cells: pd.Series) -> list[Any]:
    """SPSS allows three codes, or a range and one code: the first, if answers lie above it, or else the last."""
    if len(codes) <= _MOST_CODES:
        return list(codes)
    first, *middle, last = codes
    if (cells.between(first, middle[0]) & ~cells.isin(codes)).any():
        return [{"lo": middle[0], "hi": last}, first]
    return [{"lo": first, "hi": middle[-1]}, last]
