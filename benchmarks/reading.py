"""kmapp.read_table beside pandas.read_csv with its defaults. Usage: python benchmarks/reading.py"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from kmapp.data import read_table

ROUNDS = 5


def numbers(rows: int, columns: int) -> pd.DataFrame:
    """Three columns of decimals to one of whole numbers."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {f"x{j}": rng.normal(50, 20, rows).round(4) if j % 4 else rng.integers(0, 1000, rows) for j in range(columns)}
    )


def mixed(rows: int, columns: int) -> pd.DataFrame:
    """Numbers with gaps, beside an identifier, a category and a date."""
    rng = np.random.default_rng(1)
    frame = numbers(rows, columns - 3)
    return frame.assign(
        x1=frame["x1"].mask(rng.random(rows) < 0.05),
        customer=[f"C{number}" for number in range(rows)],
        region=rng.choice(["North", "South", "East", "West"], rows),
        joined=np.datetime64("2020-01-01") + rng.integers(0, 2000, rows).astype("timedelta64[D]"),
    )


CASES = [
    (numbers, 1_000_000, 20),
    (mixed, 1_000_000, 20),
    (numbers, 100_000, 20),
    (numbers, 2000, 500),
    (numbers, 2000, 5000),
]


def best_times(path: Path, *readers: Callable[[Path], object]) -> list[float]:
    """The readers take turns, so that a busy moment costs each the same."""
    times = np.empty((ROUNDS, len(readers)))
    for turn in range(ROUNDS):
        for j, read in enumerate(readers):
            start = time.perf_counter()
            read(path)
            times[turn, j] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def main() -> None:
    print("| Table | Rows × columns | kmapp (s) | pandas (s) | kmapp ÷ pandas |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for make, rows, columns in CASES:
            frame = make(rows, columns)
            frame.to_csv(path, index=False)
            pd.testing.assert_frame_equal(read_table(path).frame, frame, check_dtype=False)
            ours, theirs = best_times(path, read_table, pd.read_csv)
            print(f"| {make.__name__} | {rows:,} × {columns:,} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
