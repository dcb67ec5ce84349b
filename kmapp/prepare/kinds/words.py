"""A text as terms: its words, with negation kept, and its short phrases."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from kmapp.lexicon.text import CLAUSE_END, NEGATORS, NOT_NEGATED, PARTICLES, PASSED_OVER

SHORTEST_WORD, LONGEST_WORD = 2, 30

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_MARKS = "\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # vowel signs, which \w does not match
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)(?:['’][a-z]{{1,2}}\b)?")
_ADDRESS = re.compile(r"(?<![\w.+-])[a-z0-9._+-]{0,64}@[a-z0-9._-]+|(?:https?://|www\.)[!-~]+|</?[a-z]{1,9} ?/?>")
_PAIR = re.compile(f"[{_UNSPACED}]")
_SENTENCE_END, _LETTERS = re.compile(r"[.!?:\n]"), re.compile(r"[^\W\d_]+")
_CONTRACTED = re.compile(r"\b([a-z]{2,6})n['’]t\b", re.IGNORECASE)
_IRREGULAR = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_NEGATOR = re.compile(rf"\b(?:{'|'.join(NEGATORS)})\b(?! (?:{'|'.join(sorted(NOT_NEGATED))})\b) ?", re.IGNORECASE)


def terms_in(text: str) -> list[str]:
    """Words, and pairs of characters in scripts without spaces. Addresses and anything with a digit are passed over."""
    return _words(_plain(text))


def is_pair(term: str) -> bool:
    return bool(_PAIR.match(term))


def clauses_in(text: str) -> list[list[str]]:
    """The terms of each clause. A negator and the word that it negates are one term.

    >>> clauses_in("It wasn't very good, but no delay")
    [['it', 'was', 'not good'], ['no delay']]
    """
    clauses = (_joined(_words(clause)) for clause in CLAUSE_END.split(_spelt_out(_plain(text))))
    return list(filter(None, clauses))


def terms_with_negation(text: str) -> list[str]:
    """With a negator as a term too, which is what complaints in different words have in common."""
    words = _words(_spelt_out(_plain(text)))
    if NEGATORS.keys().isdisjoint(words):
        return words
    terms = [term for clause in clauses_in(text) for term in clause]
    return terms + [term.split()[0] for term in terms if " " in term]


def phrases_in(text: str) -> list[tuple[str, ...]]:
    """Each term, and each run of two or three within a clause. Pairs of characters overlap, so they make no run."""
    phrases: list[tuple[str, ...]] = []
    for clause in clauses_in(text):
        phrases += zip(clause, strict=True)
        if text.isascii() or not any(map(is_pair, clause)):
            phrases += pairwise(clause)
            phrases += zip(clause, clause[1:], clause[2:], strict=False)
    return phrases


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """The words that are mostly written with capitals, other than to start a sentence or to shout.

    >>> usual_spellings(["The ATM kept it. Why?", "Is an ATM near", "my atm", "HELP ME NOW"])
    {'atm': 'ATM'}
    """
    sentences = (sentence for text in texts for sentence in _SENTENCE_END.split(text))
    prose = (sentence for sentence in sentences if not (sentence.isupper() or sentence.istitle()))
    written = Counter(word for sentence in prose for word in _LETTERS.findall(sentence)[1:])
    usual = {word.lower(): word for word, _ in reversed(written.most_common())}
    return {word: spelling for word, spelling in usual.items() if spelling != word}


def without_negation(text: str) -> str:
    """The text itself, if it has none.

    >>> without_negation("It won't start and is not cheap")
    'It will start and is cheap'
    """
    return _NEGATOR.sub("", _spelt_out(text))


def _plain(text: str) -> str:
    return _ADDRESS.sub(" ", unicodedata.normalize("NFKC", text).lower())


def _spelt_out(text: str) -> str:
    if "'" not in text and "’" not in text:
        return text
    return _CONTRACTED.sub(lambda found: f"{_IRREGULAR.get(found[1].lower(), found[1])} not", text)


def _words(plain: str) -> list[str]:
    found = []
    for unspaced, word in _RUN.findall(plain):
        if unspaced:
            found += [part[at : at + 2] for part in PARTICLES.split(unspaced) for at in range(len(part) - 1)]
        elif SHORTEST_WORD <= len(word) <= LONGEST_WORD and (word.isalpha() or not any(map(str.isdigit, word))):
            found.append(word)
    return found


def _joined(words: list[str]) -> list[str]:
    if NEGATORS.keys().isdisjoint(words):
        return words
    terms, negator = [], ""
    for word in words:
        if word in NEGATORS:
            negator = NEGATORS[word]
        elif not negator or word in NOT_NEGATED:
            terms.append(word)
            negator = ""
        elif word not in PASSED_OVER:
            terms.append(f"{negator} {word}")
            negator = ""
    return terms
