"""A role for every column, with its reason."""

from dataclasses import replace

from kmapp.errors import InputError
from kmapp.io.table import Table, require_columns
from kmapp.prepare.kinds.recipes import with_kind
from kmapp.prepare.questionnaire import batteries
from kmapp.prepare.roles import plan as decided
from kmapp.prepare.roles.answers import is_number
from kmapp.prepare.roles.context import examined
from kmapp.prepare.roles.nominal import SHORTEST_POSTCODE
from kmapp.prepare.roles.numbers import HIGHEST_SMALL_CODE
from kmapp.prepare.roles.plan import BY_KIND, ColumnPlan, Decision, Encoding, Plan, having
from kmapp.prepare.roles.relations import Relations
from kmapp.prepare.roles.scales import SMALLEST_BATTERY
from kmapp.prepare.roles.summary import DOMINANT_SHARE, FEW_ROWS, MOST_LEVELS, MOSTLY_UNIQUE, ColumnSummary
from kmapp.prepare.roles.surveys import SMALLEST_SURVEY, is_survey, yes_no_questions
from kmapp.settings.preparation import PER_COLUMN, Preparation, Role

MANY_COUNTS = 20  # sparse columns, as in baskets or word counts
MOST_MISSING_LABELS = 0.2
NEARLY_ALL = 0.95

_BY_PURPOSE = {
    "declared weight": decided.DECLARED_WEIGHT,
    "weight": decided.WEIGHT,
    "likely weight": decided.LIKELY_WEIGHT,
    "bookkeeping": decided.BOOKKEEPING,
    "background": decided.BACKGROUND,
}
_SPARE = (decided.DOMINATED, decided.LONE_RATING, decided.CODED, BY_KIND["category"], BY_KIND["flag"])


def plan_columns(table: Table, preparation: Preparation) -> Plan:
    """The automatic roles with the user's on top. It may leave nothing to fit; `prepare` is what refuses that."""
    frame = table.frame
    require_columns(frame, (name for option in PER_COLUMN for name in getattr(preparation, option) or ()))
    if not len(frame):
        raise InputError(
            "The table has no rows. Check that the header row and the sheet are the right ones.", code="no-rows"
        )
    if table.totals:  # they would hide codes, and pass for a repeat or an outlier
        frame = frame.drop(index=list(table.totals))
    columns, relations = examined(frame, table.schema, preparation)
    decisions = _with_one_weight(_decide(columns, relations, len(frame)), preparation)
    found = batteries.find_batteries(columns)
    if survey := batteries.is_questionnaire(columns, found, is_survey(columns, relations)):
        decisions |= batteries.questionnaire_decisions(decisions, columns, found)
    if preparation.batteries:
        decisions |= batteries.chosen_decisions(decisions, found, preparation.batteries)
    plan = {column.name: _planned(column, decisions[column.name], survey, preparation) for column in columns}
    plan |= {one.name: replace(plan[one.name], battery=first) for first, battery in found.items() for one in battery}
    plan = _with_choices(with_kind(plan, table, preparation), preparation)
    return _with_binary(_with_label(plan, columns), columns, preparation)


def _decide(columns: list[ColumnSummary], relations: Relations, rows: int) -> dict[str, Decision]:
    battery = sum(column.kind == "rating" for column in columns) >= SMALLEST_BATTERY
    decisions = {column.name: _alone(column, rows, battery) for column in columns}

    def those(*wanted: Decision) -> list[str]:
        return [name for name, decision in decisions.items() if decision in wanted]

    if questions := yes_no_questions(columns, relations):
        decisions |= dict.fromkeys(those(BY_KIND["number"], BY_KIND["rating"]), decided.BESIDE_SURVEY)
        return decisions | {column.name: decided.SURVEY for column in questions}
    sparse = those(decided.DOMINATED)
    if len(sparse) >= max(SMALLEST_SURVEY, 2 * len(those(BY_KIND["number"]))):
        if len(sparse) >= MANY_COUNTS:
            sparse += [column.name for column in columns if _is_count_below_two(column)]
        decisions |= dict.fromkeys(sparse, decided.SPARSE)
    if not any(decision.role == "fit" for decision in decisions.values()):
        in_order_of_promise = (
            those(BY_KIND["coordinate"]),
            those(*_SPARE),
            those(decided.MOSTLY_MISSING, decided.BACKGROUND, decided.OUTCOME),
            those(BY_KIND["calendar"], BY_KIND["date"], decided.LIKELY_WEIGHT, decided.WEIGHT),
            [c.name for c in columns if c.kind == "identifier" and c.numeric and not c.header.identifies],
        )
        decisions |= dict.fromkeys(next(filter(None, in_order_of_promise), []), decided.LAST_RESORT)
    return decisions


def _is_count_below_two(column: ColumnSummary) -> bool:
    names_class = column.header.groups or column.header.names_outcome
    return column.yes_no and column.numeric and column.commonest >= DOMINANT_SHARE and not names_class


def _alone(column: ColumnSummary, rows: int, battery: bool) -> Decision:
    decision = BY_KIND[column.kind]
    if decision.role == "ignore":
        return decision
    if column.purpose:
        return _BY_PURPOSE[column.purpose]
    if column.missing > 0.5:
        return decided.MOSTLY_MISSING
    if column.kind in ("flag", "category") and column.header.names_outcome:
        return decided.OUTCOME
    if column.kind == "number" and column.commonest >= DOMINANT_SHARE and rows >= FEW_ROWS:
        return decided.DOMINATED
    if column.kind == "rating" and not battery:
        return decided.LONE_RATING
    is_coded = column.kind == "category" and column.numeric and not column.value_labels
    return decided.CODED if is_coded else decision


