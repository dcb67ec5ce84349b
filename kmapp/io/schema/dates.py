"""A column of text as dates."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import Cells, distinct, matches
from kmapp.lexicon.cells import MONTHS
from kmapp.settings.reading import DateOrder

_HALVES = r"^(?P<day>[^:]*?)(?:(?:t|,? +)(?P<clock>\d\d?:.*))?$"
_DAY = r"^(?P<a>\d{1,4}|[a-z]{3,9})(?:[-/.年]|\.? )(?P<b>\d\d?|[a-z]{3,9})(?:[-/.月]|[.,]? )(?P<c>\d{1,4})日?$"
_CLOCK = (
    r"^(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|(?:utc|gmt)(?:[-+](?:\d\d?(?::\d\d)?|\d{4}))?|[-+]\d\d(?::?\d\d)?)?)?$"
)
_DOTTED = r"^\d\d?\.\d\d?\.\d{4}"  # nobody puts the month first with dots
_MONTH_NUMBERS = {name: number for number, name in enumerate(MONTHS, 1)}
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
_LAST_CENTURY_FROM = 69  # a year of two digits, as POSIX reads it


@dataclass(frozen=True)
class Dates:
    readings: dict[DateOrder | None, np.ndarray]  # NaT where a cell is no date in that order; None is either order
    evidence: Counter[DateOrder] = field(default_factory=Counter)  # how many cells are dates in that order alone
    doubtful: int | None = None  # the first row that is a different date in each order
    lossy: bool = False  # a time zone or a century was resolved, so exports keep the text


def read_iso_dates(cells: Cells) -> Dates | None:
    """The quick way, for a column that a program wrote."""
    try:
        dates = pc.cast(cells, pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return Dates(dict.fromkeys((*_ORDERS, None), np.require(dates, requirements="W")))


def read_dates(cells: Cells) -> Dates:
    text, rows = distinct(cells)
    halves = pc.extract_regex(pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), _HALVES)
    # Timestamps all differ, but their days and their times of day repeat.
    (days, of_day), (clocks, of_clock) = (distinct(pc.struct_field(halves, half)) for half in ("day", "clock"))
    parts, clock, of_day = _parts(days, _DAY), _parts(clocks, _CLOCK), of_day[rows]
    times = _since_midnight(clock)[of_clock[rows]]
    a, b, c = (_integers(parts[name]) for name in "abc")
    year_first = (parts["a"].str.len() == 4) & parts["a"].str.isdigit()
    short_year = ~year_first & (parts["c"].str.len() == 2)
    year = a.where(year_first, c.where(~short_year, c + np.where(c < _LAST_CENTURY_FROM, 2000, 1900)))
    year = year.where(year >= 1000)

    def read(month_first: bool) -> np.ndarray:
        month_leads = parts["a"].str.isalpha() | (~year_first & parts["b"].str.isdigit() & month_first)
        day = c.where(year_first, b.where(month_leads, a))
        return _calendar(year, a.where(month_leads, b), day)[of_day] + times

    by_day, by_month = read(month_first=False), read(month_first=True)
    dotted = matches(days, _DOTTED)[of_day] & ~np.isnat(by_day)
    day_only, month_only = ~np.isnat(by_day) & np.isnat(by_month), np.isnat(by_day) & ~np.isnat(by_month)
    differ = ~np.isnat(by_day) & ~np.isnat(by_month) & (by_day != by_month)
    either = np.where(month_only, by_month, np.where(differ & ~dotted, np.datetime64("NaT", "us"), by_day))
    shown = (day_only if month_only.any() else day_only | (dotted & differ)), month_only
    return Dates(
        {"day-first": by_day, "month-first": by_month, None: either},
        +Counter({order: int(only.sum()) for order, only in zip(_ORDERS, shown, strict=True)}),
        int(differ.argmax()) if differ.any() else None,
        bool(short_year.any() or (clock["zone"].str.len() > 0).any()),
    )


def _parts(cells: pa.Array, pattern: str) -> pd.DataFrame:
    found = pc.extract_regex(cells, pattern)
    return pd.DataFrame({part.name: pc.struct_field(found, part.name).to_pandas() for part in found.type})


def _integers(part: pd.Series) -> pd.Series:
    numbers = part.where(part.str.isdigit()).astype("float64")
    return numbers.fillna(part.str[:3].map(_MONTH_NUMBERS).astype("float64")) if part.str.isalpha().any() else numbers


def _calendar(year: pd.Series, month: pd.Series, day: pd.Series) -> np.ndarray:
    """NaT for a day that does not exist."""
    parts = pd.DataFrame({"year": year, "month": month.where(month <= 12), "day": day.where(day <= 31)})
    return pd.to_datetime(parts, errors="coerce").to_numpy("datetime64[us]")


def _since_midnight(parts: pd.DataFrame) -> np.ndarray:
    """In UTC where a zone is given; NaT for a time that does not exist."""

    def number(part: pd.Series) -> pd.Series:
        return part.where(part.str.len() > 0).astype("float64").fillna(0)

    hour, minute, second = (number(parts[name]) for name in ("hour", "minute", "second"))
    valid = parts["hour"].notna() & (hour <= 24) & (minute < 60) & (second < 61)
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * (parts["half"] == "pm"))
    zone = (
        parts["zone"].str.replace(r"([-+])(\d(?::|$))", r"\g<1>0\2", regex=True).str.replace("[a-z:]", "", regex=True)
    )
    offset = (number(zone.str[1:3]) * 60 + number(zone.str[3:])) * np.where(zone.str[:1] == "-", -1, 1)
    microseconds = (((hour * 60 + minute - offset) * 60 + second) * 1e6).round().to_numpy("int64")
    return np.where(valid, microseconds.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))
