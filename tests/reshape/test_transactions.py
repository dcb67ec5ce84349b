import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.errors import InputError
from kmapp.reshape import open_table
from kmapp.settings import Settings

LINES = """InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID,Country,Item
1,2,2024-01-01 09:00,$5,7,FR,a
1,1,2024-01-01 09:00,$10,7,FR,b
2,3,2024-01-21 23:59,$10,7,FR,a
C3,-1,2024-01-30 10:00,$10,7,FR,a
4,4,2024-01-31 00:01,$2.5,8,DE,c
5,1,2024-01-31 08:00,$30,8,DE,d
6,1,2024-01-11 08:00,$30,,DE,d
C7,-2,2024-01-05 08:00,$4,9,UK,d
8,1,,$99,8,DE,e
"""


def rolled(source, **options):
    source = source.encode() if isinstance(source, str) else source
    return open_table(source, Settings().with_options(kind="transactions", **options))


def test_by_hand():
    table = rolled(LINES)
    expected = {
        "CustomerID": [7, 8, 9],
        "Days since last order": [10, 0, np.nan],  # a return is no visit
        "Orders": [2, 2, np.nan],
        "Spend": [40, 40, -8],
        "Average order": [25, 20, np.nan],
        "Days since first order": [30, 0, np.nan],
        "Returned share": [20, 0, np.nan],
        "Country": ["FR", "DE", "UK"],
    }
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(expected), check_dtype=False)
    said = " ".join(table.notices)
    assert table.units["Spend"] == "$" and "2024-01-31" in said and "2 lines are returns" in said
    assert "1 line has no customer" in said and "1 line has no date" in said and "1 customer has no purchase" in said


@pytest.mark.parametrize("quantity, amount", [(-1, 4), (1, -4), (-1, -4)])
def test_a_return_is_one_wherever_its_sign_is(quantity, amount):
    lines = f"client,date,qty,amount\nA,2024-01-01,2,10\nA,2024-01-01,1,5\nA,2024-01-02,{quantity},{amount}\n"
    assert rolled(lines).frame.iloc[0, 1:4].tolist() == [1, 1, 11]


def test_columns_can_be_named_and_mistakes_are_explained():
    lines = "who,when,eur_net\nann,2024-01-01,3\nann ,2024-01-03,4\nGuest,2024-01-03,9\n"
    with pytest.raises(InputError, match="--customer-column and --amount-column"):
        rolled(lines)
    with pytest.raises(InputError, match="'who' does not hold dates"):
        rolled(lines, date_column="who")
    with pytest.raises(InputError, match="Add --kind transactions"):
        kmapp.analyze(lines.encode(), customer_column="who")
    frame = rolled(lines, customer_column="who", amount_column="eur_net").frame
    assert frame.iloc[:, :4].to_numpy().tolist() == [["ann", 0, 2, 7]]


def test_an_order_total_on_each_of_its_lines_counts_once():
    head = "order_id,customer_id,date,total\n"
    lines = "".join(f"{order},A,2024-01-01,{10 * order}\n" * 2 for order in range(1, 7))
    assert rolled(head + lines).frame["Spend"].tolist() == [210] and "counts once" in rolled(head + lines).notices[-1]
    one_price = "".join(f"{order},A,2024-01-01,10\n" * 2 for order in range(1, 7))
    assert rolled(head + one_price).frame["Spend"].tolist() == [120]


@pytest.mark.parametrize("first, last", [(45321, 45323.5), (20240130, 20240201), (1706572800, 1706745600)])
def test_dates_written_as_numbers(first, last):
    table = rolled(f"user_id,order_date,amount\nA,{first},5\nB,{last},7\n")
    assert table.frame["Days since last order"].tolist() == [2, 0] and "2024-02-01" in " ".join(table.notices)


def test_chinese_headers():
    lines = "订单号,客户编号,下单日期,订单金额\n1,甲,2024-01-01,3\n2,甲,2024-01-01,4\n3,乙,2024-01-05,5\n"
    assert rolled(lines).frame.set_index("客户编号").loc["甲"].tolist()[:3] == [4, 2, 7]


