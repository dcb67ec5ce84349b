"""The Schema applied in SQL, to columns whose types are not known when the query is written.

Most cells of a number column are plain, and are read where they stand. The others, and all dates, are listed one below
the other, parsed, and joined back to their rows, so that each parser is written once however many columns there are.
"""

import sys
from collections.abc import Mapping, Sequence

from sqlglot import exp

from kmapp.io.schema.fields import ColumnField, DateField, NumberField, TextField
from kmapp.model.sql.dates import date_steps
from kmapp.model.sql.dialects import PORTABLE
from kmapp.model.sql.numbers import LONGEST, number_steps
from kmapp.model.sql.syntax import Node, Query, Step, any_of, case, column, replaced, selecting, sql

BLANKS = " \t\n\r\u00a0\u1680" + "".join(map(chr, range(0x2000, 0x200B))) + "\u202f\u205f\u3000"

_LARGEST = 1e100  # so that its square is a float too; PostgreSQL raises an error where one overflows or underflows
_IS_PLAIN = f"""TRIM(SUBSTRING(:text, 2), :digits) IN ('', '.') AND SUBSTRING(:text, 1, 1) IN ('-', :digit)
    AND :text NOT IN ('-', '-.') AND LENGTH(:text) <= {LONGEST}"""
# Without a function for a cell's type: beside a number, '00' becomes 0; and in SQLite any number sorts before a text.
_IS_NUMBER = "CAST(COALESCE(NULLIF(:cell, :cell), '00') AS TEXT) <> '00' OR COALESCE(:cell, :cell) < ' 0'"


def read_cells(
    query: Query, source: exp.Select, cells: Step, fields: Mapping[int, ColumnField]
) -> tuple[exp.Select, Step]:
    """`cells` are the table's columns as c0, c1, ..., and `fields` says by those numbers how to read some of them.

    Gives a source with the row's number `n` and those columns, and a step that computes r0, r1, ... (a number, days
    since 1970, or trimmed text) and `other_unit`.
    """
    numbers = {at: field for at, field in fields.items() if isinstance(field, NumberField)}
    dates = {at: field for at, field in fields.items() if isinstance(field, DateField)}
    plain = {f"r{at}": _plain_number(query, at, field) for at, field in numbers.items()}
    texts = {f"t{at}": _unless_number(query, column(f"c{at}")) for at in numbers}
    source = query.add("table", selecting(source, cells))
    source = query.chain(source, {"texts": texts}, [*cells, *texts])
    rows = {"n": _row_number(query, fields), **{name: column(name) for name in cells}, **plain}
    source = query.add("rows", selecting(source, rows), once=True)

    values = {f"r{at}": trimmed(query, column(f"c{at}")) for at in fields}
    tidied = [at for at, field in fields.items() if isinstance(field, TextField) and not field.verbatim]
    values |= {f"r{at}": replaced(values[f"r{at}"], {"\u00a0": " "}) for at in tidied}
    values["other_unit"] = sql("COALESCE(any_other_unit, 0)" if numbers else "0")
    if numbers:
        unread = {at: sql(":v IS NULL AND :c IS NOT NULL", v=column(f"r{at}"), c=column(f"c{at}")) for at in numbers}
        source = _join_parsed(query, source, "number", unread, number_steps(numbers))
        values |= {f"r{at}": _number(query, at, field) for at, field in numbers.items()}
    if dates:
        unread = {at: sql(":c IS NOT NULL", c=column(f"c{at}")) for at in dates}
        source = _join_parsed(query, source, "date", unread, date_steps(dates))
        values |= {f"r{at}": column(f"p{at}") for at in dates}
    return source, values


def trimmed(query: Query, cell: Node) -> Node:
    return sql("TRIM(:text, :blanks)", text=query.text(cell), blanks=BLANKS)


def finite(value: Node) -> Node:
    """NaN and infinity are missing values."""
    template = """CASE WHEN ABS(:v) BETWEEN :least AND :most THEN :v WHEN ABS(:v) < 1 THEN 0
        WHEN ABS(:v) <= :largest THEN SIGN(:v) * :most END"""
    return sql(template, v=value, least=1 / _LARGEST, most=_LARGEST, largest=sys.float_info.max)


def stored_number(query: Query, cell: Node) -> Node:
    """The cell's value if its type is a number."""
    if query.dialect.is_number:
        return case([(sql(query.dialect.is_number, cell=cell), sql(query.dialect.number, cell=cell))])
    text = query.text(cell)
    stored = sql("(:plain) AND (:typed)", plain=sql(_IS_PLAIN, text=text), typed=sql(_IS_NUMBER, cell=cell))
    return sql("CAST(CASE WHEN :stored THEN :text END AS DOUBLE)", stored=stored, text=text)


