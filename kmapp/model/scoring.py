"""New rows assigned to saved segments."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import each, one_blas_thread
from kmapp.engine.placement import Placement
from kmapp.errors import Notice
from kmapp.io import Table
from kmapp.io.layout.header import unique_names
from kmapp.io.write import with_added
from kmapp.model.drift import Overview, Totals
from kmapp.model.results import numbered, per_segment, result_columns
from kmapp.model.rows import FEWEST_TO_JUDGE, NewRows
from kmapp.model.saved import SavedModel
from kmapp.prepare import Encoder
from kmapp.prepare.cells import without_codes
from kmapp.prepare.rows import too_empty_reason
from kmapp.progress import report

_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 400_000, 2000
_RESCALED = 50  # times the fitted median, up or down
_PREVIEW_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class Scores:
    """What `Model.score` gives: a result for each row, and how the rows as a whole compare with the fitted ones."""

    table: Table
    placement: Placement  # per table row; one with no segment has the label -1
    excluded: dict[str, np.ndarray]  # why rows have no segment -> their positions
    caveats: dict[str, np.ndarray]  # what was assumed about rows -> their positions
    unusual: np.ndarray
    memberships: np.ndarray | None
    overview: Overview

    def added(self) -> pd.DataFrame:
        """Only the results, a line per row."""
        return pd.DataFrame(self.columns(), copy=False)

    def columns(self) -> dict[str, Any]:
        """Those of `added`, each as an array."""
        placement = self.placement
        columns = result_columns(placement, self.overview.model.names, self.excluded)
        reasons, caveats = columns.pop("not_clustered"), _joined(self.caveats, len(self.unusual))
        columns |= {"runner_up": numbered(placement.runner_up), "unusual": self.unusual}
        columns |= {"caveat": caveats, "not_clustered": reasons}
        if self.memberships is not None:
            columns |= per_segment("membership", np.where(placement.labels[:, None] < 0, np.nan, self.memberships))
        return columns

    def labelled(self) -> pd.DataFrame:
        """Every input row and column, in order, then the results."""
        return with_added(self.table, self.added())

    def preview(self, most: int) -> pd.DataFrame:
        """Some rows, the unusual ones first, with the results in front."""
        rows = np.argsort(~self.unusual, kind="stable")[:most]
        added, frame = self.added().iloc[rows].dropna(axis=1, how="all"), self.table.frame.iloc[rows, :_PREVIEW_COLUMNS]
        return pd.concat([added.set_axis(unique_names(list(added.columns), frame.columns), axis=1), frame], axis=1)

    def drift(self) -> pd.DataFrame:
        """By segment number: its share when fitted and now, and whether the change is beyond chance."""
        return self.overview.drift()

    def summary(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return self.overview.summary()

    @property
    def headline(self) -> str:
        return self.overview.headline

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.overview.notices


def score(model: SavedModel, rows: NewRows) -> Scores:
    encoder, frame, decisions = model.encoder, rows.values.frame, rows.values.decisions
    read = encoder.read(frame)
    filtered, wanted = model.tailoring.failing(frame), np.ones(len(frame), bool)
    for positions in filtered.values():
        wanted[positions] = False
    gaps = (one.is_missing(values) & wanted for one, values in zip(encoder.columns, read, strict=True))
    missing = dict(zip(model.fitted, map(np.flatnonzero, gaps), strict=True))
    excluded = {too_empty_reason(encoder): np.flatnonzero(encoder.too_empty(encoder.missing_counts(read))), **filtered}
    for name in filter(decisions.other_units.__contains__, model.columns):
        excluded[f"'{name}' is in another unit"] = np.array(decisions.other_units[name])
    reasons = np.full(len(frame), -1, np.int32)
    for code, positions in enumerate(excluded.values()):
        reasons[positions] = code
    placement, unusual, memberships = _placed(model, read, reasons < 0)
    reasons[(placement.labels < 0) & (reasons < 0)] = len(excluded)
    excluded = {why: np.flatnonzero(reasons == code) for code, why in enumerate([*excluded, "a value is too large"])}

    categories = (column for column in encoder.columns if column.type == "category")
    unseen = {column.source: np.flatnonzero(column.unseen(frame[column.source]) & wanted) for column in categories}
    caveats = {f"no value for '{name}'": positions for name, positions in missing.items()}
    caveats |= {f"a new category in '{name}'": positions for name, positions in unseen.items()}
    unreadable = Counter({name: one.cells for name, one in decisions.unread.items() if name in model.columns})
    totals = Totals(
        len(frame),
        np.bincount(placement.labels + 1, minlength=len(model.segments) + 1)[1:],
        _weights(model, frame, placement.labels),
        int(unusual.sum()),
        _counted(excluded),
        _counted(missing) - unreadable,
        unreadable,
        _counted(unseen),
    )
    rescaled = _rescaled(encoder, [values[wanted] for values in read] if filtered else read)
    overview = Overview(model, totals, rescaled, about_the_file(rows.table))
    return Scores(rows.table, placement, excluded, caveats, unusual, memberships, overview)


def about_the_file(table: Table) -> tuple[Notice, ...]:
    """The model's columns are counted apart, and the others do not matter."""
    return tuple(notice for notice in table.notices if not notice.columns)


