"""Any source in, a Table out."""

import hashlib
import io
from pathlib import Path
from typing import Any

import pandas as pd

from kmapp.data.table import Table
from kmapp.errors import InputError
from kmapp.settings import Reading


def read_table(source: Any, reading: Reading | None = None, *, name: str | None = None, **options: Any) -> Table:
    reading = (reading or Reading()).changed(**options)
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        frame = source.reset_index(drop=True).rename(columns=str)
        digest = hashlib.sha256(frame.to_csv().encode()).hexdigest()
        return Table(name or "table", frame, digest, index=source.index)
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        frame = pd.read_csv(io.BytesIO(data), sep=reading.separator or ",")
    except (OSError, ValueError) as error:
        raise InputError(f"The file could not be read: {error}") from None
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    return Table(name, frame, hashlib.sha256(data).hexdigest())
