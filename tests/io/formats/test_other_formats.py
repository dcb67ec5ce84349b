import bz2
import gzip
import io
import json
import lzma
import pickle
import sqlite3
import zipfile
from datetime import timedelta

import openpyxl
import pandas as pd
import pytest

from kmapp.errors import InputError
from kmapp.io import limits, read_table

CLEAN = {"name": ["Zoë", "Bo Li", "Cy", "Di"], "age": [31, None, 53, 24], "spend": [1.125, 20.375, 3.625, 14.875]}
FRAME = pd.DataFrame(CLEAN)
CSV = FRAME.to_csv(index=False).encode()
ARFF = "% shop\n\n@RELATION shop\n@attribute name string\n@attribute 'age' integer [0,99]\n@attribute spend integer\n"
ARFF += "@data\nZoë,31,1.125\n'Bo Li',?,20.375\n% checked\nCy,53,3.625\nDi,24,14.875\n"


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def excel_xml():
    def cell(j, value):
        kind = "String" if isinstance(value, str) else "Number"
        return f'<Cell ss:Index="{j}"><Data ss:Type="{kind}">{value}</Data></Cell>' if value else ""

    rows = [list(CLEAN), *zip(*CLEAN.values(), strict=True)]
    body = "".join(f"<Row>{''.join(cell(j, one) for j, one in enumerate(row, 1))}</Row>" for row in rows)
    return f'<?xml version="1.0"?><Workbook><Worksheet ss:Name="Shop"><Table><Column/>{body}</Table></Worksheet>'


FORMS = {
    **{orient: FRAME.to_json(orient=orient) for orient in ("records", "columns", "index", "split")},
    "table": FRAME.to_json(orient="table", index=False),
    "lines": FRAME.to_json(orient="records", lines=True),
    "utf-16": FRAME.to_json(orient="records", indent=2).encode("utf-16"),
    "envelope": f'{{"count": 4, "result": {{"items": {FRAME.to_json(orient="records")}}}}}',
    "lists": json.dumps(CLEAN),
    "rows": json.dumps([list(CLEAN), *zip(*CLEAN.values(), strict=True)]),
    "html": f"<html><table><tr><td>Menu</td></tr></table>{FRAME.to_html(index=False, na_rep='')}</html>",
    "excel xml": excel_xml(),
    "arff": ARFF,
    "zip": zipped(**{"README": "words " * 500, "__MACOSX/._a.csv": "x" * 999, "a.csv": CSV}),
    "zipped workbook": zipped(book=workbook([list(CLEAN), *zip(*CLEAN.values(), strict=True)])),
    "gzipped json": gzip.compress(FRAME.to_json(orient="records").encode()),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
}
FORMS = {name: data if isinstance(data, bytes) else data.encode() for name, data in FORMS.items()}


@pytest.mark.parametrize("form", FORMS)
def test_each_format_reads_as_the_clean_table_and_keeps_to_the_limits(form, values, monkeypatch):
    assert values(read_table(FORMS[form])) == CLEAN
    monkeypatch.setattr(limits, "MAX_CELLS", 11)
    with pytest.raises(InputError, match="limit of 11 cells"):
        read_table(FORMS[form])


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_short_is_read_or_refused(form):
    for size in range(1, len(FORMS[form]), len(FORMS[form]) // 12):
        try:
            assert len(read_table(FORMS[form][:size]).frame) <= 5
        except InputError as refusal:
            assert str(refusal).endswith(".")


def test_a_zip_is_measured_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="more than the limit"):
        read_table(zipped(a="1,2\n" * 5000))


def test_the_files_of_a_zip_are_chosen_like_sheets():
    data = zipped(**{"small.csv": "x\n1\n", "large.csv": CSV})
    assert read_table(data).decisions.sheet == "large.csv" and list(read_table(data, sheet="small.csv").frame) == ["x"]


def test_nested_records_and_long_identifiers(read, values):
    text = '[{"id": 9007199254740993001, "at": {"x": 1}, "tags": ["a"]}, {"at": {"x": 2}}]'
    assert values(read(text)) == {"id": ["9007199254740993001", None], "at.x": [1, 2], "tags": ['["a"]', None]}


def test_merged_cells_of_a_web_page(read, values):
    text = "<table><tr><th rowspan=2>Area<th colspan=2>Sales<tr><th>Old<br>shop<th>New"
    text += "<tr><td rowspan=2>N<td>1,200.5<td>2<tr><td>3<td>5</table>"
    assert values(read(text)) == {"Area": ["N", "N"], "Old shop": [1200.5, 3], "New": [2, 5]}


def test_a_header_in_angle_brackets_is_text(read):
    assert list(read("<TICKER>,<PER>\nA,1\nB,2\n").frame) == ["<TICKER>", "<PER>"]


def test_durations_of_a_sheet_are_minutes():
    table = read_table(workbook([["took"], [timedelta(minutes=3, seconds=30)], [timedelta(hours=26)]]))
    assert table.frame["took"].tolist() == [3.5, 1560] and table.schema.by_name["took"].units == ("min",)


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    data = connection.serialize()
    connection.close()
    return data


@pytest.mark.parametrize(
    ("data", "seen"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (database(), "an SQLite"),
        (pickle.dumps([1]), "a Python pickle"),
        (zipped(**{"word/document.xml": "<a/>"}), "a Word"),
        (gzip.compress(b"RDX3\nX\n"), "an R data"),
        (b"<?xml version='1.0'?><a><b>1</b></a>", "XML with no table"),
        (b'{"a": 1,\n"b": }', "Line 2 is not valid JSON"),
        (b"@relation a\n@attribute x real\n@data\n1,2\n", "Line 4 of the ARFF"),
        (zipped(inner=zipped(a=CSV)), "packed twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_format(data, seen):
    with pytest.raises(InputError, match=seen):
        read_table(data)
