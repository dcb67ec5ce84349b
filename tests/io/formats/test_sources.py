"""Workbooks, Parquet files, DataFrames and samples."""

import gzip
import io
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt

from kmapp.errors import InputError
from kmapp.io import limits, read_table
from kmapp.samples import SAMPLES, load_sample

ABOUT = [["Column", "Meaning"], ["id", "The account"], ["x", "A ratio"], ["y", "Sales"]]
DATA = [["Sales report"], [], ["id", "x", "y"], ["007", 1.234, "1.000,5"], ["008", 2.345, 7], ["Total", 3.579, 1007.5]]


def workbook(format, **sheets):
    buffer = io.BytesIO()
    if format == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell)
        book.save(buffer)
    else:
        with pd.ExcelWriter(buffer, engine={"xlsx": "openpyxl", "ods": "odf"}[format]) as writer:
            for name, rows in sheets.items():
                pd.DataFrame([dict(enumerate(row)) for row in rows]).to_excel(
                    writer, sheet_name=name, header=False, index=False
                )
    return buffer.getvalue()


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_a_workbook_whose_first_sheet_is_a_description(format, values):
    data = workbook(format, About=ABOUT, Data=DATA)
    table = read_table(data)
    assert values(table) == {"id": ["007", "008"], "x": [1.234, 2.345], "y": [1000.5, 7]}
    assert (table.decisions.sheet, table.decisions.sheets, table.decisions.header_row) == ("Data", ("About", "Data"), 3)
    assert list(read_table(data, sheet="about").frame) == list(read_table(data, sheet=1).frame) == ABOUT[0]
    with pytest.raises(InputError, match="'About' or 'Data'"):
        read_table(data, sheet="Other")


def test_errors_dates_and_merged_cells(values):
    book = openpyxl.Workbook()
    for row in [
        ["area", "day", "x"],
        ["N", date(2024, 2, 1), 1.5],
        [None, date(2024, 2, 3), "#DIV/0!"],
        [1.5, None, 2],
    ]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    table = read_table(saved(book), text_columns=["area"])
    days = [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-03"), None]
    assert values(table) == {"area": ["N", "N", "1.5"], "day": days, "x": [1.5, None, 2]}
    assert table.decisions.unread == {"x": (1, 3, "#DIV/0!")}


def test_a_far_stray_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        read_table(saved(book))


def test_a_far_stray_cell_in_an_ods_file_too():
    source = zipfile.ZipFile(io.BytesIO(workbook("ods", Data=DATA)))
    far = b"""<table:table-row table:number-rows-repeated="999999">
        <table:table-cell table:number-columns-repeated="79"/>
        <table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>"""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b"</table:table>", far))
    with pytest.raises(InputError, match="row 1,000,005 and column 80"):
        read_table(buffer.getvalue())


