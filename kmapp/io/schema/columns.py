"""What one column of text holds: numbers, dates, true and false, identifiers or words."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import NO_VALUE, NULLS, Cells, among, kind, matches, quoted
from kmapp.io.schema.dates import Dates, read_dates, read_iso_dates
from kmapp.io.schema.numbers import EITHER, PLAIN, Numbers, read_numbers, read_plain_numbers, whole_if_all_are
from kmapp.io.schema.shorthand import counts_spans
from kmapp.phrases import listed
from kmapp.settings import Reading

_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|code|zip|postcode|sku|phone|mobile|isbn|version))$|[a-z](ID|Id|Code)$")
_MOST_CLASSES = 12
_IDENTIFIER = r"^(0\d+|-?\d{16,}|\+\d{9,})$"


@dataclass(frozen=True)
class Words:
    doubt: str = ""  # why a column that is mostly numbers was kept as text


Content = Numbers | Dates | Words


class NeedsText(Exception):
    """A column that was read directly as numbers turns out to need its spelling."""


def completed(name: str, cells: Cells, scanned: np.ndarray, reading: Reading) -> Numbers:
    """Numbers that were read directly, with the few rows at each end that came as text filled in."""
    rows = np.flatnonzero(cells.is_valid().to_numpy(zero_copy_only=False))
    text = cells.drop_null().to_pylist()
    if name in reading.text_columns or not all(map(PLAIN.fullmatch, text)):
        raise NeedsText
    scanned[rows] = [np.nan if cell == "NA" else float(cell) for cell in text]
    pointed = [cell for cell in text if "." in cell]
    if is_coded(name, reading) and (pointed or (scanned % 1 > 0).any()):
        raise NeedsText
    # Only the ends have a point, and it could be one between thousands.
    if pointed and (reading.decimal == "," or (len(pointed) < len(text) and all(map(EITHER.fullmatch, pointed)))):
        raise NeedsText
    return Numbers(whole_if_all_are(scanned), {".": len(scanned)} if pointed else {})


def is_coded(name: str, reading: Reading) -> bool:
    """In such a column 1.10 and 12E3 are codes."""
    return name not in reading.number_columns and bool(_IDENTIFIER_NAME.search(name)) and " of " not in name


def survey(name: str, cells: Cells, reading: Reading) -> Content:
    """Parse a column as far as it can be without knowing the file's decimal mark and date order."""
    if name in reading.text_columns:
        return Words()
    forced = name in reading.number_columns
    sample = _sample(cells)
    coded = is_coded(name, reading)
    plain = read_plain_numbers(cells, sample, reading.decimal)
    if plain and not (coded and plain.evidence):
        return plain
    kinds = [kind(cell) for cell in sample]
    shorthand = reading.reading_rules > 1
    spans = shorthand and counts_spans(sample, cells, _MOST_CLASSES)
    if not (forced or spans) and "number" not in kinds and "date" not in kinds and "text" in kinds:
        return Words()
    if not forced and set(kinds) == {"date"} and read_iso_dates(pa.array(sample)) and (iso := read_iso_dates(cells)):
        return iso
    cells = pc.utf8_trim_whitespace(cells)
    absent = among(cells, NO_VALUE)
    present = pc.if_else(pa.array(absent), None, cells) if absent.sum() > cells.null_count else cells
    if not forced and kinds.count("date") > kinds.count("number"):
        dates = read_dates(present)
        found = np.any([~np.isnat(values) for values in dates.readings.values()], axis=0)
        return dates if found.any() and _few(int((~found & ~absent).sum()), int(found.sum())) else Words()
    plain = read_plain_numbers(present, _sample(present), reading.decimal)
    numbers = plain or read_numbers(present, reading.decimal, shorthand)
    if forced:
        return numbers
    if (coded and matches(present, r"\D").any()) or (absent.all() and not among(cells, NULLS).all()):
        return Words()
    return _judged(numbers, present, absent)


def _sample(cells: Cells) -> list[str]:
    """Cells from the start, the middle and the end."""
    cells = cells.drop_null() if cells.null_count else cells
    if len(cells) <= 36:
        return cells.to_pylist()
    return [cell for start in (0, len(cells) // 2, len(cells) - 12) for cell in cells.slice(start, 12).to_pylist()]


def _few(odd: int, good: int) -> bool:
    return odd <= max(good / 5, good > 1)


def _judged(numbers: Numbers, cells: Cells, absent: np.ndarray) -> Numbers | Words:
    """Numbers with a few stray cells, or text that happens to hold numbers?"""
    found = ~np.isnan(numbers.values)
    if not found.any():
        return numbers if absent.all() else Words()
    identifiers = matches(cells, _IDENTIFIER)
    if identifiers.any() and not matches(cells.filter(found), r"[^-+\d]").any():
        return Words()
    odd = cells.filter(~found & ~absent)
    good = int(found.sum())
    if len(odd):
        with_digits = int(matches(odd, r"\d").sum())
        if len(pc.unique(odd.filter(matches(odd, r"^([A-Z]+[-/]?\d+[A-Z]*|\d+[A-Z]{1,2})$")))) >= 3:
            return Words()  # codes such as C536379 among 536380
        classes = with_digits > max(1, good / 50) and len(np.unique(numbers.values[found])) <= _MOST_CLASSES  # 1, 2, 3+
        stand_in = not with_digits and len(pc.unique(odd)) <= 2 and len(odd) <= good  # "refused"
        if classes or not (_few(len(odd), good) or stand_in):
            return Words(f"it mixes numbers with cells such as {quoted(odd[0].as_py())}" if good >= len(odd) else "")
    return _in_one_unit(numbers, cells)


def _in_one_unit(numbers: Numbers, cells: Cells) -> Numbers | Words:
    units = [unit for unit in numbers.units if unit]
    if len(units) > 1:
        return Words(f"its numbers are in different units ({listed(units, quote='')})")
    if len(numbers.factors) == 1 and not units:  # kelvins, moles or codes, for all that the column shows
        return Words(f"the letter in {quoted(cells.drop_null()[0].as_py())} could be a unit or a multiple")
    if units == ["%"] and "" in numbers.units:
        bare = np.abs(numbers.values[~matches(cells, "[%％]")])
        if np.nanmax(bare) <= 1:
            return Words("it mixes percentages with fractions")
    return numbers
