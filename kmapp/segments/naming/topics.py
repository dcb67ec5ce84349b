"""The words and phrases that set each segment of texts apart."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from kmapp.lexicon.text import NEGATORS
from kmapp.phrases import percent
from kmapp.prepare.kinds.text import Mentions
from kmapp.prepare.kinds.words import is_pair
from kmapp.segments.naming.portraits import Portrait, Trait

MOST_TERMS, _CANDIDATES, _IN_A_NAME, ON_A_CARD = 8, 60, 3, 4
_SMOOTHING = 0.01  # added to both shares, so that a term which no other segment uses has a finite score
_GOES_WITH = 0.8  # the share of a term's texts that use another too
_MOST, _MANY = 0.5, 0.2  # shares of a segment's texts
_USUAL_PHRASE = 0.5  # the share of a word's texts in which it is part of one phrase, which then stands for it
_NEGATORS = set(NEGATORS.values())
_ENDINGS = re.compile(r"(?<=...)(ing|ies|ed|es|e|s|y)$")


@dataclass(frozen=True, eq=False)
class Topics:
    column: str
    terms: tuple[str, ...]
    shares: np.ndarray  # (k + 1, terms): of the texts that use each, per cluster and then overall
    holders: np.ndarray  # per term, the rows that use it
    top: list[list[int]]  # per cluster, its most telling terms

    def portrait(self, cluster: int) -> Portrait:
        top, named = self.top[cluster], self._named(cluster)
        detail = next((self.terms[term] for term in top if term not in named), "")
        traits = tuple(self._trait(cluster, term) for term in top[:ON_A_CARD])
        return Portrait(", ".join(self.terms[term] for term in named) or "mixed topics", detail, traits)

    def _named(self, cluster: int) -> list[int]:
        """What most of its texts say, if that is two words or more; else also what many say; else the most telling."""
        top, shares = self.top[cluster][:ON_A_CARD], self.shares[cluster]
        shared = [term for term in top if shares[term] >= _MOST]
        if sum(len(self.terms[term].split()) for term in shared) < 2:
            shared += [term for term in top if _MANY <= shares[term] < _MOST]
        return (shared or top)[:_IN_A_NAME]

    def _trait(self, cluster: int, term: int) -> Trait:
        own, overall = map(percent, self.shares[[cluster, -1], term])
        sentence = f"“{self.terms[term]}” is in {own} of its texts, against {overall} overall."
        return Trait(self.column, True, sentence, "share", self.terms[term])


def topics(column: str, mentions: Mentions, members: list[np.ndarray], weights: np.ndarray | None) -> Topics:
    """A term tells by how common it is inside and how much rarer outside: its part in the divergence of the two."""
    uses = (mentions.counts > 0).astype(float)
    weights = np.ones(uses.shape[0]) if weights is None else weights
    used = np.array([uses[rows].T @ weights[rows] for rows in members])
    totals = np.array([weights[rows].sum() for rows in members])[:, None]
    inside, outside = _share(used, totals), _share(used.sum(axis=0) - used, totals.sum() - totals)
    telling = (inside * np.log((inside + _SMOOTHING) / (outside + _SMOOTHING))).round(12)
    top = [_best(telling[at], mentions.terms, uses[rows], weights[rows]) for at, rows in enumerate(members)]
    holders = np.bincount(uses[np.concatenate(members)].indices, minlength=len(mentions.terms))
    return Topics(column, mentions.terms, np.vstack([inside, used.sum(axis=0) / totals.sum()]), holders, top)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.inf)


def _best(scores: np.ndarray, vocabulary: tuple[str, ...], uses: Any, weights: np.ndarray) -> list[int]:
    """The best terms, less those that repeat a better one. `uses` is sparse: the segment's rows by terms."""
    ranked = [at for at in np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist() if scores[at] > 0]
    terms, used = [vocabulary[at] for at in ranked], uses[:, ranked]
    together = (used.T @ used.multiply(weights[:, None])).toarray()
    goes_with = together > _GOES_WITH * together.diagonal()[:, None]

    def straddles(at: int) -> bool:
        """A pair of characters that is only ever the end of one word and the start of the next."""
        company = [terms[other] for other in np.flatnonzero(goes_with[at]) if other != at]
        return any(term[-1] == terms[at][0] for term in company) and any(term[0] == terms[at][1] for term in company)

    stems = [{_ENDINGS.sub("", word) for word in term.split()} for term in terms]

    def usual_phrase(at: int) -> int:
        usual = np.flatnonzero(together[at] >= _USUAL_PHRASE * together[at, at]).tolist()
        holding = [other for other in usual if f" {terms[at]} " in f" {terms[other]} "]
        return max(holding, key=lambda other: len(stems[other]))

    chosen: list[int] = []
    for at in map(usual_phrase, range(len(terms))):
        if is_pair(term := terms[at]):
            repeats = straddles(at) or any(goes_with[at, other] and set(term) & set(terms[other]) for other in chosen)
        else:
            repeats = any(stems[at] & stems[other] - _NEGATORS for other in chosen)
        if not repeats and len(chosen) < MOST_TERMS:
            chosen.append(at)
    return [ranked[at] for at in chosen]
