"""Preparing and scoring beside scikit-learn's transformers. Usage: python benchmarks/preparing.py"""

import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler

from kmapp.data import read_table
from kmapp.prepare import prepare
from kmapp.settings import Preparation

ROUNDS = 3
PLAIN = Preparation(transform="none", outliers="keep")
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
    plain, shaped = prepare(table, PLAIN).encoder, prepare(table, YEO_JOHNSON).encoder
    yield "Scoring: median and z-scores", lambda: plain.apply(frame), lambda: scaler.transform(frame), True
    yield "Scoring: Yeo-Johnson", lambda: shaped.apply(frame), lambda: power.transform(scaler.transform(frame)), True


def best_times(ours: Job, theirs: Job, same: bool) -> list[float]:
    """The jobs take turns, so that a busy moment costs each the same."""
    times = np.empty((ROUNDS, 2))
    for turn in range(ROUNDS):
        results = []
        for side, job in enumerate((ours, theirs)):
            start = time.perf_counter()
            results.append(job())
            times[turn, side] = time.perf_counter() - start
    if same:
        np.testing.assert_allclose(*results, atol=1e-3)
    return times.min(axis=0).tolist()


def main() -> None:
    print("| Job | Rows × columns | kmapp (s) | scikit-learn (s) | Times faster |\n|---|---|---|---|---|")
    for rows, columns in ((1_000_000, 20), (100_000, 20), (2000, 500), (2000, 5000)):
        for title, *race in races(numbers(rows, columns), everything=rows == 1_000_000):
            ours, theirs = best_times(*race)
            print(f"| {title} | {rows:,} × {columns:,} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
