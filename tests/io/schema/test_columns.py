import numpy as np
import pandas as pd
import pytest

from kmapp.data import retype
from kmapp.errors import InputError
from kmapp.io import read_table


@pytest.fixture
def column(read):
    def column(cells, name="x", separator="\t", **options):
        lines = [f'"{cell}"{separator}{row}' for row, cell in enumerate(cells)]
        return read("\n".join([f"{name}{separator}row", *lines]), **options)

    return column


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["$1,234", "$12,000"], [1234, 12000], "$"),
        (["1.234,5 €", "2,25 €", "1.000 €"], [1234.5, 2.25, 1000], "€"),
        (["12%", "7.5 %", "-1%"], [12, 7.5, -1], "%"),
        (["(300)", "($1,200.50)", "$(4)", "-$5", "6-", "−7", "+8"], [-300, -1200.5, -4, -5, -6, -7, 8], "$"),
        (["１２３", "４．５"], [123, 4.5], None),
        (["1 234,5", "12\u00a0000", "1\u202f000\u202f000"], [1234.5, 12000, 1e6], None),
        (["1'234.50", "1’000"], [1234.5, 1000], None),
        (["1,23,456", "12,345"], [123456, 12345], None),
        (["1e3", "1,5E+03", ".5"], [1000, 1500, 0.5], None),
        (["1.5", "2,5"], [1.5, 2.5], None),
        (["0,123", "1,234"], [0.123, 1.234], None),
        (["950", "1.230", "2.345"], [950, 1230, 2345], None),
        (["1.001", "1.234.567"], [1001, 1234567], None),
        (["5 Kč", "7,5 Kč"], [5, 7.5], "Kč"),
        (["5 kg", "7.5 kg"], [5, 7.5], None),
    ],
)
def test_spellings_of_numbers(cells, expected, unit, column):
    table = column(cells)
    assert list(table.frame["x"]) == expected
    assert table.units.get("x") == unit


@pytest.mark.parametrize("spelling", ["{:.3f}", "{:.18e}", "{:.4E}", "{:+.2f}", "{:10.3f}"])
def test_numbers_that_a_program_wrote_need_no_taking_apart(spelling, column, monkeypatch):
    monkeypatch.delattr("kmapp.io.schema.raw.read_numbers")
    cells = [spelling.format(value) for value in np.random.default_rng(0).uniform(1, 999, 200)]
    table = column(cells, separator=",")
    assert list(table.frame["x"]) == [float(cell) for cell in cells]
    assert not table.notices


def test_a_tiny_number_does_not_make_three_decimals_thousands(column):
    assert list(column(["1.230", "2.345", "1e-05"], separator=",").frame["x"]) == [1.23, 2.345, 1e-05]


@pytest.mark.parametrize("money", ["", "€"])
def test_one_mistyped_comma_does_not_turn_a_file_with_commas_to_decimal_commas(money, read):
    rows = ["1,270", "2,704", "344", "12,5", "3,298"]
    table = read("x,y\n" + "".join(f'"{money}{cell}",{row}9.399\n' for row, cell in enumerate(rows, 1)))
    assert table.frame["x"].tolist() == [1270, 2704, 344, 12.5, 3298]
    assert table.frame["y"].tolist() == [19.399, 29.399, 39.399, 49.399, 59.399]


def test_a_point_before_an_exponent_settles_the_other_columns(read):
    assert read("x\ty\n1.234\t1.5e-07\n5.678\t2.5e-09\n").frame["x"].tolist() == [1.234, 5.678]


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "07001", "12345"],
        ["1234567890123456789", "1234567890123456790", "5"],
        ["+4915112345678", "+4915112345679"],
        ["0x1F", "0x20"],
        [*map(str, range(536365, 536400)), "C536379", "C536383", "C536391"],
        ["0", "1", "2", "3+"] * 5,
        ["$5", "€6", "£7"],
        ["12%", "15%", "0.2"],
        ["10²", "10³"],
        ["1.2.10", "1.3.11"],
        ["NA", "DE", "FR"],
        ["None", "Some", "Unknown"],
    ],
)
def test_identifiers_and_classes_stay_as_typed(cells, column):
    assert list(column(cells).frame["x"]) == cells


