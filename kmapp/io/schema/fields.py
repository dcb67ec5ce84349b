"""The Schema: for each column, how one cell is read, whatever the other cells hold."""

from typing import Annotated, Literal

from pydantic import Field

from kmapp.settings.base import Record
from kmapp.settings.reading import DateOrder, Decimal


class _Named(Record):
    name: str
    header: str | None = None  # as the file has it, where that is not the name; "" for a column that had none
    label: str = ""  # what the column means, such as the text of a survey's question


class NumberField(_Named):
    """A cell is read with the only decimal mark that fits it. `decimal` settles those that fit both, as 1.234 does."""

    type: Literal["number"] = "number"
    decimal: Decimal = "."
    units: tuple[str, ...] = ()  # that the cells carried; if there are any, a cell in another is not read
    shorthand: bool = True  # whether $1.2K, 9 months and the accountant's dash are numbers
    multiples: str = ""  # the letters of KMB that multiply even where a cell alone leaves that open, as in 12B
    whole: bool = False  # no value had a fraction
    plain: bool = True  # every cell was stored as a number, or spelt as a program would


class DateField(_Named):
    type: Literal["date"] = "date"
    order: DateOrder | None = None  # None if no cell showed one, as ISO dates do not


class FlagField(_Named):
    """True or false, in any case, or 1 or 0."""

    type: Literal["flag"] = "flag"


class TextField(_Named):
    """A cell is trimmed and, unless verbatim, has its accents composed and its no-break spaces made plain.

    It is then missing if it is among `missing`, and otherwise takes its entry in `spellings`, if it has one.
    If it is still none of `levels`, it joins the one level that differs from it only in case, or is the same number.
    """

    type: Literal["text"] = "text"
    verbatim: bool = False
    missing: tuple[str, ...] = ("",)
    spellings: dict[str, str] = Field(default_factory=dict)
    levels: tuple[str, ...] = ()


ColumnField = NumberField | DateField | FlagField | TextField


class Schema(Record):
    fields: tuple[Annotated[ColumnField, Field(discriminator="type")], ...] = ()
    separator: str | None = None  # of the file that it was inferred from

    @property
    def by_name(self) -> dict[str, ColumnField]:
        return {field.name: field for field in self.fields}
