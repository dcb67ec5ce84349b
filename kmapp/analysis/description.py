"""What the segments are called, and their cards: a fit together with the user's names and notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.errors import Notice
from kmapp.methods.starts import anchored_names
from kmapp.phrases import listed
from kmapp.segments.cards import Card, cards
from kmapp.segments.edits import Edits, Remark
from kmapp.segments.naming.names import suggested_names
from kmapp.segments.outcomes import Outcome, outcomes
from kmapp.segments.value import Value, likely_value_column, value_columns, value_of
from kmapp.settings.steps import Step


@dataclass(frozen=True, eq=False)
class Description:
    fit: Fit
    edits: Edits

    @cached_property
    def attached(self) -> Edits:
        """The edits, with those that came from another version of the table tied to the segments that they describe."""
        fit = self.fit
        return self.edits.attached(fit.prepared.sketcher(), fit.segments, fit.k) if self.edits.sketches else self.edits

    @cached_property
    def remarks(self) -> dict[int, Remark]:
        return self.attached.placed(self.fit.segments, self.fit.k)

    @property
    def lost(self) -> list[Remark]:
        """The names and notes that no segment matches."""
        return [one for one in self.attached.remarks if one not in self.remarks.values()]

    def detached(self) -> Edits:
        """The edits with no row in them. It never starts a fit."""
        if not self.edits.remarks:
            return self.edits
        return (self.attached if self.fit.is_known else self.edits).detached(self.fit.prepared.sketcher())

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The user's, else that of the rule that seeded the segment, else one made from its traits."""
        chosen = {cluster: remark.name for cluster, remark in self.remarks.items() if remark.name}
        names = [chosen.get(cluster, name) for cluster, name in enumerate(_automatic_names(self.fit))]
        return tuple(f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names))

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(f"{cluster + 1} · {name}" for cluster, name in enumerate(self.names))

    @property
    def chosen_value(self) -> str | None:
        """The user's choice of a value column, while it holds."""
        chosen = self.edits.value_column
        return None if chosen and not value_columns(self.fit.profiles, chosen) else chosen

    @cached_property
    def value_column(self) -> str:
        return likely_value_column(self.fit.profiles) if self.chosen_value is None else self.chosen_value

    @cached_property
    def value(self) -> Value | None:
        return value_of(self.fit.profiles, self.value_column)

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return _outcomes(self.fit)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        return cards(self.fit.profiles, self.names, self.remarks, self.value)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those of the fit, of names and notes that have lost their segment, and of an outcome that is built in."""
        which = (
            f"you named '{one.name}'" if one.name else f"with your note '{(one.note or one.action)[:40]}'"
            for one in self.lost
        )
        told = (f"No segment now matches the one {said}; it is kept in case one does." for said in which)
        unmatched = (Notice(text, code="name-unmatched", advice=text) for text in told)
        return (*self.fit.notices, *self._shaping_notices(), *unmatched, *self._copied_outcomes())

    def _copied_outcomes(self) -> Iterator[Notice]:
        for outcome in (one for one in self.outcomes if one.copies):
            advice = "Give it the role 'describe'." if len(outcome.copies) == 1 else "Give them the role 'describe'."
            told = f"The outcome '{outcome.measure.column}' is all but copied by {listed(outcome.copies)}, in the fit"
            told += f", so the segments are bound to differ in it. {advice}"
            yield Notice(
                told, warning=True, code="outcome-copied", columns=outcome.copies, option="roles", advice=advice
            )

    @cached_property
    def steps(self) -> tuple[str, ...]:
        """Each merge and split in words, by the names that its segments had then."""
        if not self.fit.earlier:
            return tuple(_in_words(one.step, ()) for one in self.fit.steps)
        before, last = Description(self.fit.earlier, self.edits), self.fit.steps[-1]
        return (*before.steps, _in_words(last.step, () if last.obstacle else before.names))

    def _shaping_notices(self) -> Iterator[Notice]:
        if part := self.fit.prepared.table.part:
            yield Notice(f"These are only the rows of the segment '{part.segment}'.", code="inside-segment")
        for one, words in zip(self.fit.steps, self.steps, strict=True):
            if one.obstacle:
                told = f"A step is set aside: {words}. {one.obstacle} It applies again as soon as it can."
                yield Notice(told, warning=True, code="step-set-aside", option="steps", advice=told)
            else:
                yield Notice(f"Shaped by hand: {words}.", code="shaped", option="steps")


def _in_words(step: Step, names: tuple[str, ...]) -> str:
    if names:
        which = listed([names[number - 1] for number in step.segments])
    else:
        which = f"{'what was segment' if step.into else 'what were segments'} {listed(step.segments, quote='')}"
    return f"split {which} into {step.into}" if step.into else f"merge {which}"


def _automatic_names(fit: Fit) -> list[str]:
    if fit.earlier:
        return _names_after_step(fit, _automatic_names(fit.earlier))
    if fit.given and fit.given.names:
        return list(fit.given.names)
    fitting = fit.settings.fitting
    seeded = anchored_names(fit.features, fitting, fit.clustering) if fitting.init == "rules" else {}
    return [seeded.get(cluster, name) for cluster, name in enumerate(_suggested_names(fit))]


def _names_after_step(fit: Fit, before: list[str]) -> list[str]:
    """Segments that the last step left alone keep their names, and a new one gives way to them."""
    if fit.steps[-1].obstacle or not (shaped := fit.clustering.geometry.shaped):
        return before
    step = shaped.steps[-1]
    names = step.arranged(before, "") if step.type == "merge" else step.arranged(before, [""] * len(step.centers))
    for cluster, suggested in enumerate(_suggested_names(fit)):
        if not names[cluster]:
            names[cluster] = f"{suggested} ({cluster + 1})" if suggested in names else suggested
    return names


@remembered
def _outcomes(fit: Fit) -> tuple[Outcome, ...]:
    return outcomes(fit.features, fit.profiles, fit.segments)


@remembered
def _suggested_names(fit: Fit) -> tuple[str, ...]:
    return tuple(suggested_names(fit.profiles))
