"""Batteries: questions that share a scale. A long questionnaire is segmented on one, and described by the rest."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from kmapp.errors import InputError
from kmapp.lexicon.answers import ATTITUDE
from kmapp.prepare.questionnaire.questions import question_of, stem_and_items
from kmapp.prepare.roles import plan as decided
from kmapp.prepare.roles.plan import Decision, Plan
from kmapp.prepare.roles.scales import SMALLEST_BATTERY
from kmapp.prepare.roles.summary import ColumnSummary
from kmapp.prepare.roles.surveys import SMALLEST_SURVEY

MOST_FITTED_TOGETHER = 40  # columns; a shorter questionnaire is fitted on all its ratings
IN_BATTERIES = 0.25  # of a questionnaire's columns, at least
MOST_UNASKED = 0.4  # of the rows; a question that more lack was put to a part of the sample
LARGEST_LIST = 60  # yes/no questions; more are a grid, such as of brands by attributes
ATTITUDES_COUNT = 2  # times as much as other ratings, in choosing the main battery
_MOST_BLANK = 0.75  # small numbers that are blank more often are counts, left blank where there is none
_AMOUNTS = "amounts"

Batteries = dict[str, list[ColumnSummary]]  # by the name that sorts first, however the columns are ordered


def find_batteries(columns: Sequence[ColumnSummary]) -> Batteries:
    """Items of one question on one scale. Ratings that are items of no question go together by their scale alone."""
    asked = [(column, scale) for column in columns if (scale := _scale(column)) is not None]
    keys = [(question_of(column.name, column.label), scale) for column, scale in asked]
    sizes, groups = Counter(keys), defaultdict(list)
    for (column, scale), key in zip(asked, keys, strict=True):
        if key[0] and sizes[key] >= SMALLEST_BATTERY:
            groups[key].append(column)
        elif column.kind == "rating" and scale != _AMOUNTS:
            groups["", scale].append(column)
    return {min(one.name for one in group): group for group in groups.values() if len(group) >= SMALLEST_BATTERY}


def _scale(column: ColumnSummary) -> Hashable | None:
    if column.purpose:
        return None
    if column.kind == "rating" and (column.steps or column.missing <= _MOST_BLANK):
        return tuple(sorted(answer.lower() for _, answer in column.steps))
    if column.yes_no:
        return "yes/no"
    return _AMOUNTS if column.kind in ("number", "rating") else None


def is_questionnaire(columns: Sequence[ColumnSummary], batteries: Batteries, is_survey: bool) -> bool:
    answers = [battery for battery in batteries.values() if _scale(battery[0]) != _AMOUNTS]
    labelled = sum(bool(column.value_labels) for battery in answers for column in battery)
    return is_survey or labelled >= max(SMALLEST_SURVEY, IN_BATTERIES * len(columns))


def questionnaire_decisions(
    decisions: Mapping[str, Decision], columns: Sequence[ColumnSummary], batteries: Batteries
) -> dict[str, Decision]:
    """Those that change, once the table is known to be a questionnaire."""
    is_long = len(columns) > MOST_FITTED_TOGETHER and (len(batteries) > 1 or any(c.value_labels for c in columns))
    fitted = [column for column in columns if decisions[column.name].role == "fit"]
    candidates = [battery for battery in batteries.values() if len(_asked_of_all(battery)) >= SMALLEST_SURVEY]
    if is_long and candidates:
        main = max(candidates, key=lambda battery: (_merit(battery), min(column.name for column in battery)))
        return {column.name: decided.OTHER_QUESTION for column in fitted} | _fitting(main, decided.MAIN_BATTERY)
    if len(asked := _asked_of_all(fitted)) >= SMALLEST_SURVEY:
        names = {column.name for column in asked}
        return {column.name: decided.PART_OF_SAMPLE for column in fitted if column.name not in names}
    return {}


def chosen_decisions(
    decisions: Mapping[str, Decision], batteries: Batteries, chosen: Sequence[str]
) -> dict[str, Decision]:
    """For the batteries that the user chose, each by one of its questions."""
    battery_of = {column.name: battery for battery in batteries.values() for column in battery}
    changed = {name: decided.NOT_NAMED for name, decision in decisions.items() if decision.role == "fit"}
    for name in chosen:
        if name not in battery_of:
            told = f"'{name}' is in no battery of questions that share a scale. Fit it by its role instead."
            raise InputError(told, code="no-battery", column=name, option="batteries")
        changed |= _fitting(battery_of[name], decided.CHOSEN_BATTERY)
    return changed


def _asked_of_all(columns: Sequence[ColumnSummary]) -> list[ColumnSummary]:
    return [column for column in columns if column.missing <= MOST_UNASKED]


def _fitting(battery: Sequence[ColumnSummary], decision: Decision) -> dict[str, Decision]:
    """A battery that was put to a part of the sample throughout segments that part."""
    asked = _asked_of_all(battery) or battery
    return {c.name: decided.PART_OF_SAMPLE for c in battery} | {column.name: decision for column in asked}


def _merit(battery: Sequence[ColumnSummary]) -> tuple[int, float]:
    """Ratings before a list of yes/no questions, and that before a grid of them or amounts. Then the fullest."""
    battery = _asked_of_all(battery) or battery
    first = battery[0]
    if first.kind == "rating" and _scale(first) != _AMOUNTS:
        is_attitude = any(ATTITUDE.search(answer) for _, answer in first.steps)
        return 2, len(battery) * (ATTITUDES_COUNT if is_attitude else 1)
    spread = sum((1 - column.missing) * column.commonest * (1 - column.commonest) for column in battery)
    return int(first.yes_no and len(battery) <= LARGEST_LIST), round(spread, 9)


def battery_members(plan: Plan) -> dict[str, list[str]]:
    members = defaultdict(list)
    for name, column in plan.items():
        if column.battery:
            members[column.battery].append(name)
    return dict(members)


def battery_title(plan: Plan, members: Sequence[str]) -> str:
    """What a person would call it: its question if the items share one, else its columns and its scale."""
    stem, _ = stem_and_items([plan[name].label or name for name in members])
    span, steps = f"{members[0]} to {members[-1]}", plan[members[0]].steps
    if stem:
        return stem
    return f"{span}, from “{steps[0][1]}” to “{steps[-1][1]}”" if steps else span
