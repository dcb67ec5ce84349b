"""Cells as numbers, however they are spelt. Each is taken apart on its own; a NumberField says what the parts mean."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import STORED, Cells, distinct, matches
from kmapp.io.schema.fields import NumberField
from kmapp.lexicon.cells import CURRENCY, GARBLED_SIGNS, MEASURE, MULTIPLES, SAME_UNIT, SPAN
from kmapp.settings.reading import Decimal

MOST_DIGITS = 15  # that a float keeps; a longer whole number is an identifier

_SLIP_SHARE = 0.02  # of the cells that read both ways: fewer that read one way are slips in typing
_MONEY = f"(?:{CURRENCY})"
_SIGNS = {"−": "-", "–": "-", "’": "'", **GARBLED_SIGNS}
_SHORTHAND = (
    (rf"^({_MONEY}) *-$|^- *({_MONEY})$", r"\1\2 0"),
    (r"(\d)[.,]--?( ?\D*)$", r"\1\2"),
    (r"руб\.?$", "₽"),
    (r"^%([-\d.,]+)$", r"\1%"),
    (rf"(\d ?(?:{SPAN}))s([-)]?)$", r"\1\2"),
    (rf"({_MONEY} ?[\d.,' ]*\d) ?(?:m|mm|MM)([-)]?)$", r"\1M\2"),  # without a currency, it is metres
    (rf"(\d) ?k( ?{_MONEY}?[-)]?)$", r"\1K\2"),
    (rf"(\d) ?bn( ?{_MONEY}?[-)]?)$", r"\1B\2"),
)
_PARTS = (
    rf"^(?P<limit>[<>≤≥]=?)?(?P<before>[-+( ]*)(?P<prefix>{CURRENCY})?"
    rf"(?P<digits>[-+( ]*[\d.,][\d.,' ]*(?:[eE][-+]?\d+)?)(?P<letter>[KMB])?(?P<close>[ )]*)"
    rf"(?P<suffix>{CURRENCY}|{MEASURE}|{SPAN}|%)?(?P<after>[-)]?) ?(?P<side>CR|DR)?$"
)
_NEGATIVE = ((r"^ *\( *(.*?) *\)$|^(.*\d) *-$", r"-\1\2"), (r"^ *([-+]?) *", r"\1"))
_DURATION = r"^(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>[0-5]\d(?:\.\d+)?)$"
_UNMARKED = r"^[-+]?(\d+|\d{1,3}([ ']\d{3})+|(\d+\.?\d*|\.\d+)[eE][-+]?\d+)$"
_PART_TYPES = {"unit": "U9", "letter": "U1", "side": "U2", "minutes": "float"}
_PART_TYPES |= dict.fromkeys(("shorthand", "limit", "duration"), "bool")
_AS_WHOLE, _AS_FLOAT = pc.CastOptions(pa.int64()), pc.CastOptions(pa.float64())
_WHOLE = re.compile(r"-?\d+", re.ASCII)
_PLAIN = re.compile(r"[-+]?(\d+[.,]\d*|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_EITHER = r"[1-9]\d{0,2}[.,]\d{3}"
SHOWS_NO_MARK = re.compile(rf"[-+]?(\d+([eE].*)?|{_EITHER}|.*{re.escape(STORED)})")


def _spelling(decimal: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"  # the last is Indian
    return rf"^[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"


class PlainNumbers(NamedTuple):
    values: np.ndarray
    decimal: Decimal | None  # None if they are whole
    shown: int | None = None  # the cells that read with that mark alone, if the sample had too few to go by
    either: bool = False  # whether the mark could as well group thousands, as in a column of 1.234 and 56.789


def read_plain_numbers(cells: Cells, sample: list[str]) -> PlainNumbers | None:
    """Arrow's own parser, for a column that a program wrote. None if the column needs a closer look."""
    try:
        if sample and all(map(_WHOLE.fullmatch, sample)):
            values = _cast(cells, _AS_WHOLE)
            padded = _count(pc.starts_with(cells, "0")) != np.count_nonzero(values == 0)
            too_long = max(np.fmax.reduce(values), -float(np.fmin.reduce(values))) >= 10**MOST_DIGITS
            return None if padded or too_long else PlainNumbers(values, None)
        clear = (cell for cell in sample if not SHOWS_NO_MARK.fullmatch(cell))
        telling = next(clear, "") and next(clear, "")  # the first could be a slip in typing
        marked = telling or next(filter(_PLAIN.fullmatch, sample), "")
        decimal: Decimal = "," if "," in marked else "."
        if not _PLAIN.fullmatch(marked) or (decimal == "," and _count(pc.match_substring(cells, "."))):
            return None
        values = _cast(pc.replace_substring(cells, ",", ".") if decimal == "," else cells, _AS_FLOAT)
    except pa.ArrowInvalid:
        return None
    if np.count_nonzero(np.isfinite(values)) + cells.null_count < len(cells):
        return None
    if telling:
        return PlainNumbers(values, decimal)
    doubtful = _count(pc.match_substring_regex(cells, f"^[-+]?{_EITHER}$"))
    shown = _count(pc.match_substring(cells, decimal)) - doubtful
    return PlainNumbers(values, decimal, shown, either=shown < _SLIP_SHARE * doubtful)


