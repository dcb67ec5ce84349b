"""What a run on parts hands over: the same summary, model and report as an analysis, with the exact figures in."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kmapp.analysis import Analysis
from kmapp.analysis.text import readable_summary, scores_line
from kmapp.distributed.labelling import unread_notices
from kmapp.errors import Notice
from kmapp.model import Model
from kmapp.prepare.rows import left_out_notices
from kmapp.reports.options import ReportOptions
from kmapp.selection.verdict import convergence

if TYPE_CHECKING:
    from kmapp.reports.report import Report

_DEFAULTS = ReportOptions()
_COUNTS_ROWS = re.compile(r"\d rows?\b")


@dataclass(frozen=True, eq=False)
class Result:
    sample: Analysis  # of the sampled rows, with the final centres; its cards and profiles have exact sizes and means
    model: Model
    rows: int
    inertia: float
    left_out: dict[str, int]  # why rows were not clustered -> how many
    unread: dict[str, int]  # cells per column
    passes: int  # over the files, by Lloyd's loop

    @property
    def sizes(self) -> list[int]:
        return [card.size for card in self.sample.cards]

    @property
    def sample_rows(self) -> int | None:
        """None if the table was small enough to be its own sample."""
        return rows if (rows := len(self.sample.table.frame)) < self.rows else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self._reading_notices, *self._other_notices)

    @property
    def _reading_notices(self) -> tuple[Notice, ...]:
        return (*self.sample.table.notices, *unread_notices(self.unread))

    @property
    def _other_notices(self) -> tuple[Notice, ...]:
        told = [*self.sample.features.notices, *self.sample.fit_notices]
        if not self.sample_rows:
            return tuple(told)
        sampled = Notice(
            f"Sizes, means, the inertia and the labels are exact, from all {self.rows:,} rows. Roles, preparation, "
            f"the suggested k, names, medians and the silhouette come from a sample of {self.sample_rows:,}."
        )
        estimated = (
            Notice(f"In the sample: {one}", one.warning) if _COUNTS_ROWS.search(one) else one
            for one in told
            if " not clustered (" not in one
        )
        return (sampled, *left_out_notices(self.left_out, self.rows), *estimated)

    def summary(self) -> dict[str, Any]:
        summary = self.sample.summary()
        return summary | {
            "rows": self.rows,
            "rows_clustered": sum(self.sizes),
            "inertia": self.inertia,
            "segments": [one | {"size": size} for one, size in zip(summary["segments"], self.sizes, strict=True)],
            "notices": [str(notice) for notice in self.notices],
        }

    def text(self) -> str:
        return readable_summary(self.sample, self.summary(), self.notices)

    def report(self, options: ReportOptions = _DEFAULTS) -> "Report":
        from kmapp.reports import build_report
        from kmapp.reports.content.findings import findings_of

        findings, trace = findings_of(self.sample), self.sample.clustering.trace
        assert trace
        numbered = self.sample_rows and not self.sample.features.label_column  # a row's number would be the sample's
        exact = replace(
            findings,
            rows=self.rows,
            left_out=self.left_out,
            reading_notices=self._reading_notices,
            notices=self._other_notices,
            fit=(convergence(trace, self.inertia), scores_line(self.inertia, self.sample.silhouette.mean)),
            sample_rows=self.sample_rows,
            examples=() if numbered else findings.examples,
            labelled=None,
        )
        return build_report(exact, options)
