"""What the business wants more or less of, by segment: its rate or average, its lift and a 95% interval."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmapp.lexicon import naming as words
from kmapp.phrases import percent
from kmapp.prepare import Features
from kmapp.prepare.roles.plan import OUTCOME
from kmapp.segments import significance, weighting
from kmapp.segments.correlations import MOST_COLUMNS, MOST_ROWS
from kmapp.segments.measures import OTHER, Measure, row_values
from kmapp.segments.profiles import Profiles
from kmapp.segments.significance import Sums
from kmapp.segments.traits import is_outcome, ratings

_LEVEL = 0.05  # of the intervals, and of the test that any segment differs
_COPY, _FEWEST_TO_COPY = 0.95, 30  # a correlation, and the rows that it takes
_SYMBOL = 2  # letters: a name as short as "y" is quoted


@dataclass(frozen=True, eq=False)
class Outcome:
    """Arrays hold a value per cluster, then the overall."""

    measure: Measure
    marked: bool  # by the user; otherwise it only looks like an outcome
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    differs: bool  # between segments, by more than chance
    copies: tuple[str, ...] = ()  # fitted columns that all but repeat it, which makes any difference circular

    @property
    def is_share(self) -> bool:
        return _is_share(self.measure)

    @property
    def name(self) -> str:
        """Within a sentence: "churn rate", "average spend"."""
        measure, said = self.measure, self.measure.name.spoken
        is_event = measure.level is not None and (measure.is_yes or is_outcome(measure))
        said = re.sub(words.EVENTS, r"\1", re.sub(words.MARKERS, "", said) if is_event else said)
        if len(said) <= _SYMBOL or measure.name.is_statement:
            said = f"“{said}”"
        if measure.top:
            return f"share who {measure.top.words} on {said}"
        if measure.level is None:
            return said if said.startswith("average") else f"average {said}"
        if not is_event:
            return f"share with {said} “{measure.level}”"
        return f"share {said}" if said.endswith("ed") else f"{said} rate"

    def text(self, value: float) -> str:
        return percent(value) if self.is_share else self.measure.text(value)

    def interval(self, at: int) -> str:
        """Empty for a single row, which has no spread."""
        return f"{self.text(self.low[at])} to {self.text(self.high[at])}" if np.isfinite(self.low[at]) else ""

    def lift(self, cluster: int) -> str:
        """The segment's figure over the overall one, as "2.4×". Empty where a ratio would mean nothing."""
        measure = self.measure
        has_no_zero = not self.is_share and (measure.is_date or measure.holds_years or measure.steps)
        if has_no_zero or not self.values[-1] > 0 or (self.values < 0).any() or np.isnan(self.values[cluster]):
            return ""
        ratio = self.values[cluster] / self.values[-1]
        return f"{ratio:.2f}×" if 0 < ratio < 0.1 else f"{ratio:.1f}×"


def likely_outcomes(features: Features, profiles: Profiles) -> list[str]:
    """Described columns that are named like an outcome. A bare name such as "y" counts for a yes or a no."""
    rated = ratings(profiles)

    def looks_like_one(measure: Measure) -> bool:
        named_so = is_outcome(measure) or (measure.is_yes and features.plan[measure.column].decision == OUTCOME)
        named_so = named_so or measure in rated
        return named_so or (measure.is_yes and measure.name.spoken.lower() in words.BARE_OUTCOMES)

    return list(dict.fromkeys(m.column for m in profiles.measures(False) if looks_like_one(m) and not m.is_date))


def outcomes(features: Features, profiles: Profiles, segments: np.ndarray) -> tuple[Outcome, ...]:
    """Those that the user marked, or else the likely ones."""
    marked = [name for name in features.described if features.plan[name].outcome]
    found = []
    for column in marked or likely_outcomes(features, profiles):
        if measures := [one for one in profiles.by_column[column] if one.level != OTHER and one.counts[-1]]:
            found.append(_outcome(features, _of_interest(measures, profiles.shares), segments, bool(marked)))
    return tuple(replace(one, copies=_copies(features, profiles, one.measure)) for one in found)


def _copies(features: Features, profiles: Profiles, outcome: Measure) -> tuple[str, ...]:
    """Such as a model's prediction, left in the table. By Pearson's correlation, since ranks blur a yes or no."""
    rows = features.rows[features.order[:MOST_ROWS]]
    cells, fitted = pd.Series(row_values(features, outcome)[rows]), profiles.measures(True)[:MOST_COLUMNS]
    with np.errstate(invalid="ignore", divide="ignore"):  # where either is constant
        alike = [cells.corr(pd.Series(row_values(features, one)[rows]), min_periods=_FEWEST_TO_COPY) for one in fitted]
    return tuple(dict.fromkeys(one.column for one, own in zip(fitted, alike, strict=True) if abs(own) >= _COPY))


def _is_share(measure: Measure) -> bool:
    return measure.level is not None or measure.top is not None


def _of_interest(measures: list[Measure], shares: np.ndarray) -> Measure:
    """Of two levels the rarer, which is the event; of more, the one that differs most between segments."""
    if len(measures) <= 2:
        return min(measures, key=lambda measure: measure.mean[-1])
    return max(measures, key=lambda measure: round(float(np.square(measure.effect_size) @ shares), 12))


def _outcome(features: Features, measure: Measure, segments: np.ndarray, marked: bool) -> Outcome:
    cells, weights, k = row_values(features, measure), weighting.table_weights(features), len(measure.effect_size)
    known = np.isfinite(cells) & (segments >= 0)
    cells, clusters = cells[known], segments[known]
    weights = np.ones(len(cells)) if weights is None else weights[known]
    base = Sums(np.bincount(clusters, weights, k), np.bincount(clusters, np.square(weights), k))
    rows = base.with_overall().effective
    values = measure.top.shares if measure.top else measure.mean
    if _is_share(measure):
        holds = np.isin(cells, measure.top.values) if measure.top else cells
        p = significance.of_shares(np.bincount(clusters, weights * holds, k), base)
        low, high = _wilson(values, rows)
    else:
        centred = cells - values[-1]  # or large numbers would lose their variance to rounding
        totals, squares = (np.bincount(clusters, weights * centred**power, k) for power in (1, 2))
        p = significance.of_means(totals, squares, base)
        margin = _margin(base.averages(squares) - np.square(base.averages(totals)), rows)
        low, high = values - margin, values + margin
    return Outcome(measure, marked, values, low, high, differs=bool((p * k < _LEVEL).any()))


def _wilson(shares: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import ndtri

    pull = ndtri(1 - _LEVEL / 2) ** 2 / np.where(rows > 0, rows, np.nan)
    middle = (shares + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * (shares * (1 - shares)).clip(0) + pull**2 / 4) / (1 + pull)
    return (middle - margin).round(12).clip(0, 1), (middle + margin).round(12).clip(0, 1)


def _margin(variances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Half of Student's interval, from variances that were divided by n."""
    from scipy.special import stdtrit

    freedom = np.where(rows.round(9) >= 2, rows - 1, np.nan)
    return stdtrit(freedom, 1 - _LEVEL / 2) * np.sqrt(variances.clip(0) / freedom)
