"""New rows, read by a model's Schema."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.io import Decisions, Table, frames, read_table
from kmapp.io.schema.fields import Schema
from kmapp.io.schema.parse import parse
from kmapp.io.schema.raw import Source
from kmapp.lexicon.cells import NO_VALUE
from kmapp.model.saved import SavedModel
from kmapp.phrases import listed
from kmapp.reshape.transactions import RETURNED, is_rolled_up, rolled_up
from kmapp.settings import Reading

FEWEST_TO_JUDGE = 20  # rows; on fewer, an empty or odd column may be chance


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table  # every column, to give back
    values: Table  # the model's columns alone, under its names for them, and then the derived ones


def applied_schema(model: SavedModel) -> Schema:
    """Identifiers are left out, so that a new file's come back as it has them."""
    rollup = model.rollup.parts if model.rollup else {}
    amounts = (name for part, name in rollup.items() if part not in ("customer", "order"))
    return model.table_schema.only(dict.fromkeys([*model.columns, *filter(None, [model.weight_column]), *amounts]))


def read_rows(model: SavedModel, source: Any, as_of: object = None, **options: Any) -> NewRows:
    name, reading = options.pop("name", None), Reading.of(**options)
    source, name = as_it_came(source, name)
    if as_of is not None and not model.rollup:
        raise InputError("An as-of date is only for a model of transactions. Leave it out.", option="as_of")
    if isinstance(source, pd.DataFrame) and not model.rollup:
        return _of_frame(model, source, name or "table", reading)
    table = read_table(source, reading, name=name, schema=applied_schema(model), keep_empty=True)
    if model.rollup:
        table = under_saved_names(model, table)
        table = table if is_rolled_up(table) else customers_of(model, table, as_of=as_of)
    return already_read(model, table)


def as_it_came(source: Any, name: str | None) -> tuple[Any, str | None]:
    """A Table goes back to its cells, for the model's Schema to read. Other sources stay as they are."""
    if isinstance(source, Table) and not source.picture:
        read = source.origin or source
        return read.as_typed().set_axis(read.frame.index if read.index is None else read.index), read.name
    return source, name


def customers_of(model: SavedModel, lines: Table, **window: Any) -> Table:
    """The period's length holds for new lines. The fit's as-of date does not, or it would drop them all."""
    shaping = model.settings.shaping.changed(**{"as_of": None, **window})
    table = rolled_up(lines, shaping, model.rollup)
    if RETURNED in model.columns and RETURNED not in table.frame:  # nobody returned anything
        table = replace(table, frame=table.frame.assign(**{RETURNED: 0.0}))
    return table


def _of_frame(model: SavedModel, frame: pd.DataFrame, name: str, reading: Reading) -> NewRows:
    """The other columns are handed back as they came, so they need not be looked at."""
    table = Table(
        name, frame.set_axis(list(frames.headers_of(frame)), axis=1).reset_index(drop=True), index=frame.index
    )
    schema, source = applied_schema(model), Source(np.arange(1, len(frame) + 1))
    found = require_columns(model, table.frame.columns)
    columns = [frames.raw_column(own, table.frame[name], source, copy=False) for own, name in found.items()]
    return NewRows(table, with_derived_columns(model, parse(name, columns, Decisions(), reading, schema)))


def already_read(model: SavedModel, table: Table) -> NewRows:
    """Of a table that was read by the model's Schema."""
    require_columns(model, table.frame.columns)
    return NewRows(table, with_derived_columns(model, under_saved_names(model, table)))


def with_derived_columns(model: SavedModel, values: Table) -> Table:
    return replace(values, frame=model.tailoring.extended(values.frame))


def require_columns(model: SavedModel, present: Iterable[str], subject: str = "The table") -> dict[str, str]:
    """The table's name for each column that the model reads."""
    present = list(present)
    found = applied_schema(model).matched(present)
    if absent := [name for name in model.columns if name not in found]:
        raise InputError(
            f"{subject} lacks {listed(absent, most=20)}, which the model needs. "
            f"It has {listed(present, most=12) or 'nothing'}. Add or rename columns to match.",
            code="missing-column",
            column=absent[0],
        )
    return found


def under_saved_names(model: SavedModel, table: Table) -> Table:
    """Columns that differ from the model's only in case and blanks take its spelling."""
    names = {found: own for own, found in model.table_schema.matched(table.frame.columns).items() if found != own}

    def renamed(by_column: dict[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value for name, value in by_column.items()}

    read = table.decisions
    fields = [field.changed(name=name) for name, field in renamed(table.schema.by_name).items()] if names else None
    return replace(
        table,
        frame=table.frame.rename(columns=names),
        schema=table.schema.changed(fields=fields) if fields else table.schema,
        units=renamed(table.units),
        typed=renamed(table.typed),
        decisions=replace(read, unread=renamed(read.unread), other_units=renamed(read.other_units)),
    )


def require_usable(model: SavedModel, rows: NewRows) -> None:
    """A column that is empty or mostly unreadable would be filled in, and the rows scored as if it were not there."""
    values, size = rows.values, len(rows.values.frame)
    for name, others in values.decisions.other_units.items():
        if 2 * len(others) > size and (field := model.table_schema.by_name[name]).type == "number":
            raise InputError(
                f"'{name}' has values in another unit, such as '{values.typed[name].loc[others[0]]}', and the model "
                f"was fitted on {listed(field.units)}. Convert them.",
                code="other-unit",
                column=name,
            )
    fitted = [column for column in model.encoder.columns if column.source not in model.tailoring.by_name]
    for column in (*fitted, *model.tailoring.readers) if size >= FEWEST_TO_JUDGE else ():
        name, cells = column.source, values.frame[column.source]
        if name in values.decisions.unread and name not in model.settings.reading.number_columns:
            typed = values.typed[name].astype("str").str.strip()
            odd = typed[cells.isna()[typed.index] & typed.notna() & ~typed.str.lower().isin(NO_VALUE)]
            if 2 * len(odd) > size:
                raise _unreadable(name, odd.iloc[0], model.table_schema.by_name[name].type == "date")
        if cells.isna().all() and column.is_missing(column.read(cells[:1])).all():  # an empty tick box is an answer
            told = f"'{name}' has no values, and the model needs it. Fill it in, or check that it is the right column."
            raise InputError(told, code="empty-column", column=name)


def _unreadable(name: str, example: str, dates: bool) -> InputError:
    holds, option = ("dates", "date_order") if dates else ("numbers", "decimal")
    return InputError(
        f"Most of '{name}' cannot be read as the {holds} that the model was fitted on, such as '{example[:40]}'. "
        f"Check the column, or set the {'date order (--date-order)' if dates else 'decimal mark (--decimal)'}.",
        code="unreadable",
        column=name,
        option=option,
    )
