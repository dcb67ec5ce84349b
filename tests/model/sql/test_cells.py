"""Each cell's value in SQL: against values worked out by hand, and against Python on random spellings."""

import random
import unicodedata
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sqlglot import exp

from kmapp.io.schema.apply import apply_field
from kmapp.io.schema.fields import DateField, FlagField, NumberField, TextField
from kmapp.io.schema.raw import RawColumn, Source, as_text
from kmapp.lexicon.cells import CURRENCIES, MEASURES, MISSING_TEXT, NO_VALUE
from kmapp.model.sql.dialects import dialect_named
from kmapp.model.sql.query import read_values
from kmapp.model.sql.syntax import Query, column, selecting
from kmapp.model.sql.writing import written
from kmapp.prepare import CategoryColumn, NumberColumn

NO = np.nan


def in_sql(database, cells, field, encoded=None, stored_as="TEXT", result="v0"):
    """The same from the portable query and the database's own."""
    database.load(pd.DataFrame({"x": pd.Series(list(cells), dtype=object)}), types={"x": stored_as})
    encoded, found = encoded or NumberColumn(source="x", date=field.type == "date"), []
    for dialect in (None, database.dialect):
        query = Query(dialect_named(dialect))
        source, steps = read_values(query, exp.Select().from_("t"), {"c0": column("x")}, [field], {0: encoded})
        final = selecting(query.chain(source, steps, ["n", result]), {result: column(result)}).order_by("n")
        found.append(database.run(written(query, final, []))[result].astype(float).to_numpy())
    assert found[0] == pytest.approx(found[1], nan_ok=True, rel=1e-14)
    return found[0]


def in_python(cells, field):
    text = as_text(pd.Series(cells, dtype="str"))
    return apply_field(field, RawColumn("x", text, Source(np.arange(len(cells)), ",")))


def differences(cells, found, expected):
    same = np.isclose(found, expected, rtol=1e-12, atol=0, equal_nan=True)
    return {cells[at]: (found[at], expected[at]) for at in np.flatnonzero(~same)}


NUMBERS = {
    **{"12": 12, "-0.5": -0.5, " 7 ": 7, "+3.": 3, ".25": 0.25, "1e3": 1000, "1.5E-2": 0.015, "007": 7},
    **{"$1,234": 1234, "1.234,5": 1234.5, "1 234,5": 1234.5, "1'234.5": 1234.5, "12,34,567": 1234567, "1.234": 1.234},
    **{"(300)": -300, "($1,200.50)": -1200.5, "300-": -300, "−4": -4, "-$5": -5, "$-5": -5, "2,708.34 DR": -2708.34},
    **{"12%": 12, "%12": 12, "$1.2K": 1200, "€3m": 3e6, "3m": 3, "2bn €": 2e9, "12B": NO, "9 months": 9, "5 kg": 5},
    **{"$ -": 0, "78,- €": 78, "<0.05": 0.05, "１２３": 123, "1\u00a0234": 1234, "TRUE": 1, "false": 0},
    **dict.fromkeys(["", " ", "n/a", "-", ".", "-.", "NaN", "inf", "#DIV/0!", "soon", "1.2.3", "1,23,4", "--5"], NO),
    **dict.fromkeys(["1e", "1e999", "10²", "12 apples", "5 5", "(5", "0x10", "1_000", "3:12", "9" * 400, None], NO),
}


def test_numbers_as_people_write_them(database):
    found = in_sql(database, NUMBERS, NumberField(name="x"))
    assert not differences(list(NUMBERS), found, list(NUMBERS.values()))


def test_a_decimal_comma_settles_text_and_leaves_stored_numbers_alone(database):
    field = NumberField(name="x", decimal=",")
    assert in_sql(database, ["1.234", "1,234", "-1.234", "0.125", "1.5"], field).tolist() == [
        *(1234, 1.234, -1234, 0.125, 1.5)
    ]
    for stored_as in ("DOUBLE PRECISION", "NUMERIC(10,3)"):
        assert in_sql(database, [1.234, -1.234, 5], field, stored_as=stored_as).tolist() == [1.234, -1.234, 5]


