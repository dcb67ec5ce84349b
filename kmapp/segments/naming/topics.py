"""The terms that set each segment of texts apart."""

from dataclasses import dataclass

import numpy as np

from kmapp.phrases import percent
from kmapp.prepare.kinds.text import Mentions, is_pair
from kmapp.segments.naming.portraits import Portrait, Trait

MOST_TERMS, _CANDIDATES, _IN_A_NAME = 8, 60, 3


@dataclass(frozen=True, eq=False)
class Topics:
    column: str
    terms: tuple[str, ...]
    shares: np.ndarray  # (k + 1, terms): of the texts that use each, per cluster and then overall
    top: list[list[int]]  # per cluster, its most telling terms

    def portrait(self, cluster: int) -> Portrait:
        words, own, overall = [self.terms[at] for at in self.top[cluster]], self.shares[cluster], self.shares[-1]
        sentences = (
            f"“{word}” is in {percent(own[at])} of its texts, against {percent(overall[at])} overall."
            for word, at in zip(words, self.top[cluster], strict=True)
        )
        traits = tuple(Trait(self.column, True, sentence) for sentence in sentences)
        return Portrait(", ".join(words[:_IN_A_NAME]) or "mixed topics", "".join(words[_IN_A_NAME:][:1]), traits[:4])


def topics(column: str, mentions: Mentions, members: list[np.ndarray]) -> Topics:
    """A term tells by how common it is inside and how much rarer outside: its part in the divergence of the two."""
    used = np.array([np.bincount(mentions.counts[rows].indices, minlength=len(mentions.terms)) for rows in members])
    sizes = np.array([len(rows) for rows in members])[:, None]
    inside, outside = used / np.maximum(sizes, 1), (used.sum(axis=0) - used) / np.maximum(sizes.sum() - sizes, 1)
    telling = inside * np.log((inside + 0.01) / (outside + 0.01))
    top = [_best(scores, mentions, rows) for scores, rows in zip(telling, members, strict=True)]
    return Topics(column, mentions.terms, np.vstack([inside, used.sum(axis=0) / max(sizes.sum(), 1)]), top)


def _best(scores: np.ndarray, mentions: Mentions, rows: np.ndarray) -> list[int]:
    ranked = [at for at in np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist() if scores[at] > 0]
    terms, used = [mentions.terms[at] for at in ranked], (mentions.counts[rows][:, ranked] > 0).astype(float)
    together = (used.T @ used).toarray()
    goes_with = together > 0.8 * together.diagonal()[:, None]

    def straddles(at: int) -> bool:
        """A pair of characters that is only ever the end of one word and the start of the next."""
        company = [terms[other] for other in np.flatnonzero(goes_with[at]) if other != at]
        return any(term[-1] == terms[at][0] for term in company) and any(term[0] == terms[at][1] for term in company)

    chosen: list[int] = []
    for at, term in enumerate(terms):
        if is_pair(term):
            repeats = straddles(at) or any(goes_with[at, other] and set(term) & set(terms[other]) for other in chosen)
        else:
            repeats = any(term.removesuffix("s") == terms[other].removesuffix("s") for other in chosen)
        if not repeats and len(chosen) < MOST_TERMS:
            chosen.append(at)
    return [ranked[at] for at in chosen]
