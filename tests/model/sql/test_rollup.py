import numpy as np
import pandas as pd
import pytest

import kmapp

ALL = ["Days since last order", "Orders", "Spend", "Average order", "Days since first order", "Returned share"]


@pytest.fixture(scope="module")
def lines():
    """With returns, guests, addresses in two cases, and lines that lack an order number, a date or a price."""
    rng, size = np.random.default_rng(0), 900
    who, order = rng.integers(80, size=size), rng.integers(4, size=size)
    lines = pd.DataFrame(
        {
            "Customer": [rng.choice([f"c{one}@shop.test", f" C{one}@Shop.test"]) for one in who],
            "Invoice": [f"A{one}-{number}" for one, number in zip(who, order, strict=True)],
            "Date": pd.Timestamp("2024-01-01 09:00") + pd.to_timedelta((who * 7 + order * who) % 300, "D"),
            "Quantity": rng.choice([-1, 1, 2, 3, 8], size),
            "Unit Price": [f"${price:,.2f}" for price in rng.lognormal(5, 1.2, size)],
            "Country": np.array(["France", "Peru", "Japan"])[who % 3],
        }
    )
    lines.loc[::50, "Customer"], lines.loc[::9, "Invoice"], lines.loc[::13, "Country"] = "Guest", None, None
    lines.loc[::41, "Date"], lines.loc[::43, "Unit Price"] = None, "n/a"
    return lines


def assert_same_customers(database, analysis, lines, **options):
    expected = analysis.labelled().set_index("Customer")
    database.load(lines)
    for dialect in (None, database.dialect):
        found = database.run(analysis.model.sql("t", dialect=dialect, **options))
        found = found.set_index(found.pop("Customer").str.strip().str.lower()).sort_index().drop(columns="segment_name")
        pd.testing.assert_frame_equal(found.astype(float), expected[found.columns].astype(float).sort_index())


def test_lines_are_rolled_up_to_the_same_customers(database, lines):
    analysis = kmapp.analyze(lines, kind="transactions", k=4, columns=[*ALL, "Country"])
    assert_same_customers(database, analysis, lines)


@pytest.mark.parametrize("days", ["written", "unix"])
def test_order_totals_count_once_and_dates_may_be_numbers(database, lines, days):
    lines = lines.dropna(subset=["Invoice", "Date"]).drop(columns=["Quantity", "Unit Price"])
    lines["Total"] = lines.groupby("Invoice").ngroup() * 1.25 + 5
    if days == "written":
        lines["Date"] = lines["Date"].dt.strftime("%Y%m%d").astype(int)
    else:
        lines["Date"] = lines["Date"].astype("datetime64[s]").astype(int)
    analysis = kmapp.analyze(lines, kind="transactions", k=3)
    assert analysis.model.rollup.order_totals
    assert_same_customers(database, analysis, lines)


def test_cancelled_lines_are_void_and_returned_ones_come_off(database, lines):
    status = np.random.default_rng(1).choice(["Shipped"] * 6 + ["Cancelled", " cancelled", "Return"], len(lines))
    lines = lines.assign(Quantity=lines["Quantity"].abs(), Status=status)
    analysis = kmapp.analyze(lines, kind="transactions", k=3, columns=ALL)
    assert analysis.model.rollup.uncounted and analysis.model.rollup.returns
    assert_same_customers(database, analysis, lines)


def test_only_the_lines_of_the_period_count(database, lines):
    analysis = kmapp.analyze(lines, kind="transactions", k=3, period_days=120, columns=[*ALL, "Country"])
    assert len(analysis.table.frame) < 80
    assert_same_customers(database, analysis, lines)


@pytest.mark.parametrize(("as_of", "days"), [("2024-07-15", None), ("2024-11-30", 150)])
def test_days_are_counted_back_from_an_as_of_date(database, lines, as_of, days):
    analysis = kmapp.analyze(lines, kind="transactions", k=3, max_k=3, as_of=as_of, period_days=days, columns=ALL)
    assert_same_customers(database, analysis, lines, as_of=as_of)


def test_a_table_that_is_rolled_up_already(database, lines):
    analysis = kmapp.analyze(lines, kind="transactions", k=3)
    assert "must have a row per customer" in analysis.model.sql(rolled_up=True)
    found = database.load(analysis.table.frame).segments(analysis.model, rolled_up=True)
    assert found == (analysis.segments + 1).tolist()
