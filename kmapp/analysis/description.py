"""What the segments are called, and their cards: a fit together with the user's names and notes."""

from dataclasses import dataclass
from functools import cached_property

from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.errors import Notice
from kmapp.methods.starts import anchored_names
from kmapp.segments.cards import Card, cards, likely_value_column, summable
from kmapp.segments.edits import Edits, Remark
from kmapp.segments.naming.names import suggested_names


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
        fit, fitting = self.fit, self.fit.settings.fitting
        chosen = anchored_names(fit.features, fitting, fit.clustering) if fitting.init == "rules" else {}
        chosen |= {cluster: remark.name for cluster, remark in self.remarks.items() if remark.name}
        suggested = fit.given.names if fit.given and fit.given.names else _suggested_names(fit)
        names = [chosen.get(cluster, name) for cluster, name in enumerate(suggested)]
        return tuple(f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names))

    @cached_property
    def value_column(self) -> str:
        chosen, profiles = self.edits.value_column, self.fit.profiles
        return chosen if chosen == "" or chosen in summable(profiles) else likely_value_column(profiles)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        notes = tuple(self.remarks[at].note if at in self.remarks else "" for at in range(self.fit.k))
        return cards(self.fit.profiles, self.names, notes, self.value_column)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those of the fit, then of names and notes that have lost their segment."""
        which = (f"you named '{one.name}'" if one.name else f"with your note '{one.note[:40]}'" for one in self.lost)
        told = (f"No segment now matches the one {said}; it is kept in case one does." for said in which)
        return (*self.fit.notices, *(Notice(text, code="name-unmatched", advice=text) for text in told))


@remembered
def _suggested_names(fit: Fit) -> tuple[str, ...]:
    return tuple(suggested_names(fit.profiles))
