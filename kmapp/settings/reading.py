"""Overrides for how a file is read. None means: work it out from the file."""

from typing import Literal

from pydantic import Field, field_validator

from kmapp.settings.base import Record

BLANKS, WIDE_BLANKS, ONE_COLUMN = "blanks", "wide-blanks", "none"
SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    " ": "space",
    BLANKS: "runs of blanks",
    WIDE_BLANKS: "two or more blanks",
    ONE_COLUMN: "none (one column)",
}
_SPELLINGS = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}

Decimal = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]


class Reading(Record):
    encoding: str | None = Field(default=None, description="The text encoding, such as utf-8, cp1252 or gb18030.")
    separator: str | None = Field(
        default=None,
        description="Between cells: one character, or comma, semicolon, tab, space, blanks, wide-blanks or none.",
    )
    decimal: Decimal | None = Field(default=None, description="The decimal mark; the other one groups thousands.")
    header_row: int | None = Field(
        default=None, ge=0, description="The line that holds the column names, counted from 1; 0 if there is none."
    )
    header_height: int | None = Field(
        default=None, ge=1, le=10, description="How many lines the header takes, a line of units included."
    )
    footer_rows: int | None = Field(
        default=None, ge=0, description="How many rows at the end are not data; 0 keeps totals and notes as rows."
    )
    sheet: str | None = Field(default=None, description="The workbook's sheet, by name or by number from 1.")
    date_order: DateOrder | None = Field(default=None, description="How to read a date such as 01/02/2024.")
    number_columns: tuple[str, ...] = Field(
        default=(), description="A column to read as numbers; its other cells count as missing."
    )
    text_columns: tuple[str, ...] = Field(default=(), description="A column to keep as text, as typed.")

    @field_validator("separator")
    @classmethod
    def _one_character_or_a_name(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        separator = _SPELLINGS.get(separator.lower(), separator)
        if separator in SEPARATORS or (len(separator) == 1 and separator not in '"\r\n\0'):
            return separator
        raise ValueError("Give one character, or comma, semicolon, tab, space, blanks, wide-blanks or none")

    @field_validator("sheet", mode="before")
    @classmethod
    def _sheet_by_number(cls, sheet: object) -> object:
        return str(sheet) if isinstance(sheet, int) else sheet
