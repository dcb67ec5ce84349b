"""The middle of a large CSV, read in blocks on threads. Plain numbers never become text."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa

from kmapp.io import limits
from kmapp.io.formats import kernels
from kmapp.io.grid import Grid, stack
from kmapp.io.schema.numbers import PLAIN

_BLOCK_BYTES = 2**22


def scan_between(
    top: Grid, top_lines: int, middle: np.ndarray, end: Grid, separator: str, decimal: str | None, plain: bool
) -> Grid | None:
    """The whole file, or None if the lines of `middle` are not regular. With `plain` false every column is text."""
    width = int(np.median(top.widths[-9:]))
    sample = top.rows(max(len(top) // 2, len(top) - 12), len(top), width)
    numeric = np.array([plain and all(map(PLAIN.fullmatch, column)) for column in zip(*sample, strict=True)], bool)
    commas = any(re.fullmatch(r"[-\d.]+,\d+", cell) for row in sample for cell in row if "," in cell)
    blocks = _blocks(middle, max(_BLOCK_BYTES, width * 2**14))
    firsts = np.cumsum([len(top), *map(kernels.count_lines, blocks)])
    rows = int(firsts[-1]) - len(top)
    limits.check_shape(rows + len(top) + len(end), width)
    while width and (scanned := _scan(blocks, firsts, len(end), ord(separator), numeric)):
        numbers, texts, seen = scanned
        doubtful = seen & kernels.OTHER > 0
        if decimal == ",":
            doubtful |= seen > 0
        elif not decimal and (separator != "," or commas):
            doubtful |= seen == kernels.EITHER
        if not doubtful.any():
            gap, text = pa.chunked_array([pa.nulls(rows, pa.string())]), iter(texts)
            lines = np.arange(rows) + top_lines + 1
            between = Grid(
                [gap if is_number else next(text) for is_number in numeric], lines, np.full(rows, width, np.int32)
            )
            whole = stack([top, between, Grid(end.columns, end.lines + lines[-1], end.widths)])
            return Grid(
                whole.columns,
                whole.lines,
                whole.widths,
                dict(zip(np.flatnonzero(numeric).tolist(), numbers, strict=True)),
            )
        numeric &= ~doubtful
    return None


def next_line(data: np.ndarray, at: int) -> int:
    """Where the first line after position `at` starts."""
    found = re.compile(b"\n").search(data.data, at)
    return found.end() if found else len(data)


def _blocks(data: np.ndarray, size: int) -> list[np.ndarray]:
    cuts = sorted({0, *(next_line(data, at) for at in range(size, len(data), size)), len(data)})
    return [data[start:stop] for start, stop in pairwise(cuts)]


def _scan(
    blocks: list[np.ndarray], firsts: np.ndarray, spare: int, separator: int, numeric: np.ndarray
) -> tuple[np.ndarray, list[pa.ChunkedArray], np.ndarray] | None:
    """Numbers (columns × every row of the file), text columns, and the spellings seen in each column."""
    slots = np.where(numeric, np.cumsum(numeric) - 1, -np.cumsum(~numeric))
    shape = int(numeric.sum()), int(firsts[-1]) + spare
    numbers = np.ndarray(shape, np.float64, pa.allocate_buffer(8 * shape[0] * shape[1]))  # Arrow reuses its pages
    numbers[:, : firsts[0]] = numbers[:, firsts[-1] :] = np.nan

    def read(block: np.ndarray, first: int, stop: int) -> tuple[list[pa.Array], np.ndarray] | None:
        spans = np.empty((len(numeric) - len(numbers), stop - first, 2), np.int32)
        seen = np.zeros(len(numeric), np.uint8)
        if len(block) >= 2**31 or not kernels.scan(block, separator, slots, numbers, first, spans, seen):
            return None
        return [_text(*kernels.gather(block, column)) for column in spans], seen

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parts = [part for part in pool.map(read, blocks, firsts[:-1], firsts[1:]) if part]
    if len(parts) < len(blocks):
        return None
    texts = [pa.chunked_array(chunks) for chunks in zip(*(chunks for chunks, _ in parts), strict=True)]
    return numbers, texts, np.bitwise_or.reduce([seen for _, seen in parts])


def _text(offsets: np.ndarray, text: np.ndarray) -> pa.Array:
    present = np.packbits(offsets[1:] > offsets[:-1], bitorder="little")
    return pa.StringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, text, present)))
