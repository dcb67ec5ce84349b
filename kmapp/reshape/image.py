"""From the segments of an image's table back to a picture."""

import io
from typing import TYPE_CHECKING

import numpy as np

from kmapp.engine.compiled.threads import each
from kmapp.engine.rows import assigned
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.io.formats.picture import COLOURS, PLACES, pixel_rows
from kmapp.io.table import Picture
from kmapp.progress import report

if TYPE_CHECKING:
    from PIL.Image import Image

_BLOCK = 2**16  # pixels


def pixel_weights(table: Table) -> dict[str, float]:
    """The fitted columns. At a position of 1, crossing the longer side counts as much as one colour's full range."""
    weights = dict.fromkeys(COLOURS, 1.0)
    if table.picture and table.shaping.position:
        height, width, _ = table.picture.colours.shape
        step = table.shaping.position * 2.55 / max(width, height)
        weights |= {PLACES[0]: step * width, PLACES[1]: step * height}
    return weights


def recoloured(table: Table, segments: np.ndarray) -> "Image":
    """Every pixel in the mean colour of the nearest segment. `segments` has a cluster, or -1, for each table row."""
    from PIL import Image

    picture = _picture(table)
    if not (segments >= 0).any():
        raise InputError("No pixel is in a segment, so there are no colours to use. Choose another method.")
    weights = pixel_weights(table)
    columns, scale = tuple(weights), np.array(list(weights.values()))
    means = table.frame[list(columns)].groupby(segments).mean().loc[0:].to_numpy()
    labels = np.empty(picture.colours.shape[:2], np.uint8 if len(means) <= 256 else np.uint16)

    def assign(first: int) -> None:
        report("Recolouring the image", first / labels.size)
        rows = pixel_rows(picture, range(first, min(first + _BLOCK, labels.size)), columns)
        if len(columns) > len(COLOURS):
            rows *= scale
        labels.reshape(-1)[first : first + _BLOCK] = assigned(rows, means * scale)[0]

    each(assign, range(0, labels.size, _BLOCK))
    palette = np.rint(means[:, :3]).astype(np.uint8)
    image = Image.fromarray(labels if len(means) <= 256 else palette[labels])
    if len(means) <= 256:
        image.putpalette(palette.tobytes())
    return _dressed(image, picture)


def original(table: Table) -> "Image":
    from PIL import Image

    picture = _picture(table)
    return _dressed(Image.fromarray(picture.colours), picture)


def _picture(table: Table) -> Picture:
    if table.picture is None:
        raise InputError(f"'{table.name}' is not an image, so there is no picture to write. Write a table instead.")
    return table.picture


def _dressed(image: "Image", picture: Picture) -> "Image":
    """With the transparency and the colour profile that the picture came with."""
    from PIL import Image

    if picture.opacity is not None:
        image = image.convert("RGB")
        image.putalpha(Image.fromarray(picture.opacity))
    if picture.profile:
        image.info["icc_profile"] = picture.profile
    return image


def as_png(image: "Image") -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)  # a few percent larger than the default, in half the time
    return buffer.getvalue()
