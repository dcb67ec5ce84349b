"""The user's formulas and filters, settled against a table. What follows sees only the rows that they keep."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.phrases import count, listed
from kmapp.prepare.cells import as_levels, as_numbers
from kmapp.prepare.features import Features
from kmapp.prepare.kinds.text import mentions_in
from kmapp.prepare.roles.assigning import plan_columns
from kmapp.prepare.roles.plan import ColumnPlan, Plan
from kmapp.prepare.rows import Kept, passing
from kmapp.prepare.tailoring import lassos
from kmapp.prepare.tailoring.conditions import requirement
from kmapp.prepare.tailoring.formulas import parsed
from kmapp.prepare.tailoring.saved import Derived, Requirement, Tailoring
from kmapp.prepare.values import interpreted
from kmapp.settings.fitting import conditions_in
from kmapp.settings.preparation import Preparation

_MOST_LEVELS_SEARCHED = 2000  # for one that is spelt like a level that no row has


@dataclass(frozen=True, eq=False)
class Tailored:
    frame: pd.DataFrame  # every row, with the derived columns
    table: Table  # the kept rows, as a table of their own
    tailoring: Tailoring = field(default_factory=Tailoring)
    kept: Kept | None = None  # None if no row was filtered out
    notices: tuple[Notice, ...] = ()

    def widened(self, features: Features) -> Features:
        """The features of the kept rows, with their positions in the whole table."""
        features = replace(features, tailoring=self.tailoring, notices=(*self.notices, *features.notices))
        if self.kept is None:
            return features
        places, values = self.kept.rows, _without_levels(self.frame, features.plan, self.kept.rows)
        return replace(
            features,
            rows=places[features.rows],
            excluded=self.kept.excluded | {reason: places[rows] for reason, rows in features.excluded.items()},
            values=values,
            clipped={name: places[rows] for name, rows in features.clipped.items()},
            distant_group=places[features.distant_group],
            mentions=features.mentions and mentions_in(values[features.fitted[0]], features.mentions.terms),
        )


def _without_levels(frame: pd.DataFrame, plan: Plan, kept: np.ndarray) -> pd.DataFrame:
    """The other rows' categories are blanked, or profiles would list levels that no segment can have."""
    values, is_kept = interpreted(frame, plan).copy(deep=False), np.zeros(len(frame), bool)
    is_kept[kept] = True
    for name, column in plan.items():
        stored = values[name].dtype.kind
        has_levels = stored == "O" or (stored != "b" and column.kind in ("category", "flag"))
        if has_levels and column.role in ("fit", "describe"):
            values[name] = values[name].where(is_kept)
    return values


def tailored(table: Table, preparation: Preparation, saved: Tailoring | None = None) -> Tailored:
    """What a `saved` Tailoring settled, such as the date that ages are counted from, is not settled again."""
    if not (preparation.derive or preparation.where or preparation.lassos):
        return Tailored(table.frame, table)
    if table.picture:
        raise InputError("An image's pixels cannot be filtered or given formulas. Crop or edit the image instead.")
    tailoring, frame = _settled(table, preparation, saved or Tailoring())
    kept = passing(len(frame), tailoring.failing(frame))
    slips = list(_unknown_levels(tailoring.requirements, frame))
    if kept.refusal:
        raise InputError(" ".join([*slips, kept.refusal]), code="no-rows-left", option="where")
    absent = _apply_lassos(kept, own_cells(table, preparation), preparation.lassos)
    notices = (*_derived_notices(tailoring, frame), *slips, *absent, *_filter_notices(kept))
    whole = replace(table, frame=frame, units=table.units | units_of(tailoring))
    if not kept.excluded:
        return Tailored(frame, whole, tailoring, None, notices)
    totals = tuple(np.flatnonzero(np.isin(kept.rows, table.totals)).tolist())
    narrowed = replace(whole, frame=frame.iloc[kept.rows].reset_index(drop=True), totals=totals, typed={}, index=None)
    return Tailored(frame, narrowed, tailoring, kept, notices)


def own_cells(table: Table, preparation: Preparation) -> pd.DataFrame:
    """Without the derived columns, which an export that is opened again has already."""
    return table.frame.drop(columns=list(preparation.derive), errors="ignore")


def units_of(tailoring: Tailoring) -> dict[str, str]:
    return {column.name: column.unit for column in tailoring.derived if column.unit}


