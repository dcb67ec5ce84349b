"""Running other methods and earlier settings beside the analysis in use."""

from dataclasses import dataclass, replace
from typing import Any

from kmapp.analysis.explaining import contender_of
from kmapp.analysis.face import Analysis
from kmapp.compare.contenders import Contender
from kmapp.methods import METHODS
from kmapp.progress import step
from kmapp.settings import Settings
from kmapp.settings.spelling import chosen_options


@dataclass(frozen=True, eq=False)
class Entry:
    title: str
    settings: Settings
    result: Contender | None = None
    refusal: str = ""
    is_pinned: bool = False


def compare(analysis: Analysis, methods: list[str], pinned: list[Settings]) -> list[Entry]:
    """The result in use comes first. A method that refuses this table says why, and the rest still run."""
    settings, own = analysis.settings.with_options(steps=()), analysis.settings.fitting.method
    shaped = ", shaped by hand" if analysis.fit.clustering.unshaped else ""
    wanted = [Entry(METHODS[own].title + shaped, analysis.settings)]
    wanted += [
        Entry(METHODS[name].title, settings.with_options(**switching_to(settings, name)))
        for name in methods
        if name != own
    ]
    wanted += [Entry(f"Pinned {at}", one, is_pinned=True) for at, one in enumerate(pinned, 1)]
    _ = analysis.segments  # with the result in use refused, there is nothing to compare with
    entries = []
    for done, entry in enumerate(wanted):
        with step(f"Running {entry.title}", done / len(wanted)):
            result, refusal = contender_of(analysis.fit, replace(analysis, settings=entry.settings).fit, entry.title)
        entries.append(replace(entry, result=result, refusal=refusal))
    return entries


def switching_to(settings: Settings, method: str) -> dict[str, Any]:
    """The options that change the method, dropping a distance that it cannot use."""
    if settings.fitting.metric in METHODS[method].metrics:
        return {"method": method}
    return {"method": method, "metric": "auto"}


def differences(settings: Settings, base: Settings) -> str:
    """How a pinned run was set, where that is not how the one in use is."""
    own, theirs, values = chosen_options(settings), chosen_options(base), settings.options()
    names = [name for name in values if own.get(name) != theirs.get(name)]
    return ", ".join(_worded(name, values[name]) for name in names) or "the settings in use"


def _worded(name: str, value: Any) -> str:
    spoken = name.replace("_", " ")
    if name == "method":
        return f"method {METHODS[value].title}"
    if value is None:
        return f"{spoken} automatic"
    return f"{spoken} {value}" if isinstance(value, str | int | float) else f"other {spoken}"
