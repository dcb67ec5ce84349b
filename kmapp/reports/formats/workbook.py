"""A report as an Excel workbook.

It is streamed, for the sake of the sheet of rows, and a stream cannot merge cells. So each sheet has one wide column,
in which its sentences wrap.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kmapp.figures.style import ABOVE, BELOW, color
from kmapp.io.write import excel
from kmapp.io.write.wrapped import wrapped_workbook
from kmapp.reports.content.sheets import SEGMENT, sentences
from kmapp.reports.layout.marks import INK, NAVY, RULE, WHITE, ink_on
from kmapp.reports.layout.typeset import paragraphs, width
from kmapp.reports.report import Part, Report
from kmapp.segments.crosstab import MARKS

Look = dict[str, Any]


class SheetRow(NamedTuple):
    values: list[Any]
    looks: list[Look]


_FONT: Look = {"font_name": "Arial", "font_size": 10, "font_color": INK, "align_vertical": "top"}
_TITLE: Look = {"bold": True, "font_size": 12}
_HEADING: Look = {"bold": True, "font_size": 11}
_WRAPPED: Look = {"wrap_text": True}
_HEAD: Look = {"bold": True, "font_color": WHITE, "bg_color": NAVY, **_WRAPPED}
_CELL: Look = {"border_bottom": True, "border_color": RULE}
_FIRST_HEAD = 4  # the row of a sheet's first table head, after the title, a blank and the table's heading
_EM, _PADDING = 1.9, 4  # in Excel's column widths
_NARROWEST, _WIDEST_HEAD, _WIDEST, _PROSE = 12, 26, 70, 80


def render(report: Report) -> bytes:
    blocks, rows = list[excel.Block](), _rows(report)
    for name, parts in report.sheets().items():
        if name == "Method" and isinstance(rows, str):
            blocks += _sheet("Rows", report, (sentences("Rows", [rows]),))
        elif name == "Method" and isinstance(rows, pd.DataFrame):
            blocks.append(excel.table_block("Rows", rows))
        blocks += _sheet(name, report, parts)
        if name == "Profiles" and (crosstab := report.crosstab()):
            blocks += _sheet("Crosstab", report, crosstab)
    return wrapped_workbook(*blocks, frozen={"Crosstab": _FIRST_HEAD})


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


def _sheet(name: str, report: Report, parts: tuple[Part, ...]) -> Iterator[excel.Block]:
    """A block for each run of rows that look alike."""
    tables = [part.frame for part in parts if not part.is_prose]
    margin = int(any(frame.columns[0] == SEGMENT for frame in tables))  # sentences keep out of the narrow numbers
    widths = _widths(tables)
    if len(tables) < len(parts):
        widths[margin] = _PROSE
    rows = [SheetRow([report.title], [_TITLE])]
    for part in parts:
        rows += [SheetRow([None], [{}]), SheetRow([part.heading], [_HEADING])]
        rows += _prose(part, margin) if part.is_prose else _table(part, report.colors)
    first = 0
    for looks, run in groupby(rows, key=lambda row: row.looks):
        formats = {str(at): _FONT | look for at, look in enumerate(looks)}
        cells = np.array([list(map(_cleaned, row.values)) for row in run], dtype=object)
        frame = pd.DataFrame(cells, columns=_numbered(len(looks)), dtype=object, copy=False)
        options = {"startrow": first, "header": False, "column_formats": formats}
        yield excel.Block(frame, name, options if first else options | {"column_widths": widths})
        first += len(frame)


@cache
def _numbered(columns: int) -> pd.Index:
    """A wide table's crosstab has thousands of blocks, and naming their columns is most of what each costs."""
    return pd.Index(list(map(str, range(columns))), dtype=object)


def _widths(tables: list[pd.DataFrame]) -> dict[int, float]:
    widths: dict[int, float] = {}
    for frame in tables:
        for at, (name, column) in enumerate(frame.items()):
            head = min(width(str(name), bold=True) * _EM + _PADDING, _WIDEST_HEAD)
            cells = max((width(value) * _EM + _PADDING for value in column if isinstance(value, str)), default=0)
            widths[at] = max(widths.get(at, _NARROWEST), head, min(cells, _WIDEST))
    return widths


def _prose(part: Part, margin: int) -> Iterator[SheetRow]:
    for sentence in part.frame.iloc[:, 0]:
        yield SheetRow([None, sentence], [{}, _WRAPPED]) if margin else SheetRow([sentence], [_WRAPPED])


def _table(part: Part, colors: tuple[str, ...]) -> Iterator[SheetRow]:
    names = list(part.frame.columns)
    words, figures = {"align_horizontal": "left", **_WRAPPED}, {"align_horizontal": "right"}
    sides: list[Look] = [words if isinstance(value, str) else figures for value in part.frame.iloc[0]]
    if names[0] == SEGMENT:
        sides[0] = {"align_horizontal": "center"}
    yield SheetRow(names, [_HEAD | side for side in sides])
    marks = None if part.marks is None else part.marks.reindex(columns=names, fill_value=0).to_numpy()
    for position, values in enumerate(part.frame.itertuples(index=False, name=None)):
        codes = [part.formats.get(name) or part.formats.get(position, "General") for name in names]
        looks = [_CELL | side | {"num_format": code} for side, code in zip(sides, codes, strict=True)]
        if names[0] == SEGMENT:
            looks[0] |= {"bg_color": color(position, colors), "font_color": ink_on(color(position, colors))}
        if marks is not None:
            looks = [_marked(look, mark) for look, mark in zip(looks, marks[position].tolist(), strict=True)]
        yield SheetRow(list(values), looks)


def _marked(look: Look, mark: int) -> Look:
    """The arrow is part of the format, so that the cell stays a number."""
    if not mark:
        return look
    return look | {"num_format": f'"{MARKS[mark]} "{look["num_format"]}', "bg_color": ABOVE if mark > 0 else BELOW}


def _cleaned(value: Any) -> Any:
    return "\n".join(paragraphs(value))[: excel.MAX_CHARACTERS] if isinstance(value, str) else value
