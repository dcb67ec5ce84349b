"""Filling a missing number from the most similar rows."""

import numpy as np

from kmapp.prepare.encoding.encoder import Encoder, NumberColumn
from kmapp.prepare.sampling import evenly, matrix_order
from kmapp.progress import report

NEIGHBOURS = 5
PAIRS = 50_000_000  # distances worth computing; past that, neighbours come from a sample of the rows
FEWEST_DONORS = 500
BLOCK_PAIRS = 1_000_000


def filled_from_neighbours(
    encoder: Encoder, read: list[np.ndarray], rows: np.ndarray, weights: np.ndarray | None
) -> list[np.ndarray]:
    """`read`, with each missing number on `rows` set to the mean of the five nearest rows that have a value there.

    Nearness is the mean squared difference over the prepared dimensions that both rows have, as in KNNImputer.
    """
    missing = np.column_stack(
        [column.is_missing(values[rows]) for column, values in zip(encoder.columns, read, strict=True)]
    )
    numbers = [
        at for at, column in enumerate(encoder.columns) if isinstance(column, NumberColumn) and missing[:, at].any()
    ]
    takers = np.flatnonzero(missing[:, numbers].any(axis=1))
    if not len(takers):
        return read
    X = encoder.encode(read, rows)
    order = matrix_order(X, encoder.names)  # so that the same donors win a tie however the table is sorted
    X -= np.median(X, axis=0)  # the expanded square below loses digits far from the origin
    known = ~np.repeat(missing, [len(column.names) for column in encoder.columns], axis=1)
    X *= known
    donors = evenly(order, max(FEWEST_DONORS, PAIRS // len(takers)))
    theirs, they_know = np.hstack([known[donors], X[donors], X[donors] ** 2]).T, known[donors].T.astype(float)
    masses = np.ones(len(donors)) if weights is None else weights[donors]
    filled = {at: read[at].copy() for at in numbers}
    step = max(1, BLOCK_PAIRS // len(donors))
    for start in range(0, len(takers), step):
        report("Filling missing values from similar rows", start / len(takers))
        block = takers[start : start + step]
        shared = known[block] @ they_know
        distances = np.hstack([X[block] ** 2, -2 * X[block], known[block]]) @ theirs / np.maximum(shared, 1)
        distances[shared == 0] = np.inf
        for at in numbers:
            lacking = missing[block, at]
            if lacking.any() and (giving := ~missing[donors, at]).any():
                offered = read[at][rows[donors[giving]]]
                filled[at][rows[block[lacking]]] = _mean_of_nearest(
                    distances[lacking][:, giving], offered, masses[giving]
                )
    return [filled.get(at, values) for at, values in enumerate(read)]


def _mean_of_nearest(distances: np.ndarray, offered: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """NaN, which leaves the cell to the median, for a row that shares no column with any donor."""
    count = min(NEIGHBOURS, len(offered))
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    comparable = np.isfinite(np.take_along_axis(distances, nearest, axis=1))
    shares = np.where(comparable, masses[nearest], 0)
    with np.errstate(invalid="ignore"):
        return (offered[nearest] * shares).sum(axis=1) / shares.sum(axis=1)
