"""The Schema: for each column, how one cell is read, whatever the other cells hold."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field

from kmapp.settings.base import Record
from kmapp.settings.reading import DateOrder, Decimal

UNKNOWN = ""  # the separator of a model from a release that did not record it


class _Named(Record):
    name: str
    header: str | None = None  # as the file has it, where that is not the name; "" for a column that had none
    label: str = ""  # what the column means, such as the text of a survey's question


class NumberField(_Named):
    """A cell is read with the only decimal mark that fits it. `decimal` settles those that fit both, as 1.234 does."""

    type: Literal["number"] = "number"
    decimal: Decimal = "."
    units: tuple[str, ...] = ()  # that the cells carried; if there are any, a cell in another is not read
    shorthand: bool = True  # whether $1.2K, 9 months, 78,- and the accountant's dash are numbers
    limits: bool = True  # whether <0.05 and >2400 are those numbers
    durations: bool = False  # whether 3:12 is 3.2, and 1:03:12 is 63.2
    negative: Literal["DR", "CR"] = "DR"  # the side of a ledger that is below zero
    multiples: str = ""  # the letters of KMB that multiply even where a cell alone leaves that open, as in 12B
    whole: bool = False  # no value had a fraction
    plain: bool = True  # every cell was stored as a number, or spelt as a program would
    value_labels: dict[float, str] = Field(default_factory=dict)  # the answer that each code stands for
    missing_codes: tuple[float, ...] = ()  # that the file declares. They are read as they are; preparing blanks them.
    is_weight: bool = False  # the file says that its rows are weighted by this column

    @property
    def codes_by_label(self) -> dict[str, float]:
        """A cell that is a label, once trimmed, is read as its code. One that is a plain number is a code already."""
        labelled = reversed(self.value_labels.items())  # so that the first of two codes with one label wins
        return {label: code for code, label in labelled if not re.fullmatch(r"-?\d+(\.\d*)?", label)}


class DateField(_Named):
    type: Literal["date"] = "date"
    order: DateOrder | None = None  # None if no cell showed one, as ISO dates do not


class FlagField(_Named):
    """Read as text with the levels True and False, which 1 and 0 match too."""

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
    code_page: str | None = None  # its encoding, unless that was Unicode

    @property
    def by_name(self) -> dict[str, ColumnField]:
        return {field.name: field for field in self.fields}

    def only(self, names: Iterable[str]) -> Self:
        fields = self.by_name
        return self.model_copy(update={"fields": tuple(fields[name] for name in names if name in fields)})

    def matched(self, present: Iterable[str]) -> dict[str, str]:
        """A table's column for each field: its exact name, or the one that differs only in case and blanks."""
        present, fields = set(present), self.by_name
        others = defaultdict(list)
        for name in present - fields.keys():
            others[loose_name(name)].append(name)
        candidates = {name: [name] if name in present else others[loose_name(name)] for name in fields}
        return {name: found[0] for name, found in candidates.items() if len(found) == 1}


def loose_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