def test_a_column_named_as_a_code_keeps_its_spelling(column):
    assert list(column(["1.10", "1.1", "12E3"], name="Item code").frame["Item code"]) == ["1.10", "1.1", "12E3"]


def test_na_among_words_is_a_gap_that_exports_give_back(column, values):
    table = column(["male", "NA", " female "])
    assert values(table)["x"] == ["male", None, "female"]
    assert list(table.as_typed()["x"]) == ["male", "NA", " female "]


def test_text_that_looks_the_same_is_one_value(column):
    cells = ["São Paulo", "Sa\u0303o Paulo", "São\u00a0Paulo"]
    table = column(cells)
    assert set(table.frame["x"]) == {"São Paulo"} and list(table.as_typed()["x"]) == cells


def test_cells_that_are_not_numbers_are_counted_stated_and_kept(column, values):
    table = column(["1.5", " ", "n/a", "#DIV/0!", "about 3", "NaN", "inf", "2", "4"])
    assert values(table)["x"] == [1.5, *[None] * 6, 2, 4]
    assert table.decisions.unread == {"x": (4, 5, "#DIV/0!")}
    assert any("4 cells in 'x'" in notice and "line 5" in notice for notice in table.notices)
    assert values(table.as_typed())["x"] == [1.5, None, "n/a", "#DIV/0!", "about 3", None, "inf", 2, 4]


@pytest.mark.parametrize("mark", ".,")
def test_an_ambiguous_number_is_refused_until_something_settles_it(mark, column, read):
    cells, other = [f"1{mark}234", f"12{mark}345"], "," if mark == "." else "."
    with pytest.raises(InputError, match=rf"'1{mark}234' in 'x' \(line 2\) could be 1.234 or 1234.*--decimal"):
        column(cells)
    assert list(column(cells, decimal=mark).frame["x"]) == [1.234, 12.345]
    assert list(column(cells, decimal=other).frame["x"]) == [1234, 12345]
    assert list(read(f"x\ty\n{cells[0]}\t0{mark}5\n").frame["x"]) == [1.234]
    assert list(read(f"x\ty\n{cells[0]}\t0{other}5\n").frame["x"]) == [1234]


def test_the_separator_is_the_last_evidence_and_is_stated(column):
    for separator, expected in ((",", 1234), (";", 1.234)):
        table = column(["1,234"], separator=separator)
        assert list(table.frame["x"]) == [expected]
        assert any(notice.warning and "--decimal" in notice for notice in table.notices)


def test_one_slip_does_not_turn_thousands_into_fractions(read):
    rows = [f"{n},{n + 100}\t0.5" for n in range(1, 200)]
    assert list(read("\n".join(["x\ty", *rows, "1,23\t0.5"])).frame["x"][:2]) == [1101, 2102]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-02-01", "2024-12-31 10:30:00"], ["2024-02-01", "2024-12-31 10:30"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/2024 12:05 AM", "2/13/2024 1:00 PM"], ["2024-01-02 00:05", "2024-02-13 13:00"]),
        (["01.02.2024", "03.04.2024"], ["2024-02-01", "2024-04-03"]),
        (["1 Feb 2024", "March 5, 2024", "07-Jan-99"], ["2024-02-01", "2024-03-05", "1999-01-07"]),
        (["2024年2月1日", "2024/2/3"], ["2024-02-01", "2024-02-03"]),
        (["2024-02-01T10:00:00+02:00", "2024-02-01T10:00:00Z"], ["2024-02-01 08:00", "2024-02-01 10:00"]),
        (["2024-02-28", "2024-02-30", "", "2024-03-01"], ["2024-02-28", None, None, "2024-03-01"]),
    ],
)
def test_dates(cells, expected, column):
    assert list(column(cells).frame["x"]) == [pd.Timestamp(date) for date in expected]


