"""A saved Schema applied to a file that was saved another way."""

import pandas as pd
import pytest

from kmapp.errors import InputError
from kmapp.io import read_table

ENGLISH = 'x,y\n"1,234.5",0.25\n7.125,0.5\n'
GERMAN = "x;y\n1.234,5;0,25\n7,125;0,5\n"


def applied(fitted, new, **options):
    return read_table(new.encode(), schema=read_table(fitted.encode()).schema, **options).frame.iloc[:, 0].tolist()


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        (ENGLISH, 'x,y\n"7,561",1\n', [7561]),
        (ENGLISH, 'x,y\n"7,561",1\n"7561,5",1\n', [7561, 7561.5]),
        (ENGLISH, "x;y\n7,561;1\n", [7.561]),
        (ENGLISH, "x;y\n7.561;0,5\n", [7561]),
        (ENGLISH, "x;y\n7.561;0.5\n", [7.561]),
        (ENGLISH, "x\ty\n7.561\t1\n", [7.561]),
        (GERMAN, "x;y\n7.561;1\n", [7561]),
        (GERMAN, "x;y\n7.561;1\n2.5;1\n", [7561, 2.5]),
        (GERMAN, "x,y\n7.561,1\n", [7.561]),
        ("x;y\n7.125;0.5\n", "x;y\n7.561;1\n", [7.561]),
    ],
)
def test_a_cell_that_reads_both_ways(fitted, new, expected):
    assert applied(fitted, new) == expected


@pytest.mark.parametrize(
    ("new", "mark", "first"),
    [("x;y\n7.561;1\n", ",", 7561), ("x\ty\n7,561\t1\n1,5\t1\n2,25\t1\n3,75\t1\n", ",", 7.561)],
)
def test_a_file_that_leaves_it_open_or_contradicts_the_fit_is_refused_with_the_option(new, mark, first):
    with pytest.raises(InputError, match=r"could be 7\.561 or 7561") as refusal:
        applied(ENGLISH, new)
    assert (refusal.value.option, refusal.value.column, refusal.value.line) == ("decimal", "x", 2)
    assert applied(ENGLISH, new, decimal=mark)[0] == first


def test_points_between_semicolons_are_not_taken_for_thousands():
    new = "x;y\n588.603;1\n495.96;1\n709.578;1\n12.5;1\n"
    with pytest.raises(InputError, match=r"could be 588\.603 or 588603"):
        applied(ENGLISH, new)
    assert applied(ENGLISH, new, decimal=".") == [588.603, 495.96, 709.578, 12.5]


def test_dates():
    iso, day_first, february = "d,x\n2024-01-25,1\n", "d,x\n25/01/2024,1\n", pd.Timestamp("2024-02-01")
    assert applied(day_first, "d,x\n01/02/2024,1\n") == applied(day_first, "d,x\n2024-02-01,1\n") == [february]
    assert applied(iso, "d,x\n02/01/2024,1\n02/13/2024,1\n")[0] == applied(iso, "d,x\n01.02.2024,1\n")[0] == february
    assert applied(day_first, "d,x\n01/02/2024,1\n02/13/2024,1\n") == [february, pd.NaT]
    for fitted, new in ((iso, "d,x\n02/01/2024,1\n"), (day_first, "d,x\n02/01/2024,1\n" + "02/13/2024,1\n" * 3)):
        with pytest.raises(InputError, match="--date-order"):
            applied(fitted, new)
        assert applied(fitted, new, date_order="month-first")[0] == february


def test_a_doubt_in_a_column_that_the_schema_lacks_refuses_nothing():
    schema = read_table(b"x,z\n1,2\n").schema
    assert read_table(b"x\tother\n1\t1.234\n", schema=schema).frame.iloc[0].tolist() == [1, "1.234"]


@pytest.mark.parametrize("town", ["Łódź", "Gdańsk", "Poznań", "Wrocław"])
def test_a_row_alone_is_decoded_as_the_fitted_file_was(town):
    schema = read_table("town,x\nKraków,1\n".encode("cp1250"), encoding="cp1250").schema
    assert read_table(f"town,x\n{town},1\n".encode("cp1250"), schema=schema).frame["town"][0] == town
