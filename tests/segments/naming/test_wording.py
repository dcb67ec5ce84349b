import pytest

from kmapp.segments.naming.wording import column_names, spoken


@pytest.mark.parametrize(
    ("column", "said", "high"),
    [
        ("CASH_ADVANCE_AMT", "cash advance amount", "high cash advance amount"),
        ("NumWebVisitsMonth", "number of web visits per month", "many web visits per month"),
        ("Annual Income (k$)", "annual income (k$)", "high annual income"),
        ("bill_length_mm", "bill length (mm)", "long bill"),
        ("Total_Trans_Ct", "total transactions count", "many transactions"),
        ("Trans Fat", "trans fat", "high trans fat"),
        ("Age", "age", "older"),
        ("GDP", "GDP", "high GDP"),
        ("人均GDP", "人均GDP", "high 人均GDP"),
        ("_", "_", "high _"),
    ],
)
def test_column_names_are_said_aloud(column, said, high):
    assert (spoken(column), column_names([column])[column].high) == (said, high)


def test_two_grids_about_the_same_things_keep_their_questions():
    said = [spoken(f"{question} [Price]") for question in ("How important is each?", "How satisfied are you?")]
    assert said[0] != said[1] and all(one.startswith("price") for one in said)


def test_columns_that_differ_only_in_a_bracket_keep_it_and_german_nouns_their_capitals():
    names = column_names(["Wohnfläche (je EW)", "Wohnfläche (je Wohnung)", "Miete (EUR)", "Kinder"])
    assert [name.high for name in names.values()] == [
        "high Wohnfläche (je EW)",
        "high Wohnfläche (je Wohnung)",
        "high Miete",
        "high Kinder",
    ]


def test_no_two_columns_are_said_alike():
    names = column_names(["total_sales", "Total Sales", "Orders", "NumOrders", "order count", "Order"]).values()
    assert len({name.spoken for name in names}) == len({name.subject for name in names}) == 6
