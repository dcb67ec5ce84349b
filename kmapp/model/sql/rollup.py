"""`reshape.transactions` in SQL: from lines of sales to a row per customer."""

from collections.abc import Mapping, Sequence
from datetime import date

from sqlglot import exp

from kmapp.io.schema.fields import ColumnField, NumberField
from kmapp.lexicon.cells import NOBODY
from kmapp.model.sql.cells import finite, trimmed
from kmapp.model.sql.dates import CALENDAR
from kmapp.model.sql.levels import in_any_case
from kmapp.model.sql.syntax import Node, Query, Step, among, case, column, selecting, sql, steps_from
from kmapp.reshape.parts import SPREADSHEET_DAYS, UNIX_SECONDS, WRITTEN_DAYS
from kmapp.reshape.transactions import AVERAGE, FREQUENCY, MONETARY, RECENCY, RETURNED, TENURE
from kmapp.settings.shaping import Rollup

MEASURES = {
    RECENCY: "today - latest",
    FREQUENCY: "NULLIF(purchases, 0)",
    MONETARY: "FLOOR(net * 1e8 + 0.5e0) / 1e8",
    AVERAGE: "FLOOR(gross / NULLIF(purchases, 0) * 1e8 + 0.5e0) / 1e8",
    TENURE: "today - earliest",
    RETURNED: "FLOOR(10000 * (1 - net / gross) + 0.5e0) / 100",
}
_TOTALS = {
    "n": "MIN(n)",
    "today": "MAX(today)",
    "latest": "MAX(CASE WHEN spent > 0 THEN sale_day END)",
    "earliest": "MIN(CASE WHEN spent > 0 THEN sale_day END)",
    "net": "SUM(spent)",
    "gross": "SUM(CASE WHEN spent > 0 THEN spent END)",
    # Lines with no order number count as one order a day.
    "purchases": """COUNT(DISTINCT CASE WHEN spent > 0 THEN order_key END)
        + COUNT(DISTINCT CASE WHEN spent > 0 AND order_key IS NULL THEN sale_day END)""",
}
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01, as a spreadsheet counts days


def customers(
    query: Query,
    source: exp.Select,
    steps: Mapping[str, Step],
    rollup: Rollup,
    fields: Sequence[ColumnField],
    facts: Sequence[str],
    period_days: int | None,
    as_of: str | None,
) -> exp.Select:
    """A source for MEASURES, with the `customer` as it is stored and each of the columns `facts` as it first appears.

    `steps` lead from `source` to the cells c0, c1, ... of `fields`, and to r0, r1, ... for the dates and amounts.
    """
    place = {field.name: at for at, field in enumerate(fields)}
    parts = {part: place[name] for part, name in rollup.parts.items()}
    line = {
        "customer": column(f"c{parts['customer']}"),
        "customer_key": _customer_key(query, parts["customer"], fields, rollup.fold_emails),
        "order_key": _key(query, parts["order"], fields) if "order" in parts else query.text(sql("NULL")),
        "spent": _spent({part: finite(column(f"r{at}")) for part, at in parts.items()}),
    }
    statuses = [(rollup.uncounted, None), (rollup.returns, sql("-ABS(:spent)", spent=line["spent"]))]
    marked = [
        (in_any_case(trimmed(query, column(f"c{place[name]}")), levels), spent)
        for by_column, spent in statuses
        for name, levels in by_column.items()
    ]
    line["spent"] = case(marked, line["spent"])
    steps = {**steps, **_days(column(f"r{parts['date']}"), fields[parts["date"]]), "lines": line}
    source = query.chain(source, steps, ["n", "sale_day", *line, *facts])

    usable = source.where("customer_key IS NOT NULL AND sale_day IS NOT NULL AND spent IS NOT NULL")
    passed = {name: column(name) for name in ("n", "customer_key", "order_key", "sale_day", "spent")}
    kept = {"today": sql("MAX(sale_day) OVER ()")}
    if as_of:
        kept["today"] = sql(":day", day=(date.fromisoformat(as_of) - date(1970, 1, 1)).days)
        usable = usable.where(sql("sale_day <= :today", today=kept["today"]))
    if rollup.order_totals:
        kept["spent"] = sql("""CASE WHEN ROW_NUMBER() OVER (PARTITION BY customer_key, order_key,
            CASE WHEN order_key IS NULL THEN CAST(sale_day AS BIGINT) END ORDER BY n) = 1 THEN spent ELSE 0 END""")
    if period_days:
        own = {name: column(name) for name in ("customer", *facts)}
        dated = query.add("dated", selecting(usable, passed | kept | own))
        usable, kept = dated.where(sql("sale_day > today - :days", days=period_days)), {"today": column("today")}
    first = """FIRST_VALUE(:value)
        OVER (PARTITION BY customer_key ORDER BY CASE WHEN :value IS NULL THEN 1 ELSE 0 END, n)"""
    kept |= {name: sql(first, value=column(name)) for name in ("customer", *facts)}
    source = query.add("sales", selecting(usable, passed | kept))

    totals = {name: sql(template) for name, template in _TOTALS.items()}
    totals |= {name: sql("MAX(:fact)", fact=column(name)) for name in facts}
    grouped = selecting(source, {"customer": column("customer"), **totals}).group_by("customer_key", "customer")
    return query.add("customers", grouped)


