"""Two-sided tests of each segment against all the other rows, on Kish's effective n. Arrays are by segment."""

from typing import NamedTuple

import numpy as np

from kmapp.segments.weighting import effective_rows

FALSE_DISCOVERIES = 0.05
FEWEST_EXPECTED = 5  # in each cell of a 2 x 2 table, for the normal approximation
FEWEST_FOR_A_MEAN = 10
_ROUNDING = 1e-12  # of a sum, relative to the whole


class Sums(NamedTuple):
    """Of the weights of the rows that answered, and of their squares."""

    weights: np.ndarray
    squares: np.ndarray

    @property
    def effective(self) -> np.ndarray:
        return effective_rows(self.weights, self.squares)

    def of_the_rest(self) -> "Sums":
        return Sums(_rest(self.weights), _rest(self.squares))

    def with_overall(self) -> "Sums":
        return Sums(*(np.append(sums, sums.sum()) for sums in self))

    def per_weight(self, totals: np.ndarray) -> np.ndarray:
        return totals / np.where(self.weights > 0, self.weights, np.nan)

    def averages(self, totals: np.ndarray) -> np.ndarray:
        """Per segment, then overall."""
        return self.with_overall().per_weight(np.append(totals, totals.sum()))


def _rest(totals: np.ndarray) -> np.ndarray:
    return totals.sum() - totals


def of_shares(holding: np.ndarray, base: Sums) -> np.ndarray:
    """The pooled z-test of two shares, or where counts are too small for it, twice the smaller exact tail."""
    from scipy.special import ndtr

    rest = base.of_the_rest()
    own_n, rest_n = base.effective, rest.effective
    own, others = base.per_weight(holding), rest.per_weight(_rest(holding))
    with np.errstate(divide="ignore", invalid="ignore"):  # where no row answered, or all alike, there is no test
        pooled = (own * own_n + others * rest_n) / (own_n + rest_n)
        p = 2 * ndtr(-np.abs(own - others) / np.sqrt(pooled * (1 - pooled) * (1 / own_n + 1 / rest_n)))
    rarer = np.minimum(pooled, 1 - pooled)
    p[~(rarer > _ROUNDING)] = np.nan
    few = np.isfinite(p) & (rarer * np.minimum(own_n, rest_n) < FEWEST_EXPECTED)
    if few.any():
        p[few] = _exact(own[few], np.rint(own_n[few]), others[few], np.rint(rest_n[few]))
    return p


def _exact(own: np.ndarray, own_n: np.ndarray, others: np.ndarray, rest_n: np.ndarray) -> np.ndarray:
    """Fisher's test, on the effective counts rounded."""
    from scipy.stats import hypergeom

    held = np.rint(own * own_n)
    margins = own_n + rest_n, held + np.rint(others * rest_n), own_n
    return np.minimum(1, 2 * np.minimum(hypergeom.cdf(held, *margins), hypergeom.sf(held - 1, *margins)))


def of_means(totals: np.ndarray, squares: np.ndarray, base: Sums) -> np.ndarray:
    """Welch's t-test, from the weighted sums of the values and of their squares."""
    from scipy.stats import ttest_ind_from_stats

    def moments(totals: np.ndarray, squares: np.ndarray, sums: Sums) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n = np.where(sums.effective.round(9) >= FEWEST_FOR_A_MEAN, sums.effective, np.nan)
        mean = sums.per_weight(totals)
        variance = (sums.per_weight(squares) - np.square(mean)).clip(0)
        return mean, np.sqrt(variance * n / (n - 1)), n

    own, others = moments(totals, squares, base), moments(_rest(totals), _rest(squares), base.of_the_rest())
    with np.errstate(divide="ignore", invalid="ignore"):
        return ttest_ind_from_stats(*own, *others, equal_var=False).pvalue


def threshold(p: np.ndarray) -> float:
    """The largest p-value that Benjamini and Hochberg's procedure rejects; -1 if it rejects none."""
    ordered = np.sort(p[np.isfinite(p)])
    passing = ordered[ordered * len(ordered) <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1)]
    return float(passing.max(initial=-1))
