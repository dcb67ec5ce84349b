"""For whoever checks the work: the data, every automatic decision, and the settings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from kmapp.errors import Notice
from kmapp.methods import METHODS
from kmapp.phrases import count, listed
from kmapp.prepare.tailoring.lassos import described
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import Voice, pages
from kmapp.reports.layout.typeset import cut, width
from kmapp.reports.report import Cell, Line, Points, Slide, SlideColumn, Tabulation
from kmapp.segments.naming.wording import item
from kmapp.selection.views.wording import TITLES as VIEW_TITLES
from kmapp.settings import Settings
from kmapp.settings.fitting import Rule
from kmapp.settings.steps import Step

ROLES = {
    "fit": "Formed the segments",
    "describe": "Only describes them",
    "outcome": "The outcome, which only describes them",
    "label": "Labels the rows",
    "weight": "Weights the rows",
    "ignore": "Left out",
}
MASK = "[not shown]"
_ALWAYS_STATED = ("method", "k", "view", "metric", "init", "seed", "scale", "transform", "missing", "outliers")
_QUOTING_ROWS = ("centers", "rules")  # a start may be typed from a row, or pick one by its label
_LINES_PER_SLIDE, _GROUPS_PER_SLIDE = 17, 9
_LINE, _SIDE, _NAME = 56, 400, 24  # in ems: a line across the slide, the names that half a slide holds, and one name
_SPARE_LINES = 1.5  # that a notice takes beyond its full ones


def slides(voice: Voice) -> Iterator[Slide]:
    yield from _data(voice.findings)
    yield from _decisions(voice)
    yield from _method(voice)


def data_sentences(findings: Findings) -> list[str]:
    some = "All" if findings.clustered == findings.rows else f"{findings.clustered:,} of"
    told = [f"{some} {count(findings.rows, 'row')} are in a segment."]
    told += [f"Not in one: {rows:,} ({reason})." for reason, rows in findings.left_out.items()]
    if findings.sample_rows:
        told.append(f"Sizes and means are exact; the rest is from a sample of {findings.sample_rows:,} rows.")
    return told


def method_sentences(findings: Findings) -> list[str]:
    told = list(findings.fit)
    if verdict := findings.verdict:
        told += [f"The suggested k is {verdict.suggestion.k}. {verdict.suggestion.reason}", verdict.evidence]
    if findings.stability is not None:
        told.append("A segment's stability, or match, is its mean Jaccard similarity over bootstrap refits.")
    if note := findings.profiles.weighting_note:
        told.append(note)
    return told


def stated_settings(findings: Findings, show_rows: bool = True) -> dict[str, str]:
    """The main settings, and any other that is not at its default."""
    options, defaults = findings.settings.options(), Settings().options()
    names = dict.fromkeys([*_ALWAYS_STATED, *(name for name in options if options[name] != defaults[name])])
    method = METHODS[findings.settings.fitting.method]
    stated = {name: _written(options[name]) for name in names if name != "init" or method.starts}
    stated["method"] = method.title
    stated["view"] = VIEW_TITLES[findings.view]
    stated["k"] = f"{findings.k} (automatic)" if options["k"] is None else str(findings.k)
    stated.pop("derive", None)
    for number, (name, formula) in enumerate(options["derive"].items(), 1):
        stated[f"derived column {number}"] = f"{name} = {formula}"
    if "steps" in stated:
        steps = [Step.read(step) for step in options["steps"]]
        stated["steps"] = "; ".join(step.words for step in steps)
        stated["k"] = f"{findings.k - sum(step.added for step in steps)}, before the steps"
    if "lassos" in stated:
        stated["lassos"] = "; ".join(map(described, options["lassos"]))
    if "where" in stated and not show_rows:
        stated["where"] = " and ".join(findings.conditions)
    if not show_rows:
        stated |= {name: f"{len(options[name])} given" for name in _QUOTING_ROWS if name in stated}
    return stated


def for_audience(notice: Notice, show_rows: bool) -> str:
    """Without the advice to the analyst, and without the cells that it quotes unless rows may show.

    >>> told = Notice("In 'Age', 'ask Ann' is no number.", quotes=["'ask Ann'"], advice="Set its type.")
    >>> for_audience(told, show_rows=False)
    "In 'Age', [not shown] is no number."
    """
    said = notice.removesuffix(notice.advice).strip()
    quotes = sorted(filter(None, notice.quotes), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, quotes)), MASK, said) if quotes and not show_rows else said


def _written(value: Any) -> str:
    if isinstance(value, Rule):
        return " and ".join(f"{part.column} {part.comparison} {part.value}" for part in value.conditions)
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_written(one)}" for name, one in value.items())
    return "; ".join(map(_written, value)) if isinstance(value, tuple) else str(value)


def _data(findings: Findings) -> Iterator[Slide]:
    """Those that formed the segments on the left, and the others on the right."""
    groups = defaultdict(list)
    for name, column in findings.plan.items():
        called = findings.profiles.names[name].spoken if column.label else item(name)
        groups[column.shown_role, column.reason].append(cut(called, 1, _NAME, 1))
    fitted = sum(column.role == "fit" for column in findings.plan.values())
    title = f"{fitted:,} of {count(len(findings.plan), 'column')} formed the segments"
    told = data_sentences(findings)
    for some, part in pages(sorted(groups, key=lambda group: list(ROLES).index(group[0])), _GROUPS_PER_SLIDE):
        sides: dict[bool, list[Points]] = defaultdict(list)
        for role, alike in groupby(some, key=lambda group: group[0]):
            on_left = role == "fit"
            room = _SIDE / sum((other == "fit") == on_left for other, _ in some)
            lines = (Line(f"{reason} — {_within(groups[role, reason], room)}") for _, reason in alike)
            sides[on_left].append(Points(ROLES[role], tuple(lines)))
        columns = tuple(SlideColumn(1, tuple(blocks)) for blocks in sides.values())
        yield Slide("appendix", title + part, " ".join(told), columns, tuple(told))


def _within(names: list[str], room: float) -> str:
    """As many as fit so many ems, and how many more there are."""
    fitting = sum(used <= room for used in accumulate(width(f"{name}, ") for name in names))
    return listed(names, quote="", most=max(3, fitting))


def _decisions(voice: Voice) -> Iterator[Slide]:
    notices = [*voice.findings.reading_notices, *voice.findings.notices]
    said = list(dict.fromkeys(filter(None, (for_audience(notice, voice.options.show_rows) for notice in notices))))
    lines = sum(width(sentence) // _LINE + _SPARE_LINES for sentence in said)
    title = f"{count(len(said), 'decision was', 'decisions were')} made automatically"
    for some, part in pages(said, max(1, int(len(said) * _LINES_PER_SLIDE / max(lines, 1)))):
        points = Points("", tuple(map(Line, some)))
        yield Slide("appendix", title + part, "", (SlideColumn(1, (points,)),), tuple(some))


def _method(voice: Voice) -> Iterator[Slide]:
    told = method_sentences(voice.findings)
    stated = list(stated_settings(voice.findings, voice.options.show_rows).items())
    notes = (*told, *(f"{name}: {value}" for name, value in stated))
    for some, part in pages(stated):
        names = tuple(Line(name.replace("_", " ")) for name, _ in some)
        table = Tabulation(("Setting", "Value"), names, tuple((Cell(value),) for _, value in some), numeric=False)
        columns = SlideColumn(1.3, (Points("", tuple(map(Line, told))),)), SlideColumn(1, (table,))
        title = f"The same data and settings give the same segments{part}"
        yield Slide("appendix", title, "Settings that are not listed are at their defaults.", columns, notes)
