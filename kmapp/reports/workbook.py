"""A report as an Excel workbook."""

import io
import math
from collections.abc import Callable
from functools import cache
from numbers import Real
from typing import Any

import pandas as pd
from xlsxwriter.worksheet import Worksheet

from kmapp.data import excel
from kmapp.figures.style import color
from kmapp.reports.marks import INK, NAVY, RULE, WHITE, ink_on
from kmapp.reports.report import Part, Report
from kmapp.reports.sheets import SEGMENT
from kmapp.reports.typeset import clean, lines, width

Style = Callable[..., Any]

_SIZE, _ROW_HEIGHT, _TALLEST = 10, 13.5, 400
_EM = 1.9  # in Excel's column widths
_SENTENCES = 110  # the least width of a sheet that has some


def render(report: Report) -> bytes:
    file, rows = io.BytesIO(), _rows(report)
    with excel.new_workbook(file, streamed=isinstance(rows, pd.DataFrame) and rows.size > 500_000) as book:
        book.set_properties({"title": report.title})

        @cache
        def style(**more: Any) -> Any:
            return book.add_format(
                {"font_name": "Arial", "font_size": _SIZE, "font_color": INK, "valign": "top"} | more
            )

        for name, parts in report.sheets.items():
            if name == "Method" and isinstance(rows, pd.DataFrame):
                excel.write_sheet(book, "Rows", rows)
            elif name == "Method":
                _sheet(book.add_worksheet("Rows"), style, report.title, (Part("Rows", pd.DataFrame({"": [rows]}), {}),))
            _sheet(book.add_worksheet(name), style, report.title, parts)
    return file.getvalue()


def _rows(report: Report) -> pd.DataFrame | str:
    """Every row with its segment, or why not."""
    instead = "Save them as CSV instead: with Download on the Present page, or with --out segments.csv."
    if report.rows > excel.MAX_ROWS:
        return f"Excel holds at most {excel.MAX_ROWS:,} rows, and the table has {report.rows:,}. {instead}"
    if report.labelled is None:
        return "The rows of this run are not held in one place. Write them, each with its segment, with --out."
    frame = report.labelled()
    if frame.shape[1] > excel.MAX_COLUMNS:
        return f"Excel holds at most {excel.MAX_COLUMNS:,} columns, and the rows have {frame.shape[1]:,}. {instead}"
    return frame


def _sheet(sheet: Worksheet, style: Style, title: str, parts: tuple[Part, ...]) -> None:
    widths = _widths([part.frame for part in parts if "" not in part.frame])
    for at, size in enumerate(widths):
        sheet.set_column(at, at, size)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_row(0, 26)
    _write(sheet, 0, 0, title, style(bold=True, font_size=16))
    row = 2
    for heading, frame, formats in parts:
        _write(sheet, row, 0, heading, style(bold=True, font_size=12))
        if "" in frame:
            row = _sentences(sheet, style, row + 1, frame[""].tolist(), widths)
        else:
            row = _table(sheet, style, row + 1, Part(heading, frame, formats), widths)
        row += 1


def _widths(tables: list[pd.DataFrame]) -> list[float]:
    widths = [12.0] * max([2, *(frame.shape[1] for frame in tables)])
    for frame in tables:
        for at, (name, column) in enumerate(frame.items()):
            words = max((width(value) for value in column if isinstance(value, str)), default=0)
            widths[at] = max(widths[at], min(words * _EM + 4, 52), min(width(str(name), True) * _EM + 4, 20))
    widths[-1] += max(0, _SENTENCES - sum(widths)) * (len(widths) <= 3)
    return widths


def _sentences(sheet: Worksheet, style: Style, first: int, sentences: list[str], widths: list[float]) -> int:
    for row, sentence in enumerate(sentences, first):
        sheet.set_row(row, _height([sentence], [sum(widths)]))
        sheet.merge_range(row, 0, row, len(widths) - 1, "", style(text_wrap=True))
        _write(sheet, row, 0, sentence, style(text_wrap=True))
    return first + len(sentences)


def _table(sheet: Worksheet, style: Style, first: int, part: Part, widths: list[float]) -> int:
    frame = part.frame
    sides: list[dict[str, Any]] = []
    sheet.set_row(first, _height(list(frame.columns), widths, bold=True))
    for at, (name, column) in enumerate(frame.items()):
        sides.append({"align": "left" if name == SEGMENT or isinstance(column.iloc[0], str) else "right", "indent": 1})
        _write(sheet, first, at, name, style(bold=True, font_color=WHITE, bg_color=NAVY, text_wrap=True, **sides[-1]))
    for position, values in enumerate(frame.itertuples(index=False, name=None)):
        sheet.set_row(first + 1 + position, _height(list(values), widths))
        for at, (name, value) in enumerate(zip(frame.columns, values, strict=True)):
            look = sides[at] | {"num_format": part.formats.get(name) or part.formats.get(position, "General")}
            if name == SEGMENT:
                hue = color(position)
                look = {"bg_color": hue, "font_color": ink_on(hue), "align": "center"}
            _write(sheet, first + 1 + position, at, value, style(text_wrap=True, bottom=1, bottom_color=RULE, **look))
    return first + 1 + len(frame)


def _height(values: list[Any], widths: list[float], bold: bool = False) -> float:
    texts = [(clean(value), room) for value, room in zip(values, widths, strict=False) if isinstance(value, str)]
    most = max((lines(text, _EM, room - 2, bold) for text, room in texts), default=1)
    return min(_TALLEST, most * _ROW_HEIGHT + 4)


def _write(sheet: Worksheet, row: int, column: int, value: Any, look: Any) -> None:
    if isinstance(value, str):
        text = clean(value)[: excel.MAX_CHARACTERS - 1]
        sheet.write_string(row, column, text + " " * text.endswith("</r>"), look)  # or XlsxWriter sees its own markup
    elif isinstance(value, Real) and math.isfinite(value):
        sheet.write_number(row, column, value, look)
    else:
        sheet.write_blank(row, column, None, look)