def _count(found: Cells) -> int:
    return pc.sum(found).as_py()


def _cast(cells: Cells, options: pc.CastOptions) -> np.ndarray:
    """An array that can be written to, with NaN for null."""
    numbers = pc.call_function("cast", [cells], options)
    chunks = numbers.chunks if isinstance(numbers, pa.ChunkedArray) else [numbers]
    return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in chunks])


@dataclass(frozen=True)
class Numbers:
    """The parts of each different cell of a column. Text parts are "" where a cell has none."""

    rows: np.ndarray  # each row's position among the different cells
    digits: pa.Array
    values: np.ndarray  # NaN for no number; where a cell reads both ways, its mark is taken as the decimal one
    mark: np.ndarray  # the decimal mark that gave the value
    either: np.ndarray  # whether it reads both ways, as 1.234 and 1,234 do
    unit: np.ndarray
    letter: np.ndarray  # K, M or B
    shorthand: np.ndarray
    limit: np.ndarray  # whether it follows < or >
    side: np.ndarray  # CR or DR
    duration: np.ndarray

    def tally(self, parts: np.ndarray, where: np.ndarray | bool = True) -> Counter:
        """How many rows with a number have each of these parts."""
        counts = np.bincount(self.rows) * (where & ~np.isnan(self.values))
        return +Counter({part: int(counts[parts == part].sum()) for part in sorted(set(parts.tolist()))})

    @property
    def evidence(self) -> Counter[Decimal]:
        """How many rows read with that decimal mark alone."""
        return self.tally(self.mark, ~self.either & (self.mark != ""))

    @property
    def marks(self) -> list[Decimal]:
        """The decimal marks that the column shows, beyond a slip in typing."""
        either, evidence = self.tally(self.mark, self.either), self.evidence
        if set(either) == {","} and not evidence and np.isin(self.unit, list("$£¥")).any():
            return ["."]  # these have no three decimals
        return [mark for mark, cells in evidence.most_common() if cells >= _SLIP_SHARE * either.total()]

    @property
    def sure_multiple(self) -> np.ndarray:
        """12B alone may be a flat, and 12M a concentration."""
        return (self.letter != "") & ((self.mark != "") | (self.unit != "") | (self.letter == "K"))

    def in_other_unit(self, field: NumberField) -> np.ndarray:
        known = {SAME_UNIT.get(unit, unit) for unit in ("", *field.units)}
        others = [unit for unit in set(self.unit.tolist()) if SAME_UNIT.get(unit, unit) not in known]
        return np.isin(self.unit, others if field.units else []) & ~np.isnan(self.values)

    def read(self, field: NumberField) -> np.ndarray:
        """Each row's value."""
        values = self.values.copy()
        if "%" not in field.units and "%" in self.unit:  # fitted on the fractions that a sheet shows as percentages
            stored = (self.unit == "%") & matches(self.digits, re.escape(STORED))
            values[stored] = pc.cast(pc.replace_substring(self.digits.filter(stored), STORED, "e-2"), pa.float64())
        grouped = self.either & (self.mark != field.decimal)
        values[grouped] = np.rint(values[grouped] * 1000)
        for letter, factor in MULTIPLES.items():
            lettered = self.letter == letter
            values[lettered] = np.round(values[lettered] * factor, 3)
            values[lettered & ~self.sure_multiple & (letter not in field.multiples)] = np.nan
        values[self.side == field.negative] *= -1
        values[self.shorthand & (not field.shorthand)] = np.nan
        values[self.limit & (not field.limits)] = np.nan
        values[self.duration & (not field.durations)] = np.nan
        values[self.in_other_unit(field) | np.isinf(values)] = np.nan
        return values[self.rows]

    def resolved(self, decimal: Decimal) -> np.ndarray:
        return self.read(NumberField(name="", decimal=decimal))


