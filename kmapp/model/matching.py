"""New rows brought into the form that the model's columns had when it was fitted."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from kmapp.data import retype
from kmapp.errors import InputError
from kmapp.io import Decisions, Table, read_table
from kmapp.io.cells import SPANS
from kmapp.io.schema.numbers import EITHER
from kmapp.model.saved import Model
from kmapp.phrases import listed
from kmapp.prepare import CategoryColumn
from kmapp.prepare.cells import as_levels
from kmapp.prepare.encoding.encoder import EncodedColumn

_SPAN = rf"(\d+) ?(?:{'|'.join(SPANS)})s?"
_SAME_UNIT = {"EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "元": "¥", "円": "¥", "INR": "₹", "Rs.": "₹", "Rs": "₹"}
_SAME_UNIT |= dict.fromkeys(("USD", "US$", "CAD", "CA$", "C$", "AUD", "AU$", "A$", "NZ$", "HK$", "S$", "R$"), "$")
_SAME_UNIT |= {"PLN": "zł", "SEK": "kr", "kr.": "kr", "lbs": "lb", "mL": "ml"}
_FLAGS = {"true": "1", "false": "0"}


def as_table(model: Model, source: Any, **reading: Any) -> Table:
    """A DataFrame is taken as it is: only the columns that the model needs are parsed, and only if they are text."""
    plain = isinstance(source, pd.DataFrame) and source.columns.is_unique and source.columns.inferred_type == "string"
    if plain and len(source) and not reading:
        return Table(
            "table", source.reset_index(drop=True), "", source.index, decisions=Decisions(**model.reading_for())
        )
    return read_table(source, **model.reading_for(**reading))


def model_columns(model: Model, table: Table) -> tuple[pd.DataFrame, dict[str, int]]:
    """The model's columns, and how many cells of each were unreadable."""
    found = _by_name(model.columns, list(table.frame.columns))
    frame, columns, unread = table.frame, {}, {}
    textual = [one for one in model.encoder.columns if _must_parse(one, frame[found[one.source]])]
    again = _parsed(model, table, found, textual) if textual else None
    _require_same_units(model, found, table.decisions.units | (again.decisions.units if again else {}))
    parsed = dict(again.frame.items()) if again else {}
    for column in model.encoder.columns:
        name = found[column.source]
        cells = columns[column.source] = parsed.get(name, frame[name])
        if isinstance(column, CategoryColumn):
            columns[column.source] = _respelt(cells, _known_spelling(column))
        lost = table.decisions.unread[name].cells if name in table.decisions.unread else 0
        if frame[name].dtype.kind not in "iufbM" and column.type == "number":
            typed = frame[name].astype("str").str.strip().fillna("").ne("").to_numpy()
            lost += int((typed & column.gaps(column.model_copy(update={"codes": ()}).read(cells))).sum())
        unread[column.source] = lost
    return pd.DataFrame(columns, copy=False), {name: cells for name, cells in unread.items() if cells}


def _by_name(needed: tuple[str, ...], present: list[str]) -> dict[str, str]:
    """An exact name, or the one column that differs from it only in case and blanks."""
    loose: dict[str, list[str]] = {}
    for name in present:
        loose.setdefault(" ".join(name.casefold().split()), []).append(name)
    exact, wanted, found = set(present), set(needed), {}
    for name in needed:
        alike = [other for other in loose.get(" ".join(name.casefold().split()), []) if other not in wanted]
        if name in exact or len(alike) == 1:
            found[name] = name if name in exact else alike[0]
    if absent := [name for name in needed if name not in found]:
        raise InputError(
            f"The table lacks {listed(absent, most=20)}, which the model needs. It has {listed(present, most=12)}. "
            "Add or rename columns to match."
        )
    return found


def _must_parse(column: EncodedColumn, cells: pd.Series) -> bool:
    return column.type == "number" and not column.scores and cells.dtype.kind not in "iufbM"


def _parsed(model: Model, table: Table, found: dict[str, str], columns: list[EncodedColumn]) -> Table:
    """However few of a column's cells look like numbers, the model knows that they should be."""
    numbers = [found[column.source] for column in columns if column.type == "number" and not column.date]
    text = table.frame[[found[column.source] for column in columns]]
    flags = {
        name: _respelt(text[name], lambda level: _FLAGS.get(level.casefold(), level))
        for name in numbers
        if _has_flags(text[name])
    }
    alone = Table(table.name, text.assign(**flags), "", decisions=table.decisions)
    order = table.decisions.date_order or model.date_order
    cells = (cell for name in numbers for cell in text[name].dropna().head(200) if isinstance(cell, str))
    marked = [re.sub(r"[^\d.,]", "", cell) for cell in cells if re.search("[.,]", cell)]
    in_doubt = marked and all(map(EITHER.fullmatch, marked))  # 6.100 then means what it did when fitted
    decimal = table.decisions.decimal or ("," if in_doubt and model.decimal_comma else None)
    return retype(alone, **model.reading_for(number_columns=numbers, date_order=order, decimal=decimal))


def _require_same_units(model: Model, found: dict[str, str], carried: dict[str, tuple[str, ...]]) -> None:
    for name, fitted in model.units.items():
        for unit in carried.get(found.get(name, ""), ()):
            if _SAME_UNIT.get(unit, unit) != _SAME_UNIT.get(fitted, fitted):
                raise InputError(
                    f"'{found[name]}' has values in '{unit}', and the model was fitted on '{fitted}'. Convert them."
                )


def _has_flags(cells: pd.Series) -> bool:
    return bool(cells.dropna().head(20).astype("str").str.casefold().isin(_FLAGS).any())


def _known_spelling(column: CategoryColumn) -> Callable[[str], str]:
    """'gold ' is the level 'Gold', and 7.0 is '007', unless the fitted table told them apart."""
    levels = {*column.levels, *(column.rare or ())}
    pairs = [(_key(level), level) for level in levels]
    # A file with many values such as '36 months' is read as numbers.
    pairs += [(found[1], level) for level in levels if (found := re.fullmatch(_SPAN, level))]
    times = Counter(key for key, _ in pairs)
    known = {key: level for key, level in pairs if times[key] == 1}
    return lambda level: level if level in levels else known.get(_key(level), level)


def _key(level: str) -> str:
    text = level.strip().casefold()
    return _FLAGS.get(text) or (text.removesuffix(".0").lstrip("0") or "0" if text[:1].isdigit() else text)


def _respelt(cells: pd.Series, spelling: Callable[[str], str]) -> pd.Series:
    positions, levels = as_levels(cells)
    spelt = [spelling(level) for level in levels]
    if spelt == levels and all(level.strip() for level in levels):
        return cells
    return pd.Series(
        pd.array([level if level.strip() else np.nan for level in spelt], "str").take(positions, allow_fill=True)
    )
