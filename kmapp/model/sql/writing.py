"""The tree as text in one dialect, with the few spellings that sqlglot leaves to us."""

import re
import textwrap
from collections.abc import Iterable
from functools import reduce
from itertools import groupby
from typing import Any

from sqlglot import ErrorLevel, exp

from kmapp.errors import InputError
from kmapp.model.sql.dialects import PORTABLE, Dialect
from kmapp.model.sql.syntax import Node, Query, sql

_WIDTH = 120
_REST = 4000  # a length that takes in the rest of any cell
_ISO_STYLE = 126  # of SQL Server's CONVERT


def written(query: Query, final: exp.Select, header: Iterable[str]) -> str:
    """A line for each column that a step computes."""
    steps = []
    for cte in query.ctes:
        how = "AS MATERIALIZED" if cte.args.get("materialized") else "AS"
        steps.append(f"{cte.alias} {how} (\n{_select(cte.this, query.dialect)}\n)")
    comments = "".join(map(_comment, header))
    return f"{comments}WITH " + ",\n".join(steps) + f"\n{_select(final, query.dialect)};\n"


def _select(select: Node, dialect: Dialect) -> str:
    for found in reversed(list(select.find_all(exp.Literal, exp.Cast, exp.Trim, exp.Substring))):  # the innermost first
        _respell(found, dialect)
    options: dict[str, Any] = {"dialect": dialect.sqlglot, "unsupported_level": ErrorLevel.RAISE, "copy": False}
    if not select.args.get("from_"):
        return "  " + select.sql(**options)
    # sqlglot's own layout gives every term of a sum a line, so the columns are laid out here.
    runs = groupby(select.expressions, lambda one: isinstance(one, exp.Column))
    lines = ((", " if passed_on else ",\n    ").join(one.sql(**options) for one in run) for passed_on, run in runs)
    columns = ",\n    ".join(lines)
    select.set("expressions", [exp.Star()])
    before, after = select.sql(**options).split(" * ", 1)
    return f"  {before}\n    {columns}\n  {after}"


def _comment(sentence: str) -> str:
    """Nothing that a database could take for the end of a line is left in it."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in sentence)
    lines = textwrap.wrap(shown, _WIDTH, initial_indent="-- ", subsequent_indent="--   ", break_on_hyphens=False)
    return "".join(f"{line}\n" for line in lines)


def _respell(found: Node, dialect: Dialect) -> None:
    if isinstance(found, exp.Literal):
        if found.is_string:
            found.replace(_text(found.name, dialect))
    elif isinstance(found, exp.Cast):
        if dialect.sqlglot == "tsql" and found.is_type("text"):
            # A plain cast would keep six digits of a float, and write a date in the server's language.
            found.replace(_call("CONVERT", exp.var(f"NVARCHAR({_REST})"), found.this, exp.Literal.number(_ISO_STYLE)))
    elif isinstance(found, exp.Substring):
        if dialect is PORTABLE:
            found.replace(_call("SUBSTR", found.this, found.args["start"], found.args.get("length")))
        elif dialect.sqlglot == "tsql" and not found.args.get("length"):
            found.set("length", exp.Literal.number(_REST))
    elif dialect is PORTABLE:
        name = {"LEADING": "LTRIM", "TRAILING": "RTRIM"}.get(found.args.get("position") or "", "TRIM")
        found.replace(_call(name, found.this, found.expression))
    elif dialect.sqlglot == "mysql":
        found.replace(_trimmed_by_pattern(found))


def _call(name: str, *arguments: Node | None) -> Node:
    return exp.Anonymous(this=name, expressions=[one for one in arguments if one])


def _trimmed_by_pattern(trim: Node) -> Node:
    """MySQL's TRIM removes one string, not any of a set of characters."""
    letters = "".join(one if one.isalnum() else f"\\x{{{ord(one):x}}}" for one in trim.expression.name)
    ends = {"LEADING": [f"^[{letters}]+"], "TRAILING": [f"[{letters}]+\\z"]}
    pattern = "|".join(ends.get(trim.args.get("position") or "", [*ends["LEADING"], *ends["TRAILING"]]))
    return _call("REGEXP_REPLACE", trim.this, _text(pattern, "mysql"), exp.Literal.string(""))


def _text(text: str, dialect: Dialect | str) -> Node:
    if "\0" in text:
        raise InputError(f"{text!r} holds a NUL character, which SQL cannot quote. Remove it.", code="sql-text")
    generator = dialect if isinstance(dialect, str) else dialect.sqlglot
    if generator == "tsql":
        return _sql_server_text(text)
    if generator == "postgres" and re.search(r"\\('|\Z)", text):
        # Where a backslash escapes (standard_conforming_strings = off), this one would move the closing quote.
        pieces = [exp.Literal.string(piece) for piece in text.split("\\")]
        backslash = _call("SUBSTR", exp.Literal.string("\\\\_"), exp.Literal.number(1), exp.Literal.number(1))
        return _concatenated(pieces[0], *(one for piece in pieces[1:] for one in (backslash.copy(), piece)))
    return exp.Literal.string(text)


def _sql_server_text(text: str) -> Node:
    """Line breaks are spelt out, since its tools cut a script at a line that reads GO, even inside quotes."""
    pieces = [
        sql("NCHAR(:code)", code=ord(piece)) if piece in ("\r", "\n") else exp.National(this=piece)
        for piece in re.split("([\r\n])", text)
    ]
    return pieces[0] if len(pieces) == 1 else _concatenated(*pieces)


def _concatenated(*pieces: Node) -> Node:
    return exp.Paren(this=reduce(lambda left, right: exp.DPipe(this=left, expression=right), pieces))