def _settled(table: Table, preparation: Preparation, saved: Tailoring) -> tuple[Tailoring, pd.DataFrame]:
    """Missing-value codes and scales are those of the whole table, so that a filter never takes -999 for an age."""
    frame, derived = table.frame, list[Derived]()
    if not (preparation.derive or preparation.where):
        return Tailoring(), frame
    about_cells = Preparation(
        missing_codes={name: codes for name, codes in preparation.missing_codes.items() if name in frame},
        scales={name: steps for name, steps in preparation.scales.items() if name in frame},
        find_codes=preparation.find_codes,
    )
    plan = plan_columns(table, about_cells)
    frame = own_cells(table, preparation)
    for name, formula in preparation.derive.items():
        units = table.units | units_of(Tailoring(derived=tuple(derived)))
        column = saved.by_name.get(name) or _parsed_as_new(name, formula, frame, plan, units, table.frame)
        frame = Tailoring(derived=(column,)).extended(frame)
        plan[name] = ColumnPlan("fit", "number", "")
        derived.append(column)
    conditions = conditions_in(preparation.where) or ()
    requirements = saved.requirements or tuple(requirement(condition, frame, plan) for condition in conditions)
    return Tailoring(derived=tuple(derived), requirements=requirements), frame


def _parsed_as_new(
    name: str, formula: str, frame: pd.DataFrame, plan: Plan, units: dict[str, str], read: pd.DataFrame
) -> Derived:
    """The table may have the column already only if that holds the same values, as an export does."""
    told = f"The table already has a column called '{name}'. Give the derived column another name."
    taken = InputError(told, code="name-taken", column=name, option="derive")
    try:
        column = parsed(name, formula, frame, plan, units)
    except InputError as error:
        raise (taken if error.column == name and name in read else error) from None
    if name in read and not np.allclose(as_numbers(read[name]), column.values(frame), atol=0, equal_nan=True):
        raise taken
    return column


def _apply_lassos(kept: Kept, frame: pd.DataFrame, entries: tuple[str, ...]) -> list[Notice]:
    """Drops their rows from `kept`, and tells of those that the table no longer has."""
    if not entries:
        return []
    keys, lost = lassos.row_keys(frame), 0
    unwanted = {action: np.zeros(len(frame), bool) for action in lassos.REASONS}
    for action, picked in map(lassos.unpacked, entries):
        inside = np.isin(keys, picked)
        unwanted[action] |= inside if action == "leave-out" else ~inside
        lost += len(picked) - len(np.unique(keys[inside]))
    for action, marked in unwanted.items():
        kept.drop(marked[kept.rows], lassos.REASONS[action], "A lasso holds only for the table that it was drawn on.")
        if kept.refusal:
            raise InputError(kept.refusal, code="no-rows-left", option="lassos")
    told = f"{count(lost, 'lassoed row is', 'lassoed rows are')} no longer in the table with the same cells."
    return [Notice(told, True, code="lasso-unmatched", option="lassos", advice="Draw the lasso again.")] if lost else []


def _unknown_levels(requirements: tuple[Requirement, ...], frame: pd.DataFrame) -> Iterator[Notice]:
    for column in (one.column for one in requirements if one.column.type == "category"):
        name, wanted, levels = column.source, column.levels[0], as_levels(frame[column.source])[1]
        if wanted not in levels:
            close = get_close_matches(wanted, levels[:_MOST_LEVELS_SEARCHED], n=1)
            yield Notice(
                f"No row has '{wanted}' in '{name}'.",
                warning=True,
                code="unknown-level",
                columns=[name],
                option="where",
                advice=f"Did you mean '{close[0]}'?" if close else f"It has {listed(levels)}.",
                quotes=[f"'{wanted}'"],
            )


def _derived_notices(tailoring: Tailoring, frame: pd.DataFrame) -> Iterator[Notice]:
    for column in tailoring.derived:
        if column.as_of:
            told = f"'{column.name}' is counted back from {column.as_of}, the last date in the fitted table."
            yield Notice(told, code="counted-from", columns=[column.name], option="derive")
    undefined = {column.name: _undefined(column, frame) for column in tailoring.derived}
    for rows in sorted(set(undefined.values()) - {0}):
        names = [name for name in undefined if undefined[name] == rows]
        told = f"A division by zero leaves {listed(names)} missing in {count(rows, 'row')}."
        yield Notice(told, code="division-by-zero", columns=names, option="derive")


def _undefined(column: Derived, frame: pd.DataFrame) -> int:
    """The rows that have every input, and yet no value."""
    lacking = np.isnan(as_numbers(frame[column.name]))
    for reader in column.inputs if lacking.any() else ():
        lacking &= ~reader.is_missing(reader.read(frame[reader.source]))
    return int(lacking.sum())


def _filter_notices(kept: Kept) -> Iterator[Notice]:
    for reason, rows in kept.excluded.items():
        yield Notice(f"{count(len(rows), 'row was', 'rows were')} filtered out ({reason}).", code="rows-left-out")
