"""Lloyd's algorithm (1982): assign each row to its nearest centre, move each centre to its rows' mean, repeat."""

import math
from collections.abc import Generator
from typing import Protocol

import numpy as np

from kmapp.engine.rows import Tally
from kmapp.engine.trace import Step, Stop, Trace
from kmapp.progress import report


class Assignable(Protocol):
    """Rows in memory, or in parts on Dask."""

    def assign(self, centers: np.ndarray) -> Tally: ...
    def fill_empty(self, tally: Tally) -> tuple[Tally, tuple[int, ...]]: ...


def lloyd(rows: Assignable, centers: np.ndarray, max_iter: int, tol: float) -> Generator[Step, None, tuple[Stop, int]]:
    """Yield each half-step, ending on an assignment. Returns why it stopped, and after how many iterations.

    `tol` bounds the centres' summed squared shift, relative to the data's variance, as in scikit-learn.
    """
    tally = rows.assign(centers)
    yield Step("assign", centers, tally.inertia, moved=tally.moved)
    negligible = math.sqrt(tol * tally.variance()) if tol else 0.0

    for iteration in range(1, max_iter + 1):
        tally, refilled = rows.fill_empty(tally)
        centers, shift, inertia = tally.move()
        yield Step("move", centers, inertia, shift=shift, relocated=refilled)

        tally = rows.assign(centers)
        yield Step("assign", centers, tally.inertia, moved := tally.moved)

        if moved == 0:  # scikit-learn counts the pass that finds this out as one more iteration
            return "stable", min(iteration + 1, max_iter) if shift > negligible else iteration
        if shift <= negligible and not tally.empty:
            return "tolerance", iteration
    return "limit", max_iter


def default_max_iter(rows: int) -> int:
    """High enough that a large table stops by converging."""
    return math.ceil(1000 * math.log10(max(rows, 2)))


def run_lloyd(rows: Assignable, start: np.ndarray, max_iter: int, tol: float) -> Trace:
    """Follow the loop to its end, recording every step. The labels are left in `rows`."""
    loop, steps = lloyd(rows, start, max_iter, tol), list[Step]()
    while True:
        try:
            steps.append(next(loop))
        except StopIteration as end:
            stop, iterations = end.value
            return Trace(start, tuple(steps), stop, iterations, plain_inertia=steps[-1].inertia)
        if len(steps) % 16 == 0:
            report(f"Fitting {len(start)} centres, iteration {len(steps) // 2}")
