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
    """What a presenter may choose about a report. `Analysis.report` takes these as keywords.

    Parameters
    ----------
    title : str, default ""
        The cover's title. By default it counts the rows and the segments.
    leave_out : tuple of str, default ()
        Sections to drop from the slides: "headline", "sizes", "segments", "comparison", "map", "trust" or
        "appendix". The workbook keeps everything.
    show_rows : bool, default False
        Let slides name, draw and quote individual rows, and give the figures of very small segments.
    rows_are : str, default ""
        What slides call the rows, in the plural. By default it comes from the column that names them.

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
