"""Column names as they would be said aloud."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from kmapp.lexicon import naming as lexicon

_GRID_HEADER = re.compile(r"(?P<question>[^\[]*[?:？：]|(?:\S+ ){4,}\S+) ?\[(?P<item>[^\[\]]{3,})\]")
_JOINS = re.compile(r"(?<=[a-zäöüß]{2})(?=[A-ZÄÖÜ][A-Za-z])|(?<=[a-z])\.(?=[A-Za-z])|_")  # camelCase, R's dots
_CODE = re.compile(r"[A-Z]{2}|[^\W\d]\d|\w\.\w")
_CLOSING_BRACKET = re.compile(r"\s+[(\[][^()\[\]]*[)\]]$")
_LONGEST_ACRONYM, _WORDS_OF_A_STATEMENT, _PLAIN_WORDS = 4, 3, 4


@dataclass(frozen=True)
class ColumnName:
    column: str  # as the file has it
    spoken: str  # "number of web visits (2025)"
    subject: str  # for a segment's name: "web visits"
    low: str  # what to call a segment that is low in it: "few web visits"
    high: str
    is_label: bool = False  # said in the words of its label
    stem: str = ""  # of an item in a survey's battery: the question, such as "Would consider"...
    item: str = ""  # ...and the item, such as a brand

    @property
    def headed(self) -> str:
        """To start a sentence, or to label a line of a table or chart."""
        return capitalised(self.spoken)

    def followed_by(self, answer: str) -> str:
        return f"{self.headed} {answer}" if self.headed.endswith("?") else f"{self.headed}: {answer}"

    @property
    def is_plain(self) -> bool:
        """Short, and made of words rather than codes: "hits", not "CRBI" or "Top10perc"."""
        words = self.subject.split()
        return len(words) <= _PLAIN_WORDS and not _CODE.search(self.subject)

    @property
    def is_familiar(self) -> bool:
        """It ends in a quantity that needs no explaining, where another header may be an abbreviation or jargon."""
        return self.subject.lower().rpartition(" ")[-1] in lexicon.FAMILIAR

    @property
    def is_statement(self) -> bool:
        """A survey's statement or question, which does not read as a noun within a sentence."""
        words = self.subject.split()
        if self.is_label and ":" in self.subject:
            return True
        return len(words) >= _WORDS_OF_A_STATEMENT and (
            self.is_label or item(self.column) != self.column or "I" in words
        )


def column_names(columns: Iterable[str]) -> dict[str, ColumnName]:
    """For the columns of one table. No two are said alike: what tells them apart is never dropped.

    >>> [name.high for name in column_names(["NumWebVisits", "Spend (web)", "Spend (shop)", "Fee ($)"]).values()]
    ['many web visits', 'high spend (web)', 'high spend (shop)', 'high fee']
    """
    columns = list(columns)
    keep_capitals = any(map(_is_german, columns))
    said = _distinct({column: _spoken(column, keep_capitals) for column in columns}, {name: name for name in columns})
    subjects = _distinct({column: _subject(said[column]) for column in columns}, said)
    return {
        column: ColumnName(column, said[column], subjects[column], *_poles(subjects[column], said[column]))
        for column in columns
    }


def spoken(column: str) -> str:
    """CASH_ADVANCE is said as cash advance, and NumWebVisits as number of web visits."""
    return _spoken(column, _is_german(column))


def headed(column: str) -> str:
    return capitalised(spoken(column))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def item(column: str) -> str:
    """A survey's grid repeats the question in every header, with what tells them apart in square brackets.

    A statement to agree with stands alone. Anything else keeps its question, since another grid may ask about it too.
    """
    grid = _GRID_HEADER.fullmatch(column)
    if not grid or grid["item"].lower() in lexicon.UNITS:
        return column
    if re.search(lexicon.AGREEING, grid["question"], re.IGNORECASE):
        return grid["item"]
    return f"{grid['item']} – {grid['question'].rstrip(':：')}"


def _distinct(short: dict[str, str], full: dict[str, str]) -> dict[str, str]:
    times = Counter(name.casefold() for name in short.values())
    return {column: name if times[name.casefold()] == 1 else full[column] for column, name in short.items()}


def _split(column: str) -> list[str]:
    is_prose = " " in column.strip() and "_" not in column
    return column.split() if is_prose else _JOINS.sub(" ", column).split()


def _is_german(column: str) -> bool:
    words = re.findall(r"[^\W\d]+", " ".join(_split(column)).lower())
    return any(re.fullmatch(lexicon.GERMAN, word) for word in words)


def _words(column: str, keep_capitals: bool) -> list[str]:
    words = _split(column)
    if column.isupper() and any(len(word) > _LONGEST_ACRONYM and word.isalpha() and word.isascii() for word in words):
        words = [word.capitalize() if keep_capitals else word.lower() for word in words]
    elif not keep_capitals:
        words = [word.lower() if word.istitle() and word.isalpha() and len(word) > 2 else word for word in words]
    words = [lexicon.SPELT_OUT.get(word.lower(), word) for word in words]
    words[1:-1] = [
        word.lower() if word.lower() in lexicon.LINKS and not keep_capitals else word for word in words[1:-1]
    ]
    for short, full in lexicon.SPELT_OUT_IN_CONTEXT:
        if re.search(short, said := " ".join(words)):
            words = re.sub(short, full, said).split()
    if len(words) > 1 and words[0] in lexicon.SAID_LAST and words[1] != "of":
        return [*words[1:], words[0]]
    return words


@lru_cache(maxsize=20_000)
def _spoken(column: str, keep_capitals: bool) -> str:
    words = _words(item(column), keep_capitals) or [column]
    if len(words) == 1:
        return words[0]
    if words[0].lower() in lexicon.COUNTING and words[1] != "of":
        words[0] = "number of"
    if words[-2] in lexicon.COUNTED and words[-1] in lexicon.PERIODS:
        words.insert(-1, "per")
    if words[-1] in lexicon.UNITS:
        words[-1] = f"({words[-1]})"
    return " ".join(words)


def _subject(said: str) -> str:
    return re.sub(r"^number of | count$|^total (?=\w+s count$)|^average (?=\w+ \w)", "", _CLOSING_BRACKET.sub("", said))


def _poles(subject: str, said: str) -> tuple[str, str]:
    """What to call a segment that is low, and one that is high."""
    words, nouns = set(said.lower().split()), _subject(said).split() or [said]
    first, last = nouns[0], nouns[-1]
    if subject in lexicon.AGES:
        return "younger", "older"
    if words & lexicon.BIRTH and words & lexicon.DATES:
        return "older", "younger"
    if since := re.fullmatch(r"(?:days|weeks|months|time) since (?:last )?(.+)", subject):
        return f"recent {since[1]}", f"no recent {since[1]}"
    counted = last in lexicon.COUNTED or first in lexicon.SPANS or (first in lexicon.COUNTED and "per" in words)
    if counted or words & lexicon.COUNTING:
        things = subject.removeprefix("number of ")
        return f"few {things}", f"many {things}"
    low, high = next((pair for fitting, pair in lexicon.ADJECTIVES if last in fitting), ("low", "high"))
    if len(nouns) > 1 and last == "frequency" and subject.endswith(last) and nouns[-2].endswith("s"):
        return f"infrequent {subject.removesuffix(' frequency')}", f"frequent {subject.removesuffix(' frequency')}"
    if len(nouns) > 1 and last in lexicon.IMPLIED:
        subject = subject.removesuffix(f" {last}")
    return f"{low} {subject}", f"{high} {subject}"
