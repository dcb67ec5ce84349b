"""What a workspace asks its browser to keep, and what the browser says that it holds. The other half is keep.js.

No record is ever overwritten. A change is written as a new record, which replaces only those that it came from, so
two tabs on one table leave two records.
"""

import time
import weakref
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from kmapp.phrases import listed
from kmapp.settings.base import Record
from kmapp.ui.shell.kept import LONGEST_TEXT, KeptWork, as_read, column_hashes
from kmapp.ui.shell.state import State, with_kept

MOST_RECORDS = 20  # that the browser sends for one table, the latest first
_MOST_DRAFTS = 30
_MOST_REPLACED = 50  # the browser may have missed a few changes, so the record that it holds may not be the last


class Reply(Record):
    draft: str = Field(default="", max_length=64)
    records: dict[Annotated[str, Field(max_length=64)], str] = Field(default_factory=dict, max_length=MOST_RECORDS)
    trouble: Literal["", "full", "blocked"] = ""


@dataclass
class Draft:
    """One line of work on one table, through all its steps."""

    is_new: bool = False  # the table has just been opened, and kept work is yet to be looked for
    work: KeptWork | None = None
    replaces: tuple[str, ...] = ()  # the keys of the records that it came from
    taken_from: tuple[weakref.ref[State], bool] | None = None  # and whether its segments were known

    def move_on(self, new: KeptWork | None) -> None:
        old = self.work
        if old and new and old.key == new.key:
            return
        if old:
            self.replaces = (*self.replaces[-_MOST_REPLACED:], old.key)
        self.work = new and new.changed(saved=time.time())


@dataclass(frozen=True)
class News:
    """The line above the page, until the next change."""

    text: str
    restored: bool = False  # then there is a way to start afresh
    offer: KeptWork | None = None
    lasts: bool = False  # until it is dismissed


@dataclass
class Keeper:
    drafts: dict[str, Draft] = field(default_factory=dict)
    reply: Reply = field(default_factory=Reply)  # the browser's last
    found: list[KeptWork] = field(default_factory=list)  # the readable records of that reply
    news: News | None = None
    forgotten_until: float = 0  # every record up to this time is to go

    def copy(self) -> "Keeper":
        return replace(self, drafts={name: replace(draft) for name, draft in self.drafts.items()})

    def draft(self, state: State) -> Draft:
        self.drafts[state.draft] = self.drafts.pop(state.draft, Draft())
        self.drafts = dict(list(self.drafts.items())[-_MOST_DRAFTS:])
        return self.drafts[state.draft]

    def keep(self, state: State) -> None:
        """Bring the draft's record up to date: after a change, and again once its segments are known."""
        draft, is_fitted = self.draft(state), state.analysis.fit.is_known
        if not draft.taken_from or draft.taken_from[0]() is not state or draft.taken_from[1] != is_fitted:
            draft.taken_from = weakref.ref(state), is_fitted
            draft.move_on(state.kept() if state.holds_work else None)
        if draft.work:  # it may have been replaced or forgotten before, and come back by Undo
            key = draft.work.key
            for one in self.drafts.values():
                one.replaces = tuple(other for other in one.replaces if other != key)

    def take_up(self, state: State, work: KeptWork) -> State:
        """A new line of work from `work`, which it replaces only if all of it applies to the same table."""
        restored, refused = with_kept(state, work)
        table = state.identity_as_opened
        if work.is_about(table) and not refused:
            self.forget(restored, [work.key])
        told = [f"Your work is back from this browser: {work.contents}."]
        if work.opened != table:
            told.append(f"It was done on '{work.name}', whose rows were not all the same.")
        if refused:
            told.append(f"These do not apply here, or only in part: {listed(refused)}.")
        if work.from_model:
            told.append("The segments are fitted anew; restore your saved model to get exactly its own.")
        self.news = News(" ".join(told), restored=True)
        return restored

    def welcome(self, state: State) -> State:
        """A table that has just been opened gets its work back. That on a table which only looks alike is offered."""
        self.draft(state).is_new = False
        work = next(iter(self.others(state)), None)
        if work and work.is_about(state.identity_as_opened) and not state.holds_work:
            return self.take_up(state, work)
        if work:
            told = f"This browser has work on '{work.name}', which has these columns too: {work.contents}."
            self.news = News(told, offer=work)
        elif len(self.found) < len(self.reply.records):
            self.news = News(
                "This browser has work on a table with these columns, but it is damaged or too new to read."
            )
        return state

    def others(self, state: State) -> list[KeptWork]:
        """Other work on a table with these columns. First what was done on this very table, and then the latest."""
        own = self.draft(state).work
        gone = {key for draft in self.drafts.values() for key in draft.replaces} | {own and own.key}
        works = {one.key: one for one in [*self.found, *(draft.work for draft in self.drafts.values() if draft.work)]}
        columns = set(_columns(state))
        related = [
            one for key, one in works.items() if key not in gone and columns & {*one.opened.columns, *one.table.columns}
        ]
        if not related:  # spares hashing the rows
            return []
        table = state.identity_as_opened
        alike = [one for one in related if one.is_alike(table)]
        return sorted(alike, key=lambda one: (one.opened == table, one.is_about(table), one.saved), reverse=True)

    def request(self, state: State) -> dict[str, Any]:
        draft = self.draft(state)
        work = draft.work if draft.work and not self.is_too_long(state) else None
        return {
            "draft": state.draft,
            "columns": _columns(state),
            "write": work and {"key": work.key, "text": work.model_dump_json(), "saved": work.saved},
            "remove": [] if draft.work and not work else draft.replaces,
            "forgottenUntil": self.forgotten_until,
            "most": {"records": MOST_RECORDS, "characters": LONGEST_TEXT},
            "heard": {"draft": self.reply.draft, "keys": list(self.reply.records), "trouble": self.reply.trouble},
        }

    def is_too_long(self, state: State) -> bool:
        work = self.draft(state).work
        return work is not None and len(work.model_dump_json()) > LONGEST_TEXT

    def hear(self, answer: object, state: State) -> None:
        before, known = self.reply, {one.key for one in self.others(state)}
        try:
            self.reply = Reply.model_validate(answer)
        except ValidationError:
            self.reply = Reply(draft=state.draft, trouble="blocked")
        self.found = []
        for text in self.reply.records.values():
            with suppress(ValidationError):
                self.found.append(KeptWork.model_validate_json(text[:LONGEST_TEXT]))
        if before.draft == self.reply.draft == state.draft:
            fresh = [one for one in self.others(state) if one.key not in known]
            if work := next((one for one in fresh if one.is_about(state.identity_as_opened)), None):
                told = (
                    f"Another tab has saved other work on this table ({work.contents}). This tab will not overwrite it."
                )
                self.news = News(told, offer=work, lasts=True)

    def forget(self, state: State, keys: list[str]) -> None:
        draft = self.draft(state)
        draft.replaces = (*draft.replaces, *keys)

    def forget_all_but(self, state: State) -> None:
        self.forgotten_until, self.found, self.news = time.time(), [], None
        self.reply = self.reply.changed(records={})
        self.drafts = {}
        self.keep(state)


def _columns(state: State) -> tuple[str, ...]:
    return state.opened.columns if state.opened else column_hashes(as_read(state.analysis.table))
