"""A role for every column, with its reason."""

from dataclasses import replace

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.table import Table, require_columns
from kmapp.prepare.cells import each
from kmapp.prepare.kinds.recipes import with_kind
from kmapp.prepare.roles import headers
from kmapp.prepare.roles.examining import FEW_ROWS, Column, Kind, examine
from kmapp.prepare.roles.patterns import SMALLEST_BATTERY, SMALLEST_SURVEY, in_context, yes_no_survey
from kmapp.prepare.roles.plan import LAST_RESORT, ColumnPlan, Decision, Encoding, having
from kmapp.settings.preparation import PER_COLUMN, Preparation, Role

BY_KIND: dict[Kind, Decision] = {
    "number": ("fit", "A measurement"),
    "rating": ("fit", "One of a set of ratings"),
    "flag": ("describe", "Has only two values"),
    "category": ("describe", "A category"),
    "date": ("describe", "A date"),
    "calendar": ("describe", "A date or a part of one"),
    "coordinate": ("describe", "A map coordinate"),
    "identifier": ("ignore", "Looks like an identifier"),
    "name": ("ignore", "Text that hardly ever repeats"),
    "text": ("ignore", "Free text"),
    "constant": ("ignore", "The same value throughout"),
    "empty": ("ignore", "No values"),
    "result": ("ignore", "Added by an earlier export"),
}
CODED: Decision = ("describe", "Looks like codes for a category")
GAPPY: Decision = ("describe", "Over half of the values are missing")
LOPSIDED: Decision = ("describe", "One value in 80% of rows or more")
LONE_RATING: Decision = ("describe", "A worded rating on its own")
SURVEY_WEIGHT: Decision = ("describe", "Looks like a survey weight")
SURVEY: Decision = ("fit", "A question in a yes/no survey")
BESIDE_SURVEY: Decision = ("describe", "Would outweigh the yes/no answers")
SPARSE: Decision = ("fit", "A count in a sparse table")
NOT_NAMED: Decision = ("describe", "Not among the columns you chose")
SPARE = (BY_KIND["flag"], BY_KIND["category"], CODED, LOPSIDED, LONE_RATING)
CHOSEN = "Your choice"

MANY_COUNTS = 20


def plan_columns(table: Table, preparation: Preparation) -> dict[str, ColumnPlan]:
    """The automatic roles with the user's on top. It may leave nothing to fit; `prepare` is what refuses that."""
    frame = table.frame
    require_columns(frame, (name for option in PER_COLUMN for name in getattr(preparation, option) or ()))
    if not len(frame):
        raise InputError("The table has no rows. Check that the header row and the sheet are the right ones.")
    default_codes = None if preparation.find_codes else ()
    first = frame.columns[0] if frame.shape[1] > 2 else None  # of two columns, neither is spare

    def look_at(item: tuple[str, pd.Series]) -> Column:
        name, cells = item
        return examine(name, cells, preparation.missing_codes.get(name, default_codes), name == first)

    columns = in_context(each(look_at, [(str(name), cells) for name, cells in frame.items()], len(frame)), frame)
    decisions = _decide(columns, frame)
    plan = {
        column.name: ColumnPlan(
            decisions[column.name][0],
            column.kind,
            decisions[column.name][1],
            encoding=_encoding(column, decisions[column.name], preparation),
            codes=column.codes,
            scores=column.scores,
            spare=decisions[column.name] in SPARE,
        )
        for column in columns
    }
    plan = with_kind(plan, table, preparation)
    return _with_binary(_with_label(_with_choices(plan, preparation), columns), columns, preparation)


def _decide(columns: list[Column], frame: pd.DataFrame) -> dict[str, Decision]:
    battery = sum(column.kind == "rating" for column in columns) >= SMALLEST_BATTERY
    decisions = {column.name: _alone(column, len(frame), battery) for column in columns}

    def those(*wanted: Decision) -> list[str]:
        return [name for name, decision in decisions.items() if decision in wanted]

    if questions := yes_no_survey(columns, frame):
        decisions |= dict.fromkeys(those(BY_KIND["number"], BY_KIND["rating"]), BESIDE_SURVEY)
        return decisions | {column.name: SURVEY for column in questions}
    if len(sparse := those(LOPSIDED)) >= max(SMALLEST_SURVEY, 2 * len(those(BY_KIND["number"]))):
        if len(sparse) >= MANY_COUNTS:  # in baskets or word counts, a 0/1 column is a count that never reached 2
            sparse += [c.name for c in columns if c.yes_no and c.numeric and c.commonest >= 0.8 and not c.header.groups]
        decisions |= dict.fromkeys(sparse, SPARSE)
    if not any(role == "fit" for role, _ in decisions.values()):
        in_order_of_promise = (
            those(BY_KIND["coordinate"]),
            those(LOPSIDED, LONE_RATING, CODED, BY_KIND["category"], BY_KIND["flag"]),
            those(GAPPY),
            those(BY_KIND["calendar"], BY_KIND["date"], SURVEY_WEIGHT),
            [c.name for c in columns if c.kind == "identifier" and c.numeric and not c.header.identifies],
        )
        decisions |= dict.fromkeys(next(filter(None, in_order_of_promise), []), LAST_RESORT)
    return decisions


