"""Rows under the header that hold no values: notes, comments, and the header again."""

import re

import numpy as np
import pyarrow.compute as pc

from kmapp.io.cells import STORED, Kind, kind, matches
from kmapp.io.grid import Grid
from kmapp.io.layout.header import LOOKED_AT, Row, filled
from kmapp.io.table import Skipped
from kmapp.lexicon.rows import NOTE

_LAST_ROWS = 80
_LONGEST_QUOTE = 200  # characters
_MOST_REPEATS, _MOST_REMARKS = 10_000, 300
_FEW_BREAKS = 8  # with more empty rows than this near the end, one more says nothing


def find_notes(body: Grid, kinds: list[Kind]) -> tuple[int, int]:
    """Where the closing rows start that may be notes, and where those start that surely are."""
    start = max(len(body) - _LAST_ROWS, 0)
    rows = body.rows(start, len(body), LOOKED_AT)
    usual = sorted(map(filled, rows))[len(rows) * 3 // 4]
    apart = [line in body.spaced for line in body.lines[start:]]
    possible = sure = len(rows)
    while possible > 1 and _may_be_note(rows[possible - 1], kinds, usual):
        possible -= 1
        set_apart = apart[possible] and sum(apart) <= _FEW_BREAKS and usual > 1
        if set_apart or _is_note(rows[possible], rows[:possible], kinds):
            sure = possible
    return start + possible, start + sure


def _may_be_note(row: Row, kinds: list[Kind], usual: int) -> bool:
    cells = [cell for cell in row if cell]
    if not cells:
        return False
    has_values = any(kind(cell) == expected != "text" for cell, expected in zip(row, kinds, strict=False) if cell)
    if kind(cells[0]) != "text":  # a footnote's number, or the sign that a legend explains
        return len(cells) == 2 < usual / 2 and kind(cells[1]) == "text" and len(cells[1].split()) > 1
    if re.match(NOTE, cells[0]) or cells[0].endswith(":"):
        return len(cells) < usual or not (has_values or set(kinds) == {"text"})
    return not has_values and (len(cells) == 1 or len(cells) < usual) and (usual > 1 or " " in cells[0])


def _is_note(row: Row, above: list[Row], kinds: list[Kind]) -> bool:
    """As opposed to a name whose values are all missing."""
    j, text = next((j, cell) for j, cell in enumerate(row) if cell)
    longest = max((len(other[j].split()) for other in above if filled(other) > filled(row)), default=99)
    misplaced = kinds[j] != "text" and kind(text) == "text"
    return bool(re.match(NOTE, text)) or misplaced or (filled(row) == 1 and len(text.split()) > max(longest + 1, 3))


def find_interruptions(body: Grid, kinds: list[Kind], header_rows: list[Row]) -> dict[int, str]:
    """The rows of the header again, comments, and remarks that stand alone on a row."""
    found: dict[int, str] = {}
    measured = [j for j, one in enumerate(kinds) if one in ("number", "date")]
    for header in header_rows:
        j = next((j for j in measured if header[j]), None)
        if j is not None and (kind(header[j]) == "text" or filled(header) > 1):
            found |= dict.fromkeys(_repeats(body, header[:LOOKED_AT], j), "header")
    short = np.flatnonzero(body.widths < np.median(body.widths[:99]))
    if len(short):
        found |= dict.fromkeys(short[matches(body.columns[0].take(short), r"^#(\s|$)")].tolist(), "note")
    if len(measured) > 1 and len(valueless := body.select(measured).empty_rows()) <= _MOST_REMARKS:
        sample = body.rows(0, _LAST_ROWS, LOOKED_AT) if len(valueless) else []
        for at in valueless.tolist():
            [row] = body.rows(at, at + 1, LOOKED_AT)
            if filled(row) == 1 and (max(row).endswith(":") or _is_note(row, sample, kinds)):
                found.setdefault(at, "note")
    return found


def _repeats(body: Grid, header: Row, start: int) -> list[int]:
    """The rows that read as the header does, from its first column of values on."""
    found = pc.indices_nonzero(pc.equal(body.columns[start], header[start])).to_pylist()[:_MOST_REPEATS]
    rows = {at: body.rows(at, at + 1, LOOKED_AT)[0] for at in found}
    again = [at for at, row in rows.items() if row[start:] == header[start:]]
    if not again or kind(header[start]) == "text":
        return again
    # Names such as 1, 2, 3 may be values that other rows have too. Then only the label tells a header from data.
    named = zip(body.columns[start:], header[start:], strict=False)
    if all(len(cells.filter(pc.equal(cells, name))) > len(again) for cells, name in named):
        return [at for at in again if start and rows[at] == header]
    return again


def skipped_rows(grid: Grid, reasons: dict[int, str]) -> list[Skipped]:
    rows = sorted(reasons)
    only = grid.select(range(len(grid.columns))[:LOOKED_AT]).where(np.isin(np.arange(len(grid)), rows))
    texts = (" · ".join(filter(None, row)).replace(STORED, "")[:_LONGEST_QUOTE] for row in only.rows(0, len(rows)))
    return [Skipped(int(grid.lines[at]), reasons[at], text) for at, text in zip(rows, texts, strict=True)]
