"""Where the column names are, and what they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kmapp.io.cells import CURRENCY, MEASURE, STORED, Kind, is_sentence, kind, rough_number

Row = list[str]

_UNIT = re.compile(rf"[(\[].*[)\]]|(in )?({CURRENCY}|{MEASURE}|%|years?|days?|hours?|units?|count|pcs)(/\w+)?")


@dataclass(frozen=True)
class Top:
    """The first rows of a file that are not empty."""

    rows: list[Row]
    lines: list[int]
    kinds: list[Kind]  # of each column, judged on the later rows

    def measured(self, i: int) -> list[tuple[int, str]]:
        """A row's values in the columns of numbers and dates."""
        cells = enumerate(self.rows[i])
        return [(j, cell) for j, cell in cells if self.kinds[j] in ("number", "date") and kind(cell) != "empty"]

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

    def adjacent(self, i: int) -> bool:
        """Whether row i + 1 follows with no empty row between."""
        return self.lines[i + 1] - self.lines[i] <= 1 + sum(cell.count("\n") for cell in self.rows[i])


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


def find_header(top: Top) -> range:
    """The rows of the header. With no header the range is empty, and starts at the first row of data."""
    counts = [filled(row) for row in top.rows]
    usual = sorted(counts)[len(counts) * 3 // 4]
    wide = [i for i, row in enumerate(top.rows) if _is_wide(row, usual)] or [0]
    data = next((i for i in wide if _is_data(top, i, usual)), None)
    if top.kinds == ["text"] and is_sentence(opening := top.rows[0][0]) and not opening.endswith(("?", "？", ":")):
        return range(0)  # the first of many texts, unless it is the question that they answer
    if data is None:  # nothing but words: a header is the row whose values do not come again
        return range(wide[0], wide[0] + (2 * top.recurring(wide[0]) <= counts[wide[0]]))
    labels = [i for i in wide if i < data and top.is_labels(i)]
    labels = [i for i in labels if not (top.rows[i][0].startswith("# ") and i + 1 in labels and all(top.rows[i + 1]))]
    if _numbers_are_names(top, data, under_labels=bool(labels) and all(top.rows[labels[-1]][1 : counts[data]])):
        labels.append(data)
    if not labels:
        first = next(i for i in range(data + 1) if i == data or (counts[i] > 1 and _is_data(top, i, 0)))
        named = next((i for i in wide if i < first and counts[i] >= usual and not top.recurring(i)), None)
        return range(first, first) if named is None or top.measured(named) else range(named, named + 1)
    return _header_around(top, labels, counts)


def _is_wide(row: Row, usual: int) -> bool:
    if row[0].endswith(":") and filled(row) <= 2 and not row[-1].endswith(":"):
        return False
    if row[0].startswith(("# ", "//")) and filled(row) < usual:
        return False
    return filled(row) >= max(min(2, usual), usual / 2) or (not row[0] and all(row[1:]))


def _is_data(top: Top, i: int, usual: int) -> bool:
    """Two cells above a wider table are taken for a line such as `Year, 2024`."""
    return bool(top.measured(i)) and not top.is_labels(i) and filled(top.rows[i]) >= min(usual, 3)


def _numbers_are_names(top: Top, i: int, under_labels: bool) -> bool:
    """Years, wavelengths or 0, 1, 2 across the top, where the rows below are nothing like that."""

    def numbers(row: int) -> list[float]:
        return [rough_number(cell) for _, cell in top.measured(row) if kind(cell) == "number"]

    def ordered(values: list[float]) -> bool:
        return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))

    def years(values: list[float]) -> bool:
        return bool(values) and all(1800 <= value <= 2100 and value.is_integer() for value in values)

    values, below = numbers(i), [numbers(row) for row in range(i + 1, min(i + 11, len(top.rows)))]
    if not below or under_labels:
        return False
    if years(values) and len(values) > 1 and not any(1800 <= row[-1] <= 2100 for row in below if row):
        return True
    labelled = top.kinds[0] == "text"
    if labelled and years(values) and not any(500 < abs(value) < 8000 for row in below for value in row):
        return len(values) == len(top.measured(i)) == filled(top.rows[i]) - 1
    if top.words(i) and not any(top.words(row) for row in range(i + 1, i + 1 + len(below))):
        return True
    steps = {round(b - a, 6) for a, b in pairwise(values)}
    if values == list(range(len(values))) and len(values) > 1:
        return len(values) > 3 or any(not value.is_integer() for row in below for value in row)
    if len(values) > 3 - (labelled and values[:1] == [1]) and len(steps) == 1 and steps != {0}:
        return not any(len({round(b - a, 6) for a, b in pairwise(row)}) == 1 for row in below)
    return len(values) > 7 and ordered(values) and not any(map(ordered, below))


def _header_around(top: Top, labels: list[int], counts: list[int]) -> range:
    """The fullest of the last run of label rows, with a row of groups above it and rows of units below."""
    fullest = max(counts[i] for i in labels)
    run = [max(i for i in labels if counts[i] >= 0.75 * fullest)]
    while run[0] - 1 in labels and top.adjacent(run[0] - 1):
        run.insert(0, run[0] - 1)
    start = next(i for i in run if counts[i] == max(counts[i] for i in run))
    stop = start + 1
    while stop < len(top.rows) - 1 and stop - start < 3 and _continues_header(top, stop, top.rows[start]):
        stop += 1
    if start and top.adjacent(start - 1) and _is_groups(top.rows[start - 1], top.rows[start]):
        start -= 1
    return range(start, stop)


def _continues_header(top: Top, i: int, names: Row) -> bool:
    if any(top.rows[i]) and all(re.fullmatch(r"[-–=:+ ]*", cell) for cell in top.rows[i]):
        return not top.rows[i][0] or len(top.rows[i][0]) > 1  # a ruled line, or a dash for "no unit"
    words = top.words(i)
    if not words or len(words) < len(top.measured(i)) or top.rows[i] == names:
        return False
    if any(map(_UNIT.fullmatch, words)):
        return True
    return not top.recurring(i) and (len(words) > 1 or not top.rows[i][0])


def _is_groups(row: Row, names: Row) -> bool:
    if row[0].endswith(":") or row[0].startswith("#") or not any(row[1:]):
        return False
    named = [name for name in names if name]
    return not row[0] or any(row[2:]) or len(set(named)) < len(named) or not names[0]


def column_names(rows: list[Row]) -> tuple[list[str], dict[int, str], list[int]]:
    """Names (empty where there is none), units by column, and which of the header's rows gave the names."""
    rows = [[re.sub(r"\s*[\r\n]\s*", " ", cell.removesuffix(STORED)) for cell in row] for row in rows]
    signs = re.compile(rf"[(\[]?(?:in )?({CURRENCY}|%)[)\]]?")
    units = {j: found[1] for row in rows[1:] for j, cell in enumerate(row) if (found := signs.fullmatch(cell))}
    used = [j for j, column in enumerate(zip(*rows, strict=True)) if any(column)]
    for i, row in enumerate(rows):
        names = [row[j] for j in used]
        if len(rows) == 1 or (all(names) and len(set(names)) == len(names)):
            return row, units, [i]
    groups = list(rows[0])
    for j in range(1, len(groups)):
        groups[j] = groups[j] or (groups[j - 1] if rows[1][j] else "")
    joined = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(groups, *rows[1:], strict=True)]
    return joined, units, list(range(len(rows)))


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
