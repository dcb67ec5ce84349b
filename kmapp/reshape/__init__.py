"""Table -> Table, where a row comes to mean something else."""

import hashlib
from dataclasses import replace
from typing import Any

from kmapp.errors import InputError
from kmapp.io import Table, read_table
from kmapp.reshape.transactions import is_rolled_up, rolled_up
from kmapp.settings import Settings, Shaping
from kmapp.settings.shaping import Rollup

__all__ = ["open_table", "reshaped"]


def open_table(source: Any, settings: Settings, *, name: str | None = None) -> Table:
    return reshaped(read_table(source, settings.reading, name=name), settings.shaping)


def reshaped(table: Table, shaping: Shaping, saved: Rollup | None = None) -> Table:
    """A Table that was opened with other settings is reshaped afresh from what was read."""
    if table.shaping == shaping:
        return table
    read = table.origin or table
    _check_kind(read, shaping)
    if shaping == Shaping():
        return read
    digest = hashlib.sha256((read.digest + shaping.model_dump_json()).encode()).hexdigest()
    if shaping.kind == "transactions" and not is_rolled_up(read):
        table = rolled_up(read, shaping, saved)
    else:
        table = replace(read, rollup=saved)
    return replace(table, digest=digest, shaping=shaping, origin=read)


def _check_kind(table: Table, shaping: Shaping) -> None:
    if table.picture and shaping.kind not in ("auto", "image"):
        raise InputError(f"'{table.name}' is an image, so its kind cannot be '{shaping.kind}'. Leave the kind out.")
    if not table.picture and (shaping.kind == "image" or shaping.position):
        raise InputError(f"'{table.name}' is not an image. Open a PNG, JPEG, WebP, GIF, BMP or TIFF file.")
    for option, value in shaping:
        kind = "geo" if option in ("latitude_column", "longitude_column") else "transactions"
        is_of_a_kind = option.endswith("_column") or option in ("as_of", "period_days")
        if is_of_a_kind and value is not None and shaping.kind != kind:
            raise InputError(f"The {option.replace('_', ' ')} is only for the kind '{kind}'. Add --kind {kind}.")