def number_if_plain(text: Node) -> Node:
    return sql(f"CAST(CASE WHEN {_IS_PLAIN} AND :text NOT LIKE '% %' THEN :text END AS DOUBLE)", text=text)


def _number(query: Query, at: int, field: NumberField) -> Node:
    """The code of its label, or as it was read in place, or as it was parsed."""
    value = sql("COALESCE(:plain, :parsed)", plain=column(f"r{at}"), parsed=column(f"p{at}"))
    return case(field.codes_by_label.items(), value, of=trimmed(query, column(f"c{at}")))


def _unless_number(query: Query, cell: Node) -> Node:
    if not query.dialect.is_number:
        return query.text(cell)
    return case([(sql(query.dialect.is_number, cell=cell), None)], query.text(cell))


def _plain_number(query: Query, at: int, field: NumberField) -> Node:
    """Under a decimal comma, the text 1.234 is not plain, but a stored 1.234 is."""
    cell, text = column(f"c{at}"), column(f"t{at}")
    is_plain = sql(_IS_PLAIN, text=text)
    if query.dialect.pads:
        is_plain = sql(":plain AND :text NOT LIKE '% %'", plain=is_plain, text=text)
    if field.decimal == ",":
        is_plain = sql(":plain AND :text NOT LIKE '%.___'", plain=is_plain, text=text)
    value = sql("CAST(CASE WHEN :plain THEN :text END AS DOUBLE)", plain=is_plain, text=text)
    if query.dialect.is_number:
        return case([(sql(":text IS NULL", text=text), sql(query.dialect.number, cell=cell))], value)
    return sql("COALESCE(:a, :b)", a=value, b=stored_number(query, cell)) if field.decimal == "," else value


def _row_number(query: Query, fields: Mapping[int, ColumnField]) -> Node:
    """A database that may compute a step twice must number its rows alike both times, or swap only equal ones."""
    if query.dialect.materializes:
        return sql("ROW_NUMBER() OVER ()")
    order = [query.text(column(f"c{at}")) for at in fields]
    return exp.Window(this=exp.RowNumber(), order=exp.Order(expressions=order))


def _join_parsed(
    query: Query, source: exp.Select, kind: str, unread: Mapping[int, Node], steps: dict[str, Step]
) -> exp.Select:
    """`source` with a column p0, p1, ... for each of `unread`, which says which of its cells are to be parsed."""
    query.add(f"{kind}_columns", _counted(list(unread)))
    rows = exp.Select().from_("kmapp_rows").join(f"kmapp_{kind}_columns", join_type="cross")
    picked = [(at, case([(needed, query.text(column(f"c{at}")))])) for at, needed in unread.items()]
    listed = query.chain(
        rows.where(any_of([one.copy() for one in unread.values()])),
        {f"{kind}_cells": {"cell": sql("TRIM(:cell, :blanks)", cell=case(picked, of=column("j")), blanks=BLANKS)}},
        ["n", "j", "cell"],
    )
    results = ["n", "j", "amount", *(["other_unit"] if kind == "number" else [])]
    named = {f"{kind}_{name}": step for name, step in steps.items()}
    parsed = query.chain(listed.where(sql("LENGTH(cell) BETWEEN 1 AND :most", most=LONGEST)), named, results)
    if query.dialect is PORTABLE:
        parsed = query.add(f"{kind}_parsed", _expected_to_be_many(parsed, results))
    wide = {f"p{at}": sql("MAX(CASE WHEN j = :at THEN amount END)", at=at) for at in unread}
    if kind == "number":
        wide["any_other_unit"] = sql("MAX(other_unit)")
    query.add(f"{kind}s", selecting(parsed, {f"{kind}_row": column("n"), **wide}).group_by("n"), once=True)
    return source.join(f"kmapp_{kind}s", on=f"{kind}_row = n", join_type=query.dialect.outer_join)


def _expected_to_be_many(parsed: exp.Select, names: Sequence[str]) -> exp.Query:
    """Adds no row, but PostgreSQL expects a third of the table. Expecting one, it would join by a quadratic loop.

    Its own dialect has a full join instead, which on SQLite would be the quadratic one.
    """
    nothing = selecting(exp.Select().from_("kmapp_rows").where("n < 0"), {name: column("n") for name in names})
    return exp.union(selecting(parsed, {name: column(name) for name in names}), nothing, distinct=False, copy=False)


def _counted(numbers: Sequence[int]) -> exp.Query:
    selects = [exp.select(exp.alias_(exp.Literal.number(at), "j")) for at in numbers]
    return exp.union(*selects, distinct=False, copy=False) if len(selects) > 1 else selects[0]
