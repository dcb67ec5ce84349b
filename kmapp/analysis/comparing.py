"""Running other methods and earlier settings beside the analysis in use."""

from dataclasses import dataclass, replace
from functools import partial

from kmapp.analysis.pipeline import Analysis
from kmapp.compare.contenders import Contender, contender, ground
from kmapp.errors import InputError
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


def compare(analysis: Analysis, methods: list[str], pinned: list[Settings]) -> list[Entry]:
    """The result in use comes first. A method that refuses this table says why, and the rest still run."""
    wanted = [(METHODS[analysis.settings.fitting.method].title, analysis.settings)]
    for name in methods:
        if name != analysis.settings.fitting.method:
            wanted.append((METHODS[name].title, analysis.settings.with_options(**analysis.switching_to(name))))
    wanted += [(f"Pinned {at}", settings) for at, settings in enumerate(pinned, 1)]
    features, in_use, entries = analysis.features, analysis.segments, []
    on = analysis.from_features("ground", None, lambda: ground(features.X, features.rows))

    def entry(title: str, settings: Settings) -> Entry:
        other = replace(analysis, settings=settings)
        try:
            suits = METHODS[settings.fitting.method].suits
            return Entry(title, settings, contender(title, suits, other.clustering, other.segments, in_use, on))
        except InputError as error:
            return Entry(title, settings, refusal=str(error))

    for done, (title, settings) in enumerate(wanted):
        with step(f"Running {title}", done / len(wanted)):
            key = title, settings.model_dump_json()
            entries.append(analysis.cached("entry", key, partial(entry, title, settings)))
    return entries


def differences(settings: Settings, base: Settings) -> str:
    """How a pinned run was set, where that is not how the one in use is."""
    own, theirs, values = chosen_options(settings), chosen_options(base), settings.options()
    names = [name for name in values if own.get(name) != theirs.get(name)]
    shown = {name: "automatic" if values[name] is None else values[name] for name in names}
    shown |= {"method": METHODS[settings.fitting.method].title} if "method" in shown else {}
    parts = (
        f"{name} {value}" if isinstance(value, str | int | float) else f"other {name}" for name, value in shown.items()
    )
    return ", ".join(parts).replace("_", " ") or "the settings in use"
