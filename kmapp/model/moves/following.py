"""Each row followed from one period to another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.model.moves.matching import as_text, column_called, id_column_of, keys_of, required_column
from kmapp.model.moves.periods import Period, Periods, naming
from kmapp.model.moves.result import ABSENT, Moves
from kmapp.model.saved import SavedModel
from kmapp.phrases import count, listed
from kmapp.prepare.cells import without_codes
from kmapp.reshape.transactions import MONETARY

_PLUS = " + "
_FEW_SHARED = 0.05  # of the smaller period's IDs


def moves_of(
    model: SavedModel,
    found: Periods,
    value_column: str | Sequence[str] | None = None,
    between: Sequence[object] | None = None,
) -> Moves:
    periods, notices = found.periods, list(found.notices)
    pair = _compared([period.name for period in periods], between)
    values = _value_columns(model, periods, value_column, notices)
    weight = _weight_column(model, periods, notices)
    with naming(periods[0].name):
        id_column = id_column_of(model, periods[0].frame, found.id_column)
    rows = [_rows(model, period, found.id_column or id_column, values, weight, notices) for period in periods]
    joined = _joined(rows[pair[0]], rows[pair[1]], id_column, notices)
    units = {periods[-1].units.get(name, "") for name in values}
    return Moves(
        model=model,
        periods=tuple(period.name for period in periods),
        between=(periods[pair[0]].name, periods[pair[1]].name),
        id_column=id_column,
        value_columns=values,
        unit=units.pop() if len(units) == 1 else "",
        weight_column=weight,
        sources=found.sources,
        notices=tuple(notices),
        _pairs=joined,
        _counts=np.array([_by_segment(model, own["label"]) for own in rows]),
        _weights=np.array([_by_segment(model, own["label"], own["weight"]) for own in rows]),
    )


def _by_segment(model: SavedModel, labels: pd.Series, weights: pd.Series | None = None) -> np.ndarray:
    return np.bincount(labels + 1, weights, len(model.segments) + 1)[1:]


def _compared(names: list[str], between: Sequence[object] | None) -> list[int]:
    wanted = [str(name) for name in between or names[-2:]]
    if len(wanted) != 2 or wanted[0] == wanted[1] or not set(wanted) <= set(names):
        told = f"Compare two different periods out of {listed(names, most=12)}, not {listed(wanted)}."
        raise InputError(told, code="bad-setting", option="between")
    return [names.index(name) for name in wanted]


def _value_columns(
    model: SavedModel, periods: Sequence[Period], chosen: str | Sequence[str] | None, notices: list[Notice]
) -> tuple[str, ...]:
    """A column that was asked for must be there. The model's own is passed over, with a notice, if it is not."""
    written: str | Sequence[str] | None = chosen
    if written is None:
        written = model.valued_by or model.value_column
    if written is None:  # older models saved only a column that the user chose
        written = MONETARY if model.rollup else ""
    if isinstance(written, str):
        written = [written] if column_called(periods[0].frame, written) else written.split(_PLUS)
    names = tuple(filter(None, written))
    try:
        for period in periods:
            for name in names:
                with naming(period.name):
                    _require_numbers(period.frame, name)
    except InputError as error:
        if chosen is not None:
            raise
        told = f"Value is not counted, since not every period has numbers in '{error.column}'."
        notices.append(Notice(told, code="no-value", option="value_column"))
        return ()
    return names


def _require_numbers(frame: pd.DataFrame, name: str) -> None:
    if frame[required_column(frame, name)].dtype.kind not in "iuf":
        told = f"'{name}' does not hold numbers, so it cannot be the value. Choose another column."
        raise InputError(told, code="wrong-type", column=name, option="value_column")


def _weight_column(model: SavedModel, periods: Sequence[Period], notices: list[Notice]) -> str | None:
    name = model.weight_column
    if name and not all(name in period.frame and (period.frame[name] > 0).any() for period in periods):
        told = f"Not every period has weights in '{name}', so every row counts once."
        notices.append(Notice(told, True, code="unweighted", columns=[name]))
        return None
    return name


