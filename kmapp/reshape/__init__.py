"""Table -> Table, where a row comes to mean something else."""

import hashlib
from dataclasses import replace
from typing import Any

from kmapp.errors import InputError
from kmapp.io import Table, read_table
from kmapp.reshape.transactions import rolled_up
from kmapp.settings import Settings, Shaping

__all__ = ["open_table"]


def open_table(source: Any, settings: Settings, *, name: str | None = None) -> Table:
    """Read, then reshape. A Table that was opened with other settings is reshaped afresh from what was read."""
    table, shaping = read_table(source, settings.reading, name=name), settings.shaping
    if table.shaping == shaping:
        return table
    read = table.origin or table
    _check_kind(read, shaping)
    if shaping == Shaping():
        return read
    digest = hashlib.sha256((read.digest + shaping.model_dump_json()).encode()).hexdigest()
    reshaped = rolled_up(read, shaping) if shaping.kind == "transactions" else read
    return replace(reshaped, digest=digest, shaping=shaping, origin=read)


def _check_kind(table: Table, shaping: Shaping) -> None:
    if table.picture and shaping.kind not in ("auto", "image"):
        raise InputError(f"'{table.name}' is an image, so its kind cannot be '{shaping.kind}'. Leave the kind out.")
    if not table.picture and (shaping.kind == "image" or shaping.position):
        raise InputError(f"'{table.name}' is not an image. Open a PNG, JPEG, WebP, GIF, BMP or TIFF file.")
    for option, value in shaping:
        kind = "geo" if option in ("latitude_column", "longitude_column") else "transactions"
        if option.endswith("_column") and value is not None and shaping.kind != kind:
            raise InputError(f"The {option.replace('_', ' ')} is only for the kind '{kind}'. Add --kind {kind}.")
