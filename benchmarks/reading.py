"""kmapp.read_table beside pyarrow's and pandas' own read_csv. Usage: python benchmarks/reading.py"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
from timing import duration, print_table, side_by_side

from kmapp.io import read_table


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


CASES = [  # with the spelling of decimals
    (numbers, 1_000_000, 20, None),
    (mixed, 1_000_000, 20, None),
    (numbers, 100_000, 20, None),
    (numbers, 100_000, 20, "%.3f"),
    (numbers, 100_000, 20, "%.18e"),
    (numbers, 2000, 500, None),
    (numbers, 2000, 5000, None),
]


def lines(path):
    for make, rows, columns, spelling in CASES:
        frame = make(rows, columns)
        frame.to_csv(path, index=False, float_format=spelling)
        readers = {"kmapp": read_table, "pyarrow": pyarrow.csv.read_csv, "pandas": pd.read_csv}
        seconds, read = side_by_side({name: partial(reader, path) for name, reader in readers.items()}, 5)
        pd.testing.assert_frame_equal(read["kmapp"].frame, frame, check_dtype=False, atol=1e-3)
        ratios = (f"{seconds['kmapp'] / seconds[peer]:.2f}x" for peer in ("pyarrow", "pandas"))
        yield f"{make.__name__} {spelling or ''}", f"{rows:,} × {columns:,}", duration(seconds["kmapp"]), *ratios


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Reading CSV",
            ["Columns", "Table", "kmapp", "Of pyarrow's time", "Of pandas' time"],
            lines(Path(folder) / "table.csv"),
        )