def _alone(column: Column, rows: int, battery: bool) -> Decision:
    decision = BY_KIND[column.kind]
    if decision[0] == "ignore":
        return decision
    if column.gaps > 0.5:
        return GAPPY
    if column.kind == "number" and column.header.is_survey_weight:
        return SURVEY_WEIGHT
    if column.kind == "number" and column.commonest >= 0.8 and rows >= FEW_ROWS:
        return LOPSIDED
    if column.kind == "rating" and not battery:
        return LONE_RATING
    return CODED if column.kind == "category" and column.numeric else decision


def _encoding(column: Column, decision: Decision, preparation: Preparation) -> Encoding:
    if "" in column.scores:  # a tick box, whose gaps only its scores can read
        return "number"
    if chosen := preparation.treat_as.get(column.name):
        return chosen
    if not column.numeric:
        return "number" if column.kind in ("date", "rating") else "category"
    named_code = column.kind == "category" and (column.header.groups or column.header.identifies)
    among_categories = decision == LAST_RESORT and column.kind == "flag" and preparation.columns is None
    return "category" if named_code or among_categories else "number"


def _with_choices(plan: dict[str, ColumnPlan], preparation: Preparation) -> dict[str, ColumnPlan]:
    plan = dict(plan)
    if preparation.columns is not None:
        for name in having(plan, "fit"):
            plan[name] = replace(plan[name], role=NOT_NAMED[0], reason=NOT_NAMED[1], automatic=False)
    chosen: dict[str, Role] = dict.fromkeys(preparation.columns or (), "fit")
    for name, role in (chosen | preparation.roles).items():
        plan[name] = replace(plan[name], role=role, reason=CHOSEN, automatic=False)
    return plan


def _with_label(plan: dict[str, ColumnPlan], columns: list[Column]) -> dict[str, ColumnPlan]:
    """Rows are labelled by a name, else by an identifier that tells them apart."""
    spare = [c for c in columns if plan[c.name].automatic and plan[c.name].role == "ignore" and c.gaps <= 0.2]
    names = [column for column in spare if column.kind == "name"]
    called_name = [column for column in names if column.header.has(headers.NAME, headers.NAME_PARTS)]
    identifiers = [column for column in spare if column.kind == "identifier" and column.unique > 0.8]
    leading = [column for column in names if column.name in list(plan)[:3]]  # further right it is often a remark
    best = next(iter(called_name + leading + identifiers + names + _repeated_names(plan, columns)), None)
    if best is None or having(plan, "label"):
        return plan
    reason = BY_KIND["identifier"][1] if best.kind == "identifier" else "Names the rows"
    return plan | {best.name: replace(plan[best.name], role="label", reason=reason)}


def _repeated_names(plan: dict[str, ColumnPlan], columns: list[Column]) -> list[Column]:
    """Too many to describe a segment by, as the countries in a table with a row per country and year."""
    many = [c for c in columns if c.kind in ("category", "text") and c.distinct > 50 and plan[c.name].automatic]
    return [c for c in many if plan[c.name].role != "fit" and c.header.has(headers.NAME, headers.NAME_PARTS)]


def _with_binary(plan: dict[str, ColumnPlan], columns: list[Column], preparation: Preparation) -> dict[str, ColumnPlan]:
    """The answers in a yes/no survey stay 0 or 1: scaling would make a rare yes count for more."""
    fitted = set(having(plan, "fit"))
    questions = [c.name for c in columns if c.name in fitted and c.yes_no and c.name not in preparation.treat_as]
    others = len(fitted) - len(questions)
    surveyed = any(plan[name].reason == SURVEY[1] for name in questions)
    if not surveyed and (others or len(questions) < SMALLEST_SURVEY):
        return plan
    return plan | {name: replace(plan[name], encoding="binary") for name in questions}
