"""What a column of numbers is on its own: a measurement, a flag, a part of a date, a code or an identifier."""

import numpy as np

from kmapp.lexicon import columns as lexicon
from kmapp.prepare.cells import is_flat
from kmapp.prepare.roles.plan import Kind
from kmapp.prepare.roles.summary import FEW_LEVELS, FEW_ROWS, MOSTLY_UNIQUE, REPEATING, TAIL_SHARE, ColumnSummary
from kmapp.prepare.roles.tally import Tally

BEYOND_FLOATS = 1e14  # distinct whole numbers of this size may differ by no more than a float's rounding
NEARLY_UNIQUE = 0.95  # a numbering in which a few rows were entered twice
UNLIKELY_REPEATS = 8  # where so many are expected, none occurs three times in ten thousand
SHORTEST_PHONE, SHORTEST_ACCOUNT = 7, 9  # digits
SHORTEST_CODE = 3  # digits, for codes that all have as many
HIGHEST_SMALL_CODE = 4
SHORTEST_CLIMB, RARE_START = 10, 0.1  # distinct values, and the share of rows in the lowest third of them
HOMEWORK_ROWS = 12  # in a table to work by hand, any coordinate may be only 0 or 1
NARROW = 0.01  # a range, relative to the size of its values

ANY_YEARS, RECENT_YEARS, LIVING_YEARS = (1000, 2200), (1900, 2100), (1850, 2040)
MODERN_YEAR = 1950
SPREADSHEET_DAYS = (10_000, 60_000)
WRITTEN_DAYS = (19_000_101, 21_001_231)  # 20240131
UNIX_SECONDS = (9.4e8, 2.1e9)  # the years 2000 to 2036
UNIX_SPANS = (3600, 5e8)  # from an hour to sixteen years


def kind_of_numbers(column: ColumnSummary, rows: int) -> Kind:
    header, tally = column.header, column.whole
    if is_flat(column.low, column.high):
        too_long = column.low >= BEYOND_FLOATS and column.unique > 0.5 and column.distinct > 1
        return "identifier" if too_long else "constant"
    if _is_named_calendar(column) or (rows >= FEW_ROWS and _is_evident_calendar(column)):
        return "calendar"
    if tally is None:
        if header.last == "code" and header.identifies:  # 250.01, a diagnosis
            return "identifier"
        return "flag" if column.distinct == 2 and header.groups else "number"
    zero_or_one = (column.low, column.high) == (0, 1) and not header.measures
    if rows < HOMEWORK_ROWS and not (header.groups or header.identifies or header.names_outcome):
        zero_or_one = False
    if column.distinct == 2 and (zero_or_one or rows >= FEW_ROWS):
        return "flag"
    repeats = column.unique <= REPEATING
    if header.identifies or _numbers_rows(column, tally):
        return "category" if repeats and column.distinct <= FEW_LEVELS else "identifier"
    return "category" if repeats and _are_named_codes(column, tally) else "number"


def _within(column: ColumnSummary, bounds: tuple[float, float], unit: float = 1) -> bool:
    return bounds[0] <= column.low / unit and column.high / unit <= bounds[1]


def _is_named_calendar(column: ColumnSummary) -> bool:
    header, whole = column.header, column.whole is not None
    if whole and header.has(lexicon.YEAR) and ANY_YEARS[0] <= column.bulk[0] <= column.bulk[1] <= ANY_YEARS[1]:
        return not header.measures or _within(column, RECENT_YEARS)
    if header.measures:
        return False
    if whole and header.has(lexicon.EVENT) and _within(column, SPREADSHEET_DAYS):
        return True
    if header.last in lexicon.MOMENT:
        is_stamp = column.low > (SPREADSHEET_DAYS[0] if header.last == "date" else WRITTEN_DAYS[0] / 2)
        return is_stamp or (len(header.words) == 1 and _is_clock(column))
    fills_its_range = column.high == lexicon.CALENDAR_TOPS.get(header.words[0])  # "month sold"
    part = header.words[0] if fills_its_range or header.words[1:2] == ["of"] else header.last  # "day of week"
    counts_something = any(word.endswith("s") for word in header.words[:-1])  # "visits last month"
    return whole and not counts_something and _within(column, (0, lexicon.CALENDAR_TOPS.get(part, -1)))


