"""Numbers and dates that stand for "no value", such as -1, 9 among ratings of 1 to 5, 9999 and 9999-12-31."""

import re

import numpy as np

from kmapp.prepare.roles.tally import Tally

MOST_AT_AN_END = 6  # surveys use 95 to 99 side by side
FEWEST_OTHERS = 3  # distinct values, to tell what is usual
FEWEST_OTHERS_FOR_ANY_NUMBER = 20
FEWEST_REPEATS, MANY_REPEATS = 3, 10
NEAREST = 20  # values, whose spacing says what a normal step is
FAR = 10  # times the other values' range, or their normal step
MOST_ZEROS, ZERO_RANGES_AWAY = 0.2, 2.5  # share of the rows; interquartile ranges below the median
FAR_FOR_ONE, FEWEST_OTHERS_FOR_ONE = 5, 5  # likewise, for a customary code that occurs once
ONE_DIGIT_CODES, TWO_DIGIT_CODE, THREE_DIGIT_CODE = 7, 99, 999  # the larger, the less likely as a reading
SPIKE = 3  # times a neighbour's count, or a normal step
PILED, FEWEST_PILED = 1.2, 30  # the count of zeros, relative to that of ones and in rows
STEPS_OF_A_SCALE = 6  # -1 beside so few values is a step itself
MOST_CODED, MOST_CODED_NEARBY = 0.5, 0.15  # rows with a code, relative to the rows with an answer
LONGEST_SCALE = 10
WELL_USED, RARE_UNKNOWN = 0.04, 0.1  # shares of the rows
UNLIKELY_HOLE = 5  # rows that the skipped values would have had

# -1 to -9; 96 to 99, 9990 to 9999; 77, 888, 988888 and their like; -99.9; a date that means never; the ends of int16
_CUSTOMARY = re.compile(
    r"-[1-9]|-?(9+[5-9]|9{3,}\d|8{2,}|98{4,}|7{2,}|6{3,}|9{2,}\.9+)|99991231|-3276[78]|32767|65535|-?214748364[78]"
)
_AFTER_A_SCALE = (7, 8, 9, 55, 66, 77, 88, 89, 90)  # too likely as readings, anywhere else

NEVER_FROM, NEVER_UNTIL = np.datetime64("2900-01-01"), np.datetime64("0002-01-01")
FEWEST_DAYS_APART = 3653  # ten years
_TURN_OF_YEAR = ("01-01", "12-30", "12-31")


def find_codes(values: np.ndarray, counts: np.ndarray) -> tuple[float, ...]:
    """The codes among a column's distinct `values` (ascending), each of which occurs `counts` times."""
    if beside_scale := _codes_beside_scale(values, counts):
        return beside_scale
    low = _codes_at_start(values, counts)
    high = _codes_at_start(values[low:][::-1], counts[low:][::-1])
    if high and not low:  # a high code stretches the range that the low end was judged against
        low = _codes_at_start(values[:-high], counts[:-high])
    return (*values[:low].tolist(), *values[len(values) - high :].tolist())


def _is_customary(value: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(f"{value:.12g}"))


def _codes_beside_scale(values: np.ndarray, counts: np.ndarray) -> tuple[float, ...]:
    """For a flag or a rating: an unbroken run from 0 or 1, and nothing else but customary codes."""
    if not 2 < len(values) <= LONGEST_SCALE + 1 + 2 * MOST_AT_AN_END:
        return ()
    start = int(values.searchsorted(0))
    if start == len(values) or values[start] not in (0, 1):
        return ()
    end = start + int(np.count_nonzero(values[start:] - values[start] == np.arange(len(values) - start)))
    below, scale, above = values[:start].tolist(), values[start:end], values[end:].tolist()
    customary = all(map(_is_customary, below)) and all(code in _AFTER_A_SCALE or _is_customary(code) for code in above)
    if not customary or len(scale) < 2 or scale[-1] > LONGEST_SCALE or (np.diff(scale) != 1).any():
        return ()
    if above and not _above_scale(above[0], int(counts[end:].sum()), scale, counts[start:end]):
        return ()
    if below and not _below_scale(below, int(counts[:start].sum()), scale, counts[start:end]):
        return ()
    return (*below, *above)


def _above_scale(code: float, count: int, scale: np.ndarray, counts: np.ndarray) -> bool:
    """A count thins out towards its top, and may skip a value by chance. A scale ends while it is still well used."""
    if code >= FAR * scale[-1] and counts.min() >= FEWEST_REPEATS:
        return True
    well_used = counts[-1] >= WELL_USED * counts.sum() or count >= SPIKE * counts[-1]
    skipped = code - scale[-1] - 1
    # One skipped number before many more rows is a list of codes with one not in use.
    if not well_used or count > (MOST_CODED if skipped > 1 else MOST_CODED_NEARBY) * counts.sum():
        return False
    rarer_side = min(counts[-1], count)
    expected_in_hole = skipped * rarer_side
    return bool(rarer_side >= FEWEST_REPEATS and expected_in_hole >= UNLIKELY_HOLE)


def _below_scale(below: list[float], count: int, scale: np.ndarray, counts: np.ndarray) -> bool:
    if below[-1] < scale[0] - 1:  # a hole lies between
        return below[0] != -scale[-1] or len(scale) == len(below) == 1  # -2, -1, 1, 2 is a scale with no middle
    # -1, 0, 1 may be a scale too, but then its low end is not far rarer than both other steps.
    return len(scale) == 2 and SPIKE * count < counts.min() and count < RARE_UNKNOWN * counts.sum()


