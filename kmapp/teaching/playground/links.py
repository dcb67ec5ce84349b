"""A scene as query parameters, and back. A link holds the scene and nothing about the person who made it."""

import base64
from collections.abc import Mapping
from urllib.parse import urlencode

import numpy as np

from kmapp.errors import InputError
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.scene import MOST_CENTERS, MOST_POINTS, NOWHERE, Scene
from kmapp.teaching.playground.shapes import DECIMALS, SHAPES, WORLD, shape_points
from kmapp.teaching.playground.state import known

PARAMETERS = ("length", "lesson", "shape", "seed", "points", "centres", "versus")
_LONGEST = 6 * MOST_POINTS
_DAMAGED = "This link is damaged, perhaps cut short, so it was not opened. Ask for it again."


def link_to(scene: Scene) -> str:
    """A lesson reopens at its question; any other scene with the centres where they started."""
    if scene.lesson:
        return urlencode({"lesson": scene.lesson})
    if scene.preset:
        query = {"shape": scene.preset[0], "seed": str(scene.preset[1])}
    else:
        packed = np.round(scene.points * 10**DECIMALS).astype("<u2").tobytes()
        query = {"points": base64.urlsafe_b64encode(packed).decode()}
    for name, pane in zip(("centres", "versus"), scene.panes, strict=False):
        query[name] = "_".join(f"{value:g}" for value in pane.start.centers.clip(0, WORLD).ravel()) or "none"
    return urlencode({"length": _length(query), **query})  # first, so that a link that is cut short still has it


def _length(query: Mapping[str, str]) -> str:
    return str(sum(len(query.get(name, "")) for name in PARAMETERS if name != "length"))


def linked_scene(query: Mapping[str, str]) -> Scene:
    if "lesson" in query:
        return lesson(known(query["lesson"], LESSONS, "lesson")).scene
    cut_short = "length" in query and (query["length"] != _length(query) or len(query) == 1)
    if cut_short or any(len(value) > _LONGEST for value in query.values()):
        raise InputError(_DAMAGED)
    shape = known(query.get("shape", "blobs"), SHAPES, "shape")
    try:
        starts = [query.get("centres", "none"), *([query["versus"]] if "versus" in query else [])]
        centers = [NOWHERE if text == "none" else _places(np.array(text.split("_"), float)) for text in starts]
        if "points" in query:
            packed = base64.b64decode(query["points"], altchars=b"-_", validate=True)
            return Scene.of(_places(np.frombuffer(packed, "<u2") / 10**DECIMALS, MOST_POINTS), *centers)
        preset = (shape, int(query.get("seed", "0")))
        return Scene.of(shape_points(*preset), *centers, preset=preset)
    except ValueError:
        raise InputError(_DAMAGED) from None


def _places(values: np.ndarray, most: int = MOST_CENTERS) -> np.ndarray:
    places = values.reshape(-1, 2)
    if len(places) > most or not ((places >= 0) & (places <= WORLD)).all():
        raise ValueError("too many places, or one off the board")
    return places
