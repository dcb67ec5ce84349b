"""What a run on parts hands over: the same summary, model and report as an analysis, with the exact figures in."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kmapp.analysis import Analysis
from kmapp.analysis.text import readable_summary, scores_line
from kmapp.errors import Notice
from kmapp.io.schema.parse import unread_notices
from kmapp.io.table import Unread
from kmapp.model import Model
from kmapp.prepare.notices import COUNTING_ROWS
from kmapp.prepare.rows import left_out_notices
from kmapp.reports.options import ReportOptions
from kmapp.selection.verdict import convergence

if TYPE_CHECKING:
    from kmapp.reports.report import Report

_DEFAULTS = ReportOptions()
_COUNTING_ROWS = {*COUNTING_ROWS, "rows-seeded"}  # codes of notices


@dataclass(frozen=True, eq=False)
class Result:
    sample: Analysis  # of the sampled rows, with the final centres; its cards and profiles have exact sizes and means
    model: Model
    rows: int
    inertia: float
    left_out: dict[str, int]  # why rows were not clustered -> how many
    unread: dict[str, Unread]  # by column
    passes: int  # over the files, by Lloyd's loop

    @property
    def sizes(self) -> list[int]:
        return [card.size for card in self.sample.description.cards]

    @property
    def sample_rows(self) -> int | None:
        """None if the table was small enough to be its own sample."""
        return rows if (rows := len(self.sample.table.frame)) < self.rows else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self._reading_notices, *self._other_notices)

    @property
    def _reading_notices(self) -> tuple[Notice, ...]:
        return (
            *self.sample.table.notices,
            *unread_notices(self.unread, "line" if self.model.table_schema.separator else "row"),
        )

    @property
    def _other_notices(self) -> tuple[Notice, ...]:
        told = [*self.sample.features.notices, *self.sample.description.notices]
        if not self.sample_rows:
            return tuple(told)
        sampled = Notice(
            f"Sizes, means, the inertia and the labels are exact, from all {self.rows:,} rows. Roles, preparation, "
            f"the suggested k, names, medians and the silhouette come from a sample of {self.sample_rows:,}."
        )
        estimated = (_of_the_sample(one) for one in told if one.code != "rows-left-out")
        return (sampled, *left_out_notices(self.left_out, self.rows), *estimated)

    def summary(self) -> dict[str, Any]:
        return self.sample.summary() | {
            "rows": self.rows,
            "inertia": self.inertia,
            "notices": [str(notice) for notice in self.notices],
        }

    def text(self) -> str:
        return readable_summary(self.sample, self.summary(), self.notices)

    def report(self, options: ReportOptions = _DEFAULTS) -> "Report":
        from kmapp.reports import build_report

        findings, trace = self.sample.findings, self.sample.fit.clustering.trace
        assert trace
        numbered = self.sample_rows and not self.sample.features.label_column  # a row's number would be the sample's
        exact = replace(
            findings,
            rows=self.rows,
            left_out=self.left_out,
            reading_notices=self._reading_notices,
            notices=self._other_notices,
            fit=(convergence(trace, self.inertia), scores_line(self.inertia, self.sample.fit.silhouette.mean)),
            sample_rows=self.sample_rows,
            examples=() if numbered else findings.examples,
            labelled=None,
        )
        return build_report(exact, options)


def _of_the_sample(notice: Notice) -> Notice:
    return notice.reworded(f"In the sample: {notice}") if notice.code in _COUNTING_ROWS else notice
