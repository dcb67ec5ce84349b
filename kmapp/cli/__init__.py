"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import atexit
import gc
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from kmapp import progress
from kmapp.cli.options import Nested, Sectioned, by_segment, chosen, setting_options
from kmapp.errors import InputError
from kmapp.phrases import printable
from kmapp.reports import read_template
from kmapp.reports.options import ReportOptions
from kmapp.settings import FIELDS, Reading, Settings
from kmapp.settings.spelling import Within

OBJECTS_BETWEEN_COLLECTIONS = 200_000
FILE = click.Path(path_type=Path)
JSON = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="Run on Dask: local, or tcp://HOST:PORT.")


@contextmanager
def _working() -> Iterator[None]:
    """Show progress on a terminal, and turn a refusal into one message and exit code 2."""

    def show(doing: str, done: float | None) -> None:
        click.echo(f"\r\x1b[K{doing}{'' if done is None else f' {done:.0%}'}", nl=False, err=True)

    try:
        try:
            with progress.listening(show if sys.stderr.isatty() else None):
                yield
        finally:
            if sys.stderr.isatty():
                show("", None)
    except InputError as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)


def _refuse_overwriting(inputs: list[Path], outputs: list[Path | None]) -> None:
    """Before the work, so that nobody waits for a file that cannot be written."""
    taken = [path.resolve() for path in inputs]
    for path in filter(None, outputs):
        # Where a file system ignores case, Sales.xlsx and sales.xlsx are one file.
        if path.resolve() in taken or (path.exists() and any(one.exists() and path.samefile(one) for one in taken)):
            raise InputError(f"'{path}' is already read or written by this command. Choose another name.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"'{path}' cannot be written: its folder does not exist. Create it, or choose another.")
        taken.append(path.resolve())


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Windows would write redirected output in a code page, and Click would expand a quoted glob there."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        return super().main(*args, **{"windows_expand_args": False, **kwargs})

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """`kmapp FILE` is `kmapp app FILE`."""
        opens = args[0] not in self.commands and Path(args[0]).is_file()
        return super().resolve_command(ctx, ["app", *args] if opens else args)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(package_name="kmapp")
@click.pass_context
def main(context: click.Context) -> None:
    """Find and explain the segments in a table. With no command, open the app."""
    if context.invoked_subcommand in ("cluster", "score"):
        # Collecting garbage among the libraries' objects, while they load and at exit, is a quarter of a short run.
        context.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    if context.invoked_subcommand is None:
        context.invoke(app)


@main.command(cls=Sectioned)
@click.argument("file", type=FILE, required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="The first free one from 8501 by default.")
@click.option("--browser/--no-browser", default=True, help="Whether to open a browser tab.")
def app(file: Path | None, port: int | None, browser: bool) -> None:
    """Open the app in a browser, optionally on FILE."""
    from kmapp.ui.shell.launch import launch

    with _working():
        launch(file, port, browser)


@main.command(cls=Nested)
@click.argument("file", type=FILE)
@click.option(
    "--out", type=FILE, help="Write every row with its segment: .csv, .xlsx, .parquet or .sav; an image: .png."
)
@click.option("--distances", is_flag=True, help="Add each row's distance to every centre to --out.")
@click.option("--model", type=FILE, help="Save the model, to score new rows with: .json.")
@click.option(
    "--report", "reports", type=FILE, multiple=True, help="Write a report: .html, .pptx or .xlsx. Repeatable."
)
@click.option("--template", type=FILE, help="Your own .pptx or .potx, for a PowerPoint report.")
@click.option("--name", "names", multiple=True, metavar="N=TEXT", help="Name segment N. Repeatable.")
@click.option("--note", "notes", multiple=True, metavar="N=TEXT", help="A note on segment N. Repeatable.")
@click.option("--action", "actions", multiple=True, metavar="N=TEXT", help="What to do about segment N. Repeatable.")
@click.option("--value-column", "value", multiple=True, metavar="COLUMN", help="Such as revenue. Repeat it for a sum.")
@click.option("--typing-tool", type=FILE, help="Write a workbook that gives a segment from a few questions: .xlsx.")
@click.option(
    "--questions", type=int, metavar="N", help="How many the typing tool asks; by default, as few as do well."
)
@click.option("--crosstab", type=FILE, help="Write every question by segment, unformatted: .csv, .xlsx or .parquet.")
@click.option(
    "--within",
    type=int,
    multiple=True,
    metavar="N",
    help="Analyse this segment's rows afresh. The settings after it apply inside. Repeatable.",
)
@setting_options(ReportOptions.model_fields)
@JSON
@SCHEDULER
@setting_options(FIELDS)
def cluster(
    file: Path,
    out: Path | None,
    distances: bool,
    model: Path | None,
    reports: tuple[Path, ...],
    template: Path | None,
    names: tuple[str, ...],
    notes: tuple[str, ...],
    actions: tuple[str, ...],
    value: tuple[str, ...],
    typing_tool: Path | None,
    questions: int | None,
    crosstab: Path | None,
    within: list[tuple[int, dict[str, Any]]],
    as_json: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Segment the table in FILE and print a summary. With --scheduler, FILE may be a folder or a quoted glob."""
    with _working():
        _refuse_overwriting([file], [out, model, typing_tool, crosstab, *reports])
        given = chosen(options)
        about = ReportOptions.of(**{name: given.pop(name) for name in ReportOptions.model_fields if name in given})
        settings = Settings().with_options(**given)
        withins = [Within(segment, chosen(inside)) for segment, inside in within]
        from kmapp.engine.warmup import share_first_compiling

        share_first_compiling()
        from kmapp.cli.clustering import Wanted, run

        house, remarks = read_template(template, reports), by_segment(name=names, note=notes, action=actions)
        wanted = Wanted(
            out, distances, model, reports, about, as_json, typing_tool, questions, crosstab, house, remarks, value
        )
        printed = run(file, settings, wanted, scheduler, withins)
    click.echo(printed)


@main.command(cls=Sectioned)
@click.argument("model", type=FILE)
@click.argument("file", type=FILE)
@click.option("--out", type=FILE, required=True, help="Where to write the rows: .csv, .xlsx, .parquet or .sav.")
@click.option("--as-of", metavar="DATE", help="Transactions: the last day that counts; by default the file's last.")
@JSON
@SCHEDULER
@setting_options(Reading.model_fields)
def score(
    model: Path, file: Path, out: Path, as_of: str | None, as_json: bool, scheduler: str | None, **reading: Any
) -> None:
    """Assign the rows in FILE to the segments of a saved MODEL."""
    from kmapp.analysis.text import readable_scores
    from kmapp.io.write import format_of, write_table
    from kmapp.model import load_model

    with _working():
        _refuse_overwriting([model, file], [out])
        if file.suffix.lower() == ".json" and model.suffix.lower() != ".json":
            raise InputError("The model comes first: kmapp score MODEL FILE. Swap the two.")
        if scheduler and as_of:
            raise InputError("Transactions are not rolled up on Dask. Leave out --scheduler or --as-of.")
        if scheduler:
            from kmapp.distributed import score_files

            summary = score_files(model, file, scheduler, out, **chosen(reading))
        else:
            format_of(out)
            scores = load_model(model).score(file, as_of=as_of, **chosen(reading))
            write_table(scores.labelled(), out)
            summary = scores.summary()
    click.echo(json.dumps(summary, indent=2) if as_json else readable_scores(summary))


@main.command(cls=Sectioned)
@click.option("--count", type=int, default=10, show_default=True, help="How many; the five kinds take turns.")
@click.option("--seed", type=int, default=1, show_default=True, help="The sheet's number: each has other exercises.")
@click.option("--out", type=FILE, required=True, help="Where to write the sheet: .html.")
@click.option("--key", type=FILE, help="Where to write the worked key: .html.")
def exercises(count: int, seed: int, out: Path, key: Path | None) -> None:
    """Write k-means exercises to solve by hand, and their worked key."""
    from kmapp.io.write.together import write_together
    from kmapp.teaching.exercises.printing import sheet, worked_key

    with _working():
        _refuse_overwriting([], [out, key])
        makers = {path: make for path, make in [(out, sheet), (key, worked_key)] if path}
        for path in makers:
            if path.suffix.lower() not in (".html", ".htm"):
                raise InputError(f"'{path}' would hold a web page to print. End its name in .html.")
        write_together({path: make(count, seed).encode() for path, make in makers.items()})
    click.echo(printable(f"Wrote sheet {seed} to {out}" + (f", and its key to {key}." if key else ".")))


@main.command(cls=Sectioned)
@click.argument("model", type=FILE)
@click.argument("files", type=FILE, nargs=-1, required=True, metavar="BEFORE [AFTER]...")
@click.option("--out", type=FILE, help="Write every ID with what became of it: .csv, .xlsx, .parquet or .sav.")
@click.option(
    "--report", "reports", type=FILE, multiple=True, help="Write a report: .html, .pptx or .xlsx. Repeatable."
)
@click.option("--template", type=FILE, help="Your own .pptx or .potx, for a PowerPoint report.")
@click.option("--id-column", help="What rows are followed by; by default the model's row label.")
@click.option("--value-column", help="What a row is worth, or a sum as 'A + B'; by default the model's.")
@click.option("--period-column", help="One file: the column that says which period a row is of.")
@click.option("--cut", multiple=True, metavar="DATE", help="One file of transactions: a period's last day. Repeatable.")
@click.option("--period-days", type=int, metavar="N", help="Transactions: a period's length; by default the model's.")
@click.option("--between", nargs=2, metavar="FROM TO", help="The periods to compare; by default the last two.")
@JSON
@setting_options({name: ReportOptions.model_fields[name] for name in ("title", "rows_are", "show_rows")})
@setting_options(Reading.model_fields)
def moves(
    model: Path,
    files: tuple[Path, ...],
    out: Path | None,
    reports: tuple[Path, ...],
    template: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Tell who stayed, moved, arrived and left, by a saved MODEL. Give a file for each period, or one with all."""
    from kmapp.cli.moves import readable, write
    from kmapp.model import load_model

    with _working():
        for file in files:
            _refuse_overwriting([model, file], [out, *reports])
        given, house = chosen(options), read_template(template, reports)
        about = ReportOptions.of(**{name: given.pop(name) for name in ReportOptions.model_fields if name in given})
        found = load_model(model).moves(*files, **given)
        write(found, out, reports, about, house)
    click.echo(json.dumps(found.summary(), indent=2) if as_json else readable(found))


@main.command(cls=Sectioned)
@click.argument("model", type=FILE)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--table", type=FILE, help="A table whose rows can then be asked for by ID.")
@click.option("--id", "id_column", help="Its column of IDs; by default the model's row label.")
@setting_options(Reading.model_fields)
def serve(model: Path, port: int, table: Path | None, id_column: str | None, **reading: Any) -> None:
    """Answer POST /predict with a saved MODEL, on this machine only."""
    from kmapp import service
    from kmapp.model import load_model

    with _working():
        loaded = load_model(model)
        directory = service.Directory(loaded, table, id_column, **chosen(reading)) if table else None
        listener = service.listen(port)
    click.echo(f"POST rows as JSON to http://{service.HOST}:{listener.getsockname()[1]}/predict")
    service.serve(service.application(loaded, directory), listener)