@pytest.mark.parametrize(
    ("stored_as", "cells", "expected"),
    [
        ("BOOLEAN", [True, False, None], [1, 0, NO]),
        ("NUMERIC(10,2)", [Decimal("1.50"), Decimal("-20.00"), None], [1.5, -20, NO]),
        ("SMALLINT", [3, -4], [3, -4]),
        ("REAL", [0.5, 0.1], [0.5, 0.1]),
        ("DOUBLE PRECISION", [1e-7, 2.5e22, np.inf, -1.7e308, 1e-300], [1e-7, 2.5e22, NO, -1e100, 0]),
    ],
)
def test_numbers_in_any_type(database, stored_as, cells, expected):
    assert not differences(cells, in_sql(database, cells, NumberField(name="x"), stored_as=stored_as), expected)


def random_number(rng):
    size = rng.choice([rng.randrange(100), rng.randrange(10**4), rng.randrange(10**8)])
    group, mark = rng.choice([",.", ".,", " ,", "'.", "_.", "_,"])
    whole = f"{size:,}".replace(",", group.strip("_"))
    digits = whole + rng.choice(["", "", f"{mark}5", f"{mark}25", f"{mark}125", f"{mark}-"])
    blank, money = rng.choice(["", " "]), rng.choice([*CURRENCIES[:-2], *"$$$$€€€€"])
    letter = rng.choice(["", "", "", "K", "k", "M", "B", "bn", "m"])
    unit = rng.choice([*MEASURES, "%", "%", "months", "month", "days", "CR", "DR"])
    short = digits + letter
    powered = f"{size / 7:.{size % 5}e}"
    cell = rng.choice([digits, powered, short, money + blank + short, short + blank + money, digits + blank + unit])
    cell = rng.choice(["{}", "{}", "{}", "-{}", "({})", "+{}", "{}-", "<{}", ">= {}", " {}\t"]).format(cell)
    return rng.choice([cell] * 12 + [rng.choice(NO_VALUE), f"{size % 200}:{size % 70:02}", f"1:{size % 70:02}:07.5"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"decimal": ",", "units": ["€"], "negative": "CR"},
        {"units": ["$", "month"], "multiples": "B", "durations": True},
        {"shorthand": False, "limits": False},
    ],
)
def test_random_numbers_are_read_as_python_reads_them(database, options):
    rng, field = random.Random(0), NumberField(name="x", **options)
    cells = [random_number(rng) for _ in range(1500)]
    expected = in_python(cells, field)
    assert 0.2 < np.isfinite(expected.values).mean() < 0.95
    assert not differences(cells, in_sql(database, cells, field), expected.values)
    if field.units:
        others = np.isin(np.arange(len(cells)), expected.other_unit)
        assert others.any() and not differences(cells, in_sql(database, cells, field, result="other_unit"), others)


def test_junk_never_raises(database):
    rng, letters = random.Random(0), "0123456789" * 2 + ".,-+eE:/ '()$%KTz~\\"
    cells = ["".join(rng.choices(letters, k=rng.randrange(12))) for _ in range(2000)]
    assert np.isnan(in_sql(database, cells, NumberField(name="x", durations=True))).mean() > 0.5
    assert np.isnan(in_sql(database, cells, DateField(name="x", order="day-first"))).mean() > 0.99


def test_dates_in_a_date_type(database):
    field = DateField(name="x", order="day-first")
    days = [date(1970, 1, 2), date(2024, 2, 29), date(1900, 3, 1), None]
    assert not differences(days, in_sql(database, days, field, stored_as="DATE"), [1, 19782, -25508, NO])
    assert in_sql(database, [datetime(1970, 1, 3, 18)], field, stored_as="TIMESTAMP").tolist() == [2.75]
    assert in_sql(database, ["1970-01-03 18:00:00+06:00"], field, stored_as="TIMESTAMPTZ").tolist() == [2.5]


def random_date(rng):
    y, m, d = rng.choice([1900, 1969, 2000, 2023, 2024, 2100]), rng.randrange(1, 14), rng.choice([1, 5, 13, 29, 30, 31])
    name = ["Jan", "February", "MAR", "Apr", "May", "June", "Jul", "Aug", "Sept", "Oct", "Nov", "Dec", "Foo"][m - 1]
    day = rng.choice(
        [
            *(f"{y}-{m:02}-{d:02}", f"{y}/{m}/{d}", f"{d}/{m}/{y}", f"{m:02}/{d:02}/{y % 100:02}", f"{d}.{m}.{y}"),
            *(f"{d} {name} {y}", f"{name} {d}, {y}", f"{d}-{name}-{y % 100:02}", f"{y}年{m}月{d}日", f"{y}-{m}"),
        ]
    )
    clock = rng.choice([" 0:05", "T13:30:15", " 12:10 AM", ", 1:02:03.25 pm", " 25:00", " 10:61", " 7"])
    zone = rng.choice(["Z", "+05:30", " -0800", " UTC", "-03", " GMT+2", " x"])
    return day + rng.choice(["", "", clock, clock + zone])


