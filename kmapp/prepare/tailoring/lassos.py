"""Rows that were picked on a map, known by a hash of their cells: a sorted table keeps them, and no cell is stored."""

import base64

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_days, as_numbers, is_numeric
from kmapp.prepare.roles.headers import added_by_export
from kmapp.prepare.sampling import content_keys
from kmapp.settings.preparation import LassoAction

REASONS: dict[str, str] = {"leave-out": "left out on the map", "keep-only": "outside the rows kept on the map"}
_KEY_BYTES = 6  # eight letters a row; among a million rows, a lasso of 10,000 takes in a stranger once in 28,000 times


def lasso(action: LassoAction, frame: pd.DataFrame, rows: np.ndarray) -> str:
    """An entry for the setting `lassos`. Identical rows are picked together."""
    return f"{action}:{as_letters(np.unique(row_keys(frame.iloc[rows])))}"


def unpacked(entry: str) -> tuple[str, np.ndarray]:
    """Its action, and the keys of its rows."""
    action, _, letters = entry.partition(":")
    return action, as_keys(letters)


def as_letters(keys: np.ndarray) -> str:
    packed = keys.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_KEY_BYTES]
    return base64.urlsafe_b64encode(packed.tobytes()).decode()


def as_keys(letters: str) -> np.ndarray:
    packed = np.frombuffer(base64.urlsafe_b64decode(letters), np.uint8).reshape(-1, _KEY_BYTES)
    return np.pad(packed, ((0, 0), (0, 8 - _KEY_BYTES))).view("<u8").ravel()


def described(entry: str) -> str:
    action, keys = unpacked(entry)
    rows = f"{len(keys):,} lassoed {'row' if len(keys) == 1 else 'rows'}"
    return f"Leave out {rows}" if action == "leave-out" else f"Keep only {rows}"


def row_keys(frame: pd.DataFrame) -> np.ndarray:
    """The same whatever the order of the columns, and in an export of the table."""
    results = added_by_export(list(frame.columns))
    columns = ((str(name), _comparable(cells)) for name, cells in frame.items() if name not in results)
    return content_keys(columns, len(frame)) >> np.uint64(64 - 8 * _KEY_BYTES)


def _comparable(cells: pd.Series) -> pd.Series | np.ndarray:
    """One blank in another row turns whole numbers into floats, and true and false into text."""
    if not is_numeric(cells) and cells.dtype.kind != "M":
        return cells.astype("str")
    numbers = as_numbers(cells) if is_numeric(cells) else as_days(cells)
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0)
