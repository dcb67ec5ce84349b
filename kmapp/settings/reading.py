"""Overrides for how a file is read. None means: work it out from the file."""

from typing import Literal

from pydantic import NonNegativeInt

from kmapp.settings.base import Record


class Reading(Record):
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: NonNegativeInt | None = None  # counted from 1; 0 means that there is none
    sheet: str | None = None
