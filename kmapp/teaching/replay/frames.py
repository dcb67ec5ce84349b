"""A fit retold frame by frame. The trace gives the centres; the engine assigns every row to them again."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.rows import Rows, Tally, nearest
from kmapp.engine.sizes.limits import Limits
from kmapp.engine.sizes.rows import LimitedRows
from kmapp.engine.trace import Trace
from kmapp.errors import InputError
from kmapp.progress import report

ONE_BY_ONE = ("k-means++", "random", "farthest", "density")  # initializers that pick a row at a time
MOST_SEEDS = 12  # further centres arrive together
MOST_ROUNDS = 60  # of a longer run, some iterations are skipped
_FEWEST_ROUNDS, _MOST_CENTERS_DRAWN = 6, 3000  # with very many centres, there is room for fewer rounds

_NONE = partial(np.empty, 0, np.int64)


@dataclass(frozen=True, eq=False)
class Frame:
    """The state after one step. Arrays per row cover the drawn rows; every count and sum covers all rows."""

    kind: str  # rows, seed, a Step's kind, stop (Lloyd's loop ended) or refined
    centers: np.ndarray  # (k, columns); NaN until placed
    labels: np.ndarray  # -1 until assigned
    inertia: float | None = None
    before: float | None = None  # the inertia that this step started from
    sizes: np.ndarray = field(default_factory=_NONE)
    moved: int = 0
    switched: np.ndarray = field(default_factory=_NONE)  # which of the drawn rows are among the moved
    focus: tuple[int, ...] = ()  # centres that were just seeded, refilled or swapped
    iteration: int = 0
    skipped: int = 0  # steps left out since the frame before
    sampled: bool = False  # the fit was still searching on a sample
    prices: np.ndarray | None = None  # once size limits apply
    on_sphere: bool = False  # the centres are kept at length 1
    chances: np.ndarray | None = None  # k-means++: of being drawn next
    row: int | None = None  # the row that a seed was put on
    distance: float = 0.0  # from a seed to the nearest earlier one; in a move, the longest way that a centre went
    odds: float = 0.0  # a seed's chance, as a multiple of the average row's
    # Of a Gaussian mixture, which has no inertia:
    covariances: np.ndarray | None = None
    certainty: np.ndarray | None = None  # each row's largest probability
    likelihood: float | None = None  # the rows' mean log-likelihood

    @property
    def score(self) -> float | None:
        """What the steps improve."""
        return self.inertia if self.covariances is None else self.likelihood


def replay(
    X: np.ndarray,
    weights: np.ndarray | None,
    clustering: Clustering,
    shown: np.ndarray,
    init: str | None,
    limits: Limits | None = None,
) -> list[Frame]:
    """`shown` are the positions of the drawn rows. `init` is the initializer behind the trace, if it is known."""
    trace = trace_of(clustering)
    blank = Frame("rows", np.full(trace.start.shape, np.nan), np.full(len(shown), -1))
    seeds = _seeds(X, weights, trace, blank, shown, init) if init in ONE_BY_ONE else iter(())
    frames = [blank, *seeds]
    if waiting := np.flatnonzero(np.isnan(frames[-1].centers[:, 0])).tolist():
        frames.append(replace(blank, kind="seed", centers=trace.start, focus=tuple(waiting)))
    for frame in _steps(X, weights, trace, shown, limits):
        if frame.kind in ("swap", "transfer") and frames[-1].kind == "assign" and not frame.sampled:
            frames.append(_standstill("stop", frames[-1]))
        frames.append(frame)
    end = _standstill("stop" if frames[-1].kind in ("assign", "restart") else "refined", frames[-1])
    return [*frames, replace(end, labels=clustering.labels[shown], sizes=clustering.sizes)]


def trace_of(clustering: Clustering) -> Trace:
    if clustering.trace is None:
        raise InputError(
            "This method does not move centres step by step. Choose k-means to see a replay.", option="method"
        )
    return clustering.trace


def _standstill(kind: str, last: Frame) -> Frame:
    return Frame(
        kind, last.centers, last.labels, last.inertia, sizes=last.sizes, iteration=last.iteration, prices=last.prices
    )


def _seeds(
    X: np.ndarray, weights: np.ndarray | None, trace: Trace, frame: Frame, shown: np.ndarray, init: str | None
) -> Iterator[Frame]:
    squares, chances = np.full(len(X), np.inf), np.ones(len(X))
    for turn, cluster in enumerate(trace.seeding_order[:MOST_SEEDS], 1):
        centers = frame.centers.copy()
        centers[cluster] = trace.start[cluster]
        to_seed = nearest(X, centers[[cluster]])[1]
        row = int(to_seed.argmin())
        distance, odds = float(np.sqrt(squares[row])), float(chances[row] / chances.mean())
        frame = Frame("seed", centers, frame.labels, focus=(cluster,), row=row, distance=distance, odds=odds)
        np.minimum(squares, to_seed, out=squares)
        if init == "k-means++" and turn < len(centers):
            chances = squares * (1 if weights is None else weights)
            frame = replace(frame, chances=chances[shown] / chances.sum())
        yield frame


def _steps(
    X: np.ndarray, weights: np.ndarray | None, trace: Trace, shown: np.ndarray, limits: Limits | None
) -> Iterator[Frame]:
    # Clusters take the numbers they had during the fit, so that ties between centres break as they did then.
    order, first_limited = np.array(trace.seeding_order), len(trace.steps) - trace.limited_steps
    rows: Rows | LimitedRows = Rows(X, weights)
    iterations = np.cumsum([step.kind == "assign" for step in trace.steps])
    kept, previous = kept_steps(trace), -1
    tally: Tally | None = None
    before: float | None = None
    for done, at in enumerate(kept):
        report("Replaying the fit on every row", done / len(kept))
        step, sampled = trace.steps[at], at < trace.sampled_steps
        if limits and at == first_limited:
            labels, rows = rows.labels, LimitedRows(X, weights, limits, len(order))
            rows.labels = labels
        if step.kind == "move" and previous != at - 1:
            tally = rows.assign(trace.steps[at - 1].centers[order])
            before = tally.inertia
        earlier, centers = rows.labels[shown], step.centers[order]
        if step.kind == "move" and tally is not None:
            distance = float(np.linalg.norm(centers - tally.centers, axis=1).max())
            inertia = tally.inertia_about(centers)
            moved = len(rows.fill_empty(tally)[1]) if step.relocated and not sampled else 0
        else:
            tally = rows.assign(centers)
            inertia, moved, distance = tally.inertia, tally.moved, 0.0
        inertia = inertia if sampled or step.kind == "batch" else step.inertia
        yield Frame(
            step.kind,
            step.centers,
            order[rows.labels[shown]],
            inertia,
            before,
            sizes=np.bincount(rows.labels, minlength=len(order))[np.argsort(order)],
            moved=moved,
            switched=np.flatnonzero((earlier != rows.labels[shown]) & (earlier >= 0)),
            focus=step.relocated,
            iteration=int(iterations[at]),
            skipped=at - previous - 1,
            sampled=sampled,
            prices=(rows.prices - rows.prices.min())[np.argsort(order)] if isinstance(rows, LimitedRows) else None,
            on_sphere=at >= len(trace.steps) - trace.sphere_steps,
            distance=distance,
        )
        before, previous = inertia, at


def kept_steps(trace: Trace) -> list[int]:
    """Every step; or, of a long run, the early rounds, ever fewer later ones, and both ends of each phase."""
    steps = trace.steps
    rounds = [at for at in range(len(steps)) if at == 0 or steps[at - 1].kind != "move"]
    most = min(MOST_ROUNDS, max(_FEWEST_ROUNDS, _MOST_CENTERS_DRAWN // len(trace.start)))
    if len(rounds) > most:
        phases = [(steps[at].kind, at < trace.sampled_steps, len(steps) - at <= trace.limited_steps) for at in rounds]
        chosen = {*range(most // 3), *np.geomspace(most // 3, len(rounds) - 1, most - most // 3).round().astype(int)}
        for turn in range(1, len(rounds)):
            if phases[turn] != phases[turn - 1]:
                chosen |= {turn - 1, turn}
        rounds = [rounds[turn] for turn in sorted(chosen)]
    assignments = [at + 1 for at in rounds if steps[at].kind == "move"]  # each move's other half
    return sorted(rounds + assignments)
