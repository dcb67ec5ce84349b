"""What was decided about a questionnaire, in sentences."""

from collections.abc import Iterator

from kmapp.errors import Notice
from kmapp.phrases import count, listed
from kmapp.prepare.cells import level_text
from kmapp.prepare.questionnaire.batteries import battery_members, battery_title
from kmapp.prepare.roles import plan as decided
from kmapp.prepare.roles.plan import Plan


def battery_notices(plan: Plan) -> Iterator[Notice]:
    batteries = battery_members(plan)
    for members in batteries.values():
        fitted = [name for name in members if plan[name].decision in (decided.MAIN_BATTERY, decided.CHOSEN_BATTERY)]
        if not fitted:
            continue
        is_main = plan[fitted[0]].decision == decided.MAIN_BATTERY
        which = "the main battery" if is_main else "a chosen battery"
        yield Notice(
            f"The segments are built on {which}, of {count(len(fitted), 'question')}: "
            f"{battery_title(plan, members).rstrip('.?')}.",
            code="battery",
            columns=fitted,
            option="batteries",
            advice="Choose others on Prepare, or with --battery." if is_main and len(batteries) > 1 else "",
        )


def no_answer_notices(plan: Plan) -> Iterator[Notice]:
    """One sentence for the labelled codes that count as missing, and one for those that have no label."""
    coded = {name: one for name, one in plan.items() if one.value_labels and one.codes and one.role != "ignore"}
    labels = {name: [one.value_labels[c] for c in one.codes if c in one.value_labels] for name, one in coded.items()}
    strays = {name: [c for c in one.codes if c not in one.value_labels] for name, one in coded.items()}
    if names := [name for name in coded if labels[name]]:
        answers = listed(dict.fromkeys(label for name in names for label in labels[name]), last="or")
        told = f"In {listed(names)}, {answers} counts as no answer, and is left out of shares and averages."
        yield Notice(told, code="no-answer", columns=names, option="missing_codes")
    if names := [name for name in coded if strays[name]]:
        codes = listed(map(level_text, sorted({code for name in names for code in strays[name]})), "", last="or")
        told = f"In {listed(names)}, codes that have no label count as missing: {codes}."
        yield Notice(told, code="missing-codes", columns=names, option="missing_codes")
