"""What no single cell settles: whether 1.234 is over a thousand, and whether 01/02/2024 is in January."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from kmapp.errors import Answer, InputError, Notice
from kmapp.io.cells import matches, quoted
from kmapp.io.schema.fields import UNKNOWN, ColumnField, DateField, NumberField, Schema
from kmapp.io.schema.infer import text_field
from kmapp.io.schema.numbers import SHOWS_NO_MARK
from kmapp.io.schema.raw import RawColumn
from kmapp.lexicon.cells import CURRENCY
from kmapp.settings import Reading
from kmapp.settings.reading import BLANKS, DateOrder, Decimal

Columns = Sequence[tuple[RawColumn, ColumnField]]

USUAL_DECIMALS: dict[str | None, Decimal] = {",": ".", "|": ".", BLANKS: ".", ";": ",", None: "."}
_OTHER: dict[str, Decimal] = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_REMEDIES = {
    "decimal": "Set the decimal mark (--decimal) to '.' or ','.",
    "date_order": "Set the date order (--date-order).",
}
_MOST_SLIPS = 2  # cells against the model's decimal mark or date order, before a file counts as written otherwise
_PREVAILING_SHARE = 0.8  # of the cells that read only one way
_COLUMN_SHARE = 0.25  # of a column's cells: if so many show a mark, the other columns are not asked


def evidence(column: RawColumn, field: ColumnField) -> Counter[Any]:
    """How many cells can be read with only one decimal mark, or in only one date order."""
    if column.stored is not None:
        return Counter()
    if field.type == "date":
        return column.dates.evidence
    if not column.plain:
        return column.numbers.evidence
    if not column.plain.decimal:
        return Counter()
    if column.plain.shown is not None:
        return +Counter({column.plain.decimal: column.plain.shown})
    # Judged by the sample, to keep the quick way quick.
    marked = [cell for cell in column.sample if column.plain.decimal in cell]
    share = sum(not SHOWS_NO_MARK.fullmatch(cell.strip()) for cell in marked) / len(column.sample)
    return Counter({column.plain.decimal: max(1, round(share * (len(column.text) - column.text.null_count)))})


def doubtful_row(column: RawColumn, field: ColumnField) -> int | None:
    """The first that reads both ways, unless the column is plainly written as the field says."""
    if field.type != "number":
        return column.dates.doubtful if column.stored is None else None
    if column.plain and column.plain.decimal in (None, field.decimal) and not column.plain.either:
        return None
    return int(rows.argmax()) if (rows := column.numbers.either[column.numbers.rows]).any() else None


def _doubt(column: RawColumn, field: ColumnField, row: int, outcome: str, answers: Sequence[Answer] = ()) -> Notice:
    option, readings = "date_order", "day or month first"
    if field.type == "number":
        value = column.numbers.values[column.numbers.rows[row]]
        option, readings = "decimal", f"{value:g} or {value * 1000:.0f}"
    example, line = quoted(column.text[row].as_py()), int(column.source.lines[row])
    told = f"{example} in '{column.name}' ({column.source.noun} {line:,}) could be {readings}, and {outcome}."
    where: dict[str, Any] = {"columns": [column.name], "line": line, "option": option}
    quotes = [example, readings] if field.type == "number" else [example]
    return Notice(told, True, code="in-doubt", answers=answers, advice=_REMEDIES[option], quotes=quotes, **where)


def _refusal(column: RawColumn, field: ColumnField, row: int, cause: str = "nothing else tells which") -> InputError:
    told = _doubt(column, field, row, cause)
    return InputError(str(told), code=told.code, column=column.name, line=told.line, option=told.option)


# A table that is being fitted


def inferred(columns: Columns, reading: Reading, strict: bool) -> tuple[list[ColumnField], list[Notice]]:
    """Each column's own cells decide, and then the other columns. Unless `strict`, a column in doubt stays text."""
    marks = {mark for column, field in columns if field.type == "number" for mark in _own_marks(column, field)}
    orders = {order for column, field in columns if field.type == "date" for order in evidence(column, field)}
    fields, questions = [], list[Notice]()
    for column, field in columns:
        if field.type == "date":
            field = _with_order(column, field, reading, orders, questions)
        elif field.type == "number":
            mark = reading.decimal or _mark(column, field, marks, questions)
            if not mark and strict:
                raise _refusal(column, field, doubtful_row(column, field) or 0)
            if mark != field.decimal:
                field = field.changed(decimal=mark) if mark else text_field(column)
        fields.append(field)
    return fields, questions


def _own_marks(column: RawColumn, field: ColumnField) -> list[Decimal]:
    if column.plain:
        marks = [column.plain.decimal] if column.plain.decimal and not column.plain.either else []
    else:
        marks = column.numbers.marks
    # A file seldom has its separator for a decimal mark, so one such cell among many in doubt is a slip in typing.
    lone = marks == [column.source.separator] and evidence(column, field).total() == 1
    return [] if lone and column.numbers.tally(column.numbers.either)[True] > _MOST_SLIPS else marks


