"""Rows under the header that are not data: totals, notes, and the header again."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.errors import Notice
from kmapp.io.cells import Kind, kind, matches, quoted, rough_number
from kmapp.io.grid import Grid
from kmapp.io.layout.header import Row, filled
from kmapp.io.schema.numbers import read_numbers

LOOKED_AT = 100  # columns; enough to tell what a row is
_SEARCHED, _ENDS = 50_000, 5000  # rows
_LABEL_COLUMNS = 4

_SUMS = (
    "(grand |sub-? ?)?totals?|sum|summe|(gesamt|zwischen)(summe|ergebnis)?|insgesamt|totale|totaal|totalt|suma|summa|"
    "somme|razem|total général|total general|итого|всего|合计|总计|小计|合計|総計|小計|합계"
)
_SUMMARY = re.compile(
    rf"({_SUMS}|average|avg|mean|median|min(imum)?|max(imum)?|count|std|overall|mittelwert|durchschnitt|moyenne|平均)"
    r"[ .:]*(\(.*\))?",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(?i)(min|max|n|s\.?d|st(d|andard)?[. ]*dev(iation)?|s\.?e\.?m?|cv|rsd|variance|range)[ .:%()]*"
)
_SUBTOTAL = rf"(?i)^\s*({_SUMS})(\s|:|$)|\s(sub)?total\s*$"
_ONLY_A_TOTAL = rf"(?i)^({_SUMS}):?$|\s((sub)?total|average)$"
_NOTE = re.compile(
    r"[*#†©¹²³]|//|--|[`=_~]{3}|\(?\d+ (rows?|records?)\b|\(\w\) |(注|来源|数据来源|出典|资料来源)|end of "
    r"|(data )?(sources?|notes?|quelle|hinweis|stand|fuente|источник)\s*:"
    r"|(generated|exported|printed|created|downloaded|last updated|copyright|confidential)\b",
    re.IGNORECASE,
)


def find_footer(body: Grid, kinds: list[Kind]) -> dict[int, str]:
    """The totals and notes at the end, by row."""
    start = max(len(body) - 40, 0)
    rows = body.rows(start, len(body), LOOKED_AT)
    usual = sorted(map(filled, rows))[len(rows) * 3 // 4]
    gaps = np.diff(body.lines[start:], prepend=body.lines[start]) > 1
    found: dict[int, str] = {}
    # Upwards over every row that could be a note; then the footer starts at the first that surely is not data.
    first = len(rows)
    for i in range(len(rows) - 1, 0, -1):
        row = rows[i]
        if _is_statistic(row, rows[:i]):  # alone, it may be someone called Min
            found[start + i] = "totals"
            first = i if found.get(start + i + 1) == "totals" else first
        elif _is_totals(body, start + i, rows[: i + 1], kinds):
            found[start + i], first = "totals", i
        elif _could_be_note(row, kinds, usual):
            found[start + i] = "note"
            if _is_note(row, rows[:i], kinds) or (gaps[i] and gaps.sum() <= 3 and usual > 1):
                first = i
        else:
            break
    return {row: reason for row, reason in found.items() if row >= start + first}


def _could_be_note(row: Row, kinds: list[Kind], usual: int) -> bool:
    cells = [cell for cell in row if cell]
    if not cells or kind(cells[0]) != "text":
        return False
    has_values = any(kind(cell) == expected != "text" for cell, expected in zip(row, kinds, strict=False) if cell)
    if _NOTE.match(cells[0]) or cells[0].endswith(":"):
        return len(cells) < usual or not (has_values or set(kinds) == {"text"})
    return not has_values and (len(cells) == 1 or len(cells) < usual) and (usual > 1 or " " in cells[0])


def _is_note(row: Row, above: list[Row], kinds: list[Kind]) -> bool:
    """As opposed to a name whose values are all missing."""
    j, text = next((j, cell) for j, cell in enumerate(row) if cell)
    longest = max((len(other[j].split()) for other in above if filled(other) > filled(row)), default=99)
    return bool(_NOTE.match(text)) or kinds[j] != "text" or len(text.split()) > max(longest + 1, 3)


def _is_statistic(row: Row, above: list[Row]) -> bool:
    return bool(_STATISTIC.fullmatch(row[0])) and "number" in map(kind, row) and all(one[0] != row[0] for one in above)


def _is_totals(body: Grid, at: int, rows: list[Row], kinds: list[Kind]) -> bool:
    *above, row = rows
    words = [cell for cell in row if kind(cell) == "text"]
    numeric = [j for j, cell in enumerate(row) if kinds[j] == "number" and kind(cell) == "number"]
    if words and _SUMMARY.fullmatch(words[0]) and "number" in map(kind, row):
        j = row.index(words[0])
        if any(other[j] == words[0] for other in above) and not re.search(_SUBTOTAL, words[0]):
            return False
        doubtful = words[0] == "Suma" or "number" in map(kind, row[:j])  # or a rating
        if len(words) == 1 and words[0] != "Max" and not doubtful:
            return not any(other[j] == words[0] for other in above) or _adds_up(body, at, range(at), numeric) > 0
        return _adds_up(body, at, range(at), numeric) > 0  # there is a company called Total, and people called Max
    largest = [j for j in numeric if not any(_digits(other[j]) > _digits(row[j]) for other in above)]
    largest = [j for j in largest if _digits(row[j]) > 1.5 * _digits(above[-1][j]) > 0]
    unnamed = not row[0] and all(other[0] for other in above)
    needed = 1.0
    if not (unnamed or (words and re.search(_SUBTOTAL, words[0]))):  # small numbers add up by chance
        needed, largest = max(2, len(numeric) / 2), [j for j in largest if _digits(row[j]) >= 30]
    return at >= 3 and len(largest) >= needed and _adds_up(body, at, range(at), largest, exactly=True) >= needed


def _digits(cell: str) -> float:
    """A size that a mark between thousands does not shrink."""
    return abs(rough_number(re.sub(r"[.,](?=\d{3}(\D|$))", "", cell)))


def _adds_up(body: Grid, at: int, parts: range, columns: list[int], exactly: bool = False) -> int:
    """In how many of the columns row `at` is the sum of the rows `parts`, give or take rounding."""
    agreeing = 0
    low, high = min(at, parts.start), max(at + 1, parts.stop)
    for j in columns[:12]:
        numbers = read_numbers(pc.utf8_trim_whitespace(body.text(j, low, high)))
        for values in (numbers.resolved("."), numbers.resolved(",")):
            terms = values[parts.start - low : parts.stop - low]
            total = np.nansum(terms)
            if total and abs(values[at - low] - total) <= abs(total) * (1e-6 if exactly else 2e-3):
                agreeing += bool(np.count_nonzero(np.nan_to_num(terms)) > 2 * exactly)
                break
    return agreeing


def find_interruptions(body: Grid, kinds: list[Kind], header: Row) -> dict[int, str]:
    """Rows within the table: the header again, comments, and totals of the rows around them."""
    found: dict[int, str] = {}
    if filled(header) > 1 or set(kinds) == {"number"}:
        j, name = next(((j, name) for j, name in enumerate(header) if name), (0, ""))
        for at in pc.indices_nonzero(pc.equal(body.columns[j], name)).to_pylist()[:10_000] if name else ():
            if body.rows(at, at + 1, LOOKED_AT)[0] == header[:LOOKED_AT] and kinds != ["text"] * len(kinds):
                found[at] = "header"
    short = np.flatnonzero(body.widths < np.median(body.widths[:99]))
    if len(short):
        found |= dict.fromkeys(short[matches(body.columns[0].take(short), r"^#(\s|$)")].tolist(), "note")
    if len(body) > 3:
        found |= _leading_total(body, kinds)
    # Subtotals run all through a table, so a long one whose start has none is not searched to its end.
    subtotals = _subtotals(body.slice(0, _SEARCHED), kinds)
    return found | (_subtotals(body, kinds) if subtotals and len(body) > _SEARCHED else subtotals)


def _subtotals(body: Grid, kinds: list[Kind]) -> dict[int, str]:
    """In a pivot table a group's name is written once, so its column may look empty."""
    labelled = np.zeros(len(body), bool)
    worded = [j for j, found in enumerate(kinds) if found in ("text", "empty")]
    for j in {0, *worded[:_LABEL_COLUMNS]}:
        labelled |= matches(body.columns[j], _SUBTOTAL)
    rows = np.flatnonzero(labelled).tolist()
    if len(rows) > min(len(body) / 2, 2000):
        return {}
    numeric, summed = [j for j, found in enumerate(kinds) if found == "number"], dict[int, int]()
    for before, at, after in zip([-1, *rows], rows, [*rows[1:], len(body)], strict=False):
        for group in (range(before + 1, at), range(at + 1, after)):
            if _is_sum(body, at, group, numeric):
                summed[at] = max(summed.get(at, 0), len(group))
    # Among many rows of a product called Total, some equal their neighbours by chance.
    regular = len(summed) >= 0.6 * len(rows) and max(summed.values(), default=0) > 1
    return dict.fromkeys(summed, "totals") if regular else {}


