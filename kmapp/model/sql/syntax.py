"""Expressions from templates, and a query as a chain of steps. Users' text only ever enters as a node of the tree."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Any

import sqlglot
from sqlglot import exp

from kmapp.model.sql.dialects import Dialect

Node = exp.Expr
Step = dict[str, Node]  # the columns that a step computes, by name

DIGITS = "0123456789"
_LONGEST_CHAIN = 200  # databases limit how deeply an expression nests, most of them to 1,000
_ALL_ROWS = 10**18
_LEAST_NUMBER = 1e-140  # anything less is what rounding left of 0, and PostgreSQL would refuse to square it


@cache
def _parsed(template: str) -> Node:
    tree = sqlglot.parse_one(template)
    for division in tree.find_all(exp.Div):
        division.set("typed", True)  # one side is always a float, so no cast is needed
    return tree


def sql(template: str, /, **values: Any) -> Node:
    """The template with each `:name` replaced by a node, a text, a number, or a list of those.

    `:digits` is the ten digits as one text, and `:digit` is a list of them.
    """
    tree, values = _parsed(template).copy(), {"digits": DIGITS, "digit": list(DIGITS), **values}
    if isinstance(tree, exp.Placeholder):
        return node(values[tree.name])
    for hole in list(tree.find_all(exp.Placeholder)):
        value = values[hole.name]
        if isinstance(value, list | tuple):
            hole.replace([node(one) for one in value])
        elif isinstance(hole.parent, exp.Binary | exp.Neg | exp.Not | exp.Predicate):
            hole.replace(_bracketed(node(value)))
        else:
            hole.replace(node(value))
    return tree


def steps_from(templates: Mapping[str, Mapping[str, str]], values: Mapping[str, Any]) -> dict[str, Step]:
    return {title: {name: sql(one, **values) for name, one in step.items()} for title, step in templates.items()}


def node(value: Node | str | float | None) -> Node:
    if isinstance(value, Node):
        return value.copy()
    if value is None:
        return exp.null()
    if isinstance(value, str):
        return exp.Literal.string(value)
    if 0 < abs(value) < _LEAST_NUMBER:
        value = 0.0
    digits = repr(abs(value if isinstance(value, int) else float(value)))
    if not isinstance(value, int) and "e" not in digits:
        digits += "e0"  # or it would be a decimal, which is slow and rounds differently
    literal = exp.Literal(this=digits, is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def _bracketed(tree: Node) -> Node:
    loose = isinstance(tree, exp.Binary | exp.Neg | exp.Not | exp.Predicate) and not isinstance(tree, exp.Pow)
    return exp.Paren(this=tree) if loose else tree


def column(name: str) -> Node:
    """One of the query's own columns."""
    return exp.column(name)


def total(terms: Sequence[Node]) -> Node:
    """Added from left to right, as Python does, so that ties fall the same way."""
    return _joined(exp.Add, terms) if terms else node(0)


def any_of(conditions: Sequence[Node]) -> Node:
    return _joined(exp.Or, conditions)


def all_of(conditions: Sequence[Node]) -> Node:
    return _joined(exp.And, conditions)


def _joined(operator: type[exp.Binary], terms: Sequence[Node]) -> Node:
    if len(terms) > _LONGEST_CHAIN:
        chains = (terms[first : first + _LONGEST_CHAIN] for first in range(0, len(terms), _LONGEST_CHAIN))
        terms = [exp.Paren(this=_joined(operator, chain)) for chain in chains]
    return reduce(lambda left, right: operator(this=left, expression=right), terms)


def case(branches: Iterable[tuple[Any, Any]], otherwise: Any = None, of: Node | None = None) -> Node:
    """CASE [of] WHEN ... THEN ... [ELSE otherwise] END."""
    whens = [exp.If(this=node(when), true=node(then)) for when, then in branches]
    if not whens:
        return node(otherwise)
    return exp.Case(this=of and node(of), ifs=whens, default=None if otherwise is None else node(otherwise))


def among(value: Node, options: Iterable[Any]) -> Node:
    """value IN (options), which is false where there are none."""
    options = list(dict.fromkeys(options))
    return sql(":value IN (:options)", value=value, options=options) if options else sql("1 = 0")


def replaced(text: Node, replacements: Mapping[str, str]) -> Node:
    for old, new in replacements.items():
        text = sql("REPLACE(:text, :old, :new)", text=text, old=old, new=new)
    return text


class Query:
    """The steps of a WITH clause. Each computes a few columns from those of the steps before it."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.ctes: list[exp.CTE] = []

    def text(self, cell: Node) -> Node:
        """A cell of any type as text that compares letter for letter."""
        return sql(self.dialect.text, cell=cell)

    def add(self, name: str, select: exp.Query, once: bool = False) -> exp.Select:
        """Name a SELECT, and give the start of one that reads it. `once` is for a step that is read twice."""
        alias = exp.TableAlias(this=exp.to_identifier(f"kmapp_{name}"))
        self.ctes.append(exp.CTE(this=select, alias=alias, materialized=(once and self.dialect.materializes) or None))
        return exp.Select().from_(f"kmapp_{name}")

    def chain(self, source: exp.Select, steps: Mapping[str, Step], keep: Sequence[str]) -> exp.Select:
        """Run `steps` in turn on `source`, a SELECT that lacks its columns. The last gives the columns `keep`.

        A column is passed along for as long as a later step reads it.
        """
        needed, outputs = list(keep), []
        for step in reversed(list(steps.values())):
            computed = {name: column(name) for name in needed if name not in step}
            computed |= {name: tree for name, tree in step.items() if name in needed}
            outputs.append(computed)
            read = (found.name for tree in computed.values() for found in tree.find_all(exp.Column, bfs=False))
            needed = list(dict.fromkeys(read))
        for position, (name, computed) in enumerate(zip(steps, reversed(outputs), strict=True)):
            source = self.add(name, self._fenced(selecting(source, computed), discounted=position == 0))
        return source

    def _fenced(self, select: exp.Select, discounted: bool) -> exp.Select:
        """A limit that no table reaches keeps a step's expressions out of the next step, without storing its rows.

        Where the limit is a subquery, PostgreSQL expects a tenth of the rows. Once in each chain, that keeps its
        estimate below the cost at which it compiles a query, which takes several times longer than running it. More
        often, and it would expect so few rows as to join them by a quadratic loop.
        """
        if not self.dialect.inlines:
            return select
        limit = "(SELECT :all)" if discounted and self.dialect.compiles else ":all"
        select = select.limit(sql(limit, all=_ALL_ROWS), copy=False)
        return select if self.dialect.sqlglot == "tsql" else select.offset(0, copy=False)


def selecting(source: exp.Select, columns: Step) -> exp.Select:
    """`source`, a SELECT that lacks its columns, with these."""
    select = source.copy()
    select.set(
        "expressions",
        [
            tree if tree == column(name) else exp.Alias(this=tree, alias=exp.to_identifier(name))
            for name, tree in columns.items()
        ],
    )
    return select
