"""Free text as a few dimensions: TF-IDF, then truncated SVD. The rows-by-terms matrix stays sparse throughout."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from kmapp.errors import InputError
from kmapp.lexicon.text import FILLERS, NEGATORS, PARTICLES_OF_VERBS, TOPICAL
from kmapp.prepare.cells import as_levels, sample_of
from kmapp.prepare.kinds.words import phrases_in, terms_in, terms_with_negation, usual_spellings
from kmapp.progress import report
from kmapp.settings.base import Record

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS, MOST_TOPICS = 3000, 300
MOST_LEARNT_FROM = 50_000  # distinct texts
MOST_PHRASED = 10_000  # distinct texts in which the phrases are looked for
TOO_COMMON = 0.9  # of the texts
FEWEST_TEXTS, FEWEST_TERMS = 6, 4  # for prose: different texts, and terms in an average one
VARIED = 0.3  # different texts over rows
TEXTS_READ, CHARACTERS_READ = 200, 500  # to tell that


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
    """Which words and phrases each text uses. They name and describe the segments, however those were found."""

    terms: tuple[str, ...]
    counts: "csr_array"  # table rows x terms
    spellings: dict[str, str]  # of the words that keep their capitals in a name: "ATM"


class TextColumn(Record):
    """The sum of each term's vector times 1 + log(its count). A vector is the term's IDF times its SVD loadings."""

    type: Literal["text"] = "text"
    source: str
    terms: tuple[str, ...] = Field(min_length=1, repr=False)
    vectors: tuple[tuple[float, ...], ...] = Field(repr=False)
    topics: tuple[str, ...] = Field(min_length=1)  # a name for each dimension
    negation: bool = False  # whether "not good" is a term, and no use of "good"

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if len(self.vectors) != len(self.terms) or set(map(len, self.vectors)) != {len(self.topics)}:
            raise ValueError("The vectors do not match the terms")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.topics

    def read(self, cells: pd.Series) -> np.ndarray:
        """rows x topics; NaN for a text with no known term."""
        positions, texts = as_levels(cells)
        counts = _counted([*texts, ""], self.terms, terms_with_negation if self.negation else terms_in)
        places = _damped(counts) @ np.array(self.vectors)
        places[~places.any(axis=1)] = np.nan
        return places[positions]

    def is_missing(self, read: np.ndarray) -> np.ndarray:
        return np.isnan(read[:, 0])

    def write(self, read: np.ndarray, out: np.ndarray, clip: bool) -> None:
        out[:] = np.nan_to_num(read.T)


def mentions_in(cells: pd.Series, terms: tuple[str, ...]) -> Mentions:
    positions, texts = as_levels(cells)
    counts = _counted([*texts, ""], terms, lambda text: map(" ".join, phrases_in(text)))[positions]
    ordered = sorted(texts)
    spellings = usual_spellings(ordered[at][:CHARACTERS_READ] for at in sample_of(len(texts), MOST_PHRASED))
    return Mentions(terms, counts, {word: spellings[word] for word in " ".join(terms).split() if word in spellings})


def learn_phrases(name: str, cells: pd.Series) -> tuple[str, ...]:
    """The widespread terms and phrases. A phrase starts and ends with a word that means something."""
    texts, fillers = sorted(as_levels(cells)[1]), _fillers()
    fewest, texts = fewest_texts(len(texts)), [texts[at] for at in sample_of(len(texts), MOST_PHRASED)]

    def stands_alone(phrase: tuple[str, ...]) -> bool:
        first, last = phrase[0].split()[-1], phrase[-1].split()[-1]
        return first not in fillers and (last not in fillers or last in PARTICLES_OF_VERBS)

    found = Counter(chain.from_iterable(set(phrases_in(text)) for text in texts))
    spread = Counter({" ".join(one): held for one, held in found.items() if held >= fewest and stands_alone(one)})
    return _widespread(name, spread, fewest, len(texts))


def learn_text(name: str, cells: pd.Series, components: int) -> TextColumn:
    """From distinct texts, so that a message which was sent a thousand times does not become the main topic."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    texts = sorted(as_levels(cells)[1])
    texts = [texts[at] for at in sample_of(len(texts), MOST_LEARNT_FROM)]
    terms = _vocabulary(name, texts)
    counts = _counted(texts, terms, terms_with_negation)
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
    vectors = (loadings * idf).T.round(4).tolist()
    return TextColumn(source=name, terms=terms, vectors=vectors, topics=topics, negation=True)


def fewest_texts(texts: int) -> int:
    """A term must be in this many different texts, so that a saved model holds no word that is one person's alone."""
    return 2 if texts < 50 else 3 if texts < 1000 else 5


def _fillers() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS.difference(TOPICAL.split()).union(FILLERS.split())


def _vocabulary(name: str, texts: list[str]) -> tuple[str, ...]:
    report("Collecting the words")
    fillers = _fillers().difference(NEGATORS.values())
    spread = Counter(term for text in texts for term in set(terms_with_negation(text)) - fillers)
    return _widespread(name, spread, fewest_texts(len(texts)), len(texts))


def _widespread(name: str, spread: Counter[str], fewest: int, texts: int) -> tuple[str, ...]:
    useful = [term for term, held in spread.items() if fewest <= held <= TOO_COMMON * texts]
    if len(useful) < 2:
        raise InputError(
            f"The texts in '{name}' share too few words to be compared: a word counts once it is in {fewest} "
            "different texts. Add more rows, or choose another column.",
            code="too-few-words",
            column=name,
        )
    return tuple(sorted(sorted(useful, key=lambda term: (-spread[term], term))[:MOST_TERMS]))


def _counted(texts: Sequence[str], terms: tuple[str, ...], split: Callable[[str], Iterable[str]]) -> "csr_array":
    from scipy.sparse import csr_array

    known, found, ends = {term: at for at, term in enumerate(terms)}, array("i"), array("i", [0])
    for done, text in enumerate(texts):
        if done % 5000 == 0:
            report("Counting the words", done / len(texts))
        found.extend([known[term] for term in split(text) if term in known])
        ends.append(len(found))
    counts = csr_array((np.ones(len(found), np.float32), np.array(found), np.array(ends)), (len(texts), len(terms)))
    counts.sum_duplicates()
    return counts


def _damped(counts: "csr_array") -> "csr_array":
    damped = counts.astype(float)
    damped.data = 1 + np.log(damped.data)
    return damped
