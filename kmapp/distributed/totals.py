"""Sums over every row, which put exact sizes, means and shares in place of the sample's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import kernel
from kmapp.engine.rows import read_only
from kmapp.phrases import as_written
from kmapp.prepare import ColumnPlan, Features
from kmapp.prepare.values import interpreted
from kmapp.segments.measures import OTHER, Measure, as_numbers
from kmapp.segments.profiles import Profiles

_ROWS, _WEIGHT, _FIRST_SUM = range(3)  # the lines of a column's totals


@dataclass(frozen=True)
class Summed:
    """A column to add up, with a line per measure: its levels, or one None for its numbers."""

    column: str
    levels: tuple[str | None, ...]
    plan: ColumnPlan

    @classmethod
    def of(cls, profiles: Profiles, features: Features) -> list[Self]:
        found = profiles.by_column.items()
        return [cls(name, tuple(m.level for m in some), features.plan[name]) for name, some in found if some]

    def totals(self, frame: pd.DataFrame, labels: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
        """By cluster: the rows that have a value, their weight, then a weighted sum per measure."""
        values = interpreted(frame[[self.column]], {self.column: self.plan})[self.column]
        totals = np.zeros((_FIRST_SUM + len(self.levels), k))
        if self.levels == (None,):
            _add_up(read_only(as_numbers(values, self.plan.scores)), labels, weights, totals)
            return totals
        codes, found = pd.factorize(values)
        lines = {level: at for at, level in enumerate(self.levels, _FIRST_SUM)}
        unmeasured = lines.get(OTHER, _WEIGHT)  # such as a no; the line of weights is filled in afterwards
        line = np.array([lines.get(as_written(level), unmeasured) for level in found.tolist()], int)
        counted = (codes >= 0) & (labels >= 0)
        cells = line[codes[counted]] * k + labels[counted]
        totals += np.bincount(cells, weights[counted], totals.size).reshape(totals.shape)
        totals[_WEIGHT], totals[_ROWS] = totals.sum(axis=0), np.bincount(labels[counted], minlength=k)
        return totals


@kernel
def _add_up(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(values)):
        if labels[row] >= 0 and np.isfinite(values[row]):
            totals[_ROWS, labels[row]] += 1
            totals[_WEIGHT, labels[row]] += weights[row]
            totals[_FIRST_SUM, labels[row]] += weights[row] * values[row]


class Totals(NamedTuple):
    """Of one batch of rows."""

    sizes: np.ndarray  # (3, k): rows, their weight, and the sum of their squared weights
    columns: dict[str, np.ndarray]


def totals_of(summed: list[Summed], frame: pd.DataFrame, labels: np.ndarray, weights: np.ndarray, k: int) -> Totals:
    """`labels` and `weights` have a value for every row of the frame."""
    sizes = np.array([np.bincount(labels + 1, sums, k + 1)[1:] for sums in (None, weights, np.square(weights))])
    return Totals(sizes, {one.column: one.totals(frame, labels, weights, k) for one in summed})


def exact_profiles(sampled: Profiles, batches: Sequence[Totals]) -> Profiles:
    """Percentiles and ranks stay those of the sample."""
    sizes, weights, squared_weights = np.sum([batch.sizes for batch in batches], axis=0)
    totals = {name: np.sum([batch.columns[name] for batch in batches], axis=0) for name in batches[0].columns}

    def exact(measure: Measure, line: int) -> Measure:
        rows, weight, sums = (np.append(one, one.sum()) for one in totals[measure.column][[_ROWS, _WEIGHT, line]])
        mean = sums / np.where(weight > 0, weight, np.nan)
        effect_size = measure.effect_size if measure.level is None else np.nan_to_num(mean[:-1] - mean[-1])
        return replace(measure, counts=rows.astype(int), weights=weight, mean=mean, effect_size=effect_size)

    by_column = {
        name: tuple(exact(measure, line) for line, measure in enumerate(some, _FIRST_SUM))
        for name, some in sampled.by_column.items()
    }
    return replace(
        sampled, sizes=sizes.astype(int), weights=weights, squared_weights=squared_weights, by_column=by_column
    )
