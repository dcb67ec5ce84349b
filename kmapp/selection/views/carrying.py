"""Which columns carry the segments, and which only add noise to the distances."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.prepare import Features
from kmapp.selection.sample import Sample
from kmapp.selection.views.spaces import explained_shares

NOISE_UNDER = 0.05  # of a column's variance that lies between the segments


@dataclass(frozen=True)
class Carrying:
    shares: pd.Series  # by column, largest first: the share of its variance that lies between the segments

    @property
    def noise(self) -> list[str]:
        return [str(name) for name in self.shares.index[self.shares < NOISE_UNDER]]


def carrying(plain: Features, in_use: Features, sample: Sample, segments: np.ndarray) -> Carrying:
    """Of the columns that are fitted plainly or in the view in use. `segments` is per table row.

    A mix or a level is measured as the view has it. Other views keep or combine whole columns.
    """
    rows = in_use.rows[sample.positions]
    rows = rows[segments[rows] >= 0]
    cells = in_use.values.iloc[rows]
    shares: dict[Hashable, float] = {}
    for features in (plain, in_use):
        X = features.encoder.apply(cells, reduce=False)
        if features.view in ("mix", "level") and (mapping := features.encoder.projection):
            components = np.array(mapping.components)
            X = X @ components.T if len(components) == X.shape[1] else X  # Mahalanobis may have dropped some
        variances, sources = X.var(axis=0), list(features.encoder.sources)
        parts = pd.DataFrame({"between": variances * explained_shares(X, segments[rows]), "all": variances})
        totals = parts.groupby(sources, sort=False).sum()
        shares |= (totals["between"] / totals["all"].clip(lower=1e-300)).to_dict()
    return Carrying(pd.Series(shares, dtype=float).sort_values(ascending=False, kind="stable"))
