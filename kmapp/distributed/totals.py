"""Sums over every row, which put exact sizes, means and shares in place of the sample's."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import kernel
from kmapp.engine.rows import read_only
from kmapp.phrases import as_written
from kmapp.prepare import ColumnPlan, Features
from kmapp.prepare.values import interpreted
from kmapp.segments.profiles import OTHER, Measure, Profiles, as_numbers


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

    def totals(self, frame: pd.DataFrame, labels: np.ndarray, k: int) -> np.ndarray:
        """By cluster: how many rows have a value, then a sum per measure."""
        values = interpreted(frame[[self.column]], {self.column: self.plan})[self.column]
        totals = np.zeros((1 + len(self.levels), k))
        if self.levels == (None,):
            _add_up(read_only(as_numbers(values)), labels, totals)
            return totals
        codes, found = pd.factorize(values)
        lines = {level: at for at, level in enumerate(self.levels, 1)}
        names = map(as_written, found.tolist())
        line = np.array([lines.get(name, lines.get(OTHER, 0)) for name in names], int)
        counted = (codes >= 0) & (labels >= 0)
        totals += np.bincount(line[codes[counted]] * k + labels[counted], minlength=totals.size).reshape(totals.shape)
        totals[0] = totals.sum(axis=0)
        return totals


@kernel
def _add_up(values: np.ndarray, labels: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(values)):
        if labels[row] >= 0 and np.isfinite(values[row]):
            totals[0, labels[row]] += 1
            totals[1, labels[row]] += values[row]


def exact_profiles(sampled: Profiles, sizes: np.ndarray, totals: dict[str, np.ndarray]) -> Profiles:
    """Percentiles and ranks stay those of the sample."""

    def exact(measure: Measure, line: int) -> Measure:
        counts, sums = (np.append(found, found.sum()) for found in totals[measure.column][[0, line]])
        mean = sums / np.where(counts > 0, counts, np.nan)
        effect_size = measure.effect_size if measure.level is None else np.nan_to_num(mean[:-1] - mean[-1])
        return replace(measure, counts=counts.astype(int), mean=mean, effect_size=effect_size)

    by_column = {
        name: tuple(exact(measure, line) for line, measure in enumerate(some, 1))
        for name, some in sampled.by_column.items()
    }
    return replace(sampled, sizes=sizes, by_column=by_column)
