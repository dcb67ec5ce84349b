"""Each segment in the user's own units: measured on the original values, never from centres turned back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmapp.engine.compiled.threads import each
from kmapp.engine.silhouette import cluster_members
from kmapp.phrases import count, percent
from kmapp.prepare import Features
from kmapp.progress import report
from kmapp.segments import measures, weighting
from kmapp.segments.correlations import companions
from kmapp.segments.measures import DEGREES, Measure, Measured, is_categorical, is_worded_scale
from kmapp.segments.naming.colours import Palette, palette
from kmapp.segments.naming.places import Places, places
from kmapp.segments.naming.portraits import EMPTY, Portrait, Trait
from kmapp.segments.naming.questions import named_columns
from kmapp.segments.naming.shapes import shape_portraits
from kmapp.segments.naming.topics import Topics, topics
from kmapp.segments.naming.wording import ColumnName
from kmapp.segments.relative import Relative, relative_columns
from kmapp.settings.shaping import DataKind

_WORK_PER_ROW = 50  # of describing a column, as the thread pool counts work


@dataclass(frozen=True, eq=False)
class Profiles:
    sizes: np.ndarray  # rows per cluster
    weights: np.ndarray  # their total weight: the sizes again, if rows are not weighted
    squared_weights: np.ndarray
    weight_column: str | None
    names: dict[str, ColumnName]
    by_column: dict[str, tuple[Measure, ...]]
    separation: dict[str, float]  # 0 to 1, best first: the share of a column's variation in rank between segments
    kind: DataKind = "table"
    particulars: Topics | Places | Palette | None = None
    portraits: tuple[Portrait, ...] = ()  # where the kind of data has words of its own
    relative: tuple[Measure, ...] = ()  # fitted columns as a view sees them that sets size aside; the best first
    kept_colors: tuple[str, ...] = ()  # after a merge or a split, when colours no longer follow the numbers

    @property
    def shares(self) -> np.ndarray:
        return self.weights / self.weights.sum()

    @property
    def effective_rows(self) -> np.ndarray:
        """Kish's effective sample size of each cluster, then of all."""
        totals, squares = (np.append(sums, sums.sum()) for sums in (self.weights, self.squared_weights))
        return weighting.effective_rows(totals, squares)

    @property
    def weighting_note(self) -> str:
        """What to tell the reader of weighted figures; empty if they are not."""
        if not self.weight_column:
            return ""
        return (
            f"Shares, averages and medians are weighted by '{self.weight_column}'; counts of rows are not. "
            f"n = {self.sizes.sum():,}, effective n = {self.effective_rows[-1]:,.0f} (Kish)."
        )

    @property
    def colors(self) -> tuple[str, ...]:
        """Segments of pixels have colours of their own. With none, segments are coloured by number when drawn."""
        if not isinstance(self.particulars, Palette):
            return self.kept_colors
        return tuple(map(self.particulars.code, range(len(self.sizes))))

    def size_text(self, cluster: int, between: str = " · ") -> str:
        rows, share = count(int(self.sizes[cluster]), "row"), percent(self.shares[cluster])
        return f"{rows}{between}{share} weighted" if self.weight_column else f"{rows}{between}{share}"

    def is_mostly_known(self, column: str) -> bool:
        """A column that most rows lack speaks for few, and differs between segments by chance."""
        return any(2 * measure.counts[-1] >= self.sizes.sum() for measure in self.by_column[column][:1])

    def measures(self, fitted: bool | None = None) -> list[Measure]:
        """Those of the columns that separate best come first, but after all that are mostly known."""
        columns = sorted(self.separation, key=self.is_mostly_known, reverse=True)
        ranked = (measure for column in columns for measure in self.by_column[column])
        return [measure for measure in ranked if fitted in (None, measure.fitted)]

    def telling(self, fitted: bool) -> list[Measure]:
        """Like `measures`, but a column that was fitted relative to the rest of its row is measured that way."""
        if not fitted:
            return self.measures(False)
        replaced = {measure.column for measure in self.relative}
        return [*self.relative, *(measure for measure in self.measures(True) if measure.column not in replaced)]

    def measure_of(self, trait: Trait) -> Measure:
        candidates = self.relative if trait.relative else self.by_column[trait.column]
        return next(one for one in candidates if one.column == trait.column and trait.level in (None, one.level))

    def listed(self) -> list[Measure]:
        """For a table of them all."""
        return [*self.relative, *self.measures(True), *self.measures(False)]


