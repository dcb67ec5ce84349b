"""A description of a set of rows that holds no row and no value, by which the set is found in a later table.

It has two parts. A b-bit MinHash (Li and König 2010) with one permutation tells how many rows two sets share, whatever
their order. Mean ranks tell where a segment lies in each column, which still holds when every row has changed a little.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from kmapp.prepare.tailoring.lassos import row_keys
from kmapp.settings.base import Record

BINS = 256  # of a byte each, so a row leaves at most 16 bits of its hash: too few to work it out from
MinHash = Annotated[str, Field(pattern=f"^[0-9a-f]{{{2 * BINS}}}$")]
Fraction = Annotated[float, Field(ge=0, le=1)]

_EMPTY = np.iinfo(np.uint64).max
_SAME_ROWS, _SOME_ROWS = 0.8, 0.15  # Jaccard similarities of two tables: rows alone decide; rows say anything at all
_MATCH = 0.5  # of a similarity. Above it, most of a segment's rows are the sketch's, and the reverse
_FEWEST_RANKED = 10  # the mean ranks of fewer rows would say too much about each
_RANKED_ROWS, _RANKED_COLUMNS, _SKETCHED_COLUMNS = 20_000, 200, 20
_MOST_LEVELS = 50  # text with more is a label or prose, whose alphabetical rank says nothing


class Rows(Record):
    """All the rows of a table."""

    distinct: NonNegativeInt = Field(le=2**63)
    minhash: MinHash

    def similarity(self, other: Self) -> float:
        return float(_jaccard(_unpacked(self.minhash), _unpacked(other.minhash)))

    def share_in(self, other: Self) -> float:
        """About how many of these rows the other table has too."""
        jaccard = self.similarity(other)
        return min(1.0, jaccard * (self.distinct + other.distinct) / (1 + jaccard) / max(self.distinct, 1))


class Sketch(Record):
    table: Rows
    minhash: MinHash
    share: Fraction  # of the table's rows
    ranks: dict[str, Fraction] = Field(max_length=_SKETCHED_COLUMNS)  # in the columns where it stands out most


@dataclass(frozen=True, eq=False)
class Sketcher:
    """Makes sketches of one table's segments, and finds sketches among them."""

    frame: pd.DataFrame
    keys: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        return cls(frame, row_keys(frame))

    @cached_property
    def rows(self) -> Rows:
        return Rows(distinct=len(pd.unique(self.keys)), minhash=_packed(self.keys))

    def sketch(self, members: np.ndarray) -> Sketch:
        """`members` is True for each row of the segment."""
        ranks = self._ranks[members[self._ranks.index]]
        means = ranks.mean().dropna() if len(ranks) >= _FEWEST_RANKED else pd.Series(dtype=float)
        telling = (means - 0.5).abs().nlargest(_SKETCHED_COLUMNS).index
        return Sketch(
            table=self.rows,
            minhash=_packed(self.keys[members]),
            share=round(float(members.mean()), 4),
            ranks={str(name): round(float(means[name]), 2) for name in telling},
        )

    def similarities(self, sketches: list[Sketch], segments: np.ndarray, k: int) -> np.ndarray:
        """Of each sketch to each cluster; 0 where it is not that segment."""
        minhashes = _minhashes(self.keys, segments + 1, k + 1)[1:]
        found = np.zeros((len(sketches), k))
        for row, sketch in zip(found, sketches, strict=True):
            overlap = sketch.table.similarity(self.rows)
            if overlap > _SOME_ROWS:  # rows that came or went lower a segment's similarity as they do the table's
                row[:] = _jaccard(minhashes, _unpacked(sketch.minhash)) / overlap
            if overlap < _SAME_ROWS and row.max() <= _MATCH:
                row[:] = self._by_ranks(sketch, segments, k)
        return np.where(found > _MATCH, found, 0)

    def _by_ranks(self, sketch: Sketch, segments: np.ndarray, k: int) -> np.ndarray:
        """High for a cluster of about its size whose mean is near it: for its spread, and beside the runner-up."""
        ranks = self._ranks.reindex(columns=[name for name in sketch.ranks if name in self._ranks])
        if ranks.shape[1] <= len(sketch.ranks) / 2:
            return np.zeros(k)
        clusters = ranks.groupby(segments[ranks.index])
        offsets = clusters.mean().reindex(range(k)) - [sketch.ranks[str(name)] for name in ranks]
        distances = np.linalg.norm(offsets.fillna(1), axis=1)
        spreads = np.sqrt(clusters.var().reindex(range(k)).sum(axis=1).to_numpy())
        runner_up = np.sort(distances)[1] if k > 1 else np.inf
        closeness = 1 - distances / np.minimum(spreads, runner_up).clip(min=0.02)  # twice the ranks' rounding
        shares = np.bincount(segments + 1, minlength=k + 1)[1:] / len(segments)
        return np.where((shares > sketch.share / 2) & (shares < sketch.share * 2), closeness, 0)

    @cached_property
    def _ranks(self) -> pd.DataFrame:
        """From 0 to 1, for a sample of the rows; the index holds their positions."""
        positions = np.random.default_rng(0).permutation(len(self.frame))[:_RANKED_ROWS]
        sample = self.frame.iloc[positions, :_RANKED_COLUMNS].set_axis(positions)
        ordered = [
            name for name, cells in sample.items() if cells.dtype.kind in "ifM" or cells.nunique() <= _MOST_LEVELS
        ]
        return (sample[ordered].rank() - 0.5) / sample[ordered].count()


def _minhashes(keys: np.ndarray, sets: np.ndarray | int, count: int) -> np.ndarray:
    """For each set and bin, a byte of the least key that falls there; 0 if none does."""
    keys = pd.util.hash_array(keys)  # a row's key is a sum, whose low bits are not well mixed
    least = np.full(count * BINS, _EMPTY)
    np.minimum.at(least, sets * BINS + (keys % BINS).astype(np.intp), keys)
    return np.where(least == _EMPTY, 0, least // BINS % 255 + 1).astype(np.uint8).reshape(count, BINS)


def _packed(keys: np.ndarray) -> str:
    return _minhashes(keys, 0, 1).tobytes().hex()


def _unpacked(minhash: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(minhash), np.uint8)


def _jaccard(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    used = (a > 0) | (b > 0)
    return (used & (a == b)).sum(axis=-1) / np.maximum(used.sum(axis=-1), 1)
