"""Choosing a mixture's size by the Bayesian information criterion (Schwarz 1978)."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.errors import Notice
from kmapp.phrases import count
from kmapp.progress import step

Fit = TypeVar("Fit")

MOST_COMPONENTS = 10
_PATIENCE = 3  # sizes tried beyond the best
_ROWS_PER_COMPONENT = 5


def by_bic(fitted: Callable[[int], tuple[Fit, float]], X: np.ndarray) -> tuple[Fit, dict[int, float]]:
    """The best fit, and the BIC of each k that was tried. `fitted` gives a fit with k components, and its BIC."""
    fits, scores = dict[int, Fit](), dict[int, float]()
    most = distinct_rows(X, None, min(MOST_COMPONENTS, max(1, len(X) // _ROWS_PER_COMPONENT)))
    for k in range(1, most + 1):
        with step("Comparing mixtures by BIC", k / MOST_COMPONENTS):
            fits[k], score = fitted(k)
        scores[k] = float(score)
        best = min(scores, key=scores.__getitem__)
        if k - best >= _PATIENCE:
            break
    return fits[best], scores


def bic_notices(scores: dict[int, float]) -> tuple[Notice, ...]:
    if not scores:
        return ()
    best = min(scores, key=scores.__getitem__)
    if best == MOST_COMPONENTS:
        told = f"BIC is still improving at {best} segments, the most that were tried, so it points to no number."
        return (Notice(told, code="k-by-bic", option="k", advice="Set k to suit your purpose."),)
    return (Notice(f"BIC is best with {count(best, 'segment')}.", code="k-by-bic", option="k"),)
