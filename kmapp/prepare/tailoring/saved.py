"""Formulas and conditions as the fit settled them. They are plain records, and apply to one row at a time."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn
from kmapp.settings.base import Record
from kmapp.settings.fitting import Comparison

Value = TypeVar("Value")
Reader = NumberColumn | CategoryColumn
Operation = Literal["+", "-", "*", "/", "floor"]
Term = float | Operation | NumberColumn

_COMPARE = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda left, right: left / np.where(right == 0, np.nan, right),
    "floor": np.floor,
}


class Derived(Record):
    name: str
    formula: str  # as it was typed; only shown
    terms: tuple[Term, ...]  # in postfix order: each operation follows its operands
    unit: str = ""
    as_of: str | None = None  # the date that ages are counted back from, where the formula left that to the fit

    @model_validator(mode="after")
    def _gives_one_value(self) -> Self:
        waiting = np.cumsum([1 - _operands(term) for term in self.terms])
        if not len(waiting) or waiting.min() < 1 or waiting[-1] != 1:
            raise ValueError("The formula does not give one value")
        return self

    @property
    def inputs(self) -> list[NumberColumn]:
        return [term for term in self.terms if isinstance(term, NumberColumn)]

    def worked_out(
        self, value_of: Callable[[float | NumberColumn], Value], operations: Mapping[str, Callable[..., Value]]
    ) -> Value:
        """On arrays, or on the expressions of a query."""
        stack: list[Value] = []
        for term in self.terms:
            if isinstance(term, str):
                first = len(stack) - _operands(term)
                stack[first:] = [operations[term](*stack[first:])]
            else:
                stack.append(value_of(term))
        return stack[0]

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        """NaN where an input is missing or a divisor is zero."""

        def value_of(term: float | NumberColumn) -> np.ndarray:
            return _finite(term.read(frame[term.source])) if isinstance(term, NumberColumn) else np.array(term)

        with np.errstate(over="ignore", invalid="ignore"):
            return _finite(self.worked_out(value_of, _ARITHMETIC))


def _operands(term: Term) -> int:
    if not isinstance(term, str):
        return 0
    return 1 if term == "floor" else 2


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


class Requirement(Record):
    """One condition. A missing value meets none."""

    column: Annotated[Reader, Field(discriminator="type")]
    comparison: Comparison
    value: float  # for a category, the position of a level
    whole_days: bool = False  # the time of day does not count
    text: str  # for people; it names no row

    @property
    def reason(self) -> str:
        return f"does not meet {self.text}"

    def met(self, frame: pd.DataFrame) -> np.ndarray:
        read = self.column.read(frame[self.column.source])
        values = np.floor(read) if self.whole_days else read
        return _COMPARE[self.comparison](values, self.value) & ~self.column.is_missing(read)


class Tailoring(Record):
    derived: tuple[Derived, ...] = ()  # each may use those before it
    requirements: tuple[Requirement, ...] = ()

    @property
    def by_name(self) -> dict[str, Derived]:
        return {column.name: column for column in self.derived}

    @property
    def readers(self) -> list[Reader]:
        """Of the table's own columns."""
        inputs = [reader for column in self.derived for reader in column.inputs]
        tested = [requirement.column for requirement in self.requirements]
        return [reader for reader in (*inputs, *tested) if reader.source not in self.by_name]

    @property
    def reasons(self) -> set[str]:
        return {requirement.reason for requirement in self.requirements}

    def raw_columns(self, names: Iterable[str]) -> tuple[str, ...]:
        """What a table must have to give these columns and to be filtered."""
        own = [name for name in names if name not in self.by_name]
        return tuple(dict.fromkeys([*own, *(reader.source for reader in self.readers)]))

    def needed_for(self, names: Iterable[str | None]) -> Self:
        """Without the derived columns on which neither these nor the filter depend."""
        needed = {*names, *(requirement.column.source for requirement in self.requirements)}
        for column in reversed(self.derived):
            if column.name in needed:
                needed.update(reader.source for reader in column.inputs)
        return self.changed(derived=[column for column in self.derived if column.name in needed])

    def extended(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the derived columns at its end."""
        for column in self.derived:
            frame = frame.copy(deep=False)
            frame[column.name] = column.values(frame)
        return frame

    def failing(self, extended: pd.DataFrame) -> dict[str, np.ndarray]:
        """The positions of the rows that are filtered out, each under the first condition that it fails."""
        remaining, found = np.ones(len(extended), bool), dict[str, np.ndarray]()
        for requirement in self.requirements:
            met = requirement.met(extended)
            if len(rows := np.flatnonzero(remaining & ~met)):
                found[requirement.reason] = np.union1d(found.get(requirement.reason, rows[:0]), rows)
            remaining &= met
        return found
