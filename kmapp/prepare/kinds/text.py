"""Free text as a few dimensions: TF-IDF, then truncated SVD. The rows-by-terms matrix stays sparse throughout."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from kmapp.errors import InputError
from kmapp.lexicon.text import FILLERS, PARTICLES, TOPICAL
from kmapp.prepare.cells import as_levels, sample_of
from kmapp.progress import report
from kmapp.settings.base import Record

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS, MOST_TOPICS = 3000, 300
MOST_LEARNT_FROM = 50_000  # distinct texts
SHORTEST_WORD, LONGEST_WORD = 2, 30
TOO_COMMON = 0.9  # of the texts
FEWEST_TEXTS, FEWEST_TERMS = 6, 4  # for prose: different texts, and terms in an average one
VARIED = 0.3  # different texts over rows
TEXTS_READ, CHARACTERS_READ = 200, 500  # to tell that

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_MARKS = "\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # vowel signs, which \w does not match
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)(?:['’][a-z]{{1,2}}\b)?")
_ADDRESS = re.compile(r"(?<![\w.+-])[a-z0-9._+-]{0,64}@[a-z0-9._-]+|(?:https?://|www\.)[!-~]+|</?[a-z]{1,9} ?/?>")


def terms_in(text: str) -> list[str]:
    """Words, and pairs of characters in scripts without spaces. Addresses and anything with a digit are passed over."""
    found = []
    for unspaced, word in _RUN.findall(_ADDRESS.sub(" ", unicodedata.normalize("NFKC", text).lower())):
        if unspaced:
            found += [part[at : at + 2] for part in PARTICLES.split(unspaced) for at in range(len(part) - 1)]
        elif SHORTEST_WORD <= len(word) <= LONGEST_WORD and (word.isalpha() or not any(map(str.isdigit, word))):
            found.append(word)
    return found


def is_pair(term: str) -> bool:
    return bool(re.match(f"[{_UNSPACED}]", term))


def is_prose(cells: pd.Series) -> bool:
    """Sentences, rather than names, codes or a handful of stock answers."""
    texts = cells.dropna().astype("str").drop_duplicates()
    if len(texts) < max(FEWEST_TEXTS, VARIED * min(cells.count(), TEXTS_READ)):
        return False
    if len(texts) > 10 * TEXTS_READ:  # those of middling length stand for all, and spare sorting the rest
        lengths = texts.str.len()
        texts = texts[lengths.between(*lengths.quantile([0.48, 0.52], interpolation="nearest"))]
    read = texts.sort_values().iloc[sample_of(len(texts), TEXTS_READ)]
    return bool(np.mean([len(terms_in(text[:CHARACTERS_READ])) for text in read]) >= FEWEST_TERMS)


@dataclass(frozen=True, eq=False)
class Mentions:
    terms: tuple[str, ...]
    counts: "csr_array"  # table rows x terms


class TextColumn(Record):
    """The sum of each term's vector times 1 + log(its count). A vector is the term's IDF times its SVD loadings."""

    type: Literal["text"] = "text"
    source: str
    terms: tuple[str, ...] = Field(min_length=1, repr=False)
    vectors: tuple[tuple[float, ...], ...] = Field(repr=False)
    topics: tuple[str, ...] = Field(min_length=1)  # a name for each dimension

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if len(self.vectors) != len(self.terms) or set(map(len, self.vectors)) != {len(self.topics)}:
            raise ValueError("The vectors do not match the terms")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.topics

    def read(self, cells: pd.Series) -> np.ndarray:
        return self.placed(mentions_in(cells, self.terms))

    def placed(self, mentions: Mentions) -> np.ndarray:
        """rows x topics; NaN for a text with no known term."""
        places = _damped(mentions.counts) @ np.array(self.vectors)
        places[~places.any(axis=1)] = np.nan
        return places

    def is_missing(self, read: np.ndarray) -> np.ndarray:
        return np.isnan(read[:, 0])

    def write(self, read: np.ndarray, out: np.ndarray, clip: bool) -> None:
        out[:] = np.nan_to_num(read.T)


def mentions_in(cells: pd.Series, terms: tuple[str, ...]) -> Mentions:
    positions, texts = as_levels(cells)
    return Mentions(terms, _counted([*texts, ""], terms)[positions])


def learn_text(name: str, cells: pd.Series, components: int) -> TextColumn:
    """From distinct texts, so that a message which was sent a thousand times does not become the main topic."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    texts = sorted(as_levels(cells)[1])
    texts = [texts[at] for at in sample_of(len(texts), MOST_LEARNT_FROM)]
    terms = _vocabulary(name, texts)
    counts = _counted(texts, terms)
    idf = 1 + np.log((1 + len(texts)) / (1 + np.bincount(counts.indices, minlength=len(terms))))
    report("Finding the topics")
    # With as many topics as texts or terms nothing is generalised, and all texts stay equally far apart.
    wanted = min(components, MOST_TOPICS, max(2, min(counts.shape) // 3))
    weighted = normalize(_damped(counts).multiply(idf).tocsr())
    _, strengths, loadings = randomized_svd(weighted, wanted, n_oversamples=20, n_iter=7, random_state=0)
    loadings = loadings[strengths > 1e-8 * strengths[0]]
    topics = tuple(
        f"Topic {at} ({', '.join(terms[term] for term in np.argsort(-np.abs(line))[:2])})"
        for at, line in enumerate(loadings, 1)
    )
    return TextColumn(source=name, terms=terms, vectors=(loadings * idf).T.round(4).tolist(), topics=topics)


def fewest_texts(texts: int) -> int:
    """A term must be in this many different texts, so that a saved model holds no word that is one person's alone."""
    return 2 if texts < 50 else 3 if texts < 1000 else 5


def _vocabulary(name: str, texts: list[str]) -> tuple[str, ...]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    report("Collecting the words")
    fillers = ENGLISH_STOP_WORDS.difference(TOPICAL.split()).union(FILLERS.split())
    spread, fewest = Counter(term for text in texts for term in set(terms_in(text))), fewest_texts(len(texts))
    useful = [
        term for term, held in spread.items() if fewest <= held <= TOO_COMMON * len(texts) and term not in fillers
    ]
    if len(useful) < 2:
        raise InputError(
            f"The texts in '{name}' share too few words to be compared: a word counts once it is in {fewest} "
            "different texts. Add more rows, or choose another column.",
            code="too-few-words",
            column=name,
        )
    return tuple(sorted(sorted(useful, key=lambda term: (-spread[term], term))[:MOST_TERMS]))


def _counted(texts: Sequence[str], terms: tuple[str, ...]) -> "csr_array":
    from scipy.sparse import csr_array

    known, found, ends = {term: at for at, term in enumerate(terms)}, array("i"), array("i", [0])
    for done, text in enumerate(texts):
        if done % 5000 == 0:
            report("Counting the words", done / len(texts))
        found.extend([known[term] for term in terms_in(text) if term in known])
        ends.append(len(found))
    counts = csr_array((np.ones(len(found), np.float32), np.array(found), np.array(ends)), (len(texts), len(terms)))
    counts.sum_duplicates()
    return counts


def _damped(counts: "csr_array") -> "csr_array":
    damped = counts.astype(float)
    damped.data = 1 + np.log(damped.data)
    return damped
