"""Preset points on the Playground's board."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Rng = np.random.Generator

WORLD = (15.0, 10.0)  # the board's width and height; its lower left corner is (0, 0)
DECIMALS = 2  # well under a mark's size, and what a link can hold
_MIDDLE = np.array(WORLD) / 2


class Shape(NamedTuple):
    title: str
    k: int  # the groups that the eye sees
    make: Callable[[Rng], np.ndarray]


def on_board(places: ArrayLike) -> np.ndarray:
    return np.clip(np.asarray(places, float).reshape(-1, 2), 0, WORLD).round(DECIMALS)


def clouds(rng: Rng, *groups: tuple[float, float, ArrayLike, int]) -> np.ndarray:
    """Each group is (x, y, spread, points). The tails are cut, so that no point strays off the board."""
    return np.vstack([(x, y) + rng.normal(size=(n, 2)).clip(-2.4, 2.4) * spread for x, y, spread, n in groups])


def _arc(rng: Rng, middle: Sequence[float], radius: float, turn: float, n: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi * turn, n, endpoint=False)
    return middle + radius * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.2, (n, 2))


def _blobs(rng: Rng) -> np.ndarray:
    middles = np.array([(2.8, 7.2), (5.2, 2.6), (9.2, 7.3), (12.2, 2.9)]) + rng.uniform(-0.5, 0.5, (4, 2))
    return clouds(rng, *((x, y, 0.75, 40) for x, y in middles))


def _stretched(rng: Rng) -> np.ndarray:
    bands = clouds(rng, *((0, y, (2.5, 0.22), 55) for y in (-2.1, 0, 2.1)))
    return bands @ np.array([[0.96, 0.28], [-0.28, 0.96]]) + _MIDDLE


def _outliers(rng: Rng) -> np.ndarray:
    far = rng.uniform((12, 0.7), (14.4, 9.3), (4, 2))
    return np.vstack([clouds(rng, (2, 6.6, 0.5, 20), (2.2, 3.4, 0.5, 20), (4.8, 5, 0.5, 20)), far])


SHAPES = {
    "blobs": Shape("Blobs", 4, _blobs),
    "sizes": Shape(
        "Unequal sizes", 3, lambda rng: clouds(rng, (5, 5, 1.5, 190), (11.3, 6.6, 0.4, 10), (11.3, 3.4, 0.4, 10))
    ),
    "spreads": Shape(
        "Unequal spreads", 3, lambda rng: clouds(rng, (7.5, 4.6, 1.75, 90), (3, 8, 0.4, 40), (12, 8, 0.4, 40))
    ),
    "stretched": Shape("Stretched", 3, _stretched),
    "moons": Shape(
        "Moons", 2, lambda rng: np.vstack([_arc(rng, (5.5, 4.2), 4, 0.5, 75), _arc(rng, (9.5, 5.8), 4, -0.5, 75)])
    ),
    "rings": Shape(
        "Rings", 2, lambda rng: np.vstack([_arc(rng, (7.5, 5), 1.4, 1, 50), _arc(rng, (7.5, 5), 4.2, 1, 110)])
    ),
    "uniform": Shape("Uniform noise", 3, lambda rng: rng.uniform(0.4, np.array(WORLD) - 0.4, (200, 2))),
    "outliers": Shape("Outliers", 3, _outliers),
}


def shape_points(shape: str, seed: int) -> np.ndarray:
    return on_board(SHAPES[shape].make(np.random.default_rng(seed)))