def test_an_ambiguous_date_stays_text_until_something_settles_it(column, read):
    table = column(["01/02/2024", "03/04/2024"])
    assert list(table.frame["x"]) == ["01/02/2024", "03/04/2024"]
    assert any("'01/02/2024' in 'x' (line 2)" in notice and "--date-order" in notice for notice in table.notices)
    assert column(["01/02/2024"], date_order="month-first").frame["x"][0] == pd.Timestamp("2024-01-02")
    settled = read("x,y\n01/02/2024,25/02/2024\n")
    assert (settled.frame["x"][0], settled.decisions.date_order) == (pd.Timestamp("2024-02-01"), "day-first")


def test_flags(column):
    flags = column(["TRUE", "false"]).frame["x"]
    assert flags.dtype == bool and list(flags) == [True, False]


def test_types_can_be_forced(column, values):
    cells = ["007", "none yet", "soon", "never"]
    for table in (column(cells, number_columns=["x"]), retype(column(cells), number_columns=["x"])):
        assert values(table)["x"] == [7, None, None, None]
        assert table.decisions.unread["x"].cells == 3
    assert list(column(["1.50", "NA"], text_columns=["x"]).frame["x"]) == ["1.50", "NA"]
    assert list(retype(column(["1", "2"]), text_columns=["x"]).frame["x"]) == ["1", "2"]
    assert any("no column 'y'" in notice for notice in column(["1"], text_columns=["y"]).notices)


def test_the_frame_can_be_written_to(read):
    frame = read("x,y,d\n1,1.5,2024-01-01\n2,2.5,2024-01-02\n").frame
    frame.iloc[0] = frame.iloc[1]
    assert frame.duplicated().sum() == 1


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1.2K", "$368", "$11.0K", "($2.5M)", "$1bn"], [1200, 368, 11_000, -2_500_000, 1e9]),
        (["£1.2m", "£40k", "£3m"], [1_200_000, 40_000, 3_000_000]),
        (["1.1K", "950", "12K", "2.3M"], [1100, 950, 12_000, 2_300_000]),
        (["1,5k €", "20 €", "2k €"], [1500, 20, 2000]),
        ([" $115.75 ", " $-   ", "$ -", "-", "$3"], [115.75, 0, 0, None, 3]),
        (["1.200K €", "2,5K €", "950K €"], [1_200_000, 2500, 950_000]),
        (["%10,6", "%2,0"], [10.6, 2]),
        (["1.2m", "3.5m", "5 m"], [1.2, 3.5, 5]),
        (["5km", "7 km"], [5, 7]),
        (["1 month", *(f"{n} months" for n in range(2, 20))], list(range(1, 20))),
    ],
)
def test_shorthand_numbers(column, values, cells, expected):
    assert values(column(cells))["x"] == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["36 months", "60 months", "12 months"] * 9,
        ["1M", "3M", "6M"],
        ["273.1K", "280.5K", "301.0K"],
        ["AaBb", "AABB", "aabb", "aabb", "Aabb"],
        ["Yes", "yes"],
        ["12", "12B", "7", "7B", "3B", "9"],
    ],
)
def test_classes_and_codes_that_look_like_shorthand_stay_text(column, values, cells):
    assert values(column(cells))["x"] == cells


def test_only_a_cell_that_is_more_than_a_gap_is_a_warning(column):
    assert [told.warning for told in column(["1.5", "-", "N/A", "2", "3", "4"]).notices] == [False]
    [told] = column(["1.5", "-", "about 2", "2", "3", "4", "5", "6"]).notices
    assert told.warning and "'about 2' on line 4" in told


def test_a_level_in_another_case_joins_the_usual_one_and_is_exported_as_typed(column, values):
    typed = ["EMEA", "emea", "NA", "APAC", "EMEA", "Apac", "APAC", "NA", "LATAM"]
    table = column(typed)
    assert values(table)["x"] == [cell.upper() for cell in typed]
    assert table.as_typed()["x"].tolist() == typed
    assert "'emea' as 'EMEA'" in table.notices[0]
    assert values(column(["a", "A", "Aa", "aa", "aa"]))["x"] == ["a", "A", "Aa", "aa", "aa"]


