import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.reshape.parts import find_parts, spend_formula
from kmapp.settings import Shaping

LINES = 400
R = np.random.default_rng(0)
CUSTOMER, QUANTITY, PRICE = R.integers(0, 50, LINES), R.integers(1, 6, LINES), R.uniform(20, 90, LINES).round(2)
ORDERED = pd.Timestamp("2024-01-01") + pd.to_timedelta(R.integers(0, 360, LINES), "D")
BOUGHT = {"Quantity": QUANTITY, "Unit Price": PRICE}


def parts_of(**columns):
    """The same in either order of the columns."""
    frame = pd.DataFrame({"customer_id": CUSTOMER} | columns)
    parts = find_parts(frame, Shaping())
    assert find_parts(frame.iloc[::-1, ::-1], Shaping()) == parts
    return parts


@pytest.mark.parametrize(
    "name, values",
    [
        ("Refund Amount", np.where(R.random(LINES) < 0.1, QUANTITY * PRICE, 0)),
        ("Sales Rep", R.integers(1, 9, LINES)),
        ("Payment Method", R.integers(1, 5, LINES)),
        ("Payment", R.integers(1, 5, LINES)),
        ("freight_value", R.uniform(3, 9, LINES)),
        ("Porto amount", 0.1 * QUANTITY * PRICE),
        ("Customer value", R.uniform(500, 9000, 50)[CUSTOMER]),
    ],
)
def test_spend_is_price_times_quantity_beside_a_column_that_only_sounds_like_it(name, values):
    assert spend_formula(parts_of(date=ORDERED, **BOUGHT, **{name: values})) == "'Quantity' × 'Unit Price'"


@pytest.mark.parametrize("name", ["Sales Rep", "Sales area", "Payment", "Refund Amount"])
def test_a_total_is_chosen_over_codes_and_refunds(name):
    decoy = np.where(R.random(LINES) < 0.1, PRICE, 0) if "Refund" in name else R.integers(1, 7, LINES)
    assert parts_of(date=ORDERED, **{name: decoy, "Value of goods": PRICE})["amount"] == "Value of goods"


def test_a_total_after_discount_is_the_spend():
    total = QUANTITY * PRICE * R.choice([1, 0.9, 0.7], LINES)
    assert parts_of(date=ORDERED, **BOUGHT, Subtotal=QUANTITY * PRICE, Total=total)["amount"] == "Total"


def test_a_product_is_found_under_any_names_and_revenue_is_larger_than_cost():
    sold = {
        "idadi": QUANTITY,
        "bei": PRICE,
        "jumla": QUANTITY * PRICE,
        "gharama": PRICE / 2,
        "g2": QUANTITY * PRICE / 2,
    }
    parts = parts_of(date=ORDERED, **sold)
    assert (parts["amount"], parts["quantity"]) == ("jumla", "idadi")


@pytest.mark.parametrize("order, other", [("created_at", "signup_date"), ("tarehe", "date")])
def test_the_date_is_the_orders_and_not_the_customers_or_the_deliverys(order, other):
    joined = pd.Timestamp("2022-01-01") + pd.to_timedelta(CUSTOMER, "D")
    dates = {other: joined, "arrived": ORDERED + pd.Timedelta(days=3), order: ORDERED}
    assert parts_of(**dates, amount=PRICE)["date"] == order


def test_the_offer_names_its_columns():
    frame = pd.DataFrame({"customer_id": CUSTOMER, "created_at": ORDERED} | BOUGHT)
    (offer,) = [notice for notice in kmapp.analyze(frame, k=2).notices if notice.code == "offer"]
    assert set(offer.columns) == set(frame) and all(f"'{name}'" in offer for name in frame)
