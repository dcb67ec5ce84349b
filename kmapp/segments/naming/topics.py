"""The words and phrases that set each segment of texts apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np

from kmapp.lexicon.text import NEGATORS, QUALIFIER, VAGUE
from kmapp.phrases import percent
from kmapp.prepare.kinds.text import Mentions
from kmapp.prepare.kinds.words import is_pair
from kmapp.segments.naming.portraits import Portrait, Trait

MOST_TERMS, _CANDIDATES, _IN_A_LIST, ON_A_CARD = 8, 60, 3, 4
_SMOOTHING = 0.01  # added to both shares, so that a term which no other segment uses has a finite score
_GOES_WITH = 0.8  # the share of a term's texts that use another too
_MANY = 0.2  # of a segment's texts
_BESIDE_A_WORD, _BESIDE_A_PHRASE = 0.3, 0.7  # how common a name's second term must be, against its first
_PLURAL = 0.1  # the uses of a plural, against those of its singular, that show the word to be a countable noun
_JOINED = 0.3  # of the texts with the rarer of two terms: those that have the two as one phrase
_SHARED = 0.5  # another topic with this much of a term's share could claim it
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
    together: list[np.ndarray]  # per cluster, the weight of its texts that use any two of those
    spellings: dict[str, str]  # of the words that keep their capitals

    def portrait(self, cluster: int) -> Portrait:
        top, named = self.top[cluster], self._named(cluster)
        detail = next((self._written(term) for term in top if term not in named), "")
        traits = tuple(self._trait(cluster, term) for term in top[:ON_A_CARD])
        hedge = "mixed: " if named and self.shares[cluster, named[0]] < _MANY else ""
        return Portrait(hedge + self._joined(named) or "mixed topics", detail, traits)

    def longer_names(self, cluster: int) -> list[str]:
        """A list of its first terms, and then any two of them."""
        top = self.top[cluster][:ON_A_CARD]
        pairs = (pair for pair in combinations(top, 2) if self._go_together(cluster, *pair))
        return [", ".join(map(self._written, top[:_IN_A_LIST])), *map(self._joined, pairs)]

    def _named(self, cluster: int) -> list[int]:
        """Its most telling term, and a second if that is common too or if the first could be another topic's."""
        top, shares = self.top[cluster], self.shares[cluster]
        top = [term for term in top if set(self.terms[term].split()) - VAGUE - _NEGATORS][:ON_A_CARD] or top
        if not top:
            return []
        first = next((term for term in top if shares[term] >= _MANY), top[0])
        is_shared = (np.delete(self.shares[:-1, first], cluster) >= _SHARED * shares[first]).any()
        least = 0 if is_shared else shares[first] * (_BESIDE_A_PHRASE if " " in self.terms[first] else _BESIDE_A_WORD)
        seconds = (term for term in top if term != first and shares[term] >= least)
        return [first, *(term for term in seconds if self._go_together(cluster, first, term))][:2]

    def _qualifiers(self, terms: Sequence[int]) -> list[int]:
        return [term for term in terms if QUALIFIER.fullmatch(self.terms[term])]

    def _go_together(self, cluster: int, *pair: int) -> bool:
        """Any two things do. A word such as "declined" goes only with a thing that most of its texts mention."""
        if any(" and " in self.terms[term] for term in pair):  # it is two things already
            return False
        if len(qualifiers := self._qualifiers(pair)) != 1:
            return True
        (thing,) = set(pair) - set(qualifiers)
        at, other = map(self.top[cluster].index, (qualifiers[0], thing))
        together, is_negated = self.together[cluster], self.terms[thing].split()[0] in _NEGATORS
        return bool(together[at, other] > _USUAL_PHRASE * together[at, at]) and not is_negated

    def _joined(self, terms: Sequence[int]) -> str:
        """As a heading would have them: "cash and transfers", "declined payments"."""
        for one, other in permutations(terms, 2):  # the texts may join them themselves: "source of funds"
            least = _JOINED * min(self.holders[[one, other]])
            for phrase in (joint.join([self.terms[one], self.terms[other]]) for joint in (" ", " of ")):
                if self._holders(phrase) >= least > 0:
                    return self._written(self.terms.index(phrase))
        qualifiers = self._qualifiers(terms)
        things = (self._written(term) + self._plural_ending(term) for term in terms if term not in qualifiers)
        return f"{' and '.join(map(self._written, qualifiers))} {' and '.join(things)}".strip()

    def _plural_ending(self, term: int) -> str:
        """Only where the texts themselves often use the plural."""
        return "s" if self._holders(f"{self.terms[term]}s") >= _PLURAL * self.holders[term] else ""

    def _holders(self, phrase: str) -> int:
        return int(self.holders[self.terms.index(phrase)]) if phrase in self.terms else 0

    def _written(self, term: int) -> str:
        return " ".join(self.spellings.get(word, word) for word in self.terms[term].split())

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
    together = [_together(uses[rows][:, own], weights[rows]) for own, rows in zip(top, members, strict=True)]
    shares = np.vstack([inside, used.sum(axis=0) / totals.sum()])
    return Topics(column, mentions.terms, shares, holders, top, together, mentions.spellings)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.inf)


def _together(uses: Any, weights: np.ndarray) -> np.ndarray:
    return (uses.T @ uses.multiply(weights[:, None])).toarray()


def _best(scores: np.ndarray, vocabulary: tuple[str, ...], uses: Any, weights: np.ndarray) -> list[int]:
    """The best terms, less those that repeat a better one. `uses` is sparse: the segment's rows by terms."""
    ranked = [at for at in np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist() if scores[at] > 0]
    terms, together = [vocabulary[at] for at in ranked], _together(uses[:, ranked], weights)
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
