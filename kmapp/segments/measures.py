"""One column by segment: plain group-bys of the original values, weighted if the rows are."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmapp.engine.contingency import cross_counts
from kmapp.io.layout.header import unique_names
from kmapp.phrases import as_written, number, percent
from kmapp.prepare import ColumnPlan, Features
from kmapp.prepare.cells import as_scores
from kmapp.prepare.kinds.geometry import middle_meridian, unwrapped
from kmapp.prepare.roles.answers import YES_NO
from kmapp.segments import weighting
from kmapp.segments.naming.scale_ends import NOTABLE_GAP, ScaleEnd, scale_end
from kmapp.segments.naming.topics import ON_A_CARD, Topics
from kmapp.segments.naming.wording import ColumnName

MOST_LEVELS, MOST_TERMS = 12, 32
DEGREES = "°"
OTHER = "(other)"
PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
P5, P25, MEDIAN, P75, P95 = range(5)  # the lines of `Measure.quantiles`
FIRST_YEAR, LAST_YEAR = 1800, 2100  # a plain number between these is written without a separator


@dataclass(frozen=True, eq=False)
class Measure:
    """A numeric or date column, or one level of a category. Arrays hold a value per cluster, then the overall."""

    name: ColumnName
    fitted: bool
    counts: np.ndarray  # rows with a value
    weights: np.ndarray  # their total weight
    mean: np.ndarray  # for a level, the share that has it
    effect_size: np.ndarray  # per cluster, -1 to 1: the chance that a member is above any row, less that it is below
    quantiles: np.ndarray | None = None  # a line for each of the PERCENTILES
    level: str | None = None
    holders: int = 0  # rows that have the level
    is_yes: bool = False  # the yes of a yes/no column, which then has no other measure
    is_date: bool = False  # values are seconds since 1970
    unit: str = ""
    steps: tuple[tuple[float, str], ...] = ()  # of a scale: each value and its answer, from low to high in meaning
    top: ScaleEnd | None = None  # of a survey's scale
    bottom: ScaleEnd | None = None
    relative: np.ndarray | None = None  # under a view that sets size aside: the value for each row of the table
    is_term: bool = False  # `level` is then a word that the text may use, along with any of the others
    companions: frozenset[str] = frozenset()  # of a fitted number: the columns that rise or fall with it

    @property
    def column(self) -> str:
        return self.name.column

    @property
    def typical(self) -> np.ndarray:
        """The median, or a level's share."""
        return self.mean if self.quantiles is None else self.quantiles[MEDIAN]

    @property
    def title(self) -> str:
        """With the file's own name for the column, unless it is no column of the file."""
        if self.relative is not None:
            return self.heading
        return self.column if self.level is None or self.is_yes else f"{self.column}: {self.level}"

    @property
    def heading(self) -> str:
        """With the column's spoken name."""
        if self.is_term:
            return f"Mentions “{self.level}”"
        return self.name.headed if self.level is None or self.is_yes else self.name.followed_by(self.level)

    @property
    def contrast(self) -> np.ndarray:
        """The effect size against the other segments only (Cliff's delta), so a large segment can stand out too."""
        others = 1 - self.weights[:-1] / (self.weights[-1] or 1)
        return self.effect_size / np.where(others > 1e-12, others, np.inf)

    def telling_end(self, cluster: int) -> ScaleEnd | None:
        """The top of a survey's scale, unless the segment differs only at the bottom, as where hardly anyone agrees."""
        if self.top and self.bottom and abs(self.top.gap(cluster)) < NOTABLE_GAP <= abs(self.bottom.gap(cluster)):
            return self.bottom
        return self.top

    def direction(self, cluster: int) -> int:
        """1 if the segment is high by every reading, -1 if it is low, and 0 if ranks, median and mean disagree.

        In a skewed column a segment can be above the median and still hold less than its share of the total.
        """
        side = int(np.sign(self.effect_size[cluster]))
        if end := self.telling_end(cluster):
            return side if side * end.gap(cluster) * (1 if end is self.top else -1) > 0 else 0
        upwards = side * polarity(self.steps)
        by_mean = upwards * (self.mean[cluster] - self.mean[-1]) > 0
        own, overall = self.typical[[cluster, -1]]
        if own == overall:  # as on a short scale; most members must then be beyond the average
            overall = self.mean[-1]
        return side if by_mean and upwards * (own - overall) > 0 else 0

    @property
    def spread(self) -> np.ndarray:
        """Each cluster's interquartile range, relative to the overall one; NaN where there is none."""
        if self.quantiles is None:
            return np.full(len(self.effect_size), np.nan)
        ranges = self.quantiles[P75] - self.quantiles[P25]
        return ranges[:-1] / (ranges[-1] or np.nan)

    def text(self, value: float) -> str:
        if self.level is not None:
            return percent(value)
        if not np.isfinite(value):
            return number(value)
        if self.steps:
            score, answer = min(self.steps, key=lambda step: abs(step[0] - value))
            return f"“{answer}”" if math.isclose(score, value) else f"{value:.1f} (near “{answer}”)"
        if self.is_date:
            return str(np.datetime64(round(value), "s").astype("datetime64[D]"))
        if self.unit == DEGREES:
            return f"{value:.3f}°"
        return f"{value:.0f}" if self.holds_years else number(value, self.unit)

    def figure(self, at: int) -> str:
        """What is typical of a cluster, or of all at -1. For a survey's scale, the share in its top two steps."""
        return percent(self.top.shares[at]) if self.top else self.text(self.typical[at])

    @property
    def figure_heading(self) -> str:
        """To head a line of `figure`s."""
        return self.name.followed_by(self.top.answer) if self.top else self.heading

    @property
    def holds_years(self) -> bool:
        if self.quantiles is None or self.unit:
            return False
        return bool(self.quantiles[P5, -1] >= FIRST_YEAR and self.quantiles[P95, -1] <= LAST_YEAR)


