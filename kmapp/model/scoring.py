"""New rows assigned to saved segments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import each
from kmapp.engine.placement import Placement
from kmapp.errors import Notice
from kmapp.io import Table
from kmapp.io.layout.header import unique_names
from kmapp.io.write import with_added
from kmapp.model.matching import as_table, model_columns
from kmapp.model.saved import Model
from kmapp.phrases import count, listed, number, percent
from kmapp.prepare import CategoryColumn, Encoder
from kmapp.prepare.rows import too_empty_reason
from kmapp.progress import report
from kmapp.reshape import open_table

_BLOCK_CELLS = 400_000
_FEWEST_TO_JUDGE = 20
_DRIFT = 0.05  # in share points; and three standard errors


@dataclass(frozen=True, eq=False)
class Scores:
    model: Model
    table: Table
    placement: Placement  # per table row; a row that is too empty has the label -1
    unusual: np.ndarray
    unseen: dict[str, int]  # cells per column with a category that the model never saw
    unreadable: dict[str, int]
    rescaled: dict[str, float]  # columns that seem to be in other units, and how many times larger their values are
    memberships: np.ndarray | None = None

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.placement.labels + 1, minlength=len(self.model.segments) + 1)[1:]

    @property
    def counts(self) -> tuple[int, int]:
        """All rows, and the unusual ones."""
        return len(self.unusual), int(self.unusual.sum())

    def added(self) -> pd.DataFrame:
        """Only the results, a line per row."""
        placement, skipped = self.placement, self.placement.labels < 0
        columns = result_columns(
            placement, self.model.names, {too_empty_reason(self.model.encoder): np.flatnonzero(skipped)}
        )
        reasons = columns.pop("not_clustered")
        columns["runner_up"] = pd.arrays.IntegerArray(placement.runner_up + np.int64(1), placement.runner_up < 0)
        columns |= {"unusual": self.unusual, "not_clustered": reasons}
        if self.memberships is not None:
            columns |= per_segment("membership", np.where(skipped[:, None], np.nan, self.memberships))
        return pd.DataFrame(columns, copy=False)

    def labelled(self) -> pd.DataFrame:
        """Every input row and column, in order, then the results."""
        return with_added(self.table, self.added())

    def preview(self, most: int) -> pd.DataFrame:
        """Some rows, the unusual ones first, with the results in front."""
        rows = np.argsort(~self.unusual, kind="stable")[:most]
        added, frame = self.added().iloc[rows].dropna(axis=1, how="all"), self.table.frame.iloc[rows, :200]
        return pd.concat([added.set_axis(unique_names(list(added.columns), frame.columns), axis=1), frame], axis=1)

    def drift(self) -> pd.DataFrame:
        """By segment number: its share of the rows when fitted and now, and whether the change is beyond chance."""
        then, now = np.array([segment.size for segment in self.model.segments]), self.sizes
        totals = max(then.sum(), 1), max(now.sum(), 1)
        pooled, change = (then + now) / sum(totals), now / totals[1] - then / totals[0]
        chance = 3 * np.sqrt(pooled * (1 - pooled) * (1 / totals[0] + 1 / totals[1]))
        large = (np.abs(change) >= _DRIFT) | (np.abs(change) >= 0.5 * then / totals[0])
        table = {"name": self.model.names, "rows": now, "then": then / totals[0], "now": now / totals[1]}
        return pd.DataFrame({**table, "drifted": large & (np.abs(change) > chance)}, pd.RangeIndex(1, len(now) + 1))

    @property
    def headline(self) -> str:
        doubt = f"Check first: {listed(self.rescaled)} may not be in the model's units. " if self.rescaled else ""
        drift = self.drift()
        moved = drift.loc[(drift["now"] - drift["then"]).abs().sort_values(ascending=False).index].query("drifted")
        if moved.empty:
            return f"{doubt}The segments' shares show no clear drift since the model was fitted."
        changes = (
            f"{name} from {percent(then)} to {percent(now)}"
            for name, then, now in moved[["name", "then", "now"]].to_numpy()
        )
        return f"{doubt}The segments' shares have drifted: {'; '.join(list(changes)[:3])}."

    @property
    def notices(self) -> tuple[Notice, ...]:
        parsed = tuple(f"'{name}' is kept as text" for name in self.model.columns)  # the model knew better
        found, (rows, unusual) = [told for told in self.table.notices if not told.startswith(parsed)], self.counts
        for name, times in self.rescaled.items():
            size = f"{number(max(times, 1 / times))} times {'larger' if times > 1 else 'smaller'}"
            told = f"The values of '{name}' are about {size} than when the model was fitted. Check their units."
            found.append(Notice(told, warning=True))
        told_already = self.table.decisions.unread
        unreadable = {name: cells for name, cells in self.unreadable.items() if name not in told_already}
        for cells, what in (
            (unreadable, "could not be read, and counted as missing"),
            (self.unseen, "held a category that the model never saw"),
        ):
            if cells:
                where = listed((f"{amount:,} in '{name}'" for name, amount in cells.items()), quote="")
                found.append(Notice(f"{count(sum(cells.values()), 'cell')} {what}: {where}.", warning=True))
        if skipped := rows - int(self.sizes.sum()):
            found.append(
                Notice(f"{count(skipped, 'row')} got no segment: {too_empty_reason(self.model.encoder)}.", warning=True)
            )
        if unusual:
            many = unusual > 0.05 * rows
            remedy = " Check that the columns have the same units as before." * many
            found.append(
                Notice(
                    f"{count(unusual, 'row is', 'rows are')} unlike those that the model was fitted on.{remedy}", many
                )
            )
        return tuple(found)

    def summary(self) -> dict[str, Any]:
        shares = self.drift().rename(columns={"rows": "size", "then": "fitted_share", "now": "share"})
        return {
            "rows": self.counts[0],
            "rows_scored": int(self.sizes.sum()),
            "headline": self.headline,
            "unusual": self.counts[1],
            "unseen": self.unseen,
            "unreadable": self.unreadable,
            "segments": shares.reset_index(names="id").to_dict("records"),
            "notices": [str(notice) for notice in self.notices],
        }


def result_columns(placement: Placement, names: Sequence[str], excluded: dict[str, np.ndarray]) -> dict[str, Any]:
    """What every export adds. `placement` has an entry per table row."""
    reasons = np.full(len(placement.labels), -1, np.int32)
    for code, rows in enumerate(excluded.values()):
        reasons[rows] = code
    return {
        "segment": pd.arrays.IntegerArray(placement.labels + np.int64(1), placement.labels < 0),
        "segment_name": pd.array(list(names), "str").take(placement.labels, allow_fill=True),
        "distance": placement.distance,
        "margin": placement.margin,
        "not_clustered": pd.array(list(excluded), "str").take(reasons, allow_fill=True),
    }


def score(model: Model, source: Any, **reading: Any) -> Scores:
    table = open_table(as_table(model, source, **reading), model.settings)
    frame, unreadable = model_columns(model, table)
    encoder, centers, rows = model.encoder, model.centers, len(frame)
    read, reaches = encoder.read(frame), np.array([segment.reach for segment in model.segments])
    placement, unusual = Placement.nowhere(rows), np.zeros(rows, bool)
    geometry, memberships = model.geometry, np.empty((rows, len(centers))) if model.geometry.is_soft else None
    clipped = _clip_finder(encoder)
    step = max(2000, _BLOCK_CELLS // len(encoder.sources))

    def score_block(first: int) -> None:
        report("Assigning rows", first / rows)
        span = slice(first, first + step)
        block = [values[span] for values in read]
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value leaves its row unplaced or unusual
            X = encoder.encode(block)
            missing = encoder.missing_cells(block) if geometry.latent else None
            found = geometry.place(X, centers, missing=missing)
            labels, far = found.labels.clip(0), found.distance
            if memberships is not None:
                memberships[span] = geometry.memberships(X, centers, missing)
            if len(pulled := clipped(X)):
                far, unclipped = far.copy(), encoder.encode(block, pulled, clip=False)
                far[pulled] = geometry.place(unclipped, centers, labels[pulled]).distance
        usable = ~encoder.too_empty(encoder.gap_counts(block))
        unusual[span] = usable & ~(far <= reaches[labels] + 1e-9 * np.abs(centers).max())
        placement.put(span, found, usable)

    each(score_block, range(0, rows, step))
    categories = (column for column in encoder.columns if isinstance(column, CategoryColumn))
    unseen = {column.source: int(column.unseen(frame[column.source]).sum()) for column in categories}
    unseen = {name: cells for name, cells in unseen.items() if cells}
    return Scores(model, table, placement, unusual, unseen, unreadable, _rescaled(encoder, read), memberships)


def _rescaled(encoder: Encoder, read: list[np.ndarray]) -> dict[str, float]:
    """By the median, which the Encoder keeps as its fill value: 0.12 for 12%, or cents for dollars."""
    found: dict[str, float] = {}
    for column, values in zip(encoder.columns, read, strict=True) if len(read[0]) >= _FEWEST_TO_JUDGE else ():
        if column.type == "number" and not column.date and column.fill > 0:
            some = values[:: 1 + len(values) // 1000]
            some = some[np.isfinite(some)]
            if len(some) >= _FEWEST_TO_JUDGE and some.min() >= 0 and (times := np.median(some) / column.fill):
                found |= {column.source: 10.0 ** round(np.log10(times))} if not 1 / 50 < times < 50 else {}
    return found


def _clip_finder(encoder: Encoder) -> Callable[[np.ndarray], np.ndarray]:
    """Gives the prepared rows that may have been clipped, so that only those are prepared a second time."""
    bounded = {column.source: column for column in encoder.columns if column.type == "number" and column.bounds}
    if not bounded or encoder.projection or encoder.unit_rows:
        return lambda X: np.arange(len(X) if bounded else 0)
    low, high = np.array([bounded[name].limits if name in bounded else (-np.inf, np.inf) for name in encoder.sources]).T
    return lambda X: np.unique(np.flatnonzero((low >= X) | (high <= X)) // X.shape[1])


def per_segment(prefix: str, values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix}_{segment}": column for segment, column in enumerate(values.T, 1)}
