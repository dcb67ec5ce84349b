"""Exploratory k-means clustering. The public names load on first use, so importing kmapp is instant."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "restore": "analysis",
    "Model": "model",
    "load_model": "model",
    "load_sample": "samples",
    "write_table": "io.write",
    "read_table": "data",
    "Table": "data",
    "InputError": "errors",
    "Settings": "settings",
    "KMeans": "engine.estimators",
    "MiniBatchKMeans": "engine.estimators",
    "initial_centers": "engine.seeding.initializers",
    "StreamWindow": "engine.seeding.stream",
    "silhouette_samples": "engine.silhouette",
    "sweep": "selection.sweep",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kmapp' has no attribute {name!r}")
    return getattr(import_module(f"kmapp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
