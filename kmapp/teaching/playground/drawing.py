"""A pane as the board draws it, in the replay's own words."""

import re
from typing import Any

import numpy as np

from kmapp.phrases import count, number
from kmapp.teaching.playground import photos
from kmapp.teaching.playground.scene import Pane, course
from kmapp.teaching.playground.shapes import WORLD
from kmapp.teaching.replay.captions import LLOYD, Narrator, Words, digits
from kmapp.teaching.replay.frames import Frame
from kmapp.teaching.replay.mixture import MEASURE, ellipses, mixture_words
from kmapp.teaching.replay.regions import regions


def _of_points(text: str, noun: str = "point") -> str:
    return re.sub(r"\brow(?=s?\b)", noun, text)


CODE = [_of_points(line) for line in LLOYD.values()]


def snapshot(pane: Pane) -> dict[str, Any]:
    start, frame, words = pane.start, pane.frame, _words(pane)
    so_far = course(start).frames[: pane.at + 1]
    told = {
        "name": pane.title,
        "init": start.init,  # with k, what the board's controls should show
        "k": len(start.centers),
        "title": words.title,
        "caption": _of_points(words.caption, "pixel" if start.method == "photo" else "point"),
        "formula": words.formula,
        "line": list(LLOYD).index(words.line),
        "measure": MEASURE if start.method == "mixture" else "Inertia",
        "inertia": _written(frame.score),
        "inertias": [earlier.score for earlier in so_far],
        "begun": pane.steps > 0,
    }
    if start.method == "photo":
        photo = {"photo": photos.photo_address(frame), "swatches": photos.swatches(frame)}
        return told | photo | {"centers": [], "labels": [], "trails": []}
    return told | _on_board(pane, so_far)


def _on_board(pane: Pane, so_far: list[Frame]) -> dict[str, Any]:
    start, frame = pane.start, pane.frame
    path = [earlier.centers / start.units for earlier in so_far if earlier.kind == "move" or earlier.iteration == 1]
    drawn = {
        "centers": [center if np.isfinite(center[0]) else None for center in _packed(pane.centers)],
        "labels": frame.labels.tolist(),
        "ringed": frame.switched.tolist(),
        "focus": frame.focus if len(frame.focus) < len(frame.centers) else (),
        "trails": _packed(np.stack(path, axis=1)) if path else [],
    }
    if frame.chances is not None:
        drawn["shades"] = _packed(frame.chances / frame.chances.max())
    if frame.certainty is not None:
        drawn["certainty"] = _packed(frame.certainty)
    if frame.covariances is not None:
        drawn["ellipses"] = _packed(ellipses(frame.centers, frame.covariances))
    elif len(frame.centers) > 1 and pane.steps >= 0:
        bounds = np.array([(0, 0), WORLD]) * start.units
        drawn["regions"] = [_packed(corners / start.units) for corners in regions(frame.centers, bounds)]
    return drawn


def _written(inertia: float | None) -> str:
    if inertia is None:
        return "–"
    return digits(inertia) if inertia < 1e6 else number(inertia)  # millions go into words


def _packed(values: np.ndarray) -> list[Any]:
    return list(np.round(values, 3).tolist())


def _words(pane: Pane) -> Words:
    points, (trace, frames, _) = pane.start.points, course(pane.start)
    if not len(points):
        return Words("An empty board", "Choose Paint and draw some points, or pick a shape.", "", "seed")
    if pane.frame.covariances is not None:
        return mixture_words(frames, pane.at, "The components start round, and equal in size.")
    if trace is None and pane.start.method == "photo":
        return Words("Every colour", photos.CREDIT, "", "seed")
    if trace is None:
        in_lesson = f"{count(len(points), 'point')}, waiting for your answer."
        return Words(
            "No centres yet", in_lesson if pane.title else "Place some on the board, or press Seed.", "", "seed"
        )
    narrator = Narrator(trace, pane.start.init, len(points), False, lambda _: "a point")
    return narrator.words(frames, pane.at)
