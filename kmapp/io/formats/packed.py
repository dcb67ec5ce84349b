"""A table inside a gzip file."""

import gzip
import io
import zlib

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats import Content, format_of, read_content
from kmapp.settings import Reading


def read(data: bytes, reading: Reading) -> Content:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            size = 0
            while block := file.read(2**22):  # measured first, so that a refusal takes no memory
                limits.check_bytes(size := size + len(block))
        inner = gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Download or pack it again.") from None
    if format_of(inner) == "packed":
        raise InputError("The file is packed twice. Unpack it once, and read that.")
    return read_content(inner, reading)
