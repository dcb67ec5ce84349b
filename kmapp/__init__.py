"""Exploratory k-means clustering. Start with `analyze`. Names load on first use, so importing kmapp is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_MODULES = ("data", "reports")
_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "restore": "analysis",
    "Model": "model",
    "load_model": "model",
    "drift_figure": "figures.profiles",
    "moves_figure": "figures.moves",
    "moves_report": "reports.content.moves",
    "TypingTool": "typing_tool.tool",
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
    "Options": "settings.options",
    "Notice": "errors",
}

if TYPE_CHECKING:  # what editors and type checkers see
    from kmapp import data as data
    from kmapp import reports as reports
    from kmapp.analysis import Analysis as Analysis
    from kmapp.analysis import analyze as analyze
    from kmapp.analysis import restore as restore
    from kmapp.data import Table as Table
    from kmapp.data import read_table as read_table
    from kmapp.engine.estimators import KMeans as KMeans
    from kmapp.engine.estimators import MiniBatchKMeans as MiniBatchKMeans
    from kmapp.engine.seeding.initializers import initial_centers as initial_centers
    from kmapp.engine.seeding.stream import StreamWindow as StreamWindow
    from kmapp.engine.silhouette import silhouette_samples as silhouette_samples
    from kmapp.errors import InputError as InputError
    from kmapp.errors import Notice as Notice
    from kmapp.figures.moves import moves_figure as moves_figure
    from kmapp.figures.profiles import drift_figure as drift_figure
    from kmapp.io.write import write_table as write_table
    from kmapp.model import Model as Model
    from kmapp.model import load_model as load_model
    from kmapp.reports.content.moves import moves_report as moves_report
    from kmapp.samples import load_sample as load_sample
    from kmapp.selection.sweep import sweep as sweep
    from kmapp.settings import Settings as Settings
    from kmapp.settings.options import Options as Options
    from kmapp.typing_tool.tool import TypingTool as TypingTool
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f"kmapp.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'kmapp' has no attribute {name!r}")
        return getattr(import_module(f"kmapp.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*_HOMES, *_MODULES]
