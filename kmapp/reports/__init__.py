"""One Report, as slides in HTML or PowerPoint, or as an Excel workbook. Nothing heavy loads until one is made."""

from importlib import import_module
from typing import TYPE_CHECKING

from kmapp.errors import InputError
from kmapp.reports.options import ReportOptions

if TYPE_CHECKING:
    from kmapp.reports.content.findings import Analysed, Findings
    from kmapp.reports.report import Report

FORMATS = {
    "html": "text/html",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_RENDERERS = {"html": "webpage", "pptx": "powerpoint", "xlsx": "workbook"}
_DEFAULTS = ReportOptions()


def build_report(analysis: "Analysed | Findings", options: ReportOptions = _DEFAULTS) -> "Report":
    """From an Analysis, or from its `findings_of`, which may have been adjusted with `dataclasses.replace`."""
    from kmapp.reports.content.findings import Findings, findings_of
    from kmapp.reports.content.story import tell

    return tell(analysis if isinstance(analysis, Findings) else findings_of(analysis), options)


def render(report: "Report", format: str) -> bytes:
    if format not in FORMATS:
        raise InputError(f"A report cannot be written as '{format}'. End its name in .html, .pptx or .xlsx.")
    return import_module(f"{__name__}.formats.{_RENDERERS[format]}").render(report)
