"""How long work says what it is doing, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(doing: str, done: float | None = None) -> None:
    """Say what is under way and, if known, the share done. A listener may raise to abandon the work."""
    if listener := _listener.get():
        listener(doing, done)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def step(doing: str, done: float | None = None) -> Iterator[None]:
    """One part of a longer job. The reports of the fits inside it would hide how far the job has come."""
    outer = _listener.get()
    report(doing, done)
    with listening(outer and (lambda *_: outer(doing, done))):
        yield