def test_it_is_offered_but_never_done_unasked_and_can_be_undone():
    lines = kmapp.load_sample("transactions")
    plain = kmapp.analyze(lines, k=2)
    assert plain.table is lines and any("--kind transactions" in notice for notice in plain.notices)
    table = rolled(lines)
    assert rolled(table) is table and open_table(table, Settings()) is lines


def test_customers_are_named_scored_and_restored():
    lines = kmapp.load_sample("transactions")
    result = kmapp.analyze(lines, kind="transactions", k=4)
    assert result.names == ("Lapsed one-time buyers", "Active regulars", "Newer one-time buyers", "Active big spenders")
    assert (result.features.label_column, result.description.value_column) == ("Customer ID", "Spend")
    model = kmapp.load_model(result.model.to_json().encode())
    for rows in (lines.frame.astype({"Order date": str}), result.table.frame):
        assert np.array_equal(model.score(rows).placement.labels, result.segments)
    assert kmapp.restore(model, lines).names == result.names


def test_a_shop_export_with_line_item_columns_is_quantity_times_price():
    renamed = LINES.replace("Quantity", "Lineitem quantity").replace("UnitPrice", "Lineitem price")
    pd.testing.assert_frame_equal(rolled(renamed).frame, rolled(LINES).frame)


def test_customers_are_told_by_their_address_in_any_case_and_orders_by_their_number():
    lines = """Transaction ID,Order ID,Buyer Name,Buyer Email,Sale Date,Item Total
1,10,Kim,kim@example.com,2024-01-01,5
2,10,Kim,Kim@Example.com,2024-01-01,7
3,11,Kim,other@example.com,2024-01-03,9
"""
    assert rolled(lines).frame[["Orders", "Spend"]].to_numpy().tolist() == [[1, 12], [1, 9]]


STATUSES = """customer,date,amount,Order status,Type,Currency
A,2024-01-01,10,Shipped,Sale,EUR
A,2024-01-02,20,Shipped,Sale,USD
A,2024-01-03,40,Cancelled,Sale,EUR
A,2024-01-04,4,Shipped,Return,EUR
B,2024-01-04,12,Shipped,Sale,EUR
B,2024-01-04,16,Refunded,Sale,EUR
B,2024-01-04,3000,Shipped,Sale,JPY
"""


def test_a_status_or_a_currency_can_void_a_line_or_make_it_a_return():
    table = rolled(STATUSES)
    assert table.frame[["Orders", "Spend"]].to_numpy().tolist() == [[2, 26], [1, 12]]
    assert [notice.code for notice in table.notices].count("line-status") == 3
    assert rolled(STATUSES, every_line=True).frame["Spend"].tolist() == [74, 3028]


def test_a_model_voids_the_same_lines_however_many_they_are():
    model = kmapp.load_model(kmapp.analyze(STATUSES.encode(), kind="transactions", k=2).model.to_json().encode())
    new = STATUSES.splitlines()[0] + "\nC,2024-02-01,7,Shipped,Sale,EUR" + "\nC,2024-02-01,9,CANCELLED,Sale,EUR" * 3
    assert model.score(new.encode()).labelled()["Spend"].tolist() == [7]


@pytest.mark.parametrize("first", [True, False])
def test_a_total_among_the_lines_of_a_dataframe_is_no_line_and_costs_no_customer(first):
    lines = kmapp.load_sample("transactions").frame.head(600)
    total = pd.DataFrame([{"Order ID": "Total", **lines[["Quantity", "Unit price"]].sum()}])
    summed = pd.concat([total, lines] if first else [lines, total], ignore_index=True)
    clean, result = (kmapp.analyze(frame, kind="transactions", k=3) for frame in (lines, summed))
    pd.testing.assert_frame_equal(result.labelled(), clean.labelled())
    assert [told for told in result.notices if told.code != "skipped-totals"] == list(clean.notices)