def _key(query: Query, at: int, fields: Sequence[ColumnField]) -> Node:
    text, words = trimmed(query, column(f"c{at}")), getattr(fields[at], "missing", ("", "NaN", "nan"))
    return case([(among(text, words), None)], text)


def _customer_key(query: Query, at: int, fields: Sequence[ColumnField], fold_emails: bool) -> Node:
    lower = sql("LOWER(:text)", text=trimmed(query, column(f"c{at}")))
    branches: list[tuple[Node, Node | None]] = [(among(lower, NOBODY), None)]
    if fold_emails:
        branches.append((sql(":lower LIKE '%@%'", lower=lower), lower))
    return case(branches, _key(query, at, fields))


def _spent(parts: Mapping[str, Node]) -> Node:
    """A return is below zero, whether its sign was on the quantity, the money or both."""
    size = "ABS(:money)" if "amount" in parts else "ABS(:money * :quantity)"
    template = f"{size} * CASE WHEN :money < 0 OR :quantity < 0 THEN -1 ELSE 1 END"
    return sql(template, money=parts.get("amount") or parts["price"], quantity=parts.get("quantity", 1))


def _days(value: Node, field: ColumnField) -> dict[str, Step]:
    """To `sale_day`, in whole days since 1970. A number is a date in the one way whose range it lies in."""
    if not isinstance(field, NumberField):
        return {"sale_days": {"sale_day": sql("FLOOR(:days)", days=value)}}

    def within(ends: tuple[float, float], unit: int = 1) -> Node:
        return sql(":value BETWEEN :low AND :high", value=value, low=ends[0] * unit, high=ends[1] * unit)

    written = {
        "y": sql("CASE WHEN :is_written THEN FLOOR(:v / 10000) END", v=value, is_written=within(WRITTEN_DAYS)),
        "m": sql("FLOOR(:v / 100) - 100 * FLOOR(:v / 10000)", v=value),
        "d": sql("FLOOR(:v) - 100 * FLOOR(:v / 100)", v=value),
    }
    counted = [
        (within(SPREADSHEET_DAYS), sql("FLOOR(:v) - :epoch", v=value, epoch=_SPREADSHEET_EPOCH)),
        (within(UNIX_SECONDS), sql("FLOOR(:v / 86400)", v=value)),
        (within(UNIX_SECONDS, 1000), sql("FLOOR(:v / 86400000)", v=value)),
    ]
    day = {"sale_day": case(counted, column("day_number"))}
    return {"written_days": written, **steps_from(CALENDAR, {}), "sale_days": day}
