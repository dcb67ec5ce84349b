"""Derived columns and the filter in SQL. Every reading of a column is a value v0, v1, ..., as a fitted column is."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlglot import exp

from kmapp.io.schema.fields import NumberField
from kmapp.model.sql.syntax import Node, Step, all_of, column, node, sql
from kmapp.model.sql.values import Encoded, value_of
from kmapp.prepare.tailoring.saved import Tailoring


def _summed(operator: type[exp.Binary], left: Node, right: Node) -> Node:
    """With no brackets around the left side, so that a long total does not nest."""
    return operator(this=left, expression=exp.Paren(this=right) if isinstance(right, exp.Binary | exp.Neg) else right)


_ARITHMETIC: dict[str, Callable[..., Node]] = {
    "+": partial(_summed, exp.Add),
    "-": partial(_summed, exp.Sub),
    "*": lambda left, right: sql(":left * :right", left=left, right=right),
    "/": lambda left, right: sql(":left / NULLIF(:right, 0)", left=left, right=right),
    "floor": lambda days: sql("FLOOR(:days)", days=days),
}


def readings(fitted: Sequence[Encoded], tailoring: Tailoring) -> list[Encoded]:
    """The fitted columns, and then each other way in which a formula or a condition reads a column."""
    found = list(fitted)
    inputs = [reader for derived in tailoring.derived for reader in derived.inputs]
    for reader in (*inputs, *(requirement.column for requirement in tailoring.requirements)):
        if reader not in found:
            found.append(reader)
    return found


def tailoring_steps(tailoring: Tailoring, read: Sequence[Encoded]) -> dict[str, Step]:
    """From the values of the table's own columns to those of the derived ones, and to whether a row is `wanted`."""

    def value(term: float | Encoded) -> Node:
        return node(term) if isinstance(term, float) else column(f"v{read.index(term)}")

    steps = dict[str, Step]()
    for number, derived in enumerate(tailoring.derived, 1):
        result = f"e{number}"
        steps[f"formula{number}"] = {result: derived.worked_out(value, _ARITHMETIC)}
        steps[f"derived{number}"] = {
            f"v{at}": value_of(NumberField(name=""), one, column(result), None)
            for at, one in enumerate(read)
            if one.source == derived.name
        }
    tests = []
    for requirement in tailoring.requirements:
        left = "FLOOR(:cell)" if requirement.whole_days else ":cell"
        sign = "<>" if requirement.comparison == "!=" else requirement.comparison
        tests.append(sql(f"{left} {sign} :given", cell=value(requirement.column), given=requirement.value))
    if tests:
        steps["filter"] = {"wanted": sql("CASE WHEN :met THEN 1 ELSE 0 END", met=all_of(tests))}
    return steps
