"""The tables of a web page or of Excel 2003 XML, both of which programs save as .xls."""

from collections.abc import Iterator

from lxml import etree

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.cells import to_text
from kmapp.io.formats import Content, chosen_sheet
from kmapp.io.formats.text import as_utf8
from kmapp.io.grid import Line, from_rows
from kmapp.io.table import Decisions
from kmapp.settings import Reading

_ROWS, _CELLS = ("tr", "row", "ss:row"), ("td", "th", "cell", "ss:cell")


def read(data: bytes, reading: Reading) -> Content:
    limits.check_parsed_bytes(len(data), "HTML or XML")
    data, encoding = as_utf8(data, reading.encoding)
    root = etree.fromstring(data, etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True))
    tables: dict[etree._Element, list[etree._Element]] = {}
    for row in root.iter() if root is not None else ():
        if row.tag in _ROWS and any(cell.tag in _CELLS for cell in row):
            tables.setdefault(next(row.iterancestors("table"), row.getparent()), []).append(row)
    if not tables:
        raise InputError("The file is HTML or XML with no table in it. Save the data as CSV or Excel.", code="format")
    etree.strip_elements(root, "script", "style", "comment", with_tail=False)
    for line_break in root.iter("br"):
        line_break.text = " "
    sheets = {
        table.getparent().get("ss:name", f"Table {number}"): rows
        for number, (table, rows) in enumerate(tables.items(), 1)
    }
    name = chosen_sheet({name: sum(map(len, rows)) for name, rows in sheets.items()}, reading.sheet)
    return from_rows(_spread(sheets[name])), Decisions("HTML", encoding, sheet=name, sheets=tuple(sheets))


def _spread(elements: list[etree._Element]) -> Iterator[Line]:
    """As in a workbook, a merged cell stands in its first column and speaks for each of its rows."""
    above: dict[int, tuple[int, str | None]] = {}  # by column: the last row that a merged cell reaches, and its text
    width = 0
    for at, element in enumerate(elements):
        cells, j = {j: text for j, (last, text) in above.items() if last >= at}, 0
        for cell in (cell for cell in element if cell.tag in _CELLS):
            j = max(j, _number(cell, "ss:index") - 1)
            while j in cells:
                j += 1
            across = max(_number(cell, "colspan"), _number(cell, "ss:mergeacross") + 1)
            down = max(_number(cell, "rowspan"), _number(cell, "ss:mergedown") + 1)
            if j + across > width:
                limits.check_shape(1, width := j + across)
                limits.check_sheet(len(elements), width)
            spanned = {**dict.fromkeys(range(j, j + across)), j: _text(cell)}
            cells |= spanned
            above |= {column: (at + down - 1, text) for column, text in spanned.items() if down > 1}
        yield at + 1, [cells.get(j) for j in range(max(cells) + 1)]


def _number(cell: etree._Element, attribute: str) -> int:
    value = cell.get(attribute, "")[:9]
    return int(value) if value.isdecimal() else 0


def _text(cell: etree._Element) -> str | None:
    text = " ".join("".join(cell.itertext()).split())
    stored = len(cell) and cell[0].get("ss:type") == "Number" and text.replace(".", "", 1).lstrip("-").isdecimal()
    return to_text(float(text)) if stored and "." in text else text