def _rows(
    model: SavedModel, period: Period, id_column: str, values: Sequence[str], weight: str | None, notices: list[Notice]
) -> pd.DataFrame:
    """One for each ID, with its label, weight and value. A missing weight or value counts as nothing."""
    frame = period.frame
    with naming(period.name):
        ids = as_text(frame[required_column(frame, id_column)])
    rows = pd.DataFrame({"id": ids, "label": period.labels, "weight": 1.0, "value": 0.0})
    if weight:
        rows["weight"] = np.nan_to_num(without_codes(frame[weight], model.weight_codes), posinf=0).clip(0)
    codes = {column.source: column.codes for column in model.encoder.columns if column.type == "number"}
    for name in values:
        amounts = without_codes(frame[required_column(frame, name)], codes.get(name, ()))
        rows["value"] += np.nan_to_num(amounts, posinf=0, neginf=0)
    if unnamed := int((ids.isna() & (period.labels >= 0)).sum()):
        told = f"{period.name}: {count(unnamed, 'row has', 'rows have')} no '{id_column}', and cannot be followed."
        notices.append(Notice(told, True, code="no-id", columns=[id_column]))
    repeated = ids.duplicated(keep=False) & ids.notna()
    if len(copies := frame.index[repeated][frame[repeated].duplicated()]):
        told = f"{period.name}: {count(len(copies), 'row repeats', 'rows repeat')} another exactly. Each counts once."
        notices.append(Notice(told, code="repeated-id"))
    rows = rows.drop(copies).dropna(subset="id")
    _require_one_each(rows["id"], period.name, id_column)
    return rows


def _require_one_each(ids: pd.Series, period: str, column: str) -> None:
    if ids.empty:
        raise InputError(f"{period}: '{column}' is empty. Name the column of IDs (--id-column).", option="id_column")
    if len(twice := ids[ids.duplicated()].unique()):
        raise InputError(
            f"{period}: {count(len(twice), 'ID is', 'IDs are')} on several rows of '{column}' that differ, such as "
            f"'{twice[0][:40]}', so there is no telling which to follow. Keep one row for each, or name another "
            "column of IDs (--id-column).",
            code="repeated-id",
            column=column,
            option="id_column",
        )


def _joined(before: pd.DataFrame, after: pd.DataFrame, id_column: str, notices: list[Notice]) -> pd.DataFrame:
    """The earlier period's rows in their order, and then the new ones."""
    (earlier, later), exactly = keys_of([before["id"], after["id"]])
    sides = {"before": before.set_axis(pd.Index(earlier)), "after": after.set_axis(pd.Index(later))}
    both = pd.concat([rows.add_suffix(f"_{side}") for side, rows in sides.items()], axis=1, sort=False)
    shared = both.dropna(subset=["id_before", "id_after"])
    if respelt := int((shared["id_before"] != shared["id_after"]).sum()):
        told = f"{count(respelt, 'ID was', 'IDs were')} matched in spite of case or leading zeros."
        notices.append(Notice(told, code="ids-matched", columns=[id_column]))
    if exactly:
        told = "Some IDs within a period differ only in case or leading zeros. Those are matched exactly as written."
        notices.append(Notice(told, True, code="ids-matched", columns=[id_column]))
    if len(shared) < _FEW_SHARED * min(len(before), len(after)):
        told = f"The periods share {count(len(shared), 'ID')} in '{id_column}', so nearly all rows are new or lost."
        notices.append(Notice(told, True, code="ids-matched", advice="Check that both write their IDs alike."))
    labels = ["label_before", "label_after"]
    both[labels] = both[labels].fillna(ABSENT).astype(int)
    if never := int((both[labels] < 0).all(axis=1).sum()):
        told = f"{count(never, 'row has', 'rows have')} a segment in neither period, and only the list holds them."
        notices.append(Notice(told, code="no-segment"))
    return both.reset_index(drop=True)
