"""The model's scoring as one standard SQL query. Users' text only ever appears quoted."""

from collections.abc import Sequence

import numpy as np

from kmapp.errors import InputError
from kmapp.io.layout.header import unique_names
from kmapp.model.saved import SavedModel as Model
from kmapp.prepare import CategoryColumn, NumberColumn
from kmapp.prepare.encoding.transforms import LOG1P_FLOOR, Curve

MOST_SEGMENTS, MOST_DIMENSIONS = 50, 200  # choosing the nearest centre takes k² comparisons
_HEADER = """-- Assigns each row to its kmapp segment; one with over half of its values missing gets NULL.
-- Standard SQL. Number columns must have a numeric type, with NULL for a gap.
"""
_ON_EARTH = "CASE WHEN ABS(r0) <= 90 AND r1 BETWEEN -180 AND 360 AND (r0 <> 0 OR r1 <> 0) THEN 0 ELSE 2 END"
_ON_A_SPHERE = ["SIN(r0)", "COS(r0) * COS(r1)", "COS(r0) * SIN(r1)"]


def as_sql(model: Model, table: str, schema: str | None) -> str:
    encoder, k = model.encoder, len(model.segments)
    if text := next((column.source for column in encoder.columns if column.type == "text"), None):
        raise InputError(f"The step that turns the text in '{text}' into topics has no standard SQL. Score with kmapp.")
    if encoder.whole_row == "shape":
        raise InputError("The step that compares time series by their shape has no standard SQL. Score with kmapp.")
    if k > MOST_SEGMENTS or len(encoder.sources) > MOST_DIMENSIONS:
        raise InputError(
            f"SQL is written for up to {MOST_SEGMENTS} segments and {MOST_DIMENSIONS} prepared columns, "
            f"and this model has {k} and {len(encoder.sources)}. Score it with kmapp instead."
        )
    kept = list(dict.fromkeys(filter(None, [model.label_column, *model.columns])))
    carried = {f"c{at}": f"c{at}" for at in range(len(kept))}
    columns = [column for column in encoder.columns if column.type != "text"]
    read = {f"r{at}": _read(column, f"t.{_name(column.source)}") for at, column in enumerate(columns)}
    gaps = _total([f"CASE WHEN {value} IS NULL THEN 1 ELSE 0 END" for value in read])
    shaped = {value: _shaped(column, value) for value, column in zip(read, columns, strict=True)}
    scaled = [term for value, column in zip(read, columns, strict=True) for term in _scaled(column, value)]
    if encoder.whole_row == "sphere":
        gaps, shaped, scaled = _ON_EARTH, {value: f"{value} * {_number(np.pi / 180)}" for value in read}, _ON_A_SPHERE
    stages = {
        "read_in": {**{f"c{at}": f"t.{_name(column)}" for at, column in enumerate(kept)}, **read},
        "transformed": {**carried, "gaps": gaps, **shaped},
        "scaled": {**carried, "gaps": "gaps", **{f"x{at}": term for at, term in enumerate(scaled)}},
        "compared": {**carried, "gaps": "gaps", **_remoteness(model)},
        "assigned": {**carried, "segment": _nearest(k, len(encoder.columns))},
    }
    sources = [".".join(map(_name, filter(None, [schema, table]))) + " AS t", *(f"kmapp_{stage}" for stage in stages)]
    steps = [
        f"kmapp_{stage} AS (\n{_select(stages[stage], source)}\n)"
        for stage, source in zip(stages, sources, strict=False)
    ]
    names = " ".join(f"WHEN {at} THEN {_text(name)}" for at, name in enumerate(model.names, 1))
    added = unique_names(["segment", "segment_name"], taken=[name.lower() for name in kept], pattern="{}_{}")
    result = dict(zip(map(_name, [*kept, *added]), [*carried, "segment", f"CASE segment {names} END"], strict=True))
    return _HEADER + "WITH " + ",\n".join(steps) + f"\n{_select(result, sources[-1])};\n"


def _select(columns: dict[str, str], source: str) -> str:
    lines = (name if term == name else f"{term} AS {name}" for name, term in columns.items())
    return "  SELECT\n    " + ",\n    ".join(lines) + f"\n  FROM {source}"


def _quoted(text: str, mark: str) -> str:
    if "\\" in text or "\0" in text:  # some databases take a backslash for an escape, and would end the quote there
        raise InputError(f"{text!r} holds a backslash or a NUL, which SQL cannot quote safely everywhere. Rename it.")
    return mark + text.replace(mark, 2 * mark) + mark


def _name(text: str) -> str:
    if not text:
        raise InputError("SQL needs the name of the table to read. Give one.")
    return _quoted(text, '"')


def _text(text: str) -> str:
    return _quoted(text, "'")


def _number(value: float) -> str:
    """The exponent makes it a float rather than a decimal; the brackets keep two minus signs from meeting."""
    digits = repr(float(value))
    digits += "" if "e" in digits else "e0"
    return f"({digits})" if digits.startswith("-") else digits


