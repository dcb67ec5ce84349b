"""Numbers that stand for "no value", such as -1, -200 and 9999."""

import re

import numpy as np

_CUSTOMARY = re.compile(r"-[1-9]|-?(9+[6-9]|8{2,}|7{2,})|-?9{2,}\.9+|-3276[78]|32767|65535|-?214748364[78]")
MOST_AT_AN_END = 3  # surveys use 97, 98 and 99 side by side


def find_codes(values: np.ndarray, counts: np.ndarray) -> tuple[float, ...]:
    """The codes among a column's distinct `values` (ascending), each of which occurs `counts` times."""
    low = _codes_at_start(values, counts)
    high = _codes_at_start(values[low:][::-1], counts[low:][::-1])
    if high and not low:  # a high code stretches the range that the low end was judged against
        low = _codes_at_start(values[:-high], counts[:-high])
    return (*values[:low].tolist(), *values[len(values) - high :].tolist())


def _codes_at_start(values: np.ndarray, counts: np.ndarray) -> int:
    found = 0
    for taken in range(1, min(MOST_AT_AN_END, len(values) - 3) + 1):
        value = float(values[taken - 1])
        customary = abs(value) >= 1 and bool(_CUSTOMARY.fullmatch(f"{value:.12g}"))
        if not customary and (taken > 1 or value == 0 or not value.is_integer() or counts[0] < 3):
            break
        judge = _customary_code if customary else _other_code
        adjoining = taken == 1 or found or abs(value) >= 7  # -3, -2 and -1 are the end of a scale
        if adjoining and judge(value, int(counts[:taken].sum()), values[taken:], counts[taken:]):
            found = taken
        if not customary:
            break
    return found


def _customary_code(value: float, count: int, rest: np.ndarray, counts: np.ndarray) -> bool:
    """`rest` starts with the value nearest to this one."""
    gap, spread = abs(rest[0] - value), abs(rest[-1] - rest[0])
    if value < 0 <= rest[0] <= rest[-1]:
        return (count > 1 or value <= -99) and _apart_from_positives(gap, count, rest, counts, value)
    if abs(value) < 10 or (value > 0) != (value > rest[0]):  # -1 among other negatives is a reading
        return False
    if np.mean(np.floor(rest[:50]) % 10 == 9) > 0.5:  # a price list: 199, 499, 999
        return False
    if count == 1:
        return abs(value) >= 999 and gap > 5 * spread and len(rest) >= 5
    return bool(gap > spread)


def _apart_from_positives(gap: float, count: int, rest: np.ndarray, counts: np.ndarray, value: float) -> bool:
    """Whether the only negative value is something other than the tail of the column, as a frosty -1 would be."""
    nearest = rest[:20]
    if (nearest != np.rint(nearest)).any() or (rest[0] > 0 and gap >= 2 * np.median(np.diff(nearest))):
        return True
    if value <= -7:
        return bool(gap > 3 * np.median(np.diff(nearest)))
    spike = count >= 10 and count > 3 * counts[:3].max()
    wall = counts[0] >= 30 and counts[0] > 1.2 * counts[1] and counts[0] > 3 * count  # a count, piled up at zero
    return len(rest) > 6 and bool(spike or wall)


def _other_code(value: float, count: int, rest: np.ndarray, counts: np.ndarray) -> bool:
    """An arbitrary number needs more evidence: many other values, and none of them anywhere near."""
    if len(rest) < 20:
        return False
    gap, spread = abs(rest[0] - value), abs(rest[-1] - rest[0])
    if value < 0 <= rest[0] <= rest[-1]:
        return bool(gap > 10 * np.median(np.diff(rest[:20])))
    if value < min(0, rest[0]):
        return bool(gap > spread)
    return value > max(0, rest[0]) and count >= 10 and bool(gap > 10 * spread)
