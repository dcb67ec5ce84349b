"""One step of a person's work, and what a change of settings keeps of it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kmapp.analysis import Analysis
from kmapp.analysis.inside import settings_inside
from kmapp.io import Table, read_table
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits
from kmapp.settings import Settings, Shaping
from kmapp.settings.fitting import NO_LIMITS
from kmapp.settings.preparation import PER_COLUMN, TAILORING

# Options that name a table's columns or answer a question about it, and so mean nothing once it has other columns.
ABOUT_ONE_TABLE = (*PER_COLUMN, *TAILORING, *NO_LIMITS, "rules", "centers", "k", "max_k")
ABOUT_ONE_SHEET = ("header_row", "header_height", "footer_rows", "number_columns", "text_columns", "steps")

Source = bytes | Path | None


@dataclass(frozen=True)
class State:
    analysis: Analysis
    source: Source
    before: Analysis | None = None  # the last different result that was seen
    answered: frozenset[Hashable] = frozenset()  # the topics of questions
    sheets: dict[str | None, tuple[Settings, Edits]] = field(default_factory=dict)  # the work on each sheet left
    outer: "State | None" = None  # that which this one looks inside a segment of
    insides: dict[str, "State"] = field(default_factory=dict)  # the work inside each segment left, by its digest

    @property
    def holds_work(self) -> bool:
        if any(other.holds_work for other in (self.outer, *self.insides.values()) if other):
            return True
        return bool(self.analysis.edits.remarks or self.sheets) or not is_default(self.analysis.settings)


def changed_by(state: State, options: dict[str, Any]) -> State:
    """The same state, if the options change nothing."""
    analysis, old = state.analysis, state.analysis.settings
    options = options | _leaving_a_start(old, options)
    new = old.with_options(**options)
    if new == old:
        return state
    if state.source is not None and new.reading.sheet != old.reading.sheet:
        return _on_another_sheet(state, new)
    is_read_anew = state.source is not None and new.reading != old.reading
    if not state.outer and (new.shaping != old.shaping or is_read_anew):
        return _on_another_table(state, new, options)
    changed = analysis.with_options(**options)
    differs = changed.fit.key != analysis.fit.key and analysis.fit.is_known
    return replace(state, analysis=changed, before=analysis if differs else state.before)


def inside(state: State, segment: int) -> State:
    """With the work that was done there before, if the segment still has the same rows."""
    fresh = state.analysis.within(segment)
    if not (left := state.insides.get(fresh.table.digest)):
        return State(fresh, None, outer=state)
    return replace(left, analysis=replace(left.analysis, table=fresh.table, outer=fresh.outer), outer=state)


def back_outside(state: State) -> State:
    if not (outer := state.outer):
        return state
    analysis = state.analysis
    insides = outer.insides | {analysis.table.digest: replace(state, outer=None)}
    if analysis.edits.is_empty and not state.insides and analysis.settings == settings_inside(outer.analysis.settings):
        del insides[analysis.table.digest]  # so that it follows the whole table's settings next time
    return replace(outer, insides=insides)


def _leaving_a_start(settings: Settings, options: dict[str, Any]) -> dict[str, Any]:
    """A k below the number of centres or rules that were typed gives up that start. What was typed is kept."""
    fitting, k = settings.fitting, options.get("k")
    typed = {"manual": len(fitting.centers), "rules": len(fitting.rules)}.get(fitting.init, 0)
    is_about_k_alone = not options.keys() & {"init", "centers", "rules"}
    return {"init": Settings().fitting.init} if isinstance(k, int) and k < typed and is_about_k_alone else {}


def _on_another_sheet(state: State, new: Settings) -> State:
    """Each sheet has its own layout, settings and names, and gets them back."""
    analysis, was = state.analysis, as_read(state.analysis.table)
    left = dict.fromkeys((analysis.settings.reading.sheet, was.decisions.sheet), (analysis.settings, analysis.edits))
    sheets, sheet = state.sheets | left, new.reading.sheet
    settings, edits = sheets.get(sheet, (_reset(new, ABOUT_ONE_SHEET), Edits()))
    settings = settings.with_options(sheet=sheet)
    table = read_table(state.source, settings.reading, name=was.name)
    if sheet not in sheets and list(table.frame) != list(was.frame):
        settings = _for_other_columns(settings)
    return State(Analysis(open_table(table, settings), settings, edits), state.source, sheets=sheets)


def _on_another_table(state: State, new: Settings, options: dict[str, Any]) -> State:
    analysis, old, was = state.analysis, state.analysis.settings, as_read(state.analysis.table)
    read = was if new.reading == old.reading else read_table(state.source, new.reading, name=was.name)
    if list(read.frame) != list(was.frame):
        new = _for_other_columns(new).with_options(**options)
    elif new.shaping.kind != old.shaping.kind:
        new = _for_other_columns(new).changed(shaping=new.shaping).with_options(**options)
    table = open_table(read, new)
    same_rows = new.shaping == old.shaping and len(table.frame) == len(analysis.table.frame)
    return replace(state, analysis=Analysis(table, new, analysis.edits if same_rows else Edits()), before=None)


def _for_other_columns(settings: Settings) -> Settings:
    start = ["init"] if settings.fitting.init in ("rules", "manual") else []
    return _reset(settings, [*ABOUT_ONE_TABLE, *Shaping.model_fields, *start])


def _reset(settings: Settings, names: Iterable[str]) -> Settings:
    defaults = Settings().options()
    return settings.with_options(**{name: defaults[name] for name in names})


def as_read(table: Table) -> Table:
    return table.origin or table


def with_defaults(settings: Settings) -> Settings:
    """But for how the file is read and what kind of data it is."""
    return Settings(reading=settings.reading, shaping=settings.shaping)


def is_default(settings: Settings) -> bool:
    return settings == with_defaults(settings)
