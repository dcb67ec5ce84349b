"""k-medoids by FasterPAM (Schubert and Rousseeuw 2021): every centre is a real row, under any distance."""

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.threads import each, kernel
from kmapp.engine.coreset import coreset
from kmapp.engine.silhouette import cluster_members
from kmapp.methods.job import Job
from kmapp.progress import report

_MOST_ROWS = 3000  # every pair's distance is held
_SAMPLES = 3
_IMPROVEMENTS = 3  # rounds in which a sample's medoids may give way to other rows
_CANDIDATES, _JUDGES = 40, 20_000  # rows of a cluster: those tried as its medoid, and those they are measured to
_FEWEST_CURVES, _MOST_CURVES, _CURVE_POINTS = 100, 600, 50_000
_RESTART_PAIRS = 4e6  # over all restarts


def kmedoids(job: Job) -> Clustering:
    """A large table takes the best of several samples' medoids, judged on every row (CLARA)."""
    most, fits = max(pair_rows(job), 2 * job.wanted), []
    for turn in range(1 if len(job.X) <= most or job.geometry.metric == "dtw" else _SAMPLES):
        report("Choosing medoids", turn / _SAMPLES)
        X, weights = coreset(job.X, job.weights, most, job.wanted, np.random.default_rng([job.fitting.seed, turn]))
        if len(X) > 2 * most:  # nearly all rows are repeats
            X, repeats = np.unique(job.X, axis=0, return_inverse=True)
            weights = np.bincount(repeats, job.weights).astype(float)
        centers = X[medoid_rows(Job(X, weights, job.k, job.fitting, job.geometry))]
        found = job.geometry.place(job.X, centers)
        fits.append((np.average(found.distance, weights=job.weights), centers, found.labels, len(X)))
    _, centers, labels, rows = min(fits, key=lambda fit: fit[0])
    for _ in range(_IMPROVEMENTS if rows < len(job.X) and job.geometry.metric != "dtw" else 0):
        members = cluster_members(labels, len(centers))
        centers = np.array([_better_medoid(job, own, center) for own, center in zip(members, centers, strict=True)])
        labels = job.geometry.place(job.X, centers).labels
    notices = job.sampled_notice(np.arange(rows), "every row then went to its nearest medoid")
    return job.result(labels, centers, notices=notices)


def _better_medoid(job: Job, members: np.ndarray, medoid: np.ndarray) -> np.ndarray:
    """A sample seldom holds the very best row, so the members nearest the cluster's middle are tried too."""
    if not len(members):
        return medoid
    judges = members[:: 1 + len(members) // _JUDGES]
    middle = np.median(job.X[judges], axis=0, keepdims=True)
    near = np.argsort(job.geometry.place(job.X[members], middle).distance)[:_CANDIDATES]
    candidates = np.vstack([medoid, job.X[members[near]]])
    weights = np.ones(len(judges)) if job.weights is None else job.weights[judges]
    return candidates[(weights @ job.geometry.between(job.X[judges], candidates)).argmin()]


def pair_rows(job: Job) -> int:
    """How many rows' pairs can be measured in a few seconds."""
    if job.geometry.metric == "dtw":
        return max(int(np.clip(_CURVE_POINTS / job.X.shape[1], _FEWEST_CURVES, _MOST_CURVES)), 2 * (job.k or 0))
    return _MOST_ROWS


def medoid_rows(job: Job) -> np.ndarray:
    distances = job.geometry.between(job.X, job.X)
    weights = np.ones(len(distances)) if job.weights is None else np.array(job.weights, dtype=float)
    restarts = job.fitting.restarts or int(np.clip(_RESTART_PAIRS / distances.size, 2, 10))
    k = distinct_rows(job.X, None, job.wanted)

    def run(rng: np.random.Generator) -> tuple[float, np.ndarray]:
        medoids = _spread_start(distances, weights, k, rng)
        return _faster_pam(distances, weights, medoids, rng.permutation(len(distances))), medoids

    return min(each(run, np.random.default_rng(job.fitting.seed).spawn(restarts)), key=lambda found: found[0])[1]


def _spread_start(distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    medoids, nearest = list[int](), np.ones(len(distances))
    while len(medoids) < k:
        chances = weights * nearest
        if not chances.any():  # different curves can be at a DTW distance of 0
            chances = np.where(np.isin(np.arange(len(nearest)), medoids), 0.0, 1.0)
        medoids.append(int(rng.choice(len(nearest), p=chances / chances.sum())))
        nearest = distances[medoids[-1]] if len(medoids) == 1 else np.minimum(nearest, distances[medoids[-1]])
    return np.array(medoids)


@kernel
def _rank(distances: np.ndarray, medoids: np.ndarray, own: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Fill in each row's `own` medoid, and its distances to the `first` and `second` nearest."""
    first[:], second[:] = np.inf, np.inf
    for at in range(len(medoids)):
        to_medoid = distances[medoids[at]]
        for row in range(len(own)):
            second[row] = min(second[row], max(first[row], to_medoid[row]))
            own[row] = at if to_medoid[row] < first[row] else own[row]
            first[row] = min(first[row], to_medoid[row])


@kernel
def _faster_pam(distances: np.ndarray, weights: np.ndarray, medoids: np.ndarray, order: np.ndarray) -> float:
    """Take each swap that helps as soon as it is found, until a whole round finds none. Returns the summed distance."""
    rows = len(distances)
    own, first, second, extra = np.zeros(rows, np.uint32), np.empty(rows), np.empty(rows), np.empty(rows)
    removal, turn, idle = np.empty((4, len(medoids))), 0, 0
    _rank(distances, medoids, own, first, second)
    while idle < rows:
        to_candidate, gain, total = distances[order[turn % rows]], 0.0, 0.0
        for row in range(rows):  # what adding the candidate gains, and what the row then loses if its medoid goes
            nearer = min(to_candidate[row], first[row])
            gain += weights[row] * (first[row] - nearer)
            total += weights[row] * first[row]
            extra[row] = weights[row] * (min(to_candidate[row], second[row]) - nearer)
        removal[:] = 0
        for row in range(rows):  # four tallies in turn, so that an addition need not wait for the last
            removal[row & 3, own[row]] += extra[row]
        leaving, loss = 0, np.inf
        for at in range(len(medoids)):
            cost = removal[0, at] + removal[1, at] + removal[2, at] + removal[3, at]
            if cost < loss:
                leaving, loss = at, cost
        idle += 1
        if gain - loss > 1e-12 * total:
            medoids[leaving], idle = order[turn % rows], 0
            _rank(distances, medoids, own, first, second)
        turn += 1
    return total
