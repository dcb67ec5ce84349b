"""A condition as it was typed, settled against a table. Filters and the rules that seed segments share it."""

import math
import re
from typing import Any

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.cells import CURRENCY
from kmapp.io.schema.levels import level_key
from kmapp.io.table import require_columns
from kmapp.lexicon.answers import YES_NO
from kmapp.phrases import as_written
from kmapp.prepare.cells import as_days, as_levels
from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn
from kmapp.prepare.roles.answers import is_number
from kmapp.prepare.roles.plan import ColumnPlan, Plan
from kmapp.prepare.tailoring.saved import Requirement
from kmapp.settings.fitting import Condition

_NAMING_ROWS = ("identifier", "name", "text")  # kinds of column whose cells are never repeated to an audience


def number_reader(cells: pd.Series, plan: ColumnPlan) -> NumberColumn:
    """Reads a column as the fit would: its missing-value codes are missing, and its worded answers are numbers."""
    return NumberColumn(
        source=str(cells.name),
        date=cells.dtype.kind == "M",
        scores=YES_NO if cells.dtype.kind == "b" else plan.scores,
        codes=plan.codes,
        blank_is_zero=plan.blank_is_zero,
    )


def requirement(condition: Condition, frame: pd.DataFrame, plan: Plan) -> Requirement:
    require_columns(frame, [condition.column])
    name, comparison, written = condition.column, condition.comparison, as_written(condition.value)
    cells = frame[name].rename(name)
    names_rows = plan[name].kind in _NAMING_ROWS or plan[name].role == "label"
    text = f"the condition on '{name}'" if names_rows else f"{name} {comparison} {written}"
    reader = number_reader(cells, plan[name])
    if cells.dtype.kind == "M":
        moment = typed_value(cells, condition.value)
        day, whole_days = as_days(pd.Series([moment]))[0], moment == moment.normalize()
        return Requirement(column=reader, comparison=comparison, value=day, whole_days=whole_days, text=text)
    codes = {label.lower(): code for code, label in plan[name].value_labels.items()}
    codes |= {answer.lower(): value for value, answer in plan[name].steps}
    if not is_number(answer := written.strip().lower()) and answer in codes:
        return _answering(reader, comparison, codes[answer], plan[name], text)
    if (score := reader.scores.get(written.strip().lower())) is not None:
        return Requirement(column=reader, comparison=comparison, value=score, text=text)
    if cells.dtype.kind in "iufb":
        return Requirement(column=reader, comparison=comparison, value=typed_value(cells, condition.value), text=text)
    if comparison not in ("=", "!="):
        raise InputError(
            f"'{name}' holds text, so a rule can compare it only with = or !=.", code="wrong-type", column=name
        )
    levels = CategoryColumn(source=name, levels=_spellings(cells, written))
    return Requirement(column=levels, comparison=comparison, value=0, text=text)


def _answering(reader: NumberColumn, comparison: Any, code: float, plan: ColumnPlan, text: str) -> Requirement:
    """For an answer in words. "At least Agree" goes by the meaning, and "Don't know" can be asked for."""
    if plan.steps and plan.steps[0][0] > plan.steps[-1][0]:
        comparison = comparison.translate(str.maketrans("<>", "><"))
    if code in reader.codes and comparison in ("=", "!="):
        reader = reader.changed(codes=())
    return Requirement(column=reader, comparison=comparison, value=code, text=text)


def _spellings(cells: pd.Series, written: str) -> tuple[str, ...]:
    """The level that is meant, in whatever case it was typed. Then its namesakes, which new rows must not join."""
    key = level_key(written)
    alike = [level for level in as_levels(cells)[1] if level_key(level) == key]
    return tuple(alike) if len(alike) == 1 else tuple(dict.fromkeys([written, *sorted(alike)]))


def typed_value(column: pd.Series, value: float | str) -> Any:
    """What was typed, as a cell of this column."""
    try:
        if column.dtype.kind == "b":
            return bool(YES_NO[as_written(value).strip().lower().removesuffix(".0")])
        if column.dtype.kind == "M":
            return _moment(str(value))
        if column.dtype.kind in "iuf":
            return _finite(value)
    except (KeyError, ValueError):
        forms = {"b": "true or false", "M": "dates, written like 2024-12-31"}
        form = forms.get(column.dtype.kind, "numbers, written like 1234.5")
        told = f"'{column.name}' holds {form}, and '{value}' is not one."
        raise InputError(told, code="wrong-type", column=str(column.name)) from None
    return as_written(value)


def _moment(text: str) -> pd.Timestamp:
    if pd.isna(moment := pd.to_datetime(text, format="ISO8601")) or not text[:1].isdigit():  # such as "now"
        raise ValueError
    return moment


def _finite(value: float | str) -> float:
    """$60,000 and 12% are taken as the cards write them; 1,5 is refused."""
    value = re.sub(f"{CURRENCY}|%", "", value) if isinstance(value, str) else value
    grouped = isinstance(value, str) and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", value.strip())
    if not math.isfinite(found := float(str(value).replace(",", "") if grouped else value)):
        raise ValueError
    return found
