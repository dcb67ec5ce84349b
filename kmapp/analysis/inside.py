"""One segment on its own: as a table to analyse afresh, and as evidence of whether it has groups to split into."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from kmapp.analysis.choice import Choice
from kmapp.analysis.fit import Fit
from kmapp.analysis.given import Given
from kmapp.analysis.memory import Memory, remembered
from kmapp.analysis.prepared import Prepared
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.io.table import Part
from kmapp.maps.projection import Projection, project
from kmapp.prepare import Features
from kmapp.selection.verdict import Verdict
from kmapp.settings import Fitting, Settings

_MOST_SHOWN = 1200
_ABOUT_THE_WHOLE = ("k", "steps", "rules", "centers", "eps", "threshold", "min_cluster_size")


@dataclass(frozen=True, eq=False)
class Evidence:
    verdict: Verdict  # on the segment's rows, in the space in which they would be split
    projection: Projection  # of those rows; `shown` has positions in the whole fit's X


def table_inside(fit: Fit, cluster: int, name: str) -> Table:
    table, rows = fit.prepared.table, np.flatnonzero(fit.segments == cluster)
    if table.picture:
        raise InputError("An image's pixels cannot be opened apart from it. Split the segment instead.")
    if len(rows) < 2:
        raise InputError(f"Segment {cluster + 1} has too few rows to look inside.", code="no-rows-left")
    typed = {column: cells[cells.index.isin(rows)] for column, cells in table.typed.items()}
    return replace(
        table,
        name=f"{table.name}, segment {cluster + 1}",
        frame=table.frame.iloc[rows].reset_index(drop=True),
        digest=hashlib.sha256(table.digest.encode() + rows.tobytes()).hexdigest(),
        index=None if table.index is None else table.index[rows],
        typed={column: cells.set_axis(np.searchsorted(rows, cells.index)) for column, cells in typed.items()},
        totals=(),
        part=Part(name, table.part.rows[rows] if table.part else rows),
    )


def settings_inside(settings: Settings) -> Settings:
    """The columns, their preparation and the method stay. What chose the rows, or was said of the segments, goes."""
    defaults, fitting = Fitting(), settings.fitting.without_limits()
    fitting = fitting.changed(**{name: getattr(defaults, name) for name in _ABOUT_THE_WHOLE})
    if fitting.init in ("rules", "manual"):
        fitting = fitting.changed(init=defaults.init)
    return settings.changed(fitting=fitting, preparation=settings.preparation.changed(where="", lassos=()))


@remembered
def evidence_inside(fit: Fit, cluster: int) -> Evidence:
    members = np.flatnonzero(fit.clustering.labels == cluster)
    features, settings = _of_rows(fit.features, members), settings_inside(fit.settings)
    choice = Choice(Prepared(fit.prepared.table, settings, Memory(), Given(settings, features)))
    verdict = Verdict(choice.suggestion, choice.structure, choice.suggestion.k)
    drawn = project(features.X, features.encoder.names, np.sort(features.order[:_MOST_SHOWN]), "pca")
    return Evidence(verdict, replace(drawn, shown=members[drawn.shown]))


def _of_rows(features: Features, positions: np.ndarray) -> Features:
    """Called plain, so that the evidence is gathered on these rows and not taken from the search for a view."""
    return replace(
        features,
        X=features.X[positions],
        rows=features.rows[positions],
        weights=None if features.weights is None else features.weights[positions],
        filled=np.flatnonzero(np.isin(positions, features.filled)),
        encoder=features.encoder.changed(view="plain"),
    )