def _sums_up(body: Grid, at: int, group: range, columns: list[int]) -> bool:
    return _adds_up(body, at, group, columns) >= len(columns) / 2 > 0


def _is_sum(body: Grid, at: int, group: range, numeric: list[int]) -> bool:
    """In most of the columns that it fills, or exactly in one: the others may hold averages."""
    cells = body.rows(at, at + 1, LOOKED_AT)[0]
    given = [j for j in numeric if kind(cells[j]) == "number"]
    large = [j for j in given if _digits(cells[j]) >= 100]  # small numbers add up by chance
    return _sums_up(body, at, group, given[:4]) or _adds_up(body, at, group, large, exactly=True) > 0


def _leading_total(body: Grid, kinds: list[Kind]) -> dict[int, str]:
    """A first row that is the sum of all the others, as a country is above its regions."""
    first, *others = body.rows(0, 40, LOOKED_AT)
    numeric = [j for j, found in enumerate(kinds) if found == "number"]
    needed = min(2, len(numeric))
    largest = [j for j in numeric if _digits(first[j]) >= 100 and _holds_the_next(first[j], [row[j] for row in others])]
    found = len(largest) >= needed > 0 and _adds_up(body, 0, range(1, len(body)), largest, exactly=True) >= needed
    return {0: "totals"} if found else {}


