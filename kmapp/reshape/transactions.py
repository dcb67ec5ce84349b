"""Lines of sales rolled up to a row per customer: recency, frequency and monetary value."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.layout.header import unique_names
from kmapp.lexicon.cells import NOBODY
from kmapp.phrases import count, listed, number, percent
from kmapp.reshape.parts import as_dates, find_parts, lacking, spend_formula
from kmapp.reshape.parts_by_name import parts_by_name
from kmapp.reshape.statuses import marked, status_notices, with_statuses
from kmapp.reshape.window import Window
from kmapp.settings.shaping import Rollup, Shaping

RECENCY, FREQUENCY, MONETARY = RFM = ("Days since last order", "Orders", "Spend")
AVERAGE, TENURE, RETURNED = EXTRAS = ("Average order", "Days since first order", "Returned share")

_FEWEST_TOTALS = 5, 20  # different amounts among orders of several lines: at least the first, and the second is enough
_STEADY_SHARE = 0.95  # of returning customers, for a column to be theirs
_MANY_UNCOUNTED = 0.1


def is_rolled_up(table: Table) -> bool:
    """As new rows for a saved model may be, or an earlier export."""
    return set(RFM) <= set(table.frame.columns)


def rolled_up(table: Table, shaping: Shaping, saved: Rollup | None = None) -> Table:
    """What a `saved` Rollup recorded is not decided again."""
    frame, rollup = table.frame, saved or Rollup()
    if table.totals:
        frame = frame.drop(index=list(table.totals))
    shaping = shaping.changed(**{f"{part}_column": name for part, name in rollup.parts.items()})
    by_names = rollup.by_names_of_format
    parts = parts_by_name(frame, shaping, by_names) if by_names else find_parts(frame, shaping)
    if absent := lacking(parts):
        options = listed((f"--{part}-column" for part in absent), quote="")
        options += ", or --price-column and --quantity-column" if "amount" in absent else ""
        raise InputError(
            f"Transactions need a customer, a date and an amount, and no column was found for the "
            f"{listed(absent, quote='', last='or')}. Name it ({options}). The columns are {listed(frame, most=12)}.",
            code="missing-column",
            option=f"{absent[0]}_column",
        )
    parts = rollup.parts or parts
    lines = _lines(frame, parts, rollup.fold_emails)
    if saved is None and not shaping.every_line:
        rollup = with_statuses(rollup, frame.drop(columns=list(set(parts.values()))), lines["amount"])
    lines["amount"] = lines["amount"].mask(marked(frame, rollup.returns), -lines["amount"].abs())
    lines = lines[~marked(frame, rollup.uncounted)]
    nobody = lines["customer"].isna()
    unusable = ~nobody & (lines["day"].isna() | ~np.isfinite(lines["amount"]))
    kept = lines[~nobody & ~unusable]
    if not (kept["amount"] > 0).any():
        raise InputError(
            "No line has a customer, a date and an amount above zero, so there are no purchases. Check the columns."
        )
    others = frame.drop(columns=list(set(parts.values()))).loc[kept.index]
    window = Window.of(kept["day"], shaping)
    if not rollup.parts:
        order_totals = {"amount", "order"} <= parts.keys() and _repeats_order_totals(kept)
        rollup = rollup.changed(parts=parts, order_totals=order_totals, facts=_facts(others, kept["customer"]))
        rollup = rollup.changed(days=window.days)
    if rollup.order_totals:
        kept = kept.assign(amount=kept["amount"].mask(kept.duplicated(["customer", "order"]), 0))
    kept, outside = window.within(kept)
    others = others.loc[kept.index]
    customers = _customers(kept, window.last)
    facts = others[[name for name in rollup.facts if name in others]].groupby(kept["customer"]).first()
    ids = customers.index.to_series()
    ids = ids.astype("int64") if ids.dtype.kind == "f" and (ids % 1 == 0).all() and ids.abs().max() < 2**53 else ids
    result = pd.concat([ids, customers, facts], axis=1).reset_index(drop=True)
    own = unique_names([parts["customer"], *facts.columns], taken=customers.columns)
    result.columns = pd.Index([own[0], *customers.columns, *own[1:]])
    currency = table.units.get(parts.get("amount") or parts["price"], "")
    of_lines = (name for name in table.schema.by_name if name not in customers or name in parts.values())
    return replace(
        table,
        frame=result,
        index=None,
        typed={},
        totals=(),
        units={MONETARY: currency, AVERAGE: currency, RETURNED: "%"},
        notices=(
            *table.notices,
            _rolling_up(rollup, kept, customers, window),
            *outside,
            *_notices(rollup, lines, kept, nobody, unusable, customers),
            *status_notices(frame, rollup),
        ),
        decisions=replace(table.decisions, unread={}, other_units={}),  # they are of lines, and the notices tell them
        schema=table.schema.only(of_lines),
        rollup=rollup,
    )


def _lines(frame: pd.DataFrame, parts: dict[str, str], fold_emails: bool) -> pd.DataFrame:
    """A return has a negative amount, whether its sign was on the quantity, the money or both."""
    customer = frame[parts["customer"]]
    if customer.dtype.kind == "O":
        customer = customer.astype("str").str.strip()
        customer = customer.mask(customer.str.casefold().isin(NOBODY))
        customer = customer.mask(customer.str.contains("@") & fold_emails, customer.str.lower())
    money = frame[parts.get("amount") or parts["price"]].astype(float)
    quantity = frame[parts["quantity"]].astype(float) if "quantity" in parts else pd.Series(1.0, frame.index)
    size = money.abs() if "amount" in parts else (money * quantity).abs()
    day = pd.Series(as_dates(frame[parts["date"]])).dt.normalize()
    order = pd.factorize(day)[0]
    if "order" in parts:  # lines with no number count as one order a day
        numbered = pd.factorize(frame[parts["order"]])[0]
        order = np.where(numbered < 0, -1 - order, numbered)
    amount = size.mask((money < 0) | (quantity < 0), -size)
    return pd.DataFrame({"customer": customer, "day": day, "order": order, "amount": amount})


def _repeats_order_totals(lines: pd.DataFrame) -> bool:
    """The amounts must differ between orders, or this could be a shop where everything has one of a few prices."""
    orders = lines[lines["order"] >= 0].groupby(["customer", "order"])["amount"].agg(["size", "min", "max"])
    longer = orders[orders["size"] > 1]
    varied = longer["min"].nunique() >= np.clip(len(longer) / 4, *_FEWEST_TOTALS)
    return bool(varied and (longer["min"] == longer["max"]).all())


def _customers(lines: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """Only a purchase counts as an order or a visit. Returns come off the spend."""
    net = lines.groupby("customer")["amount"].sum()
    bought = lines[lines["amount"] > 0].groupby("customer")
    gross, orders = bought["amount"].sum(), bought["order"].nunique()
    columns = {
        RECENCY: (today - bought["day"].max()).dt.days,
        FREQUENCY: orders,
        MONETARY: net.round(8) + 0.0,
        AVERAGE: (gross / orders).round(8),
        TENURE: (today - bought["day"].min()).dt.days,
    }
    if (lines["amount"] < 0).any():
        columns[RETURNED] = (100 * (1 - net / gross)).round(2) + 0.0
    return pd.DataFrame(columns, net.index)


def _facts(others: pd.DataFrame, customer: pd.Series) -> list[str]:
    """Columns that belong to the customer, such as a country: they hardly ever differ between one's lines."""
    grouped = others.groupby(customer)
    returning = grouped.size() > 1
    return [name for name in others.columns if (grouped[name].nunique()[returning] <= 1).mean() >= _STEADY_SHARE]


