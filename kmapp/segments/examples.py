"""Real rows that stand for a segment, and rows that fit none."""

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.placement import Placement
from kmapp.engine.silhouette import cluster_members
from kmapp.prepare import Features

_MOST_DIGITS = 11  # in a row's number


def smallest(scores: np.ndarray, most: int) -> np.ndarray:
    """Positions of the lowest finite scores, lowest first."""
    few = np.argpartition(scores, most)[:most] if len(scores) > most else np.arange(len(scores))
    few = few[np.lexsort((few, scores[few]))]
    return few[np.isfinite(scores[few])]


def typical_and_borderline(placement: Placement, k: int, most: int = 5) -> list[tuple[np.ndarray, np.ndarray]]:
    """Per cluster: the rows nearest its centre, and of the others those with the least margin.

    A small segment gives half of its rows to each list.
    """
    found = []
    for rows in cluster_members(placement.labels, k):
        typical = smallest(placement.distance[rows], min(most, (len(rows) + 1) // 2))
        others = np.delete(rows, typical)
        found.append((rows[typical], others[smallest(placement.margin[others], most)]))
    return found


def unclipped_distances(features: Features, fit: Clustering, placement: Placement) -> np.ndarray:
    """Clipping pulls far rows in, which is right for the fit and wrong for finding them."""
    distances, clipped = placement.distance.copy(), np.flatnonzero(np.isin(features.rows, features.clipped_rows))
    if len(clipped):
        far = features.encoder.apply(features.values.iloc[features.rows[clipped]], clip=False)
        distances[clipped] = fit.geometry.place(far, fit.centers, placement.labels[clipped]).distance
    return distances


def find_rows(features: Features, query: str, most: int = 20) -> np.ndarray:
    """Table positions whose label is the query, else the row of that number, else those whose label contains it."""
    query, labels = query.strip().casefold(), None
    if features.label_column:
        labels = features.values[features.label_column].astype("str").str.removesuffix(".0").str.casefold()
        if (same := np.flatnonzero(labels.eq(query))).size:
            return same[:most]
    digits = query.removeprefix("row").strip().replace(",", "")
    if digits.isdecimal() and len(digits) <= _MOST_DIGITS and 1 <= int(digits) <= len(features.values):
        return np.array([int(digits) - 1])
    return np.empty(0, int) if labels is None else np.flatnonzero(labels.str.contains(query, regex=False))[:most]
