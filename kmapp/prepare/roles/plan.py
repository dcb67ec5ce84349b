"""What is to be done with one column, and why."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kmapp.settings.preparation import Role

Kind = Literal[
    "number", "rating", "flag", "category", "date", "calendar", "coordinate",
    "identifier", "name", "text", "constant", "empty", "result",
]  # fmt: skip
Encoding = Literal["number", "binary", "category"]  # binary is 0 or 1, left unscaled
Doubt = Literal["identifier", "code", "weight", "order", "zero"]  # what was assumed on thin evidence


class Decision(NamedTuple):
    role: Role
    reason: str


BY_KIND: dict[Kind, Decision] = {
    "number": Decision("fit", "A measurement"),
    "rating": Decision("fit", "One of a set of ratings"),
    "flag": Decision("describe", "Has only two values"),
    "category": Decision("describe", "A category"),
    "date": Decision("describe", "A date"),
    "calendar": Decision("describe", "A date or a part of one"),
    "coordinate": Decision("describe", "A map coordinate"),
    "identifier": Decision("ignore", "Looks like an identifier"),
    "name": Decision("ignore", "Text that hardly ever repeats"),
    "text": Decision("ignore", "Free text"),
    "constant": Decision("ignore", "The same value throughout"),
    "empty": Decision("ignore", "No values"),
    "result": Decision("ignore", "Added by an earlier export"),
}
CODED = Decision("describe", "Looks like codes for a category")
OUTCOME = Decision("describe", "Looks like an outcome or a class")
MOSTLY_MISSING = Decision("describe", "Over half of the values are missing")
DOMINATED = Decision("describe", "One value in 80% of rows or more")
LONE_RATING = Decision("describe", "A worded rating on its own")
WEIGHT = Decision("weight", "A survey weight, with a mean of 1")
DECLARED_WEIGHT = Decision("weight", "The weight that the file declares")
LIKELY_WEIGHT = Decision("describe", "Looks like a survey weight")
BOOKKEEPING = Decision("ignore", "Recorded by the survey tool")
BACKGROUND = Decision("describe", "About the respondent, not an answer")
SURVEY = Decision("fit", "A question in a yes/no survey")
BESIDE_SURVEY = Decision("describe", "Would outweigh the yes/no answers")
MAIN_BATTERY = Decision("fit", "In the main battery of questions")
CHOSEN_BATTERY = Decision("fit", "In a battery that you chose")
OTHER_QUESTION = Decision("describe", "Outside the main battery")
PART_OF_SAMPLE = Decision("describe", "Asked of only part of the sample")
SPARSE = Decision("fit", "A count in a sparse table")
LAST_RESORT = Decision("fit", "The best that this table has")
NOT_NAMED = Decision("describe", "Not among the columns you chose")
ROW_NAMES = Decision("label", "Names the rows")
CHOSEN = "Your choice"


@dataclass(frozen=True)
class ColumnPlan:
    role: Role
    kind: Kind
    reason: str
    automatic: bool = True
    encoding: Encoding = "number"  # how it is, or would be, fitted
    codes: tuple[float, ...] = ()  # that stand for a missing value; for a date, days since 1970
    scores: dict[str, float] = field(default_factory=dict)  # the number for each worded answer
    shown_as_scores: bool = False  # most answers are numbers already, so profiles show the worded ones as numbers too
    order_found: bool = False  # the order of those answers comes from the data, and not from a list of scales
    blank_is_zero: bool = False  # a part of a whole, left blank where there is none of it
    is_share: bool = False  # with such parts, it adds up to 100%
    # It only describes, but a view may fit it. Never an outcome, a date, a weight, or a survey's demographics.
    spare: bool = False
    outcome: bool = False  # the user gave it the role "outcome": it describes, and leads the story
    doubt: Doubt | None = None
    label: str = ""  # what the column means, such as the text of a question
    value_labels: dict[float, str] = field(default_factory=dict)  # the answer that each code stands for
    declares_codes: bool = False  # the file says which are missing
    yes: float | None = None  # the code for yes, in a labelled yes/no question
    steps: tuple[tuple[float, str], ...] = ()  # of a scale: each value and its answer, from low to high in meaning
    battery: str = ""  # of the questions that share its scale, the name that sorts first

    @property
    def decision(self) -> Decision:
        return Decision(self.role, self.reason)

    @property
    def shown_role(self) -> Role:
        return "outcome" if self.outcome else self.role

    @property
    def is_tick_box(self) -> bool:
        return "" in self.scores


Plan = dict[str, ColumnPlan]


def having(plan: Plan, role: Role) -> tuple[str, ...]:
    return tuple(name for name, column in plan.items() if column.role == role)
