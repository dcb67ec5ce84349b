"""The five kinds of exercise. Each draws small whole numbers, and gives None unless they can be worked by hand."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import numpy as np

from kmapp.engine import reference
from kmapp.errors import InputError
from kmapp.phrases import listed
from kmapp.teaching.exercises.worked import (
    Blank,
    Exercise,
    Step,
    added,
    assigning,
    moving,
    squared_distance_working,
    squared_distances,
    summing,
    written,
)

Rng = np.random.RandomState  # its stream is frozen, so a printed sheet matches the app after any upgrade

MOST_EXERCISES = 1000  # on one sheet
LAST_SEED = 999_999
MOST_ITERATIONS = 4  # counting the last, in which nothing changes
_GRID = 10  # coordinates in the plane are below this
_CLEARLY_WORSE = 1.5  # a bad start's inertia over the lowest


class Iteration(NamedTuple):
    start: np.ndarray
    labels: np.ndarray
    end: np.ndarray


def _in_plane(rng: Rng, count: int) -> np.ndarray:
    return np.column_stack(np.divmod(np.sort(rng.permutation(_GRID**2)[:count]), _GRID)).astype(float)


def _on_line(rng: Rng, count: int, below: int) -> np.ndarray:
    return np.sort(rng.permutation(below)[:count]).astype(float)[:, None]


def _some(rng: Rng, points: np.ndarray, count: int) -> tuple[int, ...]:
    return tuple(sorted(rng.permutation(len(points))[:count].tolist()))


def _is_clean(values: np.ndarray) -> bool:
    """Whole numbers or halves."""
    return not (values % 0.5).any()


def _has_tie(points: np.ndarray, centers: np.ndarray) -> bool:
    squares = np.sort(squared_distances(points, centers))
    return bool((squares[:, 0] == squares[:, 1]).any())


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([points[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])


def _iteration(points: np.ndarray, centers: np.ndarray) -> Iteration | None:
    labels = reference.assign(points, centers)
    if len(set(labels.tolist())) < len(centers):
        return None
    means = _means(points, labels)
    return Iteration(centers, labels, means) if _is_clean(means) and not _has_tie(points, centers) else None


def _run(points: np.ndarray, centers: np.ndarray) -> list[Iteration]:
    """To the iteration that changes nothing; empty if that is far off, or the way there is not clean."""
    run: list[Iteration] = []
    while len(run) < MOST_ITERATIONS and (iteration := _iteration(points, centers)):
        run.append(iteration)
        if len(run) > 1 and np.array_equal(iteration.labels, run[-2].labels):
            return run
        centers = iteration.end
    return []


def _steps_of(points: np.ndarray, run: list[Iteration]) -> Iterator[Step]:
    for number, (start, labels, _) in enumerate(run, 1):
        yield assigning(f"Iteration {number}: assign", points, start, labels)
        if number < len(run):
            yield moving(f"Iteration {number}: move", points, labels)
    yield summing("The final inertia", points, run[-1].end, run[-1].labels)


def _starting(given: tuple[int, ...]) -> str:
    starts = (f"centre {number} on {LETTERS[point]}" for number, point in enumerate(given, 1))
    return f"Start with {listed(starts, quote='')}."


def _one_step(rng: Rng) -> Exercise | None:
    points = _in_plane(rng, 6)
    given = _some(rng, points, 2)
    iteration = _iteration(points, points[list(given)])
    if iteration is None or np.bincount(iteration.labels).min() < 2:
        return None
    start, labels, end = iteration
    steps = [
        assigning("Assign", points, start, labels),
        moving("Move", points, labels),
        summing("The inertia after the move", points, end, labels),
    ]
    task = f"{_starting(given)} Assign each point, move the centres once, and give the inertia before assigning again."
    return Exercise("step", points, given, task, steps)


def _full_run(rng: Rng) -> Exercise | None:
    points = _in_plane(rng, 5)
    given = _some(rng, points, 2)
    run = _run(points, points[list(given)])
    if len(run) < 3:  # some point should change cluster
        return None
    task = f"{_starting(given)} Run k-means until no point changes cluster, and give the final inertia."
    return Exercise("run", points, given, task, list(_steps_of(points, run)))


def _inertia(points: np.ndarray, labels: np.ndarray) -> float:
    return float(np.square(points - _means(points, labels)[labels]).sum())


def _bad_start(rng: Rng) -> Exercise | None:
    points = _on_line(rng, 6, below=25)
    given = _some(rng, points, 3)
    if not (run := _run(points, points[list(given)])):
        return None
    positions = np.arange(len(points))
    # On a line, the best clusters are stretches of neighbours, so it is enough to try every pair of cuts.
    groupings = [np.searchsorted(cuts, positions, "right") for cuts in combinations(positions[1:], 2)]
    inertias = np.array([_inertia(points, labels) for labels in groupings])
    lowest, runner_up = np.sort(inertias)[:2]
    best = groupings[inertias.argmin()]
    stuck = _inertia(points, run[-1].labels) >= _CLEARLY_WORSE * lowest
    if not stuck or runner_up < _CLEARLY_WORSE * lowest or not _is_clean(_means(points, best)):
        return None
    steps = [
        *_steps_of(points, run),
        moving("The best three clusters", points, best, "Their centres, from left to right."),
        summing("Their inertia", points, _means(points, best), best),
    ]
    task = (
        f"{_starting(given)} Run k-means until no point changes cluster, and give the inertia. "
        "It is stuck: find the best three clusters by eye, and give their centres and inertia."
    )
    return Exercise("start", points, given, task, steps)


def _silhouette(rng: Rng) -> Exercise | None:
    points = _on_line(rng, 6, below=21)
    given = (rng.randint(3), 3 + rng.randint(3))
    left, right = np.split(points[:, 0], 2)
    steps = []
    for point, own, other in zip(given, (left, right), (right, left), strict=True):
        letter, value = LETTERS[point], points[point, 0]
        near, far = np.abs(own[own != value] - value), np.abs(other - value)
        a, b = Fraction(int(near.sum()), len(near)), Fraction(int(far.sum()), len(far))
        width = (b - a) / max(a, b)
        if a == b or b.denominator > 1 or (100 * width).denominator > 1:
            return None
        ratio = f"({written(b)} − {written(a)}) / {written(max(a, b))}"
        blanks = [
            Blank("a", a, f"From {letter} to the rest of its cluster: a = ({added(near)}) / 2 = {written(a)}."),
            Blank("b", b, f"From {letter} to the other cluster: b = ({added(far)}) / 3 = {written(b)}."),
            Blank("s", width, f"s = (b − a) / max(a, b) = {ratio} = {written(width)}."),
        ]
        ask = "Its mean distance a to the rest of its cluster, b to the other cluster, and s = (b − a) / max(a, b)."
        steps.append(Step(f"The silhouette of {letter}", ask, blanks))
    first, second = (LETTERS[point] for point in given)
    task = f"A, B and C are one cluster; D, E and F are the other. Give the silhouettes of {first} and {second}."
    return Exercise("silhouette", points, given, task, steps)


def _drawing(which: str, points: np.ndarray, chosen: tuple[int, ...]) -> Iterator[Step]:
    squares = squared_distances(points, points[list(chosen)])
    total = int(squares.min(axis=1).sum())
    distances, chances = [], []
    for point in sorted(set(range(len(points))) - set(chosen)):
        letter, square, nearest = LETTERS[point], int(squares[point].min()), chosen[squares[point].argmin()]
        working = squared_distance_working(points[point], points[nearest])
        distances.append(
            Blank(letter, Fraction(square), f"{letter}'s nearest centre is {LETTERS[nearest]}: {working}.")
        )
        working = f"The D² add up to {total}, so {letter} has {square}/{total}, or {square / total:.1%}."
        chances.append(Blank(letter, Fraction(square, total), working, may_round=True))
    yield Step(f"The {which} centre: D²", "Each point's squared distance to its nearest centre so far.", distances)
    yield Step(f"The {which} centre: probabilities", "As fractions, or to two decimals.", chances)


def _seeding(rng: Rng) -> Exercise | None:
    points = _in_plane(rng, 5)
    given = _some(rng, points, 2)
    if _has_tie(points, points[list(given)]):
        return None
    first, second = (LETTERS[point] for point in given)
    task = (
        f"k-means++ has drawn {first} as its first centre. Give each other point's probability of being the second. "
        f"It draws {second}: now give the probabilities for the third."
    )
    steps = [*_drawing("second", points, given[:1]), *_drawing("third", points, given)]
    return Exercise("seeding", points, given, task, steps)


class Kind(NamedTuple):
    title: str
    draw: Callable[[Rng], Exercise | None]


KINDS = {
    "step": Kind("One step", _one_step),
    "run": Kind("A full run", _full_run),
    "start": Kind("A bad start", _bad_start),
    "silhouette": Kind("A silhouette", _silhouette),
    "seeding": Kind("The probabilities of k-means++", _seeding),
}


@lru_cache(maxsize=16)
def exercises(count: int, seed: int) -> tuple[Exercise, ...]:
    """The kinds take turns, and no two exercises have the same points. A longer sheet starts with the shorter one."""
    if not 1 <= count <= MOST_EXERCISES:
        raise InputError(f"A sheet holds 1 to {MOST_EXERCISES:,} exercises. Use other seeds for more.", option="count")
    if not 0 <= seed <= LAST_SEED:
        raise InputError(f"The seed is a whole number from 0 to {LAST_SEED:,}.", option="seed")
    rng, kinds = Rng(seed), list(KINDS.values())
    found: dict[str, Exercise] = {}
    while len(found) < count:
        if exercise := kinds[len(found) % len(kinds)].draw(rng):
            found.setdefault(exercise.statement, exercise)
    return tuple(found.values())
