"""The memory of an analysis: the last few results of each stage, shared by every variation of its settings."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

import numpy as np
import pandas as pd

Value = TypeVar("Value")
Stage = TypeVar("Stage", bound=Callable[..., Any])

_KEPT = 24  # results per stage
_KEPT_BYTES = 22e6  # per stage, besides the newest


class Memory:
    def __init__(self) -> None:
        self._results: dict[Hashable, dict[Hashable, tuple[Any, int]]] = {}
        self._lock = threading.Lock()  # downloads are built on another thread than the page

    def get(self, stage: Hashable, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            kept = self._results.setdefault(stage, {})
            if key in kept:
                kept[key] = kept.pop(key)
                return kept[key][0]
            # Before computing, so that two large results are never held at once.
            while len(kept) >= _KEPT or sum(size for _, size in kept.values()) > _KEPT_BYTES:
                del kept[next(iter(kept))]
        value = compute()
        with self._lock:
            kept[key] = value, bytes_held(value)
        return value

    def has(self, stage: Hashable, key: Hashable) -> bool:
        return key in self._results.get(stage, {})

    @property
    def nbytes(self) -> int:
        with self._lock:
            return sum(size for kept in self._results.values() for _, size in kept.values())


class Subject(Protocol):
    """A part of an analysis. Two with equal keys give equal results."""

    @property
    def memory(self) -> Memory: ...
    @property
    def key(self) -> Hashable: ...


def remembered(stage: Stage) -> Stage:
    """Compute a method of a subject, or a function whose first argument is one, once for each set of arguments.

    A subject counts by its key, so the stage may read only what that key covers. Other arguments must be hashable.
    """

    @wraps(stage)
    def recalled(subject: Subject, *arguments: Any) -> Any:
        key: tuple[Any, ...] = tuple(getattr(one, "key", one) for one in (subject, *arguments))
        return subject.memory.get(recalled, key, lambda: stage(subject, *arguments))

    return cast(Stage, recalled)


def bytes_held(value: Any) -> int:
    """An estimate from the arrays inside. A frame inside a record is a view of the table, counted with that."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, bytes | str):
        return len(value)
    if is_dataclass(value) and hasattr(value, "__dict__"):
        return sum(bytes_held(part) for part in vars(value).values() if not isinstance(part, pd.DataFrame))
    return sum(map(bytes_held, value)) if isinstance(value, tuple | list) else 0
