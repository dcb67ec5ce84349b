"""What a lesson is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from kmapp.engine.fit import fit_kmeans
from kmapp.settings import Fitting
from kmapp.teaching.playground.scene import NOWHERE, Axes, Pane, Scene, Start

TRIES = 100


class Bars(NamedTuple):
    title: str
    bars: list[tuple[str, float, str]]  # label, value, the value in words
    best: int


@dataclass(frozen=True, eq=False)
class Lesson:
    scene: Scene
    setup: str
    question: str
    choices: tuple[str, ...]
    right: int
    answer: str
    reveal: list[Scene]  # played once the prediction is made
    charts: tuple[Bars, ...] = ()
    marks: Mapping[str, Sequence[float]] = field(default_factory=dict)  # named places on the board
    axes: tuple[str, str] | None = None
    ticks: tuple[float, float] = (1.0, 1.0)  # what a unit of the board stands for on each axis
    second_axes: Axes | None = None  # where the second board draws the points another way
    invitation: str = ""  # something to try by hand, which a recording cannot offer


def bar_chart(
    title: str, values: Iterable[tuple[object, float]], say: Callable[[float], str], *, high: bool = False
) -> Bars:
    """The lowest value is the best, unless `high`."""
    bars = [(str(label), float(value), say(value)) for label, value in values]
    return Bars(title, bars, int(np.argmin([-value if high else value for _, value, _ in bars])))


def final_inertia(pane: Pane) -> float:
    return pane.finished().frame.inertia or 0.0


def in_right_group(pane: Pane, groups: np.ndarray) -> float:
    """The share of points, once each cluster is paired with a group of its own."""
    from scipy.optimize import linear_sum_assignment

    counts = np.histogram2d(groups, pane.finished().frame.labels, bins=np.arange(groups.max() + 2))[0]
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(groups))


def best_start(points: np.ndarray, k: int, title: str = "", units: tuple[float, float] = (1.0, 1.0)) -> Pane:
    """The start that ends lowest, of many."""
    trace = fit_kmeans(points * units, k, Fitting(restarts=TRIES, refine=False, tol=0)).trace
    assert trace is not None
    return Pane(Start(points, trace.start / units, "best", units), title=title)


def without_centers(scene: Scene) -> Scene:
    return replace(scene, panes=tuple(pane.restarted(pane.start.points, NOWHERE) for pane in scene.panes))
