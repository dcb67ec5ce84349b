"""Customers as a shopkeeper would put it: whether they still come, then what they are worth."""

from kmapp.reshape.transactions import FREQUENCY, MONETARY, RECENCY, TENURE
from kmapp.segments.measures import Measure
from kmapp.segments.naming.portraits import Portrait, Trait

# Effect sizes
_QUIET, _ACTIVE, _NEW, _BIG, _REGULAR = 0.25, -0.15, -0.3, 0.5, 0.2
_LAPSED_DAYS, _LAPSED_TIMES = 60, 2  # idle for at least so long, and so many times as long as the typical customer
_REGULAR_ORDERS = 3


def customer_portrait(by_column: dict[str, tuple[Measure, ...]], cluster: int) -> Portrait:
    idle, orders, spend = (by_column[column][0] for column in (RECENCY, FREQUENCY, MONETARY))
    new = any(tenure.effect_size[cluster] < _NEW for tenure in by_column.get(TENURE, ()))
    name = f"{_standing(idle, new, cluster)} {_worth(orders, spend, cluster)}".strip()
    traits = tuple(_trait(measure, cluster) for measure in (idle, orders, spend))
    return Portrait(name, f"spend about {spend.text(spend.typical[cluster])}", traits)


def has_lapsed(idle: Measure, cluster: int) -> bool:
    return bool(idle.typical[cluster] >= max(_LAPSED_TIMES * idle.typical[-1], _LAPSED_DAYS))


def _standing(idle: Measure, new: bool, cluster: int) -> str:
    if idle.effect_size[cluster] > _QUIET and idle.direction(cluster):
        return "lapsed" if has_lapsed(idle, cluster) else "quieter"
    if new:
        return "newer"
    return "active" if idle.effect_size[cluster] < _ACTIVE and idle.direction(cluster) else ""


def _worth(orders: Measure, spend: Measure, cluster: int) -> str:
    if spend.effect_size[cluster] > _BIG and spend.direction(cluster):
        return "big spenders"
    if orders.typical[cluster] == 1:
        return "one-time buyers"
    regular = orders.effect_size[cluster] > _REGULAR and orders.typical[cluster] >= _REGULAR_ORDERS
    return "regulars" if regular else "occasional buyers"


def _trait(measure: Measure, cluster: int) -> Trait:
    own, overall = measure.typical[[cluster, -1]]
    against = "as overall" if own == overall else f"against {measure.text(overall)} overall"
    sentence = f"{measure.column}: typically {measure.text(own)}, {against}."
    return Trait(measure.column, bool(own >= overall), sentence, "median")