def _mark(column: RawColumn, field: NumberField, marks: set[Decimal], questions: list[Notice]) -> Decimal | None:
    """None if nothing tells."""
    own, usual = _own_marks(column, field), USUAL_DECIMALS.get(column.source.separator)
    shared = next(iter(marks)) if len(marks) == 1 else None
    expected = shared or ("." if usual == "." else None)  # a semicolon is weaker evidence
    if expected and column.plain and column.plain.decimal == expected:
        return expected
    if len(own) == 1 or (row := doubtful_row(column, field)) is None:
        return own[0] if own else shared or usual or "."
    written, look = set(column.numbers.mark[column.numbers.either]), _by_look(column)
    money = any(re.fullmatch(CURRENCY, unit) for unit in field.units)  # which seldom has three decimals
    if own:
        return None
    if shared:
        mark, sure = shared, shared in (".", look) or "." not in written or money
    elif look and usual not in written and (look, usual) != (",", "."):
        mark, sure = look, look == "." or "." in written  # 5,239 beside 7918 may be two sources pasted together
    elif not usual or (usual == "," and "." in written):
        return None
    else:
        mark, sure = usual, "," not in written and not money
    if not sure and not any(asked.option == "decimal" for asked in questions):
        answers = [Answer(f"Decimal {_NAMES[one]}", {"decimal": one}) for one in (mark, _OTHER[mark])]
        questions.append(_doubt(column, field, row, f"the decimal mark was taken to be a {_NAMES[mark]}", answers))
    return mark


def _by_look(column: RawColumn) -> Decimal | None:
    """A column that writes 950 would write 1.23, not 1.230; one that writes 1234 does not group thousands."""
    numbers = column.numbers
    (mark, *others), sizes = numbers.tally(numbers.mark, numbers.either), np.abs(numbers.values[numbers.mark == ""])
    if others or "%" in numbers.unit or (sizes >= 1000).any():
        return None if others else mark
    return _OTHER[mark] if matches(numbers.digits, "0$")[numbers.either].any() and (sizes >= 1).any() else None


def _with_order(
    column: RawColumn, field: DateField, reading: Reading, orders: set[DateOrder], questions: list[Notice]
) -> ColumnField:
    own, row = set(evidence(column, field)), doubtful_row(column, field)
    if reading.date_order or (not own and row is None):
        return field.changed(order=reading.date_order)
    if len(possible := own or orders) == 1:
        return field.changed(order=next(iter(possible)))
    answers = [Answer("Keep as text", {"text_columns": (*reading.text_columns, column.name)})]
    answers += [Answer(f"{first} first", {"date_order": f"{first.lower()}-first"}) for first in ("Day", "Month")]
    outcome = "the column has dates in both orders" if own else "nothing else tells which"
    questions.append(_doubt(column, field, row or 0, f"{outcome}, so it is kept as text", answers))
    return text_field(column)


# New rows for a saved Schema


def adopted(columns: Columns, schema: Schema, reading: Reading) -> list[ColumnField]:
    """A saved Schema's fields, for a file that may have been saved in another locale than the fitted one.

    A field keeps its mark and order. Only where the separator is that of another locale, or the fitted dates showed
    no order, does the file say. A file that contradicts the field is refused: no cell is ever read another way.
    """
    marks = sum((evidence(column, field) for column, field in columns if field.type == "number"), Counter[Any]())
    orders = sum((evidence(column, field) for column, field in columns if field.type == "date"), Counter[Any]())
    fields = []
    for column, field in columns:
        if field.type == "number":
            field = field.changed(decimal=reading.decimal or _adopted_mark(column, field, schema, marks))
        elif field.type == "date":
            field = field.changed(order=reading.date_order or _unless_contradicted(column, field, field.order, orders))
        fields.append(field)
    return fields


def _adopted_mark(column: RawColumn, field: NumberField, schema: Schema, marks: Counter[Decimal]) -> Decimal:
    separator, own = column.source.separator, evidence(column, field)
    mark = _prevailing(own or marks, len(column.cells))
    if schema.separator == UNKNOWN and mark and marks[mark] > _MOST_SLIPS:
        return mark  # the column's own mark was not recorded either
    throughout = own.total() >= _COLUMN_SHARE * len(column.cells) and own.total() > _MOST_SLIPS
    if separator not in (",", ";") or separator == schema.separator or USUAL_DECIMALS[separator] == field.decimal:
        agrees = 2 * own[field.decimal] > own.total()
        return _unless_contradicted(column, field, field.decimal, own if throughout or agrees else marks)
    usual, shown = USUAL_DECIMALS[separator], _prevailing(own if throughout else marks, len(column.cells))
    if shown or (row := doubtful_row(column, field.changed(decimal=usual))) is None:
        return shown or usual
    written = set(column.numbers.mark[column.numbers.either])
    if field.whole and len(written) == 1:  # the mark then groups thousands
        return _OTHER[written.pop()]
    if written != {usual} and marks[usual] <= marks[field.decimal]:
        raise _refusal(column, field, row)
    return usual


def _prevailing(shown: Counter[Any], rows: int) -> Any:
    """The way that the table is written, if its cells show one. A few odd rows never do."""
    commonest, cells = max(shown.items(), key=lambda item: item[1], default=(None, 0))
    clear = cells >= _PREVAILING_SHARE * shown.total() and (cells > _MOST_SLIPS or 2 * cells > rows)
    return commonest if clear else None


def _unless_contradicted(column: RawColumn, field: ColumnField, fitted: Any, shown: Counter[Any]) -> Any:
    """The fitted mark or order or, with none, the one that the file shows."""
    clear = _prevailing(shown, len(column.cells) if fitted else 0)  # with nothing else to go by, one cell tells
    contradicted = fitted and clear not in (None, fitted) and shown[clear] > _MOST_SLIPS
    if (contradicted or not (fitted or clear)) and (row := doubtful_row(column, field)) is not None:
        cause = "other cells are not written as the fitted ones were" if fitted else "nothing else tells which"
        raise _refusal(column, field, row, cause)
    return clear if contradicted else fitted or clear
