"""Columns as a view sees them that sets each row's overall size, or its average rating, aside.

Such segments need not be high or low in any column as it stands, so they are named and told by these instead.
"""

from typing import NamedTuple

import numpy as np

from kmapp.prepare import Features
from kmapp.segments import weighting
from kmapp.segments.measures import as_numbers
from kmapp.segments.naming.wording import ColumnName

RELATIVE_VIEWS = ("mix", "level")
_ADDABLE = 30  # amounts whose means are further apart than this ratio are taken to be in different units
_SMALL = 0.01  # the quantile of a column's positive values that stands in for a zero, which has no logarithm


class Relative(NamedTuple):
    name: ColumnName
    values: np.ndarray  # for every row of the table; NaN where the cell is missing
    unit: str = ""


def relative_columns(features: Features, names: dict[str, ColumnName], units: dict[str, str]) -> list[Relative]:
    """Empty under any other view."""
    encoder = features.encoder
    if encoder.view not in RELATIVE_VIEWS or encoder.projection is None:
        return []
    mixed = np.count_nonzero(encoder.projection.components, axis=1) > 1
    columns = [source for source, is_mixed in zip(encoder.sources, mixed, strict=True) if is_mixed]
    if any(features.plan[column].steps for column in columns):  # told by the shares that agree, as ever
        return []
    cells = np.stack([as_numbers(features.values[column], features.plan[column].scores) for column in columns])
    missing, medians = np.isnan(cells), [_median(features, values) for values in cells]
    cells = np.where(missing, np.array(medians)[:, None], cells)
    means = np.average(cells[:, features.rows], axis=1, weights=features.weights)
    if encoder.view == "level":
        values, unit, said = cells - cells.mean(axis=0), "", "{}, against their own average"
    elif len({units.get(column, "") for column in columns}) == 1 and means.max() <= _ADDABLE * means.min():
        totals = cells.sum(axis=0)
        values, unit, said = 100 * cells / np.where(totals > 0, totals, np.nan), "%", "share of {}"
    else:
        values, unit, said = _indexes(features, cells), "", "{} for their size (index)"
    return [
        Relative(_named(names[column], said, is_share=unit == "%"), np.where(lacking, np.nan, own), unit)
        for column, own, lacking in zip(columns, values, missing, strict=True)
    ]


def _median(features: Features, values: np.ndarray) -> float:
    return float(weighting.quantiles(values[features.rows], features.weights, [0.5])[0])


def _indexes(features: Features, amounts: np.ndarray) -> np.ndarray:
    """Each amount over the geometric mean of its row's, with the column's median at 100."""
    positive = np.where(amounts > 0, amounts, np.nan)[:, features.rows]
    small = np.array([weighting.quantiles(values, features.weights, [_SMALL]) for values in positive])
    logs = np.log(np.where(amounts > 0, amounts, small))
    logs -= logs.mean(axis=0)
    return np.array([100 * np.exp(values - _median(features, values)) for values in logs])


def _named(name: ColumnName, said: str, is_share: bool) -> ColumnName:
    spoken = said.format(name.subject)
    if is_share:
        return ColumnName(name.column, spoken, spoken, f"low {spoken}", f"high {spoken}")
    low, high = (f"relatively {word} {name.subject}" for word in ("low", "high"))
    if name.is_statement:
        low, high = (f"{name.subject}: relatively {word}" for word in ("low", "high"))
    return ColumnName(name.column, spoken, f"relative {name.subject}", low, high)
