"""What scoring many rows comes to: how the segments' shares have moved, and what to check first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from kmapp.errors import Notice
from kmapp.model.saved import SavedModel
from kmapp.phrases import count, listed, number, percent

_POINTS, _PART, _ERRORS = 0.05, 0.5, 3  # a share drifts by 5 points or by half, and by three standard errors
_FEWER_CUSTOMERS = 0.9  # of the fitted number
_MANY_UNUSUAL = 0.05
_MOST_TOLD = 3


@dataclass(frozen=True, eq=False)
class Totals:
    """Those of parts of a table add up to those of the whole."""

    rows: int
    sizes: np.ndarray
    weights: np.ndarray  # by segment: the sum of the rows' weights, and of their squares; zeros if they have none
    unusual: int
    left_out: Counter[str]  # rows, by reason
    missing: Counter[str]  # cells by column, as are the next two
    unreadable: Counter[str]
    unseen: Counter[str]

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))


@dataclass(frozen=True, eq=False)
class Overview:
    model: SavedModel
    totals: Totals
    rescaled: dict[str, float]  # columns that seem to be in other units, and how many times larger their values are
    reading: tuple[Notice, ...]

    @property
    def is_weighted(self) -> bool:
        return bool(self.totals.weights.any())

    @property
    def absent(self) -> int:
        """The fewest fitted rows that can have vanished. A model holds no IDs, so it cannot tell which."""
        return max(0, sum(segment.size for segment in self.model.segments) - int(self.totals.sizes.sum()))

    def drift(self) -> pd.DataFrame:
        segments, sizes = self.model.segments, self.totals.sizes
        fitted = np.array([segment.size for segment in segments])
        then, now, rows = fitted, sizes, max(sizes.sum(), 1)
        if self.is_weighted:
            then, (now, squares) = np.array([segment.weight or 0 for segment in segments]), self.totals.weights
            rows = now.sum() ** 2 / squares.sum()  # Kish's effective number
        then, now = then / (then.sum() or 1), now / (now.sum() or 1)
        pooled = (then * fitted.sum() + now * rows) / (fitted.sum() + rows)
        chance = _ERRORS * np.sqrt(pooled * (1 - pooled) * (1 / max(fitted.sum(), 1) + 1 / rows))
        change = np.abs(now - then)
        drifted = ((change >= _POINTS) | (change >= _PART * then)) & (change > chance)
        table = {"name": self.model.names, "rows": sizes, "then": then, "now": now, "drifted": drifted}
        return pd.DataFrame(table, pd.RangeIndex(1, len(sizes) + 1))

    @property
    def headline(self) -> str:
        told = [f"Check first: {listed(self.rescaled)} may not be in the model's units."] if self.rescaled else []
        before, after = sum(segment.size for segment in self.model.segments), int(self.totals.sizes.sum())
        if self.model.rollup and after < _FEWER_CUSTOMERS * before:
            told.append(
                f"Only {count(after, 'customer')} bought in these lines, against {before:,} when the model was "
                f"fitted: at least {before - after:,} are absent, and the shares are of those who are left."
            )
        drift = self.drift().assign(fitted=[segment.size for segment in self.model.segments])
        drift = drift.loc[(drift["now"] - drift["then"]).abs().sort_values(ascending=False).index]
        changes = [
            f"{one['name']} from {percent(one['then'])} to {percent(one['now'])} "
            f"({one['fitted']:,} to {count(one['rows'], 'customer' if self.model.rollup else 'row')})"
            for one in drift[drift["drifted"]].to_dict("records")[:_MOST_TOLD]
        ]
        shares = f"The segments' {'weighted shares' if self.is_weighted else 'shares'}"
        moved = f"have drifted: {'; '.join(changes)}" if changes else "show no clear drift since the model was fitted"
        return " ".join([*told, f"{shares} {moved}."])

    @property
    def notices(self) -> tuple[Notice, ...]:
        caveats = (Notice(caveat, code="differs-from-fit") for caveat in self.model.caveats)
        return (*self.reading, *self._about_columns(), *self._about_rows(), *caveats)

    def _about_columns(self) -> Iterator[Notice]:
        for name, times in self.rescaled.items():
            size = f"{number(max(times, 1 / times))} times {'larger' if times > 1 else 'smaller'}"
            told = f"The values of '{name}' are about {size} than when the model was fitted."
            yield Notice(told, True, code="rescaled", columns=[name], advice="Check their units.")
        totals = self.totals
        for code, cells, what in (
            ("missing", totals.missing, "had no value"),
            ("unreadable", totals.unreadable, "could not be read, and counted as missing"),
            ("unseen", totals.unseen, "held a category that the model never saw"),
        ):
            if cells:
                where = listed((f"{amount:,} in '{name}'" for name, amount in cells.items()), quote="")
                told = f"{count(cells.total(), 'cell')} {what}: {where}. The column 'caveat' marks their rows."
                yield Notice(told, code != "missing", code=code, columns=cells)
        if self.model.weight_column and not self.is_weighted:
            told = f"These rows have no weights in '{self.model.weight_column}', so shares of rows are compared."
            yield Notice(told, code="unweighted", columns=[self.model.weight_column])

    def _about_rows(self) -> Iterator[Notice]:
        for reason, rows in self.totals.left_out.items():
            unintended = reason not in self.model.tailoring.reasons
            yield Notice(f"{count(rows, 'row')} got no segment: {reason}.", unintended, code="rows-left-out")
        scored = int(self.totals.sizes.sum())
        may_be_the_same = self.model.label_column and not self.model.rollup and scored >= self.absent
        if may_be_the_same and scored < _FEWER_CUSTOMERS * (scored + self.absent):
            yield Notice(
                f"{count(scored, 'row has', 'rows have')} a segment, against {scored + self.absent:,} when the model "
                f"was fitted. If this is the same table later, at least {self.absent:,} have vanished.",
                code="rows-absent",
                advice="Movement, or kmapp moves, tells which.",
            )
        if unusual := self.totals.unusual:
            many = unusual > _MANY_UNUSUAL * self.totals.rows
            told = f"{count(unusual, 'row is', 'rows are')} unlike those that the model was fitted on."
            advice = "Check that the columns have the same units as before." if many else ""
            yield Notice(told, many, code="unusual", advice=advice)

    def summary(self) -> dict[str, Any]:
        shares = self.drift().rename(columns={"rows": "size", "then": "fitted_share", "now": "share"})
        return {
            "rows": self.totals.rows,
            "rows_scored": int(self.totals.sizes.sum()),
            "rows_absent": self.absent,
            "headline": self.headline,
            "unusual": self.totals.unusual,
            "missing": dict(self.totals.missing),
            "unseen": dict(self.totals.unseen),
            "unreadable": dict(self.totals.unreadable),
            "segments": shares.reset_index(names="id").to_dict("records"),
            "notices": [str(notice) for notice in self.notices],
        }
