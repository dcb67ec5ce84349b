"""The Geometry in SQL: from the prepared dimensions to the number of the segment that is `best`."""

from collections.abc import Sequence

import numpy as np

from kmapp.engine.geometry import Geometry
from kmapp.engine.mixtures import Gaussian, Indicator, LatentClasses
from kmapp.model.sql.preparing import clipped, dimensions
from kmapp.model.sql.syntax import Node, Step, all_of, case, column, node, sql, total
from kmapp.prepare import Encoder

_HEAT = 6  # compared in one expression, which takes half of their square in comparisons
# A product is quicker than POWER, but DuckDB's time to plan its repeated factors grows with k × dimensions².
_MOST_REPEATS = 100_000
_DECADES = 280  # a power stays between 1e-280 and 1e280, since PostgreSQL raises an error beyond a float's range


def assignment(encoder: Encoder, geometry: Geometry, centers: np.ndarray) -> dict[str, Step]:
    """The fit's own choice, and then each merge and split in turn."""
    if not geometry.shaped:
        return _choice(encoder, geometry, centers)
    steps = _choice(encoder, geometry.unshaped, np.array(geometry.shaped.centers))
    for at, (step, k) in enumerate(geometry.shaped.stages, 1):
        renumbered = case(enumerate((step.numbers(k)[:-1] + 1).tolist(), 1), of=column("best"))
        if step.type == "split":
            steps[f"split{at}_whole"] = {"whole": column("best")}
            parts = _choice(encoder, step.geometry, np.array(step.centers))
            steps |= {f"split{at}_{name}": part for name, part in parts.items()}
            renumbered = case([(step.cluster + 1, renumbered)], column("whole"), of=column("whole"))
        steps[f"{step.type}{at}"] = {"best": renumbered}
    return steps


def _choice(encoder: Encoder, geometry: Geometry, centers: np.ndarray) -> dict[str, Step]:
    """The lowest cost wins, and among those that tie, the first in the Geometry's order."""
    xs, steps = dimensions(encoder), dict[str, Step]()
    if geometry.latent:
        by_column = not (encoder.projection or encoder.whole_row or encoder.unit_rows)
        steps, costs = _latent_costs(xs, geometry.latent, by_column)
    elif geometry.gaussians:
        costs = [_unlikelihood(xs, *component) for component in zip(centers, geometry.gaussians, strict=True)]
    elif geometry.metric == "chebyshev":
        differences = [[sql("ABS(:x - :c)", x=x, c=c) for x, c in zip(xs, one, strict=True)] for one in centers]
        steps, costs = _extremes("farthest", differences, ">=")
    else:
        wide = len(centers) * len(xs) ** 2 > _MOST_REPEATS
        costs = [total([_term(geometry, x, c, wide) for x, c in zip(xs, one, strict=True)]) for one in centers]
    if geometry.prices:
        costs = [total([cost, node(price)]) for cost, price in zip(costs, geometry.prices, strict=True)]
    if geometry.metric == "minkowski":
        limit = 10 ** (_DECADES / geometry.p)
        steps["bounded"] = {x.name: clipped(x, -limit, limit) for x in xs}
    steps["costs"] = {f"d{at}": cost for at, cost in enumerate(costs, 1)}
    rounds, [lowest] = _extremes("lowest", [[column(name) for name in steps["costs"]]], "<=")
    tied = sql(":lowest + :tolerance * ABS(:lowest)", lowest=lowest, tolerance=_tolerance(geometry))
    order = [at + 1 for at in geometry.tie_order or range(len(centers))]
    best = case((sql(":cost <= tied", cost=column(f"d{segment}")), segment) for segment in order)
    return steps | rounds | {"ties": {"tied": tied}, "nearest": {"best": best}}


def _tolerance(geometry: Geometry) -> float:
    """As a share of the cost, which is a power of the distance."""
    power = 1 if geometry.is_mixture else {"euclidean": 2, "minkowski": geometry.p}.get(geometry.metric, 1)
    return float(power * geometry.tie_tolerance)


