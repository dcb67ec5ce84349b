"""Each segment in the user's own units: plain group-bys of the original values, never centres turned back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import each
from kmapp.engine.contingency import cross_counts
from kmapp.engine.silhouette import cluster_members
from kmapp.lexicon.answers import YES_NO
from kmapp.phrases import as_written, number, percent
from kmapp.prepare import Features
from kmapp.prepare.kinds.geometry import middle_meridian, unwrapped
from kmapp.progress import report
from kmapp.segments.naming.colours import Palette, palette
from kmapp.segments.naming.places import Places, places
from kmapp.segments.naming.portraits import EMPTY, Portrait
from kmapp.segments.naming.shapes import shape_portraits
from kmapp.segments.naming.topics import Topics, topics
from kmapp.settings.shaping import DataKind

MOST_LEVELS, MOST_TERMS = 12, 32
DEGREES = "°"
OTHER = "(other)"


@dataclass(frozen=True, eq=False)
class Measure:
    """A numeric or date column, or one level of a category. Arrays hold a value per cluster, then the overall."""

    column: str
    fitted: bool
    counts: np.ndarray  # rows with a value
    mean: np.ndarray  # for a level, the share of those rows that have it
    effect_size: np.ndarray  # per cluster, -1 to 1: the chance that a member is above any row, less that it is below
    quantiles: np.ndarray | None = None  # (5, k + 1): the 5th, 25th, 50th, 75th and 95th percentiles
    level: str | None = None
    is_yes: bool = False  # the yes of a yes/no column, which then has no other measure
    is_date: bool = False  # values are seconds since 1970
    unit: str = ""
    is_term: bool = False  # `level` is then a word that the text may use, along with any of the others

    @property
    def typical(self) -> np.ndarray:
        """The median, or a level's share."""
        return self.mean if self.quantiles is None else self.quantiles[2]

    @property
    def title(self) -> str:
        return self.column if self.level is None or self.is_yes else f"{self.column}: {self.level}"

    @property
    def contrast(self) -> np.ndarray:
        """The effect size against the other segments only (Cliff's delta), so a large segment can stand out too."""
        others = 1 - self.counts[:-1] / max(self.counts[-1], 1)
        return self.effect_size / np.where(others > 0, others, np.inf)

    def text(self, value: float) -> str:
        if self.level is not None:
            return percent(value)
        if self.is_date and np.isfinite(value):
            return str(np.datetime64(round(value), "s").astype("datetime64[D]"))
        if self.unit == DEGREES and np.isfinite(value):
            return f"{value:.3f}°"
        years = self.quantiles is not None and 1800 <= self.quantiles[0, -1] <= self.quantiles[4, -1] <= 2100
        return f"{value:.0f}" if years and np.isfinite(value) and not self.unit else number(value, self.unit)


@dataclass(frozen=True, eq=False)
class Profiles:
    sizes: np.ndarray
    by_column: dict[str, tuple[Measure, ...]]
    separation: dict[str, float]  # 0 to 1, best first: the share of a column's variation in rank between segments
    kind: DataKind = "table"
    particulars: Topics | Places | Palette | None = None
    portraits: tuple[Portrait, ...] = ()  # where the kind of data has words of its own

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / self.sizes.sum()

    def measures(self, fitted: bool | None = None) -> list[Measure]:
        """Those of the columns that separate best come first."""
        ranked = (measure for column in self.separation for measure in self.by_column[column])
        return [measure for measure in ranked if fitted in (None, measure.fitted)]


