"""DataFrames, whose columns have names and may have types already."""

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.numbers import MOST_DIGITS
from kmapp.io.schema.raw import RawColumn, Source, as_text
from kmapp.io.table import Table


def headers_of(frame: pd.DataFrame) -> dict[str, str]:
    """A unique name for each column, and the label that it had."""
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError(f"The table has no {'columns' if len(frame) else 'rows'}. Give one with values in it.")
    levels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    headers = [" ".join(str(part) for part in parts if str(part) not in ("", "nan", "None")) for parts in levels]
    names = unique_names([header or f"Column {j}" for j, header in enumerate(headers, 1)])
    return dict(zip(names, headers, strict=True))


def raw_column(name: str, column: pd.Series, source: Source, header: str | None = None, copy: bool = True) -> RawColumn:
    values = _stored(column, copy)
    return RawColumn(name, as_text(column) if values is None else values, source, header)


def changed_by_reading(column: pd.Series, raw: RawColumn) -> bool:
    """Whether an export must give back the column itself. Text that stays text needs nothing more."""
    special = isinstance(column.dtype, pd.CategoricalDtype | pd.DatetimeTZDtype | pd.BooleanDtype | pd.ArrowDtype)
    if column.dtype == object:
        typed = pd.api.types.infer_dtype(column) in ("decimal", "mixed")
        return typed and not any(isinstance(one, str) for one in column)
    return special or column.dtype.kind == "m" or (raw.stored is None and column.dtype.kind in "iuf")


def _stored(column: pd.Series, copy: bool) -> np.ndarray | None:
    """The values in one of the Table's types, or None for a column that has to be parsed."""
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_decimal(column.dtype.pyarrow_dtype):
        return _decimals(column)
    if kind == "b" and not column.hasnans:
        return column.to_numpy(bool, copy=copy)
    if kind in "iu":
        size = max(abs(int(column.min())), abs(int(column.max()))) if column.count() else 0
        if not column.hasnans and size < 2**63:
            return column.to_numpy("int64", copy=copy)
        return column.to_numpy("float64", na_value=np.nan) if size < 10**MOST_DIGITS else None
    if kind == "f":
        values = column.to_numpy("float64", na_value=np.nan, copy=copy)
        return None if np.isinf(values).any() else values
    if kind == "m":
        return column.dt.total_seconds().to_numpy("float64", na_value=np.nan)
    return pd.DatetimeIndex(column).tz_localize(None).to_numpy(copy=copy) if kind == "M" else None


def _decimals(column: pd.Series) -> np.ndarray | None:
    """By way of their digits, because Arrow's direct cast does not always give the nearest float."""
    values = pa.array(column).cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    if (np.abs(values) >= 10**MOST_DIGITS).any():
        return None
    return values.astype("int64" if (values % 1 == 0).all() else "float64")


def digest_of(table: Table, index: pd.Index) -> str:
    """Every value counts, as do the cells that only exports show and the index that they carry."""
    frame, typed = table.frame, table.typed
    digest = xxhash.xxh3_128(repr([list(frame.columns), list(map(str, frame.dtypes)), list(typed)]).encode())
    labels = pd.Series(index if index.dtype.kind in "iu" else index.to_flat_index().map(str))
    for column in (*(column for _, column in frame.items()), *(cells.map(str) for cells in typed.values()), labels):
        plain = isinstance(column.dtype, np.dtype) and column.dtype != object
        values = column.to_numpy() if plain else pd.util.hash_pandas_object(column).to_numpy()
        digest.update(np.ascontiguousarray(values).view(np.uint8).data)
    return digest.hexdigest()
