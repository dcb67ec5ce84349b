"""What preparation decided, in a few sentences. Columns that share a decision share a sentence."""

from collections import defaultdict
from collections.abc import Iterator

from kmapp.errors import Notice
from kmapp.phrases import count, listed, percent
from kmapp.prepare.cells import code_text
from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn
from kmapp.prepare.encoding.estimate import CLIP_SDS
from kmapp.prepare.features import Features
from kmapp.prepare.questionnaire.notices import battery_notices, no_answer_notices
from kmapp.prepare.questions import about, by_scale, questions_for, scale_notice
from kmapp.prepare.roles import plan as decided
from kmapp.prepare.roles.plan import ColumnPlan
from kmapp.prepare.rows import left_out_notices
from kmapp.settings.preparation import Preparation

# The codes of the notices whose figures count rows, and so hold only for the rows that were prepared.
COUNTING_ROWS = ("rows-left-out", "rows-filled", "rows-clipped", "distant-group", "division-by-zero")

# A word written [one|many] agrees with the number of columns.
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
    decided.PART_OF_SAMPLE: f"[was|were] asked of only part of the sample, {_ONLY_DESCRIBES}",
    decided.LAST_RESORT: "[is|are] fitted because the table has no ordinary measurements.",
}
_BATTERIES = (decided.MAIN_BATTERY, decided.CHOSEN_BATTERY)
_WHY_WEIGHTED = {
    decided.WEIGHT: ", which is named like a weight and has a mean of 1",
    decided.DECLARED_WEIGHT: ", as the file declares",
}


def notices_for(features: Features, preparation: Preparation) -> tuple[Notice, ...]:
    questions = list(questions_for(features, preparation))
    asked = {name for question in questions if question.option != "missing_codes" for name in question.columns}
    return (
        *questions,
        *battery_notices(features.plan),
        *_roles(features, asked),
        *_scales(features, asked),
        *_missing_codes(features, preparation),
        *_missing_values(features, preparation),
        *_shapes(features, preparation),
    )


def _scales(features: Features, asked: set[str]) -> Iterator[Notice]:
    found = [name for name in features.fitted if features.plan[name].order_found and name not in asked]
    return (scale_notice(names, steps) for steps, names in by_scale(features, found).items())


def _roles(features: Features, asked: set[str]) -> Iterator[Notice]:
    groups = defaultdict(list)
    for name, column in features.plan.items():
        if column.automatic and name not in asked and (predicate := _fate(column)):
            groups[predicate].append(name)
    for predicate, names in groups.items():
        yield Notice(about(names, predicate), code="role", columns=names, option="roles")
    if weight := features.weight_column:
        guessed = features.plan[weight].automatic
        why = _WHY_WEIGHTED.get(features.plan[weight].decision, "")
        yield Notice(
            f"Rows are weighted by '{weight}'{why}.",
            code="rows-weighted",
            columns=[weight],
            option="roles",
            advice="Set its role to describe to count every row once." if guessed else "",
        )


def _fate(column: ColumnPlan) -> str:
    if column.role == "fit" and (column.order_found or column.decision in _BATTERIES):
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
    yield from no_answer_notices(features.plan)
    for name, column in features.plan.items():
        if column.codes and column.role != "ignore" and not column.value_labels:
            is_date = features.values[name].dtype.kind == "M"
            codes = tuple(code_text(code, is_date) for code in column.codes)
            is_given = column.declares_codes or name in preparation.missing_codes or name in preparation.scales
            coded[codes, not is_given].append(name)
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
