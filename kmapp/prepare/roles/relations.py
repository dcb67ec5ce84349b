"""How a column moves with the table's measurements and ratings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_scores, without_codes
from kmapp.prepare.roles.summary import ColumnSummary
from kmapp.prepare.sampling import sample_rows

SAMPLE_ROWS = 2000
MOST_COMPARED = 60  # columns
WEAK_CORRELATION = 0.25
CHANCE_SDS = 3
SMOOTH_DEGREE = 2  # what an amount does to another is close to a parabola
FEWEST_ROWS_A_LEVEL = 5
LEAST_EXPLAINED = 0.2  # of another column's variance


def numbers_of(column: ColumnSummary, frame: pd.DataFrame) -> np.ndarray:
    cells = frame[column.name]
    return as_scores(cells, column.scores) if column.scores else without_codes(cells, column.codes)


class Relations:
    """On a sample of the rows, which is drawn when it is first needed: most tables raise no question."""

    def __init__(self, columns: Sequence[ColumnSummary], frame: pd.DataFrame) -> None:
        self._frame = frame
        self._names = [column.name for column in columns if column.numeric or column.answers]
        self._sample: pd.DataFrame | None = None
        self._ranks: dict[str, np.ndarray] = {}

    @property
    def sample(self) -> pd.DataFrame:
        if self._sample is None:
            self._sample = sample_rows(self._frame[self._names], SAMPLE_ROWS)
        return self._sample

    def _ranked(self, column: ColumnSummary) -> np.ndarray:
        """Ranks with mean 0 and length 1. A missing value ranks in the middle."""
        if column.name not in self._ranks:
            ranks = pd.Series(numbers_of(column, self.sample)).rank()
            centred = (ranks - ranks.mean()).fillna(0).to_numpy()
            self._ranks[column.name] = centred / (np.linalg.norm(centred) or 1.0)
        return self._ranks[column.name]

    def _others(self, column: ColumnSummary, others: Sequence[ColumnSummary]) -> np.ndarray:
        chosen = sorted((other for other in others if other.name != column.name), key=lambda other: other.name)
        ranks = [self._ranked(other) for other in chosen[:MOST_COMPARED]]
        return np.array(ranks).reshape(len(ranks), len(self.sample))

    def strongest(self, column: ColumnSummary, others: Sequence[ColumnSummary]) -> float:
        """The largest size of Spearman's correlation with any of the others."""
        return float(np.abs(self._others(column, others) @ self._ranked(column)).max(initial=0))

    def is_unrelated(self, column: ColumnSummary, others: Sequence[ColumnSummary]) -> bool:
        return self.strongest(column, others) < max(WEAK_CORRELATION, CHANCE_SDS / len(self.sample) ** 0.5)

    def jumps_about(self, column: ColumnSummary, others: Sequence[ColumnSummary]) -> bool:
        """Other columns differ much between this one's values, yet follow no curve through them."""
        numbers = numbers_of(column, self.sample)
        known = np.isfinite(numbers)
        _, levels, sizes = np.unique(numbers[known], return_inverse=True, return_counts=True)
        ranks = self._others(column, others)[:, known]
        if not len(ranks) or len(sizes) <= SMOOTH_DEGREE + 2 or sizes.mean() < FEWEST_ROWS_A_LEVEL:
            return False
        ranks = ranks - ranks.mean(axis=1, keepdims=True)
        by_level = np.array([(np.bincount(levels, line) ** 2 / sizes).sum() for line in ranks])
        by_level -= (len(sizes) - 1) / known.sum()  # what any split into so many levels explains
        curves = np.linalg.qr(np.vander(self._ranked(column)[known], SMOOTH_DEGREE + 1))[0]
        by_curve = np.square(ranks @ curves).sum(axis=1)
        return bool(by_level.max() > LEAST_EXPLAINED and by_level.max() > 2 * by_curve.max())
