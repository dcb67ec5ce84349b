"""Where the column names are, and what they are."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from kmapp.io.cells import CURRENCY, MEASURE, STORED, Kind, is_sentence, kind, rough_number
from kmapp.io.grid import Grid
from kmapp.io.schema.fields import loose_name
from kmapp.lexicon.rows import IMPORT_ID, UNIT

Row = list[str]

TOP_ROWS, LOOKED_AT = 120, 100  # rows and columns; enough to tell what a row is

_MOST_ABOVE, _MOST_BELOW = 3, 4  # rows of groups above the names, and of units or questions below
_COMPARED = 10  # rows of values that a row of numbers is compared with
_COINCIDENCE = 0.05  # a row of data that reads 0, 1, 2 less often than this is taken for names
_UNIT = re.compile(rf"[(\[].*[)\]]|(in )?({CURRENCY}|{MEASURE}|%|{UNIT})(/\w+)?")


@dataclass(frozen=True)
class Top:
    """The first rows of a file that are not empty."""

    rows: list[Row]
    apart: list[bool]  # whether an empty row stands above each
    kinds: list[Kind]  # of each column, judged on the later rows

    def measured(self, i: int) -> list[tuple[int, str]]:
        """A row's values in the columns of numbers and dates."""
        cells = enumerate(self.rows[i])
        return [(j, cell) for j, cell in cells if self.kinds[j] in ("number", "date") and kind(cell) != "empty"]

    def below(self, i: int, j: int) -> list[str]:
        return [row[j] for row in self.rows[i + 1 :]]

    def words(self, i: int) -> list[str]:
        """Those that do not belong there."""
        return [cell for j, cell in self.measured(i) if kind(cell) != self.kinds[j]]

    def is_labels(self, i: int) -> bool:
        return 2 * len(self.words(i)) > len(self.measured(i))

    def recurring(self, i: int) -> int:
        """How many of a row's cells come again in their column, in rows that are not copies of it."""
        row = self.rows[i]
        later = [other for other in self.rows[i + 1 :] if other != row or len(set(row)) < len(row)]
        below = [{other[j] for other in later} for j in range(len(row))]
        # A tick box may repeat its column's name, and is otherwise blank.
        return sum(bool(cell) and cell in seen and seen != {cell, ""} for cell, seen in zip(row, below, strict=True))


def filled(row: Row) -> int:
    return sum(map(bool, row))


