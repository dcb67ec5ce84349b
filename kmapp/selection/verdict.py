"""How many segments there are and whether they are real, and how a fit ended, in plain words."""

from dataclasses import dataclass

from kmapp.engine.trace import Trace
from kmapp.phrases import count, listed, number, percent
from kmapp.selection.choose import Suggestion
from kmapp.selection.structure import Structure

_FEWEST_ROWS = 20
_SILHOUETTE_BANDS = ((0.7, "strong"), (0.5, "good"), (0.25, "weak"))


@dataclass(frozen=True)
class Verdict:
    suggestion: Suggestion
    structure: Structure

    @property
    def _too_few(self) -> bool:
        return self.structure.level == "none" and self.suggestion.k > 1 and self.structure.rows < _FEWEST_ROWS

    @property
    def headline(self) -> str:
        k = self.suggestion.k
        if self._too_few:
            return f"{count(k, 'segment')}, but too few rows to tell whether they are natural groups"
        return {
            "clear": f"This table has {k} clear groups",
            "weak": f"{k} segments are a fair summary, but their edges are soft",
            "none": f"No natural groups: {count(k, 'segment')} as useful slices of a continuum",
        }[self.structure.level]

    @property
    def meaning(self) -> str:
        if self._too_few:
            return f"Under {_FEWEST_ROWS} rows, even wide gaps can be chance. Judge the segments by eye."
        return {
            "clear": "They stand apart far beyond chance, and they come back when the rows are resampled.",
            "weak": "The rows do bunch together more than chance would make them, but groups overlap, so rows near a "
            "border could belong to either side.",
            "none": "The rows spread smoothly, no more bunched than chance would make them. Segments are still "
            "a handy way to divide them, like sizes of clothing, but the borders are a choice and not a discovery.",
        }[self.structure.level]

    @property
    def alternatives(self) -> str:
        others = self.suggestion.others
        return f"If you need another number, the next best is {listed(others, quote='', last='or')}." if others else ""

    @property
    def evidence(self) -> str:
        found = self.structure
        beyond = f"beats that of structureless copies by up to {found.excess:.3f}"
        beyond = beyond if found.excess >= 0.005 else "is no better than that of structureless copies"
        valleys = f"{found.gaps} of {count(found.pairs, 'pair')} of neighbouring segments show a thin zone between them"
        valleys = valleys if found.pairs else "There are too few rows to look for thin zones between segments"
        return f"The silhouette {beyond} (0.05 counts as evidence). {valleys}."


def silhouette_band(value: float) -> str:
    return next((word for least, word in _SILHOUETTE_BANDS if round(value, 2) >= least), "poor") + " separation"


def convergence(trace: Trace, inertia: float) -> str:
    """Why the fit stopped, and what refinement added."""
    why = {
        "stable": "no row changed cluster",
        "tolerance": "the centres had all but stopped moving",
        "limit": "it reached the iteration limit",
    }[trace.stop]
    told = f"The best of {trace.restarts} starts" if trace.restarts > 1 else "The fit"
    told += f" stopped after {count(trace.iterations, 'iteration')} because {why}."
    if trace.sample_rows:
        told += f" It searched on a weighted sample of {trace.sample_rows:,} rows, then settled on every row."
    swaps = sum(step.kind == "swap" for step in trace.steps)
    if trace.sphere_steps:
        told += " For the cosine distance, its last steps kept the centres at length 1, which raises the inertia."
    elif swaps or inertia < trace.plain_inertia * (1 - 5e-4):
        how = count(swaps, "centre swap") if swaps else "moving single rows"
        gain = percent(max(0.0, 1 - inertia / trace.plain_inertia))
        told += f" Refinement, by {how}, lowered the inertia by {gain}, from {number(trace.plain_inertia)}."
    return told
