"""The transforms that tame a skewed column, and how their parameters are found."""

from typing import Literal

import numpy as np

from kmapp.errors import InputError
from kmapp.phrases import number
from kmapp.prepare.encoding.distribution import Distribution
from kmapp.settings.base import Record
from kmapp.settings.preparation import Transform

LOG1P_FLOOR = -1 + 1e-9  # a new row below the domain lands far to the left, where it is seen as unusual
STRONG_SKEW, SLIGHT_SKEW = 1.0, 0.5
TWO_MODES = 0.75  # of the variance, explained by one cut
VALLEY_BINS, FEWEST_IN_MODE, LEAST_MODE_SHARE = 8, 5, 0.015
POWER_LIMIT = 8.0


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


def curve_for(name: str, column: Distribution, transform: Transform) -> Curve | None:
    """None leaves the column as it is."""
    if transform == "log1p":
        if column.values[0] <= -1:
            raise InputError(
                f"log1p needs values above -1, and '{name}' goes down to {number(column.values[0])}. "
                "Choose the auto or Yeo-Johnson transform for that column.",
                code="log-of-negative",
                column=name,
                option="transforms",
            )
        return Curve(name="log1p")
    if transform == "auto":
        return _signed_log(column)
    return _yeo_johnson(column) if transform == "yeo-johnson" else None


def _signed_log(column: Distribution) -> Curve | None:
    """Free of units, and kept only where it at least halves a strong skew."""
    points, weights = column.condensed.values, column.condensed.weights
    before = abs(skewness(points, weights))
    if before <= STRONG_SKEW:
        return None
    low, high = column.trimmed_range(100)
    if low < high and abs(skewness(points.clip(low, high), weights)) < SLIGHT_SKEW:
        return None  # a few far rows beside an even bulk: a logarithm would bend the bulk and hide those rows
    # A logarithm is steepest at zero. Where the bulk lies across zero, only a gentle one leaves it in one piece.
    steep, gentle = _typical_size(column) / 4, _typical_size(column) * 4
    across_zero = column.quantile(0.05) < -steep and steep < column.quantile(0.95)
    curve = Curve(name="signed-log", unit=gentle if across_zero else steep)
    shaped = curve(points)
    if abs(skewness(shaped, weights)) > before / 2:
        return None
    # The skew may be a second mode. A logarithm would smear that and, around zero, tear the first mode in two.
    apart = _two_way_split(points, weights)
    harmful = low < 0 or apart > _two_way_split(shaped, weights)
    return None if (across_zero or (apart > TWO_MODES and harmful)) and _has_valley(column) else curve


def _typical_size(column: Distribution) -> float:
    """The median of |x| where x is not 0."""
    values, weights = column.values, column.weights
    sized = slice(values.searchsorted(0, "right"), None) if values[0] >= 0 else values != 0
    weights = None if weights is None else weights[sized]
    sizes = Distribution(values[sized], weights) if values[0] >= 0 else Distribution.of(np.abs(values[sized]), weights)
    return sizes.quantile(0.5)


def _two_way_split(points: np.ndarray, weights: np.ndarray | None) -> float:
    """The largest share of the variance that one cut through ascending points explains (Otsu)."""
    mean, sd = mean_and_sd(points, weights)
    shares = np.full(len(points), 1 / len(points)) if weights is None else weights / weights.sum()
    below, pull = np.cumsum(shares)[:-1], np.cumsum(shares * (points - mean) / sd)[:-1]
    return float((pull**2 / (below * (1 - below))).max())


def _has_valley(column: Distribution) -> bool:
    """Whether a thin stretch lies between the bulk and a second, compact group of rows."""
    edges = np.linspace(*column.trimmed_range(200), VALLEY_BINS + 1)[1:-1]
    counts = np.diff(column.values.searchsorted(edges), prepend=0, append=len(column))
    lower_peak = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    is_mode = lower_peak >= max(FEWEST_IN_MODE, LEAST_MODE_SHARE * len(column))
    return bool((is_mode & (3 * counts < lower_peak)).any())


def _yeo_johnson(column: Distribution) -> Curve | None:
    """Maximum likelihood (Yeo and Johnson, 2000) on z-scores: on raw years the best power flattens the column."""
    from scipy.optimize import minimize_scalar

    points, weights = column.condensed.values, column.condensed.weights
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
