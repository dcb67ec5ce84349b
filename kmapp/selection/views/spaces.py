"""Each view of a sample of the prepared rows. A function returns None where its view has no meaning.

`features` is of the sampled rows alone, in the sample's order.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kmapp.prepare import Encoder, Features, NumberColumn
from kmapp.prepare.encoding.encoder import EncodedColumn, LinearMap
from kmapp.prepare.encoding.estimate import reader_for
from kmapp.prepare.encoding.transforms import Curve
from kmapp.selection.sample import MOST_DIMENSIONS, Sample, dequantised
from kmapp.selection.valleys import Halves, fitted_rows, squared_distances
from kmapp.selection.views.learning import Learned
from kmapp.settings.preparation import Preparation, ViewName

CATEGORY_WEIGHT = 2**0.5  # an even yes/no column then counts as much as a measurement

_LEAST_CORRELATION, _LEAST_Z = 0.15, 3.0
_SMALLEST_BLOCK = 3  # columns that can have a mix or a level
_CARRIES = 0.25  # a column carries the groups if they explain this much as they do of the best column
_MOST_KEPT = 2 / 3  # of the columns, or the subset is hardly another view


@dataclass(frozen=True, eq=False)
class View:
    name: ViewName
    X: np.ndarray  # the sampled rows in this view
    smooth: np.ndarray  # the same, dequantised
    columns: tuple[str, ...] = ()  # those that it keeps, adds or compares with each other
    encoder: Encoder | None = None  # for a view that maps the columns
    learned: bool = False  # from the first half of the sample, which is then no evidence

    @cached_property
    def halves(self) -> Halves:
        return Halves(self.smooth, self.learned)

    def labels(self, k: int) -> np.ndarray | None:
        """Of the sample, by a quick k-means; None if it is too small for that k."""
        centers = self.halves.centers(k)
        return None if centers is None else squared_distances(self.X, centers).argmin(axis=1)


def plain(sample: Sample) -> View:
    narrow = sample.narrowed()
    return View("plain", narrow.X, narrow.smooth)


def with_categories(features: Features, sample: Sample, preparation: Preparation) -> View | None:
    """The categories and flags that only describe, but for outcomes and the like, beside the measurements."""
    plan = features.plan
    spare = [name for name in features.described if plan[name].spare and plan[name].automatic]
    spare = [name for name in spare if plan[name].kind != "number"]
    if not spare:
        return None
    cells = features.values
    readers = (reader_for(name, cells[name], replace(plan[name], encoding="category"), preparation) for name in spare)
    varied = tuple(reader.changed(weight=CATEGORY_WEIGHT) for reader in readers if len(reader.names) > 1)
    if not varied or sum(len(reader.names) for reader in varied) > MOST_DIMENSIONS:
        return None
    if not (related := _related(Encoder(columns=varied), cells, sample)):
        return None
    encoder = Encoder(columns=related)
    one_hot = encoder.apply(cells)
    X, smooth = np.hstack([sample.X, one_hot]), np.hstack([sample.smooth, dequantised(one_hot, encoder.names)])
    return View("categories", X, smooth, tuple(reader.source for reader in related), encoder)


def _related(categories: Encoder, cells: pd.DataFrame, sample: Sample) -> tuple[EncodedColumn, ...]:
    """The categories that go with some other column. One that goes with none could only split the rows by itself."""
    X = np.hstack([categories.apply(cells), sample.X])
    sources = np.array([*categories.sources, *sample.sources], object)
    X -= X.mean(axis=0)
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    strongest = np.where(sources[:, None] == sources, 0, np.abs(X.T @ X)).max(axis=1)
    related = set(sources[strongest >= max(_LEAST_CORRELATION, _LEAST_Z / np.sqrt(len(X)))])
    return tuple(column for column in categories.columns if column.source in related)


def by_mix(features: Features, sample: Sample) -> View | None:
    """Each amount against the geometric mean of the row's amounts (Aitchison's centred log-ratio)."""
    cells = features.values
    logged = {}
    for column, values in zip(features.encoder.columns, features.encoder.read(cells), strict=True):
        if isinstance(column, NumberColumn) and features.plan[column.source].kind == "number":
            known = values[np.isfinite(values)]
            if known.max(initial=0) > 0 and known.min() >= 0:
                small = float(np.quantile(known[known > 0], 0.01))
                curve = Curve(name="signed-log", unit=small if known.min() == 0 else small / 10)
                logged[column.source] = column.changed(curve=curve, bounds=None, center=0.0, scale=1.0, weight=1.0)
    if not _is_block(logged, features):
        return None
    encoder = features.encoder.changed(columns=[logged.get(one.source, one) for one in features.encoder.columns])
    logs = replace(sample, X=encoder.apply(cells))
    block = np.isin(encoder.sources, list(logged))
    return _against_own_mean("mix", encoder, logs, block) if _grow_together(logs.X[:, block]) else None


def by_level(features: Features, sample: Sample) -> View | None:
    """Each rating against the mean of the row's ratings, which sets aside how generously a person rates."""
    numbers = [column for column in features.encoder.columns if isinstance(column, NumberColumn)]
    ratings = {column.source: column for column in numbers if features.plan[column.source].kind == "rating"}
    block = np.isin(features.encoder.sources, list(ratings))
    if not _is_block(ratings, features) or not _grow_together(sample.X[:, block]):
        return None
    steps = np.array([column.scale / column.weight for column in ratings.values()])
    return _against_own_mean("level", features.encoder, sample, block, steps)


