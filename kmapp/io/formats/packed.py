"""A table inside a zip, gzip, bzip2 or xz file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats import Content, chosen_sheet, foreign, format_of, read_content, workbook
from kmapp.io.formats.picture import is_picture
from kmapp.settings import Reading

_STREAMS: dict[bytes, Callable[..., Any]] = {b"\x1f": gzip.open, b"B": bz2.open, b"\xfd": lzma.open}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE = re.compile(r"(?i)\.([ct]sv|dat|data|tab|xls[xmb]?|ods|parquet|jsonl?|arff|z?sav|dta|sas7bdat|xpt)$")
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX)|/$")


def read(data: bytes, reading: Reading, nested: bool = False) -> Content:
    try:
        if data.startswith(b"PK"):
            return _from_archive(data, reading, nested)
        return _inside(lambda: _STREAMS[data[:1]](io.BytesIO(data)), reading, nested)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError):
        told = "The zip, gzip or workbook file is damaged or cut short. Download or save it again."
        raise InputError(told, code="damaged") from None


def _from_archive(data: bytes, reading: Reading, nested: bool) -> Content:
    """Several files are offered like the sheets of a workbook."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    sizes = {part.filename: part.file_size for part in archive.infolist() if not _HIDDEN.search(part.filename)}
    if _WORKBOOK_PARTS & set(sizes):
        return workbook.read(data, reading)
    for what, part in foreign.ZIPPED.items():
        if any(name.startswith(part) for name in sizes):
            foreign.refuse(what)
    if not (sizes := {name: size for name, size in sizes.items() if _TABLE.search(name)} or sizes):
        raise InputError("The zip archive is empty. Choose one with a table in it.", code="empty")
    several = len(sizes) > 1
    name = chosen_sheet(sizes, reading.sheet if several else None)
    if archive.getinfo(name).flag_bits & 1:
        raise InputError("The zip archive has a password. Unpack it, and read the table inside.", code="password")
    cells, decisions = _inside(lambda: archive.open(name), reading.changed(sheet=None) if several else reading, nested)
    return cells, replace(decisions, sheet=name, sheets=tuple(sizes)) if several else decisions


def _inside(opened: Callable[[], Any], reading: Reading, nested: bool) -> Content:
    if nested:
        raise InputError("The file is packed twice. Unpack it once, and read that.", code="format")
    with opened() as file:
        size = 0
        while block := file.read(2**22):  # measured first, so that a refusal takes no memory
            limits.check_bytes(size := size + len(block))
    with opened() as file:
        data = file.read()
    if is_picture(data):
        foreign.refuse("a packed image")
    return read(data, reading, nested=True) if format_of(data) == "packed" else read_content(data, reading)
