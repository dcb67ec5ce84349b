"""JSON and JSON Lines: records, a list of rows, or a table by columns."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.cells import to_text
from kmapp.io.formats import Content
from kmapp.io.formats.text import as_utf8
from kmapp.io.grid import from_rows
from kmapp.io.schema.numbers import MOST_DIGITS
from kmapp.io.table import Decisions
from kmapp.settings import Reading

_BLANKS = re.compile(r"\s*")


def read(data: bytes, reading: Reading) -> Content:
    limits.check_parsed_bytes(len(data), "JSON")
    data, encoding = as_utf8(data, reading.encoding)
    decisions = Decisions("JSON", encoding)
    try:
        documents = list(_documents(data.decode()))
        rows = documents if len(documents) > 1 else _rows(documents[0])
        if rows and all(isinstance(row, list) for row in rows):
            return from_rows(enumerate(([to_text(_cell(one)) for one in row] for row in rows), 1)), decisions
        records = [_flat(row) for row in rows if isinstance(row, dict)]
    except json.JSONDecodeError as error:
        told = f"Line {error.lineno:,} is not valid JSON ({error.msg.lower()}). Save the file again."
        raise InputError(told, code="damaged", line=error.lineno) from None
    except RecursionError:
        records = []
    if not records or len(records) < len(rows):
        raise InputError("The JSON file holds no list of records. Save it with one object for each row.", code="format")
    limits.check_parsed_shape(len(records), len(set().union(*records)))
    return pd.DataFrame({name: _typed(cells) for name, cells in pd.DataFrame(records, dtype=object).items()}), decisions


def _typed(cells: pd.Series) -> pd.Series:
    """A column of numbers alone is spared the way through text, unless that would cost it digits."""
    is_numbers = pd.api.types.infer_dtype(cells) in ("integer", "floating", "mixed-integer-float")
    if not (is_numbers and cells.dropna().abs().max() < 10**MOST_DIGITS):
        return cells
    values = cells.astype(float)
    return values.astype("int64") if (values % 1 == 0).all() else values


def _documents(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(), 0
    while (at := _BLANKS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        document, at = decoder.raw_decode(text, at)
        yield document


def _rows(document: Any) -> list[Any]:
    """A list, pandas' `split` and `columns` forms, or the longest list of records in an envelope."""
    if isinstance(document, list):
        return document
    values = list(document.values())
    if isinstance(names := document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows]
    if wrapped := max(_lists_of_records(document), key=len, default=None):
        return wrapped
    if all(isinstance(one, list) for one in values):
        document = {name: dict(enumerate(column)) for name, column in document.items()}
    elif not all(isinstance(one, dict) for one in values):
        return [document]
    keys = dict.fromkeys(key for column in document.values() for key in column)
    limits.check_parsed_shape(*sorted((len(keys), len(document)), reverse=True))
    if len(document) > len(keys) and not all(str(key).isdigit() for key in keys):  # records under their names
        return [record if name.isdigit() else {"": name} | record for name, record in document.items()]
    return [{name: column.get(key) for name, column in document.items()} for key in keys]


def _lists_of_records(envelope: dict[str, Any]) -> Iterator[list[Any]]:
    for name, value in envelope.items():
        if isinstance(value, dict) and name != "schema":
            yield from _lists_of_records(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield value


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    return record if {dict, list}.isdisjoint(map(type, record.values())) else dict(_flattened(record))


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, _cell(value)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
