"""One person's Playground: what each gesture does to the scene, and the way back."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from kmapp.engine.rows import nearest
from kmapp.engine.seeding.initializers import INITIALIZERS
from kmapp.errors import InputError
from kmapp.phrases import count, listed
from kmapp.teaching.playground.gestures import Gesture
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.scene import MOST_CENTERS, MOST_POINTS, NOWHERE, Pane, Scene, Start
from kmapp.teaching.playground.shapes import SHAPES, on_board

UNDO_DEPTH = 100
ERASER = 0.8  # its radius on the board
_WATCHING = ("assign", "move", "step", "run", "rewind", "lesson", "guess")  # gestures that change nothing by hand


class Playground:
    def __init__(self) -> None:
        self._scenes = [Scene.of_shape("blobs")]
        self._draws = 0  # seeds each random choice, so that a class that does the same sees the same
        self._stroke_kept = False

    @property
    def scene(self) -> Scene:
        return self._scenes[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._scenes) > 1

    def open(self, scene: Scene) -> None:
        self._scenes = [*self._scenes[-UNDO_DEPTH:], scene]

    def apply(self, gesture: Gesture) -> list[Scene]:
        """Returns the scenes to play, ending on the present one. A refusal changes nothing."""
        self._stroke_kept &= gesture.continues
        if gesture.kind == "undo":
            self._scenes = self._scenes[:-1] or self._scenes
            return [self.scene]
        if gesture.kind in ("seed", "shape"):
            self._draws += 1
        sequence = _outcome(self.scene, gesture, self._draws)
        if sequence[-1] is not self.scene:
            if self._stroke_kept:
                self._scenes.pop()
            self.open(sequence[-1])
            self._stroke_kept = True
        return sequence


def known(name: str, names: Collection[str], what: str) -> str:
    if name not in names:
        raise InputError(f"There is no such {what}. Choose {listed(names, most=10, last='or')}.")
    return name


def _outcome(scene: Scene, gesture: Gesture, seed: int) -> list[Scene]:
    if scene.is_photo and gesture.kind not in _WATCHING:
        raise InputError("The photograph has no points or centres to change. Choose Free play for a board.")
    match gesture.kind:
        case "assign" | "move":
            return [scene.stepped() if scene.next_step == gesture.kind else scene]
        case "step":
            return [scene.stepped() if scene.next_step else scene]
        case "run":
            return list(scene.onwards())[1:] or [scene]
        case "rewind":
            return [replace(scene, panes=tuple(replace(pane, steps=pane.earliest) for pane in scene.panes))]
        case "paint" | "erase" | "clear":
            return [_repainted(scene, gesture)]
        case "shape":
            shape = known(gesture.name, SHAPES, "shape")
            again = scene.preset is not None and scene.preset[0] == shape
            return [Scene.of_shape(shape, seed if again else 0, len(scene.panes))]
        case "split":
            second = () if len(scene.panes) == 2 else (Pane(Start(scene.points, units=scene.panes[0].start.units)),)
            return [replace(scene, panes=(scene.panes[0], *second))]
        case "lesson":
            return [lesson(known(gesture.name, LESSONS, "lesson")).scene if gesture.name else _set_free(scene)]
        case "guess":
            if scene.lesson is None or gesture.choice >= len(lesson(scene.lesson).choices):
                raise InputError("That is not one of the lesson's answers. Open a lesson and choose again.")
            return [replace(shown, lesson=scene.lesson, guess=gesture.choice) for shown in lesson(scene.lesson).reveal]
    if gesture.pane >= len(scene.panes):
        raise InputError("There is only one board. Turn on 'Two starts' for a second.")
    pane = scene.panes[gesture.pane]
    if gesture.kind != "seed":
        return [scene.with_pane(gesture.pane, pane.restarted(pane.start.points, _centers(pane.centers, gesture)))]
    if len(np.unique(scene.points, axis=0)) < gesture.k:
        raise InputError(f"Seeding needs {count(gesture.k, 'point')} for k = {gesture.k}. Paint more, or lower k.")
    seeded = pane.seeded(known(gesture.name, INITIALIZERS, "initializer"), gesture.k, seed)
    return list(scene.with_pane(gesture.pane, seeded).onwards("seed"))


def _centers(centers: np.ndarray, gesture: Gesture) -> np.ndarray:
    if gesture.kind == "unseed":
        return NOWHERE
    if gesture.kind == "place":
        if len(centers) >= MOST_CENTERS:
            raise InputError(f"A board holds {MOST_CENTERS} centres. Remove one to place another.")
        return np.vstack([centers, on_board(gesture.at)])
    if gesture.center >= len(centers):
        raise InputError("That centre is no longer on the board. Click to place one.")
    put = on_board(gesture.at) if gesture.kind == "drag" else NOWHERE
    return np.vstack([centers[: gesture.center], put, centers[gesture.center + 1 :]])


def _repainted(scene: Scene, gesture: Gesture) -> Scene:
    points, along = scene.points, on_board(gesture.along)
    if gesture.kind == "clear":
        return Scene.of(NOWHERE, *[NOWHERE] * len(scene.panes))
    if gesture.kind == "paint":
        if len(points) >= MOST_POINTS:
            raise InputError(f"The board holds {MOST_POINTS:,} points. Erase some to paint more.")
        points = np.vstack([points, along])[:MOST_POINTS]
    elif len(points) and len(along):
        points = points[nearest(points, along)[1] > ERASER**2]
    return scene if len(points) == len(scene.points) else scene.with_points(points)


def _set_free(scene: Scene) -> Scene:
    """A lesson's scene, to experiment with. It is then k-means, and distances are as they look."""
    if scene.is_photo:
        return Scene.of_shape("blobs")
    panes = []
    for pane in scene.panes:
        plain = pane.start.units == (1, 1) and pane.start.method == "kmeans"
        panes.append(replace(pane, title="", earliest=0) if plain else Pane(Start(scene.points, pane.centers)))
    return Scene(tuple(panes), scene.preset, axes=scene.axes)
