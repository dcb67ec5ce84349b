"""One fit for each k, with its inertia and silhouette."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmapp.engine.checks import checked_matrix, checked_weights, distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each
from kmapp.engine.fit import fit_kmeans, search_sample
from kmapp.engine.silhouette import Silhouette, silhouette
from kmapp.progress import step
from kmapp.settings import Fitting

COLUMNS = ["inertia", "silhouette", "silhouette_error", "smallest", "largest", "centers"]

_EFFORT = 0.45
_SILHOUETTE_BUDGET = 1e9


def sweep(
    X: ArrayLike, ks: Iterable[int] = range(2, 11), sample_weight: ArrayLike | None = None, random_state: int = 0
) -> pd.DataFrame:
    """A row per k: inertia, silhouette and its standard error, the smallest and largest share, and the centres.

    The search is lighter than a single fit's, and silhouettes are sampled past about 6,000 rows.
    A k that the data cannot support gets NaN.

    Parameters
    ----------
    X : array of shape (rows, columns)
        Taken as it is, with no scaling.
    ks : iterable of int, default 2 to 10
    sample_weight : array of shape (rows,), optional
    random_state : int, default 0

    Examples
    --------
    >>> import kmapp
    >>> kmapp.sweep([[0], [2], [10], [12]], ks=[1, 2])["inertia"].tolist()
    [104.0, 4.0]
    """
    matrix = checked_matrix(X)
    weights, fitting = checked_weights(sample_weight, len(matrix)), Fitting.of(seed=random_state)
    wanted = [_checked_k(k, len(matrix)) for k in ks]
    supported = distinct_rows(matrix, weights, max((k for k in wanted if k <= len(matrix)), default=1))
    sample = search_sample(matrix, weights, supported, np.random.default_rng(random_state), _EFFORT)
    points: dict[int, dict[str, Any]] = {}

    def measure(k: int) -> None:
        with step("Comparing numbers of segments", len(points) / len(wanted)):
            fit = fit_kmeans(matrix, k, fitting, weights, effort=_EFFORT, sample=sample)
            points[k] = curve_point(fit, silhouette(matrix, fit.labels, weights, _SILHOUETTE_BUDGET), weights)

    each(measure, sorted({k for k in wanted if k <= supported}, reverse=True))
    missing = dict.fromkeys(COLUMNS, np.nan)
    return pd.DataFrame([points.get(k, missing) for k in wanted], pd.Index(wanted, name="k"), COLUMNS)


def _checked_k(k: int, rows: int) -> int:
    """One that is too large for these rows gets NaN; any other must be a valid setting."""
    if k <= rows:
        Fitting.of(k=k)
    return int(k)


def curve_point(fit: Clustering, measured: Silhouette, weights: np.ndarray | None) -> dict[str, Any]:
    masses = fit.sizes if weights is None else np.bincount(fit.labels + 1, weights, fit.k + 1)[1:]
    shares = masses / masses.sum()
    values = [fit.inertia, measured.mean, measured.error, shares.min(), shares.max(), fit.centers]
    return dict(zip(COLUMNS, values, strict=True))


def with_point(curves: pd.DataFrame, k: int, point: dict[str, Any]) -> pd.DataFrame:
    """The curves with the final fit in the place of the lighter one."""
    others = curves.drop(index=k, errors="ignore")
    return pd.concat([others, pd.DataFrame([point], pd.Index([k], name="k"))]).sort_index()