@pytest.mark.parametrize("order", ["day-first", "month-first", None])
def test_random_dates_are_read_as_python_reads_them(database, order):
    rng, field = random.Random(0), DateField(name="x", order=order)
    cells = [random_date(rng) for _ in range(1000)]
    expected = NumberColumn(source="x", date=True).read(pd.Series(in_python(cells, field).values))
    assert 0.3 < np.isfinite(expected).mean() < 0.95
    assert not differences(cells, in_sql(database, cells, field), expected)


def test_levels_in_other_spellings(database):
    levels = ("Gold", "New York", "Zürich", "NA", "007", "aB", "Ab", "O'Neil\\", "36 months")
    field = TextField(name="x", levels=levels, missing=(*MISSING_TEXT, "NA"), spellings={"AB": "Ab"})
    expected = {"Gold": 0, " gOLD\t": 0, "New\u00a0York": 1, "\u3000new york": 1, "ZÜRICH": 2, "NA": 3, "7.00": 4}
    expected |= {unicodedata.normalize("NFD", "Zürich"): 2, "aB": 5, "Ab": 6, "AB": 6, "ab": 9, "o'neil\\": 7, "36": 8}
    expected |= {"Silver": 9, "70": 9, "Zurich": 9, "": NO, " ": NO, "N/A": NO, "\\N": NO, None: NO}
    found = in_sql(database, expected, field, CategoryColumn(source="x", levels=levels))
    assert not differences(list(expected), found, list(expected.values()))


@pytest.mark.parametrize("field", [NumberField(name="x"), TextField(name="x", levels=("1.5", "2", "-1"))])
def test_a_category_stored_as_decimals(database, field):
    cells = [Decimal("1.50"), Decimal("2.00"), Decimal("-1.00"), Decimal("15.00"), None]
    found = in_sql(database, cells, field, CategoryColumn(source="x", levels=("1.5", "2", "-1")), "NUMERIC(10,2)")
    assert not differences(cells, found, [0, 1, 2, 3, NO])


@pytest.mark.parametrize(
    ("stored_as", "cells"), [("BOOLEAN", [True, False]), ("INTEGER", [1, 0]), ("TEXT", ["TRUE", "0.0"])]
)
def test_flags(database, stored_as, cells):
    encoded = NumberColumn(source="x", scores={"true": 1, "false": 0})
    found = in_sql(database, [*cells, None], FlagField(name="x"), encoded, stored_as)
    assert not differences([*cells, None], found, [1, 0, NO])


def test_a_value_label_is_read_as_its_code(database):
    field = NumberField(name="x", value_labels={1: "Never", 2: "5 months", 3: "7", 4: "It's " + "very " * 20 + "often"})
    cells = [" Never", "5 months", "7", field.value_labels[4], "2", "never"]
    assert not differences(cells, in_sql(database, cells, field), [1, 2, 7, 4, 2, NO])
    assert not differences(cells, in_python(cells, field).values, [1, 2, 7, 4, 2, NO])


def test_worded_answers_codes_and_blanks_that_are_zero(database):
    scale = NumberColumn(source="x", scores={"agree": 4, "très bien": 5, "2": 2, "refused": 99}, codes=[99])
    cells = ["Agree ", "TRÈS BIEN", "2", "Refused", "maybe", None, "3.0", "99"]
    assert not differences(cells, in_sql(database, cells, TextField(name="x"), scale), [4, 5, 2, NO, NO, NO, 3, NO])
    cells, counts = ["3", "-999", "", None], NumberColumn(source="x", blank_is_zero=True, codes=[-999])
    assert not differences(cells, in_sql(database, cells, NumberField(name="x"), counts), [3, NO, 0, 0])
    cells, ends = ["9999-12-31 12:00", "1970-01-11"], NumberColumn(source="x", date=True, codes=[2932896])
    assert not differences(cells, in_sql(database, cells, DateField(name="x"), ends), [NO, 10])
