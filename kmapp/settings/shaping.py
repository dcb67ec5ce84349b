"""What kind of data the file holds, and which columns play which part in it."""

from typing import Literal

from pydantic import Field

from kmapp.settings.base import Record

DataKind = Literal["auto", "table", "transactions", "text", "image", "geo", "series"]


class Shaping(Record):
    kind: DataKind = Field(
        default="auto", description="What the file holds. For text and series, --column names the columns."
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
    latitude_column: str | None = Field(default=None, description="Geo: degrees north.")
    longitude_column: str | None = Field(default=None, description="Geo: degrees east.")
    position: float = Field(
        default=0, ge=0, le=100, description="Image: how much a pixel's place counts beside its colour; try 1."
    )


class Rollup(Record):
    """What rolling up transactions decided. A model keeps it, so that new lines are rolled up the same way."""

    parts: dict[str, str] = Field(default_factory=dict)  # the column for each part; empty leaves them to be found
    order_totals: bool = False  # whether each line repeats its order's total, which then counts once
    facts: tuple[str, ...] = ()  # columns that belong to the customer
    uncounted: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # a column's levels that void a line
    returns: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # and those that make it a return
    by_names_of_format: Literal[1, 2] | None = None  # those saved no parts; see reshape/parts_by_name.py

    @property
    def fold_emails(self) -> bool:
        """Whether an address is one customer in any case."""
        return self.by_names_of_format != 1
