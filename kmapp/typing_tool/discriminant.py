"""Linear discriminant analysis of weighted rows, and forward selection of the questions that it uses."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

RIDGE = 0.01  # added to the variances of standardised answers, since a category's levels are collinear
_SHORTLIST = 8  # questions that are tried on the rows at each step; the others are judged by their moments alone
_MOST_CANDIDATES = 200  # questions; their covariances grow with the square of this
_LEAST_PRIOR = 1e-12  # for a segment that has no rows


class Rows(NamedTuple):
    X: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def at(self, positions: np.ndarray) -> "Rows":
        return Rows(self.X[positions], self.labels[positions], self.weights[positions])

    def on(self, dimensions: list[int]) -> "Rows":
        return self._replace(X=self.X[:, dimensions])

    def by_segment(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each segment's share of the weight, and its means."""
        membership = (self.labels == np.arange(k)[:, None]) * (self.weights / self.weights.sum())
        priors = membership.sum(axis=1).clip(_LEAST_PRIOR)
        return priors, membership @ self.X / priors[:, None]


@dataclass(frozen=True, eq=False)
class Discriminant:
    """The moments of every dimension, from which the classifier on any of them follows."""

    log_priors: np.ndarray
    means: np.ndarray  # segments x dimensions
    within: np.ndarray  # the pooled covariance, with the ridge
    between: np.ndarray

    @classmethod
    def of(cls, rows: Rows, k: int) -> Self:
        shares = rows.weights / rows.weights.sum()
        priors, means = rows.by_segment(k)
        residuals, offsets = rows.X - means[rows.labels], means - priors @ means
        within = (residuals.T * shares) @ residuals + RIDGE * np.eye(rows.X.shape[1])
        return cls(np.log(priors), means, within, (offsets.T * priors) @ offsets)

    def whitener(self, dimensions: list[int]) -> np.ndarray:
        """The map under which straight-line distance is Mahalanobis distance."""
        return np.linalg.inv(np.linalg.cholesky(self.within[np.ix_(dimensions, dimensions)]))

    def scores(self, X: np.ndarray, dimensions: list[int]) -> np.ndarray:
        """segments x rows: log probabilities, up to a constant per row."""
        means = self.means[:, dimensions]
        slopes = np.linalg.solve(self.within[np.ix_(dimensions, dimensions)], means.T).T
        constants = self.log_priors - (slopes * means).sum(axis=1) / 2
        return slopes @ X[:, dimensions].T + constants[:, None]

    def pillai_trace(self, dimensions: list[int]) -> float:
        block = np.ix_(dimensions, dimensions)
        return float(np.linalg.solve(self.within[block] + self.between[block], self.between[block]).trace())

    def log_loss(self, rows: Rows, dimensions: list[int]) -> float:
        scores = self.scores(rows.X, dimensions)
        scores -= scores.max(axis=0)
        own = scores[rows.labels, np.arange(len(rows.labels))]
        return float(np.average(np.log(np.exp(scores).sum(axis=0)) - own, weights=rows.weights))


def dimensions_of(questions: list[int], spans: list[range]) -> list[int]:
    return [dimension for question in questions for dimension in spans[question]]


def spans_of(widths: list[int]) -> list[range]:
    """The dimensions of questions that stand side by side."""
    edges = np.cumsum([0, *widths]).tolist()
    return list(map(range, edges, edges[1:]))


def best_questions(rows: Rows, k: int, spans: list[range], most: int) -> list[int]:
    candidates = _candidates(rows, k, spans)
    rows, spans = rows.on(dimensions_of(candidates, spans)), spans_of([len(spans[one]) for one in candidates])
    return [candidates[at] for at in _forward_selection(Discriminant.of(rows, k), rows, spans, most)]


def _candidates(rows: Rows, k: int, spans: list[range]) -> list[int]:
    """The segments take turns to name the question that sets them furthest apart, so that none goes without."""
    priors, means = rows.by_segment(k)
    apart = np.add.reduceat(np.square(means - priors @ means), [span.start for span in spans], axis=1)
    turns = np.argsort(-apart, axis=1, kind="stable").T.ravel().tolist()
    return sorted(list(dict.fromkeys(turns))[:_MOST_CANDIDATES])


def _forward_selection(discriminant: Discriminant, rows: Rows, spans: list[range], most: int) -> list[int]:
    """Questions in the order in which they are added. `spans` has each one's dimensions."""
    chosen: list[int] = []
    for _ in range(most):
        trials = {one: dimensions_of([*chosen, one], spans) for one in range(len(spans)) if one not in chosen}
        traces = {one: discriminant.pillai_trace(dimensions) for one, dimensions in trials.items()}
        shortlist = sorted(traces, key=traces.__getitem__, reverse=True)[:_SHORTLIST]
        losses = {one: discriminant.log_loss(rows, trials[one]) for one in shortlist}
        chosen.append(min(losses, key=losses.__getitem__))
    return chosen
