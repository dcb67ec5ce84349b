"""The inner loops that read a large, regular CSV: bytes to numbers in one pass, with no text between."""

from fractions import Fraction

import numpy as np
from numba import njit, uint64

POINT, EITHER, OTHER = 1, 2, 4  # spellings: with a sure decimal point, as 1.234, and not a plain number

_REACH = 250  # powers of ten within which nothing below overflows
_EXACT = [Fraction(10) ** power for power in range(-_REACH, _REACH + 1)]
_POWERS = np.array([(float(power), float(power - Fraction(float(power)))) for power in _EXACT])
_QUOTE, _NEWLINE, _RETURN, _ZERO, _POINT, _MINUS, _PLUS, _E, _N, _A = b'"\n\r0.-+eNA'
_ONE, _TEN = np.uint64(1), np.uint64(10)  # positions are unsigned, which spares every look-up a check for sign

# For loops that allocate nothing: counting references to their arrays would cost more than reading the digits.
_inner = njit(nogil=True, cache=True, forceinline=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]


@_inner
def count_lines(data: np.ndarray) -> int:
    count = 0
    for at in range(len(data)):
        count += data[uint64(at)] == _NEWLINE
    return count


@_inner
def _halves(value: float) -> tuple[float, float]:
    spread = value * 134217729.0
    high = spread - (spread - value)
    return high, value - high


@_inner
def _scaled(digits: np.uint64, power: int) -> float:
    """digits × 10^power in twice the precision of a float (Dekker 1971), rounded once."""
    a = float(digits)
    rest = float(np.int64(digits - np.uint64(a)))
    b, b_rest = _POWERS[power + _REACH, 0], _POWERS[power + _REACH, 1]
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    return product + (error + (a * b_rest + rest * b))


@_inner
def _digits(data: np.ndarray, at: np.uint64, value: np.uint64) -> tuple[np.uint64, np.uint64]:
    while _ZERO <= data[at] <= _ZERO + 9:
        value = value * _TEN + uint64(data[at] - _ZERO)
        at += _ONE
    return at, value


@_inner
def _number(data: np.ndarray, start: np.uint64) -> tuple[np.uint64, float, int]:
    """Where a plain number ends, its value and spelling. It ends where it starts if it is none, or an identifier."""
    negative = data[start] == _MINUS
    first = start + uint64(negative)
    at, digits = _digits(data, first, uint64(0))
    whole, power, spelling = np.int64(at - first), np.int64(0), 0
    if whole == 0 or whole > 15 or (whole > 1 and data[first] == _ZERO):
        return start, np.nan, 0
    if data[at] == _POINT:
        fraction = at + _ONE
        at, digits = _digits(data, fraction, digits)
        power = -np.int64(at - fraction)
        spelling = EITHER if (power == -3) & (whole <= 3) & (data[first] != _ZERO) else POINT
        if whole - power > 19:  # more than 64 bits hold, unless zeros lead
            while data[first] == _ZERO or data[first] == _POINT:
                first += _ONE
            if at - first > 19 or power < -_REACH:
                return start, np.nan, 0
    if data[at] | 32 == _E:
        sign = data[at + _ONE]
        first = at + _ONE + uint64((sign == _MINUS) | (sign == _PLUS))
        at, exponent = _digits(data, first, uint64(0))
        power += -np.int64(exponent) if sign == _MINUS else np.int64(exponent)
        if at == first or at - first > 3 or abs(power) > _REACH:
            return start, np.nan, 0
    if digits < uint64(2**53) and -22 <= power <= 0:  # both are exact, so one division rounds correctly
        value = float(np.int64(digits)) / _POWERS[uint64(_REACH - power), 0]
    else:
        value = _scaled(digits, power)
    return at, -value if negative else value, spelling


@_inner
def _cell_end(data: np.ndarray, at: np.uint64, separator: int) -> np.uint64:
    if data[at] == _QUOTE:
        while data[at] == _QUOTE:
            at += _ONE
            while data[at] != _QUOTE:
                if data[at] == _NEWLINE:
                    return uint64(len(data))
                at += _ONE
            at += _ONE
        return at
    while data[at] != separator and data[at] != _NEWLINE and data[at] != _RETURN:
        at += _ONE
    return at


@_inner
def scan(
    data: np.ndarray,
    separator: int,
    slots: np.ndarray,
    numbers: np.ndarray,
    first_row: int,
    spans: np.ndarray,
    seen: np.ndarray,
) -> bool:
    """Read whole lines. False if one has the wrong number of cells, or a quote that it does not close.

    Column j goes to numbers[slots[j], first_row:], with NaN for an empty cell or NA, and its spellings to seen[j].
    Where slots[j] is negative it is text: spans[~slots[j], row] gets the start and end of each cell.
    """
    at, row, width = uint64(0), uint64(0), len(slots)
    while at < len(data):
        for j in range(width):
            slot, start = slots[j], at
            if slot >= 0:
                at, numbers[uint64(slot), uint64(first_row) + row], spelling = _number(data, at)
                seen[j] |= spelling
                if data[at] == separator and j < width - 1:
                    at += _ONE
                    continue
                if data[at] != _NEWLINE and data[at] != _RETURN:
                    at = _cell_end(data, start, separator)
                    if not (at - start == 2 and data[start] == _N and data[start + _ONE] == _A):
                        seen[j] |= OTHER
            else:
                at = _cell_end(data, start, separator)
                spans[uint64(~slot), row, 0], spans[uint64(~slot), row, 1] = start, at
            if at == len(data):
                return False
            if j == width - 1 and data[at] == _RETURN:
                at += _ONE
            if data[at] != (_NEWLINE if j == width - 1 else separator):
                return False
            at += _ONE
        row += _ONE
    return True


@njit(nogil=True, cache=True)
def gather(data: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and bytes of an Arrow text column, with quoting undone."""
    offsets = np.zeros(len(spans) + 1, np.int32)
    text = np.empty((spans[:, 1] - spans[:, 0]).sum(), np.uint8)
    size = uint64(0)
    for row in range(len(spans)):
        at, end = uint64(spans[row, 0]), uint64(spans[row, 1])
        quoted = uint64(data[at] == _QUOTE)
        at, end = at + quoted, end - quoted
        while at < end:
            text[size] = data[at]
            size += _ONE
            at += _ONE + (quoted & uint64(data[at] == _QUOTE))
        offsets[row + 1] = size
    return offsets, text
