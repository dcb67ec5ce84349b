"""The sums behind a frame, written out to check homework against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kmapp.phrases import listed
from kmapp.teaching.replay.captions import digits
from kmapp.teaching.replay.frames import Frame

MOST_ROWS, MOST_CENTERS, MOST_COLUMNS = 50, 8, 8
_MOST_TERMS = 3  # with more columns, a distance is given without its working


class Sheet(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    marks: list[tuple[int, int]]  # the cells that decide: a row's nearest centre
    footer: str = ""


def is_small(X: np.ndarray, k: int) -> bool:
    return len(X) <= MOST_ROWS and k <= MOST_CENTERS and X.shape[1] <= MOST_COLUMNS


def arithmetic(X: np.ndarray, weights: np.ndarray | None, names: Sequence[str], frame: Frame) -> Sheet:
    """`frame` must draw every row, in order."""
    if frame.kind == "move":
        return _means(X, weights, names, frame)
    placed = np.flatnonzero(np.isfinite(frame.centers[:, 0])).tolist()
    header = ["Row", "Values", *(f"Distance² to centre {j + 1} at {_point(frame.centers[j])}" for j in placed)]
    rows = [
        [name, _point(x), *(_squared_distance(x, frame.centers[j]) for j in placed)]
        for name, x in zip(names, X, strict=True)
    ]
    if not placed:
        return Sheet(header, rows, [])
    marked = frame.labels if frame.inertia is not None else _squares(X, frame.centers[placed]).argmin(axis=1)
    marks = [(row, 2 + int(column)) for row, column in enumerate(marked)]
    if frame.chances is not None:
        shares = [f"{chance:.1%}" for chance in frame.chances]
        footer = f"Chance = a row's smallest distance²{_times_weight(weights)}, divided by the sum of those."
        return Sheet([*header, "Chance to be next"], _with_column(rows, shares), marks, footer)
    if frame.inertia is None:
        return Sheet(header, rows, marks)
    clusters = [f"{label + 1}{' (changed)' * (row in frame.switched)}" for row, label in enumerate(frame.labels)]
    return Sheet([*header, "Cluster"], _with_column(rows, clusters), marks, _inertia(X, weights, frame))


def _means(X: np.ndarray, weights: np.ndarray | None, names: Sequence[str], frame: Frame) -> Sheet:
    rows = []
    for cluster, center in enumerate(frame.centers):
        members = np.flatnonzero(frame.labels == cluster)
        own = None if weights is None else weights[members]
        mass = digits(len(members) if own is None else own.sum())
        means = [
            f"({_sum(values, own)}) / {mass} = {digits(np.average(values, weights=own))}" if len(members) else "no rows"
            for values in X[members].T
        ]
        who = listed((names[row] for row in members.tolist()), quote="", most=12)
        rows.append([str(cluster + 1), who, "\n".join(means), _point(center)])
    header = ["Cluster", "Rows", "Mean of each column", "New centre" + ", at length 1" * frame.on_sphere]
    return Sheet(header, rows, [], _inertia(X, weights, frame))


def _inertia(X: np.ndarray, weights: np.ndarray | None, frame: Frame) -> str:
    squares = np.square(X - frame.centers[frame.labels]).sum(axis=1)
    return f"Inertia = {_sum(squares, weights)} = {digits(frame.inertia or 0.0)}"


def _squares(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return np.square(X[:, None] - centers).sum(axis=2)


def _squared_distance(x: np.ndarray, center: np.ndarray) -> str:
    total = digits(np.square(x - center).sum())
    terms = " + ".join(f"({digits(a)} − {_term(b)})²" for a, b in zip(x, center, strict=True))
    return f"{terms} = {total}" if len(x) <= _MOST_TERMS else total


def _sum(values: np.ndarray, weights: np.ndarray | None) -> str:
    factors = [""] * len(values) if weights is None else [f"{digits(weight)} × " for weight in weights]
    return " + ".join(factor + _term(value) for factor, value in zip(factors, values, strict=True))


def _term(value: float) -> str:
    return f"({digits(value)})" if value < 0 else digits(value)


def _point(x: np.ndarray) -> str:
    return digits(x[0]) if len(x) == 1 else f"({', '.join(map(digits, x))})"


def _times_weight(weights: np.ndarray | None) -> str:
    return "" if weights is None else " × its weight"


def _with_column(rows: list[list[str]], cells: list[str]) -> list[list[str]]:
    return [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
