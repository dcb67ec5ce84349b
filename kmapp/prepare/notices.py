"""What preparation decided, in a few sentences. Columns that share a decision share a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kmapp.errors import Answer, Notice
from kmapp.phrases import count, listed, percent
from kmapp.prepare.cells import code_text
from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn
from kmapp.prepare.encoding.estimate import CLIP_SDS
from kmapp.prepare.features import Features
from kmapp.prepare.roles import plan as decided
from kmapp.prepare.roles.plan import ColumnPlan
from kmapp.prepare.rows import left_out_notices
from kmapp.settings.preparation import Preparation, Role

# The codes of the notices whose figures count rows, and so hold only for the rows that were prepared.
COUNTING_ROWS = ("rows-left-out", "rows-filled", "rows-clipped", "distant-group")
MOST_FITTED_TO_ASK = 12  # beside more columns, one more or fewer hardly changes the segments

# A word written [one|many] agrees with the number of columns.
_AGREEING = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")
LEFT_OUT = {
    "identifier": "[looks like an identifier|look like identifiers]",
    "name": "[is|are] text",
    "text": "[is|are] text",
    "constant": "never [changes|change]",
    "empty": "[is|are] empty",
    "result": "came from an earlier export",
}
_ONLY_DESCRIBES = "so [it describes|they describe] the segments without shaping them."
_BY_DECISION = {
    decided.MOSTLY_MISSING: f"[is|are] over half missing, {_ONLY_DESCRIBES}",
    decided.DOMINATED: f"[has|have] one value in most rows, {_ONLY_DESCRIBES}",
    decided.LIKELY_WEIGHT: f"[looks like a survey weight|look like survey weights], {_ONLY_DESCRIBES}",
    decided.BOOKKEEPING: "[was|were] recorded by the survey tool and [was|were] left out.",
    decided.BACKGROUND: f"[is|are] about the respondent, {_ONLY_DESCRIBES}",
    decided.SURVEY: "[is a yes/no question|are yes/no questions], fitted as unscaled 0 or 1.",
    decided.BY_KIND["rating"]: "[is|are] on a rating scale and fitted as numbers.",
    decided.LAST_RESORT: "[is|are] fitted because the table has no ordinary measurements.",
}


def notices_for(features: Features, preparation: Preparation) -> tuple[Notice, ...]:
    questions = list(_questions(features, preparation))
    asked = {name for question in questions for name in question.columns}
    return (
        *questions,
        *_roles(features, asked),
        *_scales(features, asked),
        *_missing_codes(features, preparation),
        *_missing_values(features, preparation),
        *_shapes(features, preparation),
    )


def about(names: Sequence[str], predicate: str) -> str:
    agreeing = _AGREEING.sub(r"\2" if len(names) > 1 else r"\1", predicate)
    return f"{listed(names)} {agreeing}"


def _questions(features: Features, preparation: Preparation) -> Iterator[Notice]:
    """Each answer settles the doubt for good, the assumed one too."""
    doubted = defaultdict(list)
    for name, column in features.plan.items():
        if column.doubt and column.automatic:
            doubted[column.doubt].append(name)

    def giving(role: Role, names: Sequence[str]) -> dict[str, object]:
        return {"roles": preparation.roles | dict.fromkeys(names, role)}

    def as_amounts(names: Sequence[str]) -> Answer:
        numbers = preparation.treat_as | dict.fromkeys(names, "number")
        return Answer(
            "A measurement" if len(names) == 1 else "Measurements", giving("fit", names) | {"treat_as": numbers}
        )

    unfitted = {doubt: [name for name in names if name not in features.fitted] for doubt, names in doubted.items()}
    could_matter = features.kind == "table" and preparation.columns is None
    if could_matter and len(features.fitted) <= MOST_FITTED_TO_ASK:
        if names := unfitted.get("identifier"):
            roles = preparation.roles | {name: features.plan[name].role for name in names}
            yield Notice(
                about(
                    names,
                    f"{LEFT_OUT['identifier']} and [was|were] left out: no number repeats, and all are evenly spread.",
                ),
                code="identifier",
                columns=names,
                option="roles",
                answers=(Answer("Leave out", {"roles": roles}), as_amounts(names)),
            )
        if names := unfitted.get("code"):
            yield Notice(
                about(names, f"[looks|look] like codes for categories, {_ONLY_DESCRIBES}"),
                code="nominal-codes",
                columns=names,
                option="roles",
                answers=(Answer("Codes", giving("describe", names)), as_amounts(names)),
            )
    if (names := unfitted.get("weight")) and not features.weight_column:
        weighting = (Answer(f"Weight rows by '{name}'", giving("weight", [name])) for name in sorted(names)[:3])
        yield Notice(
            about(
                names, "[looks like a survey weight|look like survey weights], and [is|are] neither fitted nor applied."
            ),
            code="likely-weight",
            columns=names,
            option="roles",
            answers=(Answer("Count every row once", giving("describe", names)), *weighting, as_amounts(names)),
        )
    for steps, names in _by_scale(features, [name for name in doubted["order"] if name in features.fitted]).items():
        orders = {"Keep this order": steps, "Reverse it": steps[::-1], "They have no order": ()}
        answers = [
            Answer(label, {"scales": preparation.scales | dict.fromkeys(names, order)})
            for label, order in orders.items()
        ]
        yield _scale_notice(names, steps, answers)


def _by_scale(features: Features, names: Sequence[str]) -> dict[tuple[str, ...], list[str]]:
    """Columns by their answers from low to high."""
    groups = defaultdict(list)
    for name in names:
        scores = features.plan[name].scores
        groups[tuple(sorted(scores, key=scores.__getitem__))].append(name)
    return groups


def _scale_notice(names: Sequence[str], steps: Sequence[str], answers: Sequence[Answer] = ()) -> Notice:
    return Notice(
        f"{about(names, '[is|are] fitted as a scale that runs, from low to high:')} {listed(steps, most=12)}.",
        code="scale-order",
        columns=names,
        option="scales",
        answers=answers,
        quotes=[f"'{step}'" for step in steps],
    )


def _scales(features: Features, asked: set[str]) -> Iterator[Notice]:
    found = [name for name in features.fitted if features.plan[name].order_found and name not in asked]
    return (_scale_notice(names, steps) for steps, names in _by_scale(features, found).items())


def _roles(features: Features, asked: set[str]) -> Iterator[Notice]:
    groups = defaultdict(list)
    for name, column in features.plan.items():
        if column.automatic and name not in asked and (predicate := _fate(column)):
            groups[predicate].append(name)
    for predicate, names in groups.items():
        yield Notice(about(names, predicate), code="role", columns=names, option="roles")
    if weight := features.weight_column:
        guessed = features.plan[weight].automatic
        why = ", which is named like a weight and has a mean of 1" if guessed else ""
        yield Notice(
            f"Rows are weighted by '{weight}'{why}.",
            code="rows-weighted",
            columns=[weight],
            option="roles",
            advice="Set its role to describe to count every row once." if guessed else "",
        )


def _fate(column: ColumnPlan) -> str:
    if column.role == "fit" and column.order_found:
        return ""
    if column.decision in _BY_DECISION:
        return _BY_DECISION[column.decision]
    if column.role == "label" and column.kind != "identifier":
        return "labels the rows."
    if column.role in ("ignore", "label"):
        return f"{LEFT_OUT.get(column.kind, LEFT_OUT['text'])} and [was|were] left out."
    return "[describes|describe] the segments without shaping them." if column.role == "describe" else ""


def _missing_codes(features: Features, preparation: Preparation) -> Iterator[Notice]:
    coded = defaultdict(list)
    for name, column in features.plan.items():
        if column.codes and column.role != "ignore":
            is_date = features.values[name].dtype.kind == "M"
            codes = tuple(code_text(code, is_date) for code in column.codes)
            coded[codes, name not in preparation.missing_codes].append(name)
    for (codes, guessed), names in coded.items():
        why = ", because it stands apart from the other values" if guessed else ""
        yield Notice(
            f"In {listed(names)}, {listed(codes, quote='', last='or')} counts as missing{why}.",
            warning=guessed,
            code="missing-codes",
            columns=names,
            option="missing_codes",
        )
    if parts := [name for name, column in features.plan.items() if column.blank_is_zero]:
        yield Notice(
            f"In {listed(parts)}, a blank counts as 0: these are parts of a whole, and the rows add up without it.",
            code="blank-is-zero",
            columns=parts,
            option="missing_codes",
        )


def _missing_values(features: Features, preparation: Preparation) -> Iterator[Notice]:
    yield from left_out_notices({why: len(rows) for why, rows in features.excluded.items()}, len(features.values))
    if not len(features.filled):
        return
    lacking = f"{count(len(features.filled), 'row has', 'rows have')} missing values"
    if features.kind == "series":
        yield Notice(f"{lacking}, filled in from the steps on either side.", code="rows-filled")
        return
    how = "from the five most similar rows" if preparation.missing == "knn" else "with the column's median"
    by_type = {"number": f"a number is filled {how}", "category": "a category counts as none of its levels"}
    types = {column.type for column in features.encoder.columns}
    clauses = [clause for of_type, clause in by_type.items() if of_type in types]
    yield Notice(f"{lacking}: {', and '.join(clauses)}.", code="rows-filled", option="missing")


def _shapes(features: Features, preparation: Preparation) -> Iterator[Notice]:
    columns = features.encoder.columns
    numbers = [column for column in columns if isinstance(column, NumberColumn)]
    if logged := [column.source for column in numbers if column.curve and column.curve.name == "signed-log"]:
        sentence = about(logged, "[is|are] strongly skewed and [was|were] put on a log scale.")
        yield Notice(sentence, code="log-scale", columns=logged, option="transform")
    if pooled := [column.source for column in columns if isinstance(column, CategoryColumn) and column.pooled]:
        yield Notice(f"The rare levels of {listed(pooled)} are pooled as '(other)'.", code="pooled", columns=pooled)
    if features.clipped:
        rows = count(len(features.clipped_rows), "row")
        yield Notice(
            f"Extreme values of {listed(features.clipped)} were pulled in to {CLIP_SDS} standard deviations, "
            f"in {rows}.",
            code="rows-clipped",
            columns=features.clipped,
            option="outliers",
        )
    if len(features.distant_group):
        yield Notice(
            distant_group_sentence(features),
            warning=True,
            code="distant-group",
            option="outliers",
            advice="Keep outliers to give them a segment.",
        )
    if projection := features.encoder.projection:
        method = "PCA" if preparation.reduce == "pca" else "Truncated SVD"
        yield Notice(
            f"{method} reduced {count(len(projection.mean), 'dimension')} to {len(projection.components):,}, "
            f"keeping {percent(min(projection.explained, 1))} of the variance.",
            code="reduced",
            option="reduce",
        )


def distant_group_sentence(features: Features) -> str:
    return f"{len(features.distant_group):,} of the clipped rows form a tight group far from the rest."
