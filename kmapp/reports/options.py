"""What a presenter may choose about a report."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from kmapp.settings.base import Record

Section = Literal["headline", "outcomes", "sizes", "segments", "comparison", "map", "trust", "actions", "appendix"]

SECTIONS: dict[Section, str] = {
    "headline": "Main findings",
    "outcomes": "Outcomes",
    "sizes": "Size and value",
    "segments": "The segments",
    "comparison": "Side by side",
    "map": "The map",
    "trust": "How far to trust it",
    "actions": "Where to act",
    "appendix": "Appendix",
}
LONGEST_TITLE, LONGEST_NOUN = 150, 24


def _slide_key(key: str) -> str:
    if not re.fullmatch(rf"({'|'.join(SECTIONS)}|segment-\d+)(\.\d+)?", key):
        raise ValueError(f"Call a slide {', '.join(SECTIONS)} or segment-1, and add .2 for the second of its kind")
    return key


SlideKey = Annotated[str, AfterValidator(_slide_key)]


class ReportOptions(Record):
    """What a presenter may choose about a report. `Analysis.report` takes these as keywords.

    Parameters
    ----------
    title : str, default ""
        The cover's title. By default it counts the rows and the segments.
    leave_out : tuple of str, default ()
        Sections to drop from the slides: "headline", "outcomes", "sizes", "segments", "comparison", "map", "trust",
        "actions" or "appendix". The workbook keeps everything.
    show_rows : bool, default False
        Let slides name, draw and quote individual rows, and give the figures of very small segments.
    rows_are : str, default ""
        What slides call the rows, in the plural. By default it comes from the column that names them.
    compare : tuple of str, default ()
        The columns that the side-by-side slides show. By default, those that separate best.
    order : tuple of str, default ()
        Slides to put first, by key: a section's name, "segment-3", or for a section's second slide "comparison.2".
    hide : tuple of str, default ()
        Slides to drop, by key.
    headlines : dict, default {}
        Your own headlines, by a slide's key or by the automatic headline that they replace.

    Examples
    --------
    >>> import kmapp
    >>> from kmapp.reports import ReportOptions, build_report
    >>> analysis = kmapp.analyze(kmapp.load_sample("iris"), k=3)
    >>> report = build_report(analysis, ReportOptions(rows_are="flowers", leave_out=("map", "appendix")))
    >>> report.title
    '150 flowers in 3 segments'
    >>> report.slides[-1].section
    'trust'
    """

    title: str = Field(default="", max_length=LONGEST_TITLE, description="The report's title.")
    leave_out: tuple[Section, ...] = Field(default=(), description="A section to leave out of the slides.")
    show_rows: bool = Field(default=False, description="Let slides show individual rows and their labels.")
    rows_are: str = Field(default="", max_length=LONGEST_NOUN, description="What slides call the rows: 'stores'.")
    compare: tuple[str, ...] = Field(default=(), description="A column for the side-by-side slides.")
    order: tuple[SlideKey, ...] = Field(default=(), description="A slide to put first: sizes, segment-3, comparison.2.")
    hide: tuple[SlideKey, ...] = Field(default=(), description="A slide to drop, called as in --order.")
    headlines: dict[str, str] = Field(default_factory=dict, description="Your own headline, as SLIDE=TEXT.")
