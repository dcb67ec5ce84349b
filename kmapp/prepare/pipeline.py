"""From a table to the matrix that is clustered."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from kmapp.errors import InputError, Notice
from kmapp.io.table import Table
from kmapp.phrases import count, listed
from kmapp.prepare import outliers
from kmapp.prepare.cells import each
from kmapp.prepare.encoding.encoder import EncodedColumn, Encoder, NumberColumn
from kmapp.prepare.encoding.estimate import Overshoot, estimate, reader_for, transform_of
from kmapp.prepare.encoding.neighbours import filled_from_neighbours
from kmapp.prepare.encoding.reduction import projection_for
from kmapp.prepare.features import Features, Metric
from kmapp.prepare.kinds import recipes
from kmapp.prepare.kinds.recognition import Offer
from kmapp.prepare.kinds.text import learn_phrases, mentions_in
from kmapp.prepare.notices import notices_for
from kmapp.prepare.roles.assigning import plan_columns
from kmapp.prepare.roles.plan import ColumnPlan, Plan, having
from kmapp.prepare.rows import Kept, row_weights, usable_rows
from kmapp.prepare.sampling import matrix_order
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.prepare.tailoring.tailor import tailored
from kmapp.prepare.values import interpreted
from kmapp.progress import report
from kmapp.settings.preparation import Preparation
from kmapp.settings.shaping import DataKind

MOST_ONE_HOT = 2000  # dimensions, over all categories
MOST_ONE_HOT_CELLS = 500_000_000  # 4 GB
_MODELLED = "This method fits categories too"

SET_ASIDE = {
    "sigma": "outlier: over 3 standard deviations out",
    "isolation-forest": "outlier: by Isolation Forest",
    "lof": "outlier: by local outlier factor",
}


def prepare(
    table: Table,
    preparation: Preparation = Preparation(),  # noqa: B008
    categories: bool = False,
    saved: Tailoring | None = None,
) -> Features:
    """With `categories`, for a method that models them, the columns that could be spared are fitted too.

    Formulas and conditions are settled against the table, unless a model `saved` them.
    """
    report("Looking at the columns")
    cut = tailored(table, preparation, saved)
    features = cut.widened(_prepared(cut.table, preparation, categories))
    pa.default_memory_pool().release_unused()  # what looking at the text took, before the fit needs room
    return features


def _prepared(table: Table, preparation: Preparation, categories: bool) -> Features:
    plan = plan_columns(table, preparation)
    values = interpreted(table.frame, plan)
    kind = recipes.kind_of(plan, table, preparation)
    if kind in recipes.FIXED_RECIPE:
        return _by_recipe(kind, table, values, plan, preparation)
    features = _measured(table, values, _with_categories(plan, preparation) if categories else plan, preparation)
    if categories:
        features = replace(features, notices=_as_modelled(features))
    offers = recipes.offered(table, plan, preparation) if table.shaping.kind == "auto" else ()
    return replace(features, kind=kind, notices=(*map(_offer_notice, offers), *features.notices))


def _as_modelled(features: Features) -> tuple[Notice, ...]:
    """The notices, for a method that gives each column its own distribution and leaves missing cells out."""
    notices = list(features.notices)
    for at, notice in enumerate(notices):
        if notice.code == "rows-filled" and not features.encoder.projection:
            lacking = count(len(features.filled), "row has", "rows have")
            notices[at] = Notice(f"{lacking} missing values, and went by the values that are there.", code=notice.code)
    if added := [name for name, column in features.plan.items() if column.reason == _MODELLED]:
        told = f"This method also fits {listed(added)}, which would otherwise only describe the segments."
        notices.insert(0, Notice(told, code="categories-fitted", columns=added, option="roles"))
    return tuple(notices)


def _offer_notice(offer: Offer) -> Notice:
    advice = f"{offer.action} on the Data page or with --kind {offer.kind}."
    return Notice(offer.sentence, code="offer", columns=offer.columns, option="kind", advice=advice)


def _with_categories(plan: Plan, preparation: Preparation) -> Plan:
    added = {}
    for name, column in plan.items():
        if preparation.columns is None and column.spare and column.automatic and column.role == "describe":
            nominal = column.kind == "category" and name not in preparation.treat_as
            encoding = "category" if nominal else column.encoding
            added[name] = replace(column, role="fit", reason=_MODELLED, encoding=encoding)
    return plan | added


def _by_recipe(kind: DataKind, table: Table, values: pd.DataFrame, plan: Plan, preparation: Preparation) -> Features:
    encoder, mentions = recipes.encoder_for(kind, plan, table, preparation), None
    if encoder.is_of_text:
        source = encoder.columns[0].source
        mentions = mentions_in(values[source], learn_phrases(source, values[source]))
    read = encoder.read(values)
    weights, missing = _weights(values, plan), encoder.missing_counts(read)
    kept = _usable(table, values, plan, missing, encoder, weights, preparation.changed(missing="median"))
    metric: Metric = "dtw" if kind == "series" else "cosine" if encoder.unit_rows else "euclidean"
    features = _encoded(encoder, read, kept, missing, weights, values, plan)
    features = replace(features, natural_metric=metric, kind=kind, mentions=mentions)
    told = notices_for(features, preparation)
    return replace(features, notices=(*recipes.kind_notices(kind, encoder, table, preparation), *told))


def _measured(table: Table, values: pd.DataFrame, plan: Plan, preparation: Preparation) -> Features:
    cells, weights = {name: values[name] for name in _fitted(plan)}, _weights(values, plan)
    encoder = Encoder(columns=tuple(reader_for(name, cells[name], plan[name], preparation, weights) for name in cells))
    _check_width(encoder, len(values))
    read = [column.read(cells[column.source]) for column in encoder.columns]
    missing = encoder.missing_counts(read)
    kept = _usable(table, values, plan, missing, encoder, weights, preparation)

    def estimated() -> tuple[Encoder, dict[str, Overshoot]]:
        return _estimated(encoder, read, kept.rows, weights, cells, plan, preparation)

    def kept_weights() -> np.ndarray | None:
        return None if weights is None else weights[kept.rows]

    report("Preparing the columns")
    if preparation.missing == "knn" and missing[kept.rows].any():
        read = filled_from_neighbours(estimated()[0], read, kept.rows, kept_weights())
    if preparation.outliers in SET_ASIDE:
        unusual = _outliers(estimated()[0], read, kept.rows, kept_weights(), plan, preparation)
        kept.drop(unusual, SET_ASIDE[preparation.outliers], "Clip or keep outliers instead.")
        kept.require_some()
    encoder, overshoots = estimated()
    if preparation.reduce != "none":
        unreduced = encoder.encode(read, kept.rows if kept.excluded else None)
        encoder = encoder.changed(projection=projection_for(unreduced, encoder.names, kept_weights(), preparation))
        del unreduced  # as large as the table
    features = replace(
        _encoded(encoder, read, kept, missing, weights, values, plan),
        clipped={name: kept.rows[overshoot.rows] for name, overshoot in overshoots.items()},
        distant_group=kept.rows[outliers.distant_group([overshoots[name] for name in sorted(overshoots)])],
    )
    return replace(features, notices=notices_for(features, preparation))


def _encoded(
    encoder: Encoder,
    read: list[np.ndarray],
    kept: Kept,
    missing: np.ndarray,
    weights: np.ndarray | None,
    values: pd.DataFrame,
    plan: Plan,
) -> Features:
    X = encoder.encode(read, kept.rows if kept.excluded else None)
    weights = None if weights is None else weights[kept.rows]
    filled = np.flatnonzero(missing[kept.rows])
    return Features(X, kept.rows, weights, kept.excluded, values, plan, encoder, filled=filled)


def _fitted(plan: Plan) -> tuple[str, ...]:
    if fitted := having(plan, "fit"):
        return fitted
    if not all(column.automatic for column in plan.values()):
        raise InputError("No column is set to be fitted. Choose at least one.", code="nothing-to-fit", option="roles")
    reasons = listed((f"'{name}' ({column.reason.lower()})" for name, column in plan.items()), quote="")
    raise InputError(
        f"There is nothing to cluster on: {reasons}. Add a measurement, or choose a column to fit.",
        code="nothing-to-fit",
        option="columns",
    )


def _check_width(encoder: Encoder, rows: int) -> None:
    width = sum(len(column.names) for column in encoder.columns if column.type == "category")
    most = min(MOST_ONE_HOT, MOST_ONE_HOT_CELLS // rows)
    if width > most:
        raise InputError(
            f"The fitted categories need {width:,} one-hot columns, and the limit for {count(rows, 'row')} "
            f"is {most:,}. Fit fewer categories.",
            code="too-many-levels",
            option="roles",
        )


def _weights(values: pd.DataFrame, plan: Plan) -> np.ndarray | None:
    for role in ("label", "weight"):
        if len(claimants := having(plan, role)) > 1:
            raise InputError(
                f"Only one column can be the row {role}, and {listed(claimants)} are. Keep one.",
                code="role-taken",
                option="roles",
            )
    return next((row_weights(values[name], plan[name].codes) for name in having(plan, "weight")), None)


def _usable(
    table: Table,
    values: pd.DataFrame,
    plan: Plan,
    missing: np.ndarray,
    encoder: Encoder,
    weights: np.ndarray | None,
    preparation: Preparation,
) -> Kept:
    kept = usable_rows(encoder, missing, weights, preparation.missing == "drop")
    if table.totals:
        kept.drop(np.isin(kept.rows, table.totals), "a total of other rows", "Set the footer rows to 0.")
    shares = [name for name, column in plan.items() if column.is_share]
    if any(plan[name].role == "fit" for name in shares):
        unmeasured = table.frame[shares].isna().all(axis=1).to_numpy()
        kept.drop(unmeasured[kept.rows], "every part of the whole is blank", "Fit other columns.")
    if preparation.drop_duplicates:
        kept.drop(values.duplicated().to_numpy()[kept.rows], "repeats an earlier row", "Keep duplicate rows.")
    kept.require_some()
    return kept


def _is_amount(plan: ColumnPlan) -> bool:
    """Only an amount has outliers: a rare yes or a rare rating is still on its scale."""
    return plan.encoding == "number" and plan.kind not in ("flag", "rating", "category")


def _estimated(
    encoder: Encoder,
    read: list[np.ndarray],
    rows: np.ndarray,
    weights: np.ndarray | None,
    cells: dict[str, pd.Series],
    plan: Plan,
    preparation: Preparation,
) -> tuple[Encoder, dict[str, Overshoot]]:
    picked = slice(None) if len(rows) == len(read[0]) else rows

    def one(at: int) -> tuple[EncodedColumn, Overshoot | None]:
        column = encoder.columns[at]
        if not isinstance(column, NumberColumn):
            return column, None
        name = column.source
        return estimate(
            column,
            read[at][picked],
            None if weights is None else weights[picked],
            transform_of(name, cells[name], plan[name], preparation),
            scale="none" if plan[name].encoding == "binary" else preparation.scale,
            clip=preparation.outliers == "clip" and _is_amount(plan[name]),
        )

    results = each(one, range(len(read)), len(rows))
    overshoots = {column.source: overshoot for column, overshoot in results if overshoot}
    return Encoder(columns=tuple(column for column, _ in results)), overshoots


def _outliers(
    encoder: Encoder,
    read: list[np.ndarray],
    rows: np.ndarray,
    weights: np.ndarray | None,
    plan: Plan,
    preparation: Preparation,
) -> np.ndarray:
    X = encoder.encode(read, rows)
    if preparation.outliers == "sigma":
        amounts = [at for at, name in enumerate(encoder.sources) if _is_amount(plan[name])]
        return outliers.beyond_three_sigma(X, amounts, weights)
    detect = outliers.least_dense if preparation.outliers == "lof" else outliers.most_isolated
    order, unusual = matrix_order(X, encoder.names), np.empty(len(X), bool)
    unusual[order] = detect(X[np.ix_(order, np.argsort(encoder.names))], preparation.outlier_share)
    return unusual
