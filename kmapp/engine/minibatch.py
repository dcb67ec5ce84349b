"""Mini-batch k-means (Sculley 2010): each centre is the running mean of the rows that small batches have given it."""

import math
from dataclasses import replace

import numpy as np

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.coreset import coreset
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.lloyd import default_max_iter
from kmapp.engine.rows import assigned
from kmapp.engine.trace import Step, Stop, Trace
from kmapp.settings import Fitting

_CALM_BATCHES = 10  # so many in a row that hardly move the centres end the fit


def first_centers(X: np.ndarray, weights: np.ndarray | None, k: int, fitting: Fitting) -> np.ndarray:
    """A quick fit on a few batches' worth of rows; running means cannot recover from a poor start."""
    require_distinct_rows(X, weights, k)
    if fitting.init != "stream":
        size = max(3 * fitting.batch_size, 30 * k)
        X, weights = coreset(X, weights, size, k, np.random.default_rng(fitting.seed))
    return fit_kmeans(X, k, fitting.changed(max_iter=None), weights, effort=0.25).centers


def learn_batch(centers: np.ndarray, seen: np.ndarray, batch: np.ndarray, weights: np.ndarray | None) -> Step:
    """Nudge the centres towards one batch. `seen`, the weight that each has had so far, is updated in place."""
    tally = assigned(batch, centers, weights)[1]
    seen += tally.mass
    nudges = tally.pull / np.where(seen > 0, seen, np.inf)[:, None]
    return Step("batch", centers + nudges, tally.inertia, shift=float(np.linalg.norm(nudges)))


def fit_minibatch(
    X: np.ndarray, k: int, fitting: Fitting, weights: np.ndarray | None = None, start: np.ndarray | None = None
) -> Clustering:
    """`max_iter` counts passes over the data, as in scikit-learn. The last step assigns every row."""
    require_distinct_rows(X, weights, k)
    centers = start = first_centers(X, weights, k, fitting) if start is None else start
    rng, size = np.random.default_rng(fitting.seed), min(fitting.batch_size, len(X))
    per_pass, seen, steps, calm = math.ceil(len(X) / size), np.zeros(k), list[Step](), 0
    negligible = math.sqrt(fitting.tol * float(X[:: max(1, len(X) // 10_000)].var(axis=0).mean()))
    for batches in range(1, (fitting.max_iter or default_max_iter(len(X)) // 10) * per_pass + 1):
        picks = rng.choice(len(X), size, replace=False)
        step = learn_batch(centers, seen, X[picks], None if weights is None else weights[picks])
        centers = step.centers
        calm = calm + 1 if step.shift <= negligible else 0
        if batches % (1 + batches // 20) == 0:  # ever more sparsely, so that a long run stays light
            steps.append(replace(step, inertia=step.inertia * len(X) / size))
        if calm == _CALM_BATCHES:
            break
    labels, tally = assigned(X, centers, weights)
    stop: Stop = "tolerance" if calm == _CALM_BATCHES else "limit"
    steps.append(Step("assign", centers, tally.inertia))
    return Clustering.traced(labels, Trace(start, tuple(steps), stop, math.ceil(batches / per_pass), tally.inertia))
