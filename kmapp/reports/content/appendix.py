"""For whoever checks the work: the data, every automatic decision, and the settings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from kmapp.methods import METHODS
from kmapp.phrases import count, listed
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import Voice, pages
from kmapp.reports.layout.typeset import cut, width
from kmapp.reports.report import Cell, Line, Points, Slide, SlideColumn, Tabulation
from kmapp.settings import Settings
from kmapp.settings.fitting import Rule

ROLES = {
    "fit": "Formed the segments",
    "describe": "Only describes them",
    "label": "Labels the rows",
    "weight": "Weights the rows",
    "ignore": "Left out",
}
_ALWAYS_STATED = ("method", "k", "metric", "init", "seed", "scale", "transform", "missing", "outliers")
_QUOTING_ROWS = ("centers", "rules")  # a start may be typed from a row, or pick one by its label
_LINES_PER_SLIDE, _GROUPS_PER_SLIDE = 17, 9
_LINE, _SIDE = 56, 400  # in ems: a line across the slide, and the names that half a slide holds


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
    return told


def stated_settings(findings: Findings, show_rows: bool = True) -> dict[str, str]:
    """The main settings, and any other that is not at its default."""
    options, defaults = findings.settings.options(), Settings().options()
    names = dict.fromkeys([*_ALWAYS_STATED, *(name for name in options if options[name] != defaults[name])])
    stated = {name: _written(options[name]) for name in names}
    method = METHODS[findings.settings.fitting.method]
    stated = {name: value for name, value in stated.items() if name != "init" or method.starts}
    stated["method"] = method.title
    stated["k"] = f"{findings.k}{' (automatic)' * (options['k'] is None)}"
    if not show_rows:
        stated |= {name: f"{len(options[name])} given" for name in _QUOTING_ROWS if name in stated}
    return stated


def _written(value: Any) -> str:
    if isinstance(value, Rule):
        return " and ".join(f"{part.column} {part.comparison} {part.value}" for part in value.conditions)
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_written(item)}" for name, item in value.items())
    return "; ".join(map(_written, value)) if isinstance(value, tuple) else str(value)


def _without_cells(notice: str, quotable: tuple[str, ...]) -> str:
    """Whatever is quoted, other than the name of a column or a sheet, may be a cell."""
    masked = notice = re.sub(r"(?<=\) could be )\S+ or \S*\d", "read in two ways", notice)
    for name in sorted(quotable, key=len, reverse=True):
        masked = masked.replace(f"'{name}'", "\0" * (len(name) + 2))
    quote = re.search(r"(?<!\w)'.*'", masked, re.DOTALL)
    return f"{notice[: quote.start()]}[not shown]{notice[quote.end() :]}" if quote else notice


def _data(findings: Findings) -> Iterator[Slide]:
    """Those that formed the segments on the left, and the others on the right."""
    groups = defaultdict(list)
    for name, column in findings.plan.items():
        groups[column.role, column.reason].append(cut(name, 1, 24, 1))
    fitted = sum(column.role == "fit" for column in findings.plan.values())
    title = f"{fitted:,} of {count(len(findings.plan), 'column')} formed the segments"
    told = data_sentences(findings)
    for some, part in pages(sorted(groups, key=lambda group: list(ROLES).index(group[0])), _GROUPS_PER_SLIDE):
        sides: dict[bool, list[Points]] = defaultdict(list)
        for role, alike in groupby(some, key=lambda group: group[0]):
            room = _SIDE / sum((other == "fit") == (role == "fit") for other, _ in some)
            lines = (Line(f"{group[1]} — {_within(groups[group], room)}") for group in alike)
            sides[role == "fit"].append(Points(ROLES[role], tuple(lines)))
        columns = tuple(SlideColumn(1, tuple(blocks)) for blocks in sides.values())
        yield Slide("appendix", title + part, " ".join(told), columns, tuple(told))


def _within(names: list[str], room: float) -> str:
    """As many as fit so many ems, and how many more there are."""
    fitting = sum(used <= room for used in accumulate(width(f"{name}, ") for name in names))
    return listed(names, quote="", most=max(3, fitting))


def _decisions(voice: Voice) -> Iterator[Slide]:
    findings, quotable = voice.findings, voice.findings.quotable
    reading = [n if voice.options.show_rows else _without_cells(n, quotable) for n in findings.reading_notices]
    notices = list(dict.fromkeys([*reading, *findings.notices]))
    room = sum(width(notice) // _LINE + 1.5 for notice in notices)
    title = f"{count(len(notices), 'decision was', 'decisions were')} made automatically"
    for some, part in pages(notices, max(1, int(len(notices) * _LINES_PER_SLIDE / max(room, 1)))):
        points = Points("", tuple(map(Line, some)))
        yield Slide("appendix", title + part, "", (SlideColumn(1, (points,)),), tuple(some))


def _method(voice: Voice) -> Iterator[Slide]:
    told = method_sentences(voice.findings)
    stated = list(stated_settings(voice.findings, voice.options.show_rows).items())
    notes = (*told, *(f"{name}: {value}" for name, value in stated))
    for some, part in pages(stated):
        lines, cells = tuple(Line(name.replace("_", "-")) for name, _ in some), [v for _, v in some]
        grid = Tabulation(("Setting", "Value"), lines, tuple((Cell(value),) for value in cells), numeric=False)
        columns = SlideColumn(1.3, (Points("", tuple(map(Line, told))),)), SlideColumn(1, (grid,))
        title = f"The same data and settings give the same segments{part}"
        yield Slide("appendix", title, "Settings that are not listed are at their defaults.", columns, notes)