class Measured(NamedTuple):
    measures: tuple[Measure, ...]
    separation: float  # 0 to 1: the share of the column's variation in rank that lies between segments


def is_categorical(features: Features, column: str) -> bool:
    if features.values[column].dtype.kind not in "ifM":
        return True
    plan = features.plan[column]
    return plan.kind in ("flag", "category") and not (features.encoder.whole_row and plan.role == "fit")


def is_worded_scale(features: Features, column: str) -> bool:
    """Its answers have an order, so it is measured like a number and told in its own words."""
    return bool(features.plan[column].steps)


def polarity(steps: Sequence[tuple[float, str]]) -> int:
    """-1 for a scale whose top has the lowest number. Its effect sizes go by the meaning, its means by the numbers."""
    return -1 if steps and steps[0][0] > steps[-1][0] else 1


def as_numbers(values: pd.Series, scores: Mapping[str, float] | None = None) -> np.ndarray:
    """Answers become their scores, and dates seconds since 1970: by way of microseconds, as nanoseconds end in 2262."""
    if scores and values.dtype.kind not in "bM":
        return as_scores(values, scores)
    if values.dtype.kind == "M":
        moments = values.dt.tz_localize(None).to_numpy("datetime64[us]")
        return (moments - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return values.to_numpy(float, na_value=np.nan)


def level_codes(
    values: pd.Series, weights: np.ndarray | None, value_labels: Mapping[float, str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """A code per row (-1 if it is missing), and the levels as text: the commonest, with the rest pooled."""
    codes, levels = pd.factorize(values, sort=True)
    names = unique_names([(value_labels or {}).get(level) or as_written(level) for level in levels])
    if len(names) <= MOST_LEVELS:
        return codes, names
    kept = np.argsort(-np.bincount(codes + 1, weights)[1:], kind="stable")[: MOST_LEVELS - 1]
    recoded = np.full(len(names) + 1, len(kept))
    recoded[kept], recoded[-1] = np.arange(len(kept)), -1
    return recoded[codes], [*(names[code] for code in kept), OTHER]


def row_values(features: Features, measure: Measure) -> np.ndarray:
    """Per table row: its number, or 1 where it has the level or uses the term; NaN where it is missing."""
    if measure.relative is not None:
        return measure.relative
    if measure.is_term and features.mentions:
        return features.mentions.counts[:, [features.mentions.terms.index(measure.level)]].toarray()[:, 0].clip(0, 1)
    if measure.level is None:
        return as_numbers(features.values[measure.column], features.plan[measure.column].scores)
    labels = features.plan[measure.column].value_labels
    codes, levels = level_codes(features.values[measure.column], weighting.table_weights(features), labels)
    return np.where(codes < 0, np.nan, codes == levels.index(measure.level))


def of_levels(
    name: ColumnName, plan: ColumnPlan, values: pd.Series, segments: np.ndarray, k: int, weights: np.ndarray | None
) -> Measured:
    codes, levels = level_codes(values, weights, plan.value_labels)

    def by_level(weights: np.ndarray | None) -> np.ndarray:
        table = cross_counts(segments, codes, k, weights)[1:, 1:]
        return np.vstack([table, table.sum(axis=0)])

    rows = by_level(None)
    weighed = rows if weights is None else by_level(weights)
    counts, totals = rows.sum(axis=1), weighed.sum(axis=1)
    shares = weighed / np.where(totals > 0, totals, np.nan)[:, None]
    effects, yes = np.nan_to_num(shares[:-1] - shares[-1]), _yes_among(levels, values, plan)
    measures = tuple(
        Measure(
            name,
            plan.role == "fit",
            counts,
            totals,
            shares[:, code],
            effects[:, code],
            level=levels[code],
            holders=int(rows[-1, code]),
            is_yes=code == yes,
        )
        for code in (range(len(levels)) if yes is None else [yes])
    )
    return Measured(measures, _separation_of_shares(totals, shares))


def _yes_among(levels: list[str], values: pd.Series, plan: ColumnPlan) -> int | None:
    """In a column that is coded 1 and 2, neither is a yes unless its label says so."""
    if plan.yes is not None and len(levels) == 2:
        return levels.index(plan.value_labels[plan.yes])
    if len(levels) != 2 or (values.dtype.kind in "if" and levels != ["0", "1"]):
        return None
    return next((code for code, level in enumerate(levels) if YES_NO.get(level.lower())), None)


def of_terms(name: ColumnName, topics: Topics, sizes: np.ndarray, weights: np.ndarray) -> Measured:
    """Each segment's best terms, as many as keep the whole list short enough to read."""
    per_segment = max(ON_A_CARD, MOST_TERMS // len(sizes))
    chosen = list(dict.fromkeys(term for top in topics.top for term in top[:per_segment]))
    chosen = chosen or [int(topics.shares[-1].argmax())]
    counts, totals = np.append(sizes, sizes.sum()), np.append(weights, weights.sum())
    measures = tuple(
        Measure(
            name,
            True,
            counts,
            totals,
            topics.shares[:, term],
            topics.shares[:-1, term] - topics.shares[-1, term],
            level=topics.terms[term],
            holders=int(topics.holders[term]),
            is_term=True,
        )
        for term in chosen
    )
    return Measured(measures, _separation_of_shares(totals, topics.shares[:, chosen]))


def _separation_of_shares(totals: np.ndarray, shares: np.ndarray) -> float:
    between = totals[:-1] @ np.square(np.nan_to_num(shares[:-1] - shares[-1])).sum(axis=1)
    overall = totals[-1] * np.nansum(shares[-1] * (1 - shares[-1]))
    return float(between / overall) if overall else 0.0


def of_numbers(
    name: ColumnName, fitted: bool, values: pd.Series, members: list[np.ndarray], weights: np.ndarray | None, unit: str
) -> Measured:
    numbers = as_numbers(values)
    groups = [weighting.in_order(numbers[rows], _of(weights, rows)) for rows in (*members, np.concatenate(members))]
    counts = np.array([len(ordered) for ordered, _ in groups])
    totals = np.array([len(ordered) if own is None else own.sum() for ordered, own in groups], float)
    mean = np.array([weighting.mean(*group) for group in groups])
    quantiles = np.stack([weighting.quantiles_in_order(*group, PERCENTILES) for group in groups], axis=1)
    distinct, ranks, variation = mid_ranks(*groups[-1])
    effects = np.nan_to_num([weighting.mean(ranks[distinct.searchsorted(some)], own) for some, own in groups[:-1]])
    is_date = values.dtype.kind == "M"
    measure = Measure(name, fitted, counts, totals, mean, effects, quantiles, is_date=is_date, unit=unit)
    return Measured((measure,), float(totals[:-1] @ np.square(effects) / variation) if len(distinct) > 1 else 0.0)


def mid_ranks(ordered: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
    """The distinct values, the mid-rank of each from -1 to 1, and the ranks' sum of squares over all rows."""
    if not len(ordered):
        return ordered, ordered, 0.0
    starts = np.flatnonzero(np.diff(ordered, prepend=np.nan) != 0)
    tied = np.diff(starts, append=len(ordered)) if weights is None else np.add.reduceat(weights, starts)
    ranks = (2 * np.cumsum(tied) - tied) / tied.sum() - 1
    return ordered[starts], ranks, float(tied @ np.square(ranks))


def of_scale(
    name: ColumnName, plan: ColumnPlan, values: pd.Series, members: list[np.ndarray], weights: np.ndarray | None
) -> Measured:
    scored = pd.Series(as_numbers(values, plan.scores))
    (measure,), separation = of_numbers(name, plan.role == "fit", scored, members, weights, "")
    measure = replace(measure, steps=plan.steps, effect_size=polarity(plan.steps) * measure.effect_size)
    if plan.battery or plan.value_labels:
        top, bottom = (scale_end(plan.steps[::way], scored.to_numpy(), members, weights) for way in (1, -1))
        measure = replace(measure, top=top, bottom=bottom)
    return Measured((measure,), separation)


def of_longitudes(
    name: ColumnName, values: pd.Series, members: list[np.ndarray], weights: np.ndarray | None, meridian: float
) -> Measured:
    """Each segment is measured on its own side of the globe, so 179° and -179° average to 180° rather than 0°."""
    degrees = as_numbers(values)
    (measure,), separation = of_numbers(name, True, pd.Series(unwrapped(degrees, meridian)), members, weights, DEGREES)
    groups = [
        (unwrapped(degrees[rows], middle_meridian(degrees[rows])), _of(weights, rows))
        for rows in (*members, np.concatenate(members))
    ]
    mean = np.array([weighting.mean(*group) for group in groups])
    quantiles = np.stack([weighting.quantiles(*group, PERCENTILES) for group in groups], axis=1)
    return Measured((replace(measure, mean=unwrapped(mean, 0), quantiles=unwrapped(quantiles, 0)),), separation)


def _of(weights: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if weights is None else weights[rows]
