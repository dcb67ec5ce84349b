"""A parsed table: what every later stage starts from."""

from dataclasses import dataclass, field

import pandas as pd

from kmapp.errors import Notice


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique text headers and a RangeIndex. Its columns are int64, float64, bool, datetime64 or str."""

    name: str
    frame: pd.DataFrame
    digest: str  # of the whole content, and of how it was read
    index: pd.Index | None = None  # the index of a DataFrame that came in, to hand back with the labels
    units: dict[str, str] = field(default_factory=dict)  # the currency sign or "%" that a column's numbers carried
    notices: tuple[Notice, ...] = ()