def _term(geometry: Geometry, x: Node, center: float, wide: bool) -> Node:
    if geometry.metric == "manhattan":
        return sql("ABS(:x - :c)", x=x, c=center)
    if geometry.metric == "minkowski":
        tiny = 10 ** (-_DECADES / geometry.p)
        return sql("POWER(ABS(:x - :c) + :tiny, :p)", x=x, c=center, tiny=tiny, p=float(geometry.p))
    return sql("POWER(:x - :c, 2)" if wide else "(:x - :c) * (:x - :c)", x=x, c=center)


def _unlikelihood(xs: Sequence[Node], center: np.ndarray, gaussian: Gaussian) -> Node:
    """Minus twice the logarithm of the component's share times its density, up to a constant."""
    whitener = np.array(gaussian.whitener)
    height = np.log(gaussian.share) + np.log(np.abs(whitener.diagonal())).sum()
    standard = (
        total([sql("(:x - :c) * :w", x=x, c=c, w=w) for x, c, w in zip(xs, center, weights, strict=True) if w])
        for weights in whitener.T
    )
    return total([node(-2 * height), *(sql("POWER(:z, 2)", z=z) for z in standard)])


def _latent_costs(xs: Sequence[Node], latent: LatentClasses, by_column: bool) -> tuple[dict[str, Step], list[Node]]:
    """Minus each class's log-likelihood. If there is an indicator for each column, a missing value adds nothing."""
    answers, costs = Step(), [[node(-float(np.log(share)))] for share in latent.shares]
    for at, indicator in enumerate(latent.indicators):
        answer, known = _answer(indicator, xs), sql(":value IS NOT NULL", value=column(f"v{at}"))
        answers[f"a{at}"] = case([(known, answer)]) if by_column else answer
        for cost, parameters in zip(costs, indicator.classes, strict=True):
            if indicator.type == "normal":
                mean, variance = parameters
                term = "COALESCE((:base + (:a - :mean) * (:a - :mean) / :variance) / 2, 0)"
                base = np.log(2 * np.pi * variance)
                cost.append(sql(term, a=column(f"a{at}"), base=base, mean=mean, variance=variance))
            else:
                cost.append(case(enumerate(-np.log(parameters)), 0, of=column(f"a{at}")))
    return {"answers": answers}, [total(cost) for cost in costs]


def _answer(indicator: Indicator, xs: Sequence[Node]) -> Node:
    """An amount, or the number of a level."""
    own = xs[indicator.dimension : indicator.dimension + indicator.width]
    if indicator.type == "normal":
        return node(own[0])
    if indicator.type == "category":
        return case((sql(":x <> 0", x=x), level) for level, x in enumerate(own))
    below = ((sql(":x <= :cut", x=own[0], cut=cut), level) for level, cut in enumerate(indicator.cuts))
    return case(below, len(indicator.cuts))


def _extremes(name: str, groups: Sequence[Sequence[Node]], beats: str) -> tuple[dict[str, Step], list[Node]]:
    """The least or the greatest of each group, in rounds: no one function for it is in every database."""
    steps, groups = dict[str, Step](), list(groups)
    while len(groups[0]) > 1:
        step = steps[f"{name}{len(steps) + 1}"] = {}
        for group, terms in enumerate(groups):
            heats = {f"{name}{group}_{at}": terms[at : at + _HEAT] for at in range(0, len(terms), _HEAT)}
            step |= {heat: _winner(entrants, beats) for heat, entrants in heats.items()}
            groups[group] = [column(heat) for heat in heats]
    return steps, [terms[0] for terms in groups]


def _winner(entrants: Sequence[Node], beats: str) -> Node:
    """The first to beat all that follow it."""
    wins = (
        (all_of([sql(f":own {beats} :other", own=own, other=other) for other in entrants[at:]]), own)
        for at, own in enumerate(entrants[:-1], 1)
    )
    return case(wins, entrants[-1])
