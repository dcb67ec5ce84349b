"""Workbooks whose rows are as high as their wrapped text.

The streaming writer cannot set a row's height, and not every spreadsheet fits one when it opens a file. So heights are
written into the few small sheets afterwards, while a sheet of a million rows is copied without being unpacked.
"""

import io
import re
import textwrap
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from copy import copy

from kmapp.io.write.excel import Block, workbook

_LINE, _HIGHEST = 15, 409  # points; Excel allows no higher row
_DEFAULT_WIDTH, _LETTERS_PER_DIGIT = 8, 1.1


def wrapped_workbook(*blocks: Block, frozen: Mapping[str, int] | None = None) -> bytes:
    """Like `workbook`, for blocks of which some have `wrap_text` among their column formats.

    `frozen` has, for some sheets, how many rows stay in view as the rest scroll.
    """
    heights, frozen = _heights(blocks), frozen or {}
    sheets = dict.fromkeys(block.sheet for block in blocks)
    by_part = {f"xl/worksheets/sheet{number}.xml": name for number, name in enumerate(sheets, 1)}
    data, file = workbook(*blocks), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        parts = source.infolist()
        for part, end in zip(parts, [*(part.header_offset for part in parts[1:]), source.start_dir], strict=True):
            name = by_part.get(part.filename, "")
            if heights[name] or name in frozen:
                sheet = _with_heights(source.read(part).decode(), heights[name])
                target.writestr(part.filename, _with_frozen(sheet, frozen[name]) if name in frozen else sheet)
                continue
            target.filelist.append(moved := copy(part))
            moved.header_offset = file.tell()
            file.write(memoryview(data)[part.header_offset : end])
            target.start_dir = file.tell()
    return file.getvalue()


def _heights(blocks: tuple[Block, ...]) -> dict[str, dict[int, int]]:
    """By sheet, for each row (counted from 1) that needs more than one line."""
    heights: dict[str, dict[int, int]] = defaultdict(dict)
    widths: dict[str, dict[int, float]] = defaultdict(dict)
    for frame, sheet, options in blocks:
        widths[sheet] |= options.get("column_widths", {})
        formats = options.get("column_formats", {})
        first = options.get("startrow", 0) + (2 if options.get("header", True) else 1)
        wrapped = [at for at, name in enumerate(frame.columns) if formats.get(name, {}).get("wrap_text")]
        for row, cells in enumerate(frame.to_numpy()[:, wrapped] if wrapped else (), first):
            for at, cell in zip(wrapped, cells, strict=True):
                if isinstance(cell, str) and (lines := _lines(cell, widths[sheet].get(at, _DEFAULT_WIDTH))) > 1:
                    heights[sheet][row] = max(heights[sheet].get(row, 0), min(lines * _LINE, _HIGHEST))
    return heights


def _lines(text: str, width: float) -> int:
    """A column's width is in digits, which are wider than the average letter, and half as wide as a Chinese one."""
    if text.isascii() and text.isprintable() and len(text) <= width:
        return 1
    text = "".join("00" if unicodedata.east_asian_width(letter) in "WF" else letter for letter in text)
    return sum(len(textwrap.wrap(line, int(_LETTERS_PER_DIGIT * width))) or 1 for line in text.splitlines())


def _with_heights(sheet: str, heights: dict[int, int]) -> str:
    def raised(row: re.Match[str]) -> str:
        height = heights.get(int(row[1]))
        return f'{row[0]} ht="{height}" customHeight="1"' if height else row[0]

    return re.sub(r'<row r="(\d+)"', raised, sheet)


def _with_frozen(sheet: str, rows: int) -> str:
    pane = f'<pane ySplit="{rows}" topLeftCell="A{rows + 1}" activePane="bottomLeft" state="frozen"/>'
    return re.sub(r"(<sheetView [^>]*)/>", rf"\1>{pane}</sheetView>", sheet, count=1)
