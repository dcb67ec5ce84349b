"""An image file as a table with a row per pixel."""

import io
import re
import warnings

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import limits
from kmapp.io.table import Decisions, Picture, Table
from kmapp.phrases import count

COLOURS = ("Red", "Green", "Blue")
PLACES = ("From left", "From top")  # in percent of the width and of the height
MOST_ROWS = 40_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_SIGNATURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*", re.DOTALL)


def is_picture(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data[:12]))


def read_picture(data: bytes, name: str) -> Table:
    picture, frames = _decoded(data)
    height, width, _ = picture.colours.shape
    visible = None if picture.opacity is None else np.flatnonzero(picture.opacity)
    total = height * width if visible is None else len(visible)
    if not total:
        raise InputError("The image is transparent throughout, so it has no colours. Open another.")
    chosen = np.sort(np.random.default_rng(0).choice(total, min(total, MOST_ROWS), replace=False))
    told = [f"The image is {width:,} × {height:,} pixels, and each row is one pixel."]
    if len(chosen) < total:
        told.append(
            f"The segments are found and described on a random sample of {len(chosen):,} pixels; "
            f"in the recoloured image, all {total:,} are assigned."
        )
    if hidden := height * width - total:
        told.append(f"{count(hidden, 'transparent pixel is', 'transparent pixels are')} left out.")
    if frames:
        told.append("Only the first frame is used.")
    cells = pixel_rows(picture, chosen if visible is None else visible[chosen], (*COLOURS, *PLACES))
    frame = pd.DataFrame(cells, columns=[*COLOURS, *PLACES]).astype(dict.fromkeys(COLOURS, "int64"))
    units, notices = dict.fromkeys(PLACES, "%"), tuple(map(Notice, told))
    return Table(name, frame, units=units, notices=notices, decisions=Decisions("image"), picture=picture)


def pixel_rows(picture: Picture, pixels: np.ndarray | range, columns: tuple[str, ...]) -> np.ndarray:
    """COLOURS, or COLOURS and PLACES, for pixels that are numbered along each line from the top left."""
    height, width, _ = picture.colours.shape
    rows = np.empty((len(pixels), len(columns)))
    span = slice(pixels.start, pixels.stop) if isinstance(pixels, range) else pixels
    rows[:, :3] = picture.colours.reshape(-1, 3)[span]
    if len(columns) > 3:
        down, across = np.divmod(np.r_[span], width)
        rows[:, 3], rows[:, 4] = (across + 0.5) * (100 / width), (down + 0.5) * (100 / height)
    return rows


def _decoded(data: bytes) -> tuple[Picture, bool]:
    """Upright and in 8-bit RGB; and whether more frames follow."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # of a size that is refused just below, or of odd metadata
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            limits.check_pixels(image.width * image.height)
            frames = image.format != "MPO" and getattr(image, "is_animated", False)
            ImageOps.exif_transpose(image, in_place=True)
            profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
            if image.mode[0] in "IF":  # deep greys, which converting would clip
                greys = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
                white = 65535 if image.mode.startswith("I;16") else greys.max() or 1
                image = Image.fromarray(np.rint(greys * (255 / white)).astype(np.uint8))
            image = image.convert("RGBA") if image.has_transparency_data else image
            shows_through = image.mode == "RGBA" and image.getchannel("A").getextrema() != (255, 255)
            opacity = np.asarray(image.getchannel("A")) if shows_through else None
            return Picture(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), opacity, profile), frames
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(limits.TOO_MANY_PIXELS) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InputError("The image is damaged or cut short. Save it again as PNG or JPEG.") from None
