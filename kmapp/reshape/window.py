"""The days whose lines of sales count: a period that ends on an as-of date."""

from typing import NamedTuple, Self

import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.phrases import count
from kmapp.settings.shaping import Shaping


class Window(NamedTuple):
    first: pd.Timestamp  # both days count
    last: pd.Timestamp

    @classmethod
    def of(cls, days: pd.Series, shaping: Shaping) -> Self:
        last = pd.Timestamp(shaping.as_of) if shaping.as_of else days.max()
        return cls.ending(last, shaping.period_days) if shaping.period_days else cls(min(days.min(), last), last)

    @classmethod
    def ending(cls, last: pd.Timestamp, days: int) -> Self:
        return cls(last - pd.Timedelta(days=days - 1), last)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        return f"{self.first:%Y-%m-%d} to {self.last:%Y-%m-%d}"

    def within(self, lines: pd.DataFrame) -> tuple[pd.DataFrame, tuple[Notice, ...]]:
        """The lines that count, and a notice of those that do not."""
        kept = lines[lines["day"].between(self.first, self.last)]
        if not (kept["amount"] > 0).any():
            raise InputError(
                f"There is no purchase from {self}. The lines run from "
                f"{Window(lines['day'].min(), lines['day'].max())}. Choose another date or a longer period.",
                code="empty-period",
                option="as_of",
            )
        if len(kept) == len(lines):
            return kept, ()
        told = f"The period is {self}, which leaves out {count(len(lines) - len(kept), 'line')}"
        if absent := lines["customer"].nunique() - kept["customer"].nunique():
            told += f" and {count(absent, 'customer')} with no line in it"
        return kept, (Notice(f"{told}.", code="period", option="period_days"),)
