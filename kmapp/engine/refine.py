"""Refinement: move a centre to a badly served place, let all settle, and keep what lowers the inertia.

Swaps are tried in order of promise (the gain from splitting one cluster less the cost of merging another away, in
the spirit of Fritzke's breathing k-means), then at random (Fränti's random swap). Hartigan's moves finish the job.
"""

from collections.abc import Iterator

import numpy as np

from kmapp.engine.compiled import trials
from kmapp.engine.compiled.kernels import MASS
from kmapp.engine.compiled.threads import each
from kmapp.engine.rows import Rows, Tally, assigned, own_squares, row_cost
from kmapp.engine.trace import Step, StepKind
from kmapp.progress import report

Swaps = tuple[np.ndarray, np.ndarray]  # the centres that leave, and the places they go to

_AT_ONCE = 4  # lots of swaps tried side by side; fixed, so that the outcome is the same on any number of threads
_HARTIGAN_PASSES = 20
_CUTS, _CUTS_THROUGH_CENTER = 6, 2
_DISTRUST = 0.1  # the share of its gain that an estimate loses each time that it is tried
_LEAST_STEP = 0.01  # from the old centre to the new, as a share of the way between the halves


def refine(
    X: np.ndarray,
    weights: np.ndarray | None,
    start: Step,
    patience: int,
    rng: np.random.Generator,
    thorough: bool,
    finish: bool,
) -> Iterator[Step]:
    """Yield each improvement on `start`, until `patience` swaps in a row have failed.

    Hartigan's moves go into every trial if `thorough`, and come last if `finish`.
    """
    shown_labels, shown = assigned(X, start.centers)[0], start

    def step(kind: StepKind, rows: Rows, tally: Tally, relocated: tuple[int, ...] = ()) -> Step:
        moved = int(np.count_nonzero(rows.labels != shown_labels))
        shift = float(np.linalg.norm(tally.centers - shown.centers))
        return Step(kind, tally.centers, tally.inertia, moved, shift, relocated)

    passes = _HARTIGAN_PASSES if thorough else 0
    rows, tally = _settled(Rows(X, weights), start.centers, passes)
    for _ in range(20 + 2 * len(start.centers)):
        if not (found := _better_swap(rows, tally, patience, passes, rng)):
            break
        counted = Rows(X, weights)
        afresh = counted.assign(found[1])  # a trial's running sums can be off by more than it gained
        if afresh.empty or afresh.inertia >= min(tally.inertia, shown.inertia):
            break
        rows, tally = counted, afresh
        shown, shown_labels = step("swap", rows, tally, (found[0],)), rows.labels
        yield shown
    if finish:
        rows, tally = _settled(Rows(X, weights), tally.centers, _HARTIGAN_PASSES)
        if not tally.empty and tally.inertia < shown.inertia * (1 - 1e-12):
            yield step("transfer", rows, tally)


def _settled(rows: Rows, centers: np.ndarray, passes: int) -> tuple[Rows, Tally]:
    rows.assign(centers)
    inertia = trials.settle(rows.state, centers.copy(), np.inf)
    if np.isfinite(inertia) and np.isfinite(trials.hartigan(rows.state, passes, np.inf)):
        centers = rows.state.centers.copy()
    rows = Rows(rows.X, rows.weights)
    return rows, rows.assign(centers)


