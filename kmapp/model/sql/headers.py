"""What the database's table calls each of the model's columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from sqlglot import exp

from kmapp.errors import InputError
from kmapp.io.schema.fields import ColumnField, Schema, TextField
from kmapp.model.sql.dialects import Dialect
from kmapp.phrases import listed
from kmapp.reshape.transactions import EXTRAS, RFM
from kmapp.settings.shaping import Rollup

_NOT_IN_BIGQUERY = r'[!"$()*,./;?@\[\\\]^`{}~\x00-\x1f]'  # its loader puts _ for each of these


def needed_fields(
    schema: Schema, sources: Sequence[str], label_column: str | None, rollup: Rollup | None, given: Mapping[str, str]
) -> list[ColumnField]:
    """The row label, unless nobody knows its name, and the `sources`; or those that lines are rolled up by."""
    known = schema.by_name
    if label_column:  # older models have no field for it
        known.setdefault(label_column, TextField(name=label_column))
    if unknown := [name for name in given if name not in known]:
        raise InputError(
            f"The model has no column {listed(unknown, last='or')}. It has {listed(known, most=20)}.",
            code="missing-column",
            column=unknown[0],
            option="columns",
        )
    if rollup:
        names = [*rollup.parts.values(), *rollup.uncounted, *rollup.returns]
        names += [name for name in sources if name not in (*RFM, *EXTRAS)]
    else:
        label = known.get(label_column or "")
        names = [label.name] if label and (label.header != "" or label.name in given) else []
        names += sources
    return [known[name] for name in dict.fromkeys(names)]


def stored_names(fields: Sequence[ColumnField], dialect: Dialect, given: Mapping[str, str]) -> dict[str, str]:
    """By field: the name that was given, or the file's own header. A blank or repeated header gives way to the name."""
    written = Counter(field.header or field.name for field in fields)
    names = {
        field.name: field.header if field.header and written[field.header] == 1 else field.name for field in fields
    }
    if dialect.sqlglot == "bigquery":
        names = {name: re.sub(_NOT_IN_BIGQUERY, "_", header) for name, header in names.items()}
    names |= {name: header for name, header in given.items() if name in names}
    taken: dict[str, str] = {}
    for name, header in names.items():
        if (other := taken.setdefault(header if dialect.tells_case else header.lower(), name)) != name:
            raise InputError(
                f"'{other}' and '{name}' would be one column in {dialect.title}. "
                "Say what your table calls one of them.",
                code="same-column",
                column=name,
                option="columns",
            )
    return names


def quoted(name: str) -> exp.Identifier:
    if not name or "\0" in name:
        raise InputError(
            "SQL needs a name for the table and for each column, with no NUL character in it. Give one.",
            code="sql-name",
        )
    return exp.Identifier(this=name, quoted=True)
