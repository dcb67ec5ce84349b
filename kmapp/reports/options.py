"""What a presenter may choose about a report."""

from typing import Literal

from pydantic import Field

from kmapp.settings.base import Record

Section = Literal["headline", "sizes", "segments", "comparison", "map", "trust", "appendix"]

SECTIONS: dict[Section, str] = {
    "headline": "Main findings",
    "sizes": "Size and value",
    "segments": "The segments",
    "comparison": "Side by side",
    "map": "The map",
    "trust": "How far to trust it",
    "appendix": "Appendix",
}
LONGEST_TITLE, LONGEST_NOUN = 150, 24


class ReportOptions(Record):
    title: str = Field(default="", max_length=LONGEST_TITLE, description="The report's title.")
    leave_out: tuple[Section, ...] = Field(default=(), description="A section to leave out of the slides.")
    show_rows: bool = Field(default=False, description="Let slides show individual rows and their labels.")
    rows_are: str = Field(default="", max_length=LONGEST_NOUN, description="What slides call the rows: 'stores'.")