def profile(features: Features, segments: np.ndarray, k: int, units: dict[str, str]) -> Profiles:
    """`segments` has a cluster, or -1, for every table row. "Overall" means every clustered row."""
    members, weights = cluster_members(segments, k), weighting.table_weights(features)
    sizes = np.array([len(rows) for rows in members])
    totals = squares = sizes.astype(float)
    if weights is not None:
        totals, squares = (np.bincount(segments + 1, sums, k + 1)[1:] for sums in (weights, np.square(weights)))
    columns, names = [*features.fitted, *features.described], named_columns(features.plan)
    series = [features.values[column] for column in columns]
    particulars = _particulars(features, segments, members, weights)

    def describe(position: int) -> Measured:
        report("Describing the segments", position / len(columns))
        column, values = columns[position], series[position]
        name, fitted = names[column], features.plan[column].role == "fit"
        if isinstance(particulars, Topics) and fitted:
            return measures.of_terms(name, particulars, sizes, totals)
        if isinstance(particulars, Places) and column == particulars.columns[1]:
            return measures.of_longitudes(name, values, members, weights, particulars.meridian)
        if is_worded_scale(features, column):
            return measures.of_scale(name, features.plan[column], values, members, weights)
        if is_categorical(features, column):
            return measures.of_levels(name, features.plan[column], values, segments, k, weights)
        unit = DEGREES if fitted and features.kind == "geo" else units.get(column, "")
        return measures.of_numbers(name, fitted, values, members, weights, unit)

    found = dict(zip(columns, each(describe, range(len(columns)), _WORK_PER_ROW * len(segments)), strict=True))
    ranked = sorted(columns, key=lambda column: -round(found[column].separation, 12))
    portraits: tuple[Portrait, ...] = ()
    if features.kind == "series":
        portraits = shape_portraits(features, members, units.get(columns[0], ""))
    elif particulars:
        portraits = tuple(particulars.portrait(cluster) if size else EMPTY for cluster, size in enumerate(sizes))
    by_column = {column: found[column].measures for column in columns}
    if not portraits:
        numbers = [one for column in ranked for one in by_column[column] if one.fitted and one.level is None]
        for column, others in companions(features, numbers).items():
            by_column[column] = (replace(by_column[column][0], companions=others),)
    return Profiles(
        sizes=sizes,
        weights=totals,
        squared_weights=squares,
        weight_column=None if weights is None else features.weight_column,
        names=names,
        by_column=by_column,
        separation={column: found[column].separation for column in ranked},
        kind=features.kind,
        particulars=particulars,
        portraits=portraits,
        relative=_relative(relative_columns(features, names, units), members, weights),
    )


def _relative(columns: list[Relative], members: list[np.ndarray], weights: np.ndarray | None) -> tuple[Measure, ...]:
    found = [
        (measures.of_numbers(name, True, pd.Series(values), members, weights, unit), values)
        for name, values, unit in columns
    ]
    found.sort(key=lambda pair: -round(pair[0].separation, 12))
    return tuple(replace(measured.measures[0], relative=values) for measured, values in found)


def _particulars(
    features: Features, segments: np.ndarray, members: list[np.ndarray], weights: np.ndarray | None
) -> Topics | Places | Palette | None:
    if features.mentions:
        return topics(features.fitted[0], features.mentions, members, weights)
    if features.kind == "image":
        return palette(features, segments, len(members))
    return places(features, members) if features.kind == "geo" else None


def size_lines(profiles: Profiles) -> dict[str, np.ndarray]:
    """What heads a table of profiles: a value per cluster, then the overall."""
    rows = np.append(profiles.sizes, profiles.sizes.sum())
    if not profiles.weight_column:
        return {"Rows": rows}
    return {"Rows (unweighted)": rows, "Effective n (Kish)": profiles.effective_rows}


def profile_table(profiles: Profiles, titles: tuple[str, ...], statistic: str = "median") -> pd.DataFrame:
    """As text: a line per measure, a column per segment. Levels are always shares."""
    lines = [(name, [f"{size:,.0f}" for size in sizes]) for name, sizes in size_lines(profiles).items()]
    if profiles.weight_column:
        lines.insert(0, ("Share (weighted)", [percent(share) for share in (*profiles.shares, 1)]))
    for measure in profiles.listed():
        if statistic == "median":
            lines.append((measure.figure_heading, [measure.figure(at) for at in range(len(titles) + 1)]))
        else:
            lines.append((measure.heading, [measure.text(value) for value in measure.mean]))
    return pd.DataFrame([cells for _, cells in lines], [name for name, _ in lines], [*titles, "Overall"])
