"""One person's work: a table, their settings and edits, and the way back. Everything else is derived."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from kmapp.analysis import Analysis, restore
from kmapp.analysis.memory import bytes_held
from kmapp.errors import Answer, InputError, Notice
from kmapp.io import Table
from kmapp.model import Model
from kmapp.phrases import listed
from kmapp.reshape import open_table
from kmapp.segments.edits import Remark
from kmapp.settings import Settings
from kmapp.settings.questions import open_questions, options_for, topic_of
from kmapp.ui.shell.keeper import Keeper, News
from kmapp.ui.shell.kept import KeptWork, as_read
from kmapp.ui.shell.state import (
    Source,
    State,
    afresh,
    back_outside,
    changed_by,
    differing,
    inside,
    is_default,
    with_defaults,
    with_model,
)

UNDO_DEPTH = 20
VIEWS_OF_NO_TABLE = ("model", "playground")  # a saved model may await the next table


class Workspace:
    def __init__(self) -> None:
        self._states: list[State] = []  # the last is the present one
        self._pins: dict[str, list[Settings]] = {}  # by the table's digest
        self.view: dict[str, Any] = {}  # pages' choices, such as the columns on a chart's axes
        self.keeper = Keeper()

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
    def pinned(self) -> list[Settings]:
        """The runs on the open table that are kept for comparing."""
        return self._pins.setdefault(self.analysis.table.digest, [])

    @property
    def can_undo(self) -> bool:
        return len(self._states) > 1

    @property
    def is_default(self) -> bool:
        return is_default(self.analysis.settings)

    def nbytes(self, shared: Table | None = None) -> int:
        """An estimate of what closing would free. States of one table share their memory, so one stands for all."""
        held = sum(map(bytes_held, self.view.values()))  # such as a file to score
        states = {id(state.analysis.prepared.memory): state for state in self._states}.values()
        for state in states:
            analysis = state.analysis
            held += analysis.prepared.memory.nbytes + bytes_held(analysis.given) + _bytes_of(analysis.table, shared)
        return held + sum({id(state.source): bytes_held(state.source) for state in states}.values())

    def open(self, table: Table, source: Source = None, **options: Any) -> None:
        """Work on `table`, which was read with the reading options among `options`."""
        latest = {state.whole.draft: state.whole for state in self._states}  # an earlier step would undo work
        for state in reversed(latest.values()):
            was = as_read(state.analysis.table)
            if (was.digest, was.name) == (table.digest, table.name):  # so its settings and names come back
                if state is not self._states[-1]:
                    self._push(state)
                    self._forget_views()
                self.change(**options)
                return
        settings = Settings().with_options(**options)
        state = State(Analysis(open_table(table, settings), settings), source, opened_with=settings)
        self._states = [*self._states, state]
        self.keeper.news, self.keeper.draft(state).is_new = None, True
        self._forget_views()

    def change(self, **options: Any) -> None:
        """Change settings; a reading option reads the source again. A refusal leaves everything as it was."""
        state = self._present()
        if (changed := changed_by(state, options)) is not state:
            self._push(changed)
            self._tell_what_was_reset(state, options)

    @property
    def outer(self) -> Analysis | None:
        """The analysis that the open one looks inside a segment of."""
        outer = self._present().outer
        return outer.analysis if outer else None

    @property
    def whole(self) -> State:
        """The work on the whole table, wherever inside it the present work is."""
        return self._present().whole

    def look_inside(self, segment: int) -> None:
        self._push(inside(self._present(), segment))
        self._forget_views()

    def look_outside(self) -> None:
        if self.outer:
            self._push(back_outside(self._present()))
            self._forget_views()

    def unanswered(self, notices: Iterable[Notice]) -> list[Notice]:
        state = self._present()
        return [one for one in open_questions(notices, state.analysis.settings) if topic_of(one) not in state.answered]

    def answer(self, question: Notice, answer: Answer) -> None:
        """One step to undo, even if the answer is what was assumed."""
        state = self._present()
        options = options_for(answer, state.analysis.settings)
        self._push(replace(changed_by(state, options), answered=state.answered | {topic_of(question)}))
        self._tell_what_was_reset(state, options)

    def _tell_what_was_reset(self, before: State, options: dict[str, Any]) -> None:
        reset = [name for name in differing(before.analysis.settings, self.analysis.settings) if name not in options]
        if reset and "sheet" not in options and self.analysis.table is not before.analysis.table:
            told = f"The columns are others now, so these settings were reset: {listed(reset)}. Undo brings them back."
            self.keeper.news = News(told)

    def pin(self, settings: Settings) -> None:
        if settings not in self.pinned:
            self.pinned.append(settings)

    def unpin(self, settings: Settings) -> None:
        self.pinned[:] = [one for one in self.pinned if one != settings]

    def edit(self, **edits: Any) -> None:
        self._push(replace(self._present(), analysis=self.analysis.with_edits(**edits)))

    def give_remark(self, remark: Remark, cluster: int | None) -> None:
        """Give a name or note that has lost its segment to another, or with None discard it."""
        analysis, edits = self.analysis, self.analysis.description.attached
        if remark not in edits.remarks:
            return
        if cluster is not None and remark.name in analysis.names[:cluster] + analysis.names[cluster + 1 :]:
            raise InputError(f"Another segment is already called '{remark.name}'. Rename that one first.")
        edits = edits.without(remark) if cluster is None else edits.given_to(analysis.segments, cluster, remark)
        self._push(replace(self._present(), analysis=replace(analysis, edits=edits)))

    def restore(self, model: Model) -> None:
        """Take up a saved analysis on the open table, whose cells are read again as the model reads them."""
        table, source = self.analysis.table, self.source
        overrides = self.analysis.settings.reading.model_dump(exclude_defaults=True)
        restored = restore(model, source or table, name=table.name, **overrides)
        self._push(with_model(self._present(), restored))
        self.view.pop("model", None)
        told = next(notice for notice in restored.fit.notices if notice.code == "restored")
        self.keeper.news = News(f"{told} It brought back {self._present().kept().contents}.")

    # Work that the browser keeps

    @property
    def holds_work(self) -> bool:
        return self.whole.holds_work

    @property
    def awaits_browser(self) -> bool:
        """Whether the table has just been opened, and the browser has not yet said what it has for it."""
        state = self.whole
        return self.keeper.draft(state).is_new and self.keeper.reply.draft != state.draft

    @property
    def other_work(self) -> list[KeptWork]:
        return self.keeper.others(self.whole)

    @property
    def storage_trouble(self) -> str:
        """Why the work is not kept; empty if it is, or if there is none."""
        if not self.holds_work:
            return ""
        return "long" if self.keeper.is_too_long(self.whole) else self.keeper.reply.trouble

    def keep(self) -> None:
        """Give a table that has just been opened its kept work, and take note of the work as it is now."""
        if self.keeper.draft(state := self.whole).is_new:
            self._states = [*self._states[:-1], self.keeper.welcome(state)]  # no step: undoing it would drop the work
        self.keeper.keep(self.whole)

    def request_to_browser(self) -> dict[str, Any]:
        return self.keeper.request(self.whole)

    def hear_browser(self, reply: object) -> None:
        self.keeper.hear(reply, self.whole)

    def take_up(self, work: KeptWork) -> None:
        """Go on from other kept work. The present work stays kept beside it."""
        restored, news = self.keeper.take_up(self.whole, work), self.keeper.news
        self._push(restored)
        self._forget_views()
        self.keeper.news = news

    def start_afresh(self, forget: bool = False) -> None:
        draft = self.keeper.draft(self.whole)
        self.keeper.news = None
        self._push(afresh(self.whole))
        self._forget_views()
        if forget and draft.work:
            self.keeper.forget(self.whole, [*draft.replaces, draft.work.key])
            self.keeper.news = News("That work is removed from this browser. Undo brings it back.")

    def forget(self, work: KeptWork) -> None:
        self.keeper.forget(self.whole, [work.key])
        self.keeper.news = None

    def forget_other_work(self) -> None:
        self.keeper.forget_all_but(self.whole)

    # Going back

    def reset(self) -> None:
        """Go back to the default settings, but for how the file is read and what kind of data it is."""
        self.change(**with_defaults(self.analysis.settings).options())

    def undo(self) -> None:
        if self.can_undo:
            left, self.keeper.news = self._states.pop(), None
            if left.analysis.table.name != self.analysis.table.name:
                self._forget_views()

    def release_earlier_table(self) -> None:
        """Called once the present table has proved usable.

        The one before stays only if it holds someone's work, or if an answer to a question led away from it.
        """
        if not self.has_table:
            return
        present = self._present()
        own = [state for state in self._states if state.analysis.table is present.analysis.table]
        others = [state for state in self._states if state.analysis.table is not present.analysis.table]
        asked = [state for state in others if state.source is present.source and state.answered < present.answered]
        kept = [state for state in others if state.holds_work][-1:] + asked[-1:]
        self._states = [state for state in others if any(state is one for one in kept)] + own

    @property
    def undo_label(self) -> str:
        name = self._states[-2].analysis.table.name if self.can_undo else self.analysis.table.name
        return "Undo the last change" if name == self.analysis.table.name else f"Back to {name}"

    def copy(self) -> "Workspace":
        """The same work, to go on with separately. Tables and results are shared, since they never change."""
        other = Workspace()
        other._states = list(self._states)
        other._pins = {digest: list(pins) for digest, pins in self._pins.items()}
        other.view = {name: copy.copy(kept) for name, kept in self.view.items()}
        other.keeper = self.keeper.copy()
        return other

    def close(self) -> None:
        self._states = []
        self._pins.clear()
        self.view.clear()
        self.keeper = Keeper()

    def _present(self) -> State:
        for state in self._states[-1:]:  # another thread may close the workspace at any moment
            return state
        raise InputError("No table is open. Open one on the Data page.")

    def _push(self, state: State) -> None:
        self._states = [*self._states[-UNDO_DEPTH:], state]
        if self.keeper.news and not self.keeper.news.lasts:
            self.keeper.news = None

    def _forget_views(self) -> None:
        self.view = {name: kept for name, kept in self.view.items() if name in VIEWS_OF_NO_TABLE}


def _bytes_of(table: Table, shared: Table | None) -> int:
    """With the image, or the lines that were rolled up. The shared table is charged to nobody."""
    read = as_read(table)
    held = 0 if read is shared else bytes_held(read.frame) + bytes_held(read.picture)
    return held if read.frame is table.frame else held + bytes_held(table.frame)
