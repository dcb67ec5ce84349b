"""One pool of threads for every kernel. Results come back in order, so they never depend on the core count."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, TypeVar

import numba
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
WORTH_A_THREAD = 1_000_000  # in rough processor cycles; below it, waking a thread costs more than it saves

_pool = ThreadPoolExecutor(max(1, WORKERS - 1), "kmapp")

# Sums may be reordered to use vector instructions, but infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}, "no_cfunc_wrapper": True}
_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled on first use, and cached on disk. It may call kernels in its own file, or in this folder.

    Numba drops cached code only when the function's own file changes, so this folder's text is added to that stamp.
    """
    compiled: Any = numba.njit(**_OPTIONS, nogil=True, cache=True)(function)
    index = compiled._cache._cache_file
    index._source_stamp = index._source_stamp, _SOURCES
    return compiled


def is_cached(compiled: Any) -> bool:
    return bool(compiled._cache._cache_file._load_index())


def inlined(function: Callable[..., Any]) -> Any:
    """For kernels alone to call. It gets no entry from Python and no cache of its own."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)


def each(function: Callable[[Item], Result], items: Sequence[Item], work: float = WORTH_A_THREAD) -> list[Result]:
    """Like `map`, on threads. The caller works too, so nested and simultaneous calls cannot wait on each other."""
    if work < WORTH_A_THREAD or len(items) < 2:
        return [function(item) for item in items]
    results: dict[int, Result] = {}
    waiting = deque((position, function, item) for position, item in enumerate(items))

    def drain() -> None:
        while True:
            try:
                position, call, item = waiting.popleft()
            except IndexError:
                return
            results[position] = call(item)

    helpers = [_pool.submit(drain) for _ in range(min(WORKERS, len(items)) - 1)]
    try:
        drain()
    finally:
        waiting.clear()  # after an error nothing more starts, and a helper still queued keeps no array alive
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results.pop(position) for position in range(len(items))]


def one_blas_thread() -> AbstractContextManager[Any]:
    """On small matrices BLAS's threads get in the way of all others. The limit is global, so one thread sets it."""
    return threadpool_limits(1, "blas") if current_thread() is main_thread() else nullcontext()


def in_spans(function: Callable[[int, int], Result], count: int, work: float) -> list[Result]:
    """Call `function(first, last)` on adjoining spans of range(count), a span per thread."""
    parts = 1 if work < WORTH_A_THREAD else min(WORKERS, count)
    if parts <= 1:
        return [function(0, count)]
    return each(lambda span: function(*span), list(pairwise(count * part // parts for part in range(parts + 1))))
