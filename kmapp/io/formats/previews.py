"""How a text file's own words look in each encoding, since no detector is sure of a table that is mostly digits."""

import re
from collections.abc import Iterable
from pathlib import Path

_LOOKED_AT_BYTES = 2**22
_MOST_CELLS, _LONGEST = 4, 70
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_CELL_BREAK = re.compile(r'[,;\t|"]')


def start_of(source: bytes | Path) -> bytes:
    """Nothing, if a file that was read earlier has gone since."""
    if isinstance(source, bytes):
        return source
    try:
        with source.open("rb") as file:
            return file.read(_LOOKED_AT_BYTES)
    except OSError:
        return b""


def encoding_previews(data: bytes, encodings: Iterable[str]) -> dict[str, str]:
    """The cells that differ, from the first line that has any: usually the header. Each look is listed once."""
    found = _BEYOND_ASCII.search(data, 0, _LOOKED_AT_BYTES)
    if not found or b"\0" in data[:_LOOKED_AT_BYTES]:  # a packed file's bytes are not its text
        return {}
    start = max(data.rfind(ending, 0, found.start()) for ending in (b"\n", b"\r")) + 1
    line = data[start : start + _LOOKED_AT_BYTES].splitlines()[0]
    encoding_of: dict[str, str] = {}
    for encoding in encodings:
        try:
            cells = [cell.strip() for cell in _CELL_BREAK.split(line.decode(encoding)) if not cell.isascii()]
        except UnicodeError:
            continue
        encoding_of.setdefault(" · ".join(cells[:_MOST_CELLS])[:_LONGEST], encoding)
    return {encoding: preview for preview, encoding in encoding_of.items()}
