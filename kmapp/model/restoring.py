"""A saved model's preparation applied to a table, exactly, even by a kmapp whose defaults have changed since."""

from dataclasses import replace
from typing import Any

import numpy as np

from kmapp.errors import InputError
from kmapp.io import Table, read_table
from kmapp.methods import METHODS
from kmapp.model.rows import already_read, applied_schema, require_usable, under_saved_names
from kmapp.model.saved import SavedModel
from kmapp.prepare import Features, prepare
from kmapp.prepare.encoding.neighbours import filled_from_neighbours
from kmapp.prepare.kinds.embedding import full_name
from kmapp.prepare.tailoring.formulas import derivable
from kmapp.reshape import reshaped
from kmapp.settings import Preparation, Reading, Settings
from kmapp.settings.preparation import PER_COLUMN


def saved_table(model: SavedModel, source: Any, name: str | None, overrides: dict[str, Any]) -> tuple[Table, Settings]:
    """The table, and the saved settings as far as they apply to it."""
    reading = model.settings.reading.changed(**overrides)
    try:
        table = _opened(model, source, reading, name)
    except InputError:  # saved with a header row or a sheet that was the earlier file's own
        if reading == Reading.of(**overrides) or hasattr(source, "read"):
            raise
        table = _opened(model, source, reading := Reading.of(**overrides), name)
    preparation = applying_to(model.settings.preparation, table).changed(text_model=_text_model(model))
    return table, model.settings.changed(reading=reading, preparation=preparation)


def applying_to(chosen: Preparation, table: Table) -> Preparation:
    """Without what it says of columns that the table lacks."""
    kept: dict[str, Any] = {"derive": derivable(chosen.derive, table.frame.columns)}
    present = {*table.frame.columns, *kept["derive"]}
    for option in filter(lambda option: getattr(chosen, option), PER_COLUMN):
        given = getattr(chosen, option)
        names = [name for name in given if name in present]
        kept[option] = {name: given[name] for name in names} if isinstance(given, dict) else names
    return chosen.changed(**kept)


def _text_model(model: SavedModel) -> str:
    """Preparing downloads the text model that the settings name, so a saved one must be here already."""
    column, named = model.encoder.columns[0], model.settings.preparation.text_model
    if column.type != "sentences":
        return "words"
    column.embedder()
    return named if full_name(named) == column.text_model else column.text_model


def _opened(model: SavedModel, source: Any, reading: Reading, name: str | None) -> Table:
    table = under_saved_names(model, read_table(source, reading, name=name, schema=applied_schema(model)))
    table = reshaped(table, model.settings.shaping, model.rollup)
    require_usable(model, already_read(model, table))
    return table


def saved_features(model: SavedModel, table: Table, settings: Settings) -> Features:
    """Today's rules say which other columns describe the segments. The fitted ones and their weights are as saved."""
    encoder, preparation = model.encoder, settings.preparation
    frame = model.tailoring.extended(table.frame)
    features = prepare(table, preparation, METHODS[settings.fitting.method].uses_categories, model.tailoring)
    if set(features.fitted) != set(model.fitted) or features.weight_column != model.weight_column:
        roles = {name: role for name, role in preparation.roles.items() if role != "fit"}
        if features.weight_column and features.weight_column not in (*roles, *model.fitted):
            roles[features.weight_column] = "describe"
        if model.weight_column and model.weight_column in frame:
            roles[model.weight_column] = "weight"
        features = prepare(table, preparation.changed(columns=model.fitted, roles=roles), saved=model.tailoring)
    if features.encoder == encoder:
        return features
    read = encoder.read(frame)
    X = encoder.encode(read, features.rows)
    if preparation.missing == "knn" and features.kind == "table":
        if encoder.names == features.encoder.names and np.allclose(X, features.encoder.apply(frame)[features.rows]):
            return replace(features, encoder=encoder)  # the same but for rounding, so filled as in the fit
        unreduced = encoder.changed(projection=None, unit_rows=False)
        read = filled_from_neighbours(unreduced, read, features.rows, features.weights)
        X = encoder.encode(read, features.rows)
    return replace(features, encoder=encoder, X=X)