def _total(terms: Sequence[str]) -> str:
    """Long sums are halved, since databases limit how deeply an expression nests."""
    if len(terms) <= 20:
        return " + ".join(terms)
    return f"({_total(terms[: len(terms) // 2])}) + ({_total(terms[len(terms) // 2 :])})"


def _read(column: NumberColumn | CategoryColumn, cell: str) -> str:
    text, value = f"TRIM(CAST({cell} AS VARCHAR))", f"CAST({cell} AS DOUBLE PRECISION)"
    if isinstance(column, CategoryColumn):
        gaps = ", ".join(_text(spelling) for code in column.codes for spelling in _spellings(f"{code:.15g}"))
        levels = (
            f"WHEN {text} IN ({', '.join(map(_text, _spellings(level, column.levels)))}) THEN {at}"
            for at, level in enumerate(column.levels)
        )
        empty = f"WHEN {cell} IS NULL OR {text} IN ({', '.join(filter(None, [_text(''), gaps]))}) THEN NULL"
        return f"CASE {empty} {' '.join(levels)} ELSE {len(column.levels)} END"
    if column.date:
        raise InputError(
            f"The step that turns the dates in '{column.source}' into numbers has no standard SQL. "
            "Leave that column out of the fit, or score with kmapp."
        )
    if column.scores:
        answers = " ".join(f"WHEN {_text(answer)} THEN {_number(score)}" for answer, score in column.scores.items())
        text = f"COALESCE({text}, '')" if "" in column.scores else text  # a box that was not ticked
        return f"CASE LOWER({text}) {answers} END"
    if column.codes:
        return f"CASE WHEN {value} NOT IN ({', '.join(map(_number, column.codes))}) THEN {value} END"
    return value


def _spellings(level: str, taken: Sequence[str] = ()) -> list[str]:
    """What a database may make of this level when it is stored as a number or a flag."""
    others = {"True": ["true", "1"], "False": ["false", "0"]}.get(level, [])
    others += [f"{level}.0"] if level.removeprefix("-").isdigit() else []
    return [level, *(other for other in others if other not in taken)]


def _shaped(column: NumberColumn | CategoryColumn, value: str) -> str:
    if isinstance(column, CategoryColumn):
        return value
    filled = f"COALESCE({value}, {_number(column.fill)})"
    return _curved(column.curve, filled) if column.curve else filled


def _curved(curve: Curve, value: str) -> str:
    u = f"(({value} - {_number(curve.shift)}) / {_number(curve.unit)})"
    if curve.name == "log1p":
        return f"LN(1 + CASE WHEN {u} > {_number(LOG1P_FLOOR)} THEN {u} ELSE {_number(LOG1P_FLOOR)} END)"

    def size(power: float) -> str:
        return (
            f"LN(1 + ABS({u}))"
            if abs(power) < 1e-8
            else f"(POWER(1 + ABS({u}), {_number(power)}) - 1) / {_number(power)}"
        )

    above, below = (curve.power, 2 - curve.power) if curve.name == "yeo-johnson" else (0, 0)
    return f"CASE WHEN {u} >= 0 THEN {size(above)} ELSE -({size(below)}) END"


def _scaled(column: NumberColumn | CategoryColumn, value: str) -> list[str]:
    if isinstance(column, CategoryColumn):
        height = _number(column.height * column.weight)
        return [f"CASE WHEN {value} = {at} THEN {height} ELSE 0 END" for at in range(len(column.names))]
    if column.bounds:
        low, high = map(_number, column.bounds)
        value = f"CASE WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high} ELSE {value} END"
    return [f"({value} - {_number(column.center)}) / {_number(column.scale / column.weight)}"]


def _remoteness(model: Model) -> dict[str, str]:
    """Each squared distance less that to the centres' mean. This is linear in x, so a projection folds into it."""
    middle = model.centers.mean(axis=0)
    offsets = model.centers - middle
    slopes, origin = -2 * offsets, middle
    if projection := model.encoder.projection:
        components = np.array(projection.components)
        slopes, origin = slopes @ components, projection.mean + middle @ np.linalg.pinv(components).T
    centred = [f"(x{at} - {_number(value)})" for at, value in enumerate(origin)]
    return {
        f"d{at}": _total(
            [_number(offset @ offset), *(f"{_number(b)} * {x}" for b, x in zip(slope, centred, strict=True))]
        )
        for at, (offset, slope) in enumerate(zip(offsets, slopes, strict=True), 1)
    }


def _nearest(k: int, columns: int) -> str:
    wins = (
        f"WHEN {' AND '.join(f'd{at} <= d{other}' for other in range(at + 1, k + 1))} THEN {at}" for at in range(1, k)
    )
    return "\n      ".join([f"CASE WHEN 2 * gaps > {columns} THEN NULL", *wins, f"ELSE {k} END"])
