"""A column's distinct numbers with their counts, and the patterns in them. None depends on the order of the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmapp.prepare.cells import sorted_finite

QUICK_LOOK = 64  # values; most columns that are not whole show it at once
EVEN_WITHIN = 1.95  # Kolmogorov's statistic times the root of n, which a uniform sample passes once in a thousand
VERY_EVEN_WITHIN = 1.0  # and three times in ten
ALWAYS_EVEN_WITHIN = 0.03  # in a long column, a few skipped stretches are no sign of a measurement
RAGGED_SDS = 4
FEWEST_RECURRENCES = 3
THINLY_USED = 0.05  # of the whole numbers between the quartiles
THIN_TAIL = 0.2  # the last count, relative to the peak
PADDED_WIDTHS, MOST_PADDED = (5, 6, 7), 1 / 3  # digits, and the share of rows, of codes that began with 0


@dataclass(frozen=True, eq=False)
class Tally:
    values: np.ndarray  # ascending
    counts: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray) -> Self:
        ordered = sorted_finite(numbers)
        starts = np.ones(len(ordered) + 1, bool)
        np.not_equal(ordered[1:], ordered[:-1], out=starts[1:-1])
        if starts.all():
            return cls(ordered, np.broadcast_to(1, len(ordered)))
        edges = np.flatnonzero(starts)
        return cls(ordered[edges[:-1]], np.diff(edges))

    def without(self, codes: tuple[float, ...]) -> "Tally":
        if not codes:
            return self
        real = ~np.isin(self.values, codes)
        return Tally(self.values[real], self.counts[real])

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return float(self.values.mean() if self.total == len(self) else self.values @ self.counts / self.total)

    def at_ranks(self, ranks: list[int]) -> list[float]:
        """What these positions of the sorted column hold."""
        positions = ranks if self.total == len(self) else np.cumsum(self.counts).searchsorted(ranks, "right")
        return self.values[positions].tolist()

    @property
    def is_whole(self) -> bool:
        return all((part == np.rint(part)).all() for part in (self.values[:QUICK_LOOK], self.values))

    # The rest is for whole numbers.

    @property
    def span(self) -> float:
        """How many whole numbers lie from the lowest to the highest."""
        return float(self.values[-1] - self.values[0] + 1)

    @cached_property
    def width(self) -> int:
        """The number of digits if every value has as many, and else 0. Long codes may have lost a leading 0."""
        shortest, longest = (len(f"{value:.0f}") for value in self.values[[0, -1]])
        if self.values[0] < 0 or shortest == longest:
            return longest if self.values[0] >= 0 else 0
        short = self.counts[: self.values.searchsorted(10.0 ** (longest - 1))].sum()
        padded = shortest == longest - 1 and longest in PADDED_WIDTHS and short <= MOST_PADDED * self.total
        return longest if padded and self.is_scattered else 0

    @cached_property
    def is_rounded(self) -> bool:
        """Most values end in 0 or 5, or in 9, as amounts that people set or report do."""
        last_digits = self.values % 10
        return bool(np.mean(last_digits % 5 == 0) > 0.5 or np.mean(last_digits == 9) > 0.5)

    @property
    def repeats_by_chance(self) -> float:
        """How many repeats measuring would have given at the least: the birthday problem."""
        return self.total - self.span * -np.expm1(-self.total / self.span)

    @cached_property
    def _unevenness(self) -> float:
        """Kolmogorov's distance between the distinct values and an even spread over their range."""
        reached = (self.values - self.values[0]) / (self.values[-1] - self.values[0])
        return float(np.abs(reached - np.linspace(0, 1, len(self))).max())

    @property
    def is_even(self) -> bool:
        """With no hump and no tail."""
        return bool(self._unevenness < max(EVEN_WITHIN / len(self) ** 0.5, ALWAYS_EVEN_WITHIN))

    @property
    def is_very_even(self) -> bool:
        return bool(self._unevenness < max(VERY_EVEN_WITHIN / len(self) ** 0.5, ALWAYS_EVEN_WITHIN))

    @property
    def is_balanced(self) -> bool:
        """Every value occurs equally often, which only a design brings about."""
        return bool(self.counts.min() == self.counts.max() > 1)

    @cached_property
    def is_scattered(self) -> bool:
        """Most rows' values recur, though the numbers around them never occur, as in a register."""
        recurring, holes = self.counts >= FEWEST_RECURRENCES, np.diff(self.values) > 1
        beside_hole = np.append(holes, False) | np.append(False, holes)
        lower, upper = self.at_ranks([self.total // 4, 3 * self.total // 4])
        in_use = np.count_nonzero((self.values >= lower) & (self.values <= upper)) / (upper - lower + 1)
        apart = recurring if in_use < THINLY_USED else recurring & beside_hole
        return bool(self.counts[apart].sum() > self.total / 2)

    @cached_property
    def is_ragged(self) -> bool:
        """The counts go down and up again, more than once and beyond chance, and not by heaping on round numbers."""
        roots = 2 * np.sqrt(self.counts[self.values % 5 != 0])  # a count's root has a standard deviation of a half
        depths = np.minimum(roots[:-2], roots[2:]) - roots[1:-1]
        return bool(np.count_nonzero(depths > RAGGED_SDS) >= max(2, len(self) / 8))

    @property
    def tails_off(self) -> bool:
        """From 0, the counts rise to one peak and then fall to a thin tail, as counts of events do."""
        peak = int(self.counts.argmax())
        one_peak = (np.diff(self.counts[: peak + 1]) >= 0).all() and (np.diff(self.counts[peak:]) <= 0).all()
        return bool(self.values[0] == 0 and one_peak and self.counts[-1] < THIN_TAIL * self.counts[peak])
