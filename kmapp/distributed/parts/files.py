"""The files that a pattern names, and the stretch of raw rows that every later step works on."""

import glob
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa

from kmapp.errors import InputError, Notice
from kmapp.io import Decisions, Table
from kmapp.io.formats.parquet import from_arrow
from kmapp.io.frames import raw_column
from kmapp.io.schema.fields import Schema
from kmapp.io.schema.parse import apply_schema
from kmapp.io.schema.raw import RawColumn, Source

_ENDINGS = (".parquet", ".pq", ".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz")


@dataclass(frozen=True)
class File:
    path: Path
    size: int
    modified: int

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            with path.open("rb"):
                return cls(path, path.stat().st_size, path.stat().st_mtime_ns)
        except OSError as error:
            raise InputError(
                f"'{path}' cannot be opened: {error.strerror}. Every worker must see the files at the same path."
            ) from None

    def require_unchanged(self) -> None:
        """The files are read several times, and each pass must see the same rows."""
        if self.at(self.path) != self:
            raise InputError(f"'{self.path}' changed while it was being read. Run again once it is complete.")

    def start(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows as they are stored: with Parquet's own types, or as text."""

    cells: pa.Table
    source: Source
    headers: dict[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return len(self.source.lines)

    def column(self, name: str) -> RawColumn:
        if self.cells.schema.get_field_index(name) < 0:  # a column with no name, which only some lines have
            return RawColumn(name, pa.nulls(len(self), pa.string()), self.source)
        if self.source.separator:
            return RawColumn(name, self.cells[name], self.source, self.headers.get(name))
        return raw_column(name, self.stored(name), self.source, copy=False)

    def stored(self, name: str) -> pd.Series:
        cells = self.cells[name]
        if pa.types.is_floating(cells.type):  # most columns, and converting a table takes far longer
            return pd.Series(cells.to_numpy(), copy=False)
        return from_arrow(self.cells.select([name]))[name]

    def table(self, schema: Schema) -> Table:
        return apply_schema("part", [self.column(field.name) for field in schema.fields], schema, Decisions())


def find_files(pattern: str | Path) -> list[File]:
    """A file, a folder's tables, or what a glob matches; part-2 comes before part-10."""
    path = Path(pattern).expanduser().absolute()
    if path.is_file():
        return [File.at(path)]
    if path.is_dir():
        found = [one for one in path.rglob("*") if one.name.lower().endswith(_ENDINGS)]
        found = [one for one in found if not any(name[0] in "._" for name in one.relative_to(path).parts)]
    else:
        found = [Path(one) for one in glob.glob(str(Path(pattern).expanduser()), recursive=True)]  # noqa: PTH207
        found = [one.absolute() for one in found if one.name[0] != "_"]
    if not (found := [one for one in found if one.is_file()]):
        raise InputError(f"'{pattern}' names no Parquet or CSV file. Check the path.")
    return [File.at(one) for one in sorted(found, key=_natural)]


def would_be_read(path: Path, pattern: str | Path) -> bool:
    """Whether the pattern could name this file, now or once it is written."""
    given = Path(pattern).expanduser().resolve()
    if path.is_relative_to(given):
        return True
    as_deep = "**" in given.parts or len(path.parts) == len(given.parts)
    return as_deep and fnmatch(str(path), str(given).replace("**/", "*"))


def _natural(path: Path) -> tuple[list[int | str], str]:
    return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"([0-9]+)", str(path)))], str(path)
