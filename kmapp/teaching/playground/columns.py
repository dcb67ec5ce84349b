"""Two columns of a table as points on the board."""

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.teaching.playground.scene import MOST_POINTS, Axes, Pane, Scene, Start
from kmapp.teaching.playground.shapes import WORLD, on_board

_FILLED = 0.92  # the share of the board's width or height that the points may span


def drawable(frame: pd.DataFrame) -> list[str]:
    numbers = frame.select_dtypes("number")
    return list(numbers.columns[numbers.max() > numbers.min()])


def scene_of_columns(frame: pd.DataFrame, across: str, up: str) -> Scene:
    """Both columns get the same standard deviation, so distances and the inertia are those of a standardised fit."""
    values = frame[[across, up]].to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) > MOST_POINTS:
        values = values[np.random.default_rng(0).choice(len(values), MOST_POINTS, replace=False)]
    if not len(values) or not np.ptp(values, axis=0).all():
        raise InputError(f"Too few rows have both '{across}' and '{up}' for them to vary. Choose other columns.")
    spreads, middle = values.std(axis=0), (values.min(axis=0) + values.max(axis=0)) / 2
    ticks = spreads * (np.ptp(values, axis=0) / spreads / WORLD).max() / _FILLED
    origin = middle - ticks * WORLD / 2
    axes = Axes((across, up), ticks.tolist(), origin.tolist())
    start = Start(on_board((values - origin) / ticks), units=tuple((ticks / spreads).tolist()))
    return Scene((Pane(start),), axes=axes)
