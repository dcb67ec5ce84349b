"""Seeded random tables in random dialects, Arrow's reader against Python's, and mangled files."""

import contextlib
import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.io.formats import text
from kmapp.io.formats.separator import records
from kmapp.io.write import to_bytes
from kmapp.settings import Reading

WORDS = ["north", "São Paulo", "a, b", "x;y", 'say "hi"', "two\nlines", "O'Neil", "東京", "a|b", "=1+1", "tab\there"]


def random_table(rng, rows, words=WORDS):
    makers = {
        "count": lambda: rng.integers(-5000, 5000, rows),
        "amount": lambda: np.round(rng.lognormal(5, 3, rows), 2) + 0.25,
        "ratio": lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-30, 12),
        "gappy": lambda: np.where((rng.random(rows) < 0.2) & (np.arange(rows) > 0), np.nan, rng.random(rows)),
        "word": lambda: rng.choice(words, rows),
        "account": lambda: [f"{number:06}" for number in rng.integers(0, 99_999, rows)],
        "day": lambda: np.datetime64("2020-01-25", "us") + np.r_[0, rng.integers(0, 999, rows - 1)].astype("m8[D]"),
    }
    kinds = rng.permutation(["amount", *rng.choice(list(makers), rng.integers(1, 7))])
    frame = pd.DataFrame({f"{kind} {'abcdefg'[j]}": makers[kind]() for j, kind in enumerate(kinds)})
    return frame.round({name: 2 for name in frame if name.startswith("amount")})


def written(frame, rng, tidy=False):
    separator, decimal = rng.choice([",", ";", "\t", "|", *[" "] * (not tidy)]), rng.choice([".", ","])
    grouped, dates = rng.random() < 0.4, rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")
    gap = rng.choice(["", "NA", "n/a"])

    def spelled(name, value):
        if isinstance(value, pd.Timestamp):
            return value.strftime(dates)
        if isinstance(value, str) or pd.isna(value):
            return value if isinstance(value, str) else gap
        return format(value, "," if grouped and name.startswith(("count", "amount")) else "").translate(marks)

    rows = [[spelled(name, value) for name, value in row.items()] for row in frame.to_dict("records")]
    top = [["Quarterly report"], []] if rng.random() < 0.3 else []
    end = [[], ["Source: the till"]] if rng.random() < 0.3 else []
    trailing = [""] * rng.choice([0, 0, 2])
    quoting = csv.QUOTE_MINIMAL if tidy or rng.random() < 0.7 else csv.QUOTE_ALL
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([*top, *(row + trailing for row in [list(frame), *rows]), *end])
    return buffer.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("seed", range(200))
def test_a_random_table_reads_back_equal(seed):
    rng = np.random.default_rng(seed)
    frame = random_table(rng, rng.integers(2, 60))
    assert_same(read_table(written(frame, rng)).frame, frame)


@pytest.mark.parametrize("seed", range(40))
def test_arrow_splits_a_long_random_table_and_it_reads_back_equal(seed, monkeypatch):
    rng, split, by_arrow = np.random.default_rng(seed), [], text._by_arrow
    monkeypatch.setattr(text, "_by_arrow", lambda *args: split.append(by_arrow(*args)) or split[-1])
    monkeypatch.setattr(text, "_BLOCK_BYTES", 5000)
    frame = random_table(rng, 2500, WORDS if seed % 2 else WORDS[:5])
    assert_same(read_table(written(frame, rng, tidy=True)).frame, frame)
    assert any(split)


def test_numbers_are_the_nearest_floats():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=3000) * 10.0 ** rng.integers(-60, 14, 3000)
    cells = [format(number, style) for number in numbers for style in ("", ".18e", ".3f")]
    for sign in ("", "$"):
        table = read_table("\n".join(["row,x", *(f"1,{sign}{cell}" for cell in cells)]).encode())
        assert list(table.frame["x"]) == [float(cell) for cell in cells]


ODD_LINES = [
    *(f"a;{cell};2.5" for cell in ["007", "n/a", "NA", "", "1.234", "1,5", "1e999", "-", "12x", '"7"', "1" * 19, " 7"]),
    *[
        "",
        ";;",
        "a;1",
        "a;1;2;3",
        '"a\nb";1;2.5',
        '"a"b;1;2.5',
        "name;id;y",
        "# note",
        "a;1;2.5\rb;2;3.5",
        "Total;1;2.5",
    ],
]


@pytest.mark.parametrize("line", ODD_LINES)
@pytest.mark.parametrize("at", [3, 1000, 1999])
def test_an_odd_line_reads_the_same_with_arrow_as_with_python(line, at, monkeypatch):
    lines = [f"a;{row};{row}.5" for row in range(2000)]
    lines[at] = line
    data = "\n".join(["name;id;y" if at % 2 else "name;x;y", *lines]).encode()
    large = read_table(data)
    monkeypatch.setattr(text, "_by_arrow", lambda *_: None)
    plain = read_table(data)
    pd.testing.assert_frame_equal(large.as_typed(), plain.as_typed())
    assert (large.notices, large.decisions) == (plain.notices, plain.decisions)


@pytest.mark.parametrize("seed", range(20))
def test_odd_lines_anywhere_leave_most_rows_to_arrow(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    names = ['"two\nlines"' if rng.random() < 0.3 * (seed % 2) else "a" for _ in range(10_000)]
    lines = [f"{name};{row};{row}.5" for row, name in enumerate(names)]
    for at in rng.choice(len(lines), 3):
        lines[at] = rng.choice(["", "a;1", "a;1;2;3", "# note"])
    data, by_python, from_rows = "\n".join(["name;id;y", *lines]).encode(), [], text.from_rows
    monkeypatch.setattr(text, "from_rows", lambda rows: by_python.append(from_rows(rows)) or by_python[-1])
    grid = text.read(data, Reading())[0]
    assert sum(map(len, by_python)) < 1000
    plain = from_rows(records(data.decode().splitlines(keepends=True), ";"))
    assert grid.cells.equals(plain.cells)
    assert (grid.lines.tolist(), grid.widths.tolist()) == (plain.lines.tolist(), plain.widths.tolist())


def mangled(data, rng):
    data = bytearray(data)
    for _ in range(rng.integers(1, 6)):
        at, size = rng.integers(len(data) + 1), rng.integers(1, 30)
        junk = [b"", rng.bytes(size), bytes(rng.choice(list(b'",;\n\r\t .-e0\0'), size).tolist()), data[:size]]
        data[at : at + rng.choice([0, 1, size, len(data)], p=[0.3, 0.3, 0.3, 0.1])] = junk[rng.integers(4)]
    return bytes(data)


@pytest.mark.parametrize("format", ["text", "large", "gzip", "xlsx", "parquet"])
def test_mangled_files_only_raise_input_error(format):
    rng = np.random.default_rng(0)
    for _ in range(6):
        frame = random_table(rng, 600 if format == "large" else 8, WORDS[:5])
        data = to_bytes(frame, format) if format in ("xlsx", "parquet") else written(frame, rng)
        for _ in range(25):
            with contextlib.suppress(InputError):
                table = read_table(mangled(gzip.compress(data) if format == "gzip" else data, rng))
                assert table.frame.size and table.frame.columns.is_unique
                assert to_bytes(table.as_typed(), "csv")
