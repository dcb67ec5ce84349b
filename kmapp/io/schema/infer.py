"""What one column holds: numbers, dates, true and false, or text. This is the only place that guesses."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.errors import Notice
from kmapp.io.cells import among, matches, quoted
from kmapp.io.schema.fields import ColumnField, DateField, FlagField, NumberField, TextField
from kmapp.io.schema.levels import missing_words, usual_case
from kmapp.io.schema.raw import RawColumn
from kmapp.lexicon.cells import CODE_NAME, DURATION_NAME, FLAGS, MULTIPLES, NULLS, SAME_UNIT, SPAN
from kmapp.phrases import listed
from kmapp.settings import Reading

_MOST_CLASSES = 12  # so few numbers among cells such as 3+ are classes
_STRAY_SHARE = 0.2  # of the readable cells: more stray ones make a column text
_SLIP_SHARE = 0.02
_FEWEST_CODES = 3  # such as C536379, to make the numbers beside them codes too
_WAKING_HOURS = 8, 24  # in which the median and the latest of some times of day lie
_IDENTIFIER = r"^(0\d+|-?\d{16,}|\+\d{9,})$"
_CODE = r"^([A-Z]+[-/]?\d+[A-Z]*|\d+[A-Z]{1,2})$"
_SPELT_OUT = re.compile(rf"\s*([\d.,]+ ?({SPAN})s?|[\d:]+:\d\d(\.\d+)?)\s*")  # numbers that `kind` takes for text


def infer_field(column: RawColumn, reading: Reading) -> tuple[ColumnField, list[Notice]]:
    """Decimal marks and date orders are left at their defaults: the whole table settles those."""
    name, stored = column.name, column.stored
    if name in reading.text_columns:
        return TextField(name=name, verbatim=True), []
    if name in reading.number_columns:
        return _number_field(column), []
    if stored is not None and stored.dtype.kind in "bM":
        return FlagField(name=name) if stored.dtype == bool else DateField(name=name), []
    if column.plain and not (column.plain.decimal and _is_coded(name)):
        return _number_field(column), []
    if column.kinds.count("date") > column.kinds.count("number"):
        return DateField(name=name) if _holds_dates(column) else text_field(column), []
    only_words = "text" in column.kinds and "number" not in column.kinds
    if only_words and not any(map(_SPELT_OUT.fullmatch, column.sample)):
        return text_field(column), []
    if not _holds_numbers(column, field := _number_field(column)):
        return text_field(column), []
    if not (doubt := _doubt(column, field)):
        return field, []
    told = f"'{name}' is kept as text: {doubt}."
    advice = "To use its numbers, add it to the number columns (--number-column)."
    return text_field(column), [Notice(told, True, code="kept-as-text", columns=[name], advice=advice, quotes=[doubt])]


def text_field(column: RawColumn) -> TextField | FlagField:
    text, flags = column.tidied, tuple(FLAGS)
    if not text.null_count and among(text[:20], flags).all() and among(text, flags).all():
        return FlagField(name=column.name)
    spellings = {} if _is_coded(column.name) else usual_case(text)
    return TextField(name=column.name, missing=missing_words(text), spellings=spellings)


def _is_coded(name: str) -> bool:
    return bool(re.search(CODE_NAME, name)) and " of " not in name


def _number_field(column: RawColumn) -> NumberField:
    if column.plain:
        return NumberField(name=column.name, plain=column.plain.decimal != ",")
    numbers = column.numbers
    sure = numbers.tally(numbers.sure_multiple & ((numbers.mark != "") | (numbers.unit != "")))[True]
    sides = numbers.tally(numbers.side)
    dressed = matches(column.present, r"[^-+\d.eE]").any()
    return NumberField(
        name=column.name,
        units=tuple(unit for unit, _ in numbers.tally(numbers.unit, numbers.unit != "").most_common()),
        multiples="KMB" if sure else "KM" if numbers.tally(numbers.letter)["K"] else "",
        durations=bool(numbers.duration.sum() > 0.5 * len(numbers.values) - 1) and not _is_time_of_day(column),
        negative="CR" if sides[""] and not sides["DR"] and sides["CR"] else "DR",  # credits among charges
        plain=not dressed,
    )


def _is_time_of_day(column: RawColumn) -> bool:
    clocks = column.present.filter(matches(column.present, r"^\d{1,4}:"))
    if not len(clocks):
        return True
    leading = pc.cast(pc.replace_substring_regex(clocks, ":.*", ""), pa.int64()).to_numpy()
    in_a_day = np.median(leading) >= _WAKING_HOURS[0] and leading.max() <= _WAKING_HOURS[1]
    return bool(in_a_day) and not re.search(DURATION_NAME, column.name)


def _few(stray: int, readable: int) -> bool:
    return stray <= _STRAY_SHARE * readable or (stray == 1 and readable > 1)


def _holds_dates(column: RawColumn) -> bool:
    readings = column.dates.readings
    readable = int(np.sum(~(np.isnat(readings["day-first"]) & np.isnat(readings["month-first"]))))
    if readable == len(column.text) - column.text.null_count:
        return True
    return bool(readable) and _few(len(column.present) - column.present.null_count - readable, readable)


def _holds_numbers(column: RawColumn, field: NumberField) -> bool:
    """As opposed to identifiers, codes or words that happen to hold digits."""
    cells, values = column.present, column.numbers.read(field)
    readable = ~np.isnan(values)
    if cells.null_count == len(cells):
        return bool(among(pc.utf8_trim_whitespace(column.text), NULLS).all())
    if not readable.any() or (_is_coded(column.name) and matches(cells, r"\D").any()):
        return False
    if matches(cells, _IDENTIFIER).any() and not matches(cells.filter(readable), r"[^-+\d]").any():
        return False
    stray, steps = cells.filter(~readable).drop_null(), np.unique(values[readable])
    if len(pc.unique(stray.filter(matches(stray, _CODE)))) >= _FEWEST_CODES or len(stray) > readable.sum():
        return False
    if len(steps) > _MOST_CLASSES:
        return True
    # 36 months and 60 months, <=50K and >50K, or a scale with words at its ends
    spans = any(re.fullmatch(SPAN, unit) for unit in field.units)
    brackets = column.numbers.limit.any() and 2 * len(steps) < readable.sum()
    open_ended = steps[0] == 2 or (steps[0], steps[-1]) == (1, 9)
    labelled = len(stray) and open_ended and len(steps) > 1 and (np.diff(steps) == 1).all()
    return not (spans or brackets or labelled)


def _doubt(column: RawColumn, field: NumberField) -> str:
    """Why a column that is mostly numbers cannot be trusted as that."""
    numbers, values = column.numbers, column.numbers.read(field)
    readable = int(np.count_nonzero(~np.isnan(values)))
    stray = column.present.filter(np.isnan(values)).drop_null()
    with_digits = int(matches(stray, r"\d").sum())
    classes = with_digits > max(1, _SLIP_SHARE * readable) and len(np.unique(values)) - 1 <= _MOST_CLASSES
    stand_in = not with_digits and len(pc.unique(stray)) <= 2  # "refused"
    if classes or not (_few(len(stray), readable) or stand_in):
        return f"it mixes numbers with cells such as {quoted(stray[0].as_py())}"
    if len({SAME_UNIT.get(unit, unit) for unit in field.units}) > 1 or sum("$" in unit for unit in field.units) > 1:
        return f"its numbers are in different units ({listed(field.units, quote='')})"
    letters = numbers.tally(numbers.letter).keys()
    if len(letters) == 1 and letters <= MULTIPLES.keys() and not field.units:  # kelvins or moles, for all it shows
        return f"the letter in {quoted(column.present.drop_null()[0].as_py())} could be a unit or a multiple"
    bare = np.abs(numbers.values[(numbers.unit == "") & ~np.isnan(numbers.values)])
    if set(field.units) == {"%"} and 0 < bare.max(initial=0) <= 1:
        return "it mixes percentages with fractions"
    return ""
