"""What a column's name suggests about it. The values then decide."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from kmapp.lexicon import columns as lexicon

SHORTEST_PLURAL = 4  # letters
MOST_WORDS_OF_A_FACT = 4  # a longer name is a question that merely mentions it

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile(r"(?<=[a-zA-Z])[\u0300-\u036f]")
_WORD = re.compile(r"[a-z0-9]+|[^\W_a-z0-9]+|#")  # digits stay on their word: NO2 is not "No"
_EXPORTED = re.compile(
    r"(segment|segment_name|distance|margin|runner_up|unusual|caveat|not_clustered|membership_\d+|distance_to_\d+)"
    r"(?:_(\d+))?"
)


class Header:
    """A name as lower-case words, without accents or a unit in brackets."""

    def __init__(self, name: str) -> None:
        bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name)))
        bare = _BRACKETED.sub(" ", bare)
        self.words: list[str] = _WORD.findall(_CAMEL_HUMP.sub(" ", bare).lower()) or [""]
        self.last = self.words[-1]
        self.joined = "".join(self.words)
        self.has_percent_sign = "%" in name

    def has(self, vocabulary: frozenset[str], parts: Sequence[str] = ()) -> bool:
        """`parts` are for scripts that put no space between words."""
        if not vocabulary.isdisjoint(self.words):
            return True
        return any(part in word for word in self.words if not word.isascii() for part in parts)

    @cached_property
    def measures(self) -> bool:
        """It names an amount or, by a plural, a count."""
        return self.has(lexicon.MEASURE, lexicon.MEASURE_PARTS) or _is_plural(self.last) or self.has_percent_sign

    @cached_property
    def identifies(self) -> bool:
        before = self.words[:-1]
        if not lexicon.PREPOSITIONS.isdisjoint(before):  # "lines of code"
            return False
        if self.last in lexicon.NUMBERING:  # "invoice number", but not "visits number" or "total number"
            return bool(before) and not _is_plural(before[-1]) and lexicon.MEASURE.isdisjoint(before)
        if self.last in lexicon.IDENTIFIER or lexicon.GLUED_IDENTIFIER.fullmatch(self.last):
            return True
        if before and before[0] in lexicon.IDENTIFIER_FIRST and not self.has(lexicon.MEASURE):
            return True
        return self.last.endswith(lexicon.IDENTIFIER_ENDINGS) and not self.last.endswith(lexicon.NOT_IDENTIFIER_ENDINGS)

    @property
    def counts_rows(self) -> bool:
        """Only if the values hardly repeat: "No" and "index" are also a gas and a statistic."""
        words = {word for word in self.words if not word.isdigit()}
        return bool(words) and words <= lexicon.NUMBERING | lexicon.ROW_COUNTER

    @property
    def names_entity(self) -> bool:
        """As "Customer" does, and "Spend per customer" does not."""
        return self.last in lexicon.ENTITY and not self.measures and not self.has(lexicon.COUNTING)

    @property
    def groups(self) -> bool:
        """It names a set of classes, as "region" does and "class size" or "visits per store" do not."""
        named = self.last in lexicon.GROUPING or self.last.endswith(lexicon.GROUPING_ENDINGS)
        return named and not self.has(lexicon.COUNTING) and not self.has_percent_sign

    @property
    def names_outcome(self) -> bool:
        if self.last == "y":
            return len(self.words) == 1
        return self.has(lexicon.OUTCOME, lexicon.OUTCOME_PARTS) and len(self.words) <= MOST_WORDS_OF_A_FACT

    @property
    def names_rows(self) -> bool:
        return self.has(lexicon.NAME, lexicon.NAME_PARTS)

    @property
    def names_demographic(self) -> bool:
        """As "Age", "Age group" and "What is your age" do."""
        if len(self.words) > 2:
            return self.last in lexicon.DEMOGRAPHIC and self.has(lexicon.YOUR)
        return self.has(lexicon.DEMOGRAPHIC, lexicon.DEMOGRAPHIC_PARTS)

    @property
    def names_bookkeeping(self) -> bool:
        return bool(lexicon.BOOKKEEPING.fullmatch(self.joined))


def _is_plural(word: str) -> bool:
    plural_ending = word.endswith("s") and not word.endswith(lexicon.NOT_PLURAL)
    return plural_ending and word.isascii() and len(word) >= SHORTEST_PLURAL


def added_by_export(names: Sequence[str]) -> set[str]:
    """The columns of an earlier result. Where the user had a 'distance' too, the export's is 'distance_2'."""
    copies: dict[str, dict[int, str]] = {}
    for name in names:
        if match := _EXPORTED.fullmatch(name):
            copies.setdefault(match[1], {})[int(match[2] or 1)] = name
    if not {"segment", "segment_name"} <= copies.keys():
        return set()
    exports = len(copies["segment_name"])
    if "not_clustered" not in copies and len(copies.get("distance", ())) != len(copies.get("margin", ())):
        # Some were deleted since, so one of these that has no number may be the user's own.
        for plain_word in ("distance", "margin"):
            copies.get(plain_word, {}).pop(1, None)
    return {found[copy] for found in copies.values() for copy in sorted(found)[-exports:]}
