"""An option for every setting, made from the settings' own fields, so the two cannot drift apart."""

import csv
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from kmapp.errors import InputError
from kmapp.reports.options import ReportOptions
from kmapp.settings import FIELDS, Settings
from kmapp.settings.spelling import QUOTED, flag

_PAIR = re.compile(r'(.*?)=((?:"[^"]*"|[^=])*+)', re.DOTALL)  # at the last = that is not inside a formula's quotes
_SECTIONS = {
    "Reports": ReportOptions.model_fields,
    **{title.capitalize(): type(group).model_fields for title, group in reversed(list(Settings()))},
}


class Sectioned(click.Command):
    """Lists the command's own options first, then the settings under their groups' names."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], **{title: [] for title in _SECTIONS}}
        for option in self.get_params(ctx):
            if line := option.get_help_record(ctx):
                title = next((title for title, names in _SECTIONS.items() if option.name in names), "Options")
                sections[title].append(line)
        for title, lines in sections.items():
            if lines:
                with formatter.section(title):
                    formatter.write_dl(lines)


class Nested(Sectioned):
    """The settings after each --within are for the analysis inside that segment."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        starts = [at for at, word in enumerate(args) if word.partition("=")[0] == "--within"]
        sections = [args[first:last] for first, last in pairwise([0, *starts, len(args)])]
        rest = super().parse_args(ctx, args)
        own = []
        for section in sections:
            apart = click.Context(self, resilient_parsing=True)  # FILE is in one section only
            super().parse_args(apart, section)
            own.append({name: apart.params.get(name) for name in FIELDS})
        ctx.params |= {**own[0], "within": list(zip(ctx.params["within"], own[1:], strict=False))}
        return rest


def setting_options(fields: dict[str, FieldInfo]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def add(command: Callable[..., None]) -> Callable[..., None]:
        for name, field in reversed(fields.items()):
            command = _option(name, field)(command)
        return command

    return add


def _option(name: str, field: FieldInfo) -> Any:
    spelt, told = flag(name, False), field.description or ""
    if field.annotation is bool:
        if field.default:
            spelt, told = f"no-{spelt}", f"Do not {told[0].lower()}{told[1:]}"
        return click.option(f"--{spelt}", name, flag_value=not field.default, default=None, help=told)
    kind = next(part for part in (field.annotation, *get_args(field.annotation)) if _is_plain(part))
    if get_origin(kind) in (tuple, dict):
        pair = "SLIDE=TEXT" if name == "headlines" else "COLUMN=VALUE"
        shape = pair if get_origin(kind) is dict else "TEXT"
        return click.option(f"--{flag(name, True)}", name, multiple=True, metavar=shape, help=f"{told} Repeatable.")
    told += "" if field.default in (None, "") else f" [default: {field.default}]"
    if get_origin(kind) is Literal:
        return click.option(f"--{spelt}", name, metavar=f"[{'|'.join(get_args(kind))}]", help=told)
    spellings = ["-k", "--k"] if name == "k" else [f"--{spelt}"]
    return click.option(*spellings, name, metavar="TEXT" if kind is str else "N", help=told)


def _is_plain(annotation: Any) -> bool:
    return annotation in (int, float, str) or get_origin(annotation) in (Literal, tuple, dict)


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as keywords for `analyze`, which checks their values."""
    given = {name: value for name, value in options.items() if value is not None and value != ()}
    for name, pairs in given.items():
        field = FIELDS.get(name) or ReportOptions.model_fields.get(name)
        if field and get_origin(annotation := field.annotation) is dict:
            listing = get_origin(get_args(annotation)[1]) is tuple
            given[name] = dict(_pair(pair, listing) for pair in pairs)
    for name in given.keys() & QUOTED:
        given[name] = {key: _unquoted(text) for key, text in given[name].items()}
    return given


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def by_segment(**options: tuple[str, ...]) -> dict[int, dict[str, str]]:
    """Options that are written N=TEXT, as each segment's keywords for `with_edits`."""
    remarks: dict[int, dict[str, str]] = {}
    for field, pairs in options.items():
        for pair in pairs:
            number, equals, text = pair.partition("=")
            if not (equals and number.strip().isdecimal()):
                raise InputError(f"--{field} takes a segment's number and a text, as in 2=Regulars, and not '{pair}'.")
            remarks.setdefault(int(number), {})[field] = text
    return remarks


def _pair(text: str, listing: bool) -> tuple[str, Any]:
    if not (found := _PAIR.fullmatch(text)):
        raise InputError(f"'{text}' must be written as COLUMN=VALUE.")
    column, value = found.groups()
    return column, tuple(filter(None, next(csv.reader([value])))) if listing else value
