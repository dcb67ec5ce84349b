"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from kmapp import progress
from kmapp.cli.options import chosen, setting_options
from kmapp.errors import InputError

FILE = click.Path(path_type=Path)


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
        from kmapp.cli.text import printable

        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)


def _refuse_overwriting(inputs: list[Path], outputs: list[Path | None]) -> None:
    """Before the work, so that nobody waits for a file that cannot be written."""
    taken = [path.resolve() for path in inputs]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"'{path}' is already read or written by this command. Choose another name.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"'{path}' cannot be written: its folder does not exist. Create it, or choose another.")
        taken.append(path.resolve())


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kmapp")
@click.pass_context
def main(context: click.Context) -> None:
    """Find and explain the segments in a table. With no command, open the app."""
    if context.invoked_subcommand is None:
        context.invoke(app)


@main.command()
@click.argument("file", type=FILE, required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="The first free one from 8501 by default.")
@click.option("--browser/--no-browser", default=True, help="Whether to open a browser tab.")
def app(file: Path | None, port: int | None, browser: bool) -> None:
    """Open the app in a browser, optionally on FILE."""
    from kmapp.ui.launch import launch

    with _working():
        launch(file, port, browser)


@main.command()
@click.argument("file", type=FILE)
@click.option("--out", type=FILE, help="Write every row with its segment: .csv, .xlsx or .parquet.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@setting_options
def cluster(file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Segment the table in FILE and print a summary."""
    from kmapp.analysis import analyze
    from kmapp.cli.text import readable_summary
    from kmapp.data.export import format_of, write_table

    with _working():
        _refuse_overwriting([file], [out])
        if out:
            format_of(out)
        analysis = analyze(file, **chosen(options))
        printed = json.dumps(analysis.summary(), indent=2) if as_json else readable_summary(analysis)
        if out:
            write_table(analysis.labelled(), out)
    click.echo(printed)
