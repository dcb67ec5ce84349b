import io

import openpyxl
import pandas as pd
import pytest

from kmapp.io import read_table


def sheet(format, values):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    data = book.create_sheet("Data")
    for row in [["shop", 2023, 2024], *([f"S{at}", value, at] for at, value in enumerate(values))]:
        data.append(row)
    for (cell,) in data["B2:B9"]:
        cell.number_format = format
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("format", "expected", "unit"),
    [
        ("0%", [12.3, -7, 100], "%"),
        ("0.0%;[Red]-0.0%", [12.3, -7, 100], "%"),
        ("#,##0.00\\ [$€-407]", [0.123, -0.07, 1], "€"),
        ('_("$"* #,##0.00_)', [0.123, -0.07, 1], "$"),
        ('0.0"%"', [0.123, -0.07, 1], None),
        ("[$-409]0.00", [0.123, -0.07, 1], None),
    ],
)
def test_a_column_reads_as_it_is_shown(format, expected, unit):
    table = read_table(sheet(format, [0.123, -0.07, 1]))
    assert (table.frame["2023"].tolist(), table.units.get("2023")) == (expected, unit)
    assert not any(notice.warning for notice in table.notices)


@pytest.mark.parametrize(("fitted", "expected"), [(["5%", "7%"], [12.3, -7]), ([0.05, 0.07], [0.123, -0.07])])
def test_percentages_come_to_a_schema_on_the_scale_that_it_was_fitted_on(fitted, expected):
    schema = read_table(pd.DataFrame({"2023": fitted})).schema
    assert read_table(sheet("0%", [0.123, -0.07]), schema=schema).frame["2023"].tolist() == expected
