"""Answers on a scale as a researcher reports them: the share in the top two steps, in the scale's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmapp.lexicon import answers as lexicon
from kmapp.phrases import percent
from kmapp.prepare.questionnaire.steps import Step, wording
from kmapp.segments import weighting
from kmapp.segments.naming.wording import ColumnName

NOTABLE_GAP = 0.08  # between a segment's share and the overall one
_TWO_FROM = 4  # steps; on a shorter scale, two would take in the middle


@dataclass(frozen=True, eq=False)
class ScaleEnd:
    """The two steps at one end of a scale."""

    values: tuple[float, ...]
    answer: str  # what they amount to: "agree", "important", "“Often” or “Always”"
    word: str  # the one that both steps share, if there is one: "important" for "very or extremely important"
    shares: np.ndarray  # of those who answered: per cluster, then the overall

    def gap(self, cluster: int) -> float:
        return float(np.nan_to_num(self.shares[cluster] - self.shares[-1]))

    @property
    def words(self) -> str:
        """To follow a share: 72% "agree", or "say important"."""
        stands_alone = self.answer in lexicon.STANCES or not self.word
        return self.answer if stands_alone else f"say {self.answer}"


def scale_end(
    steps: Sequence[Step], numbers: np.ndarray, members: list[np.ndarray], weights: np.ndarray | None
) -> ScaleEnd:
    """For the end that `steps` run to. `numbers` and `weights` are for every row of the table."""
    end = steps[-2:] if len(steps) >= _TWO_FROM else steps[-1:]
    values = tuple(value for value, _ in end)
    chosen, groups = np.isin(numbers, values), (*members, np.concatenate(members))
    answered = (rows[np.isfinite(numbers[rows])] for rows in groups)
    shares = [weighting.mean(chosen[rows], None if weights is None else weights[rows]) for rows in answered]
    return ScaleEnd(values, *_shared_answer(end, steps[: -len(end)]), np.array(shares))


def _shared_answer(end: Sequence[Step], others: Sequence[Step]) -> tuple[str, str]:
    """One word for "Strongly agree" and "Agree a little", unless a third step says it too."""
    cores = {_core(answer) for _, answer in end}
    word = cores.pop() if len(cores) == 1 else ""
    if word and all(_core(answer) != word for _, answer in others):
        return word, word
    degrees = [wording(answer).removesuffix(word).strip() for _, answer in end]
    if word and word not in lexicon.STANCES and all(map(lexicon.DEGREE.fullmatch, degrees)):
        return f"{' or '.join(degrees)} {word}", word
    return " or ".join(f"“{answer}”" for _, answer in end), ""


def _core(answer: str) -> str:
    words = wording(answer)
    core = " ".join(lexicon.DEGREE.sub(" ", words).split())
    core = re.sub(r"^un", "not ", core)  # "Unimportant" goes with "Not at all important"
    return core if lexicon.OPINION.fullmatch(core) else ""


def share_sentence(name: ColumnName, end: ScaleEnd, cluster: int) -> str:
    return name.followed_by(f"{percent(end.shares[cluster])} {end.words}, against {percent(end.shares[-1])} overall.")
