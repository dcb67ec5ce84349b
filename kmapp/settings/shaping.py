"""What kind of data the file holds, and which columns play which part in it."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field, field_validator

from kmapp.settings.base import Record

DataKind = Literal["auto", "table", "transactions", "text", "image", "geo", "series"]
LONGEST_PERIOD = 36_500  # days


def as_day(written: object) -> date:
    """Only the ISO order is taken, since 01/02/2024 is two different days."""
    try:
        return datetime.fromisoformat(str(written).strip()).date()
    except ValueError:
        raise ValueError("Write a date as year-month-day, such as 2024-06-30") from None


class Shaping(Record):
    kind: DataKind = Field(
        default="auto", description="What the file holds. For text and series, also name the columns to fit."
    )
    customer_column: str | None = Field(default=None, description="Transactions: who bought.")
    date_column: str | None = Field(default=None, description="Transactions: when.")
    amount_column: str | None = Field(default=None, description="Transactions: the total of each line.")
    quantity_column: str | None = Field(default=None, description="Transactions: how many; below zero for a return.")
    price_column: str | None = Field(default=None, description="Transactions: the price of one, if no line total.")
    order_column: str | None = Field(default=None, description="Transactions: the order or invoice number.")
    every_line: bool = Field(
        default=False, description="Transactions: count every line, whatever its status or currency."
    )
    as_of: str | None = Field(
        default=None, description="Transactions: the last day that counts, as 2024-06-30; by default the file's last."
    )
    period_days: int | None = Field(
        default=None, ge=1, le=LONGEST_PERIOD, description="Transactions: count only this many days, up to the last."
    )
    latitude_column: str | None = Field(default=None, description="Geo: degrees north.")
    longitude_column: str | None = Field(default=None, description="Geo: degrees east.")
    position: float = Field(
        default=0, ge=0, le=100, description="Image: how much a pixel's place counts beside its colour; try 1."
    )

    @field_validator("as_of", mode="before")
    @classmethod
    def _a_day(cls, written: object) -> str | None:
        return None if written is None else as_day(written).isoformat()


class Rollup(Record):
    """What rolling up transactions decided. A model keeps it, so that new lines are rolled up the same way."""

    parts: dict[str, str] = Field(default_factory=dict)  # the column for each part; empty leaves them to be found
    order_totals: bool = False  # whether each line repeats its order's total, which then counts once
    facts: tuple[str, ...] = ()  # columns that belong to the customer
    uncounted: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # a column's levels that void a line
    returns: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # and those that make it a return
    days: int | None = None  # that the fitted lines spanned, or the period's if one was set
    by_names_of_format: Literal[1, 2] | None = None  # those saved no parts; see reshape/parts_by_name.py

    @property
    def fold_emails(self) -> bool:
        """Whether an address is one customer in any case."""
        return self.by_names_of_format != 1
