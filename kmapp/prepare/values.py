"""A table's cells as the plan understands them, for the fit and the profiles alike."""

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_days, as_numbers, as_scores, as_ticked, is_numeric, without_codes
from kmapp.prepare.roles.plan import ColumnPlan


def interpreted(frame: pd.DataFrame, plan: dict[str, ColumnPlan]) -> pd.DataFrame:
    """Codes become missing, tick boxes yes or no, a scale's labelled ends numbers, and blank parts of a whole 0."""
    changed = {name: _interpreted(frame[name], column) for name, column in plan.items() if _needs_it(column)}
    if not changed:
        return frame
    return pd.DataFrame({name: changed.get(str(name), cells) for name, cells in frame.items()}, copy=False)


def _needs_it(column: ColumnPlan) -> bool:
    return bool(column.codes) or column.is_tick_box or column.shown_as_scores or column.blank_is_zero


def _interpreted(cells: pd.Series, column: ColumnPlan) -> pd.Series:
    if column.is_tick_box:
        return as_ticked(cells)
    if cells.dtype.kind == "M":
        return cells.mask(np.isin(np.floor(as_days(cells)), column.codes))
    numbers = as_scores(cells, column.scores) if column.scores and not is_numeric(cells) else as_numbers(cells)
    if column.blank_is_zero:
        numbers = np.where(np.isnan(numbers), 0.0, numbers)
    return pd.Series(without_codes(pd.Series(numbers), column.codes), cells.index)
