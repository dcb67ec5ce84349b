"""Which columns put a row in its segment rather than in the runner-up.

The margin |x - b|² - |x - a|² between two centres is linear in x, so each column's Shapley value is its own term.
The baseline is a row on the fence, halfway between the centres, so the values add up to the margin itself.
"""

import numpy as np
import pandas as pd

from kmapp.engine.clustering import Clustering
from kmapp.engine.placement import Placement
from kmapp.prepare import Features
from kmapp.segments.relative import RELATIVE_VIEWS

NOT_LINEAR = "Each column's part is exact only where rows go to their nearest centre by straight-line distance."
_CELLS_AT_ONCE = 1_000_000


def is_linear(features: Features, fit: Clustering) -> bool:
    by_distance = fit.scorable and not fit.geometry.is_mixture  # a price only shifts a border
    return by_distance and fit.geometry.is_euclidean and not features.encoder.unit_rows


def contributions(features: Features, fit: Clustering, placement: Placement, rows: np.ndarray) -> pd.DataFrame:
    """A line per position in `rows` (of X), a column per fitted source column."""
    X = features.X[rows]
    own = fit.geometry.centers_for(X, fit.centers, placement.labels[rows])
    rival = fit.geometry.centers_for(X, fit.centers, placement.runner_up[rows])
    slope, fence = 2 * (own - rival), (own + rival) / 2
    # A view that sets size aside keeps a dimension per column. Going back to the columns would bring the size back.
    if (projection := features.encoder.projection) is not None and features.encoder.view not in RELATIVE_VIEWS:
        components = np.asarray(projection.components)
        back = np.linalg.pinv(components).T
        unreduced = features.encoder.apply(features.values.iloc[features.rows[rows]], reduce=False)
        unreduced -= np.asarray(projection.mean)
        unreduced += (X - unreduced @ components.T) @ back  # missing values that were filled from neighbours
        X, slope, fence = unreduced, slope @ components, fence @ back
    terms = pd.DataFrame((slope * (X - fence)).T)
    return terms.groupby(np.array(features.encoder.sources, object), sort=False).sum().T


def drivers(features: Features, fit: Clustering, placement: Placement) -> pd.DataFrame:
    """A line per cluster: each column's share of its members' total margin, weighted if the rows are."""
    totals = np.zeros((fit.k, len(set(features.encoder.sources))))
    step = max(1, _CELLS_AT_ONCE // len(features.encoder.sources))
    for first in range(0, len(features.X), step):
        rows = np.arange(first, min(first + step, len(features.X)))
        part = contributions(features, fit, placement, rows)
        if features.weights is not None:
            part = part.mul(features.weights[rows], axis=0)
        totals += part.groupby(placement.labels[rows]).sum().reindex(range(fit.k), fill_value=0).to_numpy()
    sums = totals.sum(axis=1, keepdims=True)
    return pd.DataFrame(totals / np.where(sums > 0, sums, np.inf), columns=part.columns)