@pytest.mark.parametrize(
    ("limit", "source", "message"),
    [
        ("MAX_BYTES", b"x\n" + b"1\n" * 60, "GB"),
        ("MAX_BYTES", gzip.compress(b"x\n" + b"1\n" * 60), "GB"),
        ("MAX_ROWS", b"x\n" + b"1\n" * 120, "100 rows"),
        ("MAX_ROWS", pd.DataFrame({"x": range(120)}).to_parquet(), "100 rows"),
        ("MAX_COLUMNS", b"1," * 120, "100 columns"),
        ("MAX_COLUMNS", pd.DataFrame(np.ones((1, 120))), "100 columns"),
        ("MAX_CELLS", b"1,2\n" * 60, "100 cells"),
        ("MAX_WORKBOOK_BYTES", workbook("xlsx", Data=DATA), "unpacks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(limit, source, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=message):
        read_table(source)


@pytest.mark.parametrize("scale", [0, 3, 18])
def test_decimals_become_the_nearest_floats_and_long_ones_stay_whole(values, scale):
    exact = [Decimal(int(digits)).scaleb(-scale) for digits in np.random.default_rng(0).integers(-(10**14), 10**14, 99)]
    cells = {"full": [*exact, Decimal(0)], "gap": [*exact, None], "id": [Decimal(10**17 + at) for at in range(100)]}
    frame = pd.DataFrame(cells, dtype=pd.ArrowDtype(pa.decimal128(38, scale)))
    table = read_table(frame.to_parquet())
    found = values(table)
    assert found["full"] == [*map(float, exact), 0] and found["gap"] == [*map(float, exact), None]
    assert table.frame["full"].dtype == ("float64" if scale else "int64")
    assert table.as_typed()["id"].tolist() == cells["id"]


def test_a_frame_of_odd_types_is_parsed_and_left_alone(values):
    frame = pd.DataFrame(
        {
            "small": np.array([1, 2], "uint8"),
            "gaps": pd.array([1, None], "Int64"),
            "long": pd.array([2**60 + 1, None], "Int64"),
            "infinite": [1.234, np.inf],
            "mixed": [1.234, "2,5"],
            "money": ["$1,200", None],
            "exact": [Decimal("1.234"), Decimal(2)],
            "level": pd.Categorical(["a", None]),
            "flag": pd.array([True, None], "boolean"),
            "zoned": pd.to_datetime(["2024-01-01 09:00", None]).tz_localize("Asia/Tokyo"),
            "day": [date(2024, 1, 2), None],
            "wait": pd.to_timedelta([60, None], "s"),
            "lists": [[1], [2, 3]],
            "sparse": pd.arrays.SparseArray([0.0, 1.5]),
        }
    ).set_axis(["p", "p"])
    before = frame.copy()
    table = read_table(frame)
    assert values(table) == {
        "small": [1, 2],
        "gaps": [1, None],
        "long": [str(2**60 + 1), None],
        "infinite": [1.234, None],
        "mixed": [1.234, 2.5],
        "money": [1200, None],
        "exact": [1.234, 2],
        "level": ["a", None],
        "flag": ["True", None],
        "zoned": [pd.Timestamp("2024-01-01 09:00"), None],
        "day": [pd.Timestamp("2024-01-02"), None],
        "wait": [60, None],
        "lists": ["[1]", "[2, 3]"],
        "sparse": [0, 1.5],
    }
    assert {dtype.kind for dtype in table.frame.dtypes} == set("ifMO")
    assert list(table.index) == ["p", "p"]
    table.frame.iloc[0, :2] = 9
    pd.testing.assert_frame_equal(frame, before)
    for name in ("long", "infinite", "level", "flag", "zoned", "wait"):
        pd.testing.assert_series_equal(table.as_typed()[name], frame[name].reset_index(drop=True))


def test_frame_headers_become_unique_text():
    assert list(read_table(pd.DataFrame([[1, 2, 3]], columns=[0, "0", ""])).frame) == ["0", "0 (2)", "Column 3"]
    levels = pd.MultiIndex.from_tuples([("spend", "min"), ("spend", "max"), ("age", "")])
    frame = pd.DataFrame(np.eye(3), index=levels, columns=levels)
    assert list(read_table(frame).frame) == ["spend min", "spend max", "age"]
    assert read_table(frame).index.equals(levels)


def test_a_frame_digest_sees_every_cell():
    frame = pd.DataFrame({"x": np.arange(100_000.0), "y": "a"})
    changed = [frame.assign(x=frame["x"].replace(77_777, 0)), frame.assign(y=["a"] * 99_999 + ["b"]), frame[::-1]]
    assert len({read_table(one).digest for one in (frame, frame.copy(), *changed)}) == 4


def test_parquet_keeps_its_types_and_index(values):
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "x": [1.5, 2]}, pd.Index(["a", "b"], name="who"))
    assert values(read_table(frame.to_parquet())) == {"id": [str(2**60 + 1), None], "x": [1.5, 2], "who": ["a", "b"]}


def test_samples():
    shapes = {key: load_sample(key).frame.shape for key, sample in SAMPLES.items() if sample.kind == "auto"}
    assert shapes == {
        "customers": (2000, 10),
        "iris": (150, 5),
        "wine": (178, 14),
        "gapminder": (142, 5),
        "survey": (1200, 21),
    }
    customers = load_sample("customers")
    assert "synthetic" in customers.name and customers.frame["Customer ID"].is_unique
    assert customers.frame["Yearly spend"].skew() > 2 and customers.frame["Age"].hasnans
