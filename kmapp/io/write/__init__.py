"""Tables out: CSV, Excel, Parquet and SPSS."""

import codecs
import io
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kmapp.errors import InputError
from kmapp.io.cells import in_full
from kmapp.io.layout.header import unique_names
from kmapp.io.table import Table
from kmapp.io.write.excel import table_block, workbook
from kmapp.io.write.guard import guarded
from kmapp.io.write.spss import sav, with_codebook
from kmapp.io.write.together import Content, write_together

FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "sav": "application/x-spss-sav",
}


def with_added(table: Table, added: pd.DataFrame, labels: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Every input row and column, in order, then the added columns (one row each, by position)."""
    names = unique_names(list(added.columns), taken=table.frame.columns, pattern="{}_{}")
    frame = pd.concat([table.as_typed(), added.set_axis(names, axis=1).set_axis(table.frame.index)], axis=1)
    frame = frame if table.index is None else frame.set_axis(table.index)
    return with_codebook(frame, table.schema, labels or {})


def format_of(path: str | Path) -> str:
    """Refuses an unknown ending, so that a caller can ask before the work is done."""
    format = Path(path).suffix.lower().lstrip(".")
    if format not in FORMATS:
        raise InputError(f"'{Path(path).name}' cannot be written. End the name in .csv, .xlsx, .parquet or .sav.")
    return format


def to_bytes(frame: pd.DataFrame, format: str) -> bytes:
    write_into(frame, format_of(f"table.{format.lstrip('.')}"), buffer := io.BytesIO())
    return buffer.getvalue()


def write_into(frame: pd.DataFrame, format: str, file: BinaryIO) -> None:
    """The index is not written."""
    if format == "xlsx":
        file.write(workbook(table_block("Table", frame)))
    elif format == "sav":
        file.write(sav(frame))
    elif format == "csv":
        file.write(codecs.BOM_UTF8)  # without it Excel assumes the local code page
        names = guarded(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
        pyarrow.csv.write_csv(pa.table([_csv_column(column) for _, column in frame.items()], names), file)
    else:
        from pyarrow.parquet import write_table as write_parquet

        write_parquet(_parquet_table(frame), file)


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write a table whole or not at all, with text that no spreadsheet will run.

    Parameters
    ----------
    frame : DataFrame
        Its index is not written.
    path : str or Path
        Its ending chooses the format: .csv, .xlsx, .parquet or .sav, which keeps the labels of `labelled()`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> import kmapp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     kmapp.write_table(pd.DataFrame({"note": ["=1+1"]}), path := pathlib.Path(folder, "notes.csv"))
    ...     print(path.read_text("utf-8-sig"), end="")
    "note"
    "'=1+1"
    """
    write_atomically(path, partial(write_into, frame, format_of(path)))


def write_atomically(path: str | Path, content: Content) -> None:
    """The file appears whole or not at all; one that was there stays until then, and keeps its permissions."""
    write_together({Path(path): content})


def _is_text(column: pd.Series) -> np.ndarray:
    return np.fromiter((isinstance(value, str) for value in column), bool, len(column))


def _arrow(column: pd.Series) -> pa.Array:
    """Anything that is not a number, a flag or a date without a zone becomes text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _arrow(pd.Series(column.cat.categories)).take(pa.array(column.cat.codes, mask=column.isna().to_numpy()))
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype):
        cells = zip(column.tolist(), column.isna(), strict=True)
        return pa.array([None if missing else in_full(cell) for cell, missing in cells], pa.large_string())
    if column.dtype.kind in "iufbM" and not isinstance(column.dtype, pd.DatetimeTZDtype | pd.SparseDtype):
        return pa.array(column, from_pandas=True)
    return pa.array(column.astype("str"), pa.large_string(), from_pandas=True)


def _csv_column(column: pd.Series) -> pa.Array:
    if column.dtype == object and (text := _is_text(column)).any():  # guard the words, not the numbers among them
        values = _csv_column(column.mask(text)).cast(pa.large_string())
        return pc.if_else(text, guarded(_arrow(column.where(text).astype("str"))), values)
    values = _arrow(column)
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) == "decimal":
        return values  # numbers, so a minus sign needs no guard
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, "True", "False")
    if pa.types.is_timestamp(values.type):
        for unit, short in (("day", pa.date32()), ("second", pa.timestamp("s"))):
            if pc.all(pc.equal(pc.floor_temporal(values, unit=unit), values), min_count=0).as_py():
                return values.cast(short)
    return guarded(values) if pa.types.is_large_string(values.type) else values


def _parquet_column(column: pd.Series) -> pa.Array:
    """Times, lists and decimals keep their types."""
    if column.dtype.kind in "MmO" and not isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        with suppress(pa.ArrowException, OverflowError):  # objects of several types
            return pa.array(column, from_pandas=True)
    return _arrow(column)


def _parquet_table(frame: pd.DataFrame) -> pa.Table:
    """A Parquet column has one type, so words among numbers or dates go to a column of their own at the end."""
    columns, words = [], []
    for name, column in frame.items():
        if column.dtype == object and (text := _is_text(column)).any() and column[~text].notna().any():
            words.append((f"{name} (as typed)", _arrow(column.where(text))))
            column = column.mask(text)
        columns.append((str(name), _parquet_column(column)))
    return pa.table([values for _, values in columns + words], unique_names([name for name, _ in columns + words]))
