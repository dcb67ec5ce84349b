"""How a text file's own words look in each encoding, since no detector is sure of a table that is mostly digits."""

import re
from collections.abc import Iterable
from pathlib import Path

_LOOKED_AT_BYTES = 2**22
_MOST_CELLS, _LONGEST = 4, 70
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
    start = data[:_LOOKED_AT_BYTES]
    if start.isascii() or b"\0" in start:  # a packed file's bytes are not its text
        return {}
    line = next(line for line in start.splitlines() if not line.isascii())
    encoding_of: dict[str, str] = {}
    for encoding in encodings:
        try:
            cells = [cell.strip() for cell in _CELL_BREAK.split(line.decode(encoding)) if not cell.isascii()]
        except UnicodeError:
            continue
        encoding_of.setdefault(" · ".join(cells[:_MOST_CELLS])[:_LONGEST], encoding)
    return {encoding: preview for preview, encoding in encoding_of.items()}
