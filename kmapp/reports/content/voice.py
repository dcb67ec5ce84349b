"""How slides speak of one analysis, and what they keep to themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from kmapp.reports.content.findings import Findings
from kmapp.reports.layout.typeset import width
from kmapp.reports.options import ReportOptions
from kmapp.reports.report import Line
from kmapp.segments.naming.wording import spoken
from kmapp.segments.profiles import Measure
from kmapp.segments.traits import Trait

Item = TypeVar("Item")

FEWEST = 5  # the figures of fewer rows than this are as good as the rows themselves
PER_SLIDE, MOST_SEGMENTS = 12, 48
_NOUN_BY_KIND = {"transactions": "customers", "text": "texts", "image": "pixels", "geo": "places", "series": "series"}
_NOUN = re.compile(
    r"(customer|client|user|member|patient|student|employee|respondent|household|account|country|state|city|store"
    r"|product|company|school|player|order|ticket|ship|document)(?: ?(?:id|name|number|no|code|key))?"
)


@dataclass(frozen=True)
class Voice:
    findings: Findings
    options: ReportOptions

    @cached_property
    def noun(self) -> str:
        """What the rows are, in the plural: the user's word, or else that of the column which names them."""
        naming = [name for name, column in self.findings.plan.items() if column.role == "label"]
        naming += [name for name, column in self.findings.plan.items() if column.kind == "identifier"]
        said = (re.sub(r"^cust\b", "customer", spoken(name).lower()) for name in naming)
        word = next((found[1] for found in map(_NOUN.fullmatch, said) if found), "")
        plural = re.sub("y$", "ie", word) + "s" if word else _NOUN_BY_KIND.get(self.findings.profiles.kind, "records")
        return self.options.rows_are.strip() or plural

    @property
    def value(self) -> str:
        return spoken(self.findings.value_column)

    def named(self, cluster: int) -> str:
        """For a title, where a long name would crowd out the finding."""
        name = self.findings.cards[cluster].name
        return f"“{name}”" if width(name) <= 26 else f"segment {cluster + 1}"

    def line(self, cluster: int) -> Line:
        return Line(self.findings.cards[cluster].name, cluster)

    def may_show(self, rows: float) -> bool:
        return self.options.show_rows or round(rows) >= FEWEST

    def may_tell(self, measure: Measure, cluster: int) -> bool:
        """Not the figure of a handful of rows, nor a level so rare that it names one."""
        common = measure.level is None or self.may_show(measure.mean[-1] * measure.counts[-1])
        return bool(measure.counts[cluster]) and self.may_show(measure.counts[cluster]) and common

    def worth_telling(self, column: str) -> bool:
        """A typical latitude or pixel position means nothing to an audience, unless it is what was clustered."""
        plan = self.findings.plan[column]
        return plan.role == "fit" or (plan.kind != "coordinate" and self.findings.profiles.kind != "image")

    def told(self, traits: Sequence[Trait], cluster: int) -> list[tuple[Trait, Measure]]:
        """The traits that may be shown, each with the measure that it speaks of."""
        pairs = [(trait, self._measure(trait)) for trait in traits if self.worth_telling(trait.column)]
        return [(trait, measure) for trait, measure in pairs if self.may_tell(measure, cluster)]

    def sentence(self, trait: Trait) -> str:
        return re.sub(r"(?:(?<=while most )|(?<=of its ))rows\b", lambda _: self.noun, trait.sentence)

    def _measure(self, trait: Trait) -> Measure:
        measures = self.findings.profiles.by_column[trait.column]
        return next((m for m in measures if f"“{m.level}”" in trait.sentence), measures[0])


def pages(items: Sequence[Item], most: int = PER_SLIDE) -> Iterator[tuple[Sequence[Item], str]]:
    """Even parts of a long list, each with what to add to its title."""
    total = -(-len(items) // most)
    each = -(-len(items) // max(total, 1))
    for page in range(total):
        yield items[page * each : (page + 1) * each], f" ({page + 1} of {total})" * (total > 1)