def _is_block(columns: dict[str, NumberColumn], features: Features) -> bool:
    return len(columns) >= max(_SMALLEST_BLOCK, len(features.fitted) / 2)


def _grow_together(X: np.ndarray) -> bool:
    """Whether there is a size to set aside: nearly every column rises with the sum of the others."""
    X = X - X.mean(axis=0)
    return bool(np.mean((X * (X.sum(axis=1, keepdims=True) - X)).sum(axis=0) > 0) >= 0.8)


def _against_own_mean(
    name: ViewName, encoder: Encoder, sample: Sample, block: np.ndarray, units: np.ndarray | float = 1.0
) -> View | None:
    """`units` turns the block's dimensions back to a common scale. The differences are standardised afresh."""
    size = int(block.sum())
    contrasts = (np.eye(size) - 1 / size) * units
    spreads = (sample.X[:, block] @ contrasts.T).std(axis=0)
    if spreads.min() <= 1e-6 * sample.X[:, block].std(axis=0).max():
        return None
    components = np.eye(len(block))
    components[np.ix_(block, block)] = contrasts / spreads[:, None]
    names = [f"{one} (relative)" if within else one for one, within in zip(encoder.names, block, strict=True)]
    columns = tuple(source for source, within in zip(encoder.sources, block, strict=True) if within)
    return replace(_mapped(name, encoder, sample, components, names), columns=columns)


def balanced(features: Features, sample: Sample) -> View | None:
    """Halfway to whitening, so that ten columns that say the same count about three times and not ten."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(sample.X.T)))
    kept = variances > 1e-8 * variances[-1]
    if np.count_nonzero(kept) < 2:
        return None
    components = (axes[:, kept] * (variances[kept] / variances[kept].mean()) ** -0.25) @ axes[:, kept].T
    return _mapped("balanced", features.encoder, sample, components, [f"{one} (balanced)" for one in sample.names])


def by_learned_distance(features: Features, sample: Sample, learned: Learned) -> View:
    names = [f"Direction {at + 1}" for at in range(learned.directions.shape[1])]
    return replace(_mapped("learned", features.encoder, sample, learned.directions.T, names), learned=True)


def on_few_columns(features: Features, sample: Sample, learned: Learned) -> View | None:
    """The columns in which the learned groups differ."""
    shares = explained_shares(sample.smooth[: fitted_rows(len(sample.X))], learned.labels)
    kept = shares >= _CARRIES * shares.max()
    if not 0 < np.count_nonzero(kept) <= _MOST_KEPT * len(kept):
        return None
    columns = tuple(source for source, carries in zip(features.encoder.sources, kept, strict=True) if carries)
    return View("columns", sample.X[:, kept], sample.smooth[:, kept], columns, learned=True)


def explained_shares(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Per dimension, the share of its variance that lies between the clusters."""
    X, members = X - X.mean(axis=0), labels == np.unique(labels)[:, None]
    between = (np.square(members @ X) / members.sum(axis=1, keepdims=True)).sum(axis=0)
    return between / np.maximum(np.square(X).sum(axis=0), 1e-300)


def _mapped(name: ViewName, encoder: Encoder, sample: Sample, components: np.ndarray, names: list[str]) -> View:
    mean = sample.X.mean(axis=0)
    mapping = LinearMap(mean=mean.tolist(), components=components.tolist(), names=tuple(names))
    X, smooth = ((rows - mean) @ components.T for rows in (sample.X, sample.smooth))
    return View(name, X, smooth, encoder=encoder.changed(projection=mapping))
