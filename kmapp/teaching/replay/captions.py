"""What each frame of a replay says: a title, a caption with its numbers, the formula and the line of pseudo-code."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmapp.engine.trace import Trace
from kmapp.phrases import count, listed, number
from kmapp.teaching.replay.frames import Frame

# Keyed by the kind of frame that runs the line.
LLOYD = {
    "seed": "choose k starting centres",
    "repeat": "repeat",
    "assign": "   assign rows to the nearest centre",
    "move": "   move centres to their rows' mean",
    "stop": "until nothing changes",
}
REFINEMENT = {"swap": "try swaps; keep those that help", "transfer": "move single rows where it helps"}
SPHERE = {"sphere": "go on with centres of length 1"}
LIMITED = {"limited": "go on within the size limits"}
MINIBATCH = {
    "seed": "choose k starting centres",
    "repeat": "repeat",
    "batch": "   nudge centres towards a batch",
    "stop": "until the centres are still",
    "assign": "assign rows to the nearest centre",
}

# _{...} is a subscript, and w_{i} is dropped where rows have no weights.
_INERTIA = "J = Σ_{i} w_{i} ‖x_{i} − μ_{c(i)}‖²"
_FORMULAS = {
    "k-means++": "P(x_{i}) ∝ w_{i} min_{j} ‖x_{i} − μ_{j}‖²",
    "density": "P(x) ∝ D(x)² (1 + α ρ(x) / ρ_{max})",
    "farthest": "μ = argmax_{x} min_{j} ‖x − μ_{j}‖",
    "random": "P(x_{i}) = w_{i} / Σ w_{i}",
    "assign": "c(i) = argmin_{j} ‖x_{i} − μ_{j}‖²",
    "move": "μ_{j} = Σ_{c(i)=j} w_{i} x_{i} / n_{j}",
    "sphere": "μ_{j} ← μ_{j} / ‖μ_{j}‖",
    "limited": "c(i) = argmin_{j} ‖x_{i} − μ_{j}‖² + p_{j}",
    "batch": "μ_{j} ← μ_{j} + w_{i} (x_{i} − μ_{j}) / n_{j}",
    "swap": "keep if J_{after} < J_{before}",
    "transfer": "d_{b}² n_{b}/(n_{b}+1) < d_{a}² n_{a}/(n_{a}−1)",
}
_ALL_AT_ONCE = {
    "parallel": "k-means‖ drew many far-apart candidates in a few rounds, then kept these by k-means++.",
    "pca-grid": "They sit in occupied cells of a grid over the first two principal components.",
    "hierarchical": "Ward's method grouped the rows, and each group gave the row nearest its mean.",
    "rules": "They come from the rows that match your rules.",
    "stream": "They come from a window of rows, kept while the table streamed past.",
    "manual": "They are where you put them.",
    "best": "Of many starts, this is the one that ends lowest.",
    "minibatch": "They come from a quick k-means fit on a few batches' worth of rows.",
}
_STOPS = {
    "stable": ("Converged", "No row changed cluster, so the centres have nowhere to move."),
    "tolerance": ("Close enough", "The centres moved less than the tolerance, so the loop stops before it settles."),
    "limit": ("Stopped early", "The iteration limit was reached before the centres came to rest."),
    "stalled": ("As low as it goes", "Further steps within the size limits did not lower the inertia."),
}


class Words(NamedTuple):
    title: str
    caption: str
    formula: str
    line: str  # a key of the pseudo-code


def pseudo_code(trace: Trace) -> dict[str, str]:
    kinds = {step.kind for step in trace.steps}
    code = MINIBATCH if "batch" in kinds else LLOYD | {kind: line for kind, line in REFINEMENT.items() if kind in kinds}
    if trace.limited_steps:
        return code | LIMITED
    return code | SPHERE if trace.sphere_steps else code


def digits(value: float, significant: int = 4) -> str:
    """Enough to check by hand: 18.25, not 18.2."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value + 0.0:.{significant}g}"
    decimals = max(0, significant - 1 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") if decimals else f"{value:,.0f}"


@dataclass(frozen=True)
class Narrator:
    trace: Trace
    init: str | None
    rows: int
    weighted: bool
    row_name: Callable[[int], str]
    typed: int = 0  # how many of the starting centres the user typed

    def tell(self, frames: Sequence[Frame]) -> list[Words]:
        return [self.words(frames, at) for at in range(len(frames))]

    def words(self, frames: Sequence[Frame], at: int) -> Words:
        frame, previous = frames[at], frames[max(at - 1, 0)]
        title, *sentences = self._story(frame, previous)
        if frame.skipped:
            sentences.insert(0, f"({count(frame.skipped, 'step')} skipped.)")
        if frame is frames[-1]:
            sentences.append(self._outcome(frame))
        if frame.sampled:
            title += ", searching on a sample"
        line = "sphere" if frame.on_sphere else frame.kind
        formula = self._formula("limited" if frame.prices is not None and line in ("assign", "restart") else line)
        return Words(title, " ".join(filter(None, sentences)), formula, line if frame.prices is None else "limited")

    def _formula(self, line: str) -> str:
        formula = _FORMULAS.get(str(self.init) if line == "seed" else line, _INERTIA)
        if self.weighted:
            return formula.replace("/ n_{j}", "/ Σ w_{i}")
        return formula.replace("w_{i} / Σ w_{i}", "1 / n").replace("w_{i} ", "")

    def _story(self, frame: Frame, previous: Frame) -> Sequence[str]:
        k = len(frame.centers)
        match frame.kind:
            case "rows":
                aim = "The inertia J adds up each row's squared distance to its centre: the lower, the better."
                return "The task", f"Place {count(k, 'centre')} among {count(self.rows, 'row')}.", aim
            case "seed":
                return self._seed(frame)
            case "assign" | "restart" if frame.prices is not None and previous.prices is None:
                why = "Each centre gets a price p, added to its squared distance, so that full clusters shed rows."
                jump = "Another start does better under them, and the centres go to where it ended."
                return "Apply the size limits", why, jump if frame.kind == "restart" else "", _reassigned(frame)
            case "assign" if frame.on_sphere and not previous.on_sphere:
                why = "The cosine distance compares directions, so each centre is stretched to length 1, like the rows."
                return "Keep only the directions", why, _reassigned(frame)
            case "assign" if previous.sampled and not frame.sampled:
                sample = f"So far the centres followed a weighted sample of {count(self.trace.sample_rows, 'row')}."
                return f"Iteration {frame.iteration}: assign", sample, f"From here on they follow all {self.rows:,}."
            case "assign":
                title = "Assign every row" if previous.kind == "batch" else f"Iteration {frame.iteration}: assign"
                return title, _reassigned(frame), _left_empty(frame)
            case "move":
                goal = "mean direction" if frame.on_sphere else "mean"
                moved = f"Each centre moved to the {goal} of its rows, by at most {number(frame.distance)}"
                if frame.distance <= 1e-12 * np.abs(frame.centers).max():
                    moved = f"Each centre is already at the {goal} of its rows"
                return f"Iteration {frame.iteration}: move", _refilled(frame), f"{moved}; {_change(frame)}."
            case "batch":
                return "Mini-batch", "Random batches of rows nudged the centres.", _reassigned(frame)
            case "swap":
                jump = f"Centre {frame.focus[0] + 1} jumped to a badly served place, and all settled again."
                if len(frame.focus) > 1:
                    jump = f"{len(frame.focus)} centres jumped to badly served places, and all settled again."
                return "Refine: swap a centre", jump, _reassigned(frame)
            case "transfer":
                why = "A row can gain by changing cluster once the shift of both centres is counted."
                return "Refine: move single rows", why, _reassigned(frame)
            case "stop":
                return _STOPS[self.trace.stop]
        before, after = _apart(self.trace.plain_inertia, frame.inertia or 0.0)
        return (
            "Refined",
            f"Nothing else that was tried helped. Refining took the inertia from {before} to {after}.",
        )

    def _seed(self, frame: Frame) -> Sequence[str]:
        k, placed = len(frame.centers), int(np.isfinite(frame.centers[:, 0]).sum())
        if frame.row is None:
            if len(frame.focus) < k:
                return "Seed the rest", f"The other {count(len(frame.focus), 'centre')} followed in the same way."
            how = _ALL_AT_ONCE.get(str(self.init), "")
            if self.init == "manual" and 0 < self.typed < k:
                how = f"You put {self.typed} of them there, and k-means++ drew the rest."
            return "The start", f"The fit starts from {count(k, 'centre')}.", how
        how, away = "drawn at random", f"{number(frame.distance)} from the nearest centre"
        if placed > 1 and self.init == "k-means++":
            odds = f"{number(round(frame.odds, 1) or frame.odds)} times the average chance"
            how = f"the best of {2 + int(math.log(k))} draws. At {away}, it had {odds}"
        elif placed > 1 and self.init == "farthest":
            how = f"the farthest of all: {away}"
        elif placed > 1 and self.init == "density":
            how = f"from a draw that favours far rows in dense places: {away}"
        sentence = f"Centre {frame.focus[0] + 1} starts on {self.row_name(frame.row)}, {how}."
        shading = "" if frame.chances is None else "Larger, stronger marks are likelier to be next."
        return f"Seed {placed} of {k}", sentence, shading

    def _outcome(self, frame: Frame) -> str:
        best = f"This run was the best of {self.trace.restarts} starts." if self.trace.restarts > 1 else ""
        return (
            best if frame.kind == "refined" else f"The final inertia is {digits(frame.inertia or 0.0)}. {best}".strip()
        )


def _reassigned(frame: Frame) -> str:
    if frame.before is None:
        return f"Each row joined its nearest centre; inertia starts at {digits(frame.inertia or 0.0)}."
    return f"{count(frame.moved, 'row') if frame.moved else 'No row'} changed cluster; {_change(frame)}."


def _change(frame: Frame) -> str:
    old, new = frame.before or 0.0, frame.inertia or 0.0
    if math.isclose(old, new, rel_tol=1e-9):
        return f"inertia stays at {digits(new)}"
    return "inertia {} from {} to {}".format("fell" if new < old else "rose", *_apart(old, new))


def _apart(old: float, new: float) -> tuple[str, str]:
    """Both numbers, with as many digits as it takes to tell them apart."""
    significant = next((count for count in range(4, 12) if digits(old, count) != digits(new, count)), 4)
    return digits(old, significant), digits(new, significant)


def _clusters(indices: Sequence[int]) -> str:
    noun = "Clusters" if len(indices) > 1 else "Cluster"
    return f"{noun} {listed((index + 1 for index in indices), quote='')}"


def _left_empty(frame: Frame) -> str:
    empty = np.flatnonzero(frame.sizes == 0).tolist()
    return f"{_clusters(empty)} got no rows." if empty else ""


def _refilled(frame: Frame) -> str:
    if not frame.focus:
        return ""
    took = "was empty, so it took the row" if len(frame.focus) == 1 else "were empty, so each took a row"
    return f"{_clusters(sorted(frame.focus))} {took} farthest from its own centre."
