"""One Report, as slides in HTML or PowerPoint, or as an Excel workbook. Nothing heavy loads until one is made."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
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


def read_template(path: str | Path | None, reports: Sequence[str | Path]) -> bytes | None:
    """The file's bytes, once it is known to be usable for one of these reports."""
    if path is None:
        return None
    from kmapp.reports.formats.template import opened

    if not any(Path(report).suffix.lower() == ".pptx" for report in reports):
        raise InputError("A template is for PowerPoint. End a report's name in .pptx.", option="template")
    if any(Path(report).resolve() == Path(path).resolve() for report in reports):
        raise InputError("The report would replace its own template. Choose another name.", option="template")
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"The template '{path}' cannot be read: {error.strerror}.", option="template") from None
    opened(data)
    return data


def render(report: "Report", format: str, template: bytes | None = None) -> bytes:
    """`template` is a PowerPoint file, which the other formats ignore."""
    if format not in FORMATS:
        raise InputError(f"A report cannot be written as '{format}'. End its name in .html, .pptx or .xlsx.")
    renderer = import_module(f"{__name__}.formats.{_RENDERERS[format]}")
    return renderer.render(report, template) if format == "pptx" else renderer.render(report)
