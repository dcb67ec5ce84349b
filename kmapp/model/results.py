"""The columns that an export adds to a table, whether its rows were fitted or scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kmapp.engine.placement import Placement
from kmapp.io.layout.header import unique_names


def result_columns(placement: Placement, names: Sequence[str], excluded: dict[str, np.ndarray]) -> dict[str, Any]:
    """`placement` has an entry per table row, and `excluded` the rows that have no segment, by reason."""
    reasons = np.full(len(placement.labels), -1, np.int32)
    for code, rows in enumerate(excluded.values()):
        reasons[rows] = code
    return {
        "segment": numbered(placement.labels),
        "segment_name": pd.array(list(names), "str").take(placement.labels, allow_fill=True),
        "distance": placement.distance,
        "margin": placement.margin,
        "not_clustered": pd.array(list(excluded), "str").take(reasons, allow_fill=True),
    }


def with_derived(results: dict[str, Any], read: pd.DataFrame, extended: pd.DataFrame) -> dict[str, Any]:
    """The results, and then the columns that `extended` has beyond those that were `read`."""
    derived = [name for name in extended.columns if name not in read]
    titles = unique_names(derived, taken=results)
    return results | {title: extended[name].to_numpy() for title, name in zip(titles, derived, strict=True)}


def numbered(labels: np.ndarray) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(labels + np.int64(1), labels < 0)


def per_segment(prefix: str, values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix}_{segment}": column for segment, column in enumerate(values.T, 1)}
