"""Guesses that change the result and rest on thin evidence, as notices with answers.

The first answer is what was assumed. Each of them settles the doubt, so that the question is not asked again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kmapp.errors import Answer, Notice
from kmapp.phrases import listed
from kmapp.prepare.features import Features
from kmapp.prepare.roles.plan import Doubt
from kmapp.settings.preparation import Preparation, Role

MOST_FITTED = 12  # beside more columns, one more or fewer hardly changes the segments
MOST_WEIGHTS_OFFERED = 3
MOST_STEPS_LISTED = 12

_AGREEING = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")


def about(names: Sequence[str], predicate: str) -> str:
    """A word written [one|many] agrees with the number of names."""
    agreeing = _AGREEING.sub(r"\2" if len(names) > 1 else r"\1", predicate)
    return f"{listed(names)} {agreeing}"


def questions_for(features: Features, preparation: Preparation) -> Iterator[Notice]:
    if features.kind == "table" and len(features.fitted) <= MOST_FITTED:
        if preparation.columns is None:
            yield from _left_out(features, preparation)
        yield from _zeros(features, preparation)
    yield from _weights(features, preparation)
    yield from _orders(features, preparation)


def _left_out_on(doubt: Doubt, features: Features) -> list[str]:
    doubted = {name: column for name, column in features.plan.items() if column.doubt == doubt}
    return [name for name, column in doubted.items() if column.automatic and column.role != "fit"]


def _fitted_on(doubt: Doubt, features: Features) -> list[str]:
    return [name for name in features.fitted if features.plan[name].doubt == doubt]


def _giving(label: str, role: Role, names: Sequence[str], preparation: Preparation) -> Answer:
    return Answer(label, {"roles": preparation.roles | dict.fromkeys(names, role)})


def _as_measurements(names: Sequence[str], preparation: Preparation) -> Answer:
    label, options = _giving(
        "Fit as a measurement" if len(names) == 1 else "Fit as measurements", "fit", names, preparation
    )
    return Answer(label, options | {"treat_as": preparation.treat_as | dict.fromkeys(names, "number")})


def _left_out(features: Features, preparation: Preparation) -> Iterator[Notice]:
    if names := _left_out_on("identifier", features):
        as_they_are = {"roles": preparation.roles | {name: features.plan[name].role for name in names}}
        yield Notice(
            about(names, "[looks like an identifier|look like identifiers] and [was|were] left out.")
            + " The numbers never repeat, and are evenly spread.",
            code="identifier",
            columns=names,
            option="roles",
            answers=(Answer("Leave out", as_they_are), _as_measurements(names, preparation)),
        )
    if names := _left_out_on("code", features):
        yield Notice(
            about(names, "[looks|look] like codes for categories, and [was|were] not fitted as [an amount|amounts]."),
            code="nominal-codes",
            columns=names,
            option="roles",
            answers=(_giving("They are codes", "describe", names, preparation), _as_measurements(names, preparation)),
        )


def _zeros(features: Features, preparation: Preparation) -> Iterator[Notice]:
    if names := _fitted_on("zero", features):
        codes = {name: features.plan[name].codes for name in names}
        with_zero = {name: (*codes[name], 0.0) for name in names}
        yield Notice(
            f"In {listed(names)}, 0 lies far below every other value. It was taken as it is, but may mean missing.",
            code="zero-apart",
            columns=names,
            option="missing_codes",
            answers=(
                Answer("0 is a value", {"missing_codes": preparation.missing_codes | codes}),
                Answer("0 means missing", {"missing_codes": preparation.missing_codes | with_zero}),
            ),
        )


def _weights(features: Features, preparation: Preparation) -> Iterator[Notice]:
    names = _left_out_on("weight", features)
    if not names or features.weight_column:
        return
    offered = sorted(names)[:MOST_WEIGHTS_OFFERED]
    yield Notice(
        about(names, "[looks like a survey weight|look like survey weights], and [is|are] neither fitted nor applied."),
        code="likely-weight",
        columns=names,
        option="roles",
        answers=(
            _giving("Count every row once", "describe", names, preparation),
            *(_giving(f"Weight rows by '{name}'", "weight", [name], preparation) for name in offered),
            _as_measurements(names, preparation),
        ),
    )


def _orders(features: Features, preparation: Preparation) -> Iterator[Notice]:
    for steps, names in by_scale(features, _fitted_on("order", features)).items():
        orders = {"Keep this order": steps, "Reverse it": steps[::-1], "They have no order": ()}
        settings = {label: preparation.scales | dict.fromkeys(names, order) for label, order in orders.items()}
        yield scale_notice(names, steps, [Answer(label, {"scales": scales}) for label, scales in settings.items()])


def by_scale(features: Features, names: Sequence[str]) -> dict[tuple[str, ...], list[str]]:
    """Columns by their answers from low to high."""
    groups = defaultdict(list)
    for name in names:
        scores = features.plan[name].scores
        groups[tuple(sorted(scores, key=scores.__getitem__))].append(name)
    return groups


def scale_notice(names: Sequence[str], steps: Sequence[str], answers: Sequence[Answer] = ()) -> Notice:
    return Notice(
        f"{about(names, '[is|are] fitted as a scale')}, from low to high: {listed(steps, most=MOST_STEPS_LISTED)}.",
        code="scale-order",
        columns=names,
        option="scales",
        answers=answers,
        quotes=[f"'{step}'" for step in steps],
    )
