"""Finding each column's parameters from the rows that are fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.prepare.cells import is_flat, is_numeric
from kmapp.prepare.encoding.distribution import Distribution
from kmapp.prepare.encoding.encoder import CategoryColumn, EncodedColumn, NumberColumn
from kmapp.prepare.encoding.transforms import curve_for, mean_and_sd
from kmapp.prepare.roles.plan import ColumnPlan
from kmapp.settings.preparation import Preparation, Scale, Transform

CLIP_SDS = 4
WINSORISED = 0.01  # at either end, when the bounds are measured
NORMAL_IQR = 1.349  # standard deviations
RARE_SHARE = 0.01
MOST_LEVELS = 30  # dimensions for one category, its pool included
MOST_RARE_KEPT = 1000


@dataclass(frozen=True)
class Overshoot:
    """The values of one column that clipping pulled in."""

    rows: np.ndarray  # positions among the fitted rows
    sds: np.ndarray  # how far past the bound each was, signed


def reader_for(
    name: str, cells: pd.Series, plan: ColumnPlan, preparation: Preparation, weights: np.ndarray | None = None
) -> EncodedColumn:
    """A column that can read its cells. A number has yet to get its parameters from `estimate`."""
    if plan.kind == "empty":
        raise InputError(
            f"'{name}' has no values, so it cannot be fitted. Leave it out.", code="empty-column", column=name
        )
    weight = preparation.column_weights.get(name, 1.0)
    if plan.encoding == "category":
        # Two rows differ by 2, squared, on an average z-score and by 1 at most on a min-max scale. So do two levels.
        height = 0.5**0.5 if preparation.scale == "minmax" else 1.0
        return _with_levels(CategoryColumn(source=name, codes=plan.codes, height=height, weight=weight), cells, weights)
    return NumberColumn(
        source=name,
        date=cells.dtype.kind == "M",
        scores=plan.scores,
        codes=plan.codes,
        blank_is_zero=plan.blank_is_zero,
        weight=weight,
    )


def _with_levels(column: CategoryColumn, cells: pd.Series, weights: np.ndarray | None) -> CategoryColumn:
    """The commonest levels first. A single rare level keeps its name, since a pool of one would save nothing."""
    positions, levels = column.found_in(cells)
    known = positions >= 0
    sizes = np.bincount(positions[known], None if weights is None else np.nan_to_num(weights[known]), len(levels))
    shares = (sizes / (sizes.sum() or 1)).round(12)  # a sum's last digits follow the order of the rows
    ranked = [levels[at] for at in np.lexsort((np.array(levels, dtype=object), -shares))]
    common = int(np.count_nonzero(shares >= RARE_SHARE)) or len(levels)
    kept = len(levels) if len(levels) <= min(common + 1, MOST_LEVELS) else min(common, MOST_LEVELS - 1)
    rare = tuple(ranked[kept:]) if len(levels) - kept <= MOST_RARE_KEPT else None
    return column.changed(levels=tuple(ranked[:kept]), pooled=kept < len(levels), rare=rare)


def transform_of(name: str, cells: pd.Series, plan: ColumnPlan, preparation: Preparation) -> Transform:
    """The table's transform is for amounts: flags, dates and worded answers take only one that is set for them."""
    exempt = ("flag", "rating") if preparation.transform == "auto" else ("flag",)
    applies = is_numeric(cells) and plan.kind not in exempt
    return preparation.transforms.get(name, preparation.transform if applies else "none")


def estimate(
    column: NumberColumn, values: np.ndarray, weights: np.ndarray | None, transform: Transform, scale: Scale, clip: bool
) -> tuple[NumberColumn, Overshoot | None]:
    """Each step is estimated on the output of the one before: fill, transform, clip, scale."""
    known = Distribution.of(values, weights)
    if not len(known):
        raise InputError(
            f"'{column.source}' has no numbers in the rows to cluster. Leave it out or treat it as a category.",
            code="empty-column",
            column=column.source,
            option="treat_as",
        )
    fill, filled = known.quantile(0.5), known
    if len(known) < len(values):
        missing_weights = None if weights is None else weights[~np.isfinite(values)]
        filled = known.with_copies(fill, len(values) - len(known), missing_weights)
    if is_flat(filled.values[0], filled.values[-1]):
        return column.model_copy(update={"fill": fill, "center": 0.0 if scale == "none" else fill}), None
    curve = curve_for(column.source, filled, transform)
    shaped = filled.mapped(curve(filled.values)) if curve else filled
    bounds = _bounds(shaped) if clip else None
    column, overshoot = column.model_copy(update={"fill": fill, "curve": curve, "bounds": bounds}), None
    if bounds and (shaped.values[0] < bounds[0] or shaped.values[-1] > bounds[1]):
        within = filled.values[(shaped.values >= bounds[0]) & (shaped.values <= bounds[1])]
        overshoot = _overshoot(column, values, bounds, within[0], within[-1])
        shaped = shaped.mapped(shaped.values.clip(*bounds))
    center, spread = _center_and_spread(shaped, scale)
    return column.model_copy(update={"center": center, "scale": spread or 1.0}), overshoot


def _bounds(shaped: Distribution) -> tuple[float, float] | None:
    """Measured on winsorised values, so that an outlier cannot widen the bounds that are meant to catch it."""
    low, high = shaped.quantile(WINSORISED), shaped.quantile(1 - WINSORISED)
    if is_flat(low, high):
        return None
    mean, sd = mean_and_sd(shaped.values.clip(low, high), shaped.weights)
    return mean - CLIP_SDS * sd, mean + CLIP_SDS * sd


def _overshoot(
    column: NumberColumn, values: np.ndarray, bounds: tuple[float, float], lowest: float, highest: float
) -> Overshoot:
    """`lowest` and `highest` are the outermost values that stay within the bounds."""
    rows = np.flatnonzero((values < lowest) | (values > highest))
    rows = rows[np.isfinite(values[rows])]
    shaped, sd = column.shaped(values[rows]), (bounds[1] - bounds[0]) / (2 * CLIP_SDS)
    return Overshoot(rows, (shaped - shaped.clip(*bounds)) / sd)


def _center_and_spread(shaped: Distribution, scale: Scale) -> tuple[float, float]:
    if scale == "standard":
        return mean_and_sd(shaped.values, shaped.weights)
    if scale == "minmax":
        return float(shaped.values[0]), float(shaped.values[-1] - shaped.values[0])
    if scale == "robust":
        low, high = shaped.quantile(0.25), shaped.quantile(0.75)
        if is_flat(low, high):  # a mostly-zero column has no interquartile range
            return shaped.quantile(0.5), NORMAL_IQR * mean_and_sd(shaped.values, shaped.weights)[1]
        return shaped.quantile(0.5), high - low
    return 0.0, 1.0
