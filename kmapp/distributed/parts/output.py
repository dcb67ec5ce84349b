"""Labelled rows, written part by part into a hidden folder that takes the output's name only once it is complete."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kmapp.distributed.parts.files import File, would_be_read
from kmapp.errors import InputError

MARKER = "_KMAPP_COMPLETE"

_PART_NAME = re.compile(r"part-\d+\.parquet")


@dataclass(frozen=True)
class Draft:
    folder: Path
    format: str  # csv or parquet

    def path(self, part: int) -> Path:
        return self.folder / f"part-{part:06}.{self.format}"


def check_output(out: Path, pattern: str | Path, files: list[File]) -> None:
    """Before the work, so that nobody waits for an output that cannot be written."""
    target = out.resolve()
    if out.suffix.lower() not in (".csv", ".parquet", ""):
        raise InputError(f"'{out.name}' cannot be written in parts. End the name in .parquet or .csv.")
    written = [target] if _is_csv(out) else [target, target / "part-000000.parquet"]
    if any(would_be_read(path, pattern) for path in written) or any(
        file.path.resolve().is_relative_to(target) for file in files
    ):
        raise InputError(f"'{out}' is among the files that '{pattern}' names. Write the output somewhere else.")
    if not target.parent.is_dir():
        raise InputError(f"'{out}' cannot be written: its folder does not exist. Create it, or choose another.")
    _require_replaceable(out)


def _is_csv(out: Path) -> bool:
    return out.suffix.lower() == ".csv"


def _require_replaceable(out: Path) -> None:
    if out.is_dir():
        names = {path.name for path in out.iterdir()}
        ours = not names or (MARKER in names and all(map(_PART_NAME.fullmatch, names - {MARKER})))
        if _is_csv(out) or not ours:
            raise InputError(f"'{out}' is a folder that holds more than an earlier output. Choose another name.")
    elif out.exists() and not (out.is_file() and out.suffix):
        raise InputError(f"'{out}' exists, and is not an earlier output. Choose another name.")


@contextmanager
def drafting(out: Path | None) -> Iterator[Draft | None]:
    """An earlier output stays untouched until the block has ended without an error."""
    if out is None:
        yield None
        return
    target = out.resolve()
    draft = Draft(target.parent / f".kmapp-{secrets.token_hex(6)}.tmp", "csv" if _is_csv(out) else "parquet")
    try:
        with writing(out):
            draft.folder.mkdir(0o700 if target.exists() and not target.stat().st_mode & 0o77 else 0o777)
        yield draft
        _require_replaceable(out)
        with writing(out):
            (_join if _is_csv(out) else _publish)(draft, target)
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)


@contextmanager
def writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"'{out}' cannot be written: {error.strerror or error}. Choose a place with room that every worker sees."
        ) from None


def _join(draft: Draft, target: Path) -> None:
    first, *others = sorted(draft.folder.glob("part-*.csv"))
    with first.open("ab") as whole:
        for path in others:
            with path.open("rb") as part:
                shutil.copyfileobj(part, whole, 2**22)
            path.unlink()
    if target.exists():
        shutil.copymode(target, first)
    first.replace(target)


def _publish(draft: Draft, target: Path) -> None:
    whole = draft.folder / "whole"  # a worker that was given up for dead may still write beside it, never in it
    whole.mkdir()
    for path in draft.folder.glob("part-*.parquet"):
        path.rename(whole / path.name)
    (whole / MARKER).touch()
    if target.exists():
        whole.chmod(target.stat().st_mode & 0o777 | (target.stat().st_mode & 0o444) >> 2)
    earlier = target.rename(draft.folder / "earlier") if target.exists() else None
    try:
        whole.rename(target)
    except BaseException:
        if earlier:
            earlier.rename(target)
        raise
