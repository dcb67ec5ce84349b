"""A field applied to a column. Each row's value depends on its own cell and the field, and on nothing else."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmapp.io.cells import among
from kmapp.io.schema.fields import ColumnField, DateField, NumberField, TextField
from kmapp.io.schema.levels import read_text, tidied
from kmapp.io.schema.numbers import MOST_DIGITS
from kmapp.io.schema.raw import RawColumn
from kmapp.io.table import Unread
from kmapp.lexicon.cells import FLAGS, MISSING_TEXT, MISSING_WORDS, NULLS

FLAG = TextField(name="", missing=(*MISSING_TEXT, "NA"), levels=("True", "False"))


class Applied(NamedTuple):
    values: Any  # int64, float64, bool, datetime64 or str
    typed: pd.Series | None = None  # by row: the cells that an export gives back as they were
    unread: Unread | None = None
    other_unit: tuple[int, ...] = ()  # rows


def apply_field(field: ColumnField, column: RawColumn) -> Applied:
    if field.type == "number":
        return _numbers(field, column)
    if field.type == "date":
        return _dates(field, column)
    if field.type == "text":
        return _text(field, column)
    if column.stored is not None and column.stored.dtype == bool:
        return Applied(column.stored)
    applied = _text(FLAG, column)
    return Applied(np.asarray(applied.values == "True")) if applied.values.isin(FLAG.levels).all() else applied


def _numbers(field: NumberField, column: RawColumn) -> Applied:
    if column.stored is not None and column.stored.dtype.kind in "iufb":
        return Applied(column.stored.astype(int) if column.stored.dtype == bool else column.stored)
    if column.plain and column.plain.decimal in (None, field.decimal):
        values = _whole_if_all_are(column.plain.values)
        complete = values.dtype.kind == "i" or not np.isnan(values).any()
        return Applied(values) if complete else _with_unread(column, values, np.isnan(values))
    numbers = column.numbers
    values, lower = numbers.read(field), pc.ascii_lower(column.present)
    for word, value in FLAGS.items():
        values[pc.equal(lower, word).fill_null(False).to_numpy(zero_copy_only=False)] = value
    lossy, is_label = (numbers.limit | numbers.duration)[numbers.rows], np.zeros(len(values), bool)
    if field.value_labels:
        codes = pd.Series(pc.utf8_trim_whitespace(column.written), dtype="str").map(field.codes_by_label)
        is_label = codes.notna().to_numpy()
        values[is_label] = codes[is_label]
    applied = _with_unread(column, values, np.isnan(values), lossy | is_label)
    other_unit = np.flatnonzero(numbers.in_other_unit(field)[numbers.rows] & ~is_label)
    return applied._replace(values=_whole_if_all_are(values), other_unit=tuple(other_unit.tolist()))


def _whole_if_all_are(values: np.ndarray) -> np.ndarray:
    whole = values.dtype.kind == "f" and values[0].is_integer() and (values == np.rint(values)).all()
    return values.astype(np.int64) if whole and np.abs(values).max() < 10**MOST_DIGITS else values


def _dates(field: DateField, column: RawColumn) -> Applied:
    if column.stored is not None and column.stored.dtype.kind == "M":
        return Applied(column.stored)
    values = column.dates.readings[field.order]
    return _with_unread(column, values, np.isnat(values), column.dates.lossy)


def _with_unread(
    column: RawColumn, values: np.ndarray, missing: np.ndarray, lossy: np.ndarray | bool = False
) -> Applied:
    """Keeps and counts the cells that held something but no value. Those that are `lossy` are only kept."""
    unread, kept = None, np.zeros(len(values), bool) | lossy
    if np.count_nonzero(missing) > column.text.null_count:
        cells = pc.utf8_trim_whitespace(column.written.filter(missing))
        worded = ~among(cells, NULLS)
        if len(rows := np.flatnonzero(missing)[worded]):
            first = rows[among(cells, MISSING_WORDS)[worded].argmin()]
            unread = Unread(len(rows), int(column.source.lines[first]), column.written[first].as_py())
            kept[rows] = True
    return Applied(values, column.typed(kept), unread)


def _text(field: TextField, column: RawColumn) -> Applied:
    text = read_text(field, tidied(column.written, verbatim=True) if field.verbatim else column.tidied)
    changed = pc.and_(column.written.is_valid(), pc.not_equal(text, column.written).fill_null(True))
    return Applied(pd.array(text, dtype="str"), column.typed(changed.to_numpy(zero_copy_only=False)))
