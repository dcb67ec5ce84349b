"""How slides speak of one analysis, and what they keep to themselves."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from kmapp.lexicon import naming as words
from kmapp.phrases import quoted
from kmapp.reports.content.findings import Findings
from kmapp.reports.layout.typeset import width
from kmapp.reports.options import ReportOptions
from kmapp.reports.report import Line
from kmapp.segments.cards import Card
from kmapp.segments.measures import Measure
from kmapp.segments.naming.opinions import are_opinions
from kmapp.segments.naming.portraits import Trait

Item = TypeVar("Item")

FEWEST = 5  # the figures of fewer rows than this are as good as the rows themselves
PER_SLIDE, MOST_SEGMENTS = 12, 48
_NAME_IN_A_TITLE = 26  # ems
_NOUN_BY_KIND = {"transactions": "customers", "text": "texts", "image": "pixels", "geo": "places", "series": "series"}


@dataclass(frozen=True)
class Voice:
    findings: Findings
    options: ReportOptions

    @cached_property
    def noun(self) -> str:
        """What the rows are, in the plural: the user's word, or else that of the column which names them."""
        if given := self.options.rows_are.strip():
            return given
        plan, profiles = self.findings.plan, self.findings.profiles
        naming = [name for name, column in plan.items() if column.role == "label"]
        naming += [name for name, column in plan.items() if column.kind == "identifier"]
        for column in naming:
            if found := re.fullmatch(words.ROW_NOUNS, profiles.names[column].spoken.lower()):
                return re.sub("y$", "ie", found[1]) + "s"
        for name in profiles.names.values() if profiles.kind == "table" and not self.is_survey else ():
            if found := re.fullmatch(words.OF_A_PERSON, name.spoken.lower()):
                return f"{found[1] or found[2]}s"
        return "respondents" if self.is_survey else _NOUN_BY_KIND.get(profiles.kind, "records")

    @cached_property
    def is_survey(self) -> bool:
        return are_opinions(self.findings.profiles.telling(True))

    @property
    def value(self) -> str:
        return self.findings.value.name if self.findings.value else ""

    @property
    def is_weighted(self) -> bool:
        return bool(self.findings.profiles.weight_column)

    def named(self, cluster: int) -> str:
        """For a title, where a long name would crowd out the finding."""
        is_short = width(self.findings.cards[cluster].name) <= _NAME_IN_A_TITLE
        return self.quoted(cluster) if is_short else f"segment {cluster + 1}"

    def quoted(self, cluster: int) -> str:
        return quoted(self.findings.cards[cluster].name)

    def line(self, cluster: int) -> Line:
        return Line(self.findings.cards[cluster].name, cluster)

    def may_show(self, rows: int) -> bool:
        """By the count of rows, since a heavy weight does not make one row less of an individual."""
        return self.options.show_rows or rows >= FEWEST

    def value_share(self, card: Card) -> float | None:
        """None also for a handful of rows, since their share of a total gives their figure away."""
        value = self.findings.value
        return card.value_share if value and self.may_show(value.counts[card.cluster]) else None

    def may_tell(self, measure: Measure, cluster: int) -> bool:
        """Not the figure of a handful of rows, nor a level so rare that it names one."""
        common = measure.level is None or self.may_show(measure.holders)
        return bool(measure.counts[cluster] and self.may_show(measure.counts[cluster]) and common)

    def worth_telling(self, column: str) -> bool:
        """A typical latitude or pixel position means nothing to an audience, unless it is what was clustered."""
        plan = self.findings.plan[column]
        return plan.role == "fit" or (plan.kind != "coordinate" and self.findings.profiles.kind != "image")

    def told(self, traits: Sequence[Trait], cluster: int) -> list[tuple[Trait, Measure]]:
        """The traits that may be shown, each with the measure that it speaks of."""
        pairs = [
            (trait, self.findings.profiles.measure_of(trait)) for trait in traits if self.worth_telling(trait.column)
        ]
        return [(trait, measure) for trait, measure in pairs if self.may_tell(measure, cluster)]


def pages(items: Sequence[Item], most: int = PER_SLIDE) -> Iterator[tuple[Sequence[Item], str]]:
    """Even parts of a long list, each with what to add to its title."""
    total = math.ceil(len(items) / most)
    each = math.ceil(len(items) / max(total, 1))
    for page in range(total):
        yield items[page * each : (page + 1) * each], f" ({page + 1} of {total})" if total > 1 else ""
