"""What no single cell settles: whether 1.234 is over a thousand, and whether 01/02/2024 is in January."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from kmapp.errors import Answer, InputError, Notice
from kmapp.io.cells import matches
from kmapp.io.schema.fields import UNKNOWN, ColumnField, DateField, NumberField, Schema
from kmapp.io.schema.infer import text_field
from kmapp.io.schema.numbers import SHOWS_NO_MARK
from kmapp.io.schema.raw import RawColumn
from kmapp.lexicon.cells import CURRENCY
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS, DateOrder, Decimal

Choice = TypeVar("Choice", Decimal, DateOrder)
Columns = Sequence[tuple[RawColumn, ColumnField]]

USUAL_DECIMALS: dict[str | None, Decimal] = {",": ".", "|": ".", BLANKS: ".", ";": ",", None: "."}
_MARKS = {".": "point", ",": "comma"}
_MOST_SLIPS = 2  # cells against the model's decimal mark or date order, before a file counts as written otherwise
_PREVAILING_SHARE = 0.8  # of the cells that read only one way
_COLUMN_SHARE = 0.25  # of a column's cells: if so many show a mark, the other columns are not asked


def inferred(columns: Columns, reading: Reading, strict: bool) -> tuple[list[ColumnField], list[Notice]]:
    """Each column's own cells decide, and then the other columns. Unless `strict`, a column in doubt stays text."""
    marks = {mark for column, field in columns if field.type == "number" for mark in _own_marks(column)}
    orders = {order for column, field in columns if field.type == "date" for order in _shown(column, field)}
    fields, notices = [], list[Notice]()
    for column, field in columns:
        try:
            if field.type == "number" and (mark := reading.decimal or _decimal(column, marks, notices)) != ".":
                field = field.model_copy(update={"decimal": mark})
            elif field.type == "date":
                field = _dated(column, field, reading, orders, notices)
        except InputError:
            if strict:
                raise
            field = text_field(column)
        fields.append(field)
    return fields, notices


def _shown(column: RawColumn, field: ColumnField) -> Counter:
    """How many cells can be read with only one decimal mark, or in only one date order."""
    if column.stored is not None:
        return Counter()
    if field.type == "date":
        return column.dates.evidence
    if column.plain:  # judged by a sample, to keep the quick way quick
        share = np.mean([bool(re.search("[.,]", cell)) and not SHOWS_NO_MARK.fullmatch(cell) for cell in column.sample])
        cells = max(1, round(share * (len(column.text) - column.text.null_count)))
        return Counter({column.plain.decimal: cells} if column.plain.decimal else {})
    return column.numbers.evidence


def _doubtful(column: RawColumn, field: ColumnField) -> int | None:
    """The first row that reads both ways."""
    if column.stored is not None:
        return None
    if field.type == "date":
        return column.dates.doubtful
    if column.plain and column.plain.decimal in (None, getattr(field, "decimal", None)):
        return None
    return int(rows.argmax()) if (rows := column.numbers.either[column.numbers.rows]).any() else None


def mark_in_use(column: RawColumn, field: ColumnField) -> Decimal | None:
    """None if no number in the column has a mark."""
    marked = field.type == "number" and (_shown(column, field) or _doubtful(column, field) is not None)
    return field.decimal if field.type == "number" and marked else None


def _own_marks(column: RawColumn) -> list[Decimal]:
    if column.stored is not None:
        return []
    if column.plain:
        return [column.plain.decimal] if column.plain.decimal else []
    return column.numbers.marks


def _by_look(column: RawColumn) -> Decimal | None:
    """A column that writes 950 would write 1.23, not 1.230; one that writes 1234 does not group thousands."""
    numbers = column.numbers
    (mark, *others), sizes = numbers.tally(numbers.mark, numbers.either), np.abs(numbers.values[numbers.mark == ""])
    if others:
        return None
    if "%" in numbers.unit or (sizes >= 1000).any():
        return mark
    padded = matches(numbers.digits, "0$")[numbers.either].any() and (sizes > 0).any()
    return None if not padded else "," if mark == "." else "."


def _decimal(column: RawColumn, marks: set[Decimal], notices: list[Notice]) -> Decimal:
    own, usual = _own_marks(column), USUAL_DECIMALS.get(column.source.separator)
    shared = next(iter(marks)) if len(marks) == 1 else None
    if column.stored is not None or column.plain or not column.numbers.either.any() or len(own) == 1:
        return own[0] if own else shared or usual or "."
    numbers, look = column.numbers, _by_look(column)
    written = set(numbers.mark[numbers.either])
    money = any(re.fullmatch(CURRENCY, unit) for unit in set(numbers.unit))  # which seldom has three decimals
    if shared and not own:
        mark, sure = shared, shared == "." or "." not in written or money or look == shared
    elif look and usual not in written and not own:
        mark, sure = look, True
    elif own or not usual or (usual == "," and "." in written):
        raise _in_doubt(column, int(numbers.either[numbers.rows].argmax()), "nothing else in the table tells which")
    else:
        mark, sure = usual, "," not in written and not money
    if not sure and not any(notice.code == "decimal-in-doubt" for notice in notices):
        row = int(numbers.either[numbers.rows].argmax())
        notices.append(
            Notice(
                f"{_both_ways(column, row)}. The decimal mark was taken to be a {_MARKS[mark]}.",
                True,
                code="decimal-in-doubt",
                columns=[column.name],
                line=int(column.source.lines[row]),
                option="decimal",
                answers=[Answer(f"Decimal {_MARKS[one]}", {"decimal": one}) for one in sorted(_MARKS, key=mark.__ne__)],
                advice="If it is not, set it (--decimal).",
                quotes=[column.example(row), _values(column, row)],
            )
        )
    return mark


