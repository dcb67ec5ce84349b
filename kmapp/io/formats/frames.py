"""DataFrames and Parquet files, whose columns already have types."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash
from pandas.api import types

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.cells import Cells, to_text
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.parse import Parsed, Source, parse_columns
from kmapp.settings import Reading


def read_parquet(data: memoryview) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        limits.check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
        table = file.read()
        table.validate(full=True)
        frame = from_arrow(table)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Save it again, or save it as CSV.") from None
    return frame.rename(columns={"__index_level_0__": "index"})


def from_arrow(table: pa.Table) -> pd.DataFrame:
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}  # with gaps, floats would lose their digits
    return table.replace_schema_metadata().to_pandas(types_mapper=exact.get)


def parse_frame(frame: pd.DataFrame, reading: Reading) -> Parsed:
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError(f"The table has no {'columns' if len(frame) else 'rows'}. Give one with values in it.")
    names = unique_names([_name(label) or f"Column {j}" for j, label in enumerate(frame.columns, 1)])
    given = dict(zip(names, (column for _, column in frame.reset_index(drop=True).items()), strict=True))
    ready = {name: _ready(name, column, reading) for name, column in given.items()}
    texts = {name: _cells(given[name]) for name, values in ready.items() if values is None}
    parsed = parse_columns(texts, Source(np.arange(1, len(frame) + 1), "row", ".", stored=True), reading)
    parsed.columns = ready | parsed.columns
    for name, column in given.items():
        # Text that stayed text needs nothing more; other types go back out as they came in.
        special = isinstance(column.dtype, pd.CategoricalDtype | pd.DatetimeTZDtype | pd.BooleanDtype)
        if special or column.dtype.kind == "m" or (name in texts and column.dtype.kind in "iuf"):
            parsed.typed[name] = column.copy()
    return parsed


def _name(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(str(part) for part in parts if part is not None and str(part) not in ("", "nan"))


def _ready(name: str, column: pd.Series, reading: Reading) -> np.ndarray | None:
    """A copy in one of the Table's types, or None for a column that has to be parsed."""
    kind, gaps = column.dtype.kind, column.hasnans
    if name in reading.text_columns or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if kind == "b" and not gaps:
        return column.to_numpy(int if name in reading.number_columns else bool, copy=True)
    if kind in "iu":
        size = np.abs(column.to_numpy("float64", na_value=0)).max()
        if not gaps and size < 2**63:
            return column.to_numpy("int64", copy=True)
        return column.to_numpy("float64", na_value=np.nan) if size < 1e15 else None
    if kind == "f":
        values = column.to_numpy("float64", na_value=np.nan, copy=True)
        return None if np.isinf(values).any() else values
    if kind == "m":
        return column.dt.total_seconds().to_numpy("float64", na_value=np.nan)
    if kind == "M" and name not in reading.number_columns:
        return pd.DatetimeIndex(column).tz_localize(None).to_numpy(copy=True)
    return None


def _cells(column: pd.Series) -> Cells:
    if types.is_string_dtype(column.dtype) and column.dtype != object:
        return pa.array(column, pa.large_string())
    present = column.notna().to_numpy()
    return pa.array(
        [_text(value) if there else None for value, there in zip(column.astype(object), present, strict=True)],
        pa.large_string(),
    )


def _text(value: Any) -> str | None:
    if isinstance(value, Decimal) and value != value.to_integral_value():
        value = float(value)
    text = to_text(value)
    return text if text is None or text.isascii() else text.encode(errors="replace").decode()


def digest_of(frame: pd.DataFrame, typed: dict[str, pd.Series], index: pd.Index) -> str:
    """Every value counts, as do the cells that only exports show and the index that they carry."""
    digest = xxhash.xxh3_128(repr([list(frame.columns), list(map(str, frame.dtypes)), list(typed)]).encode())
    labels = pd.Series(index if index.dtype.kind in "iu" else index.to_flat_index().map(str))
    for column in (*(column for _, column in frame.items()), *(cells.astype(str) for cells in typed.values()), labels):
        plain = isinstance(column.dtype, np.dtype) and column.dtype != object
        values = column.to_numpy() if plain else pd.util.hash_pandas_object(column).to_numpy()
        digest.update(np.ascontiguousarray(values).view(np.uint8).data)
    return digest.hexdigest()
