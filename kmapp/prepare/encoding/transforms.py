"""The transforms that tame a skewed column, and how their parameters are found."""

from typing import Literal

import numpy as np

from kmapp.errors import InputError
from kmapp.phrases import number
from kmapp.settings.base import Record
from kmapp.settings.preparation import Transform

LOG1P_FLOOR = -1 + 1e-9  # a new row below the domain lands far to the left, where it is seen as unusual
_TWO_MODES = 0.75
POWER_LIMIT = 8.0
EXACT_TAIL, MIDDLE_POINTS = 1000, 4000


class Curve(Record):
    """An increasing function of x. With u = (x - shift) / unit:

    log1p is ln(1 + u), signed-log is sign(u) ln(1 + |u|), and yeo-johnson is that family's member for `power`.
    """

    name: Literal["log1p", "signed-log", "yeo-johnson"]
    shift: float = 0.0
    unit: float = 1.0
    power: float = 1.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        u = values - self.shift
        u /= self.unit
        if self.name == "log1p":
            return np.log1p(np.maximum(u, LOG1P_FLOOR, out=u), out=u)
        size = np.abs(u)
        np.log1p(size, out=size)
        if self.name == "yeo-johnson":
            size = _yeo_johnson_size(size, np.copysign(1.0, u), self.power)
        return np.copysign(size, u, out=u)


def _yeo_johnson_size(logs: np.ndarray, signs: np.ndarray, power: float) -> np.ndarray:
    """|psi(u)| from ln(1 + |u|). The exponent is `power` above zero and 2 - `power` below."""
    if min(abs(power), abs(power - 2)) < 1e-9:  # the limit is the logarithm, which this reaches to nine digits
        power += 2e-9
    exponents = signs * (power - 1)
    exponents += 1
    sizes = logs * exponents
    np.expm1(sizes, out=sizes)
    sizes /= exponents
    return sizes


def mean_and_sd(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """With divisor n. Deviations are rescaled where their squares would overflow or vanish."""
    mean = float(values.mean() if weights is None else np.average(values, weights=weights))
    deviations, unit = values - mean, 1.0
    with np.errstate(over="ignore"):
        variance = _mean_square(deviations, weights)
    if not 1e-200 < variance < 1e200 and (largest := float(np.abs(deviations).max())):
        variance, unit = _mean_square(deviations / largest, weights), largest
    return mean, unit * variance**0.5


def _mean_square(values: np.ndarray, weights: np.ndarray | None) -> float:
    if weights is None:
        return float(np.einsum("i,i", values, values)) / len(values)
    return float(np.einsum("i,i,i", values, values, weights) / weights.sum())


def skewness(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    mean, sd = mean_and_sd(values, weights)
    if not sd:
        return 0.0
    z = (values - mean) / sd
    cubes = z * z * z
    return float(cubes.mean() if weights is None else np.average(cubes, weights=weights))


def curve_for(name: str, ordered: np.ndarray, transform: Transform) -> Curve | None:
    """`ordered` is the whole column, ascending. None leaves it as it is."""
    if transform == "log1p":
        if ordered[0] <= -1:
            raise InputError(
                f"log1p needs values above -1, and '{name}' goes down to {number(ordered[0])}. "
                "Choose the auto or Yeo-Johnson transform for that column."
            )
        return Curve(name="log1p")
    if transform == "auto":
        return _signed_log(ordered)
    return _yeo_johnson(ordered) if transform == "yeo-johnson" else None


def _condensed(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """A few thousand weighted points with the moments of a long column: its tails as they are, the rest in means."""
    if len(ordered) <= 2 * (EXACT_TAIL + MIDDLE_POINTS):
        return ordered, None
    middle = np.linspace(EXACT_TAIL, len(ordered) - EXACT_TAIL, MIDDLE_POINTS, endpoint=False).astype(int)
    starts = np.concatenate([np.arange(EXACT_TAIL), middle, np.arange(len(ordered) - EXACT_TAIL, len(ordered))])
    counts = np.diff(starts, append=len(ordered)).astype(float)
    return np.add.reduceat(ordered, starts) / counts, counts


def _signed_log(ordered: np.ndarray) -> Curve | None:
    """Free of units, and kept only where it at least halves a strong skew."""
    points, weights = _condensed(ordered)
    before = abs(skewness(points, weights))
    if before <= 1:
        return None
    low, high = ordered[len(ordered) // 100], ordered[-1 - len(ordered) // 100]
    if low < high and abs(skewness(points.clip(low, high), weights)) < 0.5:
        return None  # a few far rows beside an even bulk: a logarithm would bend the bulk and hide those rows
    sizes = ordered[ordered.searchsorted(0, "right") :]
    if ordered[0] < 0:
        sizes = np.sort(np.abs(ordered[ordered != 0]))
    curve = Curve(name="signed-log", unit=float(sizes[(len(sizes) - 1) // 2] + sizes[len(sizes) // 2]) / 8)
    shaped = curve(points)
    if abs(skewness(shaped, weights)) > before / 2:
        return None
    # The skew may be a second mode. A logarithm would smear that and, around zero, tear the first mode in two.
    apart = _two_way_split(points, weights)
    harmful = low < 0 or apart > _two_way_split(shaped, weights)
    return None if apart > _TWO_MODES and harmful and _has_gap(ordered) else curve


def _two_way_split(points: np.ndarray, weights: np.ndarray | None) -> float:
    """The largest share of the variance that one cut through ascending points explains (Otsu)."""
    mean, sd = mean_and_sd(points, weights)
    shares = np.full(len(points), 1 / len(points)) if weights is None else weights / weights.sum()
    below, pull = np.cumsum(shares)[:-1], np.cumsum(shares * (points - mean) / sd)[:-1]
    return float((pull**2 / (below * (1 - below))).max())


def _has_gap(ordered: np.ndarray) -> bool:
    """Whether a thin stretch lies between the bulk and a second, compact group of rows."""
    low, high = ordered[len(ordered) // 200], ordered[-1 - len(ordered) // 200]
    counts = np.diff(ordered.searchsorted(np.linspace(low, high, 9)[1:-1]), prepend=0, append=len(ordered))
    sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool(((3 * counts < sides) & (sides >= max(5, 0.015 * len(ordered)))).any())


def _yeo_johnson(ordered: np.ndarray) -> Curve | None:
    """Maximum likelihood (Yeo and Johnson, 2000) on z-scores: on raw years the best power flattens the column."""
    from scipy.optimize import minimize_scalar

    points, weights = _condensed(ordered)
    shift, unit = mean_and_sd(points, weights)
    z = (points - shift) / unit
    logs, signs = np.log1p(np.abs(z)), np.copysign(1.0, z)
    stretch = float(np.average(signs * logs, weights=weights))

    def misfit(power: float) -> float:
        return float(
            np.log(mean_and_sd(signs * _yeo_johnson_size(logs, signs, power), weights)[1]) - (power - 1) * stretch
        )

    best = minimize_scalar(misfit, bounds=(1 - POWER_LIMIT, 1 + POWER_LIMIT), method="bounded", options={"xatol": 1e-7})
    curve = Curve(name="yeo-johnson", shift=shift, unit=unit, power=float(best.x))
    shaped = curve(points)
    intact = np.isfinite(shaped).all() and 2 * np.count_nonzero(np.diff(shaped)) > np.count_nonzero(np.diff(points))
    return curve if intact else None
