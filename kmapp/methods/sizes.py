"""Size limits in the user's terms: what a row counts for, and what meeting the limits cost."""

from collections.abc import Iterator

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.rows import assigned
from kmapp.engine.sizes.limits import Limits
from kmapp.errors import InputError, Notice
from kmapp.io.table import require_columns
from kmapp.phrases import count, number, percent
from kmapp.prepare import Features
from kmapp.prepare.cells import as_numbers, is_numeric
from kmapp.settings import Fitting


def amounts_of(features: Features, fitting: Fitting) -> np.ndarray | None:
    """What each row of X adds to its segment's size, unless sizes count rows. A total is weighted, as on the cards."""
    if not (fitting.limits_sizes and (column := fitting.size_by)):
        return None
    try:
        require_columns(features.values, [column])
    except InputError as error:
        raise InputError(str(error), code=error.code, column=column, option="size_by") from None
    cells = features.values[column]
    amounts = np.nan_to_num(as_numbers(cells)[features.rows], posinf=0).clip(0)
    if not is_numeric(cells) or not amounts.any():
        told = f"'{column}' has no amounts above zero, so it cannot measure a segment's size. Choose another column."
        raise InputError(told, code="size-limits", column=column, option="size_by")
    return amounts if features.weights is None or column == features.weight_column else amounts * features.weights


def limits_of(features: Features, fitting: Fitting) -> Limits:
    return Limits.of(fitting, len(features.X), amounts_of(features, fitting))


def parted_rows(X: np.ndarray, fit: Clustering) -> int:
    """How many rows the prices put in another cluster than the fit did."""
    return int(np.count_nonzero(fit.geometry.place(X, fit.centers).labels != fit.labels)) if fit.geometry.prices else 0


def size_notices(X: np.ndarray, limits: Limits, free: Clustering, fit: Clustering) -> Iterator[Notice]:
    sizes = limits.sizes(fit.labels, fit.k)
    least, most = number(sizes.min()), limits.text(sizes.max())
    spread = f"Each segment has {most}" if least == number(sizes.max()) else f"Segments have from {least} to {most}"
    if not fit.geometry.prices:
        yield Notice(f"{spread}, so the size limits change nothing.", code="size-limits")
        return
    rise = fit.inertia / free.inertia - 1 if free.inertia else np.inf
    by = f" by {percent(rise)}" if 0 < rise < np.inf else ""
    cost = f"raise the inertia{by}, from {number(free.inertia)}" if rise > 0 else "do not raise the inertia"
    displaced = int(np.count_nonzero(assigned(X, fit.centers)[0] != fit.labels))
    yield Notice(
        f"{spread}. The size limits {cost}, and keep {count(displaced, 'row')} from the nearest centre.",
        code="size-limits",
    )
    if parted := parted_rows(X, fit):
        yield Notice(
            f"Rows that are alike had to be parted to meet the limits: {count(parted, 'row is', 'rows are')} in "
            "another segment than scoring gives to such a row.",
            warning=True,
            code="rows-parted",
        )


def amount_notices(features: Features, fitting: Fitting) -> Iterator[Notice]:
    if not (column := fitting.size_by):
        return
    if not fitting.limits_sizes:
        told = f"No size limit is set, so measuring sizes by '{column}' changes nothing."
        yield Notice(told, code="no-effect", option="size_by")
    elif uncounted := int(np.count_nonzero(~(as_numbers(features.values[column])[features.rows] >= 0))):
        told = f"'{column}' is missing or below zero in {count(uncounted, 'row')}, which the limits count as 0."
        yield Notice(told, code="amounts-uncounted", columns=[column], option="size_by")
