"""How two groupings of the same rows compare."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.engine.contingency import best_pairs, cross_counts, overlaps
from kmapp.errors import InputError

MOST_CLASSES = 100
_LARGELY, _PARTLY = 0.65, 0.2  # in ARI


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: pd.DataFrame  # a row per cluster, a column per class
    ari: float
    ami: float

    @property
    def likeness(self) -> str:
        if self.ari >= _LARGELY:
            return "largely the same as"
        return "partly the same as" if self.ari >= _PARTLY else "not"


def agreement(labels: np.ndarray, known: pd.Series, weights: np.ndarray | None = None) -> Agreement:
    """Against a column of known classes, on the rows that have both. Weights shape the counts alone."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    classes, names = pd.factorize(known, sort=True)
    both = (labels >= 0) & (classes >= 0)
    if len(names) > MOST_CLASSES or not both.any():
        told = f"'{known.name}' has {len(names):,} values. Choose a column with 1 to {MOST_CLASSES} classes."
        raise InputError(told, column=str(known.name))
    counts = pd.DataFrame(_counts(labels, classes, weights)[1:, 1:], columns=[str(name) for name in names])
    pair = labels[both], classes[both]
    return Agreement(counts, float(adjusted_rand_score(*pair)), float(adjusted_mutual_info_score(*pair)))


@dataclass(frozen=True, eq=False)
class Moves:
    """How rows went from earlier segments to the present ones."""

    counts: np.ndarray  # earlier by present; row and column 0 are the rows that were not clustered
    successors: dict[int, int]
    moved: np.ndarray  # positions of the rows that are not in their earlier segment's successor
    share: float  # theirs, of all rows or of all weight


def moves(before: np.ndarray, after: np.ndarray, weights: np.ndarray | None = None) -> Moves:
    successors = best_pairs(overlaps(before, after))
    expected = np.array([successors.get(cluster, -2) for cluster in range(before.max() + 1)] + [-1])
    moved = expected[before] != after
    share = float(np.average(moved, weights=weights))
    return Moves(_counts(before, after, weights), successors, np.flatnonzero(moved), share)


def _counts(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Weighted as a survey's tables are: scaled so that they add up to the number of rows, and rounded."""
    if weights is None:
        return cross_counts(a, b)
    return np.rint(cross_counts(a, b, weights=weights / weights[weights > 0].mean())).astype(int)