def _placed(
    model: SavedModel, read: list[np.ndarray], usable: np.ndarray
) -> tuple[Placement, np.ndarray, np.ndarray | None]:
    """Where each row is, whether it is unusual, and its memberships."""
    encoder, geometry, centers, rows = model.encoder, model.geometry, model.centers, len(usable)
    radii = np.array([segment.radius for segment in model.segments]) + 1e-9 * np.abs(centers).max()
    placement, unusual = Placement.nowhere(rows), np.zeros(rows, bool)
    memberships = np.empty((rows, len(centers))) if geometry.is_soft else None
    clipped, reduced = _clip_finder(encoder), encoder.reducer()
    step = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(encoder.sources))

    def place_block(first: int) -> None:
        report("Assigning rows", first / rows)
        span = slice(first, first + step)
        block = [values[span] for values in read]
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value leaves its row unplaced or unusual
            X = encoder.encode(block, reduce=False)
            pulled = clipped(X)
            X = reduced(X)
            missing = encoder.missing_cells(block) if geometry.latent else None
            found = geometry.place(X, centers, missing=missing)
            labels, far = found.labels.clip(0), found.distance
            if memberships is not None:
                memberships[span] = geometry.memberships(X, centers, missing)
            if len(pulled):
                far, unclipped = far.copy(), reduced(encoder.encode(block, pulled, clip=False, reduce=False))
                far[pulled] = geometry.place(unclipped, centers, labels[pulled]).distance
        unusual[span] = usable[span] & ~(far <= radii[labels])
        placement.put(span, found, usable[span])

    with one_blas_thread() if rows > step and encoder.projection else nullcontext():
        each(place_block, range(0, rows, step))
    return placement, unusual, memberships


def _clip_finder(encoder: Encoder) -> Callable[[np.ndarray], np.ndarray]:
    """Gives the rows, prepared but not yet reduced, that may have been clipped: only those are prepared again."""
    bounded = {column.source: column for column in encoder.columns if column.type == "number" and column.bounds}
    if not bounded:
        return lambda X: np.arange(0)
    low, high = np.array([bounded[name].limits if name in bounded else (-np.inf, np.inf) for name in encoder.sources]).T
    return lambda X: np.unique(np.flatnonzero((low >= X) | (high <= X)) // X.shape[1])


def _counted(positions: dict[str, np.ndarray]) -> Counter[str]:
    return Counter({key: len(rows) for key, rows in positions.items() if len(rows)})


def _weights(model: SavedModel, frame: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    k = len(model.segments)
    if model.weight_column is None or model.weight_column not in frame:
        return np.zeros((2, k))
    weights = np.nan_to_num(without_codes(frame[model.weight_column], model.weight_codes), posinf=0).clip(0)
    return np.array([np.bincount(labels + 1, weights**power, k + 1)[1:] for power in (1, 2)])


def _rescaled(encoder: Encoder, read: list[np.ndarray]) -> dict[str, float]:
    """By the median, which the Encoder keeps as its fill value: 0.12 for 12%, or cents for dollars."""
    found = {}
    for column, values in zip(encoder.columns, read, strict=True):
        if len(values) >= FEWEST_TO_JUDGE and column.type == "number" and not column.date and column.fill > 0:
            some = values[:: 1 + len(values) // 1000]
            some = some[np.isfinite(some)]
            times = np.median(some) / column.fill if len(some) >= FEWEST_TO_JUDGE and some.min() >= 0 else 0
            if times and not 1 / _RESCALED < times < _RESCALED:
                found[column.source] = 10.0 ** round(np.log10(times))
    return found


def _joined(caveats: dict[str, np.ndarray], rows: int) -> Any:
    """Each row's caveats as one text. Rows are grouped as they are met, so each combination is spelt once."""
    groups, texts = np.full(rows, -1), list[str]()
    for caveat, positions in caveats.items():
        if len(positions):
            earlier, which = np.unique(groups[positions], return_inverse=True)
            groups[positions] = len(texts) + which
            texts += [caveat if group < 0 else f"{texts[group]}; {caveat}" for group in earlier]
    return pd.array(texts, "str").take(groups, allow_fill=True)