def read_numbers(cells: Cells) -> Numbers:
    cells, rows = distinct(cells)
    dressed = matches(cells, r"[^-\d.,]|.-")
    digits, parts = cells, {name: np.zeros(len(cells), dtype) for name, dtype in _PART_TYPES.items()}
    if dressed.any():
        undressed, found = _parts(cells.filter(dressed))
        digits = pc.replace_with_mask(cells, pa.array(dressed), undressed)
        for name, part in found.items():
            parts[name][dressed] = part
    unmarked = matches(digits, _UNMARKED)
    point, comma = (matches(digits, _spelling(*marks)) & ~unmarked for marks in (".,", ",."))
    either = point & comma
    comma &= ~either | matches(digits, ",")
    point &= ~comma
    values = np.where(parts["duration"], parts.pop("minutes"), np.nan)
    for chosen, group in ((unmarked | point, ","), (comma, ".")):
        bare = pc.replace_substring(pc.replace_substring_regex(digits.filter(chosen), f"[{group} '+]", ""), ",", ".")
        values[chosen] = pc.cast(bare, pa.float64()).to_numpy()
    return Numbers(rows, digits, values, np.select([point, comma], [".", ","], ""), either, **parts)


def _parts(cells: pa.Array) -> tuple[pa.Array, dict[str, np.ndarray]]:
    """The signed digits and the other parts of cells that hold more than a sign, digits and marks."""
    written = pc.utf8_normalize(pc.replace_substring_regex(cells, r"\p{No}", "^"), "NFKC")  # or 10² would become 102
    for old, new in _SIGNS.items():
        written = pc.replace_substring(written, old, new)
    text = written
    for old, new in _SHORTHAND:
        text = pc.replace_substring_regex(text, old, new, max_replacements=1)
    found, clock = pc.extract_regex(text, _PARTS), pc.extract_regex(text, _DURATION)

    def joined(*names: str) -> pa.Array:
        return pc.binary_join_element_wise(*(pc.struct_field(found, name) for name in names), pa.scalar("", text.type))

    def part(*names: str) -> np.ndarray:
        return joined(*names).fill_null("").to_numpy(zero_copy_only=False)

    def clocked(name: str) -> np.ndarray:
        return pc.cast(pc.utf8_lpad(pc.struct_field(clock, name), 1, "0"), pa.float64()).to_numpy(zero_copy_only=False)

    digits = joined("before", "digits", "close", "after")
    for old, new in _NEGATIVE:
        digits = pc.replace_substring_regex(pc.utf8_rtrim_whitespace(digits), old, new, max_replacements=1)
    respelt = pc.not_equal(text, written).to_numpy(zero_copy_only=False)
    return digits, {
        "unit": part("prefix", "suffix"),
        "letter": part("letter"),
        "shorthand": respelt | (part("letter", "side") != "") | matches(text, f"(?:{SPAN})[-)]?$"),
        "limit": part("limit") != "",
        "side": part("side"),
        "duration": clock.is_valid().to_numpy(zero_copy_only=False),
        "minutes": 60 * clocked("hours") + clocked("minutes") + clocked("seconds") / 60,
    }
