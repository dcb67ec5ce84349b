"""Roles, Encoders and notices for data that is not an ordinary table of measurements."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.formats.picture import PLACES
from kmapp.io.table import require_columns
from kmapp.phrases import count, listed
from kmapp.prepare.cells import is_numeric
from kmapp.prepare.encoding.encoder import Encoder, NumberColumn
from kmapp.prepare.kinds import embedding, recognition
from kmapp.prepare.kinds.sentences import SentenceColumn, learn_sentences
from kmapp.prepare.kinds.text import TextColumn, fewest_texts, is_prose, learn_text
from kmapp.prepare.roles.plan import BOOKKEEPING, LAST_RESORT, ROW_NAMES, ColumnPlan, Plan, having
from kmapp.reshape.image import pixel_weights
from kmapp.reshape.transactions import EXTRAS, RFM, is_rolled_up
from kmapp.settings import Preparation
from kmapp.settings.preparation import Role
from kmapp.settings.shaping import DataKind

SHORTEST_SERIES = 3
FIXED_RECIPE = ("text", "geo", "series", "image")  # scaling, transforms and outlier rules would break their geometry
_REASONS = {
    "transactions": "Recency, frequency or monetary value",
    "text": "The text to find topics in",
    "geo": "A place on the globe",
    "series": "A step in the series",
    "image": "Part of a pixel",
}
_ASIDE = "Not part of this kind of data"
_NOT_FOR_FIXED = ("transform", "transforms", "column_weights", "scale", "missing", "outliers", "reduce")


def with_kind(plan: Plan, table: Table, preparation: Preparation) -> Plan:
    """The automatic roles, given what kind of data this is. The user's own choices go on top."""
    kind = "image" if table.picture else table.shaping.kind
    if kind == "auto" and preparation.columns is None and (prose := _only_prose(plan, table.frame)):
        kind, fitted = "text", prose[:1]
    elif kind in _REASONS:
        fitted = _columns_of(kind, plan, table)
    else:
        return plan
    plan = {
        name: replace(column, role="describe", reason=_ASIDE) if column.role == "fit" else column
        for name, column in plan.items()
    }
    made = {"transactions": (*RFM, *EXTRAS), "image": (*fitted, *PLACES), "series": fitted}.get(kind, ())
    for name in set(made) & set(plan):  # known to be amounts, whatever their values look like
        codes = plan[name].codes if kind == "series" else ()
        plan[name] = ColumnPlan("describe", "number", _ASIDE, codes=codes)
    if kind == "transactions" and table.origin and not is_rolled_up(table.origin):
        customer = next(iter(plan))  # rolling up puts it first
        role: Role = "ignore" if "label" in preparation.roles.values() else "label"
        plan[customer] = ColumnPlan(role, "name", ROW_NAMES.reason)
    return plan | {name: replace(plan[name], role="fit", reason=_REASONS[kind], spare=False) for name in fitted}


def _only_prose(plan: Plan, frame: pd.DataFrame) -> list[str]:
    """A lone category or some dates beside the text are nothing to cluster on."""
    fitted = [plan[name] for name in having(plan, "fit")]
    measured = any(column.decision != LAST_RESORT for column in fitted)
    if measured or sum(column.kind != "date" for column in fitted) > 1:
        return []
    return recognition.prose_columns(frame, {name: column.kind for name, column in plan.items()})


def _columns_of(kind: DataKind, plan: Plan, table: Table) -> list[str]:
    frame, shaping = table.frame, table.shaping
    if kind == "transactions":
        return list(RFM)
    if kind == "image":
        return list(pixel_weights(table))
    if kind == "text":
        wordy = [name for name in plan if frame[name].dtype.kind == "O" and plan[name].kind != "result"]
        prose = recognition.prose_columns(frame, {name: plan[name].kind for name in wordy})
        return (prose or recognition.by_length(frame, wordy))[:1]
    if kind == "series":
        names = recognition.numbered_run(frame)[0]
        measurements = [name for name in having(plan, "fit") if is_numeric(frame[name])]
        return names if len(names) >= SHORTEST_SERIES else measurements
    require_columns(frame, filter(None, (shaping.latitude_column, shaping.longitude_column)))
    return _pair(list(plan), table)


def _pair(names: list[str], table: Table) -> list[str]:
    """Latitude, then longitude."""
    named = table.shaping.latitude_column, table.shaping.longitude_column
    found = recognition.coordinate_pair([name for name in names if is_numeric(table.frame[name])]) or ["", ""]
    return list(dict.fromkeys(filter(None, (own or guess for own, guess in zip(named, found, strict=True)))))


def kind_of(plan: Plan, table: Table, preparation: Preparation) -> DataKind:
    """Left to itself, a table is text or places when that is all that is fitted."""
    if table.picture:
        return "image"
    if table.shaping.kind != "auto":
        return table.shaping.kind
    fitted = having(plan, "fit")
    if any(name in preparation.treat_as for name in fitted):
        return "table"
    if [plan[name].kind for name in fitted] == ["coordinate"] * 2 and recognition.coordinate_pair(fitted):
        return "geo"
    wordy = len(fitted) == 1 and plan[fitted[0]].kind in ("text", "name")
    return "text" if wordy and is_prose(table.frame[fitted[0]]) else "table"


