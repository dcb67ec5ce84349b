"""Who stayed, moved, arrived and left: as tables, a list and a sentence."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io.layout.header import unique_names
from kmapp.lexicon.naming import ROW_NOUNS
from kmapp.model.saved import SavedModel
from kmapp.phrases import percent

NEW, LOST, NO_SEGMENT = "New", "Lost", "No segment"
STAYED, MOVED, ARRIVED, LEFT, UNPLACED = FATES = ("stayed", "moved", "arrived", "left", "no segment")
ABSENT = -2  # the label of a row that a period lacks; one that it has, with no segment, has -1


@dataclass(frozen=True, eq=False)
class Moves:
    """Movement between segments from one period to another. It comes from `Model.moves`.

    Attributes
    ----------
    periods : tuple of str
        The names of all, earliest first.
    between : pair of str
        The two that are compared.
    id_column, value_columns, weight_column
        What rows are followed, valued and weighted by.
    notices : tuple of Notice
        What was decided, and what to check.

    Examples
    --------
    >>> import kmapp
    >>> lines = kmapp.load_sample("transactions")
    >>> moves = kmapp.analyze(lines, kind="transactions", period_days=180, k=3).model.moves(lines)
    >>> moves.table.index[-1], moves.table.columns[-1], moves.value_columns
    ('New', 'Lost', ('Spend',))
    """

    model: SavedModel = field(repr=False)
    periods: tuple[str, ...]
    between: tuple[str, str]
    id_column: str
    value_columns: tuple[str, ...]
    unit: str
    weight_column: str | None
    sources: tuple[str, ...]
    notices: tuple[Notice, ...] = field(repr=False)
    _pairs: pd.DataFrame = field(repr=False)  # an ID's id, label, weight and value, each _before and _after
    _counts: np.ndarray = field(repr=False)  # periods x segments
    _weights: np.ndarray = field(repr=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Counts of rows, from (rows) to (columns), by name, with the row "New" and the column "Lost".

        "No segment" appears if a row that is in both periods has a segment in only one.
        """
        return self._crossed(None)

    @cached_property
    def weighted(self) -> pd.DataFrame:
        """`table` in weights: a row's earlier one, or a new row's own. Without weights, the counts."""
        if not self.weight_column:
            return self.table
        return self._crossed(self._weight)

    @cached_property
    def value_before(self) -> pd.DataFrame | None:
        """`table` in what the rows were worth in the earlier period, weighted as they were then."""
        return self._crossed(self._worth("before")) if self.value_columns else None

    @cached_property
    def value_after(self) -> pd.DataFrame | None:
        """`table` in what the rows are worth in the later period, weighted as they are then."""
        return self._crossed(self._worth("after")) if self.value_columns else None

    @cached_property
    def totals(self) -> pd.DataFrame:
        """For those who stayed, moved, arrived and left: `rows`, `weight`, `value_before` and `value_after`."""
        amounts = {"rows": pd.Series(1, self._pairs.index), "weight": self._weight}
        if self.value_columns:
            amounts |= {f"value_{side}": self._worth(side) for side in ("before", "after")}
        totals = pd.DataFrame(amounts)[self._counted].groupby(self._fates[self._counted]).sum()
        return totals.reindex([fate for fate in FATES if fate != UNPLACED or fate in totals.index], fill_value=0)

    @property
    def sizes(self) -> pd.DataFrame:
        """Each segment's rows in every period."""
        return pd.DataFrame(self._counts.T, self._names, list(self.periods))

    @property
    def shares(self) -> pd.DataFrame:
        """Each segment's share of every period, weighted where rows are."""
        weights = pd.DataFrame(self._weights.T, self._names, list(self.periods))
        return weights / weights.sum()

    @property
    def noun(self) -> str:
        """What the rows are, in the plural."""
        found = re.fullmatch(ROW_NOUNS, re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", self.id_column).lower())
        if found:
            return re.sub("y$", "ie", found[1]) + "s"
        return "customers" if self.model.rollup else "rows"

    def amounts(self, of: str = "rows") -> pd.DataFrame:
        """`weighted` for "rows", or else "value_before" or "value_after"."""
        table = {"rows": self.weighted, "value_before": self.value_before, "value_after": self.value_after}.get(of)
        if table is None:
            told = f"There is no table of '{of}'. Ask for rows, or with a value column value_before or value_after."
            raise InputError(told, code="bad-setting", option="of")
        return table

    def rows(self) -> pd.DataFrame:
        """Every ID of either period, with what became of it, its segments and its value."""
        pairs, listing = self._pairs, dict[str, Any](movement=self._fates)
        for side in ("before", "after"):
            labels = pairs[f"label_{side}"].clip(lower=-1).to_numpy()
            listing[f"segment_{side}"] = pd.arrays.IntegerArray(labels + np.int64(1), labels < 0)
            listing[f"segment_name_{side}"] = pd.array(list(self.model.names), "str").take(labels, allow_fill=True)
        for part, shown in (("value", self.value_columns), ("weight", self.weight_column)):
            if shown:
                listing |= {name: pairs[name] for name in (f"{part}_before", f"{part}_after")}
        (title,) = unique_names([self.id_column], taken=listing)
        return pd.DataFrame({title: pairs["id_before"].fillna(pairs["id_after"]), **listing})

    def headline(self, noun: str = "") -> str:
        """What became of the earlier period's rows, and how many arrived. `noun` is what to call them."""
        noun, k = noun or self.noun, len(self._names)
        earlier, weights = self.weighted.iloc[:k].to_numpy().sum() or 1, self.totals["weight"]
        stayed, moved, left = (percent(weights[fate] / earlier) for fate in (STAYED, MOVED, LEFT))
        arrived = self.totals["rows"][ARRIVED]
        if not (arrived or self.totals["rows"][LEFT]):
            return f"{stayed} of {noun} stayed in their segment and {moved} moved; none left or arrived"
        return f"{stayed} of {noun} stayed in their segment, {moved} moved and {left} left; {arrived:,} arrived"

    def summary(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        tables = {"table": self.table, "weighted": self.weighted if self.weight_column else None}
        tables |= {"value_before": self.value_before, "value_after": self.value_after, "totals": self.totals}
        tables |= {"sizes": self.sizes, "shares": self.shares.fillna(0)}
        return {
            "headline": self.headline(),
            "periods": list(self.periods),
            "between": list(self.between),
            "id_column": self.id_column,
            "value_columns": list(self.value_columns),
            **{name: table.to_dict("index") for name, table in tables.items() if table is not None},
            "notices": [str(notice) for notice in self.notices],
        }

    @cached_property
    def _names(self) -> list[str]:
        """A segment may be called "Lost" itself, or as another is. Its number then tells it apart."""
        names = self.model.names
        every = [*names, NEW, LOST, NO_SEGMENT]
        return [f"{name} (segment {at})" if every.count(name) > 1 else name for at, name in enumerate(names, 1)]

    @cached_property
    def _counted(self) -> pd.Series:
        return (self._pairs["label_before"] >= 0) | (self._pairs["label_after"] >= 0)

    @cached_property
    def _fates(self) -> pd.Series:
        before, after = self._pairs["label_before"], self._pairs["label_after"]
        cases = [(before == -1) | (after == -1), before == ABSENT, after == ABSENT, before == after]
        codes = np.select(cases, [FATES.index(fate) for fate in (UNPLACED, ARRIVED, LEFT, STAYED)], FATES.index(MOVED))
        return pd.Series(pd.array(list(FATES), "str").take(codes))

    @property
    def _weight(self) -> pd.Series:
        return self._pairs["weight_before"].fillna(self._pairs["weight_after"])

    def _worth(self, side: str) -> pd.Series:
        return (self._pairs[f"value_{side}"] * self._pairs[f"weight_{side}"]).fillna(0)

    def _crossed(self, amounts: pd.Series | None) -> pd.DataFrame:
        """Labels of -1 and -2 wrap round to the two places after the segments."""
        k, counted = len(self._names), self._counted
        before, after = (self._pairs[f"label_{side}"][counted] % (k + 2) for side in ("before", "after"))
        cells = np.bincount(before * (k + 2) + after, None if amounts is None else amounts[counted], (k + 2) ** 2)
        sources, targets = (pd.Index([*self._names, end, NO_SEGMENT]) for end in (NEW, LOST))
        table = pd.DataFrame(cells.reshape(k + 2, k + 2), sources.rename("From"), targets.rename("To"))

        def order(places: pd.Series) -> list[int]:
            return [*range(k), k + 1, k] if (places == k + 1).any() else list(range(k + 1))

        return table.iloc[order(before), order(after)]
