"""How large a cluster may be, and what to say when that cannot be."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kmapp.errors import InputError
from kmapp.phrases import count, number
from kmapp.settings import Fitting

_ROUNDING = 1e-9  # of a share times a total, or of a sum


@dataclass(frozen=True, eq=False)
class Limits:
    amounts: np.ndarray  # what each row adds to its cluster's size; never negative
    low: float = 0.0
    high: float = math.inf
    column: str | None = None  # that the amounts come from; None counts rows
    equal: bool = False  # as nearly as whole rows allow

    @classmethod
    def of(cls, fitting: Fitting, rows: int, amounts: np.ndarray | None = None) -> Self:
        """As the settings give them, whatever k is. Without `amounts`, sizes count rows."""
        if fitting.equal_sizes and (fitting.min_size or fitting.max_size):
            told = "Equal sizes leave no room for a least or a greatest size. Give one or the other."
            raise InputError(told, code="size-limits", option="equal_sizes")
        total = rows if amounts is None else float(amounts.sum())
        given = fitting.min_size or 0.0, fitting.max_size or math.inf
        low, high = (size * total if size < 1 else size for size in given)
        if amounts is None:
            low, high = float(np.ceil(low - _ROUNDING)), float(np.floor(high + _ROUNDING))
            limits = cls(np.ones(rows), low, high, None, fitting.equal_sizes)
        else:
            limits = cls(amounts, low, high, fitting.size_by or "the amounts", fitting.equal_sizes)
        if low > high or not high:
            raise InputError(
                f"No size is at least {limits.text(low)} and at most {limits.text(high)}. Widen the limits.",
                code="size-limits",
                option="max_size",
            )
        return limits

    @property
    def total(self) -> float:
        return float(self.amounts.sum())

    def text(self, size: float) -> str:
        return count(int(size), "row") if self.column is None else f"{number(size)} of '{self.column}'"

    def sizes(self, labels: np.ndarray, k: int) -> np.ndarray:
        return np.bincount(labels, self.amounts, k)

    def aims(self, k: int) -> tuple[float, float]:
        """The nearest bounds that k clusters could meet if rows could be divided. No cluster may be empty."""
        even = self.total / k
        below, above = (math.floor(even), math.ceil(even)) if self.column is None else (even, even)
        if self.equal:
            return below, above
        smallest = float(self.amounts.min(where=self.amounts > 0, initial=math.inf))
        return min(max(self.low, smallest), below), min(max(self.high, above), self.total)

    def excess(self, sizes: np.ndarray) -> np.ndarray:
        """How far each size is over the greatest, or (below zero) under the least."""
        beyond = sizes - sizes.clip(self.low, self.high)
        return np.where(np.abs(beyond) > _ROUNDING * sizes.mean(), beyond, 0.0)

    def are_met_by(self, labels: np.ndarray, k: int) -> bool:
        bounds = self.aims(k) if self.equal else (self.low, self.high)
        return not replace(self, low=bounds[0], high=bounds[1]).excess(self.sizes(labels, k)).any()

    def on(self, amounts: np.ndarray) -> Self:
        """The same shares of other rows, such as a sample."""
        scale = float(amounts.sum()) / self.total
        low, high = self.low * scale, self.high * scale if scale else math.inf
        if self.column is None and (amounts == 1).all():
            return replace(self, amounts=amounts, low=float(np.floor(low)), high=float(np.ceil(high)))
        return replace(self, amounts=amounts, low=low, high=high, column=self.column or "rows")

    def widened(self, sizes: np.ndarray) -> Self:
        """Just enough to take in these sizes, and then to the digits that a message shows."""
        low = self.low if sizes.min() >= self.low else _shown(sizes.min(), math.floor)
        return replace(self, low=low, high=self.high if sizes.max() <= self.high else _shown(sizes.max(), math.ceil))

    def nearest_k(self, k: int) -> int:
        """The number of clusters nearest to k that the total allows, or k if there is none."""
        fewest = math.ceil(self.total / self.high - _ROUNDING) if self.high else math.inf
        most = math.floor(self.total / self.low + _ROUNDING) if self.low else math.inf
        return int(min(max(k, fewest), most)) if max(fewest, 1) <= min(most, len(self.amounts)) else k

    def refusal(self, k: int, low: float, high: float) -> InputError:
        """`low` and `high` are the nearest limits that can be met."""
        asked = [f"at least {self.text(self.low)}"] if self.low else []
        asked += [f"at most {self.text(self.high)}"] if self.high < math.inf else []
        nearest = [f"a least size of {self.text(low)}" if low else "no least size"] if low < self.low else []
        nearest += [f"a greatest size of {self.text(high)}"] if high > self.high else []
        other_k = f", or k = {self.nearest_k(k)}" if self.nearest_k(k) != k and self.column is None else ""
        return InputError(
            f"{self.text(self.total)} could not be divided into {count(k, 'segment')} of {' and '.join(asked)}. "
            f"The nearest that can be met is {' and '.join(nearest)}{other_k}.",
            code="size-limits",
            option="min_size" if low < self.low else "max_size",
        )


def _shown(size: float, rounded: Callable[[float], int]) -> float:
    """To three significant digits."""
    step = 10.0 ** (math.floor(math.log10(size)) - 2) if size else 1.0
    return rounded(size / step) * step
