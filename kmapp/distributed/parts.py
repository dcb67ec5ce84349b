"""From files to the parts that tasks work on, once they are known to be one table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kmapp.distributed import csv_parts
from kmapp.distributed import parquet_parts as parquet
from kmapp.distributed.csv_parts import CsvPart
from kmapp.distributed.files import File
from kmapp.distributed.parquet_parts import ParquetPart
from kmapp.distributed.scheduler import Workers
from kmapp.errors import InputError
from kmapp.io.read import WORKBOOKS
from kmapp.phrases import listed
from kmapp.settings import Reading

Part = ParquetPart | CsvPart


def split(workers: Workers, files: list[File], reading: Reading) -> Sequence[Part]:
    """Parts depend on the files alone, never on the cluster."""
    by_start = {file.start(4): file.path for file in reversed(files) if file.size}
    if workbook := next(filter(None, map(by_start.get, WORKBOOKS)), None):
        raise InputError(f"'{workbook}' is a workbook, which cannot be read in parts. Leave out --scheduler.")
    if b"PAR1" not in by_start:
        return _text_parts(workers, files, reading)
    if other := next((path for start, path in by_start.items() if start != b"PAR1"), None):
        raise InputError(f"'{by_start[b'PAR1']}' is Parquet and '{other}' is not. Name files of one format.")
    work = partial(parquet.parquet_parts, part_cells=parquet.PART_CELLS, batch_cells=parquet.BATCH_CELLS)
    parts = [part for some in workers.each("Looking at the files", work, files) for part in some]
    _require_same_columns([(part.file, part.schema.names) for part in parts])
    schema = parquet.common_schema(parts)
    return [replace(part, schema=schema) for part in parts]


def _text_parts(workers: Workers, files: list[File], reading: Reading) -> list[CsvPart]:
    work = partial(csv_parts.csv_parts, reading=reading, part_bytes=csv_parts.PART_BYTES)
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
