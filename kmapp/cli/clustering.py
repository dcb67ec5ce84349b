"""What `kmapp cluster` does once its options are understood."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kmapp.analysis import Analysis
from kmapp.analysis.saving import cannot_score
from kmapp.analysis.text import readable_summary, readable_typing_tool
from kmapp.errors import InputError
from kmapp.io.write import format_of, to_bytes, write_into
from kmapp.io.write.excel import require_room
from kmapp.io.write.together import Content, drafted, write_together
from kmapp.methods import METHODS
from kmapp.model import Model
from kmapp.reports import FORMATS, ReportOptions, build_report, render
from kmapp.reports.report import Report
from kmapp.reshape import open_table
from kmapp.segments.value import value_columns
from kmapp.settings import Settings
from kmapp.settings.spelling import Within
from kmapp.typing_tool.tool import require_workbook

if TYPE_CHECKING:
    from kmapp.distributed.result import Result


@dataclass(frozen=True)
class Wanted:
    out: Path | None
    distances: bool
    model: Path | None
    reports: tuple[Path, ...]
    about: ReportOptions
    as_json: bool
    typing_tool: Path | None = None
    questions: int | None = None
    crosstab: Path | None = None
    template: bytes | None = None
    remarks: dict[int, dict[str, Any]] = field(default_factory=dict)  # by segment number
    value: tuple[str, ...] = ()

    @property
    def picture(self) -> bool:
        return self.out is not None and self.out.suffix.lower() == ".png"


def run(file: Path, settings: Settings, wanted: Wanted, scheduler: str | None, withins: Sequence[Within] = ()) -> str:
    """Refuses what it can before the work, and replaces every file or none. Returns what to print."""
    for path in wanted.reports:
        if path.suffix[1:].lower() not in FORMATS:
            raise InputError(f"The report '{path.name}' cannot be written. End the name in .html, .pptx or .xlsx.")
    if wanted.model and not withins and not METHODS[settings.fitting.method].scores:
        raise InputError(cannot_score(settings), option="method")
    if wanted.typing_tool:
        require_workbook(wanted.typing_tool)
    elif wanted.questions is not None:
        raise InputError("--questions is for a typing tool. Name its file too: --typing-tool tool.xlsx.")
    if scheduler and (wanted.typing_tool or wanted.crosstab):
        raise InputError("A typing tool or a crosstab file is not made on a scheduler. Leave out --scheduler.")
    if scheduler and (wanted.remarks or wanted.value):
        raise InputError("Names, notes, actions and the value column are not set on a scheduler. Leave them out.")
    if withins and scheduler:
        raise InputError("--within cannot run on a scheduler. Write the rows with --out, and cluster that segment's.")
    return _on_dask(file, settings, wanted, scheduler) if scheduler else _in_memory(file, settings, wanted, withins)


def _in_memory(file: Path, settings: Settings, wanted: Wanted, withins: Sequence[Within]) -> str:
    format = format_of(wanted.out) if wanted.out and not wanted.picture else None
    crosstab_format = format_of(wanted.crosstab) if wanted.crosstab else ""
    analysis = Analysis(open_table(file, settings), settings)
    for segment, options in withins:
        analysis = analysis.within(segment, **options)
    analysis = _edited(analysis, wanted)
    if format == "xlsx":
        require_room(*analysis.table.frame.shape)
    summary = analysis.summary()
    printed = json.dumps(summary, indent=2) if wanted.as_json else readable_summary(analysis, summary, analysis.notices)
    files = _model_and_reports(wanted, lambda: analysis.model, lambda: build_report(analysis, wanted.about))
    if wanted.out:
        files[wanted.out] = (
            partial(write_into, analysis.labelled(wanted.distances), format) if format else _picture(analysis)
        )
    if wanted.crosstab:
        files[wanted.crosstab] = to_bytes(analysis.crosstab(), crosstab_format)
    if wanted.typing_tool:
        tool = analysis.typing_tool(wanted.questions)
        files[wanted.typing_tool] = tool.to_excel()
        if wanted.as_json:
            asked = {"columns": tool.columns, "accuracy": tool.accuracy}
            printed = json.dumps(summary | {"typing_tool": asked}, indent=2)
        else:
            printed += f"\n\n{readable_typing_tool(tool)}"
    write_together(files)
    return printed


def _edited(analysis: Analysis, wanted: Wanted) -> Analysis:
    for segment, texts in wanted.remarks.items():
        analysis = analysis.with_edits(segment, **texts)
    for column in filter(None, wanted.value):
        if not value_columns(analysis.fit.profiles, column):
            raise InputError(f"'{column}' cannot be the value: it is no column of amounts that is fitted or described.")
    return analysis.with_edits(value_column=wanted.value) if wanted.value else analysis


def _picture(analysis: Analysis) -> bytes:
    from kmapp.reshape.image import as_png, recoloured

    return as_png(recoloured(analysis.table, analysis.segments))


def _on_dask(file: Path, settings: Settings, wanted: Wanted, scheduler: str) -> str:
    from kmapp.distributed import cluster_files

    if wanted.distances:
        raise InputError("Distances to every centre are not written on a scheduler. Leave out one of the two options.")
    with ExitStack() as after_the_rows:

        def draft_the_rest(result: "Result") -> None:
            files = _model_and_reports(wanted, lambda: result.model, lambda: result.report(wanted.about))
            after_the_rows.enter_context(drafted(files))

        result = cluster_files(file, settings, scheduler, wanted.out, before_output=draft_the_rest)
    return json.dumps(result.summary(), indent=2) if wanted.as_json else result.text()


def _model_and_reports(wanted: Wanted, model: Callable[[], Model], report: Callable[[], Report]) -> dict[Path, Content]:
    files: dict[Path, Content] = {wanted.model: model().to_json().encode()} if wanted.model else {}
    if wanted.reports:
        told = report()
        files |= {path: render(told, path.suffix[1:].lower(), wanted.template) for path in wanted.reports}
    return files
