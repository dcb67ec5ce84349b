"""k-means|| (Bahmani et al. 2012) over every row of every part."""

from functools import partial

import numpy as np

from kmapp.distributed.matrix import Recipe
from kmapp.distributed.parts.splitting import Part
from kmapp.distributed.rows import PartRows
from kmapp.engine.rows import assigned, nearest
from kmapp.engine.seeding.plus_plus import plus_plus

_ROUNDS = 5


def parallel_start(rows: PartRows, k: int, seed: int) -> np.ndarray:
    """Each round takes 2k rows, by squared distance. Drawing them as a race spares a pass to total the distances."""
    rng = np.random.default_rng(seed)
    candidates = rows.sample[rng.integers(len(rows.sample))][None]
    for turn in range(1, _ROUNDS + 1):
        work = partial(_race, recipe=rows.recipe, candidates=candidates, most=2 * k, seed=(seed, turn))
        found = rows.workers.each(f"k-means||, round {turn} of {_ROUNDS}", work, list(enumerate(rows.parts)))
        candidates = np.vstack([candidates, _winners(found, 2 * k)[1]])
    weigh = partial(_masses, recipe=rows.recipe, candidates=candidates)
    return plus_plus(candidates, np.sum(rows.workers.each("Weighing the candidates", weigh, rows.parts), 0), k, rng)


def _race(
    numbered: tuple[int, Part], recipe: Recipe, candidates: np.ndarray, most: int, seed: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    rng, ahead = np.random.default_rng([*seed, numbered[0]]), (np.empty(0), candidates[:0])
    for batch in recipe.matrices(numbered[1]):
        speeds = nearest(batch.X, candidates)[1] * batch.masses / rng.exponential(size=len(batch.X))
        ahead = _winners([ahead, (speeds, batch.X)], most)
    return ahead


def _winners(fields: list[tuple[np.ndarray, np.ndarray]], most: int) -> tuple[np.ndarray, np.ndarray]:
    speeds, X = (np.concatenate(arrays) for arrays in zip(*fields, strict=True))
    best = np.argsort(-speeds, kind="stable")[: min(most, np.count_nonzero(speeds))]
    return speeds[best], X[best]


def _masses(part: Part, recipe: Recipe, candidates: np.ndarray) -> np.ndarray:
    masses = (assigned(batch.X, candidates, batch.weights)[1].mass for batch in recipe.matrices(part))
    return sum(masses, np.zeros(len(candidates)))
