"""Periods from files, from a column of one table, or from lines of sales cut at dates."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import Table, read_table
from kmapp.lexicon.cells import MONTHS
from kmapp.model.moves.matching import as_text, id_column_of, required_column
from kmapp.model.rows import already_read, applied_schema, as_it_came, customers_of, require_usable, under_saved_names
from kmapp.model.saved import SavedModel
from kmapp.model.scoring import score
from kmapp.phrases import count, listed
from kmapp.reshape.parts import as_dates, find_parts
from kmapp.reshape.transactions import is_rolled_up
from kmapp.reshape.window import Window
from kmapp.settings.shaping import Shaping, as_day

MOST_PERIODS = 120
_UNEQUAL = 1.15  # the ratio of two periods' lengths from which their totals do not compare


class Division(NamedTuple):
    """What the user said about the rows and the periods. See `Model.moves`."""

    id_column: str | None = None
    period_column: str | None = None
    cuts: tuple[object, ...] = ()
    period_days: int | None = None


class Period(NamedTuple):
    name: str
    frame: pd.DataFrame  # with the model's names for its columns, and the derived ones
    labels: np.ndarray  # -1 for a row with no segment
    units: dict[str, str]


@dataclass(frozen=True, eq=False)
class Periods:
    periods: tuple[Period, ...]  # earliest first
    id_column: str | None
    sources: tuple[str, ...]
    notices: tuple[Notice, ...]


def periods_of(model: SavedModel, sources: Sequence[Any], division: Division, **reading: Any) -> Periods:
    tables, notices = [read_period(model, source, **reading) for source in sources], list[Notice]()
    are_lines = [holds_lines(model, table) for table in tables]
    if (division.cuts or division.period_days) and not all(are_lines):
        raise InputError("Only lines of sales, with a model of transactions, take a cut or a period.", option="cut")
    if len(tables) > 1 and (division.cuts or division.period_column):
        raise InputError("A cut or a period column divides one table. Give one, or leave it out.", option="cut")
    if division.period_column and are_lines[0]:
        raise InputError("Lines of sales are divided by their dates. Give a cut (--cut).", option="period_column")
    days = Shaping.of(period_days=division.period_days).period_days or model.settings.shaping.period_days
    if len(tables) > 1:
        periods = _of_files(model, tables, days, notices)
    elif are_lines[0]:
        periods = _of_lines(model, tables[0], division.cuts, days, notices)
    else:
        periods = _of_column(model, tables[0], division, notices)
    return Periods(tuple(periods), division.id_column, tuple(table.name for table in tables), tuple(notices))


def read_period(model: SavedModel, source: Any, name: str | None = None, **reading: Any) -> Table:
    units = (source.origin or source).units if isinstance(source, Table) else {}
    source, name = as_it_came(source, name)
    table = read_table(source, name=name, schema=applied_schema(model), keep_empty=True, **reading)
    return under_saved_names(model, replace(table, units=units | table.units))


def holds_lines(model: SavedModel, table: Table) -> bool:
    return model.rollup is not None and not is_rolled_up(table)


@contextmanager
def naming(period: str) -> Iterator[None]:
    """A refusal says which period it is about."""
    try:
        yield
    except InputError as error:
        raise error.reworded(f"{period}: {error}") from None


def _scored(model: SavedModel, name: str, table: Table, notices: list[Notice]) -> Period:
    rows = already_read(model, table)
    require_usable(model, rows)
    scores = score(model, rows)
    warnings = (notice for notice in scores.notices if notice.warning and notice.code != "rows-left-out")
    notices += [notice.reworded(f"{name}: {notice}") for notice in warnings]
    return Period(name, rows.values.frame, scores.placement.labels, table.units)


def _of_files(model: SavedModel, tables: list[Table], days: int | None, notices: list[Notice]) -> list[Period]:
    names = [PurePath(table.name).stem for table in tables]
    if len(set(names)) < len(names) or "table" in names:
        names = ["Before", "After"] if len(names) == 2 else [f"Period {at}" for at in range(1, len(names) + 1)]
    periods, lengths = [], []
    for name, table in zip(names, tables, strict=True):
        with naming(name):
            customers = customers_of(model, table, period_days=days) if holds_lines(model, table) else table
            periods.append(_scored(model, name, customers, notices))
            if holds_lines(model, table):
                lengths.append(min(days or np.inf, span_of(model, table).days))
    notices += _about_lengths(model, lengths)
    return periods


def span_of(model: SavedModel, lines: Table) -> Window:
    parts = model.rollup.parts if model.rollup else {}
    name = parts.get("date") or find_parts(lines.frame, model.settings.shaping).get("date", "date")
    dates = as_dates(lines.frame[required_column(lines.frame, name)])
    if dates is None or dates.isna().all():
        raise InputError(f"'{name}' holds no dates, so the lines cannot be divided. Check the column.", column=name)
    return Window(dates.min().normalize(), dates.max().normalize())


def usual_cut(span: Window, days: int | None) -> pd.Timestamp:
    """One period before the end, or else half way."""
    return span.last - pd.Timedelta(days=days if days and days < span.days else span.days // 2)


def _of_lines(
    model: SavedModel, lines: Table, cuts: tuple[object, ...], days: int | None, notices: list[Notice]
) -> list[Period]:
    span = span_of(model, lines)
    ends = sorted({_cut_day(cut, span) for cut in cuts or [usual_cut(span, days)]})
    starts = [span.first, *(end + pd.Timedelta(days=1) for end in ends)]
    ends.append(span.last)
    windows = [Window.ending(end, days) for end in ends] if days else list(map(Window, starts, ends))
    periods, lengths = [], []
    for window in windows:
        covered = Window(max(window.first, span.first), window.last)
        customers = customers_of(model, lines, as_of=window.last, period_days=window.days)
        with naming(str(covered)):
            periods.append(_scored(model, str(covered), customers, notices))
        lengths.append(covered.days)
    notices += _about_lengths(model, lengths)
    return periods


def _cut_day(cut: object, span: Window) -> pd.Timestamp:
    try:
        day = pd.Timestamp(as_day(cut))
    except ValueError as error:
        raise InputError(f"The cut cannot be '{cut}'. {error}.", code="bad-setting", option="cut") from None
    if not span.first <= day < span.last:
        told = f"A cut on {day:%Y-%m-%d} leaves a period empty: the lines run from {span}. Choose a day between."
        raise InputError(told, code="empty-period", option="cut")
    return day


def _about_lengths(model: SavedModel, lengths: Sequence[float]) -> Iterator[Notice]:
    """Orders and spend grow with time, so a longer period alone moves customers up."""
    fitted = model.rollup.days if model.rollup else None
    if not lengths:
        return
    shortest, longest = int(min(lengths)), int(max(lengths))
    if longest > _UNEQUAL * shortest:
        told = f"The periods last from {shortest:,} to {longest:,} days, so some customers move for that reason alone."
        yield Notice(told, True, code="period-lengths", option="period_days", advice="Give them one length.")
    elif fitted and max(fitted, longest) > _UNEQUAL * min(fitted, longest):
        yield Notice(
            f"Each period lasts about {count(longest, 'day')}, and the segments were found on {fitted:,}, so "
            f"customers look {'lighter' if longest < fitted else 'heavier'} in every period than they did then.",
            True,
            code="period-lengths",
            advice=f"For a like comparison, find the segments on a period of {count(longest, 'day')}.",
        )


def _of_column(model: SavedModel, table: Table, division: Division, notices: list[Notice]) -> list[Period]:
    whole = _scored(model, table.name, table, notices)
    if division.period_column:
        column = required_column(whole.frame, division.period_column)
    else:
        column = _likely_period(whole.frame, id_column_of(model, whole.frame, division.id_column))
    names, order = _period_names(whole.frame[column])
    if not 2 <= len(order) <= MOST_PERIODS:
        told = f"'{column}' has {count(len(order), 'value')}, and a period column needs from 2 to {MOST_PERIODS}."
        raise InputError(f"{told} Choose another column.", column=column, option="period_column")
    told = f"The periods are those of '{column}', in the order {listed(order, most=8)}."
    notices.append(Notice(told, code="periods", columns=[column], option="period_column"))
    if column in model.fitted:
        told = f"The segments are built on '{column}' too, so rows can move only because time has passed."
        notices.append(Notice(told, True, code="periods", columns=[column], advice="Find them without it."))
    if undated := int(names.isna().sum()):
        notices.append(Notice(f"Left out: {count(undated, 'row')} with no '{column}'.", True, code="periods"))
    rows = names.groupby(names).indices
    return [Period(name, whole.frame.iloc[rows[name]], whole.labels[rows[name]], whole.units) for name in order]


def _likely_period(frame: pd.DataFrame, id_column: str) -> str:
    """Of the columns that never repeat for an ID, the one with the fewest values."""
    rows = frame[frame[id_column].notna()]
    if rows[id_column].duplicated().any():
        levels = rows.drop(columns=id_column).nunique().sort_values(kind="stable")
        for name in levels.index[levels.between(2, MOST_PERIODS)]:
            if not rows.duplicated([id_column, name]).any():
                return str(name)
    raise InputError(
        f"Movement needs two periods, and no column divides this table into periods with each '{id_column}' once. "
        "Add the table of another period, or name the column (--period-column).",
        code="no-periods",
        option="period_column",
    )


def _period_names(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each row's period as text, and the periods in order of time."""
    if cells.dtype.kind == "M":
        names = cells.dt.strftime("%Y-%m" if (cells.dropna().dt.day == 1).all() else "%Y-%m-%d")
        return names, sorted(names.dropna().unique())
    names = as_text(cells)
    order = list(names.dropna().unique())
    if cells.dtype.kind in "iuf":
        return names, sorted(order, key=float)
    return names, sorted(order, key=_when) if all(map(_when, order)) else order


def _when(name: str) -> list[int]:
    """The year, the month and then other numbers of 'Q4 2023', 'Mar 2024' or 'Wave 10'. Empty for 'Before'."""
    numbers = re.findall(r"\d+", name)
    years = [int(number) for number in numbers if len(number) == 4]
    months = [at for at, month in enumerate(MONTHS, 1) if re.search(rf"\b{month}", name.lower())]
    others = [int(number) for number in numbers if len(number) != 4]
    if not years and (months or re.match(r"[QqHh]\d\W", name)):  # Mar-24 and Q1 24 end in their year
        years, others = others[-1:], others[:-1]
    return [*years, *months, *others]