def column_kinds(rows: list[Row]) -> list[Kind]:
    fullest = max(map(filled, rows))
    rows = [row for row in rows if filled(row) > 1 or fullest <= 2] or rows
    kinds: list[Kind] = []
    for column in zip(*rows[max(len(rows) // 3, len(rows) - 30) :], strict=True):
        counts = Counter(map(kind, column))
        options: tuple[Kind, ...] = ("number", "date", "text")
        best = max(options, key=lambda option: counts[option])
        kinds.append(best if counts[best] else "empty")
    return kinds


def top_of(grid: Grid) -> Top:
    rows = grid.rows(0, TOP_ROWS, LOOKED_AT)
    return Top(rows, [line in grid.spaced for line in grid.lines[:TOP_ROWS]], column_kinds(rows))


def find_header(top: Top) -> range:
    """The rows of the header. With no header the range is empty, and starts at the first row of data."""
    if top.kinds == ["text"] and is_sentence(opening := top.rows[0][0]) and not opening.endswith(("?", "？", ":")):
        return range(0)  # the first of many texts, unless it is the question that they answer
    if len(top.rows) > 3 and all(re.match(IMPORT_ID, cell) for cell in top.rows[2]):
        return range(3)  # Qualtrics: names, questions and its own keys, however few the answers
    counts = [filled(row) for row in top.rows]
    usual = sorted(counts)[len(counts) * 3 // 4]
    wide = [i for i, row in enumerate(top.rows) if _is_wide(row, usual)] or [0]
    if _is_above_index(top, wide[0]):
        return range(wide[0], wide[0] + 1)
    data = next((i for i in wide if _is_data(top, i, usual) and not _is_above_names(top, i)), None)
    if data is None:  # nothing but words: a header is the row whose values do not come again
        first = wide[0]
        return range(first, first + 1 if 2 * top.recurring(first) <= counts[first] else first)
    labels = [i for i in wide if i < data and top.is_labels(i)]
    labels = [i for i in labels if not (top.rows[i][0].startswith("# ") and i + 1 in labels and all(top.rows[i + 1]))]
    fully_named = bool(labels) and all(top.rows[labels[-1]][1 : counts[data]])
    if not fully_named and _numbers_are_names(top, data):
        labels.append(data)
    if labels:
        return _header_around(top, labels, counts)
    first = next(i for i in range(data + 1) if i == data or (counts[i] > 1 and _is_data(top, i, 0)))
    full = (i for i in wide if counts[i] >= usual or all(top.rows[i][1:]))  # none stands over row numbers
    named = next((i for i in full if i < first and not top.recurring(i)), None)
    return range(first, first) if named is None or top.measured(named) else range(named, named + 1)


def _is_wide(row: Row, usual: int) -> bool:
    """As opposed to a title, a comment or a fact such as `Author:, Sales`. A question may span many columns."""
    if row[0].endswith(":") and filled(row) <= 2 and not row[-1].endswith(":"):
        return False
    if row[0].startswith(("# ", "//")) and filled(row) < usual:
        return False
    spans = filled(row) > 2 and any(row[usual // 2 :])
    return filled(row) >= max(min(2, usual), usual / 2) or spans or (not row[0] and all(row[1:]))


def _is_data(top: Top, i: int, usual: int) -> bool:
    """Two cells above a wider table are taken for a line such as `Year, 2024`."""
    return bool(top.measured(i)) and not top.is_labels(i) and filled(top.rows[i]) >= min(usual, 3)


def _is_above_index(top: Top, i: int) -> bool:
    """An empty corner over the labels of rows, beside rising whole numbers: a cross table, or pandas' index."""
    (corner, *names), index = top.rows[i], top.below(i, 0)
    if corner or not index or not all(map(str.isdecimal, names)) or not _is_data(top, i + 1, 0):
        return False
    labels = top.kinds[0] != "number" or all(map(str.isdecimal, index))
    return labels and all(index) and len(set(index)) == len(index) and names == sorted(set(names), key=int)


def _is_above_names(top: Top, i: int) -> bool:
    """Years or column numbers may stand above the names."""
    if i + 2 >= len(top.rows) or top.rows[i + 1] in top.rows[:i] or top.recurring(i + 1):
        return False
    return len(set(top.words(i + 1))) >= max(3, 0.75 * len(top.measured(i)))


def _numbers_are_names(top: Top, i: int) -> bool:
    """Years, wavelengths or 0, 1, 2 across the top, where the rows below are nothing like that."""
    later = range(i + 1, min(i + 1 + _COMPARED, len(top.rows)))
    values, *below = ([rough_number(x) for _, x in top.measured(at) if kind(x) == "number"] for at in (i, *later))
    if not below:
        return False
    if top.words(i) and not any(map(top.words, later)):
        return True
    labelled = top.kinds[0] == "text"
    if values and all(map(_is_year, values)):
        if len(values) == 1:
            return labelled and filled(top.rows[i]) == 2 and not any(500 < abs(x) < 8000 for r in below for x in r)
        if sum(_is_year(row[-1]) for row in below if row) <= len(below) / 4:
            return True
    if values and values == list(range(len(values))):
        return _are_positions(top, i)
    counts_columns = labelled and values == [1, 2, 3]
    if (len(values) > 3 or counts_columns) and _is_evenly_spaced(values) and values[0] != values[1]:
        return not any(map(_is_evenly_spaced, below))
    return len(values) > 7 and _is_ordered(values) and not any(map(_is_ordered, below))


def _are_positions(top: Top, i: int) -> bool:
    """Whether 0, 1, 2 are the names that pandas gives to columns, and not a first row that happens to read so."""
    cells = {j: cell for j, cell in top.measured(i) if kind(cell) == "number"}
    if not all(map(str.isdecimal, cells.values())):
        return False
    if len(cells) > 3:
        return True
    columns = [[rough_number(cell) for cell in top.below(i, j)] for j in cells]
    if columns[0][0] <= 1 and _is_evenly_spaced([0, *columns[0]]):  # the 0 starts a count or an axis
        return False
    if len(cells) > 1 and any(value % 1 > 0 for column in columns for value in column):
        return True
    if columns[0] == sorted(columns[0]):  # in sorted rows, it is no coincidence that the lowest comes first
        return False
    return math.prod((column.count(j) + 1) / (len(column) + 1) for j, column in enumerate(columns)) < _COINCIDENCE


def _is_year(value: float) -> bool:
    return 1800 <= value <= 2100 and value.is_integer()


def _is_evenly_spaced(values: list[float]) -> bool:
    return len({round(b - a, 6) for a, b in pairwise(values)}) == 1


def _is_ordered(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _header_around(top: Top, labels: list[int], counts: list[int]) -> range:
    """The fullest of the last run of label rows, with rows of groups above it and of units or questions below."""
    fullest = max(counts[i] for i in labels)
    run = [max(i for i in labels if counts[i] >= 0.75 * fullest)]
    while run[0] - 1 in labels and not top.apart[run[0]]:
        run.insert(0, run[0] - 1)
    names = max(run, key=lambda i: counts[i])
    start, stop = names, names + 1
    while stop < min(len(top.rows) - 1, names + 1 + _MOST_BELOW) and _continues_header(top, stop, top.rows[names]):
        stop += 1
    while start > max(0, names - _MOST_ABOVE) and not top.apart[start] and _is_groups(top, start - 1, names):
        start -= 1
    return range(start, stop)


def _continues_header(top: Top, i: int, names: Row) -> bool:
    row = top.rows[i]
    if any(row) and all(re.fullmatch(r"[-–=:+ ]*", cell) for cell in row):
        return len(row[0]) != 1  # a ruled line, or a dash for "no unit"
    words = top.words(i)
    if not words or not top.is_labels(i) or row == names:
        return False
    if len(words) == len(top.measured(i)) and any(map(_UNIT.fullmatch, words)):
        return True
    # Under a question that spans columns stand its choices, which come again as the answers.
    merged = sum(bool(cell) and cell == name for cell, name in zip(row, names, strict=True))  # down the header
    new = top.recurring(i) <= merged or names.count("") > len(names) / 4
    mostly_words = len(words) >= 0.75 * len(top.measured(i))
    return new and mostly_words and (len(words) > 1 or not row[0] or 3 * filled(row) < len(row))


def _is_groups(top: Top, i: int, names_at: int) -> bool:
    row, names = top.rows[i], top.rows[names_at]
    if row[0].endswith(":") or row[0].startswith("#") or not any(row[1:]):
        return False
    if filled(row) == 1 and row[-1] and names[-1]:  # a remark in the corner, such as the unit
        return False
    repeats = len(set(filter(None, names))) < filled(names)
    return repeats or (i == names_at - 1 and (not row[0] or any(row[2:]) or not names[0]))


def holding(known: Collection[str], grid: Grid, found: range) -> range:
    """The header that has most of the known names. The one that was found wins a tie, or if none has half."""
    wanted = set(map(loose_name, known))

    def held(rows: list[Row]) -> int:
        return len(wanted.intersection(map(loose_name, column_names(rows)[0]))) if rows else 0

    rows = grid.rows(found.start, found.stop)
    if (already := held(rows)) == len(wanted):
        # A new row may be ever so odd. If it has a value or says that one is missing, it is no row of units.
        below = range(column_names(rows)[2][-1] + 1, len(rows))
        values = (i for i in below if any(kind(cell) != "text" for cell in rows[i] if cell.strip("-–")))
        return range(found.start, found.start + next(values, len(rows)))
    rows = grid.rows(0, TOP_ROWS)
    options = [range(i, i + height) for height in (1, 2) for i in range(len(rows) - height + 1)]
    best = max(options, key=lambda option: held(rows[option.start : option.stop]))
    most = held(rows[best.start : best.stop])
    return best if most > already and 2 * most >= len(wanted) else found


def column_names(rows: list[Row]) -> tuple[list[str], dict[int, str], list[int]]:
    """Names (empty where there is none), units by column, and which of the header's rows gave the names."""
    rows = [[re.sub(r"\s*[\r\n]\s*", " ", cell.removesuffix(STORED)) for cell in row] for row in rows]
    signs = re.compile(rf"[(\[]?(?:in )?({CURRENCY}|%)[)\]]?")
    units = {j: found[1] for row in rows[1:] for j, cell in enumerate(row) if (found := signs.fullmatch(cell))}
    if len(rows) == 1:
        return _spanned(rows[0]), units, [0]
    used = [j for j, column in enumerate(zip(*rows, strict=True)) if any(column)]
    for i, row in enumerate(rows):
        names = [row[j] for j in used]
        if all(names) and len(set(names)) == len(names):
            return row, units, [i]
    naming = list(range(len(rows)))
    if len(rows) > 2:  # a group that takes in every column tells none apart
        rows = [*(row for row in rows[:-1] if not _is_one_group(row)), rows[-1]]
    # A group's name stands over the columns to its right, until a row above or its own starts another.
    path, joined = [""] * len(rows), []
    for column in zip(*rows, strict=True):
        depth = next((i for i, cell in enumerate(column) if cell), 0)
        path = [*path[:depth], *column[depth:]] if any(column) else path
        joined.append(" ".join(dict.fromkeys(filter(None, path))) if any(column) else "")
    return joined, units, naming


def _is_one_group(row: Row) -> bool:
    return len(set(row[1:]) - {""}) == 1 and any(row[1 : len(row) // 3 + 1])


def _spanned(names: Row) -> Row:
    """Where a third of the names are blank, each name speaks for the blanks after it: `Rate these (2)`."""
    last = max((j for j, name in enumerate(names) if name), default=0)
    inner = names[:last]
    if inner.count("") < max(2, len(inner) / 3):
        return names
    return list(accumulate(names, lambda before, name: str(name or before)))


def unique_names(names: Sequence[str], taken: Iterable[str] = (), pattern: str = "{} ({})") -> list[str]:
    """A repeated name gets a number, and never takes a name that another column has."""
    seen, reserved = set(taken), set(names)
    numbers: Counter[str] = Counter()
    unique = []
    for name in names:
        new = name
        while new in seen or (new != name and new in reserved):
            numbers[name] += 1
            new = pattern.format(name, numbers[name] + 1)
        seen.add(new)
        unique.append(new)
    return unique
