"""Work as the browser keeps it: settings and edits, with no row. What comes back is checked like any other input."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator

from kmapp.analysis import LONGEST_NAME, Analysis
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.phrases import count, listed
from kmapp.reports import ReportOptions
from kmapp.segments.edits import Edits
from kmapp.segments.sketches import Rows
from kmapp.settings import Reading, Settings
from kmapp.settings.base import Record
from kmapp.settings.fitting import MAX_K

LONGEST_TEXT = 1_000_000  # characters for one table's work; a browser holds about five million in all
LONGEST_FILE_NAME = 300
_MOST_COLUMNS, _MOST_OPTIONS, _MOST_SHEETS = 64, 200, 1000
_STILL_THERE = 0.5  # the share of a table's rows that a later version of it has too
_BEYOND_CHANCE = 0.04  # a similarity of two tables' rows; unrelated ones reach 0.004


class Identity(Record):
    """Enough to know a table again. Its column names are hashed too, since a misread header is a row."""

    columns: tuple[Annotated[str, Field(max_length=8)], ...] = Field(max_length=_MOST_COLUMNS)
    rows: Rows

    @classmethod
    def taken(cls, analysis: Analysis) -> Self:
        table = as_read(analysis.table)
        return cls(columns=column_hashes(table), rows=analysis.prepared.sketcher(table).rows)

    def is_alike(self, other: Self) -> bool:
        """Whether most of the columns are the same."""
        return len(set(self.columns) & set(other.columns)) > max(len(self.columns), len(other.columns)) / 2

    def lives_on_in(self, later: Self) -> bool:
        """Whether that is this table, or a corrected, sorted or longer one."""
        is_related = self.columns == later.columns and self.rows.similarity(later.rows) > _BEYOND_CHANCE
        return is_related and self.rows.share_in(later.rows) > _STILL_THERE


class KeptSheet(Record):
    """Whole settings and edits are kept, so that a new field needs nothing here."""

    options: dict[str, JsonValue] = Field(max_length=_MOST_OPTIONS)
    edits: Edits
    insides: tuple["KeptInside", ...] = Field(default=(), max_length=MAX_K)

    @field_validator("edits")
    @classmethod
    def _holds_no_rows(cls, edits: Edits) -> Edits:
        if len(edits.sketches) < len(edits.remarks):
            raise ValueError("A remark lists its rows")
        remarks = (replace(one, name=" ".join(one.name.split())[:LONGEST_NAME]) for one in edits.remarks)
        return replace(edits, remarks=tuple(one for one in remarks if one.written))

    @classmethod
    def taken(cls, analysis: Analysis, insides: tuple["KeptInside", ...]) -> Self:
        settings = analysis.settings
        groups = settings.model_dump(mode="json", exclude_defaults=True).values()
        options = {name: value for group in groups for name, value in group.items()}
        if options.keys() & {"rules", "centers"}:  # or giving them would also choose that start
            options["init"] = settings.fitting.init
        return cls(options=options, edits=analysis.description.detached(), insides=insides)

    def checked(self) -> tuple[Settings, Edits, list[str]]:
        """Its settings and edits as far as they are valid, and the names of the options that are not."""
        options = _accepted(self.options, Settings().with_options)
        deck = _accepted(self.edits.deck, ReportOptions.of)
        refused = [*(self.options.keys() - options), *(self.edits.deck.keys() - deck)]
        return Settings().with_options(**options), replace(self.edits, deck=deck), sorted(refused)


class KeptInside(Record):
    """The work that was done while looking inside a segment."""

    rows: Rows
    work: KeptSheet


class KeptWork(Record):
    name: str = Field(max_length=LONGEST_FILE_NAME)  # the file's: it is shown, and never decides a match
    saved: float = Field(default=0, ge=0, le=1e11)  # in seconds since 1970
    opened: Identity  # as the file is read with no override
    table: Identity  # as it was read for this work
    present: KeptSheet
    sheets: dict[str, KeptSheet] = Field(default_factory=dict, max_length=_MOST_SHEETS)  # the others
    from_model: bool = False  # whether the segments were a saved model's, whose centres are not kept

    @property
    def key(self) -> str:
        """Follows from the content, so a record is never changed: a new one is written, and then the old one goes."""
        return hashlib.sha256(self.model_dump_json(exclude={"saved", "name"}).encode()).hexdigest()[:24]

    def is_alike(self, table: Identity) -> bool:
        return self.opened.is_alike(table) or self.table.is_alike(table)

    def is_about(self, table: Identity) -> bool:
        return self.opened.lives_on_in(table) or self.table.lives_on_in(table)

    @property
    def contents(self) -> str:
        edits, options = self.present.edits, self.present.options
        reading, steps = options.keys() & Reading.model_fields, options.get("steps")
        counted = {
            "name": sum(bool(one.name) for one in edits.remarks),
            "note": sum(len(one.written.keys() - {"name"}) for one in edits.remarks),
            "setting": len(options.keys() - reading - {"steps"}) + (edits.value_column is not None),
            "shaping step": len(steps) if isinstance(steps, list) else 0,
            "reading override": len(reading),
            "deck option": len(edits.deck),
        }
        elsewhere = {"inside": (len(self.present.insides), "segment"), "on": (len(self.sheets), "other sheet")}
        parts = [count(number, noun) for noun, number in counted.items() if number]
        parts += [f"the work {where} {count(number, noun)}" for where, (number, noun) in elsewhere.items() if number]
        return listed(parts, quote="", most=len(parts)) or "the defaults"


def as_read(table: Table) -> Table:
    return table.origin or table


def column_hashes(table: Table) -> tuple[str, ...]:
    hashes = (hashlib.sha256(str(name).encode(errors="replace")).hexdigest()[:4] for name in table.frame)
    return tuple(sorted(hashes)[:_MOST_COLUMNS])


def _accepted(options: dict[str, Any], check: Callable[..., object]) -> dict[str, Any]:
    """All of them if they pass together. One that does not pass must not cost the others."""

    def passes(some: dict[str, Any]) -> bool:
        try:
            check(**some)
        except (InputError, TypeError):  # an option called 'self' is the latter
            return False
        return True

    if passes(options):
        return options
    accepted: dict[str, Any] = {}
    for name, value in list(options.items())[:_MOST_OPTIONS]:
        if passes(accepted | {name: value}):
            accepted[name] = value
    return accepted
