"""A photograph as points in colour space, and those points as a picture again."""

import base64
import io
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image

from kmapp.teaching.replay.frames import Frame

SIZE = (300, 200)  # the board's proportions
CREDIT = "Photograph: danielbuechele on Flickr, CC BY 2.0, made smaller."


@cache
def pixels() -> np.ndarray:
    """Red, green and blue, of the picture that comes with scikit-learn."""
    with files("sklearn.datasets.images").joinpath("china.jpg").open("rb") as file:
        return np.asarray(Image.open(file).resize(SIZE, Image.Resampling.LANCZOS), float).reshape(-1, 3)


def photo_address(frame: Frame) -> str | None:
    """Each pixel in its centre's colour, once it has a centre."""
    if frame.inertia is None:
        return None
    image = Image.frombytes("P", SIZE, frame.labels.astype(np.uint8).tobytes())
    image.putpalette(_bytes(frame.centers))
    return _address(image, "png")


def swatches(frame: Frame) -> list[str]:
    return [f"#{_bytes(center).hex()}" for center in frame.centers]


@cache
def original_address() -> str:
    return _address(Image.frombytes("RGB", SIZE, _bytes(pixels())), "jpeg", quality=90)


def _bytes(colours: np.ndarray) -> bytes:
    return colours.round().astype(np.uint8).tobytes()


def _address(image: Image.Image, format: str, **options: int) -> str:
    image.save(buffer := io.BytesIO(), format, **options)
    return f"data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"
