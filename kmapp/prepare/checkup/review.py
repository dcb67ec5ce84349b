"""What preparation did, in a form to look at: histograms before and after, and the rows that it touched."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.prepare.cells import is_flat
from kmapp.prepare.encoding.encoder import Encoder, NumberColumn
from kmapp.prepare.features import Features

BINS = 30
MOST_LISTED = 1000
_CURVES = {"log1p": "log1p", "signed-log": "log", "yeo-johnson": "Yeo-Johnson"}


@dataclass(frozen=True)
class Histogram:
    edges: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Change:
    column: str
    before: Histogram
    after: Histogram
    date: bool  # `before` is then in days since 1970
    steps: tuple[str, ...]


def numeric_columns(features: Features) -> list[str]:
    """The fitted columns that have a histogram, those whose shape changed first."""
    columns = [column for column in features.encoder.columns if isinstance(column, NumberColumn)]
    columns.sort(key=lambda column: (column.curve is None, column.source not in features.clipped))
    return [column.source for column in columns]


def before_and_after(features: Features, name: str) -> Change:
    """Over every fitted row. A missing value is absent before, and at the median after."""
    column = next(c for c in features.encoder.columns if c.source == name and isinstance(c, NumberColumn))
    values = column.read(features.values[name])[features.rows]
    prepared = Encoder(columns=(column,)).encode([values])[:, 0]
    known = values[np.isfinite(values)]
    steps = {
        "filled": len(known) < len(values),
        _CURVES[column.curve.name] if column.curve else "": bool(column.curve),
        "clipped": name in features.clipped,
        "scaled": (column.center, column.scale, column.weight) != (0, 1, 1),
    }
    whole = _steps_between(known)
    bins = whole + 1 if whole else BINS
    weights = features.weights if features.weight_column else None
    before = _histogram(known, None if weights is None else weights[np.isfinite(values)], bins, centred=bool(whole))
    after = _histogram(prepared, weights, BINS if column.curve else bins, centred=bool(whole) and not column.curve)
    done = tuple(step for step, applied in steps.items() if applied)
    return Change(name, before, after, column.date, done)


def _steps_between(values: np.ndarray) -> int:
    """The range of whole numbers few enough for a bar each, else 0: ordinary bins would leave a comb of empty ones."""
    span = float(np.ptp(values)) if len(values) else 0.0
    return int(span) if span <= 2 * BINS and (values == np.rint(values)).all() else 0


def _histogram(values: np.ndarray, weights: np.ndarray | None, bins: int, centred: bool) -> Histogram:
    """Weighted counts add up to the number of rows."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if is_flat(low, high):
        return Histogram(low + np.array([-0.5, 0.5]) * (abs(low) or 1.0), np.array([len(values)]))
    margin = (high - low) / (bins - 1) / 2 if centred else 0.0
    scaled = None if weights is None else weights / weights.mean()
    counts, edges = np.histogram(values - low, bins, (-margin, high - low + margin), weights=scaled)
    return Histogram(edges + low, counts)


def rows_set_aside(features: Features, frame: pd.DataFrame) -> pd.DataFrame:
    """The first rows that were not clustered, as they are in `frame`, indexed by row number and reason."""
    reasons = {row: reason for reason, rows in features.excluded.items() for row in rows[:MOST_LISTED].tolist()}
    return _listing(frame, dict(sorted(reasons.items())), "Why")


def rows_clipped(features: Features, frame: pd.DataFrame) -> pd.DataFrame:
    """Likewise for rows that had a value pulled in, a distant group among them first."""
    group = features.distant_group[:MOST_LISTED]
    shown = np.concatenate([group, np.setdiff1d(features.clipped_rows, features.distant_group)])[:MOST_LISTED]
    columns = defaultdict(list)
    for name, rows in features.clipped.items():
        for row in np.intersect1d(rows, shown).tolist():
            columns[row].append(name)
    notes = {row: ", ".join(columns[row]) for row in shown.tolist()}
    notes |= {row: f"{notes[row]} (distant group)" for row in group.tolist()}
    return _listing(frame, notes, "Clipped in")


def _listing(frame: pd.DataFrame, notes: dict[int, str], title: str) -> pd.DataFrame:
    rows = list(notes)[:MOST_LISTED]
    index = pd.MultiIndex.from_arrays([[row + 1 for row in rows], [notes[row] for row in rows]], names=["Row", title])
    return frame.iloc[rows].set_axis(index)
