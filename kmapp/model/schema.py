"""The part of a table's Schema that a model keeps, with what the fit learnt about each column."""

import re
from collections.abc import Iterable

from kmapp.io import Table
from kmapp.io.schema.fields import ColumnField, DateField, NumberField, Schema, TextField
from kmapp.lexicon.cells import MISSING_TEXT
from kmapp.prepare import Encoder
from kmapp.prepare.encoding.encoder import EncodedColumn
from kmapp.prepare.tailoring.saved import Tailoring

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?(e[-+]\d+)?")  # as a level of a column of numbers is written
_DATE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


def schema_of(table: Table, encoder: Encoder, others: Iterable[str | None], tailoring: Tailoring) -> Schema:
    """For the columns that the Encoder and the Tailoring read, and for `others` where the table as read has them."""
    read, fields = table.schema.by_name, {}
    fitted = [column for column in encoder.columns if column.source not in tailoring.by_name]
    for column in (*tailoring.readers, *fitted):
        field = read.get(column.source) or implied_field(column)
        if field.type == "number" and column.type == "number" and column.scores:  # a tick box that held 1
            field = implied_field(column).changed(header=field.header)
        elif field.type == "number":
            field = field.changed(whole=bool((table.frame[column.source].dropna() % 1 == 0).all()))
        elif field.type == "text" and column.type == "category" and column.rare is not None:
            field = field.changed(levels=(*column.levels, *column.rare))
        if field.type == "text" and (column.type != "category" or column not in fitted):
            field = field.changed(spellings={})  # words and worded answers count in any case
        fields[column.source] = field
    for column in tailoring.readers:
        if (field := fields[column.source]).type == "text" and column.type == "category":
            fields[column.source] = field.changed(levels=tuple(dict.fromkeys((*field.levels, *column.levels))))
    fields |= {name: _bare(read[name]) for name in others if name in read and name not in fields}
    return table.schema.changed(fields=tuple(fields.values()))


def _bare(field: ColumnField) -> ColumnField:
    """Spellings and value labels would put the names of people in the model."""
    if field.type == "number":
        return field.changed(value_labels={})
    return field.changed(spellings={}) if field.type == "text" else field


def implied_field(column: EncodedColumn) -> ColumnField:
    """What the Encoder alone says about a column's cells."""
    name = column.source
    levels = (*column.levels, *(column.rare or ())) if column.type == "category" else ()
    if (column.type == "number" and column.date) or (levels and all(map(_DATE.fullmatch, levels))):
        return DateField(name=name)
    if (column.type == "number" and not column.scores) or (levels and all(map(_NUMBER.fullmatch, levels))):
        return NumberField(name=name)
    return TextField(name=name, missing=(*MISSING_TEXT, "NA"), levels=levels)