def profile(features: Features, segments: np.ndarray, k: int, units: dict[str, str]) -> Profiles:
    """`segments` has a cluster, or -1, for every table row. "Overall" means every clustered row."""
    members, columns = cluster_members(segments, k), [*features.fitted, *features.described]
    series = [features.values[column] for column in columns]
    particulars = _particulars(features, segments, members)

    def describe(position: int) -> tuple[tuple[Measure, ...], float]:
        report("Describing the segments", position / len(columns))
        column, values = columns[position], series[position]
        fitted = position < len(features.fitted)
        if isinstance(particulars, Topics) and fitted:
            return _terms(particulars, members)
        if isinstance(particulars, Places) and column == particulars.columns[1]:
            return _longitudes(values, members, particulars)
        if is_categorical(features, column):
            return _levels(values, segments, k, fitted)
        return _numbers(
            values, members, fitted, DEGREES if fitted and features.kind == "geo" else units.get(column, "")
        )

    found = dict(zip(columns, each(describe, range(len(columns)), 50 * len(segments)), strict=True))
    separation = {column: found[column][1] for column in sorted(columns, key=lambda column: -found[column][1])}
    portraits = tuple(particulars.portrait(at) if len(members[at]) else EMPTY for at in range(k)) if particulars else ()
    if features.kind == "series":
        portraits = shape_portraits(features, members, units.get(columns[0], ""))
    sizes, by_column = np.array([len(rows) for rows in members]), {name: found[name][0] for name in columns}
    return Profiles(sizes, by_column, separation, features.kind, particulars, portraits)


def _particulars(
    features: Features, segments: np.ndarray, members: list[np.ndarray]
) -> Topics | Places | Palette | None:
    if features.mentions:
        return topics(features.fitted[0], features.mentions, members)
    if features.kind == "image":
        return palette(features, segments, len(members))
    return places(features, members) if features.kind == "geo" else None