def encoder_for(kind: DataKind, plan: Plan, table: Table, preparation: Preparation) -> Encoder:
    fitted, frame = list(having(plan, "fit")), table.frame
    if kind == "text":
        if len(fitted) != 1 or frame[fitted[0]].dtype.kind != "O":
            raise InputError(
                f"Topics are found in one column of text, and {_are(fitted)}. Choose one (--column).",
                code="wrong-columns",
                option="columns",
            )
        name, text_model, components = fitted[0], preparation.text_model, preparation.components
        if text_model == "words":
            return Encoder(columns=(learn_text(name, frame[name], components),), unit_rows=True)
        return Encoder(columns=(learn_sentences(name, frame[name], text_model, components),), unit_rows=True)
    if worded := [name for name in fitted if not is_numeric(frame[name])]:
        raise InputError(
            f"'{worded[0]}' does not hold numbers, so it cannot be fitted as {kind} data. Leave it out.",
            code="wrong-type",
            column=worded[0],
        )
    if kind == "image":
        weights = pixel_weights(table)
        if set(fitted) != set(weights):
            raise InputError(
                "An image is fitted on its three colours. To let place count too, set the position.",
                code="wrong-columns",
                option="position",
            )
        return Encoder(columns=tuple(NumberColumn(source=name, weight=weights[name]) for name in weights))
    if kind == "series":
        if len(fitted) < SHORTEST_SERIES:
            raise InputError(
                f"A time series needs a column of numbers for each of at least {SHORTEST_SERIES} steps, and "
                f"{_are(fitted)}. Choose the columns (--column).",
                code="wrong-columns",
                option="columns",
            )
        return Encoder(columns=_readers(recognition.in_time_order(fitted), plan), whole_row="shape")
    pair = _pair(fitted, table)
    if len(pair) != 2 or set(pair) != set(fitted):
        raise InputError(
            f"Places need a latitude and a longitude and nothing else, and {_are(fitted)}. "
            "Name the two (--latitude-column, --longitude-column).",
            code="wrong-columns",
            option="latitude_column",
        )
    if (frame[pair[0]].abs() > 90).sum() > 0.5 * frame[pair[0]].count():
        raise InputError(
            f"Most of '{pair[0]}' is beyond 90°, so it is not a latitude. Are the two columns swapped?",
            code="not-latitude",
            column=pair[0],
            option="latitude_column",
        )
    return Encoder(columns=_readers(pair, plan), whole_row="sphere", unit_rows=True)


def _are(fitted: list[str]) -> str:
    return f"{listed(fitted)} would be fitted" if fitted else "none was found"


def _readers(names: list[str], plan: Plan) -> tuple[NumberColumn, ...]:
    return tuple(NumberColumn(source=name, codes=plan[name].codes) for name in names)


def offered(table: Table, plan: Plan, preparation: Preparation) -> tuple[recognition.Offer, ...]:
    """The kinds that the table looks like and is not being taken for."""
    if table.picture or table.shaping.kind not in ("auto", "table"):
        return ()
    taken = kind_of(plan, table, preparation)
    kinds = {name: column.kind for name, column in plan.items() if column.decision != BOOKKEEPING}
    return tuple(offer for offer in recognition.offers(table, kinds) if offer.kind != taken)


def kind_notices(kind: DataKind, encoder: Encoder, table: Table, preparation: Preparation) -> Iterator[Notice]:
    first, last = encoder.columns[0], encoder.columns[-1]
    if isinstance(first, TextColumn):
        fewest = fewest_texts(table.frame[first.source].nunique())
        yield Notice(
            f"'{first.source}' is clustered by topic: {count(len(first.terms), 'term')}, each in at least {fewest} "
            f"different texts, weighted by TF-IDF and reduced to {count(len(first.topics), 'dimension')}.",
            code="kind",
            columns=[first.source],
        )
    if isinstance(first, SentenceColumn):
        size = embedding.required(first.text_model).megabytes
        yield Notice(
            f"'{first.source}' is clustered by meaning, with the text model {PurePath(first.text_model).name} "
            f"({size:,} MB) run on this machine, and reduced to {count(len(first.names), 'dimension')}.",
            code="kind",
            columns=[first.source],
        )
    if kind == "geo":
        yield Notice(
            f"'{first.source}' and '{last.source}' are clustered by distance over the globe.",
            code="kind",
            columns=encoder.sources[:2],
        )
    if kind == "series":
        yield Notice(
            f"Each row is a series of {len(encoder.columns):,} steps, '{first.source}' to '{last.source}', scaled to "
            "its own mean and spread so that only its shape counts.",
            code="kind",
            columns=encoder.sources,
        )
    if unused := [name for name in _NOT_FOR_FIXED if getattr(preparation, name) != getattr(Preparation(), name)]:
        yield Notice(
            f"This kind of data has its own preparation, so {listed(unused)} had no effect.",
            warning=True,
            code="no-effect",
            option=unused[0],
        )