def _values(column: RawColumn, row: int) -> str:
    value = column.numbers.values[column.numbers.rows[row]]
    return f"{value:g} or {value * 1000:.0f}"


def _both_ways(column: RawColumn, row: int) -> str:
    return f"{column.example(row)} in '{column.name}' ({column.place(row)}) could be {_values(column, row)}"


def _in_doubt(column: RawColumn, row: int, cause: str, dates: bool = False) -> InputError:
    if dates:
        doubt = f"{column.example(row)} in '{column.name}' ({column.place(row)}) could be day or month first"
        option, remedy = "date_order", "Set the date order (--date-order)."
    else:
        doubt, option, remedy = _both_ways(column, row), "decimal", "Set the decimal mark (--decimal) to '.' or ','."
    line = int(column.source.lines[row])
    return InputError(f"{doubt}, and {cause}. {remedy}", code="in-doubt", column=column.name, line=line, option=option)


def _dated(
    column: RawColumn, field: DateField, reading: Reading, orders: set[DateOrder], notices: list[Notice]
) -> ColumnField:
    own, row = set(_shown(column, field)), _doubtful(column, field)
    if not own and row is None:
        return field.changed(order=reading.date_order)
    possible = {reading.date_order} if reading.date_order else own or orders
    if len(possible) == 1:
        return field.changed(order=next(iter(possible)))
    row = int(np.isnat(column.dates.readings["day-first"]).argmax()) if row is None else row
    where = f"{column.example(row)} ({column.place(row)})"
    cause = f"its dates, such as {where}, are in both orders" if own else f"{where} could be day or month first"
    notices.append(
        Notice(
            f"'{column.name}' is kept as text: {cause}.",
            True,
            code="kept-as-text",
            columns=[column.name],
            option="date_order",
            answers=[
                Answer("Keep as text", {"text_columns": (*reading.text_columns, column.name)}),
                Answer("Day first", {"date_order": "day-first"}),
                Answer("Month first", {"date_order": "month-first"}),
            ],
            advice="Set the date order (--date-order) to read it as dates.",
            quotes=[column.example(row)],
        )
    )
    return text_field(column)


def adopted(columns: Columns, schema: Schema, reading: Reading) -> list[ColumnField]:
    """A saved Schema's fields, for a file that may have been saved in another locale than the fitted one.

    A field keeps its mark and order. Only where the separator is that of another locale, or the fitted dates showed
    no order, does the file say. A file that contradicts the field is refused: no cell is ever read another way.
    """
    marks = sum((_shown(column, field) for column, field in columns if field.type == "number"), Counter())
    orders = sum((_shown(column, field) for column, field in columns if field.type == "date"), Counter())
    fields = []
    for column, field in columns:
        if field.type == "number":
            mark = reading.decimal or _adopted_mark(column, field, schema, marks)
            field = field.model_copy(update={"decimal": mark})
        elif field.type == "date":
            field = field.changed(order=reading.date_order or _kept(column, field, field.order, orders))
        fields.append(field)
    return fields


def _adopted_mark(column: RawColumn, field: NumberField, schema: Schema, marks: Counter) -> Decimal:
    separator, own = column.source.separator, _shown(column, field)
    if schema.separator == UNKNOWN:  # nor is the column's own mark known for sure
        for mark, cells in (own or marks).most_common(1):
            if cells > _MOST_SLIPS:
                return mark
    usual = USUAL_DECIMALS.get(separator)
    throughout = own.total() >= _COLUMN_SHARE * len(column.cells) and own.total() > _MOST_SLIPS
    if not usual or separator not in (",", ";") or separator == schema.separator or usual == field.decimal:
        agrees = 2 * own[field.decimal] > own.total()
        return _kept(column, field, field.decimal, own if throughout or agrees else marks) or field.decimal
    if shown := _prevailing(own if throughout else marks, len(column.cells)):
        return shown
    if (row := _doubtful(column, field)) is not None:
        written = set(column.numbers.mark[column.numbers.either])
        if field.whole and len(written) == 1:  # the mark then groups thousands
            return "," if written == {"."} else "."
        if written != {usual} and marks[usual] <= marks[field.decimal]:
            raise _in_doubt(column, row, "nothing else tells which")
    return usual


def _prevailing(shown: Counter[Choice], rows: int) -> Choice | None:
    """The way that the table is written, if its cells show one. A few odd rows never do."""
    for commonest, cells in shown.most_common(1):
        if cells >= _PREVAILING_SHARE * shown.total() and (cells > _MOST_SLIPS or 2 * cells > rows):
            return commonest
    return None


def _kept(column: RawColumn, field: ColumnField, fitted: Choice | None, shown: Counter) -> Choice | None:
    """The fitted choice or, with none, the one that the file shows."""
    clear = _prevailing(shown, len(column.cells) if fitted else 0)  # with nothing else to go by, one cell tells
    contradicted = fitted and clear not in (None, fitted) and shown[clear] > _MOST_SLIPS
    if (contradicted or not (fitted or clear)) and (row := _doubtful(column, field)) is not None:
        cause = "other cells are not written as the fitted ones were" if fitted else "nothing else tells which"
        raise _in_doubt(column, row, cause, dates=field.type == "date")
    return clear if contradicted else fitted or clear
