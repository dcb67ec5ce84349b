"""One step of a person's work, and what a change of settings keeps of it."""

import secrets
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kmapp.analysis import Analysis
from kmapp.analysis.inside import settings_inside
from kmapp.errors import InputError
from kmapp.io import Table, read_table
from kmapp.model.restoring import applying_to
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits
from kmapp.settings import Preparation, Reading, Settings, Shaping
from kmapp.settings.fitting import NO_LIMITS
from kmapp.settings.preparation import PER_COLUMN, TAILORING
from kmapp.ui.shell.kept import LONGEST_FILE_NAME, Identity, KeptInside, KeptSheet, KeptWork, as_read

# Options that name a table's columns or answer a question about it, and so mean nothing once it has other columns.
ABOUT_ONE_TABLE = (*PER_COLUMN, *TAILORING, *NO_LIMITS, "rules", "centers", "k", "max_k")
ABOUT_ONE_SHEET = ("header_row", "header_height", "footer_rows", "number_columns", "text_columns", "steps")

SAME_SEGMENT = 0.5  # the Jaccard similarity of its rows, above which the work inside a segment comes back

Source = bytes | Path | None


@dataclass(frozen=True)
class State:
    analysis: Analysis
    source: Source
    before: Analysis | None = None  # the last different result that was seen
    answered: frozenset[Hashable] = frozenset()  # the topics of questions
    sheets: dict[str, KeptSheet] = field(default_factory=dict)  # the work on each other sheet
    outer: "State | None" = None  # that which this one looks inside a segment of
    insides: tuple[KeptInside, ...] = ()  # the work inside each segment that was left
    opened_with: Settings = field(default_factory=Settings)
    opened: Identity | None = None  # the table as it was opened, once it has been read another way
    draft: str = field(default_factory=lambda: secrets.token_hex(8))  # shared by the steps of one line of work

    @property
    def holds_work(self) -> bool:
        whole = self.whole
        is_as_opened = whole.analysis.settings == with_defaults(whole.opened_with)
        return not (is_as_opened and whole.analysis.edits.is_empty and not whole.sheets and not whole.insides)

    @property
    def whole(self) -> "State":
        """The work on the whole table, with what has been done inside its segments so far."""
        return self._outside.whole if self.outer else self

    @cached_property
    def _outside(self) -> "State":
        return back_outside(self)

    @cached_property
    def identity_as_opened(self) -> Identity:
        return self.opened or Identity.taken(self.analysis)

    def kept(self) -> KeptWork:
        analysis = self.analysis
        return KeptWork(
            name=as_read(analysis.table).name[:LONGEST_FILE_NAME],
            opened=self.identity_as_opened,
            table=Identity.taken(analysis),
            present=KeptSheet.taken(analysis, self.insides),
            sheets=self.sheets,
            from_model=analysis.fit.given is not None,
        )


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
    if analysis.edits.sketches and analysis.fit.is_known:  # from here on they follow their rows
        changed = replace(changed, edits=analysis.description.attached)
    differs = changed.fit.key != analysis.fit.key and analysis.fit.is_known
    return replace(state, analysis=changed, before=analysis if differs else state.before)


def inside(state: State, segment: int) -> State:
    """With the work that was done there before, if the segment still has mostly the same rows."""
    fresh = state.analysis.within(segment)
    rows = fresh.prepared.sketcher().rows
    left = max(state.insides, key=lambda one: one.rows.similarity(rows), default=None)
    if left is None or left.rows.similarity(rows) <= SAME_SEGMENT:
        return State(fresh, None, outer=state)
    settings, edits, _ = left.work.checked()
    settings = fresh.settings.changed(
        preparation=_applicable(settings, fresh.table), search=settings.search, fitting=settings.fitting
    )
    outer = replace(state, insides=tuple(one for one in state.insides if one is not left))
    return State(replace(fresh, settings=settings, edits=edits), None, outer=outer, insides=left.work.insides)


def back_outside(state: State) -> State:
    if not (outer := state.outer):
        return state
    analysis = state.analysis
    has_no_edits = vars(analysis.edits) == vars(Edits(value_column=outer.analysis.edits.value_column))
    if has_no_edits and not state.insides and analysis.settings == settings_inside(outer.analysis.settings):
        return outer  # so that it follows the whole table's settings next time
    left = KeptInside(rows=analysis.prepared.sketcher().rows, work=KeptSheet.taken(analysis, state.insides))
    return replace(outer, insides=(*outer.insides, left))


def _leaving_a_start(settings: Settings, options: dict[str, Any]) -> dict[str, Any]:
    """A k below the number of centres or rules that were typed gives up that start. What was typed is kept."""
    fitting, k = settings.fitting, options.get("k")
    typed = fitting.typed_starts.get(fitting.init, 0)
    is_about_k_alone = not options.keys() & {"init", "centers", "rules"}
    return {"init": Settings().fitting.init} if isinstance(k, int) and k < typed and is_about_k_alone else {}


