"""What `kmapp cluster` does once its options are understood."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kmapp.analysis import Analysis, analyze
from kmapp.analysis.text import readable_summary
from kmapp.errors import InputError
from kmapp.io.write import format_of, to_bytes, write_atomically
from kmapp.reports import FORMATS, ReportOptions, build_report, render
from kmapp.settings import Settings

if TYPE_CHECKING:
    from kmapp.model import Model
    from kmapp.reports.report import Report


@dataclass(frozen=True)
class Wanted:
    out: Path | None
    distances: bool
    model: Path | None
    reports: tuple[Path, ...]
    about: ReportOptions
    as_json: bool

    @property
    def picture(self) -> bool:
        return self.out is not None and self.out.suffix.lower() == ".png"


def run(file: Path, settings: Settings, wanted: Wanted, scheduler: str | None) -> str:
    """Writes the files only once all are made, so that a refusal leaves none. Returns what to print."""
    for path in wanted.reports:
        if path.suffix[1:].lower() not in FORMATS:
            raise InputError(f"The report '{path.name}' cannot be written. End the name in .html, .pptx or .xlsx.")
    summary, text, files = _on_dask(file, settings, wanted, scheduler) if scheduler else _here(file, settings, wanted)
    printed = json.dumps(summary(), indent=2) if wanted.as_json else text()
    for path, content in files.items():
        write_atomically(path, content)
    return printed


Outcome = tuple[Callable[[], object], Callable[[], str], dict[Path, bytes]]


def _here(file: Path, settings: Settings, wanted: Wanted) -> Outcome:
    if wanted.out and not wanted.picture:
        format_of(wanted.out)
    analysis = analyze(file, **settings.options())
    files = _extras(wanted, lambda: analysis.model, lambda: build_report(analysis, wanted.about))
    if wanted.out:
        files[wanted.out] = _rows(analysis, wanted, wanted.out)
    return analysis.summary, lambda: readable_summary(analysis, analysis.summary(), analysis.notices), files


def _rows(analysis: Analysis, wanted: Wanted, out: Path) -> bytes:
    if not wanted.picture:
        return to_bytes(analysis.labelled(wanted.distances), format_of(out))
    from kmapp.reshape.image import as_png, recoloured

    return as_png(recoloured(analysis.table, analysis.segments))


def _on_dask(file: Path, settings: Settings, wanted: Wanted, scheduler: str) -> Outcome:
    from kmapp.distributed import cluster_files

    if wanted.distances:
        raise InputError("Distances to every centre are not written on a scheduler. Leave out one of the two options.")
    result = cluster_files(file, settings, scheduler, wanted.out)
    return result.summary, result.text, _extras(wanted, lambda: result.model, lambda: result.report(wanted.about))


def _extras(wanted: Wanted, model: Callable[[], "Model"], report: Callable[[], "Report"]) -> dict[Path, bytes]:
    files = {wanted.model: model().to_json().encode()} if wanted.model else {}
    if wanted.reports:
        told = report()
        files |= {path: render(told, path.suffix[1:].lower()) for path in wanted.reports}
    return files
