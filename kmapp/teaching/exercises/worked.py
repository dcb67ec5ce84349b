"""An exercise as numbered steps, each with the blanks that a student fills and the working behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import numpy as np

from kmapp.teaching.replay.captions import digits

_ALL_DIGITS = 8  # more than any exercise's numbers have


class Blank(NamedTuple):
    label: str
    answer: Fraction
    working: str
    may_round: bool = False  # two decimals will do

    @property
    def shown(self) -> str:
        return str(self.answer) if self.may_round else written(self.answer)


class Step(NamedTuple):
    title: str
    ask: str
    blanks: list[Blank]


@dataclass(frozen=True, eq=False)
class Exercise:
    kind: str
    points: np.ndarray  # whole numbers, in one or two columns; they are named A, B, C...
    given: tuple[int, ...]  # the points that the task names: the starting centres, or those to measure
    task: str
    steps: list[Step]

    @property
    def statement(self) -> str:
        named = (f"{letter}\u00a0=\u00a0{place(point)}" for letter, point in zip(LETTERS, self.points, strict=False))
        return ", ".join(named)


def written(value: float | Fraction) -> str:
    return digits(float(value), _ALL_DIGITS).replace("-", "−")


def place(point: np.ndarray) -> str:
    values = ",\u00a0".join(map(written, point))
    return values if len(point) == 1 else f"({values})"


def added(values: Sequence[float] | np.ndarray) -> str:
    return " + ".join(map(written, values))


def squared_distances(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Points x centres."""
    return np.square(points[:, None] - centers).sum(axis=2)


def squared_distance_working(point: np.ndarray, center: np.ndarray) -> str:
    terms = (f"({written(a)}\u00a0−\u00a0{written(b)})²" for a, b in zip(point, center, strict=True))
    return f"{' + '.join(terms)} = {written(np.square(point - center).sum())}"


def assigning(title: str, points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> Step:
    blanks = []
    for letter, point, label in zip(LETTERS, points, labels.tolist(), strict=False):
        ways = (f"to centre {at}, {squared_distance_working(point, center)}" for at, center in enumerate(centers, 1))
        working = f"From {letter} {'; '.join(ways)}. It joins {label + 1}."
        blanks.append(Blank(letter, Fraction(label + 1), working))
    return Step(title, "The number of each point's nearest centre.", blanks)


def moving(title: str, points: np.ndarray, labels: np.ndarray, ask: str = "Where each centre goes.") -> Step:
    blanks = []
    for cluster in range(labels.max() + 1):
        members = np.flatnonzero(labels == cluster)
        names = ", ".join(LETTERS[member] for member in members)
        for axis, values in zip("xy", points[members].T, strict=False):
            label = f"Centre {cluster + 1}" if points.shape[1] == 1 else f"Centre {cluster + 1}, {axis}"
            mean = Fraction(int(values.sum()), len(values))
            working = f"{label} is the mean of {names}: ({added(values)}) / {len(values)} = {written(mean)}."
            blanks.append(Blank(label, mean, working))
    return Step(title, ask, blanks)


def summing(title: str, points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> Step:
    squares = np.square(points - centers[labels]).sum(axis=1)
    working = f"Each point's squared distance to its own centre: {added(squares)} = {written(squares.sum())}."
    blank = Blank("Inertia", Fraction(squares.sum()), working)  # quarters, which a float holds exactly
    return Step(title, "The sum of squared distances from the points to their own centres.", [blank])
