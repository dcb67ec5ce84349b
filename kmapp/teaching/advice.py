"""Which start suits a table of this shape. Rules of thumb; the race shows what holds on the table itself."""

from collections.abc import Iterator

import numpy as np

from kmapp.engine.coreset import some_rows
from kmapp.phrases import count, number

_SAMPLE_ROWS = 2000
_FEW_COLUMNS, _MANY_COLUMNS, _MANY_SPARSE_COLUMNS = 10, 50, 20
_FEW_ROWS, _MANY_ROWS = 10_000, 1_000_000
_SPARSE = 0.8  # the share of the cells that hold their column's median
_VERY_SKEWED = 2
_DOMINANT = 10  # the widest column's spread over the narrowest's
_COLLINEAR = 1e6  # the condition number of the correlation matrix


def advice(X: np.ndarray) -> list[str]:
    sample = some_rows(X, None, _SAMPLE_ROWS, np.random.default_rng(0))
    sparse = bool(np.mean(sample == np.median(sample, axis=0)) > _SPARSE)
    tips = [*_by_size(len(X), X.shape[1], sparse), *_by_values(sample)]
    tips = tips or ["Nothing in this table's shape calls for a special start: keep k-means++ with refinement."]
    return [*tips, "If segments must mean something given, such as big spenders, start from business rules."]


def _by_size(rows: int, columns: int, sparse: bool) -> Iterator[str]:
    if columns < _FEW_COLUMNS and rows < _FEW_ROWS:
        shape = f"{count(rows, 'row')} and {count(columns, 'column')}"
        yield f"With {shape}, k-means++ with refinement is all that you need."
    if rows >= _MANY_ROWS:
        yield f"With {count(rows, 'row')}, mini-batch k-means gives a quick first answer."
    if columns >= _MANY_COLUMNS or (sparse and columns > _MANY_SPARSE_COLUMNS):
        which = "mostly empty columns" if sparse else "columns"
        yield (
            f"Distances say little across {columns:,} {which}. "
            "Reduce them to between 20 and 50 with truncated SVD, on the Prepare page."
        )
    if rows < columns:
        yield "There are fewer rows than columns, so many cuts fit about equally well. Reduce the columns."


def _by_values(sample: np.ndarray) -> Iterator[str]:
    varying = sample[:, np.ptp(sample, axis=0) > 0]
    if not varying.size:
        return
    spreads = varying.std(axis=0)
    standard = (varying - varying.mean(axis=0)) / spreads
    if (skew := np.abs(np.mean(standard**3, axis=0)).max()) > _VERY_SKEWED:
        yield (
            f"A prepared column is still very skewed ({number(skew)}), so far rows will attract centres. "
            "Transform it on the Prepare page."
        )
    if (ratio := spreads.max() / spreads.min()) > _DOMINANT:
        yield f"One column's spread is {number(ratio)} times another's, so it decides every start. Scale the columns."
    if 1 < len(spreads) < len(sample) and np.linalg.cond(standard) ** 2 > _COLLINEAR:
        yield "Some columns nearly repeat others. PCA to 95% on the Prepare page removes the repetition."
