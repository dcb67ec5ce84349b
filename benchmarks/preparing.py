"""Preparing beside scikit-learn's transformers. Usage: python benchmarks/preparing.py"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from timing import duration, print_table, side_by_side

from kmapp.io import read_table
from kmapp.prepare import prepare
from kmapp.settings import Preparation

YEO_JOHNSON = Preparation(transform="yeo-johnson", outliers="keep")

Job = Callable[[], np.ndarray]


def numbers(rows: int, columns: int) -> pd.DataFrame:
    """Every other column is skewed."""
    values = np.random.default_rng(0).normal(size=(rows, columns))
    values[:, ::2] = np.exp(values[:, ::2])
    return pd.DataFrame(values).add_prefix("m")


def races(frame: pd.DataFrame, everything: bool) -> Iterator[tuple[str, Job, Job, bool]]:
    """A title, our job, theirs, and whether the two must give the same matrix."""
    table = read_table(frame)
    scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    yield "Defaults, beside median and z-scores", lambda: prepare(table).X, lambda: scaler.fit_transform(frame), False
    if not everything:
        return
    scores = StandardScaler().fit_transform(frame)
    power = PowerTransformer()
    yield "Yeo-Johnson", lambda: prepare(table, YEO_JOHNSON).X, lambda: power.fit_transform(scores), True


def lines():
    for rows, columns in ((1_000_000, 20), (100_000, 20), (2000, 500), (2000, 5000)):
        for title, ours, theirs, same in races(numbers(rows, columns), everything=rows == 1_000_000):
            seconds, results = side_by_side({"kmapp": ours, "peer": theirs}, rounds=2)
            if same:
                np.testing.assert_allclose(*results.values(), atol=1e-3)
            ratio = seconds["peer"] / seconds["kmapp"]
            yield title, f"{rows:,} × {columns:,}", duration(seconds["kmapp"]), f"{ratio:.1f}x"


if __name__ == "__main__":
    print_table("Preparing", ["Job", "Table", "kmapp", "Faster by"], lines())