def _rolling_up(rollup: Rollup, kept: pd.DataFrame, customers: pd.DataFrame, window: Window) -> Notice:
    parts = rollup.parts
    order = f"each '{parts['order']}'" if "order" in parts else "each day with a purchase"
    today = f"the last '{parts['date']}'" if window.last == kept["day"].max() else "the as-of date"
    return Notice(
        f"{count(len(kept), 'line was', 'lines were')} rolled up to {count(len(customers), 'customer')} by "
        f"'{parts['customer']}'. Spend is {spend_formula(parts)}, {order} is one order, and days are counted back from "
        f"{window.last:%Y-%m-%d}, {today}."
    )


def _notices(
    rollup: Rollup,
    lines: pd.DataFrame,
    kept: pd.DataFrame,
    nobody: pd.Series,
    unusable: pd.Series,
    customers: pd.DataFrame,
) -> Iterator[Notice]:
    parts = rollup.parts
    if rollup.order_totals:
        told = f"'{parts['amount']}' is the same on every line of an order, so it counts once, as the order's total."
        yield Notice(told, warning=True)
    if len(returns := kept["amount"][kept["amount"] < 0]):
        yield Notice(
            f"{count(len(returns), 'line is a return', 'lines are returns')} (below zero), worth "
            f"{number(-returns.sum())}. Returns come off the spend and do not count as orders."
        )
    if nobody.any():
        sales = lines["amount"].clip(lower=0)
        yield Notice(
            f"{count(int(nobody.sum()), 'line has', 'lines have')} no customer and could not be counted: "
            f"{percent(sales[nobody].sum() / sales.sum())} of all sales.",
            warning=bool(nobody.mean() > _MANY_UNCOUNTED),
        )
    if unusable.any():
        lost = count(int(unusable.sum()), "line has", "lines have")
        yield Notice(f"{lost} no date or no amount and could not be counted.", warning=True)
    if idle := int(customers[FREQUENCY].isna().sum()):
        yield Notice(f"{count(idle, 'customer has', 'customers have')} no purchase, only returns or free lines.")
