"""From a formula's text to its terms. It is parsed and never run: all that it can do is arithmetic on columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.io.table import require_columns
from kmapp.phrases import listed
from kmapp.prepare.cells import code_text, is_numeric
from kmapp.prepare.encoding.encoder import NumberColumn
from kmapp.prepare.roles.plan import Plan
from kmapp.prepare.tailoring.conditions import number_reader
from kmapp.prepare.tailoring.saved import Derived, Operation, Term

FUNCTIONS = ("share", "days_since", "years_since")
DAYS_A_YEAR = 365.25
MOST_TOKENS, DEEPEST = 400, 12  # a database refuses much longer or deeper expressions

_SIGNS = {"×": "*", "÷": "/", "−": "-"} | {sign: sign for sign in "+-*/(),"}
_ENDS = r"(?=\s*(?:[-+*/),×÷−]|$))"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_HINT = 'Write it like: (Wine + Meat) / "No. of orders"'


class Token(NamedTuple):
    kind: Literal["sign", "name", "number", "date", "end"]
    text: str


class Quantity(NamedTuple):
    terms: tuple[Term, ...]
    unit: str = ""
    date: str = ""  # what the date is called, if it is one


def quoted(name: str) -> str:
    """A column's name as a formula can always take it."""
    return name if re.fullmatch(r"[^\W\d]\w*( \w+)*", name) else '"' + name.replace('"', '""') + '"'


def parsed(name: str, formula: str, frame: pd.DataFrame, plan: Plan, units: Mapping[str, str]) -> Derived:
    try:
        parser = _Parser(list(_tokens(formula, frame.columns)), frame, plan, units)
        result = parser.whole()
    except InputError as error:
        told = f"The formula for '{name}' cannot be used. {error}"
        raise InputError(told, code="bad-formula", column=error.column, option="derive") from None
    return Derived(name=name, formula=formula, terms=result.terms, unit=result.unit, as_of=parser.as_of)


def columns_in(formula: str, known: Iterable[str]) -> set[str]:
    """The names that it takes for columns, whether or not they are among those `known`."""
    pairs = pairwise(_tokens(formula, known))
    return {token.text for token, after in pairs if token.kind == "name" and after != Token("sign", "(")}


def derivable(formulas: Mapping[str, str], columns: Iterable[str]) -> dict[str, str]:
    """Those that name no column but these, and those that are derived before them."""
    known, kept = list(columns), {}
    for name, formula in formulas.items():
        if columns_in(formula, known) <= set(known):
            known.append(name)
            kept[name] = formula
    return kept


def _tokens(formula: str, columns: Iterable[str]) -> Iterator[Token]:
    """The table's own names come first, so that one such as 'Income (k$)' needs no quotes."""
    names = sorted(filter(None, columns), key=len, reverse=True)
    pattern = re.compile(
        rf'\s*(?:"(?P<quoted>(?:[^"]|"")*)"|(?P<date>\d{{4}}-\d\d-\d\d){_ENDS}|(?P<number>{_NUMBER}){_ENDS}'
        rf'|(?P<known>{"|".join(map(re.escape, names))}){_ENDS}|(?P<sign>[-+*/(),×÷−])|(?P<word>[^-+*/(),×÷−"]+))'
    )
    at = 0
    while at < len(formula):
        if not (found := pattern.match(formula, at)):
            raise InputError(f"A quote is not closed. {_HINT}")
        kind, at = found.lastgroup or "", found.end()
        text = found[kind]
        if kind in ("number", "date") and text in names:
            other = f"{text}.0 for the number" if kind == "number" else "rename the column"
            raise InputError(f"'{text}' is also a column's name. Write \"{text}\" for the column, or {other}.")
        if kind == "sign":
            yield Token("sign", _SIGNS[text])
        elif kind in ("number", "date"):
            yield Token("number" if kind == "number" else "date", text)
        else:
            yield Token("name", text.replace('""', '"') if kind == "quoted" else text.strip())
    yield Token("end", "")