def _better_swap(
    rows: Rows, tally: Tally, patience: int, passes: int, rng: np.random.Generator
) -> tuple[int, np.ndarray] | None:
    """The centre that jumped and where all ended up, for the best of the first swaps to succeed."""
    if len(tally.centers) < 2 or tally.inertia == 0 or tally.empty:
        return None
    report(f"Looking for a better place for one of {len(tally.centers)} centres")
    costs = own_squares(rows.X, rows.labels, tally.centers) * (rows.weights if len(rows.weights) else 1)
    promising = _promising_swaps(rows, tally, costs, min(patience * 3 // 4, 8 + 2 * len(tally.centers)), rng)
    random = _random_swaps(rows, tally, costs, patience - len(promising[0]), rng)
    leaving, places = (np.concatenate(parts) for parts in zip(promising, random, strict=True))
    trial_cost = 5 * len(rows.X) * row_cost(*tally.centers.shape)
    size = _AT_ONCE * max(1, int(2e6 / trial_cost))
    for first in range(0, len(leaving), size):
        lots = [np.arange(first + lot, min(first + size, len(leaving)), _AT_ONCE) for lot in range(_AT_ONCE)]
        outcomes = each(lambda lot: trials.first_gain(rows.state, leaving[lot], places[lot], passes), lots)
        jumped, _, centers = min(outcomes, key=lambda outcome: outcome[1])
        if jumped >= 0:
            return jumped, centers
    return None


def _random_swaps(rows: Rows, tally: Tally, costs: np.ndarray, count: int, rng: np.random.Generator) -> Swaps:
    chances = costs / costs.sum() + (costs > 0) / np.count_nonzero(costs)
    return rng.integers(len(tally.centers), size=count), rows.X[rng.choice(len(costs), count, p=chances / 2)]


def _promising_swaps(rows: Rows, tally: Tally, costs: np.ndarray, count: int, rng: np.random.Generator) -> Swaps:
    gains, places = _splits(rows, tally, costs, rng)
    worth = gains[None, :] - _removal_costs(tally)[:, None]
    np.fill_diagonal(worth, -np.inf)
    pairs = []
    for _ in range(min(count, len(gains) * (len(gains) - 1))):
        leaving, split = divmod(int(worth.argmax()), len(gains))
        pairs.append((leaving, split))
        worth[:, split] -= _DISTRUST * gains[split]
        worth[leaving] -= _DISTRUST * gains[split]
        worth[leaving, split] = -np.inf
    return np.array([pair[0] for pair in pairs], np.int64), places[[pair[1] for pair in pairs]]


def _removal_costs(tally: Tally) -> np.ndarray:
    """What merging each cluster into its cheapest partner adds (Ward); of two partners, the lighter should leave."""
    centers, mass = tally.centers, tally.mass
    costs = np.empty(len(centers))
    for cluster, center in enumerate(centers):
        merged = np.square(centers - center).sum(axis=1) * mass * mass[cluster] / (mass + mass[cluster])
        merged[cluster] = np.inf
        costs[cluster] = np.where(mass < mass[cluster], 1.5 * merged, merged).min()
    return costs


def _splits(rows: Rows, tally: Tally, costs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """What cutting each cluster in two would gain, and the place from which a new centre makes that cut."""
    scores, best = costs * rng.random(len(costs)), np.zeros(len(tally.centers))
    np.maximum.at(best, rows.labels, scores)
    far = np.flatnonzero(scores == best[rows.labels])
    normals, offsets = np.zeros_like(tally.centers), np.zeros(len(best))
    normals[rows.labels[far]] = rows.X[far] - tally.centers[rows.labels[far]]
    for turn in range(_CUTS):  # two-means; the first cuts go through the centre, which finds the long axis
        beyond = trials.tally_beyond(rows.state, normals, offsets)
        mass, rest = beyond[:, MASS], tally.mass - beyond[:, MASS]
        both = (mass > 0) & (rest > 1e-12 * mass)
        outer = beyond[:, :MASS] / np.where(both, mass, np.inf)[:, None]
        inner = (tally.pull - beyond[:, :MASS]) / np.where(both, rest, np.inf)[:, None]
        normals = outer - inner
        if turn >= _CUTS_THROUGH_CENTER:
            offsets = (normals * (outer + inner)).sum(axis=1) / 2
    lengths = np.square(normals).sum(axis=1)
    steps = 2 * offsets / np.where(both & (lengths > 0), lengths, np.inf)  # mirrors the centre in the cut
    places = tally.centers + normals * np.where(np.abs(steps) < _LEAST_STEP, _LEAST_STEP, steps)[:, None]
    return lengths * mass * rest / tally.mass, places
