"""Splitting lines into cells, and finding what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from kmapp.io.cells import is_sentence, kind
from kmapp.settings.reading import BLANKS, ONE_COLUMN, WIDE_BLANKS

Record = tuple[int, list[str]]  # the line on which a row starts, from 1, and its cells

csv.field_size_limit(2**31 - 1)

ANY_BLANKS = (BLANKS, WIDE_BLANKS, " ")
# The first wins a tie: text holds commas more often than tabs.
_CANDIDATES = ("\t", ";", "|", ",", *ANY_BLANKS)
_QUOTED = re.compile(r'(?<!\S)("(?:[^"]|"")*+)("?)')
_DELIMITED = re.compile(r'[\t|]|  \S.*  \S|;\S|(?<!\d),\S|,(?!\d{3}\b)\S|", |, "|(^|[,;] )\S*\d\s*([,;] |$)')
_ONE_NUMBER = re.compile(r"\D*(\d+,\d+|\d{1,3}([. ]\d{3})+,\d+|\d{1,3}(,\d{3})+(\.\d+)?)\D*")


def records(lines: Iterable[str], separator: str, *, padded: bool = False, strict: bool = False) -> Iterator[Record]:
    """`padded` allows blanks before an opening quote; `strict` raises csv.Error on a stray one."""
    if separator == BLANKS:
        lines, separator, padded = _with_spaces(lines), " ", True
    elif separator == WIDE_BLANKS:
        lines, separator = (re.sub(r"[ \t]{2,}", "\t", line.strip()) for line in lines), "\t"
    elif separator == " ":
        padded = False
    elif separator == ONE_COLUMN:
        separator = "\0"
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    start = 1
    for row in reader:
        yield start, row
        start = reader.line_num + 1


def _with_spaces(lines: Iterable[str]) -> Iterator[str]:
    """Outside quotes, tabs become spaces and the blanks at the end of a line go."""
    open_quote = ""
    for line in lines:
        parts = _QUOTED.split(open_quote + line)  # outside, quoted, its closing mark, outside, ...
        parts[::3] = [part.replace("\t", " ") for part in parts[::3]]
        line = "".join(parts).removeprefix(open_quote)
        open_quote = '"' if len(parts) > 1 and not parts[-2] else ""
        yield line if open_quote else line.rstrip()


def find_separator(lines: list[str]) -> str:
    """The candidate that gives the most rows one width, and leaves the fewest other separators inside cells."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines
    if _is_one_column_with_commas(lines) or _is_sentences(lines):
        return ONE_COLUMN
    split = {mark: [row for _, row in islice(records(lines, mark, padded=True), 200)] for mark in _CANDIDATES}
    scores = {mark: _score(rows, mark) for mark, rows in split.items()}
    best = max(scores, key=lambda mark: scores[mark])
    # Runs of blanks swallow empty cells, so they replace tabs only where doubled tabs make rows too long.
    if best in ANY_BLANKS and scores["\t"] > 0.5 and max(map(len, split["\t"])) == _width(split["\t"]):
        return "\t"
    return best if scores[best] > 0.2 else ONE_COLUMN


def _width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _score(rows: list[list[str]], separator: str) -> float:
    width = _width(rows)
    regular = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular[-20:] for cell in row[:20]]
    if not cells:
        return 0
    blanks = separator in ANY_BLANKS
    if blanks and not any(kind(cell) == "number" for cell in cells):
        return 0
    foreign = re.compile("[;|,]" if blanks else r"[\t;|]|^\d+ +\S*\d$" if separator == "," else "[\t;|]")
    unsplit = sum(bool(foreign.search(cell)) and not (blanks and kind(cell) == "number") for cell in cells)
    ragged = sum(len(row) > 1 for row in rows) - len(regular)
    return (len(regular) + (0 if blanks else ragged / 2)) / len(rows) - 0.6 * unsplit / len(cells)


def _is_sentences(lines: list[str]) -> bool:
    """A text on each line, with commas as writers use them: before a space, or inside a number."""
    body = lines[1:]
    if not body or 2 * sum(map(is_sentence, body)) <= len(body):
        return False
    names = lines[0].split(",")
    if len(names) > 1 and not any(map(is_sentence, names)) and not re.search(r"[.!?。！？]\s*$", lines[0]):
        return False
    aligned = _score([line.split() for line in body], BLANKS) > 0.8
    return not aligned and sum(bool(_DELIMITED.search(line)) for line in lines) <= 0.2 * len(lines)


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """A lone name above values such as 1,5 or 1,234."""
    if len(lines) < 2 or re.search("[,;\t|]", lines[0]) or kind(lines[0]) != "text":
        return False
    values = [line for line in lines[1:] if "," in line]
    return bool(values) and all(kind(line) != "text" for line in lines[1:]) and all(map(_ONE_NUMBER.fullmatch, values))
