"""What is on the board: points, one or two starts on them, and how far each has run. All of it is immutable."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, Self

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.rows import Rows
from kmapp.engine.seeding.initializers import initial_centers
from kmapp.engine.trace import Trace
from kmapp.teaching.playground.shapes import SHAPES, shape_points
from kmapp.teaching.replay.frames import Frame, replay
from kmapp.teaching.replay.mixture import from_centers

MOST_POINTS = 1000
MOST_CENTERS = 10  # as many as there are colours
_USUAL_K = 3
NOWHERE = np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Start:
    """Points and centres as they are drawn. The engine sees both multiplied by `units`."""

    points: np.ndarray
    centers: np.ndarray = field(default_factory=NOWHERE.copy)
    init: str = "manual"
    units: tuple[float, ...] = (1.0, 1.0)
    method: Literal["kmeans", "mixture", "photo"] = "kmeans"  # a photo is k-means on colours, drawn as a picture


class Axes(NamedTuple):
    titles: tuple[str, str]
    ticks: Sequence[float]  # what a unit of the board stands for
    origin: Sequence[float]  # what its lower left corner stands for


class Course(NamedTuple):
    trace: Trace | None  # None while points or centres are lacking, and for a mixture
    frames: list[Frame]
    ready: int  # the frame in which every centre is placed and nothing is assigned


@lru_cache(maxsize=32)
def course(start: Start) -> Course:
    """Where the engine goes from a start. Stepping only reveals it."""
    X, centers = start.points * start.units, start.centers * start.units
    if not len(X) or not len(centers):
        return Course(None, [Frame("rows", centers, np.full(len(X), -1))], 0)
    if start.method == "mixture":
        return Course(None, from_centers(X, centers), 0)
    rows = Rows(X)
    trace = run_lloyd(rows, centers, default_max_iter(len(X)), tol=0)
    frames = replay(X, None, Clustering.traced(rows.labels, trace), np.arange(len(X)), start.init)[1:]
    if trace.stop == "stable":
        del frames[-2]  # the assignment that changes nothing is the stop
    return Course(trace, frames, [frame.kind for frame in frames].index("assign") - 1)


@dataclass(frozen=True, eq=False)
class Pane:
    start: Start
    steps: int = 0  # half-steps taken; negative while the centres are still being seeded
    title: str = ""
    earliest: int = 0  # the step that rewinding goes back to

    @property
    def at(self) -> int:
        return min(course(self.start).ready + self.steps, len(course(self.start).frames) - 1)

    @property
    def frame(self) -> Frame:
        return course(self.start).frames[self.at]

    @property
    def centers(self) -> np.ndarray:
        return self.frame.centers / self.start.units

    @property
    def next_step(self) -> str | None:
        """'seed', 'assign' or 'move'; None at the end."""
        frames = course(self.start).frames
        if self.at + 1 == len(frames):
            return None
        kind = frames[self.at + 1].kind
        return "assign" if kind == "stop" else kind

    def stepped(self) -> Self:
        return replace(self, steps=self.steps + 1) if self.next_step else self

    def finished(self) -> Self:
        _, frames, ready = course(self.start)
        return replace(self, steps=len(frames) - 1 - ready)

    def restarted(self, points: np.ndarray, centers: np.ndarray) -> Self:
        """After a change by hand. Points that were assigned follow at once, so that the inertia stays true."""
        assigned = self.steps > 0 and len(points) > 0 and len(centers) > 0
        return replace(
            self, start=replace(self.start, points=points, centers=centers, init="manual"), steps=int(assigned)
        )

    def seeded(self, init: str, k: int, seed: int) -> Self:
        """At its first seed."""
        points, units = self.start.points, self.start.units
        start = Start(points, initial_centers(points * units, k, init, seed) / units, init, units)
        return replace(self, start=start, steps=-course(start).ready)


@dataclass(frozen=True, eq=False)
class Scene:
    panes: tuple[Pane, ...]  # one, or two on the same points; a lesson may draw them another way on the second
    preset: tuple[str, int] | None = None  # the shape and its seed, until the points are changed by hand
    lesson: str | None = None
    guess: int | None = None  # the lesson's prediction, once made
    axes: Axes | None = None  # where the points came from a table

    @classmethod
    def of(cls, points: np.ndarray, *centers: np.ndarray, preset: tuple[str, int] | None = None) -> Self:
        return cls(tuple(Pane(Start(points, own)) for own in centers), preset)

    @classmethod
    def of_shape(cls, shape: str, seed: int = 0, panes: int = 1) -> Self:
        return cls.of(shape_points(shape, seed), *[NOWHERE] * panes, preset=(shape, seed))

    @property
    def points(self) -> np.ndarray:
        return self.panes[0].start.points

    @property
    def is_photo(self) -> bool:
        return self.panes[0].start.method == "photo"

    @property
    def natural_k(self) -> int:
        if self.preset:
            return SHAPES[self.preset[0]].k
        return max(len(pane.start.centers) for pane in self.panes) or _USUAL_K

    @property
    def next_step(self) -> str | None:
        """Two starts keep in step: one that is already assigned waits for the other."""
        waiting = {pane.next_step for pane in self.panes}
        return next((step for step in ("seed", "assign", "move") if step in waiting), None)

    def with_pane(self, at: int, pane: Pane) -> Self:
        return replace(self, panes=(*self.panes[:at], pane, *self.panes[at + 1 :]))

    def with_points(self, points: np.ndarray) -> Self:
        return replace(self, panes=tuple(pane.restarted(points, pane.centers) for pane in self.panes), preset=None)

    def stepped(self) -> Self:
        step = self.next_step
        return replace(self, panes=tuple(pane.stepped() if pane.next_step == step else pane for pane in self.panes))

    def onwards(self, only: str | None = None) -> Iterator[Self]:
        """This scene and each one after it: to the end, or while the steps are of one kind."""
        scene = self
        yield scene
        while scene.next_step and only in (None, scene.next_step):
            yield (scene := scene.stepped())
