"""The Encoder in SQL: from the values v0, v1, ... to the prepared dimensions x0, x1, ..."""

import math
from collections.abc import Sequence

from sqlglot import exp

from kmapp.model.sql.syntax import Node, Step, case, column, sql, total
from kmapp.prepare import CategoryColumn, Encoder, NumberColumn
from kmapp.prepare.encoding.transforms import LOG1P_FLOOR, Curve

_LARGEST_LOG = 230.0  # PostgreSQL raises an error where EXP overflows or underflows
_LOGARITHMIC = 1e-8  # a power this near zero is its limit, the logarithm
_FLAT = 1e-12  # as in kinds.geometry.shapes


def preparation(encoder: Encoder, columns: Sequence[NumberColumn | CategoryColumn]) -> dict[str, Step]:
    """Also counts each row's `missing` values. A category's value is the position of its level."""
    values = [column(f"v{at}") for at in range(len(columns))]
    missing = total([sql("CASE WHEN :value IS NULL THEN 1 ELSE 0 END", value=value) for value in values])
    if encoder.whole_row == "sphere":
        steps = _on_a_sphere()
    elif encoder.whole_row == "shape":
        steps = _shapes(values, missing)
    else:
        steps = _column_by_column(columns, missing)
    if projection := encoder.projection:
        centred = [sql(":x - :mean", x=column(f"x{at}"), mean=mean) for at, mean in enumerate(projection.mean)]
        steps["centred"] = _dimensions(centred)
        steps["projected"] = _dimensions([weighted_sum(weights) for weights in projection.components])
    if encoder.unit_rows:
        xs = dimensions(encoder)
        squares = total([sql(":x * :x", x=x) for x in xs])
        steps["measured"] = {"radius": sql("NULLIF(SQRT(:squares), 0)", squares=squares)}
        steps["directions"] = _dimensions([sql("COALESCE(:x / radius, 0)", x=x) for x in xs])
    return steps


def dimensions(encoder: Encoder) -> list[Node]:
    return [column(f"x{at}") for at in range(len(encoder.names))]


def weighted_sum(weights: Sequence[float]) -> Node:
    terms = [sql(":weight * :x", weight=weight, x=column(f"x{at}")) for at, weight in enumerate(weights) if weight]
    return total(terms)


def _dimensions(terms: Sequence[Node]) -> Step:
    return {f"x{at}": term for at, term in enumerate(terms)}


def _column_by_column(columns: Sequence[NumberColumn | CategoryColumn], missing: Node) -> dict[str, Step]:
    filled, curved, scaled = Step(missing=missing), Step(), list[Node]()
    for at, one in enumerate(columns):
        value, shaped = column(f"v{at}"), column(f"u{at}")
        if isinstance(one, CategoryColumn):
            indicator = "CASE WHEN :value = :level THEN :height ELSE 0 END"
            height = one.height * one.weight
            scaled += [sql(indicator, value=value, level=level, height=height) for level in range(len(one.names))]
            continue
        filled[shaped.name] = sql("COALESCE(:value, :fill)", value=value, fill=one.fill)
        if one.curve:
            centred = _minus(filled[shaped.name], one.curve.shift)
            filled[shaped.name] = sql(":centred / :unit", centred=centred, unit=one.curve.unit)
            curved[shaped.name] = _curved(one.curve, shaped)
        centred = _minus(clipped(shaped, *one.bounds) if one.bounds else shaped, one.center)
        scaled.append(sql(":centred / :scale", centred=centred, scale=one.scale / one.weight))
    return {"filled": filled, **({"transformed": curved} if curved else {}), "scaled": _dimensions(scaled)}


def _minus(value: Node, amount: float) -> Node:
    return sql(":value - :amount", value=value, amount=amount) if amount else value


def clipped(value: Node, low: float, high: float) -> Node:
    return sql("CASE WHEN :x < :low THEN :low WHEN :x > :high THEN :high ELSE :x END", x=value, low=low, high=high)


def _curved(curve: Curve, u: Node) -> Node:
    if curve.name == "log1p":
        return sql("LN(1 + CASE WHEN :u > :floor THEN :u ELSE :floor END)", u=u, floor=LOG1P_FLOOR)
    logarithm = sql("LN(1 + ABS(:u))", u=u)
    if curve.name == "signed-log":
        return sql("SIGN(:u) * :logarithm", u=u, logarithm=logarithm)

    def size(power: float) -> Node:
        if abs(power) < _LOGARITHMIC:
            return logarithm
        template = "(EXP(:power * CASE WHEN :log < :most THEN :log ELSE :most END) - 1) / :power"
        return sql(template, power=power, log=logarithm, most=_LARGEST_LOG / abs(power))

    template = "CASE WHEN :u >= 0 THEN :above ELSE -:below END"
    return sql(template, u=u, above=size(curve.power), below=size(2 - curve.power))


def _on_a_sphere() -> dict[str, Step]:
    on_earth = "ABS(v0) <= 90 AND v1 BETWEEN -180 AND 360 AND (v0 <> 0 OR v1 <> 0)"
    radians = {
        "missing": sql(f"CASE WHEN {on_earth} THEN 0 ELSE 2 END"),
        "north": sql("v0 * :degree", degree=math.pi / 180),
        "east": sql("v1 * :degree", degree=math.pi / 180),
    }
    vector = [sql("SIN(north)"), sql("COS(north) * COS(east)"), sql("COS(north) * SIN(east)")]
    return {"radians": radians, "sphere": _dimensions(vector)}


def _shapes(values: Sequence[Node], missing: Node) -> dict[str, Step]:
    """Each series interpolated, then given mean 0 and standard deviation 1."""
    nearest, times = Step(missing=missing), range(len(values))
    for at in times:
        for side, others in (("before", times[at::-1]), ("after", times[at:])):
            known = [(exp.Is(this=values[one].copy(), expression=exp.null()).not_(), one) for one in others]
            nearest[f"{side}{at}"] = case((is_known, values[one]) for is_known, one in known)
            nearest[f"{side}_at{at}"] = case(known)
    line = ":before + (:after - :before) / NULLIF(:last - :first, 0) * (:at - :first)"
    filled = [
        sql(
            f"COALESCE({line}, :before, :after)",
            before=column(f"before{at}"),
            after=column(f"after{at}"),
            first=column(f"before_at{at}"),
            last=column(f"after_at{at}"),
            at=at,
        )
        for at in times
    ]
    xs = [column(f"x{at}") for at in times]
    mean = sql(":sum / :count", sum=total([x.copy() for x in xs]), count=float(len(xs)))
    squares = total([sql("(:x - middle) * (:x - middle)", x=x) for x in xs])
    spread = sql("SQRT(:squares / :count)", squares=squares, count=float(len(xs)))
    standard = "CASE WHEN spread > :flat * ABS(middle) THEN (:x - middle) / spread ELSE 0 END"
    return {
        "neighbours": nearest,
        "interpolated": _dimensions(filled),
        "means": {"middle": mean},
        "spreads": {"spread": spread},
        "shapes": _dimensions([sql(standard, x=x, flat=_FLAT) for x in xs]),
    }
