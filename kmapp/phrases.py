"""Numbers and lists as people write them."""

import math
import re
from collections.abc import Iterable

_TRAILING = {"%": "", "°": "", "元": "", "円": "", "zł": " ", "Kč": " ", "kr": " ", "kr.": " "}  # and the space before
_PLAIN = (1e-4, 1e15)  # numbers outside this range are written with an exponent
_IN_WORDS = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))


def number(value: float, unit: str = "") -> str:
    """Three significant digits or every whole one, with separators; millions and more in words."""
    if not math.isfinite(value):
        return "–"
    size, word = abs(value), ""
    if size and not _PLAIN[0] <= size < _PLAIN[1]:
        digits = f"{size:.3g}"
    else:
        for power, name in _IN_WORDS:
            if size >= power:
                size, word = size / power, name
                break
        decimals = max(0, 2 - math.floor(math.log10(size))) if size else 0
        digits = f"{size:,.{decimals}f}"
        digits = digits.rstrip("0").rstrip(".") if decimals else digits
        if unit not in ("", "%", "°") and not word and len(digits.partition(".")[2]) == 1:
            digits = f"{size:.2f}"  # money has no tenths
    return with_unit(f"{'-' if value < 0 else ''}{digits}{word}", unit)


def as_written(value: object) -> str:
    """A cell in full, without the .0 or the stray last digits of a float."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def with_unit(digits: str, unit: str) -> str:
    sign = "-" if digits.startswith("-") else ""
    return f"{digits}{_TRAILING[unit]}{unit}" if unit in _TRAILING else f"{sign}{unit}{digits.removeprefix('-')}"


def percent(share: float) -> str:
    """Whole percents, except where rounding would say none or all."""
    if not math.isfinite(share):
        return "–"
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], quote: str = "'", most: int = 6, last: str = "and") -> str:
    """'a', 'b' and 'c'; a long list ends in how many more there are."""
    words = [f"{quote}{name}{quote}" for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(name: str) -> str:
    """A survey segment's name may quote a statement itself."""
    return f"“{name.replace('“', '‘').replace('”', '’')}”"


def printable(text: str) -> str:
    """A cell or a header could otherwise carry escape sequences that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
