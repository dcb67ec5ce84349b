"""New rows that come as Python values, as in a request.

The reader is built for long columns, and takes milliseconds to start on a short one. Most requests need no reading,
because each cell is a plain number or one of the model's own levels. All others go to the reader.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from kmapp.io import Table
from kmapp.io.schema.fields import ColumnField, NumberField, TextField
from kmapp.model.rows import NewRows, read_rows, with_derived_columns
from kmapp.model.saved import SavedModel

_FEW_ROWS = 100
_TEXT = pd.StringDtype("python", np.nan)  # on a few cells, each call to Arrow costs more than the work
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,13})(\.\d{1,20})?", re.ASCII)


def read_cells(model: SavedModel, cells: dict[str, list[Any]]) -> NewRows:
    """`cells` has the values of each of `model.columns`. A row is a customer, also under a model of transactions."""
    fields, ready = model.table_schema.by_name, {}
    for name, values in cells.items():
        if len(values) > _FEW_ROWS or (column := _as_it_is(fields[name], values)) is None:
            frame = pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in cells.items()})
            return read_rows(model.changed(rollup=None) if model.rollup else model, frame.infer_objects())
        ready[name] = column
    table = Table("table", pd.DataFrame(ready, copy=False), schema=model.table_schema)
    return NewRows(table, with_derived_columns(model, table))


def _as_it_is(field: ColumnField, values: list[Any]) -> Any:
    """The column as the reader would give it, or None if a cell needs reading."""
    if field.type == "number" and all(_is_plain_number(field, value) for value in values):
        return np.array([np.nan if value is None else float(value) for value in values])
    if field.type == "text" and all(_is_level(field, value) for value in values):
        return pd.array(values, _TEXT)
    return None


def _is_plain_number(field: NumberField, value: Any) -> bool:
    if isinstance(value, str):
        return field.decimal == "." and not field.value_labels and bool(_PLAIN_NUMBER.fullmatch(value))
    return value is None or (type(value) in (int, float) and abs(value) < 1e14)


def _is_level(field: TextField, value: Any) -> bool:
    if not isinstance(value, str):
        return value is None
    return value in field.levels and value not in field.spellings and value.isascii() and value == value.strip() != ""
