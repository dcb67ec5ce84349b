"""Whole numbers that only name something, though their column's name does not say so."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kmapp.prepare.roles.numbers import HIGHEST_SMALL_CODE
from kmapp.prepare.roles.relations import Relations
from kmapp.prepare.roles.summary import (
    DOMINANT_SHARE,
    FEW_LEVELS,
    FEW_ROWS,
    REPEATING,
    UNINFORMATIVE,
    WELL_FILLED,
    ColumnSummary,
)
from kmapp.prepare.roles.tally import Tally

FEWEST_BESIDE = 2  # measurements that must remain
SHORTEST_RUN = 4  # rows numbered one after another, in a small table
LOWEST_SERIAL = 100  # such a run starts at 0 or 1, or at a number such as 101
SHORTEST_SERIAL = 5  # digits
SHORTEST_POSTCODE = 4  # digits
FEWEST_EVEN = 50  # rows; on fewer, a measurement looks evenly spread too
MANY_ROWS = 200  # from here on, an even spread is hardly ever chance
FEWEST_STEPS_OF_A_COUNT = 4
MOST_ALIKE = 2  # more columns with one pattern are one kind of measurement, as pixels or sensors are
STRONG_CORRELATION, VERY_STRONG_CORRELATION = 0.5, 0.8


def unnamed_identifiers(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Numbers that never repeat and fill their range evenly. Were they measured, they would still hold no groups."""
    measurements = [column for column in columns if column.kind in ("number", "rating")]
    candidates = [column for column in measurements if _could_be_serial(column)]
    others = [column for column in measurements if not _could_be_serial(column)]
    if len(candidates) > MOST_ALIKE or len(others) < FEWEST_BESIDE:
        return
    for column in candidates:
        assert column.whole
        long_serial = column.whole.width >= SHORTEST_SERIAL and column.distinct >= MANY_ROWS
        if column.distinct < FEW_ROWS:
            yield replace(column, kind="identifier")
        elif relations.is_unrelated(column, others) or (long_serial and _is_loosely_tied(column, others, relations)):
            yield replace(column, kind="identifier", doubt="identifier")


def _is_loosely_tied(column: ColumnSummary, others: list[ColumnSummary], relations: Relations) -> bool:
    """A serial follows whatever changed with time, or the table was sorted by. It then takes more evenness to tell."""
    assert column.whole
    return relations.strongest(column, others) < STRONG_CORRELATION or column.whole.is_very_even


def _could_be_serial(column: ColumnSummary) -> bool:
    tally = column.whole
    if tally is None or column.unique < 1 or column.low < 0 or column.header.measures:
        return False
    if column.distinct < FEW_ROWS:
        return tally.span == column.distinct >= SHORTEST_RUN and (column.low <= 1 or column.low > LOWEST_SERIAL)
    return column.distinct >= FEWEST_EVEN and tally.is_even and not tally.is_rounded


def unnamed_codes(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Classes numbered from 0 or 1, and the codes of a register, such as postcodes and occupations."""
    measurements = [column for column in columns if column.kind in ("number", "rating")]
    candidates = [column for column in measurements if _could_be_codes(column)]
    alike = Counter(_pattern(column) for column in candidates)
    informative = sum(column.kind not in UNINFORMATIVE for column in columns)
    for column in candidates:
        assert column.whole
        tally = column.whole
        if column.low in (-1, 0, 1) and column.high <= HIGHEST_SMALL_CODE:
            yield _small_numbers(column, tally, measurements, relations)
        elif informative > FEWEST_BESIDE and alike[_pattern(column)] <= MOST_ALIKE:
            if _is_numbered(column, tally) and tally.is_balanced:
                yield replace(column, kind="category")
            elif _has_no_order(column, tally, measurements, relations):
                yield replace(column, kind="category", doubt="code")


def _small_numbers(
    column: ColumnSummary, tally: Tally, measurements: list[ColumnSummary], relations: Relations
) -> ColumnSummary:
    """Up to 4 is a class, unless it thins out as children do, or rises with a measurement as rooms do with an area."""
    if tally.is_balanced:
        return replace(column, kind="category")
    enough_steps = column.distinct >= FEWEST_STEPS_OF_A_COUNT
    if enough_steps and (tally.tails_off or relations.strongest(column, measurements) > VERY_STRONG_CORRELATION):
        return column
    in_doubt = column.low == 0 or len(measurements) <= FEWEST_BESIDE
    return replace(column, kind="category", doubt="code" if in_doubt else None)


def _could_be_codes(column: ColumnSummary) -> bool:
    if column.kind != "number" or column.whole is None or column.header.measures:
        return False
    if column.low < 0 and (column.low, column.high) != (-1, 1):
        return False
    rare_event = column.low == 0 and column.commonest >= DOMINANT_SHARE
    most_unique = REPEATING if column.whole.width >= SHORTEST_POSTCODE else WELL_FILLED
    return column.whole.total >= FEW_ROWS and column.unique <= most_unique and not rare_event


def _pattern(column: ColumnSummary) -> tuple[int, bool]:
    """The most digits, and whether the numbers start from 0 or 1."""
    return len(f"{column.high:.0f}"), column.low <= 1


def _is_numbered(column: ColumnSummary, tally: Tally) -> bool:
    return column.low in (0, 1) and tally.span <= 2 * column.distinct


def _has_no_order(column: ColumnSummary, tally: Tally, others: list[ColumnSummary], relations: Relations) -> bool:
    """An amount's neighbouring values are about equally common, and the other columns change smoothly along it."""
    numbered = _is_numbered(column, tally)
    if tally.is_rounded or not (numbered or tally.width):
        return False
    # As in a register: numbers of one length that keep recurring, while the numbers next to them never occur.
    scattered = tally.width > 1 and tally.is_scattered and tally.span > 2 * column.distinct
    if scattered and tally.width >= SHORTEST_POSTCODE:
        return relations.strongest(column, others) < VERY_STRONG_CORRELATION
    if (scattered or (column.low > 0 and tally.is_ragged)) and relations.strongest(column, others) < STRONG_CORRELATION:
        return True
    return numbered and column.distinct <= FEW_LEVELS and relations.jumps_about(column, others)
