"""Import umap-learn without compiling the routines that a map never calls.

It and pynndescent declare signatures for some sixty routines, and Numba compiles those on import: a minute the first
time, and seconds in every later process. Here each is compiled, to the same signatures, when it is first called.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numba

_njit: Any = numba.njit


@cache
def import_umap() -> ModuleType:
    numba.njit = _njit_on_first_call  # type: ignore[assignment]
    try:
        return import_module("umap")
    finally:
        numba.njit = _njit


def _njit_on_first_call(declared: Any = None, **options: Any) -> Any:
    if not isinstance(declared, str | list | numba.core.typing.Signature):
        return _njit(declared, **options)
    signatures = declared if isinstance(declared, list) else [declared]
    return lambda function: _deferred(_njit(**options)(function), signatures)


def _deferred(routine: Any, signatures: list[Any]) -> Callable[..., Any]:
    """Numba turns to one of two methods when it lacks code: one for a call from Python, one for a compiled caller."""

    def compiled(*_arguments: Any, **_keywords: Any) -> Any:
        del routine._compile_for_args, routine.get_call_template
        with numba.core.typeinfer.register_dispatcher(routine):  # it may call itself
            for signature in signatures:
                routine.compile(signature)
        routine.disable_compile()
        return routine

    routine._compile_for_args = compiled
    routine.get_call_template = lambda *call: compiled().get_call_template(*call)
    return routine
