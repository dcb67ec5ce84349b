"""Tables out: CSV, Excel and Parquet."""

import io
from pathlib import Path

import pandas as pd

from kmapp.data.table import Table


def with_added(table: Table, added: pd.DataFrame) -> pd.DataFrame:
    added = added.reset_index(drop=True).rename(columns=lambda name: f"{name}_2" if name in table.frame else name)
    frame = pd.concat([table.frame, added], axis=1)
    return frame if table.index is None else frame.set_axis(table.index)


def to_bytes(frame: pd.DataFrame, format: str) -> bytes:
    buffer = io.BytesIO()
    getattr(frame, {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}[format.lstrip(".")])(
        buffer, index=False
    )
    return buffer.getvalue()


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    write_atomically(path, to_bytes(frame, Path(path).suffix))


def write_atomically(path: str | Path, data: bytes) -> None:
    Path(path).write_bytes(data)
