"""One person's work: a table, their settings and edits, and the way back. Everything else is derived."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kmapp.analysis import Analysis, restore
from kmapp.analysis.memory import bytes_held
from kmapp.errors import InputError
from kmapp.io import Table, read_table
from kmapp.model import Model
from kmapp.reshape import open_table
from kmapp.settings import Reading, Settings, Shaping
from kmapp.settings.preparation import PER_COLUMN

UNDO_DEPTH = 20
# Options that name a table's columns or answer a question about it, and so mean nothing once it has other columns.
ABOUT_ONE_TABLE = (*PER_COLUMN, "rules", "centers", "k", "max_k")

Source = bytes | Path | None


class State(NamedTuple):
    analysis: Analysis
    source: Source
    before: Analysis | None = None  # the last different result that was seen


class Workspace:
    def __init__(self) -> None:
        self._states: list[State] = []  # the last is the present one
        self.view: dict[str, Any] = {}  # pages' choices, such as the columns on a chart's axes

    @property
    def has_table(self) -> bool:
        return bool(self._states)

    @property
    def analysis(self) -> Analysis:
        return self._present().analysis

    @property
    def source(self) -> Source:
        """What the table was read from, if it can be read again with other settings."""
        return self._present().source

    @property
    def before(self) -> Analysis | None:
        """The last different result that was seen, to show who moved."""
        before = self._present().before
        return before and replace(before, edits=self.analysis.edits)

    @property
    def can_undo(self) -> bool:
        return len(self._states) > 1

    @property
    def is_default(self) -> bool:
        return _is_default(self.analysis.settings)

    def nbytes(self, shared: Table | None = None) -> int:
        """An estimate of what closing would free. States of one table share their memory, so one stands for all."""
        held = 0
        for analysis, source, _ in {id(state.analysis.prepared.memory): state for state in self._states}.values():
            held += analysis.prepared.memory.nbytes + bytes_held(analysis.given)
            held += 0 if analysis.table is shared else bytes_held(analysis.table.frame)
            held += _bytes_behind(analysis.table, shared)
            held += len(source) if isinstance(source, bytes) else 0
        return held

    def open(self, table: Table, source: Source = None, **options: Any) -> None:
        """Work on `table`, which was read with the reading options among `options`."""
        for state in reversed(self._states):
            was = state.analysis.table.origin or state.analysis.table
            if (was.digest, was.name) == (table.digest, table.name):  # so its settings and names come back
                if state is not self._states[-1]:
                    self._push(state)
                    self.view.clear()
                self.change(**options)
                return
        settings = Settings().with_options(**options)
        self._replace_table(Analysis(open_table(table, settings), settings), source)
        self.view = {name: kept for name, kept in self.view.items() if name == "model"}  # it may await this table

    def change(self, **options: Any) -> None:
        """Change settings; a reading option reads the source again. A refusal leaves everything as it was."""
        analysis, source, before = self._present()
        settings = analysis.settings.with_options(**options)
        if settings == analysis.settings:
            return
        reread = settings.reading != analysis.settings.reading and source is not None
        if not reread and settings.shaping == analysis.settings.shaping:
            changed = analysis.with_options(**options)
            differs = changed.fit.key != analysis.fit.key and analysis.fit.is_known
            self._push(State(changed, source, analysis if differs else before))
            return
        was = analysis.table.origin or analysis.table
        table = read_table(source, settings.reading, name=was.name) if reread else was
        if list(table.frame.columns) != list(was.frame.columns):
            settings = _for_another_table(settings).changed(reading=settings.reading)
        elif settings.shaping.kind != analysis.settings.shaping.kind:
            settings = _for_another_table(settings).changed(reading=settings.reading, shaping=settings.shaping)
            settings = settings.with_options(**options)
        self._replace_table(Analysis(open_table(table, settings), settings), source)

    def edit(self, **edits: Any) -> None:
        self._push(self._present()._replace(analysis=self.analysis.with_edits(**edits)))

    def restore(self, model: Model) -> None:
        """Take up a saved analysis of the open table."""
        (analysis, source, _), reading = self._present(), model.settings.reading
        same = source is None or reading == analysis.settings.reading
        table = analysis.table if same else read_table(source, reading, name=analysis.table.name)
        self._push(State(restore(model, table), source))
        self.view.pop("model", None)

    def reset(self) -> None:
        """Go back to the default settings, but for how the file is read and what kind of data it is."""
        self.change(**_defaults(self.analysis.settings).options())

    def undo(self) -> None:
        if self.can_undo:
            self._states.pop()

    def release_earlier_table(self) -> None:
        """Called once the present table has proved usable. The one before stays only if it holds someone's work."""
        others = [state for state in self._states if state.analysis.table is not self.analysis.table]
        worked = [state for state in others if state.analysis.edits.remarks or not _is_default(state.analysis.settings)]
        self._states = worked[-1:] + [state for state in self._states if state.analysis.table is self.analysis.table]

    @property
    def undo_label(self) -> str:
        name = self._states[-2].analysis.table.name if self.can_undo else self.analysis.table.name
        return "Undo the last change" if name == self.analysis.table.name else f"Back to {name}"

    def close(self) -> None:
        self._states = []
        self.view.clear()

    def _present(self) -> State:
        for state in self._states[-1:]:  # another thread may close the workspace at any moment
            return state
        raise InputError("No table is open. Open one on the Data page.")

    def _push(self, state: State) -> None:
        self._states = [*self._states[-UNDO_DEPTH:], state]

    def _replace_table(self, analysis: Analysis, source: Source) -> None:
        self._states = [*self._states, State(analysis, source)]


def _defaults(settings: Settings) -> Settings:
    return Settings(reading=settings.reading, shaping=settings.shaping)


def _is_default(settings: Settings) -> bool:
    return settings == _defaults(settings)


def _bytes_behind(table: Table, shared: Table | None) -> int:
    """The image, or the lines that were rolled up."""
    read = table.origin or table
    return 0 if read is shared else bytes_held(read.picture) + bytes_held(read.frame) * (read.frame is not table.frame)


def _for_another_table(settings: Settings) -> Settings:
    defaults = Settings().options()
    names = [*ABOUT_ONE_TABLE, *Reading.model_fields, *Shaping.model_fields]
    if settings.fitting.init in ("rules", "manual"):
        names.append("init")
    return settings.with_options(**{name: defaults[name] for name in names})
