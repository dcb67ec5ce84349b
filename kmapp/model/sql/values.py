"""The Encoder's `read` in SQL: from what the Schema made of a cell to its value, which is NULL where it is missing."""

import pandas as pd

from kmapp.io.schema.apply import FLAG
from kmapp.io.schema.fields import ColumnField, DateField, FlagField, NumberField, TextField
from kmapp.model.sql.cells import finite
from kmapp.model.sql.levels import level_value
from kmapp.model.sql.syntax import Node, among, case, sql
from kmapp.prepare import CategoryColumn, NumberColumn
from kmapp.prepare.cells import as_days, as_numbers

Encoded = NumberColumn | CategoryColumn


def field_to_read(field: ColumnField, encoded: Encoded) -> NumberField | DateField | TextField:
    """A flag is text with two levels. Where the Encoder takes a column otherwise than its field does, it decides."""
    if isinstance(encoded, NumberColumn) and not encoded.scores and field.type in ("flag", "text"):
        return DateField(name=field.name) if encoded.date else NumberField(name=field.name)
    if isinstance(encoded, NumberColumn) and encoded.scores and field.type == "number":
        return TextField(name=field.name)
    return FLAG if isinstance(field, FlagField) else field


def value_of(field: NumberField | DateField | TextField, encoded: Encoded, read: Node, stored: Node | None) -> Node:
    """A category's value is the position of its level."""
    if isinstance(field, TextField):
        return level_value(field, encoded, read, stored)
    value = finite(read)
    if isinstance(encoded, CategoryColumn):
        levels = (as_days if field.type == "date" else as_numbers)(pd.Series(encoded.levels, dtype="str"))
        known = [(level, at) for at, level in enumerate(levels.tolist()) if pd.notna(level)]
        absent = sql(":value IS NULL OR :coded", value=value, coded=among(read, encoded.codes))
        return case([(absent, None)], case(known, len(encoded.levels), of=read))
    if encoded.blank_is_zero:
        value = sql("COALESCE(:value, 0)", value=value)
    if encoded.codes:
        return case([(among(sql("FLOOR(:day)", day=read) if encoded.date else read, encoded.codes), None)], value)
    return value
