"""The sums behind a frame, written out to check homework against."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kmapp.engine import reference
from kmapp.phrases import listed
from kmapp.teaching.replay.captions import digits
from kmapp.teaching.replay.frames import Frame

MOST_ROWS, MOST_CENTERS, MOST_COLUMNS = 50, 8, 8
_FEWEST_DIGITS, _MOST_TYPED_DIGITS, _MOST_DIGITS = 4, 10, 15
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
    significant = _digits_for(X)
    if frame.kind == "move":
        return _means(X, weights, names, frame, significant)
    placed = np.flatnonzero(np.isfinite(frame.centers[:, 0])).tolist()
    header = ["Row", "Values"]
    header += [f"Distance² to centre {j + 1} at {_point(frame.centers[j], significant)}" for j in placed]
    if frame.prices is not None:
        header[2:] = [
            f"{title}; its price is {digits(price)}" for title, price in zip(header[2:], frame.prices, strict=True)
        ]
    rows = [
        [name, _point(x, significant), *(_squared_distance(x, frame.centers[j], significant) for j in placed)]
        for name, x in zip(names, X, strict=True)
    ]
    if not placed:
        return Sheet(header, rows, [])
    marked = frame.labels if frame.inertia is not None else reference.assign(X, frame.centers[placed])
    marks = [(row, 2 + int(column)) for row, column in enumerate(marked)]
    if frame.chances is not None:
        shares = [f"{chance:.1%}" for chance in frame.chances]
        footer = f"Chance = a row's smallest distance²{_times_weight(weights)}, divided by the sum of those."
        return Sheet([*header, "Chance to be next"], _with_column(rows, shares), marks, footer)
    if frame.inertia is None:
        return Sheet(header, rows, marks)
    clusters = [str(label + 1) for label in frame.labels]
    for row in frame.switched:
        clusters[row] += " (changed)"
    return Sheet([*header, "Cluster"], _with_column(rows, clusters), marks, _inertia(X, weights, frame))


def _digits_for(X: np.ndarray) -> int:
    """Enough to write the values as they were typed or, once they are scaled, to show how they differ."""
    for significant in range(_FEWEST_DIGITS, _MOST_TYPED_DIGITS + 1):
        if np.allclose(_as_written(X, significant), X, rtol=1e-13, atol=0):
            return significant
    shared = np.log10(np.abs(X).max() / (np.ptp(X, axis=0).max() or 1))
    return int(np.clip(_FEWEST_DIGITS + shared, _FEWEST_DIGITS, _MOST_DIGITS))


def _as_written(values: np.ndarray, significant: int) -> np.ndarray:
    return np.reshape([float(digits(value, significant).replace(",", "")) for value in values.flat], values.shape)


def _worked(work: Callable[..., float], operands: list[np.ndarray], least: int, result_digits: int) -> tuple[int, str]:
    """The digits that the operands need for the sum to hold as it is written, and the sum's right-hand side."""
    result = digits(work(*operands), result_digits)
    for significant in range(least, _MOST_DIGITS + 1):
        if digits(work(*(_as_written(values, significant) for values in operands)), result_digits) == result:
            return significant, f"= {result}"
    return least, f"≈ {result}"


def _means(X: np.ndarray, weights: np.ndarray | None, names: Sequence[str], frame: Frame, significant: int) -> Sheet:
    rows = []
    for cluster, center in enumerate(frame.centers):
        members = np.flatnonzero(frame.labels == cluster)
        own = None if weights is None else weights[members]
        means = [_mean(values, own, significant) if len(members) else "no rows" for values in X[members].T]
        who = listed((names[row] for row in members.tolist()), quote="", most=12)
        rows.append([str(cluster + 1), who, "\n".join(means), _point(center, significant)])
    header = ["Cluster", "Rows", "Mean of each column", "New centre, at length 1" if frame.on_sphere else "New centre"]
    return Sheet(header, rows, [], _inertia(X, weights, frame))


def _mean(values: np.ndarray, weights: np.ndarray | None, least: int) -> str:
    masses = np.ones(len(values)) if weights is None else weights
    operands = [values, masses, np.array(masses.sum())]
    significant, result = _worked(lambda values, masses, total: values @ masses / total, operands, least, least)
    return f"({_sum(values, weights, significant)}) / {digits(masses.sum(), significant)} {result}"


def _inertia(X: np.ndarray, weights: np.ndarray | None, frame: Frame) -> str:
    squares = np.square(X - frame.centers[frame.labels]).sum(axis=1)
    masses = np.ones(len(X)) if weights is None else weights
    significant, result = _worked(np.dot, [squares, masses], _FEWEST_DIGITS, _FEWEST_DIGITS)
    return f"Inertia = {_sum(squares, weights, significant)} {result}"


def _squared_distance(x: np.ndarray, center: np.ndarray, least: int) -> str:
    if len(x) > _MOST_TERMS:
        return digits(np.square(x - center).sum())
    significant, result = _worked(lambda a, b: np.square(a - b).sum(), [x, center], least, _FEWEST_DIGITS)
    terms = (f"({digits(a, significant)} − {_term(b, significant)})²" for a, b in zip(x, center, strict=True))
    return f"{' + '.join(terms)} {result}"


def _sum(values: np.ndarray, weights: np.ndarray | None, significant: int) -> str:
    terms = [_term(value, significant) for value in values]
    if weights is not None:
        terms = [f"{digits(weight, significant)} × {term}" for weight, term in zip(weights, terms, strict=True)]
    return " + ".join(terms)


def _term(value: float, significant: int) -> str:
    return f"({digits(value, significant)})" if value < 0 else digits(value, significant)


def _point(x: np.ndarray, significant: int) -> str:
    written = ", ".join(digits(value, significant) for value in x)
    return written if len(x) == 1 else f"({written})"


def _times_weight(weights: np.ndarray | None) -> str:
    return "" if weights is None else " × its weight"


def _with_column(rows: list[list[str]], cells: list[str]) -> list[list[str]]:
    return [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