def _codes_at_start(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the first values are codes. They are judged together, so that one cannot hide another."""
    found, all_customary = 0, True
    for taken in range(1, min(MOST_AT_AN_END, len(values) - FEWEST_OTHERS) + 1):
        value, rows = float(values[taken - 1]), int(counts[:taken].sum())
        if not _is_customary(value):
            if value == 0 or not value.is_integer() or counts[taken - 1] < FEWEST_REPEATS:
                break
            all_customary = False
        rest, rest_counts = values[taken:], counts[taken:]
        if not all_customary:
            stands_apart = _any_number_stands_apart(value, rows, rest, alone=taken == 1)
        elif taken > 1 and not found and abs(value) < ONE_DIGIT_CODES:  # -3, -2 and -1 are the end of a scale
            stands_apart = False
        else:
            stands_apart = _customary_code_stands_apart(value, rows, rest, rest_counts)
        if stands_apart:
            found = taken
    return found


def _customary_code_stands_apart(value: float, count: int, rest: np.ndarray, counts: np.ndarray) -> bool:
    """`rest` starts with the value nearest to this one."""
    distance, spread = abs(rest[0] - value), abs(rest[-1] - rest[0])
    if value < 0 <= rest[0] <= rest[-1]:
        return (count > 1 or value <= -TWO_DIGIT_CODE) and _apart_from_positives(value, count, rest, counts)
    outwards = (value > 0) == (value > rest[0])
    if abs(value) < LONGEST_SCALE or not outwards:  # -1 among other negatives is a reading
        return False
    if value > 0 and rest[-1] > 0 and np.mean(np.floor(rest[:NEAREST]) % 10 == 9) > 0.5:  # a price list: 199, 499, 999
        return False
    if count == 1:
        return abs(value) >= THREE_DIGIT_CODE and distance > FAR_FOR_ONE * spread and len(rest) >= FEWEST_OTHERS_FOR_ONE
    return bool(distance > spread)


def _apart_from_positives(value: float, count: int, rest: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the only negative value is something other than the tail of the column, as a frosty -1 would be."""
    nearest = rest[:NEAREST]
    steps_away = (rest[0] - value) / np.median(np.diff(nearest))
    if (nearest != np.rint(nearest)).any() or (rest[0] > 0 and steps_away >= 2):
        return True
    if value <= -ONE_DIGIT_CODES:
        return bool(steps_away > SPIKE)
    spike = count >= MANY_REPEATS and count > SPIKE * counts[:3].max()
    piled_at_zero = counts[0] >= FEWEST_PILED and counts[0] > max(PILED * counts[1], SPIKE * count)  # as in a count
    return len(rest) > STEPS_OF_A_SCALE and bool(spike or piled_at_zero)


def _any_number_stands_apart(value: float, count: int, rest: np.ndarray, alone: bool) -> bool:
    """An arbitrary number needs more evidence: many other values, and none of them anywhere near."""
    if len(rest) < FEWEST_OTHERS_FOR_ANY_NUMBER:
        return False
    distance, spread = abs(rest[0] - value), abs(rest[-1] - rest[0])
    if alone and value < 0 <= rest[0] <= rest[-1]:
        return bool(distance > FAR * np.median(np.diff(rest[:NEAREST])))
    if value < min(0, rest[0]):
        return bool(distance > spread)
    times = FAR if alone else FAR**2  # a few dear items in a price list also recur, far above the rest
    return value > max(0, rest[0]) and count >= MANY_REPEATS and bool(distance > times * spread)


def zero_stands_apart(tally: Tally) -> bool:
    """Some rows have 0, and all others lie together far above it, as with a blood pressure. It may yet be a real 0."""
    if len(tally) <= FEWEST_OTHERS_FOR_ANY_NUMBER or tally.values[0] != 0:
        return False
    zeros = int(tally.counts[0])
    others = tally.total - zeros
    if not FEWEST_REPEATS <= zeros <= MOST_ZEROS * tally.total:
        return False
    lower, median, upper = tally.at_ranks([zeros + others // 4, zeros + others // 2, zeros + 3 * others // 4])
    return bool(median > ZERO_RANGES_AWAY * (upper - lower) and tally.values[1] > upper - lower)


def find_date_codes(days: np.ndarray) -> tuple[float, ...]:
    """Among distinct days since 1970 (ascending), those that mean never or unknown, as 9999-12-31 and 1900-01-01 do."""
    dates = days.astype("int64").astype("datetime64[D]")
    real = days[(dates >= NEVER_UNTIL) & (dates < NEVER_FROM)]
    for _ in range(MOST_AT_AN_END):
        if _date_stands_apart(real):
            real = real[1:]
        elif _date_stands_apart(real[::-1]):
            real = real[:-1]
    codes = np.setdiff1d(days, real)
    return tuple(codes.tolist()) if len(codes) <= 2 * MOST_AT_AN_END else ()


def _date_stands_apart(days: np.ndarray) -> bool:
    """The first is at the turn of a year, which most of the others are not, and is years from any of them."""
    if len(days) <= FEWEST_OTHERS:
        return False
    turns = [str(np.datetime64(int(day), "D")).endswith(_TURN_OF_YEAR) for day in days[:NEAREST]]
    steps = np.abs(np.diff(days[:NEAREST]))
    return bool(turns[0] and np.mean(turns[1:]) < 0.5 and steps[0] > max(FEWEST_DAYS_APART, FAR * np.median(steps[1:])))
