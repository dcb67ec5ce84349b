"""What preparation decided, in a few sentences. Columns that share a decision share a sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kmapp.errors import Notice
from kmapp.phrases import count, listed, percent
from kmapp.prepare.cells import level_text
from kmapp.prepare.encoding.encoder import CategoryColumn, NumberColumn
from kmapp.prepare.features import Features
from kmapp.prepare.roles import assigning as roles
from kmapp.prepare.rows import left_out_notices
from kmapp.settings.preparation import Preparation

# The codes of the notices whose figures count rows, and so hold only for the rows that were prepared.
COUNTING_ROWS = ("rows-left-out", "rows-filled", "rows-clipped", "distant-group")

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
BY_REASON = {
    roles.GAPPY[1]: f"[is|are] over half missing, {_ONLY_DESCRIBES}",
    roles.LOPSIDED[1]: f"[has|have] one value in most rows, {_ONLY_DESCRIBES}",
    roles.SURVEY_WEIGHT[1]: "[looks|look] like a survey weight. Set the role to weight to use [it|one].",
    roles.SURVEY[1]: "[is a yes/no question|are yes/no questions], fitted as unscaled 0 or 1.",
    roles.BY_KIND["rating"][1]: "[is|are] on a rating scale and fitted as numbers.",
    roles.LAST_RESORT[1]: "[is|are] fitted because the table has no ordinary measurements.",
}


def notices_for(features: Features, preparation: Preparation, rows_filled: int) -> tuple[Notice, ...]:
    return (*_roles(features), *_gaps(features, preparation, rows_filled), *_shapes(features, preparation))


def about(names: Sequence[str], predicate: str) -> str:
    for choice in [part.split("]")[0] for part in predicate.split("[")[1:]]:
        predicate = predicate.replace(f"[{choice}]", choice.split("|")[len(names) > 1])
    return f"{listed(names)} {predicate}"


def _roles(features: Features) -> Iterator[Notice]:
    groups = defaultdict(list)
    for name, column in features.plan.items():
        if not column.automatic:
            continue
        if column.role == "label" and column.kind != "identifier":
            groups["labels the rows."].append(name)
        elif column.role in ("ignore", "label"):
            groups[f"{LEFT_OUT[column.kind]} and [was|were] left out."].append(name)
        elif column.reason in BY_REASON:
            groups[BY_REASON[column.reason]].append(name)
        elif column.role == "describe":
            groups["[describes|describe] the segments without shaping them."].append(name)
    yield from (Notice(about(names, predicate)) for predicate, names in groups.items())
    if features.weight_column:
        yield Notice(f"Rows are weighted by '{features.weight_column}'.")


def _gaps(features: Features, preparation: Preparation, rows_filled: int) -> Iterator[Notice]:
    coded = defaultdict(list)
    for name, column in features.plan.items():
        if column.codes and column.role != "ignore":
            coded[column.codes, name not in preparation.missing_codes].append(name)
    for (codes, guessed), names in coded.items():
        values = listed(map(level_text, codes), quote="", last="or")
        why = ", because it stands apart from the other values" if guessed else ""
        yield Notice(f"In {listed(names)}, {values} counts as missing{why}.", warning=guessed)
    yield from left_out_notices({why: len(rows) for why, rows in features.excluded.items()}, len(features.values))
    if rows_filled and features.kind == "series":
        yield Notice(
            f"{count(rows_filled, 'row has', 'rows have')} gaps, filled in from the steps on either side.",
            code="rows-filled",
        )
    elif rows_filled:
        how = "from the five most similar rows" if preparation.missing == "knn" else "with the column's median"
        kinds = {column.type for column in features.encoder.columns}
        clauses = [f"a missing number is filled {how}"] * ("number" in kinds)
        clauses += ["a missing category counts as none of its levels"] * ("category" in kinds)
        yield Notice(
            f"{count(rows_filled, 'row has', 'rows have')} gaps: {', and '.join(clauses)}.", code="rows-filled"
        )


def _shapes(features: Features, preparation: Preparation) -> Iterator[Notice]:
    columns = features.encoder.columns
    numbers = [column for column in columns if isinstance(column, NumberColumn)]
    if logged := [column.source for column in numbers if column.curve and column.curve.name == "signed-log"]:
        yield Notice(about(logged, "[is|are] strongly skewed and [was|were] put on a log scale."))
    if pooled := [column.source for column in columns if isinstance(column, CategoryColumn) and column.pooled]:
        yield Notice(f"The rare levels of {listed(pooled)} are pooled as '(other)'.")
    if features.clipped:
        rows = count(len(features.clipped_rows), "row")
        yield Notice(
            f"Extreme values of {listed(features.clipped)} were pulled in to 4 standard deviations, in {rows}.",
            code="rows-clipped",
        )
    if len(features.distant_group):
        yield Notice(
            distant_group_sentence(features),
            warning=True,
            code="distant-group",
            advice="Keep outliers to give them a segment.",
        )
    if projection := features.encoder.projection:
        method = "PCA" if preparation.reduce == "pca" else "Truncated SVD"
        yield Notice(
            f"{method} reduced {count(len(projection.mean), 'dimension')} to {len(projection.components):,}, "
            f"keeping {percent(min(projection.explained, 1))} of the variance."
        )


def distant_group_sentence(features: Features) -> str:
    return f"{len(features.distant_group):,} of the clipped rows form a tight group far from the rest."
