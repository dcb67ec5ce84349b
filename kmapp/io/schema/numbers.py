"""A column of text as numbers, however they are spelled."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import CURRENCY, MEASURE, SPANS, Cells, matches
from kmapp.io.schema.shorthand import expanded

EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234 and 1,234 read both ways
PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d\d?)?|NA|", re.ASCII)  # as a program writes them
_NO_EVIDENCE = r"^[-+]?(\d+|\d{1,3}([ ']\d{3})+|(\d+\.?\d*|\.\d+)[eE][-+]?\d+)$"
_UNIT = (
    rf"^(?P<before>[-+( ]*)(?P<prefix>{CURRENCY})?(?P<digits>[-+( ]*[\d.,][\d.,' ]*(?:[eE][-+]?\d+)?[ )]*)"
    rf"(?P<suffix>{CURRENCY}|{MEASURE}|%)?(?P<after>[-)]?)$"
)
_UNIT_OR_SPAN = _UNIT.replace(MEASURE, "|".join([MEASURE, *SPANS]))
_DECIMAL = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"-?\d+", re.ASCII)
_NO_ROWS = np.empty(0, int)


def _spelling(decimal: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"  # the last is Indian
    return rf"^[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN where there is no number; in cells that read both ways, the mark is taken as decimal
    evidence: dict[str, int] = field(default_factory=dict)  # decimal mark -> how many cells read only with it
    either: dict[str, np.ndarray] = field(default_factory=dict)  # mark -> the rows that hold it and read both ways
    units: dict[str, int] = field(default_factory=dict)  # unit -> how many numbers carried it; "" is none
    hint: str | None = None  # the decimal mark that the look of the column suggests
    factors: frozenset[float] = frozenset()  # 1e3 if some number ended in K, and so on; 1 if some had no letter

    @property
    def marks(self) -> list[str]:
        """The decimal marks that the column shows, beyond a slip in typing."""
        if set(self.either) == {","} and not self.evidence and self.units.keys() & set("$£¥"):
            return ["."]  # these have no three decimals
        doubtful = sum(map(len, self.either.values()))
        return [mark for mark, shown in self.evidence.items() if shown >= doubtful / 50]

    def resolved(self, decimal: str) -> np.ndarray:
        rows = self.either.get("," if decimal == "." else ".", _NO_ROWS)
        if not len(rows):
            return self.values
        values = self.values.copy()
        values[rows] = np.rint(values[rows] * 1000)
        return values


def whole_if_all_are(values: np.ndarray) -> np.ndarray:
    """Converts in place, a block at a time, since a long column is quicker to check than to copy."""
    if values.dtype.kind == "i" or not values[0].is_integer():
        return values
    blocks = [values[start : start + 2**15] for start in range(0, len(values), 2**15)]
    if not all((block == np.rint(block)).all() and np.abs(block).max() < 1e15 for block in blocks):
        return values
    for block in blocks:
        block.view(np.int64)[:] = block.astype(np.int64)
    return values.view(np.int64)


def read_plain_numbers(cells: Cells, sample: list[str], decimal: str | None) -> Numbers | None:
    """The quick way, for a column that a program wrote. None if it needs a closer look."""
    if not sample or not all(map(_DECIMAL.fullmatch, sample)):
        return None
    whole = all(map(_WHOLE.fullmatch, sample))
    if decimal == "," and not whole:
        return None
    try:
        numbers = pc.cast(cells, pa.int64() if whole else pa.float64())
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    if whole:
        padded = pc.sum(pc.starts_with(cells, "0")).as_py() != np.count_nonzero(values == 0)
        return None if padded or np.nanmax(values) >= 1e15 or np.nanmin(values) <= -1e15 else Numbers(values)
    if np.count_nonzero(np.isfinite(values)) + cells.null_count < len(cells):
        return None
    if decimal or any("." in cell and "e" not in cell.lower() and not EITHER.fullmatch(cell) for cell in sample):
        return Numbers(values, {".": len(values)})
    return Numbers(values) if not matches(cells, r"\.\d*$").any() else None


def read_numbers(cells: Cells, decimal: str | None = None, shorthand: bool = False) -> Numbers:
    """Each cell is read with the only mark that fits it, or with `decimal` if that is given."""
    text, units, factors = _bare(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, shorthand)
    neutral = matches(text, _NO_EVIDENCE)
    fits = {mark: matches(text, pattern) & ~neutral for mark, pattern in _SPELLINGS.items()}
    either = fits["."] & fits[","]
    if decimal:
        fits["," if decimal == "." else "."][:] = False
        either[:] = False
    has_comma = pc.match_substring(text, ",").fill_null(False).to_numpy(zero_copy_only=False)
    with_comma = fits[","] & (~either | has_comma)
    values = np.full(len(text), np.nan)
    for rows, group in (((neutral | fits["."]) & ~with_comma, ","), (with_comma, ".")):
        digits = text.filter(rows)
        for old, new in ((group, ""), (" ", ""), ("'", ""), ("+", ""), (",", ".")):
            digits = pc.replace_substring(digits, old, new)
        values[rows] = pc.cast(digits, pa.float64()).to_numpy()
    large = factors > 1
    values[large] = np.round(values[large] * factors[large], 3)
    values[np.isinf(values)] = np.nan
    found = ~np.isnan(values)
    carried = {unit: int((rows & found).sum()) for unit, rows in units.items()}
    carried[""] = int((found & (values != 0)).sum()) - sum(
        int((rows & found & (values != 0)).sum()) for rows in units.values()
    )
    doubtful = {",": np.flatnonzero(either & has_comma), ".": np.flatnonzero(either & ~has_comma)}
    doubtful = {mark: rows for mark, rows in doubtful.items() if len(rows)}
    return Numbers(
        values,
        {mark: int(n) for mark, rows in fits.items() if (n := (rows & ~either).sum())},
        doubtful,
        {unit: n for unit, n in carried.items() if n},
        _hint(text, values, neutral, doubtful, set(units)),
        frozenset(np.unique(factors[found]).tolist() if large.any() else ()),
    )


def _bare(cells: pa.Array, shorthand: bool) -> tuple[pa.Array, dict[str, np.ndarray], np.ndarray]:
    """Cells with a plain sign and no unit, the rows that carried each unit, and what to multiply each by."""
    dressed, factors = matches(cells, r"[^-\d.,]|.-"), np.ones(len(cells))
    if not dressed.any():
        return cells, {}, factors
    text = pc.replace_substring_regex(cells.filter(dressed), r"\p{No}", "^")  # or 10² would become 102
    text = pc.utf8_normalize(text, "NFKC")
    for old, new in (("−", "-"), ("–", "-"), ("’", "'")):
        text = pc.replace_substring(text, old, new)
    if shorthand:
        text, factors[dressed] = expanded(text)
    parts = pc.extract_regex(text, _UNIT_OR_SPAN if shorthand else _UNIT)
    unit, text = joined(parts, "prefix", "suffix"), joined(parts, "before", "digits", "after")
    for old, new in ((r"^ *\( *(.*?) *\)$|^(.*\d) *-$", r"-\1\2"), (r"^ *([-+]?) *", r"\1")):
        text = pc.replace_substring_regex(pc.utf8_rtrim_whitespace(text), old, new, max_replacements=1)
    units = {}
    for name in filter(None, pc.unique(unit).to_pylist()):
        units[name] = np.zeros(len(cells), bool)
        units[name][dressed] = pc.equal(unit, name).fill_null(False).to_numpy(zero_copy_only=False)
    return pc.replace_with_mask(cells, pa.array(dressed), text), units, factors


def joined(parts: pa.StructArray, *names: str) -> pa.Array:
    fields = [pc.struct_field(parts, name) for name in names]
    return pc.binary_join_element_wise(*fields, pa.scalar("", fields[0].type))


def _hint(
    text: pa.Array, values: np.ndarray, whole: np.ndarray, either: dict[str, np.ndarray], units: set[str]
) -> str | None:
    """A column that writes 950 would write 1.23, not 1.230; one that writes 1234 does not group thousands."""
    if len(either) != 1:
        return None
    [(mark, rows)] = either.items()
    other = "," if mark == "." else "."
    if "%" in units or (np.abs(values[whole]) >= 1000).any():
        return mark
    padded = pc.any(pc.ends_with(text.take(rows), "0")).as_py() and (np.abs(values[whole]) > 0).any()
    return other if padded else None
