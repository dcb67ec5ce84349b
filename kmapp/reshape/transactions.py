"""Lines of sales rolled up to a row per customer: recency, frequency and monetary value."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import Table, read_table
from kmapp.io.layout.header import unique_names
from kmapp.phrases import count, listed, number, percent
from kmapp.reshape.parts import PARTS, as_dates, find_parts, lacking
from kmapp.settings import Shaping

RECENCY, FREQUENCY, MONETARY = RFM = ("Days since last order", "Orders", "Spend")
AVERAGE, TENURE, RETURNED = EXTRAS = ("Average order", "Days since first order", "Returned share")

_NOBODY = ["", "guest", "anonymous", "unknown", "none", "null", "n/a", "-"]


def rolled_up(table: Table, shaping: Shaping) -> Table:
    if set(RFM) <= set(table.frame.columns):  # as in new rows for a saved model, or an earlier export
        return table
    table = (
        table if table.digest else read_table(table.frame, name=table.name, reading_rules=table.decisions.reading_rules)
    )  # rows to score arrive unparsed
    frame, parts = table.frame, find_parts(table.frame, shaping)
    if absent := lacking(parts):
        options = listed((f"--{part}-column" for part in absent), quote="")
        options += ", or --price-column and --quantity-column" * ("amount" in absent)
        raise InputError(
            f"Transactions need a customer, a date and an amount, and no column was found for the "
            f"{listed(absent, quote='', last='or')}. Name it ({options}). The columns are {listed(frame, most=12)}."
        )
    lines = _lines(frame, parts)
    if table.decisions.reading_rules > 1 and (who := lines["customer"]).dtype.kind == "O":
        lines["customer"] = who.mask(who.str.contains("@"), who.str.lower())  # an address is the same in any case
    nobody = lines["customer"].isna()
    unusable = ~nobody & (lines["day"].isna() | ~np.isfinite(lines["amount"]))
    kept = lines[~nobody & ~unusable]
    if not (kept["amount"] > 0).any():
        raise InputError(
            "No line has a customer, a date and an amount above zero, so there are no purchases. Check the columns."
        )
    once = {"amount", "order"} <= parts.keys() and _repeats_order_totals(kept)
    kept = kept.assign(amount=kept["amount"].mask(kept.duplicated(["customer", "order"]), 0)) if once else kept
    customers = _customers(kept)
    facts = _facts(frame.drop(columns=list(set(parts.values()))).loc[kept.index], kept["customer"])
    ids = customers.index.to_series()
    ids = ids.astype("int64") if ids.dtype.kind == "f" and (ids % 1 == 0).all() and ids.abs().max() < 2**53 else ids
    result = pd.concat([ids, customers, facts], axis=1).reset_index(drop=True)
    own = unique_names([parts["customer"], *facts.columns], taken=customers.columns)
    result.columns = pd.Index([own[0], *customers.columns, *own[1:]])
    currency = table.units.get(parts.get("amount") or parts["price"], "")
    notices = tuple(_notices(parts, lines, kept, nobody, unusable, customers))
    if once:
        told = f"'{parts['amount']}' is the same on every line of an order, so it counts once, as the order's total."
        notices += (Notice(told, warning=True),)
    units = {MONETARY: currency, AVERAGE: currency, RETURNED: "%"}
    return replace(table, frame=result, index=None, typed={}, units=units, notices=table.notices + notices)


def _lines(frame: pd.DataFrame, parts: dict[str, str]) -> pd.DataFrame:
    """A return has a negative amount, whether its sign was on the quantity, the money or both."""
    customer = frame[parts["customer"]]
    if customer.dtype.kind == "O":
        customer = customer.astype("str").str.strip()
        customer = customer.mask(customer.str.casefold().isin(_NOBODY))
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
    return bool((longer["min"] == longer["max"]).all() and longer["min"].nunique() >= max(5, min(20, len(longer) / 4)))


def _customers(lines: pd.DataFrame) -> pd.DataFrame:
    """Only a purchase counts as an order or a visit. Returns come off the spend."""
    today, net = lines["day"].max(), lines.groupby("customer")["amount"].sum()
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


def _facts(others: pd.DataFrame, customer: pd.Series) -> pd.DataFrame:
    """Columns that belong to the customer, such as a country: they hardly ever differ between one's lines."""
    grouped = others.groupby(customer)
    returning = grouped.size() > 1
    steady = [name for name in others.columns if (grouped[name].nunique()[returning] <= 1).mean() >= 0.95]
    return grouped.first()[steady]


def _notices(
    parts: dict[str, str],
    lines: pd.DataFrame,
    kept: pd.DataFrame,
    nobody: pd.Series,
    unusable: pd.Series,
    customers: pd.DataFrame,
) -> Iterator[Notice]:
    spend = " × ".join(
        f"'{parts[part]}'" for part in (("amount",) if "amount" in parts else PARTS[3:5]) if part in parts
    )
    order = f"each '{parts['order']}'" if "order" in parts else "each day with a purchase"
    yield Notice(
        f"{count(len(kept), 'line was', 'lines were')} rolled up to {count(len(customers), 'customer')} by "
        f"'{parts['customer']}'. Spend is {spend}, {order} is one order, and days are counted back from "
        f"{kept['day'].max():%Y-%m-%d}, the last '{parts['date']}'."
    )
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
            warning=bool(nobody.mean() > 0.1),
        )
    if unusable.any():
        lost = count(int(unusable.sum()), "line has", "lines have")
        yield Notice(f"{lost} no date or no amount and could not be counted.", warning=True)
    if idle := int(customers[FREQUENCY].isna().sum()):
        yield Notice(f"{count(idle, 'customer has', 'customers have')} no purchase, only returns or free lines.")
