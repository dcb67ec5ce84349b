"""Parquet files, whose columns have types already."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats import Content
from kmapp.io.table import Decisions
from kmapp.settings import Reading


def open_parquet(source: Any, **options: Any) -> pq.ParquetFile:
    """In nanoseconds, which is Arrow's default for Spark's and Impala's times, 9999-12-31 would wrap round to 1816."""
    return pq.ParquetFile(source, coerce_int96_timestamp_unit="us", **options)


def read(data: bytes, reading: Reading) -> Content:
    try:
        file = open_parquet(pa.BufferReader(data))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        limits.check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
        table = file.read()
        table.validate(full=True)
        frame = from_arrow(table)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Save it again, or save it as CSV.") from None
    return frame.rename(columns={"__index_level_0__": "index"}), Decisions("Parquet")


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Lists, decimals and whole numbers beside missing ones keep Arrow's types: NumPy's would change them."""

    def exact(kind: pa.DataType) -> Any:
        if pa.types.is_nested(kind) or pa.types.is_decimal(kind):
            return pd.ArrowDtype(kind)
        return {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get(kind)

    return table.replace_schema_metadata().to_pandas(types_mapper=exact)
