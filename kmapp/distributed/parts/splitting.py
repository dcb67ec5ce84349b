"""From files to the parts that tasks work on, once they are known to be one table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kmapp.distributed.parts import parquet, text
from kmapp.distributed.parts.files import File
from kmapp.distributed.parts.parquet import ParquetPart
from kmapp.distributed.parts.text import CsvPart
from kmapp.distributed.scheduler import Workers
from kmapp.errors import InputError
from kmapp.io.formats import format_of
from kmapp.phrases import listed
from kmapp.settings import Reading

Part = ParquetPart | CsvPart

_SIGNATURE_BYTES = 4096


def split(workers: Workers, files: list[File], reading: Reading, known: tuple[str, ...] = ()) -> Sequence[Part]:
    """Parts depend on the files alone, never on the cluster. `known` are the columns of a saved model."""
    formats = {format_of(file.start(_SIGNATURE_BYTES)): file.path for file in reversed(files) if file.size}
    for file in (file for file in files if file.size and file.start(2) != text.GZIP):
        if format_of(file.start(_SIGNATURE_BYTES)) not in ("parquet", "text"):
            raise InputError(f"'{file.path}' is neither Parquet nor CSV, so it has no parts. Leave out --scheduler.")
    if (first := formats.pop("parquet", None)) is None:
        return _text_parts(workers, files, reading, known)
    for other in formats.values():
        raise InputError(f"'{first}' is Parquet and '{other}' is not. Name files of one format.")
    work = partial(parquet.parquet_parts, part_cells=parquet.PART_CELLS, batch_cells=parquet.BATCH_CELLS)
    parts = [part for some in workers.each("Looking at the files", work, files) for part in some]
    _require_same_columns([(part.file, part.schema.names) for part in parts])
    schema = parquet.common_schema(parts)
    return [replace(part, schema=schema) for part in parts]


def _text_parts(workers: Workers, files: list[File], reading: Reading, known: tuple[str, ...]) -> list[CsvPart]:
    work = partial(text.csv_parts, reading=reading, part_bytes=text.PART_BYTES, known=known)
    parts = [part for some in workers.each("Looking at the files", work, files) for part in some]
    _require_same_columns([(part.file, part.names) for part in parts])
    return parts


def _require_same_columns(columns: list[tuple[File, Sequence[str]]]) -> None:
    if not columns:
        raise InputError("The files have no rows. Give some with values in them.")
    first, expected = columns[0]
    for file, names in columns:
        if set(names) != set(expected):
            lacks, adds = ([name for name in a if name not in b] for a, b in ((expected, names), (names, expected)))
            told = [f"{verb} {listed(some)}" for verb, some in (("lacks", lacks), ("adds", adds)) if some]
            raise InputError(
                f"'{file.path}' {' and '.join(told)}, compared with '{first.path}'. Give every part the same columns."
            )