def _terms(found: Topics, members: list[np.ndarray]) -> tuple[tuple[Measure, ...], float]:
    """Each segment's best terms, as many as keep the whole list short enough to read."""
    sizes, each_one = [len(rows) for rows in members], max(2, MOST_TERMS // len(members))
    chosen = list(dict.fromkeys(at for top in found.top for at in top[:each_one])) or [int(found.shares[-1].argmax())]
    counts, shares = np.array([*sizes, sum(sizes)]), found.shares[:, chosen]
    effect_size = shares[:-1] - shares[-1]
    measures = tuple(
        Measure(found.column, True, counts, shares[:, at], effect_size[:, at], level=found.terms[term], is_term=True)
        for at, term in enumerate(chosen)
    )
    return measures, _separation(counts, shares, effect_size)


def _longitudes(values: pd.Series, members: list[np.ndarray], found: Places) -> tuple[tuple[Measure, ...], float]:
    """Each segment is measured on its own side of the globe, so 179° and -179° average to 180° rather than 0°."""
    degrees = as_numbers(values)
    (measure,), separation = _numbers(
        pd.Series(unwrapped(degrees, found.meridian), name=values.name), members, True, DEGREES
    )
    groups = [
        np.sort(unwrapped(degrees[rows], middle_meridian(degrees[rows])))
        for rows in (*members, np.concatenate(members))
    ]
    mean = np.array([group.mean() if len(group) else np.nan for group in groups])
    quantiles = np.stack([_quantiles(group) for group in groups], axis=1)
    return (replace(measure, mean=unwrapped(mean, 0), quantiles=unwrapped(quantiles, 0)),), separation


def row_values(features: Features, measure: Measure) -> np.ndarray:
    """Per table row: its number, or 1 where it has the level or uses the term; NaN for a gap."""
    if measure.is_term and features.mentions:
        return features.mentions.counts[:, [features.mentions.terms.index(measure.level)]].toarray()[:, 0].clip(0, 1)
    if measure.level is None:
        return as_numbers(features.values[measure.column])
    codes, levels = level_codes(features.values[measure.column])
    return np.where(codes < 0, np.nan, codes == levels.index(measure.level))


def is_categorical(features: Features, column: str) -> bool:
    coded = features.plan[column].kind in ("flag", "category")
    return features.values[column].dtype.kind not in "ifM" or (
        coded and not (features.encoder.whole_row and column in features.fitted)
    )


def as_numbers(values: pd.Series) -> np.ndarray:
    if values.dtype.kind == "M":
        values = (values.dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds()
    return values.to_numpy(float, na_value=np.nan)


def level_codes(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A code per row (-1 for a gap), and the levels as text: the commonest, with the rest pooled."""
    codes, levels = pd.factorize(values, sort=True)
    names = list(map(as_written, levels))
    if len(names) <= MOST_LEVELS:
        return codes, names
    kept = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[: MOST_LEVELS - 1]
    recoded = np.full(len(names) + 1, len(kept))
    recoded[kept], recoded[-1] = np.arange(len(kept)), -1
    return recoded[codes], [*(names[code] for code in kept), OTHER]


def _levels(values: pd.Series, segments: np.ndarray, k: int, fitted: bool) -> tuple[tuple[Measure, ...], float]:
    codes, names = level_codes(values)
    table = cross_counts(segments, codes, k)[1:, 1:]
    table = np.vstack([table, table.sum(axis=0)])
    counts = table.sum(axis=1)
    shares = table / np.where(counts > 0, counts, np.nan)[:, None]
    effect_size = np.nan_to_num(shares[:-1] - shares[-1])
    yes = [code for code, name in enumerate(names) if YES_NO.get(name.lower())] if len(names) == 2 else []
    if values.dtype.kind in "if" and names != ["0", "1"]:
        yes = []
    measures = tuple(
        Measure(
            str(values.name), fitted, counts, shares[:, code], effect_size[:, code], level=names[code], is_yes=bool(yes)
        )
        for code in yes[:1] or range(len(names))
    )
    return measures, _separation(counts, shares, effect_size)


def _separation(counts: np.ndarray, shares: np.ndarray, effect_size: np.ndarray) -> float:
    spread = counts[-1] * np.nansum(shares[-1] * (1 - shares[-1]))
    return float(counts[:-1] @ np.square(effect_size).sum(axis=1) / spread) if spread else 0.0


def _numbers(
    values: pd.Series, members: list[np.ndarray], fitted: bool, unit: str
) -> tuple[tuple[Measure, ...], float]:
    numbers = as_numbers(values)
    groups = [np.sort(numbers[rows]) for rows in members]
    groups = [group[: np.searchsorted(group, np.nan)] for group in groups]  # gaps sort last
    everyone = np.sort(np.concatenate(groups))
    groups.append(everyone)
    counts = np.array([len(group) for group in groups])
    mean = np.array([group.mean() if len(group) else np.nan for group in groups])
    quantiles = np.stack([_quantiles(group) for group in groups], axis=1)
    starts = np.flatnonzero(np.diff(everyone, prepend=np.nan) != 0)
    ties = np.diff(starts, append=len(everyone))
    ranks, levels = (2 * starts + ties) / max(len(everyone), 1) - 1, everyone[starts]  # mid-ranks, from -1 to 1
    effect_size = np.array(
        [ranks[np.searchsorted(levels, group)].mean() if len(group) else 0.0 for group in groups[:-1]]
    )
    spread = float((ties * np.square(ranks)).sum())
    is_date = values.dtype.kind == "M"
    measure = Measure(str(values.name), fitted, counts, mean, effect_size, quantiles, is_date=is_date, unit=unit)
    return (measure,), float(counts[:-1] @ np.square(effect_size) / spread) if spread else 0.0


def _quantiles(ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.full(5, np.nan)
    below, beyond = np.divmod(np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * (len(ordered) - 1), 1)
    low, high = ordered[below.astype(int)], ordered[np.minimum(below.astype(int) + 1, len(ordered) - 1)]
    return low + beyond * (high - low)


def profile_table(profiles: Profiles, names: tuple[str, ...], statistic: str = "median") -> pd.DataFrame:
    """As text: a row per measure, a column per segment. Levels are always shares."""
    measures = [*profiles.measures(True), *profiles.measures(False)]
    cells = [[m.text(value) for value in (m.typical if statistic == "median" else m.mean)] for m in measures]
    sizes = [f"{size:,}" for size in (*profiles.sizes, profiles.sizes.sum())]
    return pd.DataFrame([sizes, *cells], ["Rows", *(m.title for m in measures)], [*names, "Overall"])
