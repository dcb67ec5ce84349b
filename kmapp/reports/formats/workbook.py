"""A report as an Excel workbook. Streamed rows cannot be given a height, so no text is wrapped."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pandas as pd

from kmapp.figures.style import color
from kmapp.io.write import excel
from kmapp.reports.content.sheets import SEGMENT, sentences
from kmapp.reports.layout.marks import INK, NAVY, RULE, WHITE, ink_on
from kmapp.reports.layout.typeset import clean, width
from kmapp.reports.report import Part, Report

Look = dict[str, Any]
Row = tuple[list[Any], list[Look]]  # its values, and the look of each

_FONT: Look = {"font_name": "Arial", "font_size": 10, "font_color": INK}
_HEAD: Look = {"bold": True, "font_color": WHITE, "bg_color": NAVY}
_CELL: Look = {"border_bottom": True, "border_color": RULE}
_EM = 1.9  # in Excel's column widths
_NARROWEST, _WIDEST = 12, 160


def render(report: Report) -> bytes:
    blocks, rows = list[excel.Block](), _rows(report)
    for name, parts in report.sheets.items():
        if name == "Method" and isinstance(rows, str):
            blocks += _sheet("Rows", report.title, (sentences("Rows", [rows]),))
        elif name == "Method" and isinstance(rows, pd.DataFrame):
            blocks.append(excel.table_block("Rows", rows))
        blocks += _sheet(name, report.title, parts)
    return excel.workbook(*blocks)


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


def _sheet(name: str, title: str, parts: tuple[Part, ...]) -> Iterator[excel.Block]:
    """A block for each run of rows that look alike."""
    widths = _widths([part.frame for part in parts if "" not in part.frame])
    rows: list[Row] = [([title], [{"bold": True, "font_size": 12}])]
    for part in parts:
        rows += [([None], [{}]), ([part.heading], [{"bold": True, "font_size": 11}])]
        rows += [([line], [{}]) for line in part.frame[""]] if "" in part.frame else _table(part)
    first = 0
    for looks, run in groupby(rows, key=lambda row: row[1]):
        formats = {str(at): _FONT | look for at, look in enumerate(looks)}
        frame = pd.DataFrame([list(map(_cleaned, values)) for values, _ in run], columns=list(formats), dtype=object)
        options = {"startrow": first, "header": False, "column_formats": formats}
        yield excel.Block(frame, name, options if first else options | {"column_widths": dict(enumerate(widths))})
        first += len(frame)


def _widths(tables: list[pd.DataFrame]) -> list[float]:
    widths = [float(_NARROWEST)] * max((frame.shape[1] for frame in tables), default=0)
    for frame in tables:
        for at, (name, column) in enumerate(frame.items()):
            words = max(width(value) for value in (name, *column) if isinstance(value, str))
            widths[at] = max(widths[at], min(words * _EM + 4, _WIDEST))
    return widths


def _table(part: Part) -> Iterator[Row]:
    names = list(part.frame.columns)
    sides = [{"align_horizontal": "left" if isinstance(value, str) else "right"} for value in part.frame.iloc[0]]
    if names[0] == SEGMENT:
        sides[0] = {"align_horizontal": "center"}
    yield names, [_HEAD | side for side in sides]
    for position, values in enumerate(part.frame.itertuples(index=False, name=None)):
        codes = [part.formats.get(name) or part.formats.get(position, "General") for name in names]
        looks = [_CELL | side | {"num_format": code} for side, code in zip(sides, codes, strict=True)]
        if names[0] == SEGMENT:
            looks[0] |= {"bg_color": color(position), "font_color": ink_on(color(position))}
        yield list(values), looks


def _cleaned(value: Any) -> Any:
    return clean(value)[: excel.MAX_CHARACTERS] if isinstance(value, str) else value