def _holds_the_next(first: str, others: list[str]) -> bool:
    """A quick look at a few rows, which spares nearly every table the adding up of whole columns."""
    if _digits(first) < 0.99 * np.nansum([_digits(cell) for cell in others[:5]]):
        return False
    numbers = read_numbers(pa.array([first, *others]))
    readings = (numbers.resolved(mark) for mark in numbers.marks or (".", ","))
    return any(values[0] >= 0.99 * np.nansum(values[1:]) for values in readings)


def totals_left(frame: pd.DataFrame) -> list[Notice]:
    """Rows that are called a total and were kept: in a DataFrame, or because their numbers are not sums."""
    worded = [cells for _, cells in frame.iloc[:, :LOOKED_AT].items() if cells.dtype == "str"]
    for cells in worded[:_LABEL_COLUMNS]:
        ends = cells if len(cells) <= 2 * _ENDS else pd.concat([cells[:_ENDS], cells[-_ENDS:]])
        found = ends[matches(pa.array(ends), _ONLY_A_TOTAL)]
        if len(found := found[~found.duplicated(keep=False) | found.str.match("(?i)sub")]):  # or it is a level
            told = f"Row {found.index[0] + 1:,} is called {quoted(found.iloc[0])} but counts as data."
            return [Notice(f"{told} If it sums up other rows, remove it: it would distort the segments.", True)]
    return []