def _with_one_weight(decisions: dict[str, Decision], preparation: Preparation) -> dict[str, Decision]:
    """Among several weights, none is used unasked. The user's own, and then the file's, comes before any other."""
    found = [name for name, decision in decisions.items() if decision == decided.WEIGHT]
    declared = [name for name, decision in decisions.items() if decision == decided.DECLARED_WEIGHT]
    if "weight" in preparation.roles.values():
        return decisions | dict.fromkeys(found + declared, decided.LIKELY_WEIGHT)
    if len(found) > 1 or declared:
        return decisions | dict.fromkeys(found, decided.LIKELY_WEIGHT)
    return decisions


def _planned(column: ColumnSummary, decision: Decision, survey: bool, preparation: Preparation) -> ColumnPlan:
    return ColumnPlan(
        decision.role,
        column.kind,
        decision.reason,
        encoding=_encoding(column, decision, preparation),
        codes=column.codes,
        scores=column.scores,
        shown_as_scores=column.kind == "rating" and not column.numeric and any(map(is_number, column.scores)),
        order_found=column.order_found,
        blank_is_zero=column.blank_is_zero,
        is_share=column.is_share,
        spare=decision in _SPARE and not survey,
        doubt="weight" if decision == decided.LIKELY_WEIGHT else column.doubt,
        label=preparation.labels.get(column.name, column.label),
        value_labels=column.value_labels,
        declares_codes=column.declares_codes,
        yes=column.yes,
        steps=column.steps,
    )


def _encoding(column: ColumnSummary, decision: Decision, preparation: Preparation) -> Encoding:
    if "" in column.scores:  # a tick box, whose blanks only its scores can read
        return "number"
    if chosen := preparation.treat_as.get(column.name):
        return chosen
    if not column.numeric:
        return "number" if column.kind in ("date", "rating") else "category"
    if column.kind == "category":
        return _encoding_of_codes(column, preparation)
    among_categories = decision == decided.LAST_RESORT and column.kind == "flag" and preparation.columns is None
    return "category" if among_categories else "number"


def _encoding_of_codes(column: ColumnSummary, preparation: Preparation) -> Encoding:
    """A few steps from 0 or 1 may well be in order, and so may short numbers that the user chose to fit."""
    header = column.header
    if (
        column.value_labels
        or header.groups
        or header.identifies
        or header.names_entity
        or column.low >= 10 ** (SHORTEST_POSTCODE - 1)
    ):
        return "category"
    chosen = column.name in (preparation.columns or ()) or preparation.roles.get(column.name) == "fit"
    return "number" if column.high <= HIGHEST_SMALL_CODE or (chosen and column.doubt) else "category"


def _with_choices(plan: Plan, preparation: Preparation) -> Plan:
    plan = dict(plan)
    if preparation.columns is not None:
        for name in having(plan, "fit"):
            plan[name] = replace(plan[name], role="describe", reason=decided.NOT_NAMED.reason, automatic=False)
    chosen: dict[str, Role] = dict.fromkeys(preparation.columns or (), "fit")
    for name, role in (chosen | preparation.roles).items():
        plan[name] = replace(plan[name], role=role, reason=decided.CHOSEN, automatic=False, spare=False)
        if role == "outcome":
            plan[name] = replace(plan[name], role="describe", outcome=True)
        if role == "fit" and plan[name].encoding == "number" and plan[name].doubt in ("identifier", "code"):
            plan[name] = replace(plan[name], kind="number")
    return plan


def _with_label(plan: Plan, columns: list[ColumnSummary]) -> Plan:
    ranked = [
        (rank, column.missing, -column.unique, len(column.header.words), column.name)
        for column in columns
        if (rank := _rank_as_label(column, plan[column.name])) is not None
    ]
    if not ranked or having(plan, "label"):
        return plan
    name = min(ranked)[-1]
    reason = plan[name].reason if plan[name].kind == "identifier" else decided.ROW_NAMES.reason
    return plan | {name: replace(plan[name], role="label", reason=reason, spare=False)}


def _rank_as_label(column: ColumnSummary, plan: ColumnPlan) -> int | None:
    """Rows are labelled by a name, else by an identifier that tells them apart. The lower the better."""
    if not plan.automatic or plan.role == "fit" or column.missing > MOST_MISSING_LABELS:
        return None
    if column.kind == "name":
        if column.header.names_rows:
            return 0
        return 1 if column.unique >= NEARLY_ALL and not column.missing else 3  # else it is often a remark
    if column.kind == "identifier" and column.unique > MOSTLY_UNIQUE:
        return 2
    # Too many to describe a segment by, as the countries in a table with a row per country and year.
    repeated_names = column.kind in ("category", "text") and column.distinct > MOST_LEVELS and column.header.names_rows
    return 4 if repeated_names else None


def _with_binary(plan: Plan, columns: list[ColumnSummary], preparation: Preparation) -> Plan:
    """The answers in a yes/no survey stay 0 or 1: scaling would make a rare yes count for more."""
    fitted = set(having(plan, "fit"))
    questions = [c.name for c in columns if c.name in fitted and c.yes_no and c.name not in preparation.treat_as]
    nothing_else = len(questions) == len(fitted) >= SMALLEST_SURVEY
    if nothing_else or any(plan[name].decision == decided.SURVEY for name in questions):
        return plan | {name: replace(plan[name], encoding="binary") for name in questions}
    return plan
