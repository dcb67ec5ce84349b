"""What a run on parts hands over: the same summary, model and report as an analysis, with the exact figures in."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kmapp.analysis import Analysis
from kmapp.distributed.labelling import unread_notices
from kmapp.errors import Notice
from kmapp.insight.verdict import convergence, silhouette_band
from kmapp.model import Model
from kmapp.phrases import count, listed, number, percent
from kmapp.reports.options import ReportOptions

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
        left_out = (
            Notice(f"{count(rows, 'row was', 'rows were')} not clustered ({reason}).", rows > 0.1 * self.rows)
            for reason, rows in self.left_out.items()
        )
        estimated = (
            Notice(f"In the sample: {one}", one.warning) if _COUNTS_ROWS.search(one) else one
            for one in told
            if " not clustered (" not in one
        )
        return (sampled, *left_out, *estimated)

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
        """With no control character from a cell or a header, which a terminal would obey."""
        sample, verdict, clustered = self.sample, self.sample.verdict, sum(self.sizes)
        rows = f"{clustered:,} of " * (clustered < self.rows) + count(self.rows, "row")
        lines = [
            f"{sample.table.name}: {rows} in {count(sample.k, 'segment')}",
            f"Fitted on {listed(sample.features.fitted, most=12)}.",
            self._scores,
            f"{verdict.headline}. {verdict.suggestion.reason} {verdict.alternatives}".strip(),
        ]
        for card in sample.cards:
            value = "" if card.value_share is None else f", {percent(card.value_share)} of {sample.value_column}"
            lines += ["", f"{card.cluster + 1}. {card.name} ({count(card.size, 'row')}, {percent(card.share)}{value})"]
            lines += [f"   {trait.sentence}" for trait in (*card.traits, *card.outcomes)]
        lines += ["", *(f"{'!' if notice.warning else '-'} {notice}" for notice in self.notices)]
        return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines).rstrip()

    def report(self, options: ReportOptions = _DEFAULTS) -> "Report":
        from kmapp.reports import build_report
        from kmapp.reports.findings import findings_of

        findings, trace = findings_of(self.sample), self.sample.clustering.trace
        assert trace
        numbered = self.sample_rows and not self.sample.features.label_column  # a row's number would be the sample's
        exact = replace(
            findings,
            rows=self.rows,
            left_out=self.left_out,
            reading_notices=self._reading_notices,
            notices=self._other_notices,
            fit=(convergence(trace, self.inertia), self._scores),
            sample_rows=self.sample_rows,
            examples=() if numbered else findings.examples,
            labelled=None,
        )
        return build_report(exact, options)

    @property
    def _scores(self) -> str:
        score = self.sample.silhouette.mean
        quality = f", silhouette {score:.2f} ({silhouette_band(score)})" if score >= -1 else ""
        return f"Inertia {number(self.inertia)}{quality}."
