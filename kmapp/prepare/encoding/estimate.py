"""Finding each column's parameters from the rows that are fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.prepare.cells import is_numeric
from kmapp.prepare.encoding.encoder import CategoryColumn, EncodedColumn, NumberColumn
from kmapp.prepare.encoding.transforms import Curve, curve_for, mean_and_sd
from kmapp.prepare.roles.assigning import ColumnPlan
from kmapp.prepare.roles.examining import is_flat, sorted_finite
from kmapp.settings.preparation import Preparation, Scale, Transform

CLIP_SDS = 4
RARE_SHARE = 0.01
MOST_LEVELS = 30  # dimensions for one category, its pool included
MOST_RARE_KEPT = 1000


@dataclass(frozen=True)
class Overshoot:
    """The values of one column that clipping pulled in."""

    rows: np.ndarray  # positions among the fitted rows
    sds: np.ndarray  # how far past the bound each was, signed


def reader_for(name: str, cells: pd.Series, plan: ColumnPlan, preparation: Preparation) -> EncodedColumn:
    """A column that can read its cells. A number has yet to get its parameters from `estimate`."""
    if plan.kind == "empty":
        raise InputError(f"'{name}' has no values, so it cannot be fitted. Leave it out.")
    weight = preparation.column_weights.get(name, 1.0)
    if plan.encoding == "category":
        # Two rows differ by 2, squared, on an average z-score and by 1 at most on a min-max scale. So do two levels.
        height = 0.5**0.5 if preparation.scale == "minmax" else 1.0
        return _with_levels(CategoryColumn(source=name, codes=plan.codes, height=height, weight=weight), cells)
    return NumberColumn(
        source=name,
        date=cells.dtype.kind == "M",
        scores=plan.scores,
        codes=plan.codes,
        blank_is_zero=plan.blank_is_zero,
        weight=weight,
    )


def _with_levels(column: CategoryColumn, cells: pd.Series) -> CategoryColumn:
    positions, levels = column.found_in(cells)
    counts = np.bincount(positions[positions >= 0], minlength=len(levels))
    order = np.lexsort((np.array(levels, dtype=object), -counts))
    kept = int(np.count_nonzero(counts >= RARE_SHARE * counts.sum())) or len(levels)
    kept = len(levels) if len(levels) <= min(kept + 1, MOST_LEVELS) else min(kept, MOST_LEVELS - 1)
    rare = tuple(levels[at] for at in order[kept:]) if len(levels) - kept <= MOST_RARE_KEPT else None
    return column.changed(levels=tuple(levels[at] for at in order[:kept]), pooled=kept < len(levels), rare=rare)


def transform_of(name: str, cells: pd.Series, plan: ColumnPlan, preparation: Preparation) -> Transform:
    """The table's transform is for amounts: flags, dates and worded answers take only one that is set for them."""
    applies = is_numeric(cells) and plan.kind != "flag" and (plan.kind != "rating" or preparation.transform != "auto")
    return preparation.transforms.get(name, preparation.transform if applies else "none")


def estimate(
    column: NumberColumn, values: np.ndarray, weights: np.ndarray | None, transform: Transform, scale: Scale, clip: bool
) -> tuple[NumberColumn, Overshoot | None]:
    """Each step is estimated on the output of the one before: fill, transform, clip, scale."""
    ordered = sorted_finite(values)
    if not len(ordered):
        raise InputError(
            f"'{column.source}' has no numbers in the rows to cluster. Leave it out or treat it as a category."
        )
    fill = _quantile(ordered, 0.5)
    if len(ordered) < len(values):
        ordered = np.insert(ordered, ordered.searchsorted(fill), np.full(len(values) - len(ordered), fill))
        values = np.where(np.isfinite(values), values, fill)
    if is_flat(ordered[0], ordered[-1]):
        return column.model_copy(update={"fill": fill, "center": 0.0 if scale == "none" else fill}), None
    curve = curve_for(column.source, ordered, transform)
    shaped = curve(values) if curve else values
    bounds = _bounds(shaped, _quantile(ordered, 0.01, curve), _quantile(ordered, 0.99, curve)) if clip else None

    def quantile(share: float) -> float:
        value = _quantile(ordered, share, curve)
        return min(max(value, bounds[0]), bounds[1]) if bounds else value

    overshoot = None
    if bounds and (_quantile(ordered, 0, curve) < bounds[0] or _quantile(ordered, 1, curve) > bounds[1]):
        clipped = shaped.clip(*bounds)
        rows = np.flatnonzero(clipped != shaped)
        overshoot = Overshoot(rows, (shaped[rows] - clipped[rows]) * (2 * CLIP_SDS / (bounds[1] - bounds[0])))
        shaped = clipped
    center, spread = _center_and_spread(shaped, weights, quantile, scale)
    found = {"fill": fill, "curve": curve, "bounds": bounds, "center": center, "scale": spread or 1.0}
    return column.model_copy(update=found), overshoot


def _quantile(ordered: np.ndarray, share: float, curve: Curve | None = None) -> float:
    """As numpy.quantile. A curve keeps the order, so only the two values either side need to go through it."""
    position = share * (len(ordered) - 1)
    pair = ordered[int(position) : int(position) + 2]
    below, above = (curve(pair) if curve else pair)[[0, -1]].tolist()
    return below + (above - below) * (position % 1)


def _bounds(shaped: np.ndarray, low: float, high: float) -> tuple[float, float] | None:
    """Measured on winsorised values, so that an outlier cannot widen the bounds that are meant to catch it."""
    if is_flat(low, high):
        return None
    mean, sd = mean_and_sd(shaped.clip(low, high))
    return mean - CLIP_SDS * sd, mean + CLIP_SDS * sd


def _center_and_spread(
    shaped: np.ndarray, weights: np.ndarray | None, quantile: Callable[[float], float], scale: Scale
) -> tuple[float, float]:
    if scale == "standard":
        return mean_and_sd(shaped, weights)
    if scale == "minmax":
        return quantile(0), quantile(1) - quantile(0)
    if scale == "robust":
        low, high = quantile(0.25), quantile(0.75)
        # A mostly-zero column has no interquartile range; a normal column's is 1.349 standard deviations.
        return quantile(0.5), 1.349 * mean_and_sd(shaped, weights)[1] if is_flat(low, high) else high - low
    return 0.0, 1.0
