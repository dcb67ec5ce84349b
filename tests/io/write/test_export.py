import io
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.io.write import FORMATS, to_bytes, with_added, write_table

RISKY = ["=1+1", "+A1", "-x", "@SUM(A1)", "'=1", "{=A1}", "https://example.com", "<r>x</r>", "'quoted'", 'Zoë, "Z"']


@pytest.fixture
def labelled():
    frame = pd.DataFrame({"=text": RISKY, "id": [f"{n:05}" for n in range(10)], "x": np.linspace(-2, 1, 10).round(6)})
    frame = frame.assign(day=pd.date_range("2024-01-01", periods=10), flag=frame["x"] > 0)
    return with_added(read_table(frame), pd.DataFrame({"segment": pd.array([1, None] * 5, "Int64")}))


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])  # SPSS has rules for names, and no flags
def test_an_export_reads_back_equal(format, labelled, values):
    assert values(read_table(to_bytes(labelled, format))) == values(labelled)


def test_csv_guards_text_and_not_numbers(labelled):
    data = to_bytes(labelled, "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    raw = pd.read_csv(io.BytesIO(data), dtype=str)
    assert list(raw["'=text"]) == [f"'{cell}" for cell in RISKY[:5]] + RISKY[5:]
    assert list(raw.iloc[0, 1:]) == ["00000", "-2", "2024-01-01", "False", "1"]


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_xlsx_text_is_never_retyped_or_taken_for_markup(dtype):
    texts = [
        "007",
        "1.5",
        "true",
        "NaN",
        "2024-01-01",
        " a ",
        "<r><t>&</t></r>",
        "<r></is><f>1</f></r>",
        "_x0041_",
        "a\nb",
    ]
    data = to_bytes(pd.DataFrame({"<r>*</r>": pd.Series(texts, dtype=dtype)}), "xlsx")
    rows = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [[text] for text in ["<r>*</r>", *texts]]


@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_xlsx_keeps_what_excel_would_drop_or_alter(dtype):
    columns = {
        "id": (pd.array([10**15 + 1, 7, None], "Int64"), ["1000000000000001", 7, None]),
        "ratio": ([-np.inf, 0.1 + 0.2, np.nan], ["-inf", 0.1 + 0.2, None]),
        "flag": (pd.array([True, False, None]), [True, False, None]),
        "zoned": (pd.to_datetime(["2024-01-01 09:00+02:00", None, None]), ["2024-01-01 09:00:00+02:00", None, None]),
        "day": (pd.to_datetime(["2024-03-01", "1850-01-02", None]), [datetime(2024, 3, 1), "1850-01-02", None]),
        "time": (pd.to_datetime(["2024-03-01 08:30", None, None]), [datetime(2024, 3, 1, 8, 30), None, None]),
        "row": ([1, 2, 3], [1, 2, 3]),
    }
    frame = pd.DataFrame({name: pd.Series(given, dtype=dtype) for name, (given, _) in columns.items()})
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(frame.set_axis([5, 5, 0]), "xlsx"))).active
    assert {name: cells for name, *cells in sheet.iter_cols(values_only=True)} == {
        name: kept for name, (_, kept) in columns.items()
    }
    assert (sheet["E2"].number_format, sheet.freeze_panes, sheet.auto_filter.ref) == ("yyyy-mm-dd", "A2", "A1:G4")


def test_other_files_keep_their_apostrophes(read):
    assert read("note,x\n'=1,2\n").frame["note"][0] == "'=1"


def test_xlsx_has_no_formulas_or_links(labelled):
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(labelled.assign(long=2**60 + 1), "xlsx"))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=text", *RISKY]
    ]
    assert (sheet["C2"].value, sheet["G2"].value) == (-2, str(2**60 + 1))


@pytest.mark.parametrize("frame", [pd.DataFrame({"x": np.zeros(1_048_576)}), pd.DataFrame({"x": ["a" * 32_768]})])
def test_what_excel_cannot_hold_is_refused(frame, tmp_path):
    with pytest.raises(InputError, match="CSV"):
        write_table(frame, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_added_columns_never_overwrite_and_the_index_comes_back():
    table = read_table(pd.DataFrame({"segment": ["a", "b"], "segment_2": [5, 6]}, index=[7, 7]))
    frame = with_added(table, pd.DataFrame({"segment": [1, 2], "distance": [0.5, 1]}, index=[1, 0]))
    assert frame.to_dict("split") == {
        "index": [7, 7],
        "columns": ["segment", "segment_2", "segment_3", "distance"],
        "data": [["a", 5, 1, 0.5], ["b", 6, 2, 1]],
    }


def test_unread_cells_reach_every_format(read, values):
    frame = with_added(read("x,y\n-1.5,a\n-ish,b\n2,c\n3,d\n"), pd.DataFrame({"segment": [1, 1, 2, 2]}))
    assert list(pd.read_csv(io.BytesIO(to_bytes(frame, "csv")))["x"]) == ["-1.5", "'-ish", "2", "3"]
    assert list(pd.read_excel(io.BytesIO(to_bytes(frame, "xlsx")), engine="openpyxl")["x"]) == [-1.5, "-ish", 2, 3]
    parquet = values(pd.read_parquet(io.BytesIO(to_bytes(frame, "parquet"))))
    assert (parquet["x"], parquet["x (as typed)"]) == ([-1.5, None, 2, 3], [None, "-ish", None, None])


@pytest.mark.parametrize("format", FORMATS)
def test_odd_types_are_written(format):
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["=a", None]),
            "zoned": pd.to_datetime(["2024-01-01 09:00", None]).tz_localize("UTC"),
            "wait": pd.to_timedelta([60, None], "s"),
            "infinite": [1.5, np.inf],
            "nothing": [None, None],
            "segment": [1, 2],
        }
    )
    back = read_table(to_bytes(frame, format)).frame
    assert list(back.iloc[0, [0, 1, 3]]) == ["=a", pd.Timestamp("2024-01-01 09:00"), 1.5]


def test_a_failed_write_leaves_the_old_file(tmp_path, labelled, monkeypatch):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def full_disk(table, file):
        file.write(b"part")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pyarrow.csv.write_csv", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(labelled, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "message"), [("out.txt", r"\.csv, \.xlsx"), ("absent/out.csv", "cannot be written")])
def test_a_bad_path_is_refused(name, message, tmp_path, labelled):
    with pytest.raises(InputError, match=message):
        write_table(labelled, tmp_path / name)


def test_parquet_times_lists_and_long_decimals_come_back_unchanged():
    given = pa.table(
        {
            "until": pa.array([datetime(9999, 12, 31), datetime(2024, 2, 1, 10, 30)], pa.timestamp("us")),
            "basket": [list(range(1500)), None],
            "exact": [Decimal("-12345678901234567890.123456789"), Decimal("0.000000100")],
        }
    )
    pq.write_table(given, file := io.BytesIO(), use_deprecated_int96_timestamps=True)
    table = read_table(file.getvalue())
    assert table.frame["exact"].tolist() == [-12345678901234567890.123456789, 1e-7]
    assert pq.read_table(io.BytesIO(to_bytes(table.as_typed(), "parquet"))).to_pydict() == given.to_pydict()
    written = pd.read_csv(io.BytesIO(to_bytes(table.as_typed(), "csv")), dtype=str).iloc[0].tolist()
    assert written == ["9999-12-31 00:00:00", str(list(range(1500))), "-12345678901234567890.123456789"]
    sheet = pd.read_excel(io.BytesIO(to_bytes(table.as_typed(), "xlsx")), dtype=str)
    assert sheet.iloc[0].tolist()[1:] == written[1:]
