"""How many segments there are and whether they are real, and how a fit ended, in plain words."""

from dataclasses import dataclass

from kmapp.engine.trace import Trace
from kmapp.phrases import count, listed, number, percent
from kmapp.selection.choose import Suggestion
from kmapp.selection.structure import SOME_EXCESS, Structure
from kmapp.selection.valleys import Valleys
from kmapp.settings.preparation import ViewName

_FEWEST_ROWS = 20
_NOTICEABLE = 0.005  # of the silhouette

# The silhouette falls with every column added, however wide the gaps are. So its words are about compactness, and
# whether groups stand apart is left to the verdict.
_SILHOUETTE_BANDS = ((0.7, "very compact"), (0.5, "compact"), (0.25, "fairly broad"))
SILHOUETTE_SCALE = "Segments are " + ", ".join(f"{words} from {least}" for least, words in _SILHOUETTE_BANDS) + "."

_IN_VIEW = {
    "categories": " with its categories",
    "mix": " by mix",
    "level": " once rating style is set aside",
    "columns": " in some of its columns",
    "balanced": " once repeats count less",
    "learned": " by a learned distance",
}


@dataclass(frozen=True)
class Verdict:
    suggestion: Suggestion
    structure: Structure
    k: int  # of the segments that it is about
    method: str = ""  # the title of the method that made them, unless that is k-means
    view: ViewName = "plain"
    groups_elsewhere: bool = False  # there are none in this view, but another shows some
    by_hand: bool = False  # the segments have been merged or split

    @property
    def _too_few(self) -> bool:
        return self.structure.level == "none" and self.k > 1 and self.structure.rows < _FEWEST_ROWS

    @property
    def _misses_groups(self) -> bool:
        """Whether the table has clear groups, and the segments are another cut of it."""
        return self.structure.borrowed == "clear"

    @property
    def headline(self) -> str:
        """It holds one number, that of the segments."""
        segments, level, view = count(self.k, "segment"), self.structure.level, _IN_VIEW.get(self.view, "")
        by_method = f" by {self.method}" if self.method else ""
        if self.by_hand:
            by_method = " shaped by hand"
        if self._too_few:
            return f"{segments}, but too few rows to tell whether they are natural groups"
        if level == "clear":
            return f"{self.method + ' finds' if self.method else 'This table has'} {self.k} clear groups{view}"
        if self.k == 1 and level != "none":
            return "1 segment, although the rows do bunch into groups"
        if self._misses_groups:
            return f"{segments}{by_method}: a practical choice, which splits or joins the table's own groups"
        if level == "weak":
            return f"{segments}{by_method} are a fair summary, but their edges are soft"
        if self.groups_elsewhere:
            return f"{segments}{by_method} as slices of a continuum, but another view shows groups"
        return f"No natural groups: {segments}{by_method} as useful slices of a continuum"

    @property
    def meaning(self) -> str:
        if self._too_few:
            return f"Under {_FEWEST_ROWS} rows, even wide gaps can be chance. Judge the segments by eye."
        if self._misses_groups and self.by_hand:
            own = f"The table has {self.suggestion.k} clear groups of its own."
            return f"{own} Where these segments join or divide them, that is a choice and not a discovery."
        if self._misses_groups:
            return "The rows do bunch together, but not along these borders. The suggested segments follow them better."
        if self.structure.level == "clear" and self.structure.parted:
            return "Their borders run through empty space, although the groups are not round."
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
    def about_k(self) -> str:
        """Why there are this many segments, where they are as many as were suggested."""
        if self.method or self.by_hand or self.k != self.suggestion.k:
            return ""
        return f"{self.suggestion.reason} {self.alternatives}".strip()

    @property
    def evidence(self) -> str:
        found, told = self.structure, []
        if found.parted:
            own, by_kmeans = map(percent, found.parted)
            return f"Neighbouring rows are parted {own} as often as any two rows are; under k-means, {by_kmeans}."
        if found.borrowed:
            told.append(f"The evidence is for k-means with the suggested {count(self.suggestion.k, 'segment')}.")
        told.append(_about_valleys(found.valleys))
        if found.excess and found.excess >= _NOTICEABLE:
            told.append(
                f"The silhouette beats that of structureless copies by up to {found.excess:.3f} "
                f"({SOME_EXCESS} counts as evidence)."
            )
        elif found.excess is not None:
            told.append("The silhouette is no better than that of structureless copies.")
        return " ".join(told)


def _about_valleys(valleys: Valleys) -> str:
    if not (borders := len(valleys.depths)):
        return "There are too few rows to look for thin zones between segments."
    which = {0: "No border runs", borders: "Every border runs"}.get(valleys.found)
    which = which or f"Of the {borders} borders, {valleys.found} {'runs' if valleys.found == 1 else 'run'}"
    return f"{which} through a thin zone, judged on rows that were kept out of the fit."


def silhouette_band(value: float) -> str:
    return next((words for least, words in _SILHOUETTE_BANDS if round(value, 2) >= least), "broad") + " segments"


def convergence(trace: Trace, inertia: float) -> str:
    """Why the fit stopped, and what refinement added."""
    why = {
        "stable": "no row changed cluster",
        "tolerance": "the centres had all but stopped moving",
        "limit": "it reached the iteration limit",
        "stalled": "further steps did not lower the inertia",
    }[trace.stop]
    told = f"The best of {trace.restarts} starts" if trace.restarts > 1 else "The fit"
    told += f" stopped after {count(trace.iterations, 'iteration')} because {why}."
    if trace.sample_rows:
        told += f" It searched on a weighted sample of {trace.sample_rows:,} rows, then settled on every row."
    swaps = sum(step.kind == "swap" for step in trace.steps)
    if trace.limited_steps:
        told += " Its last steps kept to the size limits, which raises the inertia."
    elif trace.sphere_steps:
        told += " For the cosine distance, its last steps kept the centres at length 1, which raises the inertia."
    elif swaps or inertia < trace.plain_inertia * (1 - 5e-4):
        how = count(swaps, "centre swap") if swaps else "moving single rows"
        gain = percent(max(0.0, 1 - inertia / trace.plain_inertia))
        told += f" Refinement, by {how}, lowered the inertia by {gain}, from {number(trace.plain_inertia)}."
    return told