def test_times_as_a_web_form_writes_them(column):
    cells = ["2026/11/25 8:28:00 PM GMT+1", "2026/11/02 7:13:00 AM GMT-10", "2026/11/03 1:00:00 PM GMT+5:30"]
    expected = ["2026-11-25 19:28:00", "2026-11-02 17:13:00", "2026-11-03 07:30:00"]
    assert column(cells).frame["x"].astype(str).tolist() == expected


def test_a_letter_with_no_sign_of_being_a_multiple_is_unread_even_in_a_number_column(column, values):
    assert values(column(["12", "12B", "7", "9"], number_columns=["x"]))["x"] == [12, None, 7, 9]


def test_money_with_three_decimals_is_a_warning():
    [told] = read_table(b"age,spend\n30,$54.166\n41,$12.500\n52,$7.990\n").notices
    assert told.warning and "54166" in told


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["78,- €", "12,50 €", "1.200,– €"], [78, 12.5, 1200]),
        (["<0.05", "0.31", "≥ 2400", "7.5"], [0.05, 0.31, 2400, 7.5]),
        (["3:12", "4:30", "1:02:15", "0:45"], [3.2, 4.5, 62.25, 0.75]),
        (["2,708.34 CR", "15.00 DR", "3.50 CR"], [2708.34, -15, 3.5]),
        (["120.00", "2,708.34 CR", "15.00"], [120, -2708.34, 15]),
        (["1", "2", "refused", "5", "4", "3"], [1, 2, None, 5, 4, 3]),
    ],
)
def test_cells_that_say_more_than_their_digits(column, values, cells, expected):
    assert values(column(cells))["x"] == expected


def test_limits_and_durations_are_exported_as_typed(column):
    assert column(["<0.05", "0.31", "7.5"]).as_typed()["x"].tolist() == ["<0.05", 0.31, 7.5]
    assert column(["3:12", "4:30"]).as_typed()["x"].tolist() == ["3:12", "4:30"]


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"] * 9,
        ["0", "1", "2", ">2"] * 5,
        ["9:30", "13:05", "18:45", "11:00"],
        ["Never", "2", "3", "4", "Always", "3", "2", "4"],
        ["Not at all", *map(str, range(1, 10)), "Extremely"],
    ],
)
def test_brackets_times_of_day_and_scales_with_worded_ends_stay_text(column, values, cells):
    assert values(column(cells))["x"] == cells


@pytest.mark.parametrize("sign", "£€")
@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "cp1252"])
def test_money_is_the_same_whichever_code_page_it_is_read_as(sign, encoding):
    table = read_table(f"id,spend\na,{sign}12.50\nb,{sign}7\n".encode("cp1252"), encoding=encoding)
    assert (table.frame["spend"].tolist(), table.units) == ([12.5, 7], {"spend": sign})


def test_thousands_that_rest_on_another_column_alone_are_a_question(read):
    [asked] = [told for told in read("height;sales\n47.123;20,50\n51.456;31,25\n").notices if told.answers]
    assert (asked.columns, [answer.options["decimal"] for answer in asked.answers]) == (("height",), [",", "."])
    answered = read("height;sales\n47.123;20,50\n51.456;31,25\n", decimal=".")
    assert answered.frame.to_dict("list") == {"height": [47.123, 51.456], "sales": [20.5, 31.25]}


@pytest.mark.parametrize(("separator", "first"), [(",", 5239), ("\t", 5.239)])
def test_a_comma_in_only_some_of_the_thousands_is_a_question(read, separator, first):
    text = 'race,votes\nA,"5,239"\nB,"13,886"\nC,7918\nD,32529\n'
    text = text if separator == "," else "race\tvotes\nA\t5,239\nB\t13,886\nC\t7918\nD\t32529\n"
    table = read(text)
    assert table.frame["votes"][0] == first and [told.option for told in table.notices if told.answers] == ["decimal"]
    assert read(text, decimal=".").frame["votes"].tolist() == [5239, 13886, 7918, 32529]
