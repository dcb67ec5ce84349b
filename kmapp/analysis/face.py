"""An Analysis holds only a table, settings and the user's edits. All else is derived on first use, and remembered."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from kmapp.analysis import outputs
from kmapp.analysis.choice import Choice
from kmapp.analysis.description import Description
from kmapp.analysis.fit import Fit
from kmapp.analysis.given import Given
from kmapp.analysis.memory import Memory
from kmapp.analysis.prepared import Prepared
from kmapp.analysis.reporting import gather
from kmapp.analysis.saving import model_of
from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.write import write_atomically
from kmapp.model import Model
from kmapp.phrases import count
from kmapp.prepare import Features
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.content.findings import Findings
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits
from kmapp.settings import Settings

LONGEST_NAME = 80


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    table: Table
    settings: Settings = field(default_factory=Settings)
    edits: Edits = field(default_factory=Edits)
    given: Given | None = None
    _memory: Memory = field(default_factory=Memory)

    def __repr__(self) -> str:
        return f"<kmapp.Analysis of {self.table.name!r}, {count(len(self.table.frame), 'row')}>"

    def with_options(self, **options: Any) -> Self:
        settings = self.settings.with_options(**options)
        if settings.shaping != self.settings.shaping:  # the rows are other rows now
            return type(self)(open_table(self.table, settings), settings)
        return replace(self, settings=settings)

    def with_edits(
        self,
        segment: int | None = None,
        name: str | None = None,
        note: str | None = None,
        value_column: str | None = None,
    ) -> Self:
        """Name or annotate a segment (numbered from 1; "" clears), or choose the column that measures value."""
        edits = self.edits if value_column is None else replace(self.edits, value_column=value_column)
        if segment is not None:
            if not 1 <= segment <= self.k:
                raise InputError(f"There is no segment {segment}. They are numbered 1 to {self.k}.")
            name = name and " ".join(name.split())[:LONGEST_NAME]
            if name and name in self.names[: segment - 1] + self.names[segment:]:
                raise InputError(f"Another segment is already called '{name}'. Give each its own name.")
            edits = edits.remarked(self.segments, segment - 1, name, note and note.strip())
        return replace(self, edits=edits)

    # The result

    @property
    def k(self) -> int:
        return self.fit.k

    @property
    def names(self) -> tuple[str, ...]:
        return self.description.names

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(f"{cluster + 1} · {name}" for cluster, name in enumerate(self.names))

    @property
    def segments(self) -> np.ndarray:
        return self.fit.segments

    @property
    def features(self) -> Features:
        return self.fit.features

    @property
    def notices(self) -> tuple[Notice, ...]:
        return outputs.notices(self.description)

    def summary(self) -> dict[str, Any]:
        return outputs.summary(self.description)

    def labelled(self, distances: bool = False) -> pd.DataFrame:
        return outputs.labelled(self.description, distances)

    def report(self, path: str | Path, **options: Any) -> None:
        """Write slides (.html, .pptx) or a workbook (.xlsx). The keywords are the fields of `ReportOptions`."""
        write_atomically(path, render(build_report(self, ReportOptions.of(**options)), Path(path).suffix[1:].lower()))

    @property
    def findings(self) -> Findings:
        return gather(self.description)

    @cached_property
    def model(self) -> Model:
        return model_of(self.description)

    # The stages

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared(self.table, self.settings, self._memory, self.given)

    @cached_property
    def choice(self) -> Choice:
        return Choice(self.prepared)

    @cached_property
    def fit(self) -> Fit:
        return Fit(self.prepared, self.choice)

    @cached_property
    def description(self) -> Description:
        return Description(self.fit, self.edits)


def analyze(source: Any, **options: Any) -> Analysis:
    """Segment a file, a Table or a DataFrame. Keywords mirror the options of `kmapp cluster`."""
    settings = Settings().with_options(**options)
    analysis = Analysis(open_table(source, settings), settings)
    _ = analysis.fit.clustering  # so that bad input is refused here
    return analysis