def _on_another_sheet(state: State, new: Settings) -> State:
    """Each sheet has its own layout, settings and names, and gets them back."""
    analysis, was = state.analysis, as_read(state.analysis.table)
    settings = _reset(new, ABOUT_ONE_SHEET)
    table = read_table(state.source, settings.reading, name=was.name)
    sheets = state.sheets | {was.decisions.sheet or "": KeptSheet.taken(analysis, state.insides)}
    edits, insides = Edits(), tuple[KeptInside, ...]()
    if left := sheets.pop(table.decisions.sheet or "", None):
        plain, insides = settings.reading, left.insides
        settings, edits, _ = left.checked()
        settings = settings.with_options(sheet=plain.sheet)
        if settings.reading != plain:
            table = read_table(state.source, settings.reading, name=was.name)
    elif list(table.frame) != list(was.frame):
        settings = _for_other_columns(settings)
    state = _with_analysis(state, Analysis(open_table(table, settings), settings, edits))
    return replace(state, answered=frozenset(), sheets=sheets, insides=insides)


def _on_another_table(state: State, new: Settings, options: dict[str, Any]) -> State:
    analysis, old, was = state.analysis, state.analysis.settings, as_read(state.analysis.table)
    read = _read(state, new.reading)
    if list(read.frame) != list(was.frame):
        new = _for_other_columns(new).with_options(**options)
    elif new.shaping.kind != old.shaping.kind:
        new = _for_other_columns(new).changed(shaping=new.shaping).with_options(**options)
    table = open_table(read, new)
    same_rows = new.shaping == old.shaping and len(table.frame) == len(analysis.table.frame)
    return _with_analysis(state, Analysis(table, new, analysis.edits if same_rows else analysis.description.detached()))


def with_kept(state: State, work: KeptWork) -> tuple[State, list[str]]:
    """A new line of work that starts from `work`, and the options of that which do not apply here."""
    settings, edits, refused = work.present.checked()
    wanted, table = settings, state.identity_as_opened
    is_mended = work.table.lives_on_in(table) and (work.table == table or not work.opened.lives_on_in(table))
    if is_mended and work.opened != table:  # the file no longer needs the overrides
        wanted = settings = settings.changed(reading=state.opened_with.reading)
    try:
        analysis = _analysis_under(state, settings, edits)
    except InputError:
        settings = settings.changed(reading=state.opened_with.reading, shaping=state.opened_with.shaping)
        analysis = _analysis_under(state, settings, edits)
    restored = replace(_new_line(state, analysis), sheets=work.sheets, insides=work.present.insides)
    return restored, [*refused, *differing(wanted, analysis.settings)]


def afresh(state: State) -> State:
    return _new_line(state, _analysis_under(state, with_defaults(state.opened_with), Edits()))


def with_model(state: State, analysis: Analysis) -> State:
    """A new line of work, from a restored model. The other sheets keep theirs."""
    return replace(_new_line(state, analysis), sheets=state.sheets, outer=state.outer)


def differing(old: Settings, new: Settings) -> list[str]:
    options = new.options()
    return [name for name, value in old.options().items() if options[name] != value]


def _new_line(state: State, analysis: Analysis) -> State:
    return State(analysis, state.source, opened_with=state.opened_with, opened=state.identity_as_opened)


def _with_analysis(state: State, analysis: Analysis) -> State:
    return replace(state, analysis=analysis, before=None, opened=state.identity_as_opened)


def _analysis_under(state: State, settings: Settings, edits: Edits) -> Analysis:
    """Of the same source, with the settings as far as they apply."""
    old = state.analysis.settings
    if state.source is None:
        settings = settings.changed(reading=old.reading)
    analysis = replace(state.analysis, given=None)
    if (settings.reading, settings.shaping) != (old.reading, old.shaping):
        analysis = Analysis(open_table(_read(state, settings.reading), settings))
    return replace(analysis, settings=settings.changed(preparation=_applicable(settings, analysis.table)), edits=edits)


def _applicable(settings: Settings, table: Table) -> Preparation:
    try:
        return applying_to(settings.preparation, table)
    except InputError:  # a formula that cannot be read
        return applying_to(settings.preparation.changed(derive={}), table)


def _read(state: State, reading: Reading) -> Table:
    was = as_read(state.analysis.table)
    return was if reading == state.analysis.settings.reading else read_table(state.source, reading, name=was.name)


def _for_other_columns(settings: Settings) -> Settings:
    start = ["init"] if settings.fitting.init in ("rules", "manual") else []
    return _reset(settings, [*ABOUT_ONE_TABLE, *Shaping.model_fields, *start])


def _reset(settings: Settings, names: Iterable[str]) -> Settings:
    defaults = Settings().options()
    return settings.with_options(**{name: defaults[name] for name in names})


def with_defaults(settings: Settings) -> Settings:
    """But for how the file is read and what kind of data it is."""
    return Settings(reading=settings.reading, shaping=settings.shaping)


def is_default(settings: Settings) -> bool:
    return settings == with_defaults(settings)
