"""Refinement: move a centre to a badly served place, let all settle, and keep what lowers the inertia.

Many centres jump at once while that helps, as in Fritzke's breathing k-means. Single swaps follow, in order of
promise (the gain from splitting one cluster less the cost of merging another away), then at random (Fränti's random
swap). Hartigan's moves finish the job.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from kmapp.engine.compiled import trials
from kmapp.engine.compiled.tally import MASS
from kmapp.engine.compiled.threads import each
from kmapp.engine.rows import Rows, Tally, own_squares, row_cost
from kmapp.engine.trace import Step, StepKind
from kmapp.progress import report

_AT_ONCE = 2  # swaps tried side by side; fixed, so that the outcome is the same on any number of threads
_THOROUGH_PASSES, _LAST_PASSES = 20, 5  # of Hartigan's moves
_LEAST_GAIN = 1e-5  # the share of the inertia that a swap must save
_CUTS, _CUTS_THROUGH_CENTER = 6, 2
_DISTRUST = 0.1  # the share of its gain that an estimate loses each time that it is tried
_LEAST_STEP = 0.01  # from the old centre to the new, as a share of the way between the halves
_CLUSTERS_PER_JUMP = 6  # at most one in so many jumps at once


@dataclass(frozen=True)
class Search:
    """How hard to look."""

    patience: int  # swaps that may go by without a notable gain
    notable: float  # a share of the inertia; smaller gains are kept, but are no reason to search on
    thorough: bool  # whether Hartigan's moves go into every trial


class Swap(NamedTuple):
    leaving: list[int]
    places: np.ndarray


class Trial(NamedTuple):
    inertia: float
    centers: np.ndarray
    jumped: tuple[int, ...] = ()


def refine(
    X: np.ndarray, weights: np.ndarray | None, start: Step, search: Search, rng: np.random.Generator, finish: bool
) -> tuple[list[Step], list[Step]]:
    """Each improvement on `start`, ending in Hartigan's moves if `finish`; and the last swaps tried, which failed."""
    rows = Rows(X, weights)
    tally, steps, shown = rows.assign(start.centers), [start], rows.labels
    passes, patience, together = _THOROUGH_PASSES * search.thorough, search.patience, len(start.centers)
    negligible = min(search.notable / 10, _LEAST_GAIN)

    def counted(trial: Trial) -> tuple[Rows, Tally]:
        """Afresh, since a trial's running sums can be off by more than it gained."""
        again = Rows(X, weights)
        return again, again.assign(trial.centers)

    def record(kind: StepKind, rows: Rows, tally: Tally, jumped: tuple[int, ...] = ()) -> None:
        moved, shift = np.count_nonzero(rows.labels != shown), np.linalg.norm(tally.centers - steps[-1].centers)
        steps.append(Step(kind, tally.centers, tally.inertia, int(moved), float(shift), jumped))

    if search.thorough:
        rows, tally = counted(_settled(rows, None, passes, np.inf, negligible))
    failed: list[Trial] = []
    while patience > 0 and len(tally.centers) > 1 and tally.inertia > 0 and not tally.empty:
        report(f"Looking for a better place for one of {len(tally.centers)} centres")
        found, failed = _first_gain(rows, tally, _swaps(rows, tally, together, patience, rng), passes, negligible)
        if not found:
            break
        better, its_tally = counted(found)
        if its_tally.empty or its_tally.inertia >= min(tally.inertia, steps[-1].inertia):
            break
        notable = its_tally.inertia < tally.inertia * (1 - search.notable)
        patience = search.patience if notable else patience - len(failed) - 1
        rows, tally, together = better, its_tally, len(found.jumped)
        record("swap", rows, tally, found.jumped)
        shown = rows.labels
    if finish:
        rows, tally = counted(_settled(rows, None, passes or _LAST_PASSES, np.inf, negligible))
        if not tally.empty and tally.inertia < steps[-1].inertia * (1 - 1e-12):
            record("transfer", rows, tally)
    return steps[1:], [Step("swap", one.centers, one.inertia, relocated=one.jumped) for one in failed]


def _settled(rows: Rows, swap: Swap | None, passes: int, to_beat: float, negligible: float) -> Trial:
    """Where the centres come to rest after a swap. The rows are left as they were."""
    state, centers = rows.state.copy(), rows.state.centers.copy()
    if swap:
        centers[swap.leaving] = swap.places
    inertia = trials.descend(state, state.tally[None], centers, passes, to_beat, negligible)
    return Trial(
        inertia, state.centers if inertia < np.inf else rows.state.centers, tuple(swap.leaving if swap else ())
    )


