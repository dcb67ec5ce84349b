"""Orders and samples of rows that go by what the rows hold, so that shuffling a table changes neither."""

import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd


def content_order(columns: Iterable[tuple[str, pd.Series | np.ndarray]], rows: int) -> np.ndarray:
    """Every position, in an order that is as good as random and follows from the named columns' cells alone."""
    return np.argsort(content_keys(columns, rows))


def content_keys(columns: Iterable[tuple[str, pd.Series | np.ndarray]], rows: int) -> np.ndarray:
    """A hash of each row's cells. Lassos are saved as these, so a change here loses them."""
    keys = np.zeros(rows, np.uint64)
    for name, cells in columns:
        hashes = pd.util.hash_pandas_object(pd.Series(cells, copy=False), index=False).to_numpy()
        keys += hashes * np.uint64(2 * zlib.crc32(name.encode(errors="replace")) + 1)
    return keys


def evenly(ordered: np.ndarray, most: int) -> np.ndarray:
    """All of them, or `most` at even steps. Equal rows lie together, so each is drawn in proportion to its copies."""
    return ordered if len(ordered) <= most else ordered[np.arange(most) * len(ordered) // most]


def sample_rows(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    order = content_order(((str(name), cells) for name, cells in frame.items()), len(frame))
    return frame.iloc[evenly(order, most)]


def matrix_order(X: np.ndarray, names: Iterable[str]) -> np.ndarray:
    """`content_order` of a matrix with a name for each dimension."""
    return content_order(zip(names, X.T, strict=True), len(X))
