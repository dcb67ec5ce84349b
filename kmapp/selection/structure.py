"""Are there natural groups at all? k-means returns k clusters from any table, so this asks for evidence."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from kmapp.engine.checks import distinct_rows
from kmapp.engine.compiled.threads import each
from kmapp.engine.coreset import some_rows
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.rows import nearest
from kmapp.engine.silhouette import silhouette
from kmapp.progress import step
from kmapp.settings import Fitting

Level = Literal["clear", "weak", "none"]

_COPIES = 5
_COPY_ROWS, _VALLEY_ROWS, _MOST_COLUMNS = 1000, 4000, 60
_SOME_EXCESS, _CLEAR_EXCESS = 0.05, 0.1
_VALLEY_Z = 3.5  # strict, because many pairs of clusters are looked at
_DEEP = 0.35  # the density between two centres as a share of that at the sparser one
_STABLE = 0.75


@dataclass(frozen=True)
class Structure:
    level: Level
    excess: float  # the most by which the silhouette beats that of structureless copies
    copies: dict[int, float]  # their mean silhouette per k
    gaps: int  # pairs of neighbouring clusters with a valley between them
    pairs: int
    rows: int  # that were looked at


def judge(X: np.ndarray, weights: np.ndarray | None, k: int, least_stable: Callable[[], float]) -> Structure:
    """`k` is the suggested number of clusters; `least_stable` measures the lowest stability among them."""
    rng = np.random.default_rng(0)
    rows = some_rows(X, weights, _VALLEY_ROWS, rng)
    if rows.shape[1] > _MOST_COLUMNS:
        from sklearn.decomposition import PCA

        rows = np.ascontiguousarray(PCA(min(_MOST_COLUMNS, len(rows)), random_state=0).fit_transform(rows))
    ks = [size for size in sorted({2, 3, 4, 6, k}) if 2 <= size <= len(rows) // 2]
    if not ks:
        return Structure("none", 0.0, {}, 0, 0, len(rows))
    with step("Checking whether the groups are real"):
        tables = [rows[:_COPY_ROWS], *_copies(rows[:_COPY_ROWS], rng)]
        real, *fake = np.array(each(lambda table: [_best_silhouette(table, size) for size in ks], tables))
    typical = np.mean(fake, axis=0)
    excess = np.where(real - typical > 2.5 * np.std(fake, axis=0, ddof=1), real - typical, 0)
    smooth = _without_steps(rows, rng)
    valleys = {size: _valleys(smooth, size) for size in {2, max(k, 2)}}
    depths = valleys[max(k, 2)]
    gaps = sum(math.isfinite(depth) for depth in depths)
    evidence = excess.max() >= _SOME_EXCESS or any(
        math.isfinite(depth) for found in valleys.values() for depth in found
    )
    apart = bool(depths) and np.mean(np.array(depths) <= _DEEP) >= 0.9
    beyond = k in ks and excess[ks.index(k)] >= _CLEAR_EXCESS and (gaps >= len(depths) / 2 or len(rows) < 60 * k)
    level: Level = "clear" if (apart or beyond) and least_stable() >= _STABLE else "weak" if evidence else "none"
    return Structure(
        level, float(excess.max()), dict(zip(ks, typical.tolist(), strict=True)), gaps, len(depths), len(rows)
    )


def _quick_fit(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    fitting = Fitting(restarts=1, tol=1e-3) if k > 4 else Fitting(restarts=2, tol=1e-3, refine=False)
    fit = fit_kmeans(X, distinct_rows(X, None, k), fitting, effort=0.01)
    return fit.labels, fit.centers


def _best_silhouette(X: np.ndarray, k: int) -> float:
    return float(np.nan_to_num(silhouette(X, _quick_fit(X, k)[0]).mean))


def _copies(X: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Gaussian-copula copies: each column keeps its values and its rank correlations, and loses all else."""
    ordered, quantile = np.sort(X, axis=0), NormalDist().inv_cdf
    normal = np.array([quantile((rank + 0.5) / len(X)) for rank in range(len(X))])

    def correlations(table: np.ndarray) -> np.ndarray:
        scores = normal[pd.DataFrame(table).rank().to_numpy().astype(int) - 1]
        scores -= scores.mean(axis=0)
        scores /= np.maximum(np.linalg.norm(scores, axis=0), 1e-9)
        found = scores.T @ scores
        np.fill_diagonal(found, 1)
        return found

    def copy(latent: np.ndarray, noise: np.ndarray) -> np.ndarray:
        sizes, axes = np.linalg.eigh(latent)
        drawn = noise @ (axes * np.sqrt(sizes.clip(0))) @ axes.T
        return np.take_along_axis(ordered, drawn.argsort(axis=0).argsort(axis=0), axis=0)

    target = correlations(X)
    copies = []
    for noise in rng.normal(size=(_COPIES, *X.shape)):
        latent = target
        for _ in range(2):  # ties weaken correlations, so aim higher until the copy's match the table's
            latent = np.clip(latent + target - correlations(copy(latent, noise)), -1, 1)
        copies.append(np.ascontiguousarray(copy(latent, noise)))
    return copies


def _without_steps(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each value over its step, so that the space between a rating of 3 and 4 is not taken for a valley."""
    smooth = X.copy()
    for column in smooth.T:
        levels, which = np.unique(column, return_inverse=True)
        if 1 < len(levels) < len(column) / 2:
            steps = np.diff(levels)
            steps = np.minimum(steps, 4 * np.median(steps))
            below, above = np.append(steps[0], steps)[which], np.append(steps, steps[-1])[which]
            column += rng.uniform(-below / 2, above / 2)
    return smooth


def _valleys(X: np.ndarray, k: int) -> list[float]:
    """For each cluster and its nearest neighbour: the depth of the valley between them, or infinity if none.

    Centres come from a third of the rows and counts from the rest, since a fit empties its own boundaries.
    """
    fitted, held_out = X[: len(X) // 3], X[len(X) // 3 :]
    if len(fitted) < 2 * k or len(centers := _quick_fit(fitted, k)[1]) < 2:
        return []
    labels = nearest(held_out, centers)[0]
    between = np.square(centers[:, None] - centers).sum(axis=2) + np.diag(np.full(len(centers), np.inf))
    depths = []
    for a, b in {(min(pair), max(pair)) for pair in enumerate(between.argmin(axis=1))}:
        along = (held_out[(labels == a) | (labels == b)] - centers[a]) @ (centers[b] - centers[a]) / between[a, b]
        left, middle, right = (np.count_nonzero(np.abs(along - place) < 1 / 6) for place in (0, 0.5, 1))
        sparser = min(left, right)
        depths.append(middle / sparser if sparser - middle > _VALLEY_Z * math.sqrt(sparser + middle) else math.inf)
    return depths
