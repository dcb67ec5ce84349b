"""A pane as the board draws it, in the replay's own words."""

import re
from typing import Any

import numpy as np

from kmapp.phrases import count, number
from kmapp.teaching.playground.scene import Pane, course
from kmapp.teaching.playground.shapes import WORLD
from kmapp.teaching.replay.captions import LLOYD, Narrator, Words, digits
from kmapp.teaching.replay.regions import regions


def _of_points(text: str) -> str:
    return re.sub(r"\brow(?=s?\b)", "point", text)


CODE = [_of_points(line) for line in LLOYD.values()]


def snapshot(pane: Pane) -> dict[str, Any]:
    start, frame, words = pane.start, pane.frame, _words(pane)
    so_far = course(start).frames[: pane.at + 1]
    path = [earlier.centers / start.units for earlier in so_far if earlier.kind == "move" or earlier.iteration == 1]
    drawn = {
        "name": pane.title,
        "init": start.init,  # with k, what the board's controls should show
        "k": len(start.centers),
        "title": words.title,
        "caption": _of_points(words.caption),
        "formula": words.formula,
        "line": list(LLOYD).index(words.line),
        "centers": [center if np.isfinite(center[0]) else None for center in _packed(pane.centers)],
        "labels": frame.labels.tolist(),
        "ringed": frame.switched.tolist(),
        "focus": frame.focus if len(frame.focus) < len(frame.centers) else (),
        "trails": _packed(np.stack(path, axis=1)) if path else [],
        "inertia": _written(frame.inertia),
        "inertias": [earlier.inertia for earlier in so_far],
    }
    if frame.chances is not None:
        drawn["shades"] = _packed(frame.chances / frame.chances.max())
    if len(frame.centers) > 1 and pane.steps >= 0:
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
    if trace is None:
        in_lesson = f"{count(len(points), 'point')}, waiting for your answer."
        return Words("No centres yet", in_lesson if pane.title else "Click the board, or press Seed.", "", "seed")
    narrator = Narrator(trace, pane.start.init, len(points), False, lambda _: "a point")
    return narrator.words(frames, pane.at)
