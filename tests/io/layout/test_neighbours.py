import pytest

MAIN = ["name,age,spend", *(f"P{at},{20 + at * 7 % 31},{100.5 + at * 13 % 47}" for at in range(20))]
OTHER = ["Budget,Planned,Used", "500,410,30", "570,470,36", "640,520,31"]


def stated(table):
    return [notice.line for notice in table.notices if notice.code == "other-table"]


@pytest.mark.parametrize("between", [[""], [",,", ",,"], ["", "Plans,,", ""], ["", "Plans"]])
@pytest.mark.parametrize("other", [OTHER, ["Year,2023,2024", "Cost,41,30", "Gain,47,36"]])
def test_a_table_below_is_set_aside_and_can_be_chosen(read, between, other):
    text = "\n".join(["Customers", "", *MAIN, *between, *other])
    table = read(text)
    assert table.frame.shape == (20, 3) and list(table.frame) == ["name", "age", "spend"] and len(stated(table)) == 1
    assert list(read(text, header_row=24 + len(between)).frame) == other[0].split(",")


def test_a_small_table_above_is_set_aside(read):
    table = read("\n".join([*OTHER, "", *MAIN]))
    assert list(table.frame) == ["name", "age", "spend"] and stated(table) == [1]


@pytest.mark.parametrize("first", [0, 5])
def test_a_table_beside_is_set_aside(read, first):
    side = [",,"] * first + OTHER + [",,"] * 20
    text = "\n".join(f"{row},,{other}" for row, other in zip(MAIN, side, strict=False))
    assert read(text).frame.shape == (20, 3) and stated(read(text)) == [first + 1]
    assert read(text, footer_rows=0).frame.shape == (20, 6)


@pytest.mark.parametrize("between", [[""], ["", "South"], ["", MAIN[0]], ["", "Q,absent,4"]])
def test_spacing_splits_no_table(read, between):
    assert set(read("\n".join([*MAIN[:9], *between, *MAIN[9:]])).frame["name"]) >= {f"P{at}" for at in range(20)}
    assert read("\n".join(f"{row},,{row}" for row in MAIN)).frame.shape == (20, 6)


def test_a_line_break_in_a_cell_starts_no_table(read):
    assert len(read("\n".join([*MAIN[:9], '"Q\n",3,4', "R,absent,late", *MAIN[9:]])).frame) == 22


def test_a_table_of_the_same_length_beside_is_a_warning(read):
    products = ["product,price", *(f"Item {chr(65 + at)},{9 + at * 5 % 17}" for at in range(20))]
    text = "\n".join(f"{row},,{other}" for row, other in zip(MAIN, products, strict=True))
    [told] = read(text).notices
    assert (told.code, told.columns, told.warning) == ("joined-tables", ("product",), True)
    assert not read(text, footer_rows=0).notices
    assert "joined-tables" not in {told.code for told in read("\n".join(f"{row},,{row}" for row in MAIN)).notices}