def _first_gain(
    rows: Rows, tally: Tally, swaps: Iterator[Swap], passes: int, negligible: float
) -> tuple[Trial | None, list[Trial]]:
    """The best of the first swaps to succeed, and the others that were tried."""
    tried, to_beat = list[Trial](), tally.inertia
    work = 5 * _AT_ONCE * len(rows.X) * row_cost(*tally.centers.shape)
    while lot := list(islice(swaps, _AT_ONCE)):
        best, *others = sorted(
            each(lambda swap: _settled(rows, swap, passes, to_beat, negligible), lot, work), key=lambda one: one.inertia
        )
        if best.inertia < to_beat * (1 - _LEAST_GAIN):
            return best, tried + others
        tried += [best, *others]
    return None, tried


def _swaps(rows: Rows, tally: Tally, together: int, singles: int, rng: np.random.Generator) -> Iterator[Swap]:
    """In the order to try them: up to `together` centres at once, then half as many and so on, then single ones."""
    k = len(tally.centers)
    costs = own_squares(rows.X, rows.labels, tally.centers) * (rows.weights if len(rows.weights) else 1)
    (gains, places), (removals, partners) = _splits(rows, tally, costs, rng), _removal_costs(tally)
    leaving, split = _separate_swaps(gains, removals, partners, min(together, k // _CLUSTERS_PER_JUMP))
    while len(leaving) > 1:
        yield Swap(leaving, places[split])
        leaving, split = leaving[: len(leaving) // 2], split[: len(split) // 2]
    promising = islice(_promising_swaps(gains, removals, places), min(singles, max(singles * 2 // 3, 6), 8 + 2 * k))
    # A few far rows may deserve a centre, which a cut through their cluster does not show.
    outlying = (Swap([int(cluster)], rows.X[[costs.argmax()]]) for cluster in np.argsort(removals, kind="stable")[:2])
    yield from islice(chain(promising, outlying, _random_swaps(rows, k, costs, singles, rng)), singles)


def _separate_swaps(
    gains: np.ndarray, removals: np.ndarray, partners: np.ndarray, most: int
) -> tuple[list[int], list[int]]:
    """The centres cheapest to do without, and the clusters best to split. No centre leaves along with its partner."""
    split = np.argsort(-gains, kind="stable")[:most].tolist()
    leaving, staying = list[int](), set(split)
    for cluster in np.argsort(removals, kind="stable").tolist():
        if len(leaving) < most and cluster not in staying and partners[cluster] not in leaving:
            leaving.append(cluster)
            staying.add(partners[cluster])
    return leaving, split[: len(leaving)]


def _promising_swaps(gains: np.ndarray, removals: np.ndarray, places: np.ndarray) -> Iterator[Swap]:
    worth = gains[None, :] - removals[:, None]
    np.fill_diagonal(worth, -np.inf)
    for _ in range(len(gains) * (len(gains) - 1)):
        leaving, split = divmod(int(worth.argmax()), len(gains))
        yield Swap([leaving], places[[split]])
        worth[:, split] -= _DISTRUST * gains[split]
        worth[leaving] -= _DISTRUST * gains[split]
        worth[leaving, split] = -np.inf


def _random_swaps(rows: Rows, k: int, costs: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[Swap]:
    chances = costs / costs.sum() + (costs > 0) / np.count_nonzero(costs)
    for leaving, row in zip(rng.integers(k, size=count), rng.choice(len(costs), count, p=chances / 2), strict=True):
        yield Swap([int(leaving)], rows.X[[row]])


def _removal_costs(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """What merging each cluster into its cheapest partner adds (Ward), and that partner. The lighter should leave."""
    centers, mass = tally.centers - tally.centers.mean(axis=0), tally.mass
    lengths = np.square(centers).sum(axis=1)
    squares = np.maximum(lengths[:, None] + lengths - 2 * np.einsum("ij,kj->ik", centers, centers), 0)
    merged = squares * np.outer(mass, mass) / (mass[:, None] + mass) * np.where(mass < mass[:, None], 1.5, 1)
    np.fill_diagonal(merged, np.inf)
    return merged.min(axis=1), merged.argmin(axis=1)


def _splits(rows: Rows, tally: Tally, costs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """What cutting each cluster in two would gain, and the place from which a new centre makes that cut."""
    scores, best = costs * rng.random(len(costs)), np.zeros(len(tally.centers))
    np.maximum.at(best, rows.labels, scores)
    far = np.flatnonzero(scores == best[rows.labels])
    normals, offsets = np.zeros_like(tally.centers), np.zeros(len(best))
    normals[rows.labels[far]] = rows.X[far] - tally.centers[rows.labels[far]]
    for turn in range(_CUTS):  # two-means; the first cuts go through the centre, which finds the long axis
        beyond = np.zeros_like(tally.sums)
        trials.tally_beyond(rows.state, normals, offsets, beyond)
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