def _is_clock(column: ColumnSummary) -> bool:
    """A reading for every row, spread evenly over its range. Times that were measured have a hump or a tail."""
    if column.unique < 1 or column.distinct < FEW_ROWS:
        return False
    reached = (np.array([column.bulk[0], column.median, column.bulk[1]]) - column.low) / (column.high - column.low)
    return bool(np.abs(reached - [TAIL_SHARE, 0.5, 1 - TAIL_SHARE]).max() < TAIL_SHARE)


def _is_evident_calendar(column: ColumnSummary) -> bool:
    """Years, days written as 20240131, and Unix times keep to ranges that a measurement has no reason to."""
    if column.header.measures or column.header.identifies:
        return False
    for unit in (1, 1000):
        if _within(column, UNIX_SECONDS, unit) and UNIX_SPANS[0] <= (column.high - column.low) / unit <= UNIX_SPANS[1]:
            return True
    if column.whole is None:
        return False
    if _within(column, WRITTEN_DAYS):
        months, days = np.divmod(column.whole.values % 10_000, 100)
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
    return _within(column, LIVING_YEARS) and column.high >= MODERN_YEAR


def _numbers_rows(column: ColumnSummary, tally: Tally) -> bool:
    """Whether whole numbers were handed out, rather than measured."""
    header = column.header
    if column.low < 0:
        return False
    if header.last in lexicon.CONTACT and column.low >= 10 ** (SHORTEST_PHONE - 1):
        return True
    dense = tally.span <= 2 * column.distinct
    if header.counts_rows and column.unique > MOSTLY_UNIQUE:
        return dense or column.unique == 1 or tally.is_even
    if header.measures:
        return False
    if header.names_entity and _numbers_entities(column, tally):
        return True
    if column.distinct < FEW_ROWS:
        return False
    if column.unique > NEARLY_UNIQUE:
        repeats = tally.total - column.distinct
        if tally.repeats_by_chance > UNLIKELY_REPEATS * (1 + repeats) or tally.span * NEARLY_UNIQUE <= column.distinct:
            return True
        if tally.span < NARROW * column.low and tally.is_even:
            return True
    return tally.width >= SHORTEST_ACCOUNT and not tally.is_rounded


def _numbers_entities(column: ColumnSummary, tally: Tally) -> bool:
    """Under "School", numbers may tell schools apart, or count years or pupils."""
    if tally.is_rounded or (column.low == 0 and column.unique < 1 and not tally.is_balanced):
        return False
    if tally.width >= SHORTEST_CODE or (tally.span == column.distinct and (column.unique == 1 or tally.is_balanced)):
        return True
    return column.distinct >= FEW_ROWS and tally.is_even and (column.low == 1 or column.unique > NEARLY_UNIQUE)


def _climbs_to_a_peak(column: ColumnSummary, tally: Tally) -> bool:
    """As years of education do: an unbroken run that does not start at 1, and whose lowest values are all rare."""
    unbroken = column.distinct >= SHORTEST_CLIMB and tally.span <= column.distinct + 2
    return unbroken and column.low != 1 and tally.counts[: column.distinct // 3].sum() < RARE_START * tally.total


def _are_named_codes(column: ColumnSummary, tally: Tally) -> bool:
    """Under "Region", any few numbers are codes. Under "Target" they must count from 0 or 1: 85 to 98 is a result."""
    header = column.header
    numbered = column.low <= 1 and column.distinct <= FEW_LEVELS
    if header.groups and not _climbs_to_a_peak(column, tally):
        return column.distinct <= FEW_LEVELS or column.low <= 1 or tally.width > 0 or tally.is_scattered
    if header.measures and (tally.total < FEW_ROWS or column.high > HIGHEST_SMALL_CODE):  # "y" is also an axis
        return False
    return header.last in lexicon.OUTCOME and header.names_outcome and numbered and tally.span <= 2 * column.distinct
