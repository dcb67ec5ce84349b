"""Models in the formats of earlier releases, brought up to today's."""

from typing import Any

from kmapp.io.schema.fields import UNKNOWN, ColumnField, Schema
from kmapp.model.schema import implied_field
from kmapp.prepare import Encoder
from kmapp.prepare.encoding.encoder import EncodedColumn
from kmapp.settings.shaping import Rollup

_BILLIONS_FROM = 1e4  # a median from which 3B is more likely an amount than a flat


def to_format_3(saved: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 kept no Schema, so it comes from the Encoder and from how those releases read cells."""
    saved, settings = dict(saved), dict(saved["settings"])
    reading = dict(settings.get("reading", {}))
    rules = reading.pop("reading_rules", saved["kmapp_model"])  # format 1, or an option of format 2
    settings["reading"] = reading
    settings["preparation"] = {**settings.get("preparation", {}), "view": "plain"}
    units, order = saved.pop("units", {}), saved.pop("date_order", None)
    decimal = reading.get("decimal") or ("," if saved.get("decimal_comma") else ".")
    saved.pop("decimal_comma", None)

    def field_of(column: EncodedColumn) -> ColumnField:
        field, name = implied_field(column), column.source
        if field.type == "number":
            return field.changed(
                decimal=decimal,
                units=(units[name],) if name in units else (),
                shorthand=rules > 1,
                multiples="KMB" if column.type == "number" and column.fill > _BILLIONS_FROM else "KM",
                limits=False,
                plain=name not in units and decimal == ".",
            )
        if field.type == "text" and name in reading.get("text_columns", ()):
            return field.changed(verbatim=True, missing=("",))
        return field.changed(order=order) if field.type == "date" else field

    columns = Encoder.model_validate(saved["encoder"]).columns
    rolled_up = settings.get("shaping", {}).get("kind") == "transactions"
    return saved | {
        "kmapp_model": 3,
        "settings": settings,
        "table_schema": Schema(fields=tuple(map(field_of, columns)), separator=UNKNOWN),
        "rollup": Rollup(by_names_of_format=rules) if rolled_up else None,
        "segments": [_with_radius(**segment) for segment in saved["segments"]],
        "fingerprint": {"in_order": saved["fingerprint"]},
    }


def _with_radius(reach: float, **segment: Any) -> dict[str, Any]:
    return segment | {"radius": reach}
