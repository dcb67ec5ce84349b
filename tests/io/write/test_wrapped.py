import io
import zipfile

import openpyxl
import pandas as pd

from kmapp.io.write.excel import table_block
from kmapp.io.write.wrapped import wrapped_workbook


def test_wrapped_rows_grow_and_other_sheets_are_untouched():
    notes = pd.DataFrame({"Note": ["short", "one\ntwo\n\nfour", "word " * 12, "备注" * 6, '<row r="2"']})
    rows = pd.DataFrame({"x": range(500), "text": ["a long cell\nthat is not wrapped"] * 500})
    look = {"column_widths": {0: 20}, "column_formats": {"Note": {"wrap_text": True}}}
    data = wrapped_workbook(
        table_block("Before", rows), table_block("Notes", notes, **look), table_block("After", rows)
    )
    assert zipfile.ZipFile(io.BytesIO(data)).testzip() is None
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert [book["Notes"].row_dimensions[row].height for row in range(1, 7)] == [None, None, 60, 45, 30, None]
    for sheet, frame in (("Before", rows), ("Notes", notes), ("After", rows)):
        assert pd.read_excel(io.BytesIO(data), sheet, engine="openpyxl").equals(frame)
