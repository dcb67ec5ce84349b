"""What is to be done with one column, and why."""

from dataclasses import dataclass, field
from typing import Literal

from kmapp.prepare.roles.examining import Kind
from kmapp.settings.preparation import Role

Encoding = Literal["number", "binary", "category"]  # binary is 0 or 1, left unscaled
Decision = tuple[Role, str]

LAST_RESORT: Decision = ("fit", "The best that this table has")


@dataclass(frozen=True)
class ColumnPlan:
    role: Role
    kind: Kind
    reason: str
    automatic: bool = True
    encoding: Encoding = "number"  # how it is, or would be, fitted
    codes: tuple[float, ...] = ()  # that stand for a missing value
    scores: dict[str, float] = field(default_factory=dict)  # the number for each worded answer
    shown_as_scores: bool = False  # most answers are numbers already, so profiles show the worded ones as numbers too
    blank_is_zero: bool = False  # a part of a whole, left blank where there is none of it
    # It only describes, but a view may fit it. Never an outcome, a date, a weight, or a survey's demographics.
    spare: bool = False

    @property
    def is_tick_box(self) -> bool:
        return "" in self.scores


def having(plan: dict[str, ColumnPlan], role: Role) -> tuple[str, ...]:
    return tuple(name for name, column in plan.items() if column.role == role)
