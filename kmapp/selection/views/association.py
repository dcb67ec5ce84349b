"""Do categories belong in the fit? They have no valleys to show, so the evidence is what segments say about a row.

A partition's gain is the information that a row's cluster gives about all of its columns, less what it takes to name
the cluster: the likelihood of latent classes against none. Cutting on one column alone gains nothing.
"""

from dataclasses import dataclass

import numpy as np

from kmapp.selection.valleys import Half, fitted_rows, squared_distances
from kmapp.selection.views.spaces import View, explained_shares

_KS = (2, 4)
_FEWEST_CATEGORIES = 3
_CLEAR_GAIN, _CLEAR_RATIO = 0.1, 1.25  # nats a row more than the plain view gains, and times as much


@dataclass(frozen=True)
class Association:
    plain: float  # the gain in nats a row, on held-out rows
    with_categories: float
    categories: int

    @property
    def favours_categories(self) -> bool:
        plain = max(self.plain, 0)
        clearly = self.with_categories >= max(plain + _CLEAR_GAIN, plain * _CLEAR_RATIO)
        return clearly and self.categories >= _FEWEST_CATEGORIES


def association(plain: View, mixed: View) -> Association:
    """Each half of the sample is cut by the centres of the other."""
    assert mixed.encoder
    edges = np.cumsum([plain.X.shape[1], *(len(column.names) for column in mixed.encoder.columns)])
    _, *categories, _ = np.split(mixed.X > 0, edges, axis=1)
    middle = fitted_rows(len(plain.X))
    folds = [(slice(middle), slice(middle, None)), (slice(middle, 2 * middle), slice(middle))]

    def best_gain(X: np.ndarray) -> float:
        gains = np.zeros(len(_KS))
        for fitted, held_out in folds:
            half, tables = Half(X[fitted], max(_KS)), [one_hot[held_out] for one_hot in categories]
            for at, k in enumerate(_KS):
                if (centers := half.centers(k)) is not None:
                    labels = squared_distances(X[held_out], centers).argmin(axis=1)
                    gains[at] += gain(labels, plain.smooth[held_out], tables) / len(folds)
        return float(gains.max())

    return Association(best_gain(plain.X), best_gain(mixed.X), len(categories))


def gain(labels: np.ndarray, numbers: np.ndarray, categories: list[np.ndarray]) -> float:
    """In nats a row, less what chance gives. Numbers count as normal within a cluster; categories are one-hot."""
    members = (labels == np.unique(labels)[:, None]).astype(float)
    shares = members.mean(axis=1)
    entropy = -shares @ np.log(shares)  # no column can tell more than this
    told = np.minimum(-0.5 * np.log1p(-np.minimum(explained_shares(numbers, labels), 0.999)), entropy).sum()
    parameters = numbers.shape[1]
    for one_hot in categories:
        counts = members @ one_hot
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        seen = counts > 0
        told += counts[seen] @ np.log(counts[seen] / expected[seen]) / len(labels)
        parameters += np.count_nonzero(seen.any(axis=0)) - 1
    return float(told - entropy - parameters * (len(shares) - 1) / (2 * len(labels)))