class _Parser:
    """By recursive descent: a sum of products of factors."""

    def __init__(self, tokens: list[Token], frame: pd.DataFrame, plan: Plan, units: Mapping[str, str]) -> None:
        self.tokens, self.frame, self.plan, self.units = tokens, frame, plan, units
        self.at = self.depth = 0
        self.as_of: str | None = None

    def whole(self) -> Quantity:
        if len(self.tokens) > MOST_TOKENS:
            raise InputError(f"It has over {MOST_TOKENS} parts. Derive some of it as a column of its own.")
        result = _amount(self.sum())
        if self.tokens[self.at].kind != "end":
            raise self.unexpected()
        if not any(isinstance(term, NumberColumn) for term in result.terms):
            raise InputError("It names no column, so it would be the same in every row. Use a column.")
        return result

    def take(self, *signs: str) -> str:
        """The next token if it is one of these signs, and else an empty text."""
        kind, text = self.tokens[self.at]
        if kind != "sign" or text not in signs:
            return ""
        self.at += 1
        return text

    def require(self, sign: str) -> None:
        if self.tokens[self.at].kind == "end":
            raise InputError(f"A '{sign}' is missing. {_HINT}")
        if not self.take(sign):
            raise self.unexpected()

    def unexpected(self) -> InputError:
        kind, text = self.tokens[self.at]
        return InputError(f"It ends too soon. {_HINT}" if kind == "end" else f"'{text}' is out of place. {_HINT}")

    def sum(self) -> Quantity:
        result = self.product()
        while sign := self.take("+", "-"):
            result = _combined(result, "+" if sign == "+" else "-", self.product())
        return result

    def product(self) -> Quantity:
        result = self.factor()
        while sign := self.take("*", "/"):
            result = _combined(result, "*" if sign == "*" else "/", self.factor())
        return result

    def factor(self) -> Quantity:
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError("Its brackets are nested too deeply. Derive some of it as a column of its own.")
        if self.take("-"):
            result = _combined(Quantity((0.0,)), "-", self.factor())
        elif self.take("("):
            result = self.sum()
            self.require(")")
        else:
            result = self.operand()
        self.depth -= 1
        return result

    def operand(self) -> Quantity:
        kind, text = self.tokens[self.at]
        if kind in ("sign", "end"):
            raise self.unexpected()
        self.at += 1
        if kind == "name":
            return self.call(text) if self.take("(") else self.column(text)
        if kind == "date":
            return Quantity((_day(text),), date=text)
        if not np.isfinite(float(text)):
            raise InputError(f"'{text[:20]}…' is too large. Use a smaller number.")
        return Quantity((float(text),))

    def column(self, name: str) -> Quantity:
        require_columns(self.frame, [name])
        cells = self.frame[name]
        reader = number_reader(cells, self.plan[name])
        if not (is_numeric(cells) or reader.date or reader.scores):
            raise InputError(f"'{name}' holds text. Use columns of numbers, dates, ratings or yes and no.", column=name)
        return Quantity((reader,), self.units.get(name, ""), name if reader.date else "")

    def call(self, name: str) -> Quantity:
        if name.lower() not in FUNCTIONS:
            raise InputError(f"'{name}' is not a function. The functions are {listed(FUNCTIONS)}.")
        first = self.sum()
        second = self.sum() if self.take(",") else None
        self.require(")")
        if name.lower() == "share":
            if second is None:
                raise InputError(f"'{name}' needs a part and a whole. Write it like: share(Wine, Wine + Meat)")
            return Quantity((*_combined(first, "/", second).terms, 100.0, "*"), "%")
        if not first.date or (second and not second.date):
            raise InputError(f"'{name}' needs dates. Write it like: {name}(Joined), or {name}(Joined, 2024-12-31)")
        until = second.terms if second else (self.latest(first),)
        days: tuple[Term, ...] = (*until, "floor", *first.terms, "floor", "-")
        return Quantity(days if name.lower() == "days_since" else (*days, DAYS_A_YEAR, "/"))

    def latest(self, dates: Quantity) -> float:
        """The last day that the column holds. It goes into the terms, so new rows are counted back from it too."""
        if self.as_of is None:
            reader = dates.terms[0]
            days = reader.read(self.frame[reader.source]) if isinstance(reader, NumberColumn) else np.array([np.nan])
            if not np.isfinite(days).any():
                raise InputError(f"'{dates.date}' has no last date to count back from. Give one after a comma.")
            self.as_of = code_text(np.floor(np.nanmax(days)), is_date=True)
        return _day(self.as_of)


def _day(text: str) -> float:
    try:
        return float(np.datetime64(text, "D").astype(int))
    except ValueError:
        raise InputError(f"'{text}' is not a date. Write one like 2024-12-31.") from None


def _amount(quantity: Quantity) -> Quantity:
    if quantity.date:
        raise InputError(
            f"'{quantity.date}' is a date. Subtract another date from it, or use days_since({quoted(quantity.date)})."
        )
    return quantity


def _combined(left: Quantity, operation: Operation, right: Quantity) -> Quantity:
    """One date less another is a number of days."""
    if not (operation == "-" and left.date and right.date):
        left, right = _amount(left), _amount(right)
    return Quantity((*left.terms, *right.terms, operation), _unit(left.unit, operation, right.unit))


def _unit(left: str, operation: Operation, right: str) -> str:
    """Dollars per order are dollars. Where that is in doubt there is no unit."""
    if operation in ("+", "-"):
        return left if left == right else ""
    if "%" in (left, right) or (left and right):
        return ""
    return left if operation == "/" else left or right
